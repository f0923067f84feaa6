#include "model/rules/unanswered.h"

#include "model/rules/rolls.h"

static const struct condition *condition_of(const struct chip_record *chip, enum alarm_kind kind)
{
	return map_get(&chip->ledger->conditions,
		       alarm_id(chip->ledger, kind, chip->identity.guid, 0));
}

static bool has_alarm(const struct chip_record *chip, enum alarm_kind kind)
{
	const struct condition *condition = condition_of(chip, kind);

	return condition && condition->hold_elapsed;
}

static bool is_told(const struct chip_record *chip)
{
	return has_alarm(chip, ALARM_DEVICE_UNREACHABLE) ||
	       has_alarm(chip, ALARM_COUNTERS_UNAVAILABLE);
}

/* Routes by LID break for a moment whenever the subnet manager reroutes, so one sweep is no
 * evidence. */
static bool keeps_silent(const struct chip_record *chip)
{
	return chip->agent_state != AGENT_SKIPPED && chip->unanswered_in &&
	       chip->unanswered_in < chip->ledger->stats.sweeps;
}

/* The oldest reading among the chip's active ports; or now, if they have none. */
static struct stamp last_counted(const struct chip_record *chip, msec_t now)
{
	struct stamp oldest = { now, chip->ledger->settings.interval };

	FOR_EACH_PORT(port, chip)
		if (port->status.link.state == PORT_STATE_ACTIVE && port->status.main_stamp.at &&
		    port->status.main_stamp.at < oldest.at)
			oldest.at = port->status.main_stamp.at;
	return oldest;
}

static void note_answer(struct chip_record *chip, msec_t now)
{
	if (chip->status.lost_at || chip->agent_state == AGENT_ANSWERS) {
		chip->unanswered_in = 0;
		chip->status.unanswered_stamp.at = 0;
	} else if (!chip->unanswered_in) {
		chip->unanswered_in = chip->ledger->stats.sweeps;
		chip->status.unanswered_stamp = last_counted(chip, now);
	}
}

/* Whether that many devices would be rolled into one alarm of this kind. */
static bool are_many(const struct ledger *ledger, enum alarm_kind kind, size_t count, msec_t now)
{
	struct policy policy = roll_policy(ledger, kind);

	return count && policy.severity != SEVERITY_OFF &&
	       ((double)count >= policy.threshold || open_roll(ledger, kind, now));
}

struct mass_failure survey_unanswered(struct ledger *ledger, msec_t now)
{
	size_t counts[AGENT_STATE_COUNT] = { 0 };
	size_t starting = 0;
	size_t just_lost = 0;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		note_answer(chip, now);
		if ((!chip->unanswered_in && !is_lost_with_link_up(chip)) || is_told(chip))
			continue;
		if (chip->status.lost_at) {
			counts[AGENT_MISSES_SMPS]++;
			just_lost += chip->status.lost_at == now;
		} else if (keeps_silent(chip)) {
			counts[chip->agent_state]++;
		} else if (chip->agent_state != AGENT_SKIPPED) {
			starting++;
		}
	}

	size_t hung = counts[AGENT_MISSES_SMPS];
	size_t failed = counts[AGENT_ANSWERS_ONLY_SMPS];
	bool unprobed_hang = hung ? hung >= failed : !failed;

	/* Without any evidence, only an alarm that has just been raised can take them. */
	if (!hung && !failed && counts[AGENT_UNPROBED]) {
		unprobed_hang = open_roll(ledger, ALARM_HOSTS_UNREACHABLE, now);
		if (!unprobed_hang && !open_roll(ledger, ALARM_MANY_COUNTERS_UNAVAILABLE, now))
			counts[AGENT_UNPROBED] = 0;
	}
	*(unprobed_hang ? &hung : &failed) += counts[AGENT_UNPROBED];
	return (struct mass_failure){
		.may_be_starting = starting && are_many(ledger, ALARM_HOSTS_UNREACHABLE,
							starting + just_lost, now),
		.hosts_hang = are_many(ledger, ALARM_HOSTS_UNREACHABLE, hung, now),
		.agents_fail = are_many(ledger, ALARM_MANY_COUNTERS_UNAVAILABLE, failed, now),
		.unprobed_hang = unprobed_hang,
	};
}

static bool seems_hung(const struct subject *subject)
{
	return subject->chip->agent_state == AGENT_MISSES_SMPS ||
	       (subject->chip->agent_state == AGENT_UNPROBED && subject->mass->unprobed_hang &&
		!condition_of(subject->chip, ALARM_COUNTERS_UNAVAILABLE));
}

bool hangs_with_others(const struct subject *subject)
{
	return subject->mass->hosts_hang && keeps_silent(subject->chip) && seems_hung(subject);
}

bool agent_fails_with_others(const struct subject *subject)
{
	return subject->mass->agents_fail && keeps_silent(subject->chip) && !seems_hung(subject) &&
	       !condition_of(subject->chip, ALARM_DEVICE_UNREACHABLE);
}

/* Whether an operator has said that the chip's counters shall not affect the subnet's health. */
static bool is_excused(const struct chip_record *chip)
{
	struct alarm alarm = { .kind = ALARM_COUNTERS_UNAVAILABLE };

	alarm_place_set(&alarm.at, chip, NULL);
	return silence_index_covers(&chip->ledger->silences, &alarm) ||
	       policy_at(chip->ledger, alarm.kind, &alarm.at, &alarm.peer, NULL, 0).severity ==
		       SEVERITY_OFF;
}

void note_untold_counters(struct ledger *ledger)
{
	struct stamp *oldest = &ledger->unanswered_stamp;

	oldest->at = 0;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		const struct chip_record *chip = ledger->chips[i];
		struct stamp stamp = chip->status.unanswered_stamp;

		if (stamp.at && (!oldest->at || stamp.at < oldest->at) && !is_told(chip) &&
		    !is_excused(chip))
			*oldest = stamp;
	}
}
