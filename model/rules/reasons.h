/* The firmware's reasons in the alarms of a link. */
#ifndef IBMOND_MODEL_RULES_REASONS_H
#define IBMOND_MODEL_RULES_REASONS_H

#include "model/rules/rule.h"

extern const struct rule obstacle_rules[];

/* What the port's firmware has lately named as the obstacle to a link, or NULL. */
const struct link_obstacle *port_record_obstacle(const struct port_record *port, msec_t now);

/* Each appends a sentence to the alarm's text, if the firmware of either end has given a reason:
 * for the link's last drop, or for its being down now. The end that says more is quoted. */
void say_why_it_dropped(const struct subject *subject, struct alarm *alarm);
void say_why_it_is_down(const struct subject *subject, struct alarm *alarm);

/* Has the subject's link read more often, if this kind of alarm is about its signal or cable. */
void suspect_link_of(const struct subject *subject, enum alarm_kind kind);

#endif
