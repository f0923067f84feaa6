/* A fault that a rule has found, from then until it ends. ledger->conditions owns them. */
#ifndef IBMOND_MODEL_RULES_CONDITION_H
#define IBMOND_MODEL_RULES_CONDITION_H

#include "model/ledger/ledger.h"

struct condition {
	struct alarm alarm;
	msec_t since;
	uint64_t evaluated_in; /* the last sweep in which its rule was applied */
	uint64_t described_in; /* the subject's outline when its text was last written */
	msec_t restored_at;    /* when it was restored from saved state; else 0 */
	uint64_t rolled_into;  /* the id of the roll that stands for it (rolls.h), or 0 */
	msec_t joined_at;      /* for a roll: when it last gained a member, since start-up; or 0 */
	bool hold_elapsed;     /* the fault has lasted for its hold time */
	bool announced;        /* its raise was an event, so its end must be one too */
	bool has_closing_text; /* its text already tells why it is withdrawn */
	bool lost_a_member;    /* a condition rolled into this one was withdrawn, not cleared */
};

static inline bool condition_is_listed(const struct condition *condition)
{
	return condition->hold_elapsed && !condition->rolled_into;
}

/* Removes and frees a condition. Adds an event for its end if there was one for its raise. */
void condition_end(struct ledger *ledger, struct condition *condition, enum event_kind how,
		   msec_t now);

#endif
