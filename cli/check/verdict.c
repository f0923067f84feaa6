#include "cli/check/verdict.h"

#include <math.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/patterns.h"

struct evaluation {
	struct verdict *verdict;
	const struct survey *survey;
	const struct target *target;
	const struct options *options;
	const struct mode_desc *mode;
	const char **stale_sources;
	size_t stale_count;
	bool has_subnet;
	bool is_blind;       /* ibmond cannot read the device, or part of the fabric */
	bool is_excused;     /* readings are missing, but a silence covers the cause */
	bool has_own_alarm;  /* in any mode */
	unsigned incomplete; /* figures to which some chassis did not contribute */
};

/* Takes ownership of text. */
static void add_finding(struct evaluation *evaluation, enum rank rank, struct row *alarm,
			char *text)
{
	struct verdict *verdict = evaluation->verdict;
	size_t sequence = verdict->count;

	*ARRAY_APPEND(verdict->findings, verdict->count) =
		(struct finding){ rank,
				  alarm ? kind_precedence(row_text(alarm, ALARM_KIND)) : SIZE_MAX,
				  sequence, alarm, text };
}

#define FIND(evaluation, rank, ...) add_finding(evaluation, rank, NULL, xasprintf(__VA_ARGS__))

static bool is_fresh(const struct row *source)
{
	return row_number(source, SOURCE_FRESH) == IS_TRUE;
}

/* A recent sweep is not enough: sweeps continue while the local port is down, but read nothing. */
static bool is_current(const struct evaluation *evaluation, const struct row *source)
{
	for (size_t i = 0; i < evaluation->survey->alarms.count; i++) {
		const struct row *alarm = evaluation->survey->alarms.items[i];

		if (kind_is_blindness(row_text(alarm, ALARM_KIND)) &&
		    !strcmp(row_text(alarm, ALARM_SOURCE), row_text(source, SOURCE_NAME)))
			return false;
	}
	return is_fresh(source);
}

static bool is_subnet(const struct row *source)
{
	return source->index[0] == IS_SUBNET;
}

/* In seconds. The column in milliseconds stops at 49 days, and a dump may be older. */
static double data_age(const struct row *source)
{
	double age = (double)row_number(source, SOURCE_DATA_AGE) / 1000;

	return fmax(age, (double)row_number(source, SOURCE_DUMP_AGE));
}

/* Adds the row's value to a sum or a maximum. Returns whether the figure now equals that value. */
static bool add_to_figure(struct evaluation *evaluation, enum figure figure, const struct row *row)
{
	const struct figure_desc *desc = &figure_descs[figure];
	double *total = &evaluation->verdict->figures[figure];
	double value = figure == FIGURE_DATA_AGE
			       ? data_age(row)
			       : (double)row_number(row, desc->column) / desc->divisor;

	if (!row_has(row, desc->column) || !(evaluation->mode->figures & FIGURE_BIT(figure)))
		return false;
	if (figure == FIGURE_TEMPERATURE || figure == FIGURE_DATA_AGE || isnan(*total))
		*total = fmax(*total, value);
	else
		*total += value;
	return *total == value;
}

static void judge_sources(struct evaluation *evaluation)
{
	const struct rows *sources = &evaluation->survey->sources;
	const struct target *target = evaluation->target;

	evaluation->verdict->dump_age = -1;
	for (size_t i = 0; i < sources->count; i++) {
		evaluation->has_subnet |= is_subnet(sources->items[i]);
		if (!is_current(evaluation, sources->items[i]))
			*ARRAY_APPEND(evaluation->stale_sources, evaluation->stale_count) =
				row_text(sources->items[i], SOURCE_NAME);
	}
	evaluation->is_blind = evaluation->stale_count && target->reachability != IS_REACHABLE;
	for (size_t i = 0; i < sources->count; i++) {
		const struct row *source = sources->items[i];
		const char *kind = is_subnet(source) ? "the subnet " : "its ";
		const char *name = row_text(source, SOURCE_NAME);

		if (row_has(source, SOURCE_DUMP_AGE))
			evaluation->verdict->dump_age = MAX(evaluation->verdict->dump_age,
							    row_number(source, SOURCE_DUMP_AGE));
		if (is_current(evaluation, source) && !evaluation->is_blind)
			add_to_figure(evaluation, FIGURE_DATA_AGE, source);
		/* If there is a subnet, skip the host source: the subnet already counts this host's
		 * adapters. */
		if (!target->name && !evaluation->stale_count &&
		    is_subnet(source) == evaluation->has_subnet)
			for (enum figure figure = FIGURE_SWITCHES; figure <= FIGURE_LINKS; figure++)
				add_to_figure(evaluation, figure, source);
		if (is_fresh(source) || !evaluation->is_blind)
			continue;
		if (row_has(source, SOURCE_DATA_AGE))
			FIND(evaluation, RANK_BLIND, "Stale data: ibmond last read %s%s %.1f s ago",
			     kind, name, data_age(source));
		else
			FIND(evaluation, RANK_BLIND, "No data: ibmond has not yet read %s%s", kind,
			     name);
	}
}

