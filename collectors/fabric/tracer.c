#include "collectors/fabric/tracer.h"

#include "collectors/fabric/requests.h"
#include "util/bytes.h"

#define LIDS_IN_BLOCK 64
#define HIGHEST_LID_BYTE 6 /* LinearFDBTop, in SwitchInfo */

/* One number in the reply to an SMP. */
struct field {
	size_t offset, size;
	int value;
};

static void on_reply(void *context, const struct reply *reply)
{
	struct field *field = context;

	if (reply->kind == REPLY_DATA)
		field->value = (int)get_be(reply->data + field->offset, field->size);
}

static int read_field(struct node *node, uint16_t attribute, uint32_t modifier, struct field field)
{
	struct subnet *subnet = node->subnet;

	field.value = UNREAD_EXIT;
	subnet_submit(subnet, smp_to(node->endports, attribute, modifier), on_reply, &field);
	engine_run(subnet->engine);
	/* The request may still be waiting, and must not outlive field. */
	if (*subnet->stop)
		engine_cancel(subnet->engine, &node->target);
	return field.value;
}

/* A switch drops packets for a LID above its highest, whatever its table holds there. */
static int read_exit(struct node *node, uint16_t lid)
{
	int highest = read_field(node, ATTR_SWITCH_INFO, 0,
				 (struct field){ .offset = HIGHEST_LID_BYTE, .size = 2 });

	if (lid > highest)
		return highest == UNREAD_EXIT ? UNREAD_EXIT : NO_EXIT;
	return read_field(node, ATTR_FORWARDING_TABLE, lid / LIDS_IN_BLOCK,
			  (struct field){ .offset = lid % LIDS_IN_BLOCK, .size = 1 });
}

static struct endport *endport_at(const struct subnet *subnet, struct link_end end)
{
	struct node *node = map_get(&subnet->nodes_by_guid, end.guid);

	if (!node || node_is_switch(node))
		return node ? node->endports : NULL;
	return end.number && end.number <= node->identity.port_count
		       ? node_port(node, end.number)->endport
		       : NULL;
}

static bool has_passed(const struct path *path, const struct node *node)
{
	for (size_t i = 0; i < path->hop_count; i++)
		if (path->hops[i].guid == node->identity.guid)
			return true;
	return false;
}

static enum path_state follow(struct path *path, const struct endport *at, const struct endport *to,
			      exit_fn *exit_of)
{
	for (;;) {
		struct node *node = at->node;
		bool forwards = node_is_switch(node);

		path->stop = node->identity.guid;
		if (at == to)
			return PATH_ARRIVES;
		if (path->hop_count && !forwards)
			return PATH_WRONG_DEVICE;
		if (has_passed(path, node))
			return PATH_LOOP;
		if (path->hop_count == MAX_PATH_HOPS)
			return PATH_TOO_LONG;

		int number = forwards ? exit_of(node, path->lid) : at->first_port->number;

		if (number == UNREAD_EXIT)
			return PATH_UNRESPONSIVE;
		if (number > node->identity.port_count)
			return PATH_NO_ENTRY;
		if (!number)
			return PATH_WRONG_DEVICE;

		const struct node_port *port = node_port(node, number);

		path->hops[path->hop_count++] = (struct link_end){ path->stop, port->number };
		if (port->link.state != PORT_STATE_ACTIVE)
			return PATH_LINK_DOWN;
		if (!port->peer) {
			path->stop = 0;
			return PATH_UNRESPONSIVE;
		}
		at = port->peer->endport;
	}
}

void tracer_follow(const struct subnet *subnet, struct path *path, exit_fn *exit_of)
{
	const struct endport *from = endport_at(subnet, path->from);
	const struct endport *to = endport_at(subnet, path->to);

	path->lid = to ? to->info.lid : 0;
	path->state = from && to && lid_is_unicast(path->lid) ? follow(path, from, to, exit_of)
							      : PATH_NOT_TRACED;
}

void tracer_step(struct subnet *subnet)
{
	struct control *control = ledger_control(subnet->ledger);
	struct path path;

	if (!control ||
	    !paths_poll(control_paths(control), ledger_source(subnet->ledger), clock_now(), &path))
		return;
	tracer_follow(subnet, &path, read_exit);
	if (!*subnet->stop)
		paths_answer(control_paths(control), &path);
}
