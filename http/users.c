#include "http/users.h"

#include <crypt.h>
#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "util/shared.h"
#include "util/text.h"
#include "util/files/textfile.h"

#define MAX_ACCOUNTS 1024
#define DIGEST_SIZE 32
#define HASH_ADVICE "make one with \"openssl passwd -6\" or mkpasswd"

struct account {
	char *name;
	char *hash;
	enum http_role role;
	unsigned line;
	/* A digest of the last verified password, under a key that exists only in memory. */
	uint8_t verified[DIGEST_SIZE];
	msec_t verified_until;
};

struct users {
	struct account *accounts;
	size_t count;
	uint8_t key[DIGEST_SIZE];
};

/* Guards the verified fields, the one part of an account that changes once it is shared. */
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static void release_users(void *block)
{
	struct users *users = block;

	for (size_t i = 0; i < users->count; i++) {
		free(users->accounts[i].name);
		free(users->accounts[i].hash);
	}
	free(users->accounts);
	explicit_bzero(users->key, sizeof(users->key));
}

static struct account *find_account(const struct users *users, const char *name)
{
	for (size_t i = 0; i < users->count; i++)
		if (!strcmp(users->accounts[i].name, name))
			return &users->accounts[i];
	return NULL;
}

enum verdict {
	HASH_UNUSABLE, /* matches no password: unknown method, or truncated */
	HASH_DIFFERS,
	HASH_MATCHES,
};

static enum verdict try_password(const char *password, const char *hash)
{
	struct crypt_data *work = xcalloc(1, sizeof(*work));
	const char *result = crypt_rn(password, hash, work, sizeof(*work));
	enum verdict verdict = HASH_UNUSABLE;

	if (result && strlen(result) == strlen(hash))
		verdict = gnutls_memcmp(result, hash, strlen(hash)) ? HASH_DIFFERS : HASH_MATCHES;
	explicit_bzero(work, sizeof(*work));
	free(work);
	return verdict;
}

static enum http_role parse_role(const char *text)
{
	for (enum http_role role = ROLE_READ_ONLY; role < ROLE_COUNT; role++)
		if (!strcasecmp(text, http_role_names[role]))
			return role;
	return ROLE_NONE;
}

static int add_account(struct users *users, const struct textfile *file, char *line,
		       struct error *error)
{
	char *name = strsep(&line, ":");
	char *hash = strsep(&line, ":");
	char clean[HTTP_USER_SIZE];

	name = text_trim(name);
	if (!line || !name[0])
		return textfile_error(file, error, "expected name:hash:role");
	if (users->count == MAX_ACCOUNTS)
		return textfile_error(file, error, "too many accounts: the limit is %d",
				      MAX_ACCOUNTS);
	/* Refuse a name that the log would truncate or clean, since it could then look like
	 * another. */
	text_copy(clean, sizeof(clean), name);
	if (strcmp(clean, name) != 0)
		return textfile_error(file, error,
				      "a name must be printable UTF-8 of at most %d bytes",
				      HTTP_USER_SIZE - 1);
	if (textfile_oddity(name, ODD_ANY))
		return textfile_error(file, error, "the name %s", textfile_oddity(name, ODD_ANY));
	hash = text_trim(hash);
	/* crypt() would take any word for a DES hash, so the method must be spelt out. */
	if (hash[0] != '$')
		return textfile_error(file, error,
				      "the second field of \"%s\" must be a password's hash, not "
				      "the password; " HASH_ADVICE,
				      name);

	const char *role_text = text_trim(strsep(&line, "#;"));
	enum http_role role = parse_role(role_text);
	const struct account *earlier = find_account(users, name);

	if (role == ROLE_NONE)
		return textfile_error(file, error,
				      "the role of \"%s\" must be ReadOnly, Operator or "
				      "Administrator, not \"%.20s\"",
				      name, role_text);
	if (earlier)
		return textfile_error(file, error, "\"%s\" is already on line %u", name,
				      earlier->line);
	*ARRAY_APPEND(users->accounts, users->count) = (struct account){
		.name = xstrdup(name), .hash = xstrdup(hash), .role = role, .line = file->line
	};
	return 0;
}

