#include "collectors/ibdiagnet/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "util/alloc.h"
#include "util/files/file.h"

#define BUFFER_SIZE ((size_t)DUMP_LINE_LIMIT << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int lines_open(struct lines *lines, const char *path, const stop_flag *stop, struct error *error)
{
	if (file_check(path, DUMP_FILE_LIMIT, error) < 0)
		return -1;
	*lines = (struct lines){ .path = path, .stop = stop, .file = gzopen(path, "rbe") };
	if (!lines->file)
		return error_set(error, "cannot read %s: %s", path, strerror(errno));
	lines->buffer = xreallocarray(NULL, BUFFER_SIZE + 1, 1);
	return 0;
}

/* Reads more after the unfinished line. Returns the number of bytes added, or -1. */
static int fill(struct lines *lines, struct error *error)
{
	int cause;

	lines->end -= lines->start;
	memmove(lines->buffer, lines->buffer + lines->start, lines->end);
	lines->start = 0;
	if (*lines->stop)
		return lines_error(lines, error, "reading was interrupted");
	if (lines->end == BUFFER_SIZE)
		return lines_error(lines, error, "the line is longer than %d MiB", DUMP_LINE_LIMIT);

	int count = gzread(lines->file, lines->buffer + lines->end, BUFFER_SIZE - lines->end);

	if (count > 0) {
		lines->end += count;
		lines->total += count;
		if (lines->total > (uint64_t)DUMP_FILE_LIMIT << 20)
			return lines_error(lines, error, "it holds more than the limit of %d MiB",
					   DUMP_FILE_LIMIT);
		return count;
	}
	gzerror(lines->file, &cause);
	if (cause == Z_OK)
		return 0;
	lines->is_cut_short = cause == Z_BUF_ERROR;
	return lines_error(lines, error, "%s",
			   cause == Z_ERRNO       ? strerror(errno)
			   : cause == Z_BUF_ERROR ? "the compressed data ends too early"
						  : "the compressed data is damaged");
}

int lines_next(struct lines *lines, char **line, struct error *error)
{
	char *end;

	lines->number++;
	while (!(end = memchr(lines->buffer + lines->start, '\n', lines->end - lines->start))) {
		int count = fill(lines, error);

		if (count < 0)
			return -1;
		if (count)
			continue;
		if (!lines->end) {
			lines->number -= lines->number > 1;
			return 0;
		}
		lines->is_cut_short = true;
		lines->buffer[lines->end++] = '\n';
	}
	*line = lines->buffer + lines->start;
	lines->start = end + 1 - lines->buffer;
	if (memchr(*line, '\0', end - *line))
		return lines_error(lines, error, "it holds NUL bytes, so it is not plain text");
	end[end > *line && end[-1] == '\r' ? -1 : 0] = '\0';
	if (lines->number == 1 && !strncmp(*line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		*line += strlen(BYTE_ORDER_MARK);
	return 1;
}

void lines_close(struct lines *lines)
{
	gzclose(lines->file);
	free(lines->buffer);
}
