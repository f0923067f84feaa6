/* INI files: [section] and "key = value" lines, with comments after ; or #. Indentation means
 * nothing, and a value never continues on the next line. */
#ifndef IBMOND_UTIL_FILES_INI_H
#define IBMOND_UTIL_FILES_INI_H

#include <stdbool.h>

#include "util/error.h"

/* Callbacks return 0, or -1 with error set. ini_read() adds the file and line to the error. */
struct ini_events {
	int (*section)(void *context, char *name, unsigned line, struct error *error);
	/* value is the rest of the line, with any quotes and comment. */
	int (*key)(void *context, const char *name, char *value, unsigned line,
		   struct error *error);
};

int ini_read(const char *path, const struct ini_events *events, void *context, struct error *error);

/* Strips the quotes or the comment from a value, in place. With is_phrase, an unquoted ';' or '#'
 * that might start a comment is an error. Returns NULL on an error. */
char *ini_unwrap(char *value, bool is_phrase, struct error *error);

#endif
