/* The checks behind model/snapshot/findings.h. Each examines one port or one chip. */
#ifndef IBMOND_MODEL_SNAPSHOT_FINDING_CHECKS_H
#define IBMOND_MODEL_SNAPSHOT_FINDING_CHECKS_H

#include "model/snapshot/reader.h"
#include "util/map.h"

/* What the checks compare a chip with. It points into the view. */
struct census {
	const struct reader *reader;
	struct map newest_by_board; /* the chip with the newest firmware */
	struct map by_name;         /* the first chip of each name */
	struct map shared_names;    /* a later chip, for the names that have one */
};

void census_take(struct census *census, const struct reader *reader, const struct view *view);
void census_free(struct census *census);

struct finding {
	const struct chip *chip;
	const struct port *port; /* NULL in a check of chips */
	/* The check sets the rest. */
	enum health severity; /* HEALTH_OK is a notice, as in an alarm */
	double weight;        /* within one severity, the heavier finding is listed first */
	char text[ALARM_TEXT_SIZE];
};

struct finding_check {
	const char *name; /* NULL ends the table */
	const char *title;
	const char *advice;
	bool is_of_chips;
	/* Returns false if the readings that it needs are unknown. It has found something if it
	 * has written a text. */
	bool (*examine)(const struct census *census, struct finding *finding);
};

/* The most urgent first. */
extern const struct finding_check finding_checks[];

#endif
