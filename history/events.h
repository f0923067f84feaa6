/* Events in history.db. */
#ifndef IBMOND_HISTORY_EVENTS_H
#define IBMOND_HISTORY_EVENTS_H

#include "history/file.h"
#include "history/recorder.h"

/* Also notes the end of its alarm in the alarm's raise. */
void event_insert(struct history_file *file, const struct history_event *event);

/* Gives the recorder the raises that have no end. */
void events_restore_open(struct history_file *file, struct recorder *recorder);

#endif
