/* The alarms that were open at some time in a period, each once however often it was raised. */
#ifndef IBMOND_HISTORY_EPISODES_H
#define IBMOND_HISTORY_EPISODES_H

#include "history/finding.h"
#include "util/map.h"

struct episode {
	struct alarm alarm; /* as it was last raised; silenced only if it was so every time */
	int64_t first_raised_at, last_raised_at;
	int64_t ended_at;     /* 0 if it was open at the end of the period */
	unsigned raise_count; /* within the period */
	bool was_withdrawn;
};

/* Fills episodes, by alarm id. The caller clears the map with free(), also after a failure. */
int episodes_read(struct history *history, const struct reader *reader, struct period period,
		  struct map *episodes, struct error *error);

enum finding_kind episode_kind(const struct episode *episode);

/* Adds the alarm to the finding, whose kind, places and text become those of its worst alarm. */
void finding_add_episode(struct finding *finding, const struct episode *episode);

#endif
