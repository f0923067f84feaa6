#include "tests/unit/alarms/rig.h"

#include "model/commit.h"
#include "model/ledger/drops.h"
#include "model/ledger/phy.h"
#include "tests/unit/unit.h"
#include "util/shared.h"
#include "util/text.h"

#define FIRST_GUID 0x0002c90300000100
#define MELLANOX 0x2c9

struct rig rig;
struct rig_device *spine1, *spine2, *leaf1, *leaf2, *cn[HOSTS + 1];

static const struct link link_down = { .state = PORT_STATE_DOWN, .phys_state = PHYS_POLLING };
static const struct link link_up = { PORT_STATE_ACTIVE, PHYS_LINK_UP, 4, SPEED_EDR, 2, 4096 };

#define FOR_EACH_DEVICE(device)                                                                    \
	for (struct rig_device *device = rig.devices; device < rig.devices + rig.device_count;     \
	     device++)
#define FOR_EACH_PORT(port, device)                                                                \
	for (struct rig_port *port = &(device)->ports[1];                                          \
	     port <= &(device)->ports[(device)->identity.port_count]; port++)

struct rig_device *add_device(enum chip_kind kind, const char *description)
{
	const uint16_t widths = 1 << 1 | 1 << 4;
	const uint16_t speeds = 1 << SPEED_QDR | 1 << SPEED_EDR;
	uint64_t guid = FIRST_GUID + 0x10 * rig.device_count;

	assert_true(rig.device_count < MOST_DEVICES);

	struct rig_device *device = &rig.devices[rig.device_count++];

	device->identity =
		(struct chip_identity){ .guid = guid,
					.system_guid = guid,
					.vendor_id = MELLANOX,
					.kind = kind,
					.port_count = kind == CHIP_SWITCH ? SWITCH_PORTS : 1 };
	text_copy(device->identity.description, DESCRIPTION_SIZE, description);
	device->equipment = equipment_new();
	FOR_EACH_PORT(port, device)
		*port = (struct rig_port){ .device = device,
					   .number = (unsigned)(port - device->ports),
					   .link = link_down,
					   .ability = { widths, widths, speeds, speeds } };
	return device;
}

static void set_link(struct rig_port *port, struct link link)
{
	port->link = link;
	if (port->peer)
		port->peer->link = link;
}

static void lead_to(struct rig_port *port, struct rig_port *peer)
{
	set_link(port, link_down);
	if (port->peer)
		port->peer->peer = NULL;
	port->peer = peer;
}

void join(struct rig_device *a, unsigned a_port, struct rig_device *b, unsigned b_port)
{
	lead_to(&a->ports[a_port], NULL);
	lead_to(&b->ports[b_port], &a->ports[a_port]);
	a->ports[a_port].peer = &b->ports[b_port];
	replug(a, a_port);
}

void set_state(struct rig_device *device, unsigned port, enum port_state state)
{
	device->ports[port].link.state = state;
	set_link(&device->ports[port], device->ports[port].link);
}

void set_rate(struct rig_device *device, unsigned port, unsigned lanes, enum link_speed speed)
{
	device->ports[port].link.lanes = lanes;
	device->ports[port].link.speed = speed;
	set_link(&device->ports[port], device->ports[port].link);
}

void unplug(struct rig_device *device, unsigned port)
{
	set_link(&device->ports[port], link_down);
}

void replug(struct rig_device *device, unsigned port)
{
	set_link(&device->ports[port], link_up);
}

const struct module_range module_ranges[MONITOR_COUNT] = {
	[MONITOR_TEMPERATURE] = { 5, 40, 70 },  [MONITOR_VOLTAGE] = { 3.1F, 3.3F, 3.5F },
	[MONITOR_RX_POWER] = { 0.1F, 0.8F, 2 }, [MONITOR_TX_POWER] = { 0.2F, 0.8F, 2 },
	[MONITOR_BIAS] = { 2, 6, 10 },
};

