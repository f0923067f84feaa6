/* Fits the configured cabling plan to the subnet: names and labels become GUIDs and port numbers,
 * and the GUID of a replaced device becomes its successor's. */
#ifndef IBMOND_MODEL_ASSEMBLE_RESOLVE_PLAN_H
#define IBMOND_MODEL_ASSEMBLE_RESOLVE_PLAN_H

#include "model/ledger/record.h"

/* Brings ledger->plan up to date. The topology must be built. */
void ledger_resolve_plan(struct ledger *ledger);

#endif
