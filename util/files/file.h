/* Checks a file before it is read, by us or by a library, and writes text to one. */
#ifndef IBMOND_UTIL_FILES_FILE_H
#define IBMOND_UTIL_FILES_FILE_H

#include <limits.h>

#include "util/error.h"

/* Limits, in MiB. docs/limits.md lists these for operators. */
#define TEXT_FILE_LIMIT 64
#define PEM_FILE_LIMIT 4
#define NO_FILE_LIMIT UINT_MAX

/* Refuses a file that is unreadable, over the limit, or not a regular file: a pipe or a device
 * could block for ever. /dev/null is allowed. On failure errno is ENOENT only if the file does not
 * exist. */
int file_check(const char *path, unsigned limit, struct error *error);

/* Writes the whole text, or returns -1 with errno set. Use this and not dprintf(), which reports
 * success after a failed write in glibc 2.28. */
int file_write_text(int fd, const char *text);

#endif
