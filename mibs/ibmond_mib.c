/* IBMOND-MIB: the whole fleet, by GUID and port. Its enumerations are the model's plus one. */
#include "mibs/modules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/version.h"

static const struct fleet *fleet_of(const struct mib_scope *scope)
{
	return scope->reader.snapshot->fleet;
}

static struct mib_value enumerated(unsigned number)
{
	return mib_integer(number + 1);
}

static struct mib_value age(const struct reader *reader, msec_t moment, msec_t unit)
{
	if (!moment)
		return mib_absent();
	return mib_gauge(reader->now > moment ? (reader->now - moment) / unit : 0);
}

/* ibmondAgent */

enum {
	AGENT_VERSION = 1,
	AGENT_UP_TIME,
	AGENT_HEALTH,
	AGENT_DEVICES,
	AGENT_PORTS,
	AGENT_CONTEXTS,
	AGENT_ALARMS,
};

static struct mib_value agent_cell(const struct mib_scope *scope, const struct mib_row *row UNUSED,
				   unsigned column)
{
	const struct reader *reader = &scope->reader;

	switch (column) {
	case AGENT_VERSION:
		return mib_text(IBMOND_VERSION);
	case AGENT_UP_TIME:
		return mib_ticks(reader->now - reader->snapshot->started_at);
	case AGENT_HEALTH:
		return enumerated(reader_overall_health(reader));
	case AGENT_DEVICES:
		return mib_gauge(fleet_of(scope)->chip_count);
	case AGENT_PORTS:
		return mib_gauge(fleet_of(scope)->port_count);
	case AGENT_CONTEXTS:
		return mib_gauge(fleet_of(scope)->context_count);
	case AGENT_ALARMS:
		return mib_gauge(reader->snapshot->alarm_count);
	default:
		return mib_absent();
	}
}

/* ibmondSourceTable */

enum {
	SOURCE_NAME = 3,
	SOURCE_HEALTH,
	SOURCE_FRESH,
	SOURCE_INTERVAL,
	SOURCE_DATA_AGE,
	SOURCE_SWEEPS,
	SOURCE_SWEEP_TIME,
	SOURCE_SWITCHES,
	SOURCE_ADAPTERS,
	SOURCE_UNREACHABLE,
	SOURCE_READ_ERRORS,
	SOURCE_LINKS,
	SOURCE_MADS_SENT,
	SOURCE_MAD_TIMEOUTS,
	SOURCE_MADS_DROPPED,
	SOURCE_CLEARS,
	SOURCE_LOCAL_DEVICE,
	SOURCE_LOCAL_PORT,
	SOURCE_SM_STATE,
	SOURCE_SM_GUID,
	SOURCE_SM_LID,
	SOURCE_SM_PRIORITY,
	SOURCE_SM_NAME,
};

static size_t source_count(const struct mib_scope *scope)
{
	const struct snapshot *snapshot = scope->reader.snapshot;

	return snapshot->fabric_count + (snapshot->views[HOST_SOURCE] != NULL);
}

static int compare_sources(const void *left, const void *right)
{
	const struct view *a = *(const struct view *const *)left;
	const struct view *b = *(const struct view *const *)right;

	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : strcmp(a->name, b->name);
}

/* By name, since a source's number depends on the order of the configuration. */
static void source_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct view *views[MAX_SOURCES];
	size_t count = 0;

	for (unsigned source = 0; source < MAX_SOURCES; source++)
		if (scope->reader.snapshot->views[source])
			views[count++] = scope->reader.snapshot->views[source];
	qsort(views, count, sizeof(*views), compare_sources);
	row->item = views[position];
	mib_oid_add(&row->index, views[position]->kind + 1);
	mib_oid_add_text(&row->index, views[position]->name);
}

static const struct mib_rows source_rows = { .count = source_count, .item = source_item };

static struct mib_value manager_cell(const struct reader *reader, const struct view *view,
				     unsigned column)
{
	const struct subnet_manager *manager = reader_manager(reader, view);

	/* unknown(1) comes before InfiniBand's own states. */
	if (column == SOURCE_SM_STATE)
		return enumerated(
			manager && manager->state < MANAGER_STATE_COUNT ? manager->state + 1 : 0);
	if (!manager)
		return mib_absent();

	const struct chip *chip = fleet_chip(reader->snapshot->fleet, manager->node_guid);

	switch (column) {
	case SOURCE_SM_GUID:
		return mib_known_guid(manager->port_guid);
	case SOURCE_SM_LID:
		return mib_known_gauge(manager->lid);
	case SOURCE_SM_PRIORITY:
		return mib_gauge(manager->priority);
	case SOURCE_SM_NAME:
		return chip ? mib_text(chip->name) : mib_absent();
	default:
		return mib_absent();
	}
}

