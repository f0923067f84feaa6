/* Passwords come from a file or a prompt, never from the command line. Each function returns one
 * for password_free(), or NULL having set the error. */
#ifndef IBMOND_CLI_CTL_PASSWORD_H
#define IBMOND_CLI_CTL_PASSWORD_H

#include "util/error.h"

/* The first line, exactly as it is. */
char *password_from_file(const char *path, struct error *error);

/* Asks on the terminal, without echo. If standard input is not one, its first line. */
char *password_ask(const char *prompt, struct error *error);

void password_free(char *password);

#endif
