#include "cli/check/credentials.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/files/ini.h"
#include "util/snmp_client.h"
#include "util/text.h"
#include "util/files/textfile.h"

/* The same names as in ibmond.conf, so that lines can be copied from there. */
static const char *const keys[CREDENTIAL_COUNT] = {
	"community", "user", "auth", "auth_password", "privacy", "privacy_password",
};

void credentials_set(struct credentials *credentials, enum credential which, const char *value)
{
	free(credentials->values[which]);
	credentials->values[which] = value ? xstrdup(value) : NULL;
}

static void set_default(struct credentials *credentials, enum credential which, const char *value)
{
	if (!credentials->values[which])
		credentials_set(credentials, which, value);
}

static int read_line(struct credentials *found, const struct textfile *file, char *line,
		     struct error *error)
{
	const char *key = text_trim(strsep(&line, "="));
	const char *value = line ? ini_unwrap(text_trim(line), true, error) : "";
	enum credential which = 0;

	if (!value)
		return textfile_error(file, error, "%s", error->text);
	while (which < CREDENTIAL_COUNT && strcmp(keys[which], key) != 0)
		which++;
	if (which == CREDENTIAL_COUNT || !value[0])
		return textfile_error(file, error,
				      "expected KEY = VALUE, where KEY is community, user, auth, "
				      "auth_password, privacy or privacy_password");
	if (found->values[which])
		return textfile_error(file, error, "%s is given twice", key);
	credentials_set(found, which, value);
	return 0;
}

int credentials_read(struct credentials *credentials, const char *path, struct error *error)
{
	struct credentials found = { 0 };
	struct textfile file;
	int status = 0;

	if (textfile_open(&file, path, error))
		return -1;
	for (char *line; !status && (line = textfile_next(&file));)
		if (line[0] && !strchr("#;", line[0]))
			status = read_line(&found, &file, line, error);
	textfile_close(&file);
	if (!status && !found.values[CREDENTIAL_COMMUNITY] && !found.values[CREDENTIAL_USER] &&
	    !credentials->values[CREDENTIAL_COMMUNITY] && !credentials->values[CREDENTIAL_USER])
		status = error_set(error, "%s has neither a community nor a user", path);
	/* A community on the command line selects v2c, so the file is ignored. */
	if (credentials->values[CREDENTIAL_COMMUNITY] && !credentials->values[CREDENTIAL_USER])
		credentials_free(&found);
	for (enum credential which = 0; which < CREDENTIAL_COUNT; which++)
		set_default(credentials, which, found.values[which]);
	credentials_free(&found);
	return status;
}

static int check_password(const struct credentials *credentials, enum credential which, char option,
			  struct error *error)
{
	const char *password = credentials->values[which];

	if (!password || strlen(password) < USM_LENGTH_P_MIN)
		return error_set(error, "SNMPv3 needs -%c or %s, of at least %d characters", option,
				 keys[which], USM_LENGTH_P_MIN);
	return 0;
}

static int settle_user(struct credentials *credentials, const char *level, struct error *error)
{
	char **values = credentials->values;
	bool is_private = !level || !strcasecmp(level, "authPriv");

	if (!values[CREDENTIAL_USER])
		return error_set(error, "SNMPv3 needs -U or user");
	if (!is_private && strcasecmp(level, "authNoPriv") != 0)
		return error_set(error, "The security level is authPriv or authNoPriv, not '%s'",
				 level);
	set_default(credentials, CREDENTIAL_AUTH, "SHA-256");
	set_default(credentials, CREDENTIAL_PRIVACY, "AES");
	if (usm_lookup_auth_type(values[CREDENTIAL_AUTH]) < 0)
		return error_set(error, "The authentication protocol is not one of SHA-224, "
					"SHA-256, SHA-384, SHA-512, SHA and MD5");
	if (usm_lookup_priv_type(values[CREDENTIAL_PRIVACY]) < 0)
		return error_set(error, "The privacy protocol is not one of AES, AES-192, AES-256 "
					"and DES");
	if (check_password(credentials, CREDENTIAL_AUTH_PASSWORD, 'A', error))
		return -1;
	if (is_private)
		return check_password(credentials, CREDENTIAL_PRIVACY_PASSWORD, 'X', error);
	credentials_set(credentials, CREDENTIAL_PRIVACY_PASSWORD, NULL);
	return 0;
}

int credentials_settle(struct credentials *credentials, const char *version, const char *level,
		       struct error *error)
{
	char **values = credentials->values;

	if (!version)
		version = level || values[CREDENTIAL_USER] || values[CREDENTIAL_AUTH_PASSWORD] ||
					  values[CREDENTIAL_PRIVACY_PASSWORD]
				  ? "3"
				  : "2c";
	if (!strcmp(version, "3"))
		return settle_user(credentials, level, error);
	if (strcmp(version, "2c") != 0)
		return error_set(error, "The SNMP version is 2c or 3, not '%s'", version);
	credentials_set(credentials, CREDENTIAL_USER, NULL);
	set_default(credentials, CREDENTIAL_COMMUNITY, "public");
	return 0;
}

void credentials_free(struct credentials *credentials)
{
	for (enum credential which = 0; which < CREDENTIAL_COUNT; which++)
		credentials_set(credentials, which, NULL);
}
