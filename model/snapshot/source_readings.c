/* The readings of a source: this host, or one subnet. */
#include "model/snapshot/reading_rows.h"

HOLDER(if_subnet, of.view->kind == SOURCE_FABRIC ? of.view : NULL)
HOLDER(if_host, of.view->kind == SOURCE_HOST ? of.view : NULL)
HOLDER(if_dump, view_is_dump(of.view) ? of.view : NULL)
HOLDER(if_swept, of.view->swept_at ? of.view : NULL)
HOLDER(if_collecting, reader_view_is_collecting(of.reader, of.view) ? of.view : NULL)
HOLDER(if_local_port_chosen, of.view->stats.device[0] ? of.view : NULL)
HOLDER(topology_of, of.view->topology)
HOLDER(manager_of, reader_manager(of.reader, of.view))

GETTER(get_health, whole_value(reader_view_health(of.reader, of.view)))
GETTER(get_fresh, whole_value(reader_view_is_fresh(of.reader, of.view)))
GETTER(get_collecting, whole_value(reader_view_is_collecting(of.reader, of.view)))

static const void *manager_chip_of(struct subject of)
{
	const struct subnet_manager *manager = manager_of(of);

	return manager ? fleet_chip(of.reader->snapshot->fleet, manager->node_guid) : NULL;
}

static struct reading_value get_problem(struct subject of)
{
	for (size_t i = 0; i < of.view->alarm_count; i++)
		if (of.view->alarms[i].kind == ALARM_COLLECTOR_BLOCKED ||
		    of.view->alarms[i].kind == ALARM_LOCAL_PORT_DOWN)
			return text_value(of.view->alarms[i].text);
	return UNKNOWN_VALUE;
}

/* "Unknown", then enum manager_state. */
static const char *const manager_state_names[1 + MANAGER_STATE_COUNT] = {
	"Unknown", "NotActive", "Discovering", "Standby", "Master",
};

static struct reading_value get_manager_state(struct subject of)
{
	const struct subnet_manager *manager = manager_of(of);

	return manager ? whole_value(1 + manager->state) : UNKNOWN_VALUE;
}

/* clang-format off */
#define SUBNET_STAT(member) .only_if = if_subnet, FIELD(itself, view, stats.member)
#define DUMP(member) .only_if = if_dump, FIELD(itself, view, dump.member)
#define MANAGER(member) .only_if = if_subnet, FIELD(manager_of, subnet_manager, member)

