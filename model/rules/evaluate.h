/* The steps of a commit that change alarms, in their order. Ledger's thread only. */
#ifndef IBMOND_MODEL_RULES_EVALUATE_H
#define IBMOND_MODEL_RULES_EVALUATE_H

#include "model/ledger/ledger.h"

/* Carries out operators' requests to forget or accept, and fetches the current silences. */
void ledger_apply_requests(struct ledger *ledger, msec_t now);

/* Applies every rule, and adds and ends conditions accordingly. */
void ledger_evaluate(struct ledger *ledger, const struct snapshot *others, msec_t now);

/* Raises the alarms whose hold time has elapsed, rolls many with one cause into one, and sets
 * the health of every record. */
void ledger_announce(struct ledger *ledger, msec_t now);

#endif