/* Runs after the other checks, since hashing is slow. */
static int check_hashes(const struct users *users, const char *path, struct error *error)
{
	for (size_t i = 0; i < users->count; i++) {
		const struct account *account = &users->accounts[i];

		if (try_password("", account->hash) == HASH_UNUSABLE)
			return error_set(error,
					 "%s:%u: the hash of \"%s\" is damaged or of an unknown "
					 "kind; " HASH_ADVICE,
					 path, account->line, account->name);
	}
	return 0;
}

static int read_accounts(struct users *users, const char *path, struct error *error)
{
	struct textfile file;
	int result = 0;

	if (textfile_open(&file, path, error))
		return -1;
	for (char *line; !result && (line = textfile_next(&file));)
		if (line[0] && !strchr("#;", line[0]))
			result = add_account(users, &file, line, error);
	textfile_close(&file);
	return result ? result : check_hashes(users, path, error);
}

const struct users *users_load(const char *path, struct error *error)
{
	struct users *users = shared_new(sizeof(*users), release_users);

	if (gnutls_rnd(GNUTLS_RND_KEY, users->key, sizeof(users->key)))
		error_format(error, "the system gives no random numbers");
	else if (!path || !read_accounts(users, path, error))
		return users;
	shared_unref(users);
	return NULL;
}

const struct users *users_none(void)
{
	return shared_new(sizeof(struct users), release_users);
}

size_t users_count(const struct users *users)
{
	return users->count;
}

const char *users_name(const struct users *users, size_t index)
{
	return users->accounts[index].name;
}

enum http_role users_role(const struct users *users, const char *name)
{
	const struct account *account = find_account(users, name);

	return account ? account->role : ROLE_NONE;
}

bool users_agree(const struct users *a, const struct users *b, const char *name)
{
	const struct account *in_a = find_account(a, name);
	const struct account *in_b = find_account(b, name);

	return in_a && in_b && in_a->role == in_b->role && !strcmp(in_a->hash, in_b->hash);
}

static bool make_digest(const struct users *users, const char *password, uint8_t *digest)
{
	return !gnutls_hmac_fast(GNUTLS_MAC_SHA256, users->key, sizeof(users->key), password,
				 strlen(password), digest);
}

static bool is_cached(const struct account *account, const uint8_t *digest, msec_t now)
{
	pthread_mutex_lock(&cache_lock);

	bool cached = now < account->verified_until &&
		      !gnutls_memcmp(account->verified, digest, DIGEST_SIZE);

	pthread_mutex_unlock(&cache_lock);
	return cached;
}

static void cache(struct account *account, const uint8_t *digest, msec_t now)
{
	pthread_mutex_lock(&cache_lock);
	memcpy(account->verified, digest, DIGEST_SIZE);
	account->verified_until = now + USERS_CACHE_TIME;
	pthread_mutex_unlock(&cache_lock);
}

enum http_role users_recall(const struct users *users, const char *name, const char *password,
			    msec_t now)
{
	const struct account *account = find_account(users, name);
	uint8_t digest[DIGEST_SIZE];

	return make_digest(users, password, digest) && account && is_cached(account, digest, now)
		       ? account->role
		       : ROLE_NONE;
}

enum http_role users_verify(const struct users *users, const char *name, const char *password,
			    msec_t now)
{
	struct account *account = find_account(users, name);
	uint8_t digest[DIGEST_SIZE];

	if (!users->count || !make_digest(users, password, digest))
		return ROLE_NONE;
	if (!account) {
		/* Hash anyway, so that timing does not reveal unknown names. Hashes differ in cost,
		 * so a given name always uses the same account's. */
		try_password(password, users->accounts[text_hash(name) % users->count].hash);
		return ROLE_NONE;
	}
	if (!is_cached(account, digest, now)) {
		if (try_password(password, account->hash) != HASH_MATCHES)
			return ROLE_NONE;
		cache(account, digest, now);
	}
	return account->role;
}
