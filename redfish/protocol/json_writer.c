#include "redfish/protocol/json_writer.h"

#include <stdlib.h>

#define INDENT 2
/* 15 digits print a rounded reading exactly; the default of 17 shows its binary error. */
#define FORMAT (JSON_INDENT(INDENT) | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY)

static int append_text(const char *piece, size_t length, void *text)
{
	strbuf_add(text, piece, length);
	return 0;
}

static bool has_just_opened(const struct json_writer *writer)
{
	char last = writer->text.start[writer->text.length - 1];

	return last == '{' || last == '[';
}

static void begin_line(struct json_writer *writer)
{
	size_t width = (size_t)writer->depth * INDENT;

	strbuf_add(&writer->text, "\n", 1);
	memset(strbuf_reserve(&writer->text, width), ' ', width);
	writer->text.length += width;
}

void writer_open(struct json_writer *writer, char bracket)
{
	strbuf_add(&writer->text, &bracket, 1);
	writer->depth++;
}

void writer_close(struct json_writer *writer, char bracket)
{
	writer->depth--;
	if (!has_just_opened(writer))
		begin_line(writer);
	strbuf_add(&writer->text, &bracket, 1);
}

void writer_next(struct json_writer *writer, const char *name)
{
	if (!has_just_opened(writer))
		strbuf_add(&writer->text, ",", 1);
	begin_line(writer);
	if (!name)
		return;

	json_t *key = json_string_nocheck(name);

	writer_value(writer, key);
	json_decref(key);
	strbuf_add_string(&writer->text, ": ");
}

void writer_value(struct json_writer *writer, const json_t *value)
{
	if (json_dump_callback(value, append_text, &writer->text, FORMAT))
		abort(); /* out of memory, as in util/alloc.h */
}
