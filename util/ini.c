#include "util/ini.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"
#include "util/textfile.h"

struct reading {
	struct textfile file;
	char *line; /* whole, where inih has only as much as fits its buffer */
	bool line_taken;
	bool failed;
	const struct ini_events *events;
	void *context;
	struct error *error;
};

static bool is_blank_or_comment(const char *text)
{
	text += strspn(text, " \t");
	return !*text || *text == ';' || *text == '#';
}

/* inih tells of a section only with its first key, and cuts its name short. */
static int take_header(struct reading *reading)
{
	char *end = strchr(reading->line, ']');

	if (!end || !is_blank_or_comment(end + 1))
		return error_set(reading->error, "expected [section] alone on its line");
	*end = '\0';
	return reading->events->section(reading->context, text_trim(reading->line + 1),
					reading->file.line, reading->error);
}

static char *next_line(char *buffer, int size, void *stream)
{
	struct reading *reading = stream;

	/* The line is not quoted: it may be a password that has slipped onto a line of its own. */
	if (!reading->failed && !reading->line_taken)
		reading->failed = error_set(reading->error, "expected key = value, or [section]");
	if (reading->failed || !(reading->line = textfile_next(&reading->file)))
		return NULL;
	snprintf(buffer, size, "%s", reading->line);
	reading->line_taken = is_blank_or_comment(reading->line) || reading->line[0] == '[';
	if (reading->line[0] == '[')
		reading->failed = take_header(reading) < 0;
	return buffer;
}

static int take_key(void *user, const char *section UNUSED, const char *name,
		    const char *value UNUSED)
{
	struct reading *reading = user;
	char *whole_value = reading->line + strcspn(reading->line, "=:") + 1;

	reading->line_taken = true;
	reading->failed = reading->events->key(reading->context, name, text_trim(whole_value),
					       reading->file.line, reading->error) < 0;
	return !reading->failed;
}

int ini_read(const char *path, const struct ini_events *events, void *context, struct error *error)
{
	struct reading reading = {
		.line_taken = true, .events = events, .context = context, .error = error
	};

	if (textfile_open(&reading.file, path, error) < 0)
		return -1;
	ini_parse_stream(next_line, &reading, take_key, &reading);
	if (reading.failed)
		textfile_blame(&reading.file, error);
	textfile_close(&reading.file);
	return reading.failed ? -1 : 0;
}

/* It would silently become part of a password, a path or a name. */
static char *unless_odd(char *value, struct error *error)
{
	const char *oddity = text_oddity(value);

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
		return text_is_utf8(value) ? value + 1 : unless_odd(value, error);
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
	return unless_odd(text_trim(value), error);
}