static struct mib_value subnet_cell(const struct reader *reader, const struct view *view,
				    unsigned column)
{
	switch (column) {
	case SOURCE_LINKS:
		return reader_view_is_fresh(reader, view) ? mib_gauge(view->link_count)
							  : mib_absent();
	case SOURCE_MADS_SENT:
		return mib_counter64(view->stats.mads_sent);
	case SOURCE_MAD_TIMEOUTS:
		return mib_counter64(view->stats.mad_timeouts);
	case SOURCE_MADS_DROPPED:
		return mib_counter64(view->stats.mads_dropped);
	case SOURCE_CLEARS:
		return mib_counter64(view->stats.counters_cleared);
	case SOURCE_LOCAL_DEVICE:
		return mib_known_text(view->stats.device);
	case SOURCE_LOCAL_PORT:
		return view->stats.device[0] ? mib_gauge(view->stats.port) : mib_absent();
	default:
		return manager_cell(reader, view, column);
	}
}

static struct mib_value source_cell(const struct mib_scope *scope, const struct mib_row *row,
				    unsigned column)
{
	const struct reader *reader = &scope->reader;
	const struct view *view = row->item;

	switch (column) {
	case SOURCE_NAME:
		return mib_text(view->name);
	case SOURCE_HEALTH:
		return enumerated(reader_view_health(reader, view));
	case SOURCE_FRESH:
		return mib_truth(reader_view_is_fresh(reader, view));
	case SOURCE_INTERVAL:
		return mib_gauge(view->interval);
	case SOURCE_DATA_AGE:
		return age(reader, view->swept_at, 1);
	case SOURCE_SWEEPS:
		return mib_counter64(view->stats.sweeps);
	case SOURCE_SWEEP_TIME:
		return view->swept_at ? mib_gauge(view->stats.sweep_duration) : mib_absent();
	case SOURCE_SWITCHES:
		return mib_gauge(view->topology->switch_count);
	case SOURCE_ADAPTERS:
		return mib_gauge(view->topology->adapter_count);
	case SOURCE_UNREACHABLE:
		return reader_view_is_fresh(reader, view) ? mib_gauge(view->unreachable_count)
							  : mib_absent();
	case SOURCE_READ_ERRORS:
		return view->kind == SOURCE_HOST ? mib_counter64(view->stats.read_errors)
						 : mib_absent();
	default:
		return view->kind == SOURCE_FABRIC ? subnet_cell(reader, view, column)
						   : mib_absent();
	}
}

/* ibmondDeviceTable */

enum {
	DEVICE_ID = 2,
	DEVICE_NAME,
	DEVICE_DESCRIPTION,
	DEVICE_KIND,
	DEVICE_CONTEXT,
	DEVICE_SOURCE,
	DEVICE_REACHABILITY,
	DEVICE_HEALTH,
	DEVICE_HEALTH_ROLLUP,
	DEVICE_LAST_SEEN,
	DEVICE_SYSTEM_GUID,
	DEVICE_VENDOR_ID,
	DEVICE_VENDOR,
	DEVICE_PART_ID,
	DEVICE_PORTS,
	DEVICE_LOCAL_NAME,
	DEVICE_DRIVER,
	DEVICE_MODEL,
	DEVICE_BOARD_ID,
	DEVICE_FIRMWARE,
	DEVICE_HARDWARE,
	DEVICE_SERIAL,
	DEVICE_HOST_NAME,
};

static const size_t inventory_fields[] = {
	[DEVICE_LOCAL_NAME] = offsetof(struct adapter_inventory, device),
	[DEVICE_DRIVER] = offsetof(struct adapter_inventory, driver),
	[DEVICE_MODEL] = offsetof(struct adapter_inventory, model),
	[DEVICE_BOARD_ID] = offsetof(struct adapter_inventory, board_id),
	[DEVICE_FIRMWARE] = offsetof(struct adapter_inventory, firmware),
	[DEVICE_HARDWARE] = offsetof(struct adapter_inventory, hardware_revision),
	[DEVICE_SERIAL] = offsetof(struct adapter_inventory, serial),
	[DEVICE_HOST_NAME] = offsetof(struct adapter_inventory, host_name),
};

static size_t device_count(const struct mib_scope *scope)
{
	return fleet_of(scope)->chip_count;
}

