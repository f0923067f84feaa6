/* user add. The file is replaced whole or not at all, and only the account's own line changes. */
#include <crypt.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/ctl/password.h"
#include "cli/ctl/settings.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/files/file.h"
#include "util/text.h"
#include "util/files/textfile.h"

#define LONGEST_NAME 128
#define NEW_FILE_MODE 0640

static const char *const roles[] = { "ReadOnly", "Operator", "Administrator" };

/* Extended attributes that control access, which the new file must keep. */
static const char *const access_attributes[] = { "system.posix_acl_access", "security.selinux" };

struct account {
	const char *name;
	const char *role; /* NULL keeps the current role; a new account is ReadOnly */
	char *hash;
};

static int check_name(struct call *call, const char *name)
{
	char clean[LONGEST_NAME + 1];

	text_copy(clean, sizeof(clean), name);
	if (!name[0] || strcmp(text_trim(clean), name) != 0 || strchr(name, ':') ||
	    strchr("#;", name[0]))
		return call_misuse(call,
				   "a name is printable UTF-8 of up to %d bytes, without a colon, "
				   "outer spaces, or # or ; in front",
				   LONGEST_NAME);
	return 0;
}

static int choose_role(struct call *call, struct account *account)
{
	const char *given = call->options[OPT_ROLE];

	for (size_t i = 0; given && i < ARRAY_SIZE(roles); i++)
		if (!strcasecmp(given, roles[i]))
			account->role = roles[i];
	if (given && !account->role)
		return call_misuse(call,
				   "--role takes ReadOnly, Operator or Administrator, not \"%s\"",
				   given);
	return 0;
}

static char *new_password(struct call *call)
{
	if (call->options[OPT_PASSWORD_FILE])
		return password_from_file(call->options[OPT_PASSWORD_FILE], &call->error);

	char *password = password_ask("New password: ", &call->error);

	if (!password || !isatty(STDIN_FILENO))
		return password;

	char *again = password_ask("Again: ", &call->error);

	if (!again || strcmp(password, again) != 0) {
		error_format(&call->error, "the passwords differ");
		password_free(password);
		password = NULL;
	}
	password_free(again);
	return password;
}

static char *hash_new_password(struct call *call)
{
	char *password = new_password(call);

	if (!password)
		return NULL;

	char setting[CRYPT_GENSALT_OUTPUT_SIZE];
	struct crypt_data *work = xcalloc(1, sizeof(*work));
	const char *result = crypt_gensalt_rn(NULL, 0, NULL, 0, setting, sizeof(setting))
				     ? crypt_rn(password, setting, work, sizeof(*work))
				     : NULL;
	char *hash = result ? xstrdup(result) : NULL;

	if (!hash)
		error_format(&call->error, "cannot hash the password: %s", strerror(errno));
	explicit_bzero(work, sizeof(*work));
	free(work);
	password_free(password);
	return hash;
}

/* Returns the first colon of the account's line, or NULL. textfile_next() modifies the file's
 * content, so the result points into copy, which is intact. */
static const char *find_account(struct textfile *file, const char *copy, const char *name)
{
	for (char *line; (line = textfile_next(file));) {
		char *colon = strchr(line, ':');

		if (!colon)
			continue;
		*colon = '\0';
		if (!strcmp(text_trim(line), name))
			return copy + (colon - file->content);
	}
	return NULL;
}

static int write_accounts(struct call *call, FILE *out, const char *old, const char *colon,
			  const struct account *account)
{
	size_t length = strlen(old);

	if (!colon) {
		fprintf(out, "%s%s%s:%s:%s\n", old,
			length && !strchr("\r\n", old[length - 1]) ? "\n" : "", account->name,
			account->hash, account->role ? account->role : roles[0]);
		return 0;
	}
	if (!call->options[OPT_REPLACE])
		return call_fail(call, "%s has an account already; --replace changes it",
				 account->name);

	const char *role = colon + 1 + strcspn(colon + 1, ":\r\n");

	if (*role != ':')
		return call_fail(call, "the line of %s is not name:hash:role; mend it first",
				 account->name);
	role++;
	fprintf(out, "%.*s:%s:", (int)(colon - old), old, account->hash);
	if (account->role) {
		fputs(account->role, out);
		role += strspn(role, " \t");
		role += strcspn(role, " \t#;\r\n");
	}
	fputs(role, out);
	return 0;
}

