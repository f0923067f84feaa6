/* The rounds that find each port's cage and read the module in it. Cage numbers cannot be derived
 * from port numbers: a cage may hold two ports, and twice as many when split. */
#include "collectors/mlx/inspection.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/shared.h"

#define MOST_LOCAL_PORTS 1023
#define QSFP_LANES 0x0f

static struct cage *cage_of_module(struct inspector *inspector, unsigned module)
{
	struct cage *cage = inspector->cages;

	while (cage && cage->module != module)
		cage = cage->next;
	if (!cage) {
		cage = xcalloc(1, sizeof(*cage));
		*cage = (struct cage){ .next = inspector->cages, .module = module };
		inspector->cages = cage;
	}
	cage->is_due = true;
	return cage;
}

static void begin_mapping(struct inspector *inspector)
{
	inspector->needs_mapping = false;
	for (unsigned number = 1;
	     !inspector->config.is_switch && number <= inspector->config.port_count; number++) {
		struct inspected_port *port = &inspector->ports[number];

		port->local_port = number;
		/* Older adapters have one cage for each port, and their cable SMP is addressed by
		 * port. */
		if (!inspector->inventory.chip.has_registers && port->record) {
			port->cage = cage_of_module(inspector, number - 1);
			port->lane_mask = QSFP_LANES;
			port->is_mapped = true;
		}
	}
}

static bool next_local_port(struct inspector *inspector, struct register_index *index,
			    unsigned times UNUSED)
{
	unsigned most = inspector->inventory.chip.local_ports;
	bool any_missing = false;

	for (unsigned number = 1; number <= inspector->config.port_count; number++)
		any_missing |=
			!inspector->ports[number].local_port && !inspector->ports[number].is_mapped;
	return any_missing &&
	       ++index->number <= (most < MOST_LOCAL_PORTS ? most : MOST_LOCAL_PORTS);
}

static void take_local_port(struct inspector *inspector, unsigned local_port, const uint8_t *data)
{
	unsigned number = data ? plib_decode(data) : 0;

	inspector->mapping_has_gaps |= inspector->timeouts != 0;
	if (number && number <= inspector->config.port_count &&
	    !inspector->ports[number].local_port)
		inspector->ports[number].local_port = local_port;
}

static bool next_lanes(struct inspector *inspector, struct register_index *index, unsigned times)
{
	for (inspector->port = times ? inspector->port + 1 : 1;
	     inspector->port <= inspector->config.port_count; inspector->port++) {
		const struct inspected_port *port = &inspector->ports[inspector->port];

		if (port->record && port->local_port && !port->is_mapped) {
			index->number = port->local_port;
			return true;
		}
	}
	return false;
}

static void take_lanes(struct inspector *inspector, unsigned local_port UNUSED, const uint8_t *data)
{
	struct inspected_port *port = &inspector->ports[inspector->port];
	unsigned module;

	port->is_mapped = data || !inspector->timeouts;
	if (data && pmlp_decode(data, &module, &port->lane_mask))
		port->cage = cage_of_module(inspector, module);
}

/* A port that no local port maps to has no cage, unless a reply was lost during the search. */
static void end_mapping(struct inspector *inspector, bool complete)
{
	bool searched =
		complete && !inspector->mapping_has_gaps &&
		(inspector->inventory.chip.local_ports || !inspector->inventory.chip.has_registers);

	for (unsigned number = 1; searched && number <= inspector->config.port_count; number++)
		inspector->ports[number].is_mapped |= !inspector->ports[number].local_port;
	inspector->mapping_has_gaps = false;
}

static const struct stage mapping_stages[] = {
	{ REG_PLIB, 0, next_local_port, take_local_port },
	{ REG_PMLP, 0, next_lanes, take_lanes },
};

const struct round mapping_round = { mapping_stages, ARRAY_SIZE(mapping_stages), begin_mapping,
				     end_mapping };

/* If a link through the module has stayed up, the module cannot have been swapped. */
static bool has_kept_link(const struct inspector *inspector, const struct cage *cage)
{
	for (unsigned number = 1; !cage->in_doubt && number <= inspector->config.port_count;
	     number++)
		if (inspector->ports[number].cage == cage && inspector->ports[number].is_up)
			return true;
	return false;
}

static void begin_port(struct inspector *inspector)
{
	struct inspected_port *port = &inspector->ports[inspector->port];
	struct cage *cage = port->cage;

	port->is_due = false;
	port->phy_is_due = port->is_up;
	if (!cage || !cage->is_due)
		return;
	if (!cage->cable || !has_kept_link(inspector, cage))
		cage->memo = (struct eeprom_memo){ 0 };
	inspector->reading = xcalloc(1, sizeof(*inspector->reading));
	inspector->reading->cage = cage;
	eeprom_resume(&inspector->reading->eeprom, &cage->memo);
	cage->in_doubt = false;
	cage->is_due = false;
}