void plug(struct rig_port *port, enum cable_medium medium, const char *serial)
{
	port->cable = cable_unknown();
	port->cable.state = CAGE_PLUGGED;
	port->cable.cage = port->number;
	port->cable.lane_mask = 0xf;
	port->cable.medium = medium;
	port->cable.max_watts = 3.5F;
	text_copy(port->cable.serial, sizeof(port->cable.serial), serial);
	for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
		for (unsigned lane = 0; lane < CABLE_LANES; lane++)
			port->monitors.values[monitor][lane] = module_ranges[monitor].normal;
		for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
			port->monitors.limits[monitor][limit] = NAN;
		port->monitors.limits[monitor][LIMIT_LOW_WARNING] = module_ranges[monitor].low;
		port->monitors.limits[monitor][LIMIT_HIGH_WARNING] = module_ranges[monitor].high;
	}
}

void receive(struct rig_port *port, double raw, double effective, double symbol)
{
	port->phy.known = UINT32_MAX;
	port->error_rates[RATE_RAW] = raw;
	port->error_rates[RATE_EFFECTIVE] = effective;
	port->error_rates[RATE_SYMBOL] = symbol;
	for (unsigned lane = 0; lane < PHY_LANES; lane++)
		port->lane_rates[lane] = raw;
}

void power_off(struct rig_device *device)
{
	FOR_EACH_PORT(port, device)
		set_link(port, link_down);
}

void power_on(struct rig_device *device)
{
	FOR_EACH_PORT(port, device)
		set_link(port, port->peer ? link_up : link_down);
}

void rig_configure(void)
{
	struct ledger_settings of_host = rig.settings;

	of_host.cabling_plan = NULL;
	ledger_configure(rig.fabric, &rig.settings);
	ledger_configure(rig.host, &of_host);
	ledger_configure(rig.agent, &of_host);
}

static void start_daemon(void)
{
	rig.model = model_new(rig.now);
	rig.host = ledger_new(SOURCE_HOST, "host", 0);
	rig.fabric = ledger_new(SOURCE_FABRIC, "IB", 1);
	rig.agent = ledger_new(SOURCE_AGENT, "ibmond", AGENT_SOURCE);
	rig.settings.control = model_control(rig.model);
	rig_configure();
}

static void stop_daemon(void)
{
	ledger_free(rig.host);
	ledger_free(rig.fabric);
	ledger_free(rig.agent);
	model_free(rig.model);
}

void rig_start_afresh(void)
{
	stop_daemon();
	start_daemon();
}

void rig_build(void)
{
	rig = (struct rig){ .now = DAYS(100),
			    .settings = { .interval = INTERVAL, .host_name = "cn01" } };
	spine1 = add_device(CHIP_SWITCH, "spine1");
	spine2 = add_device(CHIP_SWITCH, "spine2");
	leaf1 = add_device(CHIP_SWITCH, "leaf1");
	leaf2 = add_device(CHIP_SWITCH, "leaf2");
	join(spine1, 1, leaf1, 9);
	join(spine2, 1, leaf1, 10);
	join(spine1, 2, leaf2, 9);
	join(spine2, 2, leaf2, 10);
	for (unsigned number = 1; number <= HOSTS; number++) {
		char name[16];

		text_format(name, sizeof(name), "cn%02u", number);
		cn[number] = add_device(CHIP_ADAPTER, name);
		join(cn[number], 1, number <= 2 ? leaf1 : leaf2, number <= 2 ? number : number - 2);
	}
	rig.master = cn[1];
	cn[1]->inventory = (struct adapter_inventory){ .device = "mlx5_0" };
	start_daemon();
}

void rig_free(void)
{
	stop_daemon();
	cabling_plan_clear(&rig.plan);
	FOR_EACH_DEVICE(device)
		shared_unref(device->equipment);
}

static struct stamp stamp_now(void)
{
	return (struct stamp){ rig.now, INTERVAL };
}