/* A link's alarm concerns both ends. An unreachable device's alarm does not concern its peer, which
 * only says where the device was last seen. */
static bool concerns(const struct row *alarm, const char *context, uint64_t guid)
{
	bool has_two_ends = row_has(alarm, ALARM_PORT);

	if (context)
		return !strcmp(row_text(alarm, ALARM_CONTEXT), context) ||
		       (has_two_ends && !strcmp(row_text(alarm, ALARM_PEER_CONTEXT), context));
	return row_guid(alarm, ALARM_DEVICE_GUID) == guid ||
	       (has_two_ends && row_guid(alarm, ALARM_PEER_GUID) == guid);
}

/* A link_missing concerns the adapters of the host that it names. */
static bool concerns_adapter(const struct row *alarm, const struct row *adapter)
{
	uint64_t guid = row_index_guid(adapter);

	return concerns(alarm, NULL, guid) ||
	       (!strcmp(row_text(alarm, ALARM_KIND), "link_missing") &&
		host_key(row_text(alarm, ALARM_PEER_NAME), row_guid(alarm, ALARM_PEER_GUID)) ==
			host_key(row_text(adapter, DEVICE_NAME), guid));
}

static bool concerns_target(const struct row *alarm, const struct target *target)
{
	for (size_t i = 0; target->is_host && i < target->rows.count; i++)
		if (concerns_adapter(alarm, target->rows.items[i]))
			return true;
	return !target->name || concerns(alarm, target->context, target->guid);
}

static bool is_silenced(const struct row *alarm)
{
	return row_number(alarm, ALARM_SILENCED) == IS_TRUE;
}

static bool is_in_mode(const struct evaluation *evaluation, const struct row *alarm)
{
	return mode_covers(evaluation->options->mode, alarm);
}

static bool is_old(const struct evaluation *evaluation, const struct row *alarm)
{
	for (size_t i = 0; i < evaluation->stale_count; i++)
		if (!strcmp(evaluation->stale_sources[i], row_text(alarm, ALARM_SOURCE)))
			return true;
	return false;
}

static enum rank rank_of(const struct evaluation *evaluation, const struct row *alarm)
{
	const char *kind = row_text(alarm, ALARM_KIND);
	long severity = row_number(alarm, ALARM_SEVERITY);

	/* Missing data is reported even if its alarm is silenced. */
	if (kind_is_blindness(kind))
		return RANK_BLIND;
	if (is_silenced(alarm))
		return RANK_SILENCED;
	if (is_old(evaluation, alarm))
		return RANK_OLD;
	/* These may be only notices for the fabric, but are warnings for the host that lacks the
	 * link. */
	if (severity == IS_NOTICE)
		return (evaluation->target->is_host || !evaluation->has_subnet) &&
				       patterns_match("link_down link_missing", kind)
			       ? RANK_WARNING
			       : RANK_NOTICE;
	return severity == IS_WARNING ? RANK_WARNING : RANK_CRITICAL;
}

/* An alarm for many devices names none of them. The target is taken to be among them if it is as
 * unhealthy as that would make it, and has no such alarm of its own. */
static bool stands_for_target(const struct evaluation *evaluation, const struct row *alarm)
{
	const struct target *target = evaluation->target;
	const char *kind = row_text(alarm, ALARM_KIND);
	bool is_of_hosts = !strcmp(kind, "hosts_unreachable");

	if ((is_of_hosts ? !target->is_host || target->context
			 : strcmp(kind, "many_counters_unavailable") != 0) ||
	    target->health < row_number(alarm, ALARM_SEVERITY) || target->health < IS_WARNING)
		return false;
	for (size_t i = 0; i < evaluation->survey->alarms.count; i++) {
		const struct row *own = evaluation->survey->alarms.items[i];

		if (concerns_target(own, target) &&
		    patterns_match("device_unreachable counters_unavailable",
				   row_text(own, ALARM_KIND)))
			return false;
	}
	return true;
}

static void judge_alarms(struct evaluation *evaluation)
{
	const struct target *target = evaluation->target;
	size_t count = 0;

	for (size_t i = 0; i < evaluation->survey->alarms.count; i++) {
		struct row *alarm = evaluation->survey->alarms.items[i];
		bool is_ours =
			concerns_target(alarm, target) || stands_for_target(evaluation, alarm);
		bool applies = kind_is_blindness(row_text(alarm, ALARM_KIND))
				       ? is_ours || evaluation->is_blind
				       : is_ours && is_in_mode(evaluation, alarm);

		evaluation->has_own_alarm |= is_ours;
		if (!applies || !alarm_is_whole(alarm))
			continue;
		add_finding(evaluation, rank_of(evaluation, alarm), alarm, NULL);
		count += !is_silenced(alarm);
	}
	if (!evaluation->is_blind && evaluation->options->mode != MODE_ALIVE)
		evaluation->verdict->figures[FIGURE_ALARMS] = (double)count;
}

