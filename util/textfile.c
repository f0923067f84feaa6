#include "util/textfile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define MOST_BYTES ((size_t)TEXT_FILE_LIMIT << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns 0 or an errno. A file can be larger than it was a moment ago, or than it says. */
static int read_all(const char *path, char **content, size_t *length)
{
	FILE *stream = fopen(path, "re");
	size_t capacity = 4096;

	if (!stream)
		return errno ? errno : EIO;
	for (;; capacity *= 2) {
		*content = xreallocarray(*content, capacity + 2, 1);
		*length += fread(*content + *length, 1, capacity + 1 - *length, stream);
		if (*length <= capacity || *length > MOST_BYTES)
			break;
	}

	int cause = ferror(stream) ? errno : *length > MOST_BYTES ? EFBIG : 0;

	fclose(stream);
	(*content)[*length] = '\0';
	return cause;
}

static const char *refusal(const char *content, size_t length)
{
	if (!strncmp(content, "\xff\xfe", 2) || !strncmp(content, "\xfe\xff", 2))
		return "it is UTF-16; save it as UTF-8";
	if (strlen(content) != length)
		return "it holds NUL bytes; save it as UTF-8 text";
	for (const char *line = content; *line; line += strspn(line, "\r\n")) {
		size_t width = strcspn(line, "\r\n");

		if (width > TEXTFILE_LONGEST_LINE)
			return "one of its lines is longer than the limit of 64 KiB";
		line += width;
	}
	return NULL;
}

int textfile_open(struct textfile *file, const char *path, struct error *error)
{
	size_t length = 0;

	*file = (struct textfile){ .path = path };
	if (file_check(path, TEXT_FILE_LIMIT, error))
		return -1;

	int cause = read_all(path, &file->content, &length);
	const char *why = cause ? strerror(cause) : refusal(file->content, length);

	if (cause || why) {
		error_format(error, "cannot read %s: %s", path, why);
		textfile_close(file);
		errno = cause ? cause : EINVAL;
		return -1;
	}
	file->next = file->content;
	return 0;
}

char *textfile_next(struct textfile *file)
{
	char *line = file->next;

	if (!*line)
		return NULL;

	char *end = line + strcspn(line, "\r\n");

	file->next = end + (strncmp(end, "\r\n", 2) ? *end != '\0' : 2);
	*end = '\0';
	file->line++;
	/* On any line, since files get joined. */
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	line = text_trim(line);
	file->oddity = text_oddity(line);
	return line;
}

void textfile_blame(const struct textfile *file, struct error *error)
{
	if (file->oddity && !strstr(error->text, file->oddity))
		error_format(error, "%s (the line %s)", error->text, file->oddity);
	error_format(error, "%s:%u: %s", file->path, file->line, error->text);
}

void textfile_close(struct textfile *file)
{
	free(file->content);
	file->content = NULL;
	file->next = NULL;
}