static bool is_identified(const struct rig_device *device)
{
	return !device->unresponsive && !device->claimed_guid;
}

static void discover(struct rig_device *device)
{
	device->record = ledger_hold_chip(rig.fabric, &device->identity);
	ledger_chip_seen(device->record, rig.now);
	FOR_EACH_PORT(port, device)
		if (link_is_up(&port->link) && is_identified(port->peer->device) &&
		    !port->peer->device->record)
			discover(port->peer->device);
}

static void enter_link(struct port_record *record, const struct rig_port *port)
{
	ledger_port_identity(record, &(struct port_identity){ .guid = port->device->identity.guid,
							      .layer = LAYER_INFINIBAND,
							      .ability = port->ability });
	ledger_port_link(record, &port->link, stamp_now());
}

static void enter_neighbor(struct port_record *record, const struct rig_port *port)
{
	const struct rig_device *far = link_is_up(&port->link) ? port->peer->device : NULL;

	ledger_port_neighbor_unresponsive(record, far && far->unresponsive);
	if (far && far->claimed_guid)
		ledger_port_neighbor_duplicate(record, far->claimed_guid);
	if (far && far->record)
		ledger_connect(record, ledger_port(far->record, port->peer->number));
}

static void enter_counters(struct port_record *record, struct rig_port *port, msec_t elapsed)
{
	struct counter_sample sample = { 0 };

	port->counters[COUNTER_TX_OCTETS] += port->words_per_second * elapsed / 1000;
	port->counters[COUNTER_TX_WAIT] += port->waits_per_second * elapsed / 1000;
	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		if (counter_descs[c].group != COUNTERS_MAIN)
			continue;
		sample.raw[c] = port->counters[c];
		sample.known |= COUNTER_BIT(c);
		if (counter_descs[c].class != COUNTS_ERRORS)
			sample.wide |= COUNTER_BIT(c);
	}
	if (!port->device->ignores_counter_queries && port->device->agent_state == AGENT_ANSWERS)
		ledger_port_counters(record, COUNTERS_MAIN, &sample, stamp_now());
}

static void enter_cage(struct port_record *record, struct rig_port *port)
{
	struct cable cable = port->cable;

	cable.stamp = stamp_now();
	if (cable.state == CAGE_UNKNOWN)
		return;
	cable.monitors = cable.state == CAGE_PLUGGED
				 ? shared_copy(&port->monitors, sizeof(port->monitors))
				 : NULL;
	ledger_port_cable(record, &cable);
	shared_unref(cable.monitors);
}

static void enter_phy(struct port_record *record, struct rig_port *port, msec_t elapsed)
{
	double bits = (double)link_signal_rate(port->link.lanes, port->link.speed) *
		      (double)elapsed / SECONDS(1);

	if (!port->phy.known || !link_is_up(&port->link))
		return;
	port->phy.raw[PHY_BITS] += (uint64_t)bits;
	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
		port->phy.raw[PHY_ERRORS + rate] += (uint64_t)(bits * port->error_rates[rate]);
	for (unsigned lane = 0; lane < port->link.lanes; lane++)
		port->phy.raw[PHY_LANE_ERRORS + lane] +=
			(uint64_t)(bits / port->link.lanes * port->lane_rates[lane]);
	ledger_port_fec(record, port->fec);
	ledger_port_phy(record, &port->phy, stamp_now());
}

static void enter_reasons(struct port_record *record, const struct rig_port *port)
{
	if (ledger_port_wants_drop(record))
		ledger_port_drop(record, ledger_port_ask_drop(record),
				 port->drop.local_code ? &port->drop : NULL);
	if (port->obstacle && !link_is_up(&port->link))
		ledger_port_obstacle(record,
				     &(struct link_obstacle){ stamp_now(), port->obstacle });
}

