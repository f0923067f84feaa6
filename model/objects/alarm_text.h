/* An alarm as state.db and history.db keep it: one JSON object, so that it can gain members without
 * a new format. */
#ifndef IBMOND_MODEL_OBJECTS_ALARM_TEXT_H
#define IBMOND_MODEL_OBJECTS_ALARM_TEXT_H

#include "model/objects/alarm.h"

/* The caller frees the text. */
char *alarm_to_text(const struct alarm *alarm);

/* False if the text is no alarm. The time of the raise goes to *raised_at, in milliseconds since
 * 1970; alarm->raised_at is left to the caller. */
bool alarm_from_text(const char *text, struct alarm *alarm, int64_t *raised_at);

#endif