static int copy_access(int from, int to)
{
	struct stat status;
	char value[4096];

	if (fstat(from, &status) || fchown(to, status.st_uid, status.st_gid) ||
	    fchmod(to, status.st_mode & ALLPERMS))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(access_attributes); i++) {
		ssize_t size = fgetxattr(from, access_attributes[i], value, sizeof(value));

		if (size > 0 && fsetxattr(to, access_attributes[i], value, size, 0))
			return -1;
	}
	return 0;
}

static int replace_file(struct call *call, const char *path, int old, const char *text)
{
	char *temporary = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int rc = 0;

	if (fd < 0 || copy_access(old, fd) || file_write_text(fd, text) || fsync(fd) ||
	    rename(temporary, path)) {
		rc = call_fail(call, "cannot replace %s, which is as it was: %s", path,
			       strerror(errno));
		if (fd >= 0)
			unlink(temporary);
	}
	if (fd >= 0)
		close(fd);
	free(temporary);
	return rc;
}

/* Creates the file so that only the daemon and the file's owner can read it. */
static int create_file(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	const struct group *daemon = fd < 0 ? NULL : getgrnam(DAEMON_GROUP);

	if (daemon && !fchown(fd, -1, daemon->gr_gid))
		fchmod(fd, NEW_FILE_MODE);
	return fd;
}

/* Another ibmonctl may replace the file while this one waits for the lock. */
static int open_locked(struct call *call, const char *path)
{
	for (;;) {
		struct stat held;
		struct stat named;
		int fd = create_file(path);

		if (fd < 0 && !access(path, F_OK))
			fd = open(path, O_RDWR | O_CLOEXEC);
		if (fd < 0)
			return call_fail(call, "cannot write %s: %s", path, strerror(errno));

		int rc = flock(fd, LOCK_EX) || fstat(fd, &held) || stat(path, &named)
				 ? call_fail(call, "cannot lock %s: %s", path, strerror(errno))
			 : S_ISREG(held.st_mode) ? 0
						 : call_fail(call, "%s is not a plain file", path);

		if (!rc && held.st_ino == named.st_ino)
			return fd;
		close(fd);
		if (rc)
			return -1;
	}
}

static int update_file(struct call *call, const char *path, const struct account *account)
{
	struct textfile file;
	struct buffer buffer;
	int fd = open_locked(call, path);

	if (fd < 0)
		return -1;

	int rc = textfile_open(&file, path, &call->error);

	if (!rc) {
		char *old = xstrdup(file.content);

		rc = write_accounts(call, buffer_open(&buffer), old,
				    find_account(&file, old, account->name), account);
		free(old);

		char *text = buffer_close(&buffer);

		rc = rc ? rc : replace_file(call, path, fd, text);
		free(text);
		textfile_close(&file);
	}
	close(fd);
	return rc;
}

/* Follows symbolic links, so that replacing the file keeps the link. The caller frees the path. */
static char *find_file(struct call *call)
{
	const char *path = call->options[OPT_USERS_FILE];
	json_t *settings = path ? NULL : settings_read(call);

	if (settings && !(path = json_string_value(value_at(settings, "redfish/users_file"))))
		error_format(
			&call->error,
			"%s sets no users_file under [redfish]. Add the account with --users-file "
			"/etc/ibmond/users, and then name that file there",
			settings_file(call));

	char *real = path ? realpath(path, NULL) : NULL;

	if (path && !real)
		real = xstrdup(path);
	json_decref(settings);
	return real;
}

int run_user(struct call *call)
{
	struct account account = { .name = call->words[1] };

	if (strcmp(call->words[0], "add") != 0)
		return call_misuse(call, "user takes add NAME");
	if (call->options[OPT_URL] && !call->options[OPT_USERS_FILE])
		return call_misuse(call,
				   "accounts are added on the daemon's own host, without a URL");
	if (check_name(call, account.name) || choose_role(call, &account))
		return -1;

	char *path = find_file(call);

	account.hash = path ? hash_new_password(call) : NULL;

	int rc = account.hash ? update_file(call, path, &account) : -1;

	if (!rc)
		printf("%s is in %s. It takes effect after: systemctl reload ibmond\n",
		       account.name, path);
	free(account.hash);
	free(path);
	return rc;
}
