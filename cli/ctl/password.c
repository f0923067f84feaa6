#include "cli/ctl/password.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"

#define LONGEST_PASSWORD 511 /* for libxcrypt */

static char *keep(char *line, const char *source, struct error *error)
{
	size_t length = strcspn(line, "\r\n");
	char *password = NULL;

	line[length] = '\0';
	if (!length)
		error_format(error, "%s gave no password", source);
	else if (length > LONGEST_PASSWORD)
		error_format(error, "a password has at most %d bytes", LONGEST_PASSWORD);
	else
		password = xstrdup(line);
	explicit_bzero(line, length);
	return password;
}

static char *first_line(FILE *stream, const char *source, struct error *error)
{
	char line[LONGEST_PASSWORD + 2];

	if (!fgets(line, sizeof(line), stream))
		line[0] = '\0';
	return keep(line, source, error);
}

char *password_from_file(const char *path, struct error *error)
{
	FILE *stream = fopen(path, "re");

	if (!stream) {
		error_format(error, "cannot read %s: %s", path, strerror(errno));
		return NULL;
	}

	char *password = first_line(stream, path, error);

	fclose(stream);
	return password;
}

char *password_ask(const char *prompt, struct error *error)
{
	if (!isatty(STDIN_FILENO))
		return first_line(stdin, "standard input", error);

	char nothing[] = "";
	char *typed = getpass(prompt);

	return keep(typed ? typed : nothing, "the terminal", error);
}

void password_free(char *password)
{
	if (password)
		explicit_bzero(password, strlen(password));
	free(password);
}
