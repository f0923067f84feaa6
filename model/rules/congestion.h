/* Congestion has one alarm for each root, on the root's link, and none for the ports that wait for
 * a root. Ledger's thread only. */
#ifndef IBMOND_MODEL_RULES_CONGESTION_H
#define IBMOND_MODEL_RULES_CONGESTION_H

#include "model/objects/congestion.h"
#include "model/rules/rule.h"

/* Replaces ledger->congestion. Call it in each commit, before the rules are applied. */
void ledger_find_congestion(struct ledger *ledger, msec_t now);

/* The root that the alarm of this port's link is about, or NULL. It may have moved elsewhere. */
const struct congestion_root *congestion_root_of(const struct port_record *port);

/* NULL if the ledger has no such port. */
struct port_record *congestion_port(const struct ledger *ledger, struct link_end end);

/* Whether one has been raised, at either end. */
bool link_has_congestion_alarm(const struct port_record *port);

/* When the hold time of a new alarm on this port's link began. */
msec_t congestion_since(const struct subject *subject);

enum verdict judge_congestion(const struct subject *subject, enum alarm_kind kind);
void describe_congestion(const struct subject *subject, bool faulty, struct alarm *alarm);

#endif
