#include "http/login.h"

#include <gnutls/gnutls.h>
#include <pthread.h>
#include <string.h>

#include "util/log.h"
#include "util/text.h"

#define SCHEME "Basic "
#define MAX_CREDENTIALS 512
#define REFUSALS_LOGGED_PER_MINUTE 10

/* A client that retries in a loop must not push the fabric's alarms out of the log. */
static bool may_log(msec_t now)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static msec_t minute_ends;
	static unsigned refusals;

	pthread_mutex_lock(&lock);
	if (now >= minute_ends) {
		minute_ends = now + MINUTES(1);
		refusals = 0;
	}

	unsigned count = ++refusals;

	pthread_mutex_unlock(&lock);
	if (count == REFUSALS_LOGGED_PER_MINUTE + 1)
		log_warning("http",
			    "more logins are failing; the rest of this minute's go unlogged");
	return count <= REFUSALS_LOGGED_PER_MINUTE;
}

/* Puts the name in text, and returns the password that follows it there, or NULL. */
static const char *decode(const char *authorization, char text[MAX_CREDENTIALS + 1])
{
	gnutls_datum_t plain;

	if (strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
		return NULL;
	authorization += strlen(SCHEME);

	gnutls_datum_t coded = { (unsigned char *)authorization, strlen(authorization) };

	if (!coded.size || gnutls_base64_decode2(&coded, &plain))
		return NULL;
	text[0] = '\0';
	if (plain.size <= MAX_CREDENTIALS && !memchr(plain.data, '\0', plain.size)) {
		memcpy(text, plain.data, plain.size);
		text[plain.size] = '\0';
	}
	explicit_bzero(plain.data, plain.size);
	gnutls_free(plain.data);
	strsep(&text, ":");
	return text;
}

enum http_role login_basic(const struct users *users, const char *authorization, const char *client,
			   msec_t now, char user[HTTP_USER_SIZE])
{
	char name[MAX_CREDENTIALS + 1];
	const char *password = decode(authorization, name);
	enum http_role role = password ? users_verify(users, name, password, now) : ROLE_NONE;

	if (role == ROLE_NONE && may_log(now)) {
		/* An unknown name is not shown: it may be a password typed in the wrong place. */
		if (password && users_has(users, name))
			log_warning("http", "login from %s failed: wrong password for \"%s\"",
				    client, name);
		else
			log_warning("http", "login from %s failed: %s", client,
				    password ? "no such user" : "not valid Basic credentials");
	}
	if (role != ROLE_NONE)
		text_copy(user, HTTP_USER_SIZE, name);
	explicit_bzero(name, sizeof(name));
	return role;
}
