/* Finds the part to blame for each alarm about a link's signal or cable, from the evidence of both
 * ends. docs/bad-links.md gives the order in which evidence counts. */
#ifndef IBMOND_MODEL_RULES_DIAGNOSE_H
#define IBMOND_MODEL_RULES_DIAGNOSE_H

#include "model/ledger/record.h"

/* Sets each such alarm's diagnosis. Call it between evaluating and announcing. */
void ledger_diagnose(struct ledger *ledger, msec_t now);

#endif
