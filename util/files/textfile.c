#include "util/files/textfile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/files/file.h"
#include "util/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Reads up to the end of the file or its first NUL, which length includes. Returns 0 or an errno.
 */
static int read_all(const char *path, char **content, size_t *length)
{
	FILE *stream = fopen(path, "re");
	size_t capacity = 1;

	if (!stream)
		return errno ? errno : EIO;
	*content = xcalloc(capacity, 1);

	ssize_t count = getdelim(content, &capacity, '\0', stream);
	int cause = count < 0 && !feof(stream) ? errno : 0;

	fclose(stream);
	*length = count < 0 ? 0 : (size_t)count;
	return cause;
}

const char *textfile_oddity(const char *text, unsigned kinds)
{
	const char *first = NULL;
	uint32_t code = ' ';

	for (size_t left = strlen(text), taken; left; text += taken, left -= taken) {
		/* Within a word, a typographic quote is an apostrophe. */
		bool begins_word = code < 0x80 && strchr(" \t=:", (int)code);

		if (!(taken = text_decode((const uint8_t *)text, left, &code)))
			return "is not UTF-8; save the file as UTF-8";
		if (first || code < 0x80)
			continue;
		if (kinds & ODD_SPACE && (code == 0xa0 || code == 0x2007 || code == 0x202f))
			first = "holds a no-break space; type a plain one";
		else if (kinds & ODD_QUOTE && begins_word &&
			 ((code >= 0x2018 && code <= 0x201f) || code == 0xab || code == 0xbb))
			first = "holds a typographic quote; type a plain one";
		else if (kinds & ODD_INVISIBLE && !text_is_printable(code))
			first = "holds an invisible character; type it again";
	}
	return first;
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
	/* Skip a byte order mark on any line, since files may have been concatenated. */
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	file->untrimmed = line;
	line = text_trim(line);
	file->oddity = textfile_oddity(line, ODD_ANY);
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
