/* The rounds that ask why one port's link dropped or is missing, and what its cage is called. Older
 * chips lack these registers, so a request that goes unanswered ends nothing but its own round. */
#include "collectors/mlx/inspection.h"

#include "collectors/mlx/link_registers.h"
#include "model/ledger/drops.h"

static struct inspected_port *current(struct inspector *inspector)
{
	return &inspector->ports[inspector->port];
}

/* Whether the reply being taken is data or a refusal, and from this chip. */
static bool is_answered(const struct inspector *inspector)
{
	return !inspector->lost_an_answer && !inspector->distrusted;
}

/* An empty cage that never had a link needs no explanation. */
static bool wants_obstacle(const struct inspector *inspector, const struct inspected_port *port)
{
	const struct cable *cable = port->cage ? port->cage->cable : NULL;

	return !port->is_up && inspector->started_at >= port->obstacle_due &&
	       (port->has_obstacle || ledger_port_was_up(port->record) ||
		(cable && cable->state == CAGE_PLUGGED));
}

bool inspector_wants_reason(const struct inspector *inspector, const struct inspected_port *port)
{
	return port->record && (ledger_port_wants_drop(port->record) ||
				(!inspector->only_drops && wants_obstacle(inspector, port)));
}

static bool next_drop(struct inspector *inspector, struct register_index *index, unsigned times)
{
	struct inspected_port *port = current(inspector);

	index->number = inspector->port;
	if (times || !ledger_port_wants_drop(port->record))
		return false;
	inspector->drop_noticed_at = ledger_port_ask_drop(port->record);
	return true;
}

static void take_drop(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	struct port_record *record = current(inspector)->record;
	struct link_drop drop;

	if (!is_answered(inspector))
		return;
	if (data)
		pddr_decode_drop(data, &drop);
	ledger_port_drop(record, inspector->drop_noticed_at, data ? &drop : NULL);
	inspector->drop_noticed_at = 0;
}

static bool next_obstacle(struct inspector *inspector, struct register_index *index, unsigned times)
{
	index->number = inspector->port;
	return !times && is_answered(inspector) && wants_obstacle(inspector, current(inspector));
}

/* The firmware takes a while to make up its mind. So a port is asked again after as long as it has
 * been without a link, until that is the pace of a suspect link. */
static void take_obstacle(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	struct inspected_port *port = current(inspector);
	msec_t longest = inspector_suspect_interval(inspector);
	msec_t age = inspector->now - port->changed_at;
	struct link_obstacle obstacle = { .code = data ? pddr_decode_obstacle(data) : 0 };

	if (!is_answered(inspector))
		return;
	port->obstacle_due = inspector->now + 1 + (data && age < longest ? age : longest);
	/* Firmware that does not fill this page gives 0, which otherwise means "nothing wrong". */
	if (obstacle.code && !port->is_up)
		obstacle.stamp =
			inspector_stamp(inspector, inspector->config.settings->cable_interval);
	port->has_obstacle =
		obstacle.stamp.at && obstacle_reason(&obstacle).cause != CAUSE_UNPLUGGED;
	ledger_port_obstacle(port->record, &obstacle);
}

static void end_reason(struct inspector *inspector, bool complete UNUSED)
{
	if (inspector->drop_noticed_at)
		ledger_port_drop_unanswered(current(inspector)->record);
	inspector->drop_noticed_at = 0;
}

static const struct stage reason_stages[] = {
	{ REG_PDDR, PDDR_LAST_DROP, next_drop, take_drop },
	{ REG_PDDR, PDDR_OBSTACLE, next_obstacle, take_obstacle },
};

const struct round reason_round = { reason_stages, ARRAY_SIZE(reason_stages), NULL, end_reason };

static bool next_label(struct inspector *inspector, struct register_index *index, unsigned times)
{
	index->number = current(inspector)->local_port;
	return !times;
}

static void take_label(struct inspector *inspector, unsigned local_port UNUSED, const uint8_t *data)
{
	struct inspected_port *port = current(inspector);
	char label[PORT_LABEL_SIZE] = "";

	/* The labels that are missing wait for the next pass over the cables. */
	if (!is_answered(inspector)) {
		for (unsigned number = 1; number <= inspector->config.port_count; number++)
			inspector->ports[number].label_is_due = false;
		return;
	}
	if (data)
		pllp_decode(data, label);
	port->has_label = data;
	port->label_is_due = false;
	ledger_port_label(port->record, label);
}

static const struct stage label_stages[] = { { REG_PLLP, 0, next_label, take_label } };

const struct round label_round = { label_stages, ARRAY_SIZE(label_stages), NULL, NULL };
