/* Devices that have stopped answering counter queries while their links are up. The collector takes
 * several probes to tell whether one such device hangs or only its counter agent fails, and can
 * probe only a few devices at a time. When many stop together, those probed so far decide for the
 * rest, so that the alarm does not wait for the last. */
#ifndef IBMOND_MODEL_RULES_UNANSWERED_H
#define IBMOND_MODEL_RULES_UNANSWERED_H

#include "model/rules/rule.h"

struct mass_failure {
	bool may_be_starting; /* many devices left their first query unanswered in this sweep */
	bool hosts_hang;
	bool agents_fail;
	bool unprobed_hang; /* which of the two the adapters that await their probe count towards */
};

/* Call it in each sweep before the chips' rules. */
struct mass_failure survey_unanswered(struct ledger *ledger, msec_t now);

/* Whether the subject's chip is part of such a failure. */
bool hangs_with_others(const struct subject *subject);
bool agent_fails_with_others(const struct subject *subject);

/* In device.c: whether it is an adapter that has been found unreachable behind a link that is
 * up. */
bool is_lost_with_link_up(const struct chip_record *chip);

/* Sets the ledger's unanswered_stamp. Call it once the sweep's alarms have been announced. */
void note_untold_counters(struct ledger *ledger);

#endif
