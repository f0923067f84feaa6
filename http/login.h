/* Basic authentication (RFC 7617). */
#ifndef IBMOND_HTTP_LOGIN_H
#define IBMOND_HTTP_LOGIN_H

#include "http/users.h"

#define LOGIN_CHALLENGE "Basic realm=\"ibmond\", charset=\"UTF-8\""

/* Any thread. authorization is the header's value; a refusal is logged, naming client. user is
 * set only on success. */
enum http_role login_basic(const struct users *users, const char *authorization, const char *client,
			   msec_t now, char user[HTTP_USER_SIZE]);

#endif
