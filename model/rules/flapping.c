/* A link that keeps dropping. One alarm covers two periods: the rule's window, and a day, in which
 * a restart of either end does not count. A drop that the firmware calls intended counts in
 * neither. */
#include "model/rules/reasons.h"
#include "model/rules/rule.h"

#define DAY DAYS(1)

struct drops {
	double count, limit;
	msec_t period;
};

static double excused_drops(const struct subject *subject, unsigned what, msec_t period)
{
	return (double)port_record_excused_drops(subject->port, what, subject->now - period);
}

/* Takes the higher of two counts. LinkDowned includes flaps between sweeps, but may be full or
 * missing. The other is how often a sweep found the link down. */
static struct drops drops_in_window(const struct subject *subject)
{
	static const unsigned counts[] = { COUNTER_LINK_DOWNED, WINDOW_SEEN_DOWN };
	struct port_record *ends[] = { subject->port, subject->port->peer };
	struct policy policy =
		policy_for_source(subject->ledger, subject_policy(subject, ALARM_LINK_FLAPPING));
	struct drops drops = { 0, policy.threshold, policy.window };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++)
		for (size_t c = 0; c < ARRAY_SIZE(counts); c++)
			drops.count =
				fmax(drops.count, count_in_window(ends[i], counts[c], policy.window,
								  subject->now));
	drops.count = fmax(0, drops.count - excused_drops(subject, WINDOW_INTENDED, policy.window));
	return drops;
}

static bool counts_drops(const struct port_record *port)
{
	return port->ever_read & ~port->status.saturated & COUNTER_BIT(COUNTER_LINK_DOWNED);
}

/* A device that restarts loses its own count, so only the far end counts that drop: the lower count
 * is the one without restarts. Hosts restart too often for a switch's count to be used alone. The
 * count is NAN if it is unknown. */
static struct drops drops_in_day(const struct subject *subject)
{
	struct port_record *ends[] = { subject->port, subject->port->peer };
	struct drops drops = { NAN,
			       fmax(subject_policy(subject, ALARM_LINK_FLAPPING).threshold,
				    alarm_descs[ALARM_LINK_FLAPPING].threshold),
			       DAY };
	bool lacks_host = false;
	double highest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		double count = count_in_window(ends[i], WINDOW_DOWNED_IN_DAY, DAY, subject->now);

		highest = fmax(highest, count);
		if (counts_drops(ends[i]))
			drops.count = fmin(drops.count, count);
		else
			lacks_host |= ends[i]->chip->identity.kind == CHIP_ADAPTER;
	}
	/* Restarts are among the intended drops, so those come off the count that has them. */
	highest = fmax(0, highest - excused_drops(subject, WINDOW_INTENDED_IN_DAY, DAY));
	if (lacks_host)
		drops.count = NAN;
	else if (drops.count > highest)
		drops.count = highest;
	return drops;
}

/* The period that the alarm is about. It keeps the one that it was raised for. The day raises an
 * alarm only at a new drop, so that the end of a short spell does not raise another at once. */
static struct drops find_drops(const struct subject *subject)
{
	struct drops recent = drops_in_window(subject);
	struct drops day = drops_in_day(subject);

	if (recent.period >= DAY)
		return recent;
	if (subject->condition)
		return subject->condition->alarm.window == DAY ? day : recent;
	return recent.count > 0 && recent.count < recent.limit && day.count >= day.limit ? day
											 : recent;
}

static bool is_day(const struct subject *subject, struct drops drops)
{
	return drops.period == DAY && drops_in_window(subject).period < DAY;
}

static enum verdict judge_flapping(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;

	if (!link_has_window_counts(port) && !subject->condition)
		return SOUND;

	struct drops drops = find_drops(subject);

	if (!subject->condition)
		return for_whole_link(subject, verdict_of(drops.count >= drops.limit));
	if (port->has_new_cable ||
	    (is_day(subject, drops) && (port->just_accepted || isnan(drops.count))))
		return GONE;
	if (link_lacks_history(subject, drops.period))
		return drops.count > subject->condition->alarm.value ? FAULTY : UNCHANGED;
	if (drops.count > (is_day(subject, drops) ? RECOVERY * drops.limit : 0))
		return FAULTY;

	const struct link *link = link_of(port);

	if (!link || chip_record_is_lost_switch(port->chip) ||
	    (port->peer && chip_record_is_lost_switch(port->peer->chip)))
		return UNCHANGED;
	return link_is_up(link) ? SOUND : GONE;
}

static void describe_flapping(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	struct drops drops = find_drops(subject);
	char period[DURATION_TEXT_SIZE];

	duration_format(drops.period, period);
	if (faulty || drops.count > 0)
		say_of_link(alarm, "has gone down %s%g time%s within %s%s, against a limit of %g",
			    faulty ? "" : "only ", drops.count, drops.count == 1 ? "" : "s", period,
			    is_day(subject, drops) ? ", not counting restarts" : "", drops.limit);
	else
		say_of_link(alarm, "has not gone down for %s", period);
	if (faulty)
		say_why_it_dropped(subject, alarm);
	alarm->value = drops.count;
	alarm->limit = drops.limit;
	alarm->window = drops.period;
	text_copy(alarm->item_name, sizeof(alarm->item_name), "LinkDowned");
}

const struct rule flapping_rules[] = {
	{ ALARM_LINK_FLAPPING, judge_flapping, describe_flapping },
	{ 0 },
};
