/* The words in which every output says that a subnet's data is from a dump. */
#ifndef IBMOND_MODEL_SNAPSHOT_DUMP_TEXT_H
#define IBMOND_MODEL_SNAPSHOT_DUMP_TEXT_H

#include "model/snapshot/view.h"

#define DUMP_TEXT_SIZE 112

/* "from ibdiagnet's dump of TIME", and the cables' time if it differs. "" for a source that is not
 * read from dumps. Returns text. */
const char *dump_describe(const struct dump_origin *dump, char text[DUMP_TEXT_SIZE]);

/* Ends an event's text with the dump that caused the event, which may be much older. */
void dump_note(char text[ALARM_TEXT_SIZE], msec_t written_at);

#endif
