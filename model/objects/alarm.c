#include "model/objects/alarm.h"

#include <string.h>

#include "model/objects/equipment.h"
#include "model/objects/hardware.h"
#include "util/host_name.h"
#include "util/text.h"

const char *const health_names[HEALTH_COUNT] = { "Unknown", "OK", "Warning", "Critical" };

/* clang-format off */
const struct alarm_desc alarm_descs[ALARM_KIND_COUNT] = {
	[ALARM_LINK_DOWN] = {
		.name = "link_down", .clear_name = "link_up",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .notice_for_hosts = true,
		.remedy = "Check that both ends have power, then reseat or replace the cable.",
	},
	[ALARM_DEVICE_UNREACHABLE] = {
		.name = "device_unreachable", .clear_name = "device_reachable",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_CRITICAL,
		.remedy = "If its links are down, check its power and cables. If they are up, "
			  "check the keys in key_dir, then restart the device.",
		.local_remedy = "Unless the driver is being reloaded, look in the kernel's log for "
				"its errors, and check that lspci lists the card.",
	},
	[ALARM_NEIGHBOR_SILENT] = {
		.name = "neighbor_silent", .clear_name = "neighbor_answers",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING,
		.remedy = "Check that guid2mkey and neighbors in key_dir are readable and come "
			  "from the current subnet manager.",
	},
	[ALARM_DUPLICATE_GUID] = {
		.name = "duplicate_guid", .clear_name = "guid_unique",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_CRITICAL,
		.remedy = "Unplug one of the two, and give it the GUID on its label. The subnet "
			  "manager may stop until then.",
	},
	[ALARM_COUNTERS_UNAVAILABLE] = {
		.name = "counters_unavailable", .clear_name = "counters_available",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING,
		.remedy = "Check that this host is a full member of the partition given by pkey, "
			  "that guid2pmkey in key_dir is current, and that the subnet manager "
			  "routes to the device.",
	},
	[ALARM_COUNTER_SATURATED] = {
		.name = "counter_saturated", .clear_name = "counter_counting",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING,
		.remedy = "Clear the counter with perfquery -R, or set clear_counters = yes.",
	},
	[ALARM_FOUND_SATURATED] = {
		.name = "counters_found_saturated", .clear_name = "counters_counting",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING,
		.remedy = "Clear the counters with perfquery -R, or set clear_counters = yes.",
		.dump_remedy = "Clear the counters with perfquery -R.",
	},
	[ALARM_COLLECTOR_BLOCKED] = {
		.name = "collector_blocked", .clear_name = "collector_running",
		.category = CATEGORY_DAEMON,
		.severity = HEALTH_CRITICAL,
		.remedy = "Check that the adapter's driver and ib_umad are loaded, and that "
			  "ibmond's user may open the device.",
		.dump_remedy = "Run ibdiagnet again, and check the job that runs it and that "
			       "ibmond's user may read its files.",
	},
	[ALARM_LINK_DEGRADED] = {
		.name = "link_degraded", .clear_name = "link_restored",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING,
		.remedy = "Reseat the cable at both ends, and check that it is rated for this "
			  "speed.",
	},
	[ALARM_MANAGEMENT_UNREACHABLE] = {
		.name = "management_unreachable", .clear_name = "management_reachable",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING,
		.remedy = "Check the address and the credentials in its [chassis] section, and "
			  "the management network.",
	},
	[ALARM_SENSORS_UNREADABLE] = {
		.name = "sensors_unreadable", .clear_name = "sensors_readable",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING,
		.remedy = "Name the module's columns, states and scales in a [model] section, or "
			  "correct them there.",
	},
	[ALARM_MIXED_BOARDS] = {
		.name = "mixed_boards", .clear_name = "boards_match",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING,
		.remedy = "Fit boards of one speed; the slower ones hold back the backplane.",
	},
	[ALARM_SUPPLY_FAILED] = {
		.name = "supply_failed", .clear_name = "supply_working",
		.category = CATEGORY_POWER,
		.severity = HEALTH_WARNING,
		.remedy = "Check its cord and its feed, then replace the supply.",
	},
	[ALARM_SUPPLY_UNPOWERED] = {
		.name = "supply_unpowered", .clear_name = "supply_powered",
		.category = CATEGORY_POWER,
		.severity = HEALTH_WARNING,
		.remedy = "Check its cord, its socket and the breaker.",
	},
	[ALARM_FAN_FAILED] = {
		.name = "fan_failed", .clear_name = "fan_working",
		.category = CATEGORY_FANS,
		.severity = HEALTH_WARNING,
		.remedy = "Replace the fan unit.",
	},
	[ALARM_FAN_OUT_OF_RANGE] = {
		.name = "fan_out_of_range", .clear_name = "fan_in_range",
		.category = CATEGORY_FANS,
		.severity = HEALTH_WARNING,
		.remedy = "Check for blocked airflow, then replace the fan unit.",
	},
	[ALARM_MODULE_FAILED] = {
		.name = "module_failed", .clear_name = "module_working",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING,
		.remedy = "Reseat the module, then replace it.",
	},
	[ALARM_PART_REMOVED] = {
		.name = "part_removed", .clear_name = "part_inserted",
		.category = CATEGORY_OF_PART,
		.severity = HEALTH_WARNING,
		.remedy = "Put it back, or push it fully home.",
	},
	[ALARM_REDUNDANCY_LOST] = {
		.name = "redundancy_lost", .clear_name = "redundancy_restored",
		.category = CATEGORY_OF_PART,
		.severity = HEALTH_WARNING,
		.remedy = "Mend what has failed before the next fault takes the chassis down.",
	},
	[ALARM_INSUFFICIENT] = {
		.name = "capacity_insufficient", .clear_name = "capacity_sufficient",
		.category = CATEGORY_OF_PART,
		.severity = HEALTH_CRITICAL,
		.remedy = "Restore supplies or fans at once; the chassis may shut boards down.",
	},
	[ALARM_TEMPERATURE_WARNING] = {
		.name = "temperature_warning", .clear_name = "temperature_normal",
		.category = CATEGORY_TEMPERATURE,
		.severity = HEALTH_WARNING,
		.remedy = "Check the fans, the direction of airflow and the air at the intake.",
	},
	[ALARM_TEMPERATURE_CRITICAL] = {
		.name = "temperature_critical", .clear_name = "temperature_safe",
		.category = CATEGORY_TEMPERATURE,
		.severity = HEALTH_CRITICAL,
		.remedy = "Restore cooling at once; the firmware may shut the device down.",
	},
	[ALARM_SENSOR_OUT_OF_RANGE] = {
		.name = "sensor_out_of_range", .clear_name = "sensor_in_range",
		.category = CATEGORY_POWER,
		.severity = HEALTH_WARNING,
		.remedy = "Check the supply that it belongs to, and its feed.",
	},
	[ALARM_CABLE_OVER_BUDGET] = {
		.name = "cable_over_budget", .clear_name = "cable_within_budget",
		.category = CATEGORY_CABLES,
		.severity = HEALTH_WARNING,
		.remedy = "Move the cable to a port that can power it, or use one of a lower "
			  "power class.",
	},
	[ALARM_CABLE_FAULT] = {
		.name = "cable_fault", .clear_name = "cable_accepted",
		.category = CATEGORY_CABLES,
		.severity = HEALTH_CRITICAL,
		.remedy = "Reseat the cable, then replace it with a supported one.",
	},
	[ALARM_CABLE_ENVIRONMENT] = {
		.name = "cable_environment", .clear_name = "cable_environment_normal",
		.category = CATEGORY_CABLES,
		.severity = HEALTH_WARNING,
		.remedy = "Check the airflow at the cages, then replace the module.",
	},
	[ALARM_CABLE_LIGHT] = {
		.name = "cable_light", .clear_name = "cable_light_normal",
		.category = CATEGORY_CABLES,
		.severity = HEALTH_WARNING,
		.remedy = "Clean the connectors and look for a tight bend, then replace the "
			  "cable.",
	},
	[ALARM_HOST_LINKS_DOWN] = {
		.name = "host_links_down", .clear_name = "host_links_up",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_OK, .threshold = 5, .window = MINUTES(2),
		.remedy = "If they were not shut down on purpose, check the power to their rack.",
	},
	[ALARM_LINK_STUCK] = {
		.name = "link_stuck_in_init", .clear_name = "link_active",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .hold = MINUTES(2),
		.remedy = "Look in the subnet manager's log for why it does not activate this "
			  "link.",
	},
	[ALARM_LINK_BLOCKED] = {
		.name = "link_blocked", .clear_name = "link_unblocked",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .hold = MINUTES(2),
		.remedy = "Reseat the cable and clean its connectors, then try another cable. "
			  "Pull the module if the port is not needed.",
	},
	[ALARM_LINK_FLAPPING] = {
		.name = "link_flapping", .clear_name = "link_steady",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .threshold = 5, .window = MINUTES(10),
		.remedy = "Reseat the cable at both ends, then replace it.",
	},
	[ALARM_LINK_ERRORS] = {
		.name = "link_errors", .clear_name = "link_errors_ended",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING, .window = MINUTES(10),
		.remedy = "For symbol, integrity and receive errors, reseat or replace the cable."
			  " For discards, look for congestion or a wrong route.",
	},
	[ALARM_BIT_ERROR_RATE] = {
		.name = "bit_error_rate", .clear_name = "bit_error_rate_normal",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING,
		.remedy = "Clean the connectors and reseat the cable, then replace it.",
	},
	[ALARM_SIGNAL_WEAK] = {
		.name = "signal_weak", .clear_name = "signal_sound",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_OK, .threshold = 1,
		.remedy = "At the next chance, clean the connectors and reseat the cable, then "
			  "replace it.",
	},
	[ALARM_CONGESTION] = {
		.name = "congestion", .clear_name = "congestion_ended",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING, .threshold = 50, .hold = MINUTES(5),
		.remedy = "For a slow receiver, check the host's PCIe link and load. For a full link,"
			  " check its rate, the routes and the jobs. See ibmonctl congestion.",
	},
	[ALARM_DEVICE_RESTARTED] = {
		.name = "device_restarted", .clear_name = "device_steady",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING, .window = MINUTES(10),
		.remedy = "If nobody restarted it, check its supplies and its temperature.",
	},
	[ALARM_NO_MASTER_SM] = {
		.name = "no_master_sm", .clear_name = "master_sm_found",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_CRITICAL, .hold = SECONDS(30),
		.remedy = "Start the subnet manager. Running traffic goes on, but no link can "
			  "come up.",
	},
	[ALARM_SM_CHANGED] = {
		.name = "sm_changed", .clear_name = "sm_steady",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .window = MINUTES(10),
		.remedy = "Find out why the earlier master stopped, or who has started another.",
	},
	[ALARM_MIXED_FIRMWARE] = {
		.name = "mixed_firmware", .clear_name = "firmware_matches",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING,
		.remedy = "Bring all devices of this model to one firmware.",
	},
	[ALARM_PEER_CHANGED] = {
		.name = "peer_changed", .clear_name = "peer_restored",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .window = DAYS(1), .notice_for_hosts = true,
		.remedy = "Move the cable back, or accept the change.",
	},
	[ALARM_DEVICE_REPLACED] = {
		.name = "device_replaced", .clear_name = "device_handed_over",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_OK,
		.remedy = "For a switch, run the ibmonctl replace command that the text gives.",
	},
	[ALARM_PLAN_REFUSED] = {
		.name = "plan_row_refused", .clear_name = "plan_rows_accepted",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .hold = MINUTES(5),
		.remedy = "Correct those rows of expected_topology, which ibmonctl cabling lists, "
			  "and reload.",
	},
	[ALARM_LINK_MISSING] = {
		.name = "link_missing", .clear_name = "link_present",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .notice_for_hosts = true,
		.remedy = "Plug the cable in and power the far end, or correct expected_topology.",
	},
	[ALARM_LINK_MISWIRED] = {
		.name = "link_miswired", .clear_name = "link_wired_right",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING,
		.remedy = "Move the cable, or correct expected_topology.",
	},
	[ALARM_LOCAL_PORT_DOWN] = {
		.name = "local_port_down", .clear_name = "local_port_up",
		.category = CATEGORY_DAEMON,
		.severity = HEALTH_CRITICAL,
		.remedy = "Check this host's cable, and the switch at its far end.",
	},
	[ALARM_COLLECTOR_STALE] = {
		.name = "collector_stale", .clear_name = "collector_fresh",
		.category = CATEGORY_DAEMON,
		.severity = HEALTH_CRITICAL, .hold = SECONDS(10),
		.remedy = "Look in the kernel's log for a hung driver, and check this host's "
			  "load.",
	},
	[ALARM_STATE_UNSAVED] = {
		.name = "state_unsaved", .clear_name = "state_saved",
		.category = CATEGORY_DAEMON,
		.severity = HEALTH_WARNING,
		.remedy = "Free some space in state_dir, or check its disk. Until then a restart "
			  "may set totals back.",
	},
	[ALARM_HISTORY_UNSAVED] = {
		.name = "history_unsaved", .clear_name = "history_saved",
		.category = CATEGORY_DAEMON,
		.severity = HEALTH_WARNING, .hold = MINUTES(1),
		.remedy = "Mend what the text names. Monitoring goes on, but the history will have "
			  "a gap.",
	},
	[ALARM_SUPPLY_DEGRADED] = {
		.name = "supply_degraded", .clear_name = "supply_sound",
		.category = CATEGORY_POWER,
		.severity = HEALTH_WARNING,
		.remedy = "Check the supply's own fan, and replace the supply before it fails.",
	},
	[ALARM_LINK_LIMITED] = {
		.name = "link_limited", .clear_name = "link_at_full_rate",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_OK,
		.remedy = "If this rate is intended, accept the link. Otherwise check the "
			  "ratings of the cable and the adapter.",
	},
	[ALARM_LIMITED_MEMBERSHIP] = {
		.name = "limited_membership", .clear_name = "full_membership",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING,
		.remedy = "Make this host's port a full member in the subnet manager's "
			  "partitions.conf, or set pkey to a partition in which it is one.",
	},
	[ALARM_PORTS_MISSING] = {
		.name = "ports_missing", .clear_name = "ports_present",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_WARNING, .window = MINUTES(2),
		.remedy = "Check that ibstat on the host lists every adapter, then check the "
			  "cables of the ports that are down.",
	},
	[ALARM_PCIE_DEGRADED] = {
		.name = "pcie_degraded", .clear_name = "pcie_restored",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING,
		.remedy = "Reseat the card and its riser, and check the slot's settings in the "
			  "BIOS.",
	},
	[ALARM_PCIE_SLOT_TOO_SLOW] = {
		.name = "pcie_slot_too_slow", .clear_name = "pcie_slot_sufficient",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_OK,
		.remedy = "Move the card to a wider or faster slot.",
	},
	[ALARM_PCIE_ERRORS] = {
		.name = "pcie_errors", .clear_name = "pcie_errors_ended",
		.category = CATEGORY_HARDWARE,
		.severity = HEALTH_WARNING, .threshold = 1000, .window = MINUTES(10),
		.remedy = "Reseat the card and its riser, then replace them. The kernel's log "
			  "names the device that saw the errors.",
	},
	[ALARM_TRANSPORT_ERRORS] = {
		.name = "transport_errors", .clear_name = "transport_errors_ended",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING, .threshold = 1, .window = MINUTES(10),
		.remedy = "Check whether a peer of this host's jobs has died. If none has, look "
			  "for a bad link on the path.",
	},
	[ALARM_RECEIVER_NOT_READY] = {
		.name = "receiver_not_ready", .clear_name = "receiver_ready",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_OK, .threshold = 1, .window = MINUTES(10),
		.remedy = "If jobs are slow, look for an overloaded peer, or an application "
			  "that posts too few receive buffers.",
	},
	[ALARM_HOSTS_UNREACHABLE] = {
		.name = "hosts_unreachable", .clear_name = "hosts_reachable",
		.category = CATEGORY_LINKS,
		.severity = HEALTH_CRITICAL, .threshold = 5, .window = MINUTES(2),
		.remedy = "Check the keys in key_dir, then look for what the hosts share, such as a "
			  "job, an image or a driver.",
	},
	[ALARM_MANY_COUNTERS_UNAVAILABLE] = {
		.name = "many_counters_unavailable", .clear_name = "many_counters_available",
		.category = CATEGORY_ERRORS,
		.severity = HEALTH_WARNING, .threshold = 5, .window = MINUTES(2),
		.remedy = "Check that guid2pmkey in key_dir is current, that this host is a full "
			  "member of the partition given by pkey, and that the subnet manager has "
			  "set up its routes.",
	},
};
/* clang-format on */

