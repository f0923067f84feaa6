/* Reads one of ibdiagnet's files line by line, gzipped or not, in a buffer of constant size. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_LINES_H
#define IBMOND_COLLECTORS_IBDIAGNET_LINES_H

#include <stddef.h>
#include <stdint.h>

#include "collectors/collector.h"
#include "util/error.h"

/* In MiB, before and after decompression. docs/limits.md lists these for operators. */
#define DUMP_FILE_LIMIT 1024
#define DUMP_LINE_LIMIT 1

struct lines {
	const char *path;
	const stop_flag *stop;
	unsigned number;   /* of the line last returned, from 1 */
	bool is_cut_short; /* the file ended inside a line, or inside its compressed data */

	struct gzFile_s *file;
	char *buffer;
	size_t start, end; /* of the bytes in buffer that have not been returned */
	uint64_t total;    /* bytes read */
};

/* path and stop must outlive lines. On failure there is nothing to close. */
int lines_open(struct lines *lines, const char *path, const stop_flag *stop, struct error *error);

/* Returns 1 and a line without its LF or CRLF, 0 at the end, or -1 with an error that names the
 * file and the line. The caller may modify the line, which lasts until the next call. */
int lines_next(struct lines *lines, char **line, struct error *error);

/* Sets an error that begins with "PATH:LINE: ", and evaluates to -1. */
#define lines_error(lines, error, format, ...)                                                     \
	error_set(error, "%s:%u: " format, (lines)->path, (lines)->number, ##__VA_ARGS__)

void lines_close(struct lines *lines);

#endif
