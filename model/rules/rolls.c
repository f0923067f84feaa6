#include "model/rules/rolls.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static bool is_host_link(const struct alarm *alarm)
{
	return (alarm->kind == ALARM_LINK_DOWN || alarm->kind == ALARM_LINK_MISSING) &&
	       alarm_places_have_host(&alarm->at, &alarm->peer);
}

/* An adapter that has vanished from this host has no peer. */
static bool is_hung_host(const struct alarm *alarm)
{
	return alarm->kind == ALARM_DEVICE_UNREACHABLE && alarm->at.chip_kind == CHIP_ADAPTER &&
	       alarm->peer.guid;
}

static bool is_counter_agent(const struct alarm *alarm)
{
	return alarm->kind == ALARM_COUNTERS_UNAVAILABLE;
}

static const struct roll_desc {
	enum alarm_kind kind;
	bool (*covers)(const struct alarm *alarm);
	const char *before, *after_one, *after_many; /* the number of members */
	const char *cleared;
} roll_descs[] = {
	{ ALARM_HOST_LINKS_DOWN, is_host_link, "The links of ", "host ports are down",
	  "host ports are down", "The hosts whose links went down together are all back" },
	{ ALARM_HOSTS_UNREACHABLE, is_hung_host, "",
	  "adapter does not answer although its link is up",
	  "adapters do not answer although their links are up",
	  "The adapters that stopped answering together all answer again" },
	{ ALARM_MANY_COUNTERS_UNAVAILABLE, is_counter_agent, "",
	  "device does not answer counter queries", "devices do not answer counter queries",
	  "The devices that stopped answering counter queries together all answer again" },
};

static const struct roll_desc *desc_of(enum alarm_kind kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(roll_descs); i++)
		if (roll_descs[i].kind == kind)
			return &roll_descs[i];
	return NULL;
}

bool kind_is_roll(enum alarm_kind kind)
{
	return desc_of(kind);
}

struct policy roll_policy(const struct ledger *ledger, enum alarm_kind kind)
{
	static const struct alarm_place nowhere;

	return policy_at(ledger, kind, &nowhere, &nowhere, NULL, alarm_descs[kind].threshold);
}

/* An alarm that an override has made more severe stays on its own. So does a running host's missing
 * link: only that alarm says what the host lacks. */
static bool may_be_rolled(const struct roll_desc *desc, const struct alarm *alarm,
			  const struct map *incomplete_hosts)
{
	return desc->covers(alarm) && alarm->severity <= alarm_descs[desc->kind].severity &&
	       !map_get(incomplete_hosts, alarm_missing_host(alarm));
}

void review_member(struct ledger *ledger, struct condition *member,
		   const struct map *incomplete_hosts)
{
	struct condition *roll = map_get(&ledger->conditions, member->rolled_into);
	const struct roll_desc *desc = roll ? desc_of(roll->alarm.kind) : NULL;

	if (desc && may_be_rolled(desc, &member->alarm, incomplete_hosts))
		return;
	if (roll)
		roll->lost_a_member = true;
	member->rolled_into = 0;
	ledger->alarms_unsaved = true;
}

struct condition *open_roll(const struct ledger *ledger, enum alarm_kind kind, msec_t now)
{
	msec_t window = roll_policy(ledger, kind).window;
	size_t cursor = 0;

	for (struct condition *roll; window && (roll = map_next(&ledger->conditions, &cursor));)
		if (roll->alarm.kind == kind &&
		    now - (roll->joined_at ? roll->joined_at : roll->alarm.raised_at) < window)
			return roll;
	return NULL;
}

static struct condition *add_roll(struct ledger *ledger, enum alarm_kind kind, struct policy policy,
				  const struct condition *first, msec_t now)
{
	struct condition *roll = xcalloc(1, sizeof(*roll));

	roll->hold_elapsed = true;
	roll->alarm = (struct alarm){ .kind = kind,
				      .severity = policy.severity,
				      .raised_at = now,
				      .limit = policy.threshold };
	memcpy(roll->alarm.source, ledger->name, ID_SIZE);
	for (uint64_t wave = 0; !roll->alarm.id || map_get(&ledger->conditions, roll->alarm.id);
	     wave++)
		roll->alarm.id = alarm_id(ledger, kind, first->alarm.id, wave);
	map_put(&ledger->conditions, roll->alarm.id, roll);
	return roll;
}

/* A rack can go down a few hosts at a time. While a further host has gone down in each sweep, their
 * alarms wait to see whether there will be enough for a roll. */