uint64_t alarm_missing_host(const struct alarm *alarm)
{
	return alarm->kind == ALARM_LINK_MISSING && alarm->peer.chip_kind == CHIP_ADAPTER
		       ? host_key(alarm->peer.name, alarm->peer.guid)
		       : 0;
}

static const char *remedy_of_kind(const struct alarm *alarm)
{
	const struct alarm_desc *desc = &alarm_descs[alarm->kind];

	if (desc->dump_remedy && !strcmp(alarm->item_name, DUMP_ITEM))
		return desc->dump_remedy;
	return desc->local_remedy && !strcmp(alarm->source, HOST_CONTEXT) ? desc->local_remedy
									  : desc->remedy;
}

const char *alarm_remedy(const struct alarm *alarm, char text[ALARM_TEXT_SIZE])
{
	const struct diagnosis *diagnosis = &alarm->diagnosis;
	const struct diagnosis_desc *desc = &diagnosis_descs[diagnosis->kind];
	bool is_in_cable = diagnosis->is_one_piece &&
			   (desc->suspect == SUSPECT_MODULE || desc->suspect == SUSPECT_FIBRE);
	char evidence[EVIDENCE_SIZE];

	if (desc->action)
		text_format(text, ALARM_TEXT_SIZE, "%s %s %s: %s.%s", desc->action,
			    PORT_OF(*alarm_suspect_place(alarm)),
			    diagnosis_evidence(diagnosis, evidence),
			    is_in_cable ? " It is one piece with its cable." : "");
	else
		text_format(text, ALARM_TEXT_SIZE, "%s%s",
			    diagnosis->kind ? "The part at fault is not known. " : "",
			    remedy_of_kind(alarm));
	return text;
}

