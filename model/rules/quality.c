/* Rules about a link's flaps and errors. Each looks at both ends. */
#include "model/rules/congestion.h"

#include <string.h>

/* The worst of some measure over both ends. */
struct finding {
	const struct port_record *port; /* NULL if neither end has a reading */
	const char *what;
	double value;
	struct policy policy;
};

static void consider(struct finding *worst, struct finding found)
{
	if (!worst->port ||
	    found.value / found.policy.threshold > worst->value / worst->policy.threshold)
		*worst = found;
}

static enum verdict judge_finding(const struct subject *subject, struct finding found,
				  bool passes_at_limit)
{
	double limit = found.policy.threshold *
		       (subject->condition && subject->condition->hold_elapsed ? RECOVERY : 1);

	return for_whole_link(
		subject, verdict_of(found.port && (found.value > limit ||
						   (passes_at_limit && found.value == limit))));
}

static void take_finding(struct alarm *alarm, struct finding found)
{
	if (!found.port)
		return;
	alarm->value = found.value;
	alarm->limit = found.policy.threshold;
	alarm->window = found.policy.window;
	text_copy(alarm->item_name, sizeof(alarm->item_name), found.what);
}

static const char *end_name(const struct subject *subject, const struct alarm *alarm,
			    struct finding found)
{
	return found.port == subject->port ? alarm->at.name : alarm->peer.name;
}

static bool has_window_counts(const struct port_record *port)
{
	return port->window_counts || (port->peer && port->peer->window_counts);
}

static struct finding count_in_window(struct port_record *end, unsigned what, const char *name,
				      struct policy policy, msec_t until)
{
	msec_t gap = end->chip->ledger->dump_gap;

	/* Dumps may be further apart than the window. The window is then their distance, and the
	 * limit is the least count that cannot be spread so as to stay below the configured one. */
	if (gap > policy.window) {
		policy.threshold =
			floor((ceil(policy.threshold) - 1) * (double)gap / (double)policy.window) +
			1;
		policy.window = gap;
	}

	/* The growth between two dumps counts if most of their time is in the window. */
	msec_t since = until - policy.window + gap / 2;

	return (struct finding){ end, name,
				 (double)window_count_since(&end->window_counts, what, since),
				 policy };
}

static bool was_just_counted(const struct port_record *port)
{
	return port->counted_in == port->chip->ledger->stats.sweeps;
}

/* Those that it has had, also before a restart, and that its last reading lacks. */
static counter_set missing_counters(const struct port_record *port)
{
	return port->ever_read & ~port->status.known;
}

/* Takes the higher of two counts. LinkDowned includes flaps between sweeps, but may be full or
 * missing. The other is how often a sweep found the link down. */
static struct finding find_flaps(const struct subject *subject)
{
	struct port_record *ends[] = { subject->port, subject->port->peer };
	struct policy policy = subject_policy(subject, ALARM_LINK_FLAPPING);
	struct finding worst = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		consider(&worst, count_in_window(ends[i], COUNTER_LINK_DOWNED, "LinkDowned", policy,
						 subject->now));
		consider(&worst, count_in_window(ends[i], WINDOW_SEEN_DOWN, "LinkDowned", policy,
						 subject->now));
	}
	return worst;
}

static enum verdict judge_flapping(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	if (!has_window_counts(subject->port) && !subject->condition)
		return SOUND;

	struct finding found = find_flaps(subject);

	if (!subject->condition)
		return judge_finding(subject, found, true);
	if (rests_on_lost_history(subject, found.policy.window))
		return found.value > subject->condition->alarm.value ? FAULTY : UNCHANGED;
	/* The alarm clears only after a whole window without a flap, and on a link that is up. */
	if (found.value > 0)
		return FAULTY;

	const struct port_record *port = subject->port;
	const struct link *link = link_of(port);

	if (!link || chip_record_is_lost_switch(port->chip) ||
	    (port->peer && chip_record_is_lost_switch(port->peer->chip)))
		return UNCHANGED;
	return link_is_up(link) ? SOUND : GONE;
}

static void describe_flapping(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	struct finding found = find_flaps(subject);
	char window[DURATION_TEXT_SIZE];

	take_finding(alarm, found);
	duration_format(found.policy.window, window);
	if (faulty)
		say_of_link(alarm, "has gone down %g time%s within %s, against a limit of %g",
			    alarm->value, alarm->value == 1 ? "" : "s", window, alarm->limit);
	else
		say_of_link(alarm, "has not gone down for %s", window);
}

