/* The repair list: one entry for each link, switch or part that the alarms blame, most urgent
 * first. Each snapshot has one. */
#ifndef IBMOND_MODEL_SNAPSHOT_REPAIRS_H
#define IBMOND_MODEL_SNAPSHOT_REPAIRS_H

#include "model/snapshot/pull_cost.h"
#include "model/snapshot/reader.h"

struct repair {
	const struct view *view;
	const struct alarm *alarm; /* the most urgent of those that it would end */
	const struct port *port;   /* of the alarm; NULL for a supply, a fan or a board */
	msec_t since;              /* the earliest raise among them */
	char cost[PULL_COST_SIZE]; /* of pulling its cable; "" if there is none, or it is unknown */
};

/* Shared (util/shared.h). It points into the view, which must outlive it. */
struct repairs {
	struct repair *items;
	size_t count;
};

const struct repairs *repairs_build(const struct view *view);

/* For qsort() of pointers to repairs. */
int repairs_compare(const void *left, const void *right);

/* The entry about either end of this port's link, or NULL. It is a pass over the list. */
const struct repair *reader_repair_at(const struct reader *reader, const struct port *port);

/* Unknown text is "". */
struct repair_text {
	const struct alarm_place *place, *peer; /* the suspect's end, and the other */
	char where[NAME_SIZE + ITEM_NAME_SIZE]; /* "leaf7 port 3", "sw01 supply 2" */
	enum suspect suspect;
	const char *part_number, *serial;
	char evidence[ALARM_TEXT_SIZE];
	char remedy[ALARM_TEXT_SIZE];
	char command[64]; /* takes the link out; ibmond never runs it */
};

void repair_describe(const struct reader *reader, const struct repair *repair,
		     struct repair_text *text);

#endif
