#include "collectors/fabric/recorder.h"

#include <string.h>

#include "collectors/fabric/requests.h"
#include "model/control/dump.h"
#include "model/ledger/ledger.h"
#include "util/bytes.h"

#define KEY_SIZE 8
#define HEADER_ATTRIBUTE 16
#define HEADER_KEY 24
#define SMP_DATA 64

_Static_assert(DUMP_REPLY_SIZE == MAD_SIZE, "a dump holds whole MADs");

static const struct {
	uint16_t attribute;
	size_t offset;
} keys_in_smps[] = {
	{ ATTR_PORT_INFO, SMP_DATA },   /* M_Key */
	{ ATTR_SM_INFO, SMP_DATA + 8 }, /* SM_Key */
};

static struct dump *dump_of(const struct subnet *subnet)
{
	struct control *control = ledger_control(subnet->ledger);

	return control ? control_dump(control) : NULL;
}

/* A faulty reply may hold another attribute than was asked for, or be labelled as another. */
static void blank_keys(struct dump_reply *reply)
{
	memset(reply->bytes + HEADER_KEY, 0, KEY_SIZE);
	for (size_t i = 0; reply->question.class == CLASS_DIRECTED && i < ARRAY_SIZE(keys_in_smps);
	     i++)
		if (reply->question.attribute == keys_in_smps[i].attribute ||
		    get_be(reply->bytes + HEADER_ATTRIBUTE, 2) == keys_in_smps[i].attribute)
			memset(reply->bytes + keys_in_smps[i].offset, 0, KEY_SIZE);
}

static void record(void *context, const struct mad_query *query, const uint8_t *mad, size_t length)
{
	struct node *node = context;
	const struct eeprom_range *range = &query->index.range;
	struct dump_reply reply = {
		.question = { query->class, query->attribute, query->modifier, query->port,
			      query->index.number,
			      (uint32_t)query->index.page << 24 |
				      (uint32_t)(range->page << 16 | range->offset << 8 |
						 range->length) },
		.length = length < MAD_SIZE ? length : MAD_SIZE,
	};

	if (query->clear_bits)
		return;
	memcpy(reply.bytes, mad, reply.length);
	blank_keys(&reply);
	if (!dump_record(dump_of(node->subnet), node->identity.guid, &reply))
		node->target.tap = NULL;
}

static void ignore(void *context UNUSED, const struct reply *reply UNUSED)
{
}

static void ask(struct subnet *subnet, struct request request)
{
	subnet_submit(subnet, request, ignore, NULL);
}

/* A sweep reads some of these seldom, and each link at one end only, so ask for them all. */
static void ask_endport(struct subnet *subnet, struct endport *endport)
{
	bool has_counters = counters_may_be_asked(endport);

	ask(subnet, smp_to(endport, ATTR_NODE_INFO, 0));
	ask(subnet, smp_to(endport, ATTR_NODE_DESCRIPTION, 0));
	if (node_is_switch(endport->node))
		ask(subnet, smp_to(endport, ATTR_PORT_INFO, 0));
	if (has_counters) {
		ask(subnet, perf_to(endport, ATTR_CLASS_PORT_INFO, 0));
		ask(subnet, perf_to(endport, PERF_SAMPLES_CONTROL, endport->first_port->number));
	}
	for (const struct node_port *port = endport->first_port; port <= endport->last_port;
	     port++) {
		ask(subnet, smp_to(endport, ATTR_PORT_INFO, port->number));
		if (has_counters)
			ask(subnet, perf_to(endport, PERF_PORT_COUNTERS, port->number));
		if (has_counters && endport->has_wide)
			ask(subnet, perf_to(endport, PERF_PORT_COUNTERS_EXTENDED, port->number));
	}
}

static void begin(struct subnet *subnet, struct node *node)
{
	node->target.tap = record;
	node->target.tap_context = node;
	for (size_t e = 0; e < node->endport_count; e++)
		if (endport_is_reached(&node->endports[e]))
			ask_endport(subnet, &node->endports[e]);
	engine_run(subnet->engine);
	/* Makes the inspector read every register again, including those that were refused. */
	if (node->inspector)
		inspector_distrust(node->inspector);
}

void recorder_step(struct subnet *subnet)
{
	struct dump *dump = dump_of(subnet);
	uint64_t guid = 0;
	enum dump_state state = dump ? dump_poll(dump, clock_now(), &guid) : DUMP_NONE;
	struct node *node = map_get(&subnet->nodes_by_guid, guid);

	if ((state != DUMP_ASKED && state != DUMP_RECORDING) || !node ||
	    (node->inspector && inspector_is_in_round(node->inspector)))
		return;
	/* A node that was lost and found again has lost its tap. */
	if (state == DUMP_ASKED || !node->target.tap) {
		dump_advance(dump, guid, DUMP_RECORDING);
		begin(subnet, node);
	} else if (!node->inspector || !inspector_is_distrusted(node->inspector)) {
		dump_advance(dump, guid, DUMP_COMPLETE);
		node->target.tap = NULL;
	}
}