static void device_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct chip *chip = fleet_of(scope)->chips[position];

	row->item = chip;
	mib_oid_add_guid(&row->index, chip->identity.guid);
}

static const struct mib_rows device_rows = { .count = device_count, .item = device_item };

static struct mib_value device_cell(const struct mib_scope *scope, const struct mib_row *row,
				    unsigned column)
{
	const struct reader *reader = &scope->reader;
	const struct chip *chip = row->item;

	switch (column) {
	case DEVICE_ID:
		return mib_text(chip->id);
	case DEVICE_NAME:
		return mib_text(chip->name);
	case DEVICE_DESCRIPTION:
		return mib_text(chip->identity.description);
	case DEVICE_KIND:
		return mib_integer(chip->identity.kind);
	case DEVICE_CONTEXT:
		return mib_text(chip->module->chassis->context);
	case DEVICE_SOURCE:
		return mib_text(reader_view_of(reader, chip)->name);
	case DEVICE_REACHABILITY:
		return enumerated(reader_reachability(reader, chip));
	case DEVICE_HEALTH:
		return enumerated(reader_chip_health(reader, chip));
	case DEVICE_HEALTH_ROLLUP:
		return enumerated(reader_chip_health_rollup(reader, chip));
	case DEVICE_LAST_SEEN:
		return age(reader, reader_chip_status(reader, chip)->seen_at, SECONDS(1));
	case DEVICE_SYSTEM_GUID:
		return mib_known_guid(chip->identity.system_guid);
	case DEVICE_VENDOR_ID:
		return mib_known_gauge(chip->identity.vendor_id);
	case DEVICE_VENDOR:
		return mib_known_text(vendor_name(chip->identity.vendor_id));
	case DEVICE_PART_ID:
		return mib_known_gauge(chip->identity.device_id);
	case DEVICE_PORTS:
		return mib_known_gauge(chip->identity.port_count);
	default:
		if (!chip->inventory)
			return mib_absent();
		return mib_known_text((const char *)chip->inventory + inventory_fields[column]);
	}
}

/* ibmondPortTable and ibmondCounterTable */

enum {
	PORT_DEVICE_NAME = 2,
	PORT_NAME,
	PORT_IF_INDEX,
	PORT_CONDITION,
	PORT_HEALTH,
	PORT_STATE,
	PORT_PHYS_STATE,
	PORT_LINK_LAYER,
	PORT_WIDTH,
	PORT_SPEED,
	PORT_DATA_RATE,
	PORT_MTU,
	PORT_DATA_VLS,
	PORT_LID,
	PORT_LMC,
	PORT_GUID,
	PORT_BEST_WIDTH,
	PORT_BEST_SPEED,
	PORT_PEER_GUID,
	PORT_PEER_PORT,
	PORT_PEER_NAME,
	PORT_TX_BIT_RATE,
	PORT_RX_BIT_RATE,
	PORT_TX_PACKET_RATE,
	PORT_RX_PACKET_RATE,
	PORT_TX_UTILIZATION,
	PORT_RX_UTILIZATION,
	PORT_SATURATED,
};

static size_t port_count(const struct mib_scope *scope)
{
	return fleet_of(scope)->port_count;
}

static void port_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct port *port = fleet_of(scope)->ports[position];

	row->item = port;
	mib_oid_add_guid(&row->index, port->chip->identity.guid);
	mib_oid_add(&row->index, port->number);
}

static const struct mib_rows port_rows = { .count = port_count, .item = port_item };

static struct mib_value link_cell(const struct reader *reader, const struct port *port,
				  unsigned column)
{
	const struct link *current = reader_link(reader, port);
	struct link link = current ? *current : (struct link){ 0 };
	/* An old LID may be another port's by now. */
	uint16_t lid = current ? port->identity.lid : 0;

	switch (column) {
	case PORT_STATE:
		return enumerated(link.state);
	case PORT_PHYS_STATE:
		return enumerated(link.phys_state);
	case PORT_WIDTH:
		return mib_known_gauge(link.lanes);
	case PORT_SPEED:
		return enumerated(link.speed);
	case PORT_DATA_RATE:
		return mib_known_gauge((link_data_rate(link.lanes, link.speed) + 500000) / 1000000);
	case PORT_MTU:
		return mib_known_gauge(link.mtu);
	case PORT_DATA_VLS:
		return mib_known_gauge(link.data_vls);
	case PORT_LID:
		return mib_known_gauge(lid);
	case PORT_LMC:
		return lid ? mib_gauge(port->identity.lmc) : mib_absent();
	default:
		return mib_absent();
	}
}