/* Each end's window ends at its last reading, so its errors do not age while it is unreadable. */
static struct finding find_errors(const struct subject *subject)
{
	struct port_record *ends[] = { subject->port, subject->port->peer };
	struct finding worst = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		for (enum counter c = 0; c < COUNTER_COUNT; c++) {
			if (!counter_descs[c].threshold ||
			    !window_count_has(ends[i]->window_counts, c))
				continue;

			const char *name = counter_descs[c].name;
			struct finding found =
				count_in_window(ends[i], c, name,
						counter_policy(subject, ALARM_LINK_ERRORS, name,
							       counter_descs[c].threshold),
						ends[i]->status.main_stamp.at);

			if (found.policy.severity != SEVERITY_OFF)
				consider(&worst, found);
		}
	}
	return worst;
}

static bool is_blind_to(const struct port_record *port, const char *counter)
{
	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (((port->status.saturated | missing_counters(port)) & COUNTER_BIT(c)) &&
		    !strcmp(counter_descs[c].name, counter))
			return true;
	return false;
}

static enum verdict judge_errors(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;
	struct finding found =
		has_window_counts(port) ? find_errors(subject) : (struct finding){ 0 };
	enum verdict verdict = judge_finding(subject, found, true);

	/* A count that has grown is current, whatever else is unknown. */
	if (verdict == FAULTY && subject_has_alarm(subject) &&
	    found.value > subject->condition->alarm.value)
		return FAULTY;
	if (subject->condition && rests_on_lost_history(subject, subject->condition->alarm.window))
		return UNCHANGED;
	/* A counter that is full or unreadable stops growing, which must not clear the alarm. */
	if (subject->condition &&
	    (port->chip->status.lost_at || is_blind_to(port, subject->condition->alarm.item_name) ||
	     (port->peer && is_blind_to(port->peer, subject->condition->alarm.item_name))))
		return UNCHANGED;
	return verdict == FAULTY && found.port && !was_just_counted(found.port) ? UNCHANGED
										: verdict;
}

static void describe_errors(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	struct finding found = find_errors(subject);
	char window[DURATION_TEXT_SIZE];

	if (!faulty || !found.port) {
		say_of_link(alarm, "has few errors or none again");
		return;
	}
	take_finding(alarm, found);
	say_of_link(alarm, "has counted %.0f %s at %s within %s, against a limit of %g",
		    alarm->value, found.what, end_name(subject, alarm, found),
		    duration_format(found.policy.window, window), alarm->limit);
}

/* The rate after error correction, since a healthy fast link has a high raw rate. */
static double bit_error_rate(const struct port_record *port)
{
	const struct bit_error_rates *rates = &port->status.slow->error_rates;

	if (!rates->stamp.at || rates->stamp.at < port->status.slow->link_changed_at)
		return NAN;
	return isnan(rates->values[RATE_SYMBOL]) ? rates->values[RATE_EFFECTIVE]
						 : rates->values[RATE_SYMBOL];
}

static struct finding find_level(const struct subject *subject, enum alarm_kind kind)
{
	const struct port_record *ends[] = { subject->port, subject->port->peer };
	struct finding worst = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		struct finding found = {
			ends[i], "BitErrorRate", bit_error_rate(ends[i]), { .threshold = 1 }
		};

		if (!isnan(found.value))
			consider(&worst, found);
	}
	if (worst.value > 0 || subject->condition)
		worst.policy = subject_policy(subject, kind);
	return worst;
}

static enum verdict judge_level(const struct subject *subject, enum alarm_kind kind)
{
	const struct link *link = link_of(subject->port);

	if (!link || !link_is_up(link))
		return link ? GONE : UNCHANGED;

	struct finding found = find_level(subject, kind);

	return found.port ? judge_finding(subject, found, false) : UNCHANGED;
}

static void describe_bit_errors(const struct subject *subject, bool faulty UNUSED,
				struct alarm *alarm)
{
	struct finding found = find_level(subject, alarm->kind);

	take_finding(alarm, found);
	say_of_link(alarm, "has a bit error rate of %g at %s, against a limit of %g", alarm->value,
		    end_name(subject, alarm, found), alarm->limit);
}

const struct rule quality_rules[] = {
	{ ALARM_LINK_FLAPPING, judge_flapping, describe_flapping },
	{ ALARM_LINK_ERRORS, judge_errors, describe_errors },
	{ ALARM_BIT_ERROR_RATE, judge_level, describe_bit_errors },
	{ ALARM_CONGESTION, judge_congestion, describe_congestion },
	{ 0 },
};
