/* A roll is one alarm that stands for many conditions with one cause: its members. They set health,
 * but are neither listed nor announced. The roll ends with its last member. */
#ifndef IBMOND_MODEL_RULES_ROLLS_H
#define IBMOND_MODEL_RULES_ROLLS_H

#include "model/rules/rule.h"

struct condition_list {
	struct condition **items;
	size_t count;
};

bool kind_is_roll(enum alarm_kind kind);

/* Makes members of the conditions that are due to be raised, where there are enough of a kind or a
 * recent roll takes them, and appends each new roll to due. incomplete_hosts is from
 * hosts_missing_a_link(). */
void roll_up(struct ledger *ledger, struct condition_list *due, const struct map *incomplete_hosts,
	     msec_t now);

/* Brings each roll's text, severity and silence in line with its members, or ends it. */
void update_rolls(struct ledger *ledger, msec_t now);

/* Gives a member its own alarm if its roll may no longer stand for it. */
void review_member(struct ledger *ledger, struct condition *member,
		   const struct map *incomplete_hosts);

/* The roll of this kind that gained a member within its window, and so takes more; or NULL. */
struct condition *open_roll(const struct ledger *ledger, enum alarm_kind kind, msec_t now);

struct policy roll_policy(const struct ledger *ledger, enum alarm_kind kind);

#endif