/* Finds the alarm that explains why a device has no readings, if that alarm is silenced or is
 * already a finding. */
static const struct row *explanation(const struct evaluation *evaluation, const char *context,
				     bool is_reachable)
{
	const char *kinds =
		is_reachable ? "device_unreachable management_unreachable" : "device_unreachable";

	for (size_t i = 0; i < evaluation->survey->alarms.count; i++) {
		const struct row *alarm = evaluation->survey->alarms.items[i];
		const char *kind = row_text(alarm, ALARM_KIND);

		if (!strcmp(kind, "hosts_unreachable") && stands_for_target(evaluation, alarm) &&
		    (is_silenced(alarm) || is_in_mode(evaluation, alarm)))
			return alarm;
		/* A host that is switched off has only the link_down alarm. */
		if (concerns(alarm, context, evaluation->target->guid) &&
		    (patterns_match(kinds, kind) ||
		     (evaluation->target->is_host && is_silenced(alarm) &&
		      !strcmp(kind, "link_down"))) &&
		    (is_silenced(alarm) || is_in_mode(evaluation, alarm)))
			return alarm;
	}
	return NULL;
}

/* Takes ownership of text, which says what is missing. Returns whether a silence covers the
 * cause. */
static bool find_missing(struct evaluation *evaluation, const char *context, long reachability,
			 char *text)
{
	const struct row *alarm = explanation(evaluation, context, reachability == IS_REACHABLE);
	bool is_excused = alarm && is_silenced(alarm);
	bool is_fault = reachability == IS_UNREACHABLE && evaluation->target->name &&
			evaluation->mode->judges_loss;

	evaluation->is_excused |= is_excused;
	if ((alarm && is_in_mode(evaluation, alarm)) ||
	    (evaluation->is_blind && (evaluation->target->name || reachability != IS_REACHABLE)))
		free(text);
	else
		add_finding(evaluation,
			    is_excused ? RANK_SILENCED
			    : is_fault ? RANK_CRITICAL
				       : RANK_UNREAD,
			    NULL, text);
	return is_excused;
}

static bool find_unreachable(struct evaluation *evaluation, const char *name, const char *context,
			     long reachability)
{
	return find_missing(evaluation, context, reachability,
			    xasprintf(reachability == IS_UNREACHABLE
					      ? "%s is unreachable"
					      : "%s has not been read lately",
				      name));
}

static void judge_chassis(struct evaluation *evaluation, const struct row *chassis)
{
	const char *name = row_text(chassis, CHASSIS_NAME);
	const char *context = row_text(chassis, CHASSIS_CONTEXT);
	long reachability = row_number(chassis, CHASSIS_REACHABILITY);

	if (reachability != IS_REACHABLE) {
		if (!find_unreachable(evaluation, name, context, reachability))
			evaluation->incomplete = ~0U;
		return;
	}
	for (enum figure figure = 0; figure < CHASSIS_FIGURE_COUNT; figure++) {
		const struct figure_desc *desc = &figure_descs[figure];

		if (!(evaluation->mode->figures & FIGURE_BIT(figure)))
			continue;
		if (row_bit(chassis, CHASSIS_STALE, figure)) {
			if (!find_missing(evaluation, context, reachability,
					  xasprintf("Stale data: the %s of %s have not been read "
						    "lately",
						    desc->readings, name)))
				evaluation->incomplete |= FIGURE_BIT(figure);
		} else if (!row_has(chassis, desc->column)) {
			evaluation->verdict->without_measure += evaluation->mode->needs_measure &&
								strcmp(context, HOST_CONTEXT) != 0;
		} else if (add_to_figure(evaluation, figure, chassis) &&
			   figure == FIGURE_TEMPERATURE) {
			evaluation->verdict->hottest = name;
		}
	}
}

/* A host's link has no alarm of its own if it went down with many others, or with its switch. */
static void judge_adapters(struct evaluation *evaluation)
{
	const struct target *target = evaluation->target;
	enum mode mode = evaluation->options->mode;

	if (!target->is_host || evaluation->has_own_alarm || evaluation->is_blind ||
	    (mode != MODE_ALL && mode != MODE_LINKS))
		return;
	for (size_t i = 0; i < target->rows.count; i++) {
		const struct row *adapter = target->rows.items[i];
		long reachability = row_number(adapter, DEVICE_REACHABILITY);

		if (reachability == IS_REACHABLE
			    ? row_number(adapter, DEVICE_HEALTH_ROLLUP) >= IS_WARNING
			    : reachability == IS_UNREACHABLE && !target->context &&
				      target->reachability == IS_REACHABLE)
			FIND(evaluation, RANK_WARNING, "A link of %s is down",
			     row_text(adapter, DEVICE_NAME));
	}
}