static bool next_status(struct inspector *inspector, struct register_index *index, unsigned times)
{
	index->number = inspector->reading ? inspector->reading->cage->module : 0;
	return !times && inspector->reading;
}

static void take_status(struct inspector *inspector, unsigned module UNUSED, const uint8_t *data)
{
	if (data)
		pmaos_decode(data, &inspector->reading->status);
}

static bool next_budget(struct inspector *inspector, struct register_index *index, unsigned times)
{
	return next_status(inspector, index, times) && !inspector->reading->cage->asked_budget;
}

static void take_budget(struct inspector *inspector, unsigned module UNUSED, const uint8_t *data)
{
	inspector->reading->cage->asked_budget = data;
	if (data)
		inspector->reading->cage->budget_watts = mini_decode(data);
}

static bool next_range(struct inspector *inspector, struct register_index *index)
{
	const struct cage_reading *reading = inspector->reading;

	index->number = reading ? reading->cage->module : 0;
	return reading && reading->status.state != CAGE_EMPTY &&
	       eeprom_next(&reading->eeprom, &index->range);
}

static void take_range(struct inspector *inspector, const uint8_t *bytes, bool absent)
{
	struct cage_reading *reading = inspector->reading;

	if (inspector_was_refused_a_page(inspector))
		eeprom_refuse(&reading->eeprom);
	else
		eeprom_store(&reading->eeprom, bytes);
	inspector->inventory.has_read_a_module |= bytes != NULL;
	if (absent)
		reading->status.state = CAGE_EMPTY;
	else if (bytes && reading->status.state == CAGE_UNKNOWN)
		reading->status.state = CAGE_PLUGGED;
}

static bool next_mcia(struct inspector *inspector, struct register_index *index,
		      unsigned times UNUSED)
{
	return inspector->inventory.chip.has_registers && next_range(inspector, index);
}

static void take_mcia(struct inspector *inspector, unsigned module UNUSED, const uint8_t *data)
{
	bool absent = false;
	const uint8_t *bytes = data ? mcia_decode(data, &absent) : NULL;

	take_range(inspector, bytes, absent);
}

static bool next_cable_smp(struct inspector *inspector, struct register_index *index,
			   unsigned times UNUSED)
{
	return !inspector->inventory.chip.has_registers && next_range(inspector, index);
}

static void take_cable_smp(struct inspector *inspector, unsigned module UNUSED, const uint8_t *data)
{
	bool absent;
	const uint8_t *bytes = cable_smp_decode(data, inspector->status, &absent);

	take_range(inspector, bytes, absent);
}

/* The module is read once, for all the ports that share it. */
static void enter_cable(struct inspector *inspector, const struct cage_reading *reading)
{
	struct cage *cage = reading->cage;
	const struct cable *before = cage->cable;
	bool is_plugged = reading->status.state == CAGE_PLUGGED;
	struct cable cable = is_plugged && cage->memo.settled ? *before : cable_unknown();

	cable.state = reading->status.state;
	cable.fault = reading->status.fault;
	cable.device_budget_watts = cage->asked_budget ? cage->budget_watts : NAN;
	cable.cage = cage->module + 1;
	cable.stamp = inspector_stamp(inspector, inspector->config.settings->cable_interval);
	cage->memo =
		is_plugged ? eeprom_decode(&reading->eeprom, &cable) : (struct eeprom_memo){ 0 };
	for (unsigned number = 1; number <= inspector->config.port_count; number++) {
		const struct inspected_port *port = &inspector->ports[number];

		cable.lane_mask = port->lane_mask;
		if (port->cage == cage && port->record)
			cage->cable = ledger_port_cable(port->record, &cable);
	}
	shared_ref(cage->cable);
	shared_unref(before);
	shared_unref(cable.monitors);
}

static void end_port(struct inspector *inspector, bool complete)
{
	if (inspector->reading && complete)
		enter_cable(inspector, inspector->reading);
	free(inspector->reading);
	inspector->reading = NULL;
}

static const struct stage port_stages[] = {
	{ REG_PMAOS, 0, next_status, take_status },
	{ REG_MINI, 0, next_budget, take_budget },
	{ REG_MCIA, 0, next_mcia, take_mcia },
	{ CABLE_SMP, 0, next_cable_smp, take_cable_smp },
};

const struct round port_round = { port_stages, ARRAY_SIZE(port_stages), begin_port, end_port };
