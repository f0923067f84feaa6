/* Rules about a link's error counters. Each looks at both ends. */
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

static enum verdict judge_finding(const struct subject *subject, struct finding found)
{
	double limit = found.policy.threshold *
		       (subject->condition && subject->condition->hold_elapsed ? RECOVERY : 1);

	return for_whole_link(subject, verdict_of(found.port && found.value >= limit));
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

static bool was_just_counted(const struct port_record *port)
{
	return port->counted_in == port->chip->ledger->stats.sweeps;
}

/* Those that it has had, also before a restart, and that its last reading lacks. */
static counter_set missing_counters(const struct port_record *port)
{
	return port->ever_read & ~port->status.known;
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
			struct policy policy = policy_for_source(
				subject->ledger, counter_policy(subject, ALARM_LINK_ERRORS, name,
								counter_descs[c].threshold));
			double count = count_in_window(ends[i], c, policy.window,
						       ends[i]->status.main_stamp.at);

			if (policy.severity != SEVERITY_OFF)
				consider(&worst, (struct finding){ ends[i], name, count, policy });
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
		link_has_window_counts(port) ? find_errors(subject) : (struct finding){ 0 };
	enum verdict verdict = judge_finding(subject, found);

	if (port->has_new_cable && verdict != FAULTY)
		return GONE;
	/* A count that has grown is current, whatever else is unknown. */
	if (verdict == FAULTY && subject_has_alarm(subject) &&
	    found.value > subject->condition->alarm.value)
		return FAULTY;
	if (subject->condition && link_lacks_history(subject, subject->condition->alarm.window))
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

const struct rule quality_rules[] = {
	{ ALARM_LINK_ERRORS, judge_errors, describe_errors },
	{ ALARM_CONGESTION, judge_congestion, describe_congestion },
	{ 0 },
};