static struct mib_value peer_cell(const struct port *peer, unsigned column)
{
	if (column == PORT_PEER_NAME)
		return mib_text(peer ? peer->chip->name : "");
	if (!peer)
		return mib_absent();
	return column == PORT_PEER_GUID ? mib_known_guid(peer->chip->identity.guid)
					: mib_gauge(peer->number);
}

static struct mib_value rounded(double number)
{
	if (number < 0)
		return mib_absent();
	return mib_gauge(number < UINT32_MAX ? (uint64_t)llround(number) : UINT32_MAX);
}

/* These columns come in pairs, in the order of enum direction. */
static struct mib_value rate_cell(const struct reader *reader, const struct port *port,
				  unsigned column)
{
	enum direction direction = (column - PORT_TX_BIT_RATE) % DIRECTION_COUNT;
	const struct traffic_rate *rate = reader_rate(reader, port, direction);

	if (!rate)
		return mib_absent();
	switch (column - direction) {
	case PORT_TX_BIT_RATE:
		return rounded(rate->bits_per_second / 1000.0);
	case PORT_TX_PACKET_RATE:
		return rounded(rate->packets_per_second);
	default:
		return rounded(rate->utilization * 100.0);
	}
}

/* "None is saturated" can only be said of counters that were read. */
static struct mib_value saturation(const struct reader *reader, const struct port *port)
{
	uint64_t total;

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (reader_counter(reader, port, c, &total))
			return mib_bits(reader_saturated(reader, port), COUNTER_COUNT);
	return mib_absent();
}

static struct mib_value port_cell(const struct mib_scope *scope, const struct mib_row *row,
				  unsigned column)
{
	const struct reader *reader = &scope->reader;
	const struct port *port = row->item;

	switch (column) {
	case PORT_DEVICE_NAME:
		return mib_text(port->chip->name);
	case PORT_NAME:
		return mib_text(port->name);
	case PORT_IF_INDEX:
		return port->chip->module->chassis->context[0] ? mib_integer(port->if_index)
							       : mib_absent();
	case PORT_CONDITION:
		return enumerated(reader_port_condition(reader, port));
	case PORT_HEALTH:
		return enumerated(reader_port_health(reader, port));
	case PORT_LINK_LAYER:
		return enumerated(port->identity.layer);
	case PORT_GUID:
		return mib_known_guid(port->identity.guid);
	case PORT_BEST_WIDTH:
		return mib_known_gauge(link_set_best(port->identity.ability.widths_supported));
	case PORT_BEST_SPEED:
		return enumerated(link_set_best(port->identity.ability.speeds_supported));
	case PORT_PEER_GUID ... PORT_PEER_NAME:
		return peer_cell(reader_peer(reader, port), column);
	case PORT_TX_BIT_RATE ... PORT_RX_UTILIZATION:
		return rate_cell(reader, port, column);
	case PORT_SATURATED:
		return saturation(reader, port);
	default:
		return link_cell(reader, port, column);
	}
}

static struct mib_value counter_cell(const struct mib_scope *scope, const struct mib_row *row,
				     unsigned column)
{
	uint64_t total;

	return reader_counter(&scope->reader, row->item, column - 1, &total) ? mib_counter64(total)
									     : mib_absent();
}

/* ibmondLaneTable */

enum {
	LANE_SATURATED = 2,
	LANE_FIRST_TOTAL,
	LANE_LAST_TOTAL = LANE_FIRST_TOTAL + LANE_COUNTER_COUNT - 1,
};

static const struct mib_rows lane_rows = { port_count, port_item, mib_lane_count, mib_lane_part };

static struct mib_value lane_cell(const struct mib_scope *scope UNUSED, const struct mib_row *row,
				  unsigned column)
{
	const struct lane_total *lane = row->part;

	if (column != LANE_SATURATED)
		return mib_lane_total(lane, column - LANE_FIRST_TOTAL);
	return lane->known ? mib_bits(lane->saturated, LANE_COUNTER_COUNT) : mib_absent();
}

/* ibmondDeviceDriverTable and ibmondPortDriverTable */

enum {
	DRIVER_NAME = 2,
	DRIVER_VALUE,
};

static size_t driver_count(const struct driver_counters *counters)
{
	return counters ? counters->count : 0;
}

static void driver_part(const struct driver_counters *counters, size_t position,
			struct mib_row *row)
{
	row->part = &counters->items[position];
	mib_oid_add_text(&row->index, counters->items[position].name);
}