/* What is being read, and yet has an unknown health, lacks counters without an alarm so far. */
static void judge_counters(struct evaluation *evaluation)
{
	const struct rows *sources = &evaluation->survey->sources;
	const struct target *target = evaluation->target;
	enum mode mode = evaluation->options->mode;

	if (evaluation->stale_count || (mode != MODE_ALL && mode != MODE_ERRORS))
		return;
	if (target->reachability == IS_REACHABLE && target->health == IS_UNKNOWN)
		FIND(evaluation, RANK_UNREAD,
		     "Stale data: the counters of %s have not been read lately", target->name);
	for (size_t i = 0; !target->name && i < sources->count; i++)
		if (row_number(sources->items[i], SOURCE_HEALTH) == IS_UNKNOWN)
			FIND(evaluation, RANK_UNREAD,
			     "Stale data: some counters of %s have not been read lately",
			     row_text(sources->items[i], SOURCE_NAME));
}

static void judge_devices(struct evaluation *evaluation)
{
	const struct survey *survey = evaluation->survey;
	const struct target *target = evaluation->target;

	if (target->name && !target->context && target->reachability != IS_REACHABLE &&
	    !find_unreachable(evaluation, target->name, NULL, target->reachability))
		evaluation->incomplete = ~0U;
	for (size_t i = 0; i < survey->chassis.count; i++)
		if (row_has(survey->chassis.items[i], CHASSIS_REACHABILITY))
			judge_chassis(evaluation, survey->chassis.items[i]);
	/* Drop incomplete sums, which would look like a loss. A maximum of some temperatures is
	 * still useful. */
	for (enum figure figure = 0; figure < CHASSIS_FIGURE_COUNT; figure++)
		if (figure != FIGURE_TEMPERATURE && (evaluation->incomplete & FIGURE_BIT(figure)))
			evaluation->verdict->figures[figure] = NAN;
	if (!evaluation->is_blind && evaluation->options->mode != MODE_ALIVE &&
	    !row_number(survey->scalars.items[0], AGENT_DEVICES))
		FIND(evaluation, RANK_UNREAD, "ibmond sees no InfiniBand device");
}

static void judge_measure(struct evaluation *evaluation)
{
	const struct options *options = evaluation->options;
	const struct figure_desc *desc = &figure_descs[evaluation->mode->measure];
	const char *name = evaluation->target->name;
	double value = evaluation->verdict->figures[evaluation->mode->measure];

	if (isnan(value)) {
		if ((evaluation->mode->needs_measure || options->warning.text ||
		     options->critical.text) &&
		    desc->readings && !evaluation->is_blind && !evaluation->incomplete &&
		    !(name && evaluation->is_excused))
			FIND(evaluation, RANK_UNREAD, "ibmond has no readings of the %s of %s",
			     desc->readings, name ? name : "any switch");
		return;
	}

	bool is_critical = range_alerts(&options->critical, value);
	const struct range *range = is_critical ? &options->critical : &options->warning;

	if (evaluation->mode->measure == FIGURE_TEMPERATURE)
		name = evaluation->verdict->hottest;
	if (range_alerts(range, value))
		FIND(evaluation, is_critical ? RANK_CRITICAL : RANK_WARNING,
		     "%s has %.10g %s, %s the range %s", name ? name : "The fabric", value,
		     value == 1 ? desc->one : desc->many,
		     range->alerts_inside ? "inside" : "outside", range->text);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (a->rank != b->rank)
		return COMPARE(b->rank, a->rank);
	return a->precedence != b->precedence ? COMPARE(a->precedence, b->precedence)
					      : COMPARE(a->sequence, b->sequence);
}

void verdict_make(struct verdict *verdict, const struct survey *survey,
		  const struct options *options)
{
	struct evaluation evaluation = { .verdict = verdict,
					 .survey = survey,
					 .target = &survey->target,
					 .options = options,
					 .mode = &mode_descs[options->mode] };

	*verdict = (struct verdict){ 0 };
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
		verdict->figures[figure] = NAN;
	judge_sources(&evaluation);
	judge_alarms(&evaluation);
	judge_adapters(&evaluation);
	judge_counters(&evaluation);
	judge_devices(&evaluation);
	judge_measure(&evaluation);
	free(evaluation.stale_sources);
	array_sort(verdict->findings, verdict->count, sizeof(*verdict->findings), compare_findings);
}

void verdict_free(struct verdict *verdict)
{
	for (size_t i = 0; i < verdict->count; i++)
		free(verdict->findings[i].text);
	free(verdict->findings);
}
