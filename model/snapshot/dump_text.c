#include "model/snapshot/dump_text.h"

#include <string.h>

#include "util/text.h"

const char *dump_describe(const struct dump_origin *dump, char text[DUMP_TEXT_SIZE])
{
	char time[CLOCK_TEXT_SIZE];

	if (!dump->written_at) {
		text_copy(text, DUMP_TEXT_SIZE,
			  dump->path[0] ? "waiting for a dump of ibdiagnet" : "");
		return text;
	}
	text_format(text, DUMP_TEXT_SIZE, "from ibdiagnet's dump of %s",
		    clock_format(dump->written_at, time));
	if (dump->cables_at && dump->cables_at != dump->written_at)
		text_format(text, DUMP_TEXT_SIZE, "%s, with cables of %s", text,
			    clock_format(dump->cables_at, time));
	return text;
}

void dump_note(char text[ALARM_TEXT_SIZE], msec_t written_at)
{
	char origin[DUMP_TEXT_SIZE];

	dump_describe(&(struct dump_origin){ .written_at = written_at }, origin);
	text_format(text, ALARM_TEXT_SIZE, "%.*s (%s)",
		    (int)(ALARM_TEXT_SIZE - sizeof(" ()") - strlen(origin)), text, origin);
}
