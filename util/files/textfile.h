/* Reads the files that people write: configuration, name maps, keys and users. */
#ifndef IBMOND_UTIL_FILES_TEXTFILE_H
#define IBMOND_UTIL_FILES_TEXTFILE_H

#include "util/error.h"

#define TEXTFILE_LONGEST_LINE (64 << 10)

struct textfile {
	const char *path;
	unsigned line;      /* number of the line last returned, from 1 */
	const char *oddity; /* of that line: see textfile_oddity() */
	char *untrimmed;    /* where that line begins with its white space */
	char *content;
	char *next;
};

/* Reads the whole file; path must outlive it. Refuses a file that fails file_check(), is UTF-16,
 * holds NUL bytes or has too long a line. On failure there is nothing to close, and errno is ENOENT
 * only if the file does not exist. */
int textfile_open(struct textfile *file, const char *path, struct error *error);

/* The next line without its ending (LF, CRLF or CR) and outer white space, or NULL at the end.
 * The caller may modify it; it lives until the file is closed. */
char *textfile_next(struct textfile *file);

/* Characters that editors and web pages put in text, and that look like something else. */
enum oddity {
	ODD_ENCODING = 0, /* bytes that are not UTF-8: always checked, and reported first */
	ODD_SPACE = 1,
	ODD_QUOTE = 2,
	ODD_INVISIBLE = 4,
	ODD_ANY = ODD_SPACE | ODD_QUOTE | ODD_INVISIBLE,
};

/* The only check for odd text. Returns NULL, or the cause and the remedy as words that follow a
 * subject: "holds a no-break space; type a plain one". */
const char *textfile_oddity(const char *text, unsigned kinds);

/* Prefixes the error with "PATH:LINE: ", and appends the line's oddity, if any. */
void textfile_blame(const struct textfile *file, struct error *error);

/* Sets the error, calls textfile_blame(), and evaluates to -1. */
#define textfile_error(file, error, ...)                                                           \
	(error_format(error, __VA_ARGS__), textfile_blame(file, error), error_failure())

void textfile_close(struct textfile *file);

#endif
