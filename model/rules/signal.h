/* Rules about a link's bit errors and light: a fault when errors get through, and a notice when the
 * link only works hard to prevent that. */
#ifndef IBMOND_MODEL_RULES_SIGNAL_H
#define IBMOND_MODEL_RULES_SIGNAL_H

#include "model/rules/rule.h"

/* Light that has fallen by this much, in several steps, is an early warning. */
#define FALLING_LIGHT_DB 2.0F

/* Whether any rate of errors at this end is past its limit. */
bool port_record_has_bad_rates(const struct port_record *port);

#endif
