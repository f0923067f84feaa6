/* Metrics of the daemon itself, of its sources and of alarms. */
#include <stddef.h>

#include "util/version.h"
#include "web/facts.h"
#include "web/families.h"

static void write_build(const struct visit *visit)
{
	label_text(visit->out, "version", IBMOND_VERSION);
	sample_info(visit->out);
}

static void write_start_time(const struct visit *visit)
{
	sample_integer(visit->out, clock_to_wall(visit->reader->snapshot->started_at) / SECONDS(1));
}

static void write_health(const struct visit *visit)
{
	sample_health(visit->out, reader_overall_health(visit->reader));
}

static void write_freshness(const struct visit *visit)
{
	sample_integer(visit->out, reader_view_is_fresh(visit->reader, visit->view));
}

static void write_age(const struct visit *visit)
{
	msec_t read_at = visit->view->read_at;

	if (read_at)
		sample_seconds(visit->out, visit->reader->now - read_at);
}

static void write_interval(const struct visit *visit)
{
	sample_seconds(visit->out, visit->view->interval);
}

static void write_sweep_duration(const struct visit *visit)
{
	if (visit->view->swept_at)
		sample_seconds(visit->out, visit->view->stats.sweep_duration);
}

#define STAT(member) offsetof(struct source_stats, member)

static void write_stat(const struct visit *visit)
{
	sample_integer(visit->out,
		       *(const uint64_t *)((const char *)&visit->view->stats + visit->which));
}

static void write_fabric_stat(const struct visit *visit)
{
	if (visit->view->kind == SOURCE_FABRIC)
		write_stat(visit);
}

static void write_host_stat(const struct visit *visit)
{
	if (visit->view->kind == SOURCE_HOST)
		write_stat(visit);
}

static void write_links(const struct visit *visit)
{
	const struct view *view = visit->view;

	if (view->kind == SOURCE_FABRIC && reader_view_is_collecting(visit->reader, view))
		sample_integer(visit->out, view->link_count);
}

static void write_manager(const struct visit *visit)
{
	const struct subnet_manager *manager = reader_manager(visit->reader, visit->view);

	if (!manager)
		return;
	label_hex(visit->out, "port_guid", manager->port_guid);
	label_number(visit->out, "lid", manager->lid);
	label_text(visit->out, "state", manager_state_names[manager->state]);
	sample_info(visit->out);
}

/* clang-format off */
const struct family agent_families[] = {
	{ "ibmond_build_info", EACH_DAEMON, write_build, 0, "The version of ibmond." },
	{ "ibmond_start_time_seconds", EACH_DAEMON, write_start_time, 0,
	  "When ibmond started, in seconds since 1970." },
	{ "ibmond_health", EACH_DAEMON, write_health, 0,
	  "The worst of all alarms that are not silenced: " HEALTH_HELP },
	{ "ibmond_source_fresh", EACH_SOURCE, write_freshness, 0,
	  "1 if the source could be read within the last three intervals." },
	{ "ibmond_source_data_age_seconds", EACH_SOURCE, write_age, 0,
	  "Time since the last sweep that could read the source." },
	{ "ibmond_source_interval_seconds", EACH_SOURCE, write_interval, 0,
	  "The configured time between sweeps." },
	{ "ibmond_source_sweep_duration_seconds", EACH_SOURCE, write_sweep_duration, 0,
	  "How long the last sweep took." },
	{ "ibmond_source_sweeps_total", EACH_SOURCE, write_stat, STAT(sweeps), "Sweeps done." },
	{ "ibmond_source_mads_sent_total", EACH_SOURCE, write_fabric_stat, STAT(mads_sent),
	  "Management datagrams sent." },
	{ "ibmond_source_mad_timeouts_total", EACH_SOURCE, write_fabric_stat, STAT(mad_timeouts),
	  "Management datagrams that got no reply in time." },
	{ "ibmond_source_mads_dropped_total", EACH_SOURCE, write_fabric_stat, STAT(mads_dropped),
	  "Replies that were short, malformed or unexpected." },
	{ "ibmond_source_counters_cleared_total", EACH_SOURCE, write_fabric_stat,
	  STAT(counters_cleared), "Hardware counters cleared before they could fill." },
	{ "ibmond_source_read_errors_total", EACH_SOURCE, write_host_stat, STAT(read_errors),
	  "Reads of sysfs files that exist but gave no value." },
	{ "ibmond_source_links", EACH_SOURCE, write_links, 0, "Links that are up on the subnet." },
	{ "ibmond_source_subnet_manager_info", EACH_SOURCE, write_manager, 0,
	  "The subnet manager that the local port obeys." },
	{ 0 },
};
/* clang-format on */

/* In lower case, as Alertmanager's routes usually have them. */
static const char *const severity_names[HEALTH_COUNT] = { "unknown", "notice", "warning",
							  "critical" };

static void write_alarm_counts(const struct visit *visit)
{
	const struct snapshot *snapshot = visit->reader->snapshot;
	uint64_t counts[HEALTH_COUNT] = { 0 };

	for (size_t i = 0; i < snapshot->alarm_count; i++)
		counts[snapshot->alarms[i]->severity] += !snapshot->alarms[i]->silenced;
	for (enum health severity = HEALTH_OK; severity < HEALTH_COUNT; severity++) {
		visit->out->labels.length = 0;
		label_text(visit->out, "severity", severity_names[severity]);
		sample_integer(visit->out, counts[severity]);
	}
}

/* Its text is no label: the figures in it change, and each change would start a new series. */
static void write_alarm(const struct visit *visit)
{
	const struct alarm *alarm = visit->alarm;
	struct exposition *out = visit->out;

	label_text(out, "kind", alarm_descs[alarm->kind].name);
	label_text(out, "severity", severity_names[alarm->severity]);
	label_text(out, "source", alarm->source);
	if (alarm->at.guid)
		label_hex(out, "guid", alarm->at.guid);
	label_text(out, "device", alarm->at.name);
	if (alarm->at.port)
		label_number(out, "port", alarm->at.port);
	label_text(out, "port_name", alarm->at.port_name);
	label_text(out, "peer_device", alarm->peer.name);
	label_text(out, "item", alarm->item_name);
	sample_integer(out, !alarm->silenced);
}

/* clang-format off */
const struct family alarm_families[] = {
	{ "ibmond_alarms", EACH_DAEMON, write_alarm_counts, 0,
	  "Active alarms that are not silenced." },
	{ "ibmond_alarm", EACH_ALARM, write_alarm, 0, "An active alarm: 1, or 0 while silenced." },
	{ 0 },
};
/* clang-format on */