const struct reading_desc source_readings[] = {
	{ READING(TEXT, "name", "The source's name."), FIELD(itself, view, name), MIB(2, 3),
	  .redfish = "Id" },
	{ READING(CHOICE, "health", "The worst of the source's alarms."), AS_HEALTH,
	  .get = get_health, MIB(2, 4) },
	{ READING(FLAG, "fresh", "Whether the source could be read within the last three"
	  " intervals."), .get = get_fresh, METRIC(AGENT, "ibmond_source_fresh"), MIB(2, 5) },
	{ READING(FLAG, "collecting", "False if the source is blocked or has missed three sweeps."),
	  .get = get_collecting, OEM_PROPERTY("Collector/Collecting") },
	{ READING(TEXT, "problem", "Why the source is blocked."), .get = get_problem,
	  OEM_PROPERTY("Collector/Problem") },
	{ READING(COUNT, "interval_milliseconds", "The configured time between sweeps."),
	  .unit = "ms", FIELD(itself, view, interval),
	  METRIC(AGENT, "ibmond_source_interval_seconds"), .metric_scale = 1e-3, MIB(2, 6),
	  OEM_PROPERTY("Collector/IntervalSeconds"), .redfish_scale = 1e-3 },
	{ READING(TIME, "last_read", "The last sweep that could read the source, and so the age of"
	  " the data."), FIELD(itself, view, read_at),
	  METRIC(AGENT, "ibmond_source_data_age_seconds"), MIB(2, 7), .mib_scale = 1000,
	  OEM_PROPERTY("Collector/LastReadTime") },
	{ READING(TIME, "last_sweep", "When the last sweep ended."), FIELD(itself, view, swept_at),
	  OEM_PROPERTY("Collector/LastSweepTime") },
	{ READING(COUNT, "sweep_milliseconds", "How long the last sweep took, with judging and saving."), .unit = "ms",
	  FIELD(if_swept, view, stats.sweep_duration),
	  METRIC(AGENT, "ibmond_source_sweep_duration_seconds"), .metric_scale = 1e-3, MIB(2, 9),
	  OEM_PROPERTY("Collector/LastSweepSeconds"), .redfish_scale = 1e-3 },
	{ READING(TOTAL, "sweeps", "Sweeps since start-up."), FIELD(itself, view, stats.sweeps),
	  METRIC(AGENT, "ibmond_source_sweeps_total"), MIB(2, 8),
	  OEM_PROPERTY("Collector/Sweeps") },
	{ READING(COUNT, "switches", "Switches, including unreachable ones."),
	  FIELD(topology_of, topology, switch_count), MIB(2, 10), OEM_PROPERTY("SwitchCount") },
	{ READING(COUNT, "adapters", "Adapters, including unreachable ones."),
	  FIELD(topology_of, topology, adapter_count), MIB(2, 11), OEM_PROPERTY("AdapterCount") },
	{ READING(COUNT, "unreachable", "Devices that have stopped answering."),
	  FIELD(if_collecting, view, unreachable_count), MIB(2, 12),
	  OEM_PROPERTY("UnreachableCount") },
	{ READING(COUNT, "alarm_count", "Active alarms."), FIELD(itself, view, alarm_count),
	  OEM_PROPERTY("AlarmCount") },
	{ READING(TOTAL, "read_errors", "Reads of sysfs files that exist but gave no value."),
	  .only_if = if_host, FIELD(itself, view, stats.read_errors),
	  METRIC(AGENT, "ibmond_source_read_errors_total"), MIB(2, 13) },

	{ READING(COUNT, "links", "Links that are up and have both ends identified."),
	  .only_if = if_subnet, FIELD(if_collecting, view, link_count),
	  METRIC(AGENT, "ibmond_source_links"), MIB(2, 14), OEM_PROPERTY("LinkCount") },
	{ READING(TOTAL, "mads_sent", "Management datagrams sent."), SUBNET_STAT(mads_sent),
	  METRIC(AGENT, "ibmond_source_mads_sent_total"), MIB(2, 15),
	  OEM_PROPERTY("Collector/MADsSent") },
	{ READING(TOTAL, "mad_timeouts", "Management datagrams that got no reply in time."),
	  SUBNET_STAT(mad_timeouts), METRIC(AGENT, "ibmond_source_mad_timeouts_total"), MIB(2, 16),
	  OEM_PROPERTY("Collector/MADTimeouts") },
	{ READING(TOTAL, "mads_dropped", "Replies that were short, malformed or unexpected."),
	  SUBNET_STAT(mads_dropped), METRIC(AGENT, "ibmond_source_mads_dropped_total"), MIB(2, 17),
	  OEM_PROPERTY("Collector/MADsDropped") },
	{ READING(TOTAL, "counters_cleared", "Hardware counters cleared before they could fill."),
	  SUBNET_STAT(counters_cleared), METRIC(AGENT, "ibmond_source_counters_cleared_total"),
	  MIB(2, 18), OEM_PROPERTY("Collector/CountersCleared") },
	{ READING(TEXT, "local_device", "The local adapter that the subnet is read through."),
	  SUBNET_STAT(device), MIB(2, 19), OEM_PROPERTY("Collector/Device") },
	{ READING(COUNT, "local_port", "The port of that adapter."), .only_if = if_subnet,
	  FIELD(if_local_port_chosen, view, stats.port), MIB(2, 20),
	  OEM_PROPERTY("Collector/PortNumber") },

	{ READING(CHOICE, "subnet_manager.state", "The subnet manager's state."),
	  CHOICES(manager_state_names), .only_if = if_subnet, .get = get_manager_state,
	  .label = "state", MIB(2, 21), OEM_PROPERTY("SubnetManager/State") },
	{ READING(GUID, "subnet_manager.port_guid", "The GUID of the subnet manager's port."),
	  MANAGER(port_guid), .label = "port_guid", MIB(2, 22),
	  OEM_PROPERTY("SubnetManager/PortGUID") },
	{ READING(GUID, "subnet_manager.node_guid", "The subnet manager's node GUID."),
	  MANAGER(node_guid), OEM_PROPERTY("SubnetManager/NodeGUID") },
	{ READING(NUMBER, "subnet_manager.lid", "The LID of the subnet manager's port."),
	  MANAGER(lid), .label = "lid", MIB(2, 23), OEM_PROPERTY("SubnetManager/LID") },
	{ READING(COUNT, "subnet_manager.priority", "The subnet manager's priority, from 0 to 15."),
	  MANAGER(priority), MIB(2, 24), OEM_PROPERTY("SubnetManager/Priority") },
	{ READING(TEXT, "subnet_manager.name", "The name of the subnet manager's device."),
	  .only_if = if_subnet, FIELD(manager_chip_of, chip, name), MIB(2, 25),
	  OEM_PROPERTY("SubnetManager/Name") },

	{ READING(TEXT, "dump.path", "The output of ibdiagnet that is read in place of sweeping."),
	  DUMP(path), MIB(2, 26), OEM_PROPERTY("Dump/Path") },
	{ READING(TIME, "dump.time", "The run of ibdiagnet that the subnet's data is from."),
	  DUMP(written_at), METRIC(AGENT, "ibmond_source_dump_age_seconds"), MIB(2, 27),
	  OEM_PROPERTY("Dump/Time") },
	{ READING(TIME, "dump.cables_time", "The run of ibdiagnet that wrote ibdiagnet2.cables."),
	  DUMP(cables_at), METRIC(AGENT, "ibmond_source_dump_cables_age_seconds"), MIB(2, 28),
	  OEM_PROPERTY("Dump/CablesTime") },
	{ READING(NUMBER, "dump.max_age_milliseconds", "The age at which a dump becomes stale."),
	  .unit = "ms", DUMP(max_age), METRIC(AGENT, "ibmond_source_dump_max_age_seconds"),
	  .metric_scale = 1e-3, MIB(2, 29), .mib_scale = 1e-3, OEM_PROPERTY("Dump/MaxAgeSeconds"),
	  .redfish_scale = 1e-3 },
	{ 0 },
};
/* clang-format on */
