/* Writes a reply's JSON piece by piece, so that a large one never has to exist as a tree. The text
 * is what jansson would write for the whole. */
#ifndef IBMOND_REDFISH_PROTOCOL_JSON_WRITER_H
#define IBMOND_REDFISH_PROTOCOL_JSON_WRITER_H

#include <jansson.h>
#include <stdbool.h>

#include "util/strbuf.h"

/* Starts zeroed. The owner frees text.start. */
struct json_writer {
	struct strbuf text;
	unsigned depth;
};

/* bracket is one of { [ and one of } ]. */
void writer_open(struct json_writer *writer, char bracket);
void writer_close(struct json_writer *writer, char bracket);

/* Begins an object's next member, or with name NULL an array's next element. */
void writer_next(struct json_writer *writer, const char *name);

/* A string, number, boolean or null. At depth 0, any value. */
void writer_value(struct json_writer *writer, const json_t *value);

#endif
