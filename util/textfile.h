/* The one way in for files that people write: configuration, name maps, keys, users. */
#ifndef IBMOND_UTIL_TEXTFILE_H
#define IBMOND_UTIL_TEXTFILE_H

#include "util/error.h"

#define TEXTFILE_MAX_BYTES (64 << 20)

struct textfile {
	const char *path;
	unsigned line; /* number of the line last returned, from 1 */
	char *content;
	char *next;
};

/* Reads the whole file; path must outlive it. A UTF-8 byte order mark is skipped. A file that is
 * too large or is not text (UTF-16, NUL bytes) is refused. On failure errno is ENOENT only if the
 * file does not exist, and there is nothing to close. */
int textfile_open(struct textfile *file, const char *path, struct error *error);

/* The next line without its ending (LF, CRLF or CR) and outer white space, or NULL at the end.
 * The caller may modify it; it lives until the file is closed. */
char *textfile_next(struct textfile *file);

/* Sets error to "PATH:LINE: message" and yields -1. */
#define textfile_error(file, error, ...)                                                           \
	(error_format(error, __VA_ARGS__),                                                         \
	 error_set(error, "%s:%u: %s", (file)->path, (file)->line, (error)->text))

void textfile_close(struct textfile *file);

#endif