static void enter_equipment(const struct rig_device *device)
{
	const struct equipment *from = device->equipment;
	struct equipment *copy = equipment_new();

	copy->stamp = stamp_now();
	copy->booted_at = from->booted_at;
	if (from->flaw)
		equipment_add_flaw(copy, "%s", from->flaw);
	*copy->product = *from->product;
	for (size_t i = 0; i < from->part_count; i++)
		*equipment_part(copy, from->parts[i].ref.kind, from->parts[i].ref.number) =
			from->parts[i];
	for (size_t i = 0; i < from->sensor_count; i++)
		*equipment_add_sensor(copy, from->sensors[i].kind, "") = from->sensors[i];
	if (device->is_managed)
		assert_true(ledger_chassis_equipment(rig.fabric, device->identity.guid,
						     device->management_failure ? NULL : copy,
						     device->management_failure));
	else
		ledger_chip_equipment(device->record, copy);
	shared_unref(copy);
}

static void read_device(struct rig_device *device, msec_t elapsed)
{
	ledger_chip_counters_unresponsive(device->record, device->ignores_counter_queries);
	ledger_chip_agent_state(device->record, device->agent_state);
	FOR_EACH_PORT(port, device) {
		struct port_record *record = ledger_port(device->record, port->number);

		enter_link(record, port);
		enter_neighbor(record, port);
		enter_counters(record, port, elapsed);
		enter_cage(record, port);
		enter_phy(record, port, elapsed);
		enter_reasons(record, port);
	}
}

static void read_subnet(msec_t elapsed)
{
	discover(cn[1]);
	ledger_set_local_port(ledger_port(cn[1]->record, 1));
	if (!link_is_up(&cn[1]->ports[1].link)) {
		ledger_set_local_port_down(ledger_port(cn[1]->record, 1));
		return;
	}
	FOR_EACH_DEVICE(device)
		if (device->record)
			read_device(device, elapsed);
	FOR_EACH_DEVICE(device)
		if (device->record)
			enter_equipment(device);
	/* The real collector also gives this reading a period of two intervals. */
	if (rig.master)
		ledger_set_manager(rig.fabric,
				   &(struct subnet_manager){ .stamp = { rig.now, 2 * INTERVAL },
							     .port_guid = rig.master->identity.guid,
							     .node_guid = rig.master->identity.guid,
							     .state = MANAGER_MASTER });
}

static void commit(struct ledger *ledger)
{
	const struct snapshot *others = model_acquire(rig.model);
	const struct view *view = ledger_commit(ledger, others, rig.now);
	size_t count;
	const struct event *events = ledger_events(ledger, &count);

	model_publish(rig.model, view);
	shared_unref(view);
	shared_unref(others);
	assert_true(rig.event_count + count <= ARRAY_SIZE(rig.events));
	for (size_t i = 0; i < count; i++)
		rig.events[rig.event_count++] = events[i];
}

static void sweep_subnet(msec_t elapsed)
{
	ledger_set_blocked(rig.fabric, rig.open_failure);
	if (!rig.open_failure)
		read_subnet(elapsed);
	commit(rig.fabric);
	FOR_EACH_DEVICE(device) {
		ledger_release_chip(device->record);
		device->record = NULL;
	}
}

static void sweep_host(void)
{
	FOR_EACH_DEVICE(device) {
		if (!device->inventory.device[0] || device->has_vanished)
			continue;
		device->record = ledger_hold_chip(rig.host, &device->identity);
		ledger_chip_seen(device->record, rig.now);
		ledger_chip_inventory(device->record, &device->inventory);
		enter_link(ledger_port(device->record, 1), &device->ports[1]);
		if (!device->ports[1].peer)
			enter_counters(ledger_port(device->record, 1), &device->ports[1], 0);
	}
	commit(rig.host);
	FOR_EACH_DEVICE(device) {
		ledger_release_chip(device->record);
		device->record = NULL;
	}
}

void rig_sweep(msec_t elapsed)
{
	rig.now += elapsed;
	rig.event_count = 0;
	if (!rig.collector_hangs)
		sweep_subnet(elapsed);
	sweep_host();
	commit(rig.agent);
}
