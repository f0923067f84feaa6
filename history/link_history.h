/* Both ends of a link in the result of history_ports(), and how their errors are judged. */
#ifndef IBMOND_HISTORY_LINK_HISTORY_H
#define IBMOND_HISTORY_LINK_HISTORY_H

#include "history/finding.h"

/* The owner frees items. */
struct port_histories {
	struct port_history *items;
	size_t count;
};

struct link_history {
	/* The switch's end comes first. The second is NULL if no peer is known. */
	const struct port *ports[2];
	const struct port_history *ends[2]; /* never NULL; all zeroes without a record */
};

/* The end of the port's link that stands for the link. */
const struct port *link_first_end(const struct reader *reader, const struct port *port);

struct link_history link_history_of(const struct reader *reader, const struct port *port,
				    const struct port_histories *histories);

/* The name of the port's device. */
const char *link_end_name(const struct port *port);

/* Of both ends together. */
uint64_t link_growth(const struct link_history *link, enum counter counter);

/* FINDING_ERRORS or FINDING_DISCARDS. */
enum finding_kind counter_finding_kind(enum counter counter);

/* Makes counters comparable: the growth as a multiple of the counter's alarm threshold. It is 0 for
 * a counter without one, and for as little as ordinary multicast and rerouting cause. */
double counter_weight(enum counter counter, uint64_t growth);

/* Sets the finding's places, and starts its text with them. */
void finding_set_link(struct finding *finding, const struct link_history *link);

/* Continues the text with "12 SymbolErrors at leaf1". */
void finding_say_growth(struct finding *finding, const struct link_history *link,
			enum counter counter);

#endif
