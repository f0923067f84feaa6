/* One request's login: by a password, by Basic authentication (RFC 7617) or by a session's token.
 * Refusals are logged. */
#ifndef IBMOND_HTTP_LOGIN_H
#define IBMOND_HTTP_LOGIN_H

#include "http/sessions.h"

#define LOGIN_CHALLENGE "Basic realm=\"ibmond\", charset=\"UTF-8\""

enum login_state {
	LOGIN_UNTRIED,
	LOGIN_WAITING, /* for the hash of its password */
	LOGIN_DECIDED,
};

/* It starts with the first three members set, which it borrows. */
struct login {
	struct sessions *sessions;
	const struct users *users;
	const char *address; /* "" on the Unix socket */
	enum login_state state;
	enum http_role role;
	char *name;
	char *password;
};

/* Each does nothing unless the login is untried, and none blocks. A handler that leaves its
 * request's login waiting is called again once that is decided, and its first reply is dropped. */
void login_by_password(struct login *login, const char *name, const char *password, msec_t now);
void login_by_basic(struct login *login, const char *authorization, msec_t now);
void login_by_token(struct login *login, const char *token, msec_t now);

/* Ends the wait, with the verdict on the password. */
void login_decide(struct login *login, enum http_role role, msec_t now);

/* Makes it untried again, and frees what it holds. */
void login_reset(struct login *login);

#endif
