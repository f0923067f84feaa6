#include "model/snapshot/pull_cost.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/text.h"

/* A switch in a depth-first search over the links that are up. The link by which the search came is
 * the only way to the subtree if nothing in the subtree leads to an earlier switch. */
struct subtree {
	const struct port *entry; /* NULL for a root */
	const struct subtree *root;
	size_t order;    /* from 1 */
	size_t earliest; /* the least order that the subtree has a link to */
	size_t hosts;
	size_t next_port;
};

struct link_count {
	unsigned up, all;
};

static bool is_up(const struct view *view, const struct port *port)
{
	const struct port_status *status = &view->ports[port - view->topology->ports];

	return status->link_stamp.at && link_is_up(&status->link);
}

static bool leads_to_switch(const struct port *port)
{
	return port->peer && port->peer->chip->identity.kind == CHIP_SWITCH;
}

static struct subtree *subtree_of(const struct pull_costs *costs, const struct chip *chip)
{
	return &costs->subtrees[chip - costs->view->topology->chips];
}

static void lower(size_t *least, size_t value)
{
	*least = value < *least ? value : *least;
}

/* Without recursion, since the search can be as deep as there are switches. */
static void search_from(struct pull_costs *costs, const struct chip *chip, size_t *order)
{
	struct subtree *root = subtree_of(costs, chip);

	*root = (struct subtree){ .root = root, .order = ++*order };
	root->earliest = root->order;
	for (struct subtree *here = root; here->entry || here->next_port < chip->port_count;
	     here = subtree_of(costs, chip)) {
		if (here->entry && here->next_port == chip->port_count) {
			chip = here->entry->peer->chip;
			subtree_of(costs, chip)->hosts += here->hosts;
			lower(&subtree_of(costs, chip)->earliest, here->earliest);
			continue;
		}

		const struct port *port = &chip->ports[here->next_port++];

		if (!port->peer || port == here->entry || !is_up(costs->view, port))
			continue;

		struct subtree *far = subtree_of(costs, port->peer->chip);

		if (!leads_to_switch(port)) {
			here->hosts += chip_is_host_adapter(port->peer->chip);
		} else if (far->order) {
			lower(&here->earliest, far->order);
		} else {
			*far = (struct subtree){ .entry = port->peer,
						 .root = root,
						 .order = ++*order };
			far->earliest = far->order;
			chip = port->peer->chip;
		}
	}
}

static size_t hosts_cut_off(struct pull_costs *costs, const struct port *port)
{
	const struct topology *topology = costs->view->topology;
	const struct port *ends[] = { port, port->peer };
	size_t order = 0;

	if (!costs->subtrees) {
		costs->subtrees = xcalloc(topology->chip_count, sizeof(*costs->subtrees));
		for (size_t i = 0; i < topology->chip_count; i++)
			if (topology->chips[i].identity.kind == CHIP_SWITCH &&
			    !costs->subtrees[i].order)
				search_from(costs, &topology->chips[i], &order);
	}
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		const struct subtree *behind = subtree_of(costs, ends[i]->chip);

		if (behind->entry != ends[i] || behind->earliest != behind->order)
			continue;

		/* The smaller side counts as cut off. */
		size_t hosts = behind->hosts;

		lower(&hosts, behind->root->hosts - behind->hosts);
		return hosts;
	}
	return 0;
}

static void count_host_links(struct pull_costs *costs)
{
	const struct topology *topology = costs->view->topology;

	for (const struct port *port = topology->ports;
	     port < topology->ports + topology->port_count; port++) {
		if (!port->peer || !chip_is_host_adapter(port->chip) || !port_is_first_plane(port))
			continue;

		uint64_t key = host_key(port->chip->name, port->chip->identity.guid);
		struct link_count *links = map_get(&costs->hosts, key);

		if (!links) {
			links = xcalloc(1, sizeof(*links));
			map_put(&costs->hosts, key, links);
		}
		links->all++;
		links->up += is_up(costs->view, port);
	}
}

static void describe_host(struct pull_costs *costs, const struct chip *adapter, char *text)
{
	if (!costs->hosts.count)
		count_host_links(costs);

	const struct link_count *links =
		map_get(&costs->hosts, host_key(adapter->name, adapter->identity.guid));

	if (links && links->up > 1)
		text_format(text, PULL_COST_SIZE, "leaves %.*s with %u of %u links",
			    (int)strcspn(adapter->name, " "), adapter->name, links->up - 1,
			    links->all);
	else
		text_format(text, PULL_COST_SIZE, "cuts off %s", adapter->name);
}

static void describe_switch(const struct view *view, const struct port *port, char *text)
{
	const struct chip *chip =
		port->peer->chip->tier < port->chip->tier ? port->peer->chip : port->chip;
	bool is_uplink = port->peer->chip->tier != port->chip->tier;
	struct link_count links = { 0 };

	for (const struct port *each = chip->ports; each < chip->ports + chip->port_count; each++) {
		if (!leads_to_switch(each) || (is_uplink && each->peer->chip->tier <= chip->tier))
			continue;
		links.all++;
		links.up += is_up(view, each);
	}
	text_format(text, PULL_COST_SIZE, "leaves %s with %u of %u %s", chip->name,
		    links.up ? links.up - 1 : 0, links.all,
		    is_uplink ? "uplinks" : "links to other switches");
}

void pull_cost_describe(struct pull_costs *costs, const struct port *port,
			char text[PULL_COST_SIZE])
{
	bool joins_switches = port->chip->identity.kind == CHIP_SWITCH && leads_to_switch(port);
	size_t hosts = joins_switches && is_up(costs->view, port) ? hosts_cut_off(costs, port) : 0;

	if (!is_up(costs->view, port))
		text_copy(text, PULL_COST_SIZE, "nothing: the link is down");
	else if (!port->peer)
		text[0] = '\0';
	else if (port->chip->identity.kind != CHIP_SWITCH)
		describe_host(costs, port->chip, text);
	else if (!leads_to_switch(port))
		describe_host(costs, port->peer->chip, text);
	else if (hosts)
		text_format(text, PULL_COST_SIZE, "cuts off %zu host%s", hosts,
			    hosts == 1 ? "" : "s");
	else
		describe_switch(costs->view, port, text);
}

void pull_costs_free(struct pull_costs *costs)
{
	free(costs->subtrees);
	map_clear(&costs->hosts, free);
}
