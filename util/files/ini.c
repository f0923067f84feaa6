#include "util/files/ini.h"

#include <ctype.h>
#include <string.h>

#include "util/text.h"
#include "util/files/textfile.h"

static bool is_blank_or_comment(const char *text)
{
	text += strspn(text, " \t");
	return !*text || *text == ';' || *text == '#';
}

/* Where "key = value" or "key: value" divides. NULL if a comment or the end comes first. */
static char *find_separator(char *line)
{
	for (; *line && !(isspace((unsigned char)line[0]) && line[1] == ';'); line++)
		if (*line == '=' || *line == ':')
			return line;
	return NULL;
}

static int read_line(char *line, unsigned number, const struct ini_events *events, void *context,
		     struct error *error)
{
	if (is_blank_or_comment(line))
		return 0;

	char *end = line[0] == '[' ? strchr(line, ']') : find_separator(line);

	if (line[0] == '[') {
		if (!end || !is_blank_or_comment(end + 1))
			return error_set(error, "expected [section] alone on its line");
		*end = '\0';
		return events->section(context, text_trim(line + 1), number, error);
	}
	/* Do not quote the line: it may be a password that slipped onto a line of its own. */
	if (!end)
		return error_set(error, "expected key = value, or [section]");

	char *value = text_trim(end + 1);

	while (end > line && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	return events->key(context, line, value, number, error);
}

int ini_read(const char *path, const struct ini_events *events, void *context, struct error *error)
{
	struct textfile file;
	int rc = 0;

	if (textfile_open(&file, path, error) < 0)
		return -1;
	for (char *line; !rc && (line = textfile_next(&file));)
		rc = read_line(line, file.line, events, context, error);
	if (rc)
		textfile_blame(&file, error);
	textfile_close(&file);
	return rc;
}

/* An odd character would become part of a password, a path or a name without anyone noticing. */
static char *unless_odd(char *value, unsigned kinds, struct error *error)
{
	const char *oddity = textfile_oddity(value, kinds);

	if (oddity)
		error_format(error, "%s", oddity);
	return oddity ? NULL : value;
}

char *ini_unwrap(char *value, bool is_phrase, struct error *error)
{
	if (*value == '"' || *value == '\'') {
		char *end = strchr(value + 1, *value);

		while (end && !is_blank_or_comment(end + 1))
			end = strchr(end + 1, *value);
		if (!end) {
			error_format(error, "the closing quote is missing");
			return NULL;
		}
		*end = '\0';
		return unless_odd(value + 1, ODD_ENCODING, error);
	}
	for (char *next = value; *next; next++) {
		if ((*next != ';' && *next != '#') ||
		    (next > value && !isspace((unsigned char)next[-1])))
			continue;
		if (is_phrase) {
			error_format(error,
				     "put the value in double quotes, to show whether '%c' belongs "
				     "to it or starts a comment",
				     *next);
			return NULL;
		}
		*next = '\0';
		break;
	}
	return unless_odd(text_trim(value), ODD_ANY, error);
}
