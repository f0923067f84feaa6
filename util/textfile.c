#include "util/textfile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* Returns 0 or an errno. Reads one byte past the limit, so that the caller can tell. */
static int read_all(const char *path, char **content, size_t *length)
{
	FILE *stream = fopen(path, "re");
	size_t capacity = 4096;

	if (!stream)
		return errno ? errno : EIO;
	for (;; capacity *= 2) {
		*content = xreallocarray(*content, capacity + 2, 1);
		*length += fread(*content + *length, 1, capacity + 1 - *length, stream);
		if (*length <= capacity || *length > TEXTFILE_MAX_BYTES)
			break;
	}

	int cause = ferror(stream) ? errno : 0;

	fclose(stream);
	(*content)[*length] = '\0';
	return cause;
}

static const char *refusal(const char *content, size_t length)
{
	if (length > TEXTFILE_MAX_BYTES)
		return "it is larger than 64 MiB";
	if (!strncmp(content, "\xff\xfe", 2) || !strncmp(content, "\xfe\xff", 2))
		return "it is UTF-16; save it as UTF-8";
	if (strlen(content) != length)
		return "it holds NUL bytes; save it as UTF-8 text";
	return NULL;
}

int textfile_open(struct textfile *file, const char *path, struct error *error)
{
	size_t length = 0;

	*file = (struct textfile){ .path = path };

	int cause = read_all(path, &file->content, &length);
	const char *why = cause ? strerror(cause) : refusal(file->content, length);

	if (cause || why) {
		error_format(error, "cannot read %s: %s", path, why);
		textfile_close(file);
		errno = cause ? cause : EINVAL;
		return -1;
	}
	file->next = file->content + (strncmp(file->content, "\xef\xbb\xbf", 3) ? 0 : 3);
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
	return text_trim(line);
}

void textfile_close(struct textfile *file)
{
	free(file->content);
	file->content = NULL;
	file->next = NULL;
}
