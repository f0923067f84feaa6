#include "redfish/documents/dumps.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const state_names[] = {
	[DUMP_ASKED] = "Recording",
	[DUMP_RECORDING] = "Recording",
	[DUMP_COMPLETE] = "Complete",
	[DUMP_INCOMPLETE] = "Incomplete",
};

static json_t *reply_object(const struct dump_reply *reply)
{
	const struct dump_question *asked = &reply->question;
	char digits[2 * DUMP_REPLY_SIZE + 1] = "";

	for (size_t i = 0; i < reply->length; i++)
		snprintf(&digits[2 * i], sizeof("00"), "%02x", reply->bytes[i]);
	return json_pack("{s:I, s:I, s:I, s:I, s:I, s:s}", "Class", (json_int_t)asked->class,
			 "Attribute", (json_int_t)asked->attribute, "Modifier",
			 (json_int_t)asked->modifier, "Port", (json_int_t)asked->port, "Index",
			 (json_int_t)asked->index, "MAD", digits);
}

json_t *dump_payload(struct dump *dump, uint64_t id, msec_t now)
{
	struct dump_reply *replies;
	size_t count;
	enum dump_state state = dump_read(dump, id, now, &replies, &count);

	if (state == DUMP_NONE)
		return NULL;

	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, reply_object(&replies[i]));
	free(replies);
	return json_pack("{s:s, s:o}", "State", state_names[state], "Replies", list);
}
