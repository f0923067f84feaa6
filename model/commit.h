/* The steps that end a sweep. Ledger's thread only. */
#ifndef IBMOND_MODEL_COMMIT_H
#define IBMOND_MODEL_COMMIT_H

#include "model/ledger/ledger.h"

/* Enters what a chassis's management module reports, or with GUID 0 what this host does, and why
 * that cannot be read now; equipment and failure may be NULL. Call it in every sweep, after all
 * chips are entered, since it builds the topology. False if this source has no such chassis. */
bool ledger_chassis_equipment(struct ledger *ledger, uint64_t guid,
			      const struct equipment *equipment, const char *failure);

/* Applies the rules and returns a new view, which the caller must shared_unref(), and may change
 * until it is published. others has the other sources' views, so that a fault that two sources see
 * is reported once. */
struct view *ledger_commit(struct ledger *ledger, const struct snapshot *others, msec_t now);

/* A new view of the ledger as it is, dated swept_at, without applying the rules. */
struct view *ledger_view(struct ledger *ledger, msec_t swept_at);

/* Ends all alarms of a source that is being removed. Call it instead of ledger_commit(). */
void ledger_withdraw_alarms(struct ledger *ledger, msec_t now);

#endif