enum alarm_category alarm_part_category(const struct alarm *alarm)
{
	uint32_t part_kind = alarm->item / (MAX_PART_NUMBER + 1);

	if (alarm->item == 1 + GROUP_SUPPLIES || part_kind == PART_SUPPLY)
		return CATEGORY_POWER;
	if (alarm->item == 1 + GROUP_FANS || part_kind == PART_FAN)
		return CATEGORY_FANS;
	return CATEGORY_HARDWARE;
}

enum alarm_category alarm_category(const struct alarm *alarm)
{
	enum alarm_category category = alarm_descs[alarm->kind].category;

	return category == CATEGORY_OF_PART ? alarm_part_category(alarm) : category;
}

const char *event_name(const struct event *event)
{
	const struct alarm_desc *desc = &alarm_descs[event->alarm.kind];

	if (event->kind == EVENT_WITHDRAWN)
		return "alarm_withdrawn";
	return event->kind == EVENT_RAISED ? desc->name : desc->clear_name;
}

enum alarm_kind alarm_kind_named(const char *name)
{
	enum alarm_kind kind = 0;

	while (kind < ALARM_KIND_COUNT && strcmp(alarm_descs[kind].name, name) != 0)
		kind++;
	return kind;
}

bool alarm_place_is_in(const struct alarm_place *place, const struct chassis *chassis)
{
	if (chassis->whole && place->chip_kind)
		return place->guid == chassis->guid;
	return !strcmp(place->context, (chassis->whole ? chassis->whole : chassis)->context);
}
