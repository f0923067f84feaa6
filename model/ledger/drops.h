/* Follows each drop of a link from the sweep that notices it to the firmware's last word on it. A
 * collector asks what is wanted, and enters the answers. Only the ledger's thread calls these. */
#ifndef IBMOND_MODEL_LEDGER_DROPS_H
#define IBMOND_MODEL_LEDGER_DROPS_H

#include "model/objects/link_reason.h"

struct chip_record;
struct port_record;

/* Part of a port's record. */
struct drop_watch {
	msec_t at;         /* when the last drop was noticed; 0 if none was */
	msec_t watch_to;   /* until then, the link is suspect */
	bool is_wanted;    /* the firmware has not been asked since the drop, or since the return */
	bool is_open;      /* the firmware's last word is still to come */
	bool is_uncounted; /* the link's state has shown the drop, and LinkDowned has yet to */
};

/* For collectors. */

/* Whether the firmware should be asked about the port's last drop; or about that of any port. */
bool ledger_port_wants_drop(const struct port_record *port);
bool ledger_chip_wants_drops(struct chip_record *chip);

/* Says that the request is on its way. Returns what ledger_port_drop() takes as noticed_at. */
msec_t ledger_port_ask_drop(struct port_record *port);

/* Enters the answer, whose times are ignored. drop is NULL if the firmware has refused. */
void ledger_port_drop(struct port_record *port, msec_t noticed_at, const struct link_drop *drop);

/* The request went unanswered, so the drop is wanted again. */
void ledger_port_drop_unanswered(struct port_record *port);

void ledger_port_obstacle(struct port_record *port, const struct link_obstacle *obstacle);

/* Whether either end has lately had an unintended drop, or a fault of its signal or its cable. */
bool ledger_port_is_suspect(const struct port_record *port, msec_t now);

/* For model/. */

/* Call the first whenever the link comes or goes, and the second when LinkDowned grows. */
void port_record_link_changed(struct port_record *port, bool is_up, msec_t at);
void port_record_counted_drops(struct port_record *port, uint64_t growth, msec_t at);

/* Has both ends of the link read more often, for a while. */
void port_record_suspect(struct port_record *port, msec_t now);

/* The firmware's account of the last drop that was noticed; NULL if it has given none. */
const struct link_drop *port_record_last_drop(const struct port_record *port);

/* How many of the link's drops after since are no flaps. They are the intended ones, and the last
 * while the firmware may still call it so. what is WINDOW_INTENDED or WINDOW_INTENDED_IN_DAY. */
uint64_t port_record_excused_drops(struct port_record *port, unsigned what, msec_t since);

#endif
