/* Enters a run in the ledger, as a sweep would have at the run's time. */
#include "collectors/ibdiagnet/run.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/log.h"

/* A switch keeps its address in port 0, for all its ports. */
static void enter_identity(struct port_record *record, const struct run_node *node,
			   const struct run_port *port)
{
	const struct run_port *endport =
		node->identity.kind == CHIP_SWITCH ? node->slots[0].port : port;
	struct port_identity identity = endport ? endport->identity : (struct port_identity){ 0 };

	identity.layer = LAYER_INFINIBAND;
	identity.ability = port ? port->identity.ability : (struct link_ability){ 0 };
	ledger_port_identity(record, &identity);
}

static void enter_counters(struct port_record *record, const struct run_port *port,
			   struct stamp stamp)
{
	struct counter_sample narrow = { .known = port->has_narrow };

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		narrow.raw[c] = port->narrow_errors[c];
	if (narrow.known)
		ledger_port_narrow_errors(record, &narrow, stamp);
	for (enum counter_group group = 0; group < COUNTER_GROUP_COUNT; group++) {
		const char *impossible =
			ledger_port_counters(record, group, &port->counters, stamp);

		if (impossible)
			log_warning("fabric",
				    GUID_FORMAT " port %u: ignoring a value of %s that its link "
						"could not have carried",
				    port->node->identity.guid, port->number, impossible);
	}
}

static void enter_port(struct port_record *record, const struct run_node *node,
		       const struct run_slot *slot, struct stamp stamp)
{
	const struct run_port *port = slot->port;

	enter_identity(record, node, port);
	/* ibdiagnet lists no port that is down. */
	ledger_port_link(record, port ? &port->link : &(struct link){ .state = PORT_STATE_DOWN },
			 stamp);
	ledger_port_neighbor_unresponsive(record, port && link_is_up(&port->link) && !port->peer);
	ledger_port_label(record, slot->label);
	ledger_port_fec(record, port ? port->fec : FEC_UNKNOWN);
	if (slot->cable) {
		slot->cable->stamp = stamp;
		if (!slot->cable->cage)
			slot->cable->cage = slot->cage ? slot->cage : slot - node->slots;
		ledger_port_cable(record, slot->cable);
	}
	if (port && port->has_error_rates) {
		slot->port->error_rates.stamp = stamp;
		ledger_port_error_rates(record, &port->error_rates);
	}
}

static void enter_node(struct chip_record *chip, struct run_node *node, struct stamp stamp)
{
	ledger_chip_seen(chip, stamp.at);
	if (node->tick >= 0)
		ledger_chip_wait_tick(chip, node->tick);
	if (node->equipment) {
		node->equipment->stamp = stamp;
		node->equipment->booted_at =
			node->uptime && node->uptime < stamp.at ? stamp.at - node->uptime : 0;
		equipment_trim(node->equipment, NULL);
		ledger_chip_equipment(chip, node->equipment);
	}
	/* An adapter's other ports may be on another subnet. */
	for (unsigned number = 1; number <= node->identity.port_count; number++)
		if (node->slots[number].port || node->identity.kind == CHIP_SWITCH)
			enter_port(ledger_port(chip, number), node, &node->slots[number], stamp);
}

/* Counters come after links, because a new link drops the errors of the old one. */
static void enter_links(const struct run_node *node, const struct map *chips, struct stamp stamp)
{
	struct chip_record *chip = map_get(chips, node->identity.guid);

	for (unsigned number = 1; number <= node->identity.port_count; number++) {
		const struct run_port *port = node->slots[number].port;
		const struct run_port *peer = port ? port->peer : NULL;

		if (peer)
			ledger_connect(ledger_port(chip, number),
				       ledger_port(map_get(chips, peer->node->identity.guid),
						   peer->number));
		if (port && port->counters.known)
			enter_counters(ledger_port(chip, number), port, stamp);
	}
}

void run_enter(struct run *run, struct ledger *ledger)
{
	struct stamp stamp = ledger_begin_dump(ledger, run->date);
	struct map chips = { 0 };
	size_t cursor = 0;

	for (size_t i = 0; i < run->node_count; i++) {
		struct chip_record *chip = ledger_hold_chip(ledger, &run->nodes[i]->identity);

		map_put(&chips, run->nodes[i]->identity.guid, chip);
		enter_node(chip, run->nodes[i], stamp);
	}
	for (size_t i = 0; i < run->node_count; i++)
		enter_links(run->nodes[i], &chips, stamp);
	if (run->manager.port_guid) {
		run->manager.stamp = stamp;
		ledger_set_manager(ledger, &run->manager);
	}
	ledger_end_dump(ledger, run->lists_managers);
	for (struct chip_record *chip; (chip = map_next(&chips, &cursor));)
		ledger_release_chip(chip);
	map_clear(&chips, NULL);
}