static size_t device_driver_count(const struct mib_scope *scope, const void *chip)
{
	return driver_count(reader_chip_driver_counters(&scope->reader, chip));
}

static void device_driver_part(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	driver_part(reader_chip_driver_counters(&scope->reader, row->item), position, row);
}

static size_t port_driver_count(const struct mib_scope *scope, const void *port)
{
	return driver_count(reader_port_driver_counters(&scope->reader, port));
}

static void port_driver_part(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	driver_part(reader_port_driver_counters(&scope->reader, row->item), position, row);
}

static const struct mib_rows device_driver_rows = { device_count, device_item, device_driver_count,
						    device_driver_part };
static const struct mib_rows port_driver_rows = { port_count, port_item, port_driver_count,
						  port_driver_part };

static struct mib_value driver_cell(const struct mib_scope *scope UNUSED, const struct mib_row *row,
				    unsigned column)
{
	const struct driver_counter *counter = row->part;

	return column == DRIVER_NAME ? mib_text(counter->name) : mib_counter64(counter->value);
}

/* ibmondAlarmTable */

enum {
	ALARM_KIND = 2,
	ALARM_SEVERITY,
	ALARM_RAISED,
	ALARM_SOURCE,
	ALARM_DEVICE_GUID,
	ALARM_PORT,
	ALARM_DEVICE_NAME,
	ALARM_PEER_GUID,
	ALARM_PEER_PORT,
	ALARM_PEER_NAME,
	ALARM_TEXT,
	ALARM_REMEDY,
};

static size_t alarm_count(const struct mib_scope *scope)
{
	return scope->reader.snapshot->alarm_count;
}

static void alarm_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct alarm *alarm = scope->reader.snapshot->alarms[position];

	row->item = alarm;
	mib_oid_add_guid(&row->index, alarm->id);
}

static const struct mib_rows alarm_rows = { .count = alarm_count, .item = alarm_item };

static struct mib_value alarm_cell(const struct mib_scope *scope UNUSED, const struct mib_row *row,
				   unsigned column)
{
	const struct alarm *alarm = row->item;
	const struct alarm_desc *desc = &alarm_descs[alarm->kind];
	const struct alarm_place *place = column < ALARM_PEER_GUID ? &alarm->at : &alarm->peer;

	switch (column) {
	case ALARM_KIND:
		return mib_text(desc->name);
	case ALARM_SEVERITY:
		return enumerated(desc->severity);
	case ALARM_RAISED:
		return mib_date(alarm->raised_at);
	case ALARM_SOURCE:
		return mib_text(alarm->source);
	case ALARM_DEVICE_GUID:
	case ALARM_PEER_GUID:
		return mib_known_guid(place->guid);
	case ALARM_PORT:
	case ALARM_PEER_PORT:
		return mib_known_gauge(place->port);
	case ALARM_DEVICE_NAME:
	case ALARM_PEER_NAME:
		return mib_text(place->name);
	case ALARM_TEXT:
		return mib_text(alarm->text);
	case ALARM_REMEDY:
		return mib_text(desc->remedy);
	default:
		return mib_absent();
	}
}

#define ENTRY(table) MIB_OID(IBMOND_ROOT, 1, table, 1)

static const struct mib_table tables[] = {
	{ MIB_OID(IBMOND_ROOT, 1, 1), AGENT_VERSION, AGENT_ALARMS, &mib_scalar_rows, agent_cell },
	{ ENTRY(2), SOURCE_NAME, SOURCE_SM_NAME, &source_rows, source_cell },
	{ ENTRY(3), DEVICE_ID, DEVICE_HOST_NAME, &device_rows, device_cell },
	{ ENTRY(4), PORT_DEVICE_NAME, PORT_SATURATED, &port_rows, port_cell },
	{ ENTRY(5), 1, COUNTER_COUNT, &port_rows, counter_cell },
	{ ENTRY(6), LANE_SATURATED, LANE_LAST_TOTAL, &lane_rows, lane_cell },
	{ ENTRY(7), DRIVER_NAME, DRIVER_VALUE, &device_driver_rows, driver_cell },
	{ ENTRY(8), DRIVER_NAME, DRIVER_VALUE, &port_driver_rows, driver_cell },
	{ ENTRY(9), ALARM_KIND, ALARM_REMEDY, &alarm_rows, alarm_cell },
};

const struct mib_module ibmond_mib = { tables, ARRAY_SIZE(tables) };
