/* SNMP credentials, from the command line and from a file. */
#ifndef IBMOND_CLI_CHECK_CREDENTIALS_H
#define IBMOND_CLI_CHECK_CREDENTIALS_H

#include "util/error.h"

enum credential {
	CREDENTIAL_COMMUNITY,
	CREDENTIAL_USER,
	CREDENTIAL_AUTH,
	CREDENTIAL_AUTH_PASSWORD,
	CREDENTIAL_PRIVACY,
	CREDENTIAL_PRIVACY_PASSWORD,
	CREDENTIAL_COUNT
};

/* Each value is owned, or NULL. With a user the version is 3, and otherwise 2c. */
struct credentials {
	char *values[CREDENTIAL_COUNT];
};

void credentials_set(struct credentials *credentials, enum credential which, const char *value);

/* Takes from the file what is not set yet. No error repeats a line of it. */
int credentials_read(struct credentials *credentials, const char *path, struct error *error);

/* Fills in the defaults, and checks the whole. version and level are -P and -L, or NULL. */
int credentials_settle(struct credentials *credentials, const char *version, const char *level,
		       struct error *error);

void credentials_free(struct credentials *credentials);

#endif