static void wait_for_more(const struct ledger *ledger, const struct condition_list *members,
			  msec_t now)
{
	size_t recent = 0;
	size_t cursor = 0;
	bool is_growing = false;

	for (size_t i = 0; i < members->count; i++)
		is_growing |= members->items[i]->since == now;
	for (const struct condition *each; (each = map_next(&ledger->conditions, &cursor));)
		recent += each->announced && is_host_link(&each->alarm) &&
			  now - each->alarm.raised_at <= 2 * ledger->settings.interval;
	for (size_t i = 0; is_growing && members->count + recent > 1 && i < members->count; i++)
		members->items[i]->hold_elapsed = false;
}

/* Returns the roll if it is new. */
static struct condition *roll_up_kind(struct ledger *ledger, const struct roll_desc *desc,
				      const struct condition_list *due,
				      const struct map *incomplete_hosts, msec_t now)
{
	struct policy policy = roll_policy(ledger, desc->kind);
	struct condition_list members = { 0 };
	struct condition *added = NULL;

	for (size_t i = 0; policy.severity != SEVERITY_OFF && i < due->count; i++)
		if (may_be_rolled(desc, &due->items[i]->alarm, incomplete_hosts))
			*ARRAY_APPEND(members.items, members.count) = due->items[i];
	if (!members.count)
		return NULL;

	struct condition *roll = open_roll(ledger, desc->kind, now);

	if (!roll && (double)members.count >= policy.threshold)
		roll = added = add_roll(ledger, desc->kind, policy, members.items[0], now);
	if (!roll && desc->kind == ALARM_HOST_LINKS_DOWN && ledger->kind == SOURCE_FABRIC &&
	    ledger->stats.sweeps > 1)
		wait_for_more(ledger, &members, now);
	for (size_t i = 0; roll && i < members.count; i++) {
		members.items[i]->rolled_into = roll->alarm.id;
		roll->joined_at = now;
		ledger->alarms_unsaved = true;
	}
	free(members.items);
	return added;
}

void roll_up(struct ledger *ledger, struct condition_list *due, const struct map *incomplete_hosts,
	     msec_t now)
{
	for (size_t i = 0; i < ARRAY_SIZE(roll_descs); i++) {
		struct condition *roll =
			roll_up_kind(ledger, &roll_descs[i], due, incomplete_hosts, now);

		if (roll)
			*ARRAY_APPEND(due->items, due->count) = roll;
	}
}

static void describe_roll(const struct ledger *ledger, struct alarm *roll,
			  const struct condition_list *members)
{
	const struct roll_desc *desc = desc_of(roll->kind);
	const char **names = xcalloc(members->count, sizeof(*names));
	enum health worst = HEALTH_OK;
	bool all_silenced = true;

	for (size_t i = 0; i < members->count; i++) {
		const struct alarm *alarm = &members->items[i]->alarm;

		names[i] = alarm->at.port && alarm->peer.chip_kind == CHIP_ADAPTER
				   ? alarm->peer.name
				   : alarm->at.name;
		worst = health_worse(worst, alarm->severity);
		all_silenced = all_silenced && silence_index_covers(&ledger->silences, alarm);
	}
	/* Overrides that make all its members less severe apply to the roll too. */
	if (roll->severity == alarm_descs[roll->kind].severity)
		roll->severity = worst;
	roll->silenced |= all_silenced;
	roll->value = (double)members->count;
	SAY(roll, "%s%zu %s", desc->before, members->count,
	    members->count == 1 ? desc->after_one : desc->after_many);
	say_hosts(roll, names, members->count);
}

void update_rolls(struct ledger *ledger, msec_t now)
{
	struct condition_list rolls = { 0 };
	struct map members_by_roll = { 0 };
	size_t cursor = 0;

	for (struct condition *condition; (condition = map_next(&ledger->conditions, &cursor));) {
		if (kind_is_roll(condition->alarm.kind))
			*ARRAY_APPEND(rolls.items, rolls.count) = condition;
		if (!condition->rolled_into)
			continue;

		struct condition_list *members = map_get(&members_by_roll, condition->rolled_into);

		if (!members) {
			members = xcalloc(1, sizeof(*members));
			map_put(&members_by_roll, condition->rolled_into, members);
		}
		*ARRAY_APPEND(members->items, members->count) = condition;
	}
	for (size_t i = 0; i < rolls.count; i++) {
		struct condition *roll = rolls.items[i];
		struct condition_list *members = map_get(&members_by_roll, roll->alarm.id);

		if (members) {
			describe_roll(ledger, &roll->alarm, members);
			free(members->items);
			continue;
		}
		if (!roll->lost_a_member)
			SAY(&roll->alarm, "%s", desc_of(roll->alarm.kind)->cleared);
		condition_end(ledger, roll, roll->lost_a_member ? EVENT_WITHDRAWN : EVENT_CLEARED,
			      now);
	}
	map_clear(&members_by_roll, free);
	free(rolls.items);
}
