#include "model/assemble/resolve_plan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/shared.h"
#include "util/text.h"

/* An adapter has no more ports than this, so a higher number is a switch's. */
#define MOST_ADAPTER_PORTS 2

struct namesakes {
	const struct chip_record **chips;
	size_t count;
};

struct resolution {
	const struct ledger *ledger;
	struct cabling_plan *plan;
	struct map by_name, by_short_name; /* struct namesakes */
	struct map successors;             /* chip records, by a former GUID */
	struct map rows_by_port;
};

/* One end of a row. */
struct planned_end {
	const struct port_record *port; /* NULL if the subnet has never shown it */
	const char *device, *port_text;
};

static uint64_t name_key(const char *name)
{
	char lower[NAME_SIZE];
	size_t length = 0;

	for (; name[length] && length < sizeof(lower); length++)
		lower[length] = (char)tolower((unsigned char)name[length]);
	return bytes_hash(lower, length);
}

static void file_under(struct map *index, const char *name, const struct chip_record *chip)
{
	struct namesakes *namesakes = map_get(index, name_key(name));

	if (!namesakes) {
		namesakes = xcalloc(1, sizeof(*namesakes));
		map_put(index, name_key(name), namesakes);
	}
	if (!namesakes->count || namesakes->chips[namesakes->count - 1] != chip)
		*ARRAY_APPEND(namesakes->chips, namesakes->count) = chip;
}

static void free_namesakes(void *namesakes)
{
	free(((struct namesakes *)namesakes)->chips);
	free(namesakes);
}

/* A device that has a successor leaves its name to that one. */
static void index_chip(struct resolution *resolution, const struct chip_record *chip)
{
	const struct chip_record *heir = chip->successor ? chip->successor : chip;
	const char *names[] = { chip->topo->name, chip->topo->module->chassis->name };
	char shorter[MOST_SHORT_NAMES][SHORT_NAME_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		file_under(&resolution->by_name, names[i], heir);
		for (size_t n = short_names(names[i], shorter); n-- > 0;)
			file_under(&resolution->by_short_name, shorter[n], heir);
	}
	file_under(&resolution->by_short_name, chip->identity.description, heir);
}

static uint64_t present_guid(const struct resolution *resolution, uint64_t guid)
{
	const struct chip_record *successor = map_get(&resolution->successors, guid);

	return successor ? successor->identity.guid : guid;
}

/* Returns how many ports fit, and one of them. Those of lost devices count only if no other does.
 */
static size_t find_port(const struct namesakes *namesakes, const char *device, const char *text,
			const struct port_record **found)
{
	size_t counts[2] = { 0 };

	for (size_t i = 0; i < namesakes->count; i++) {
		const struct chip_record *chip = namesakes->chips[i];
		bool is_lost = chip->status.lost_at;
		/* A number is that of a chip's port, so it cannot follow a director's name. */
		bool by_number = !chip->placement.slot_kind ||
				 strcasecmp(device, chip->topo->module->chassis->name) != 0;

		FOR_EACH_PORT(port, chip) {
			if (port == *found || !port_is_first_plane(port->topo) ||
			    !port_is_called(port->topo, &port->status, text, by_number))
				continue;
			if (!is_lost || !counts[false])
				*found = port;
			counts[is_lost]++;
		}
	}
	return counts[false] ? counts[false] : counts[true];
}

static bool refuse(struct resolution *resolution, char *why)
{
	*ARRAY_APPEND(resolution->plan->refusals, resolution->plan->refusal_count) = why;
	return false;
}

static bool resolve_end(struct resolution *resolution, const struct plan_row *row, unsigned which,
			struct planned_end *end)
{
	const char *device = row->devices[which];
	const struct namesakes *namesakes = map_get(&resolution->by_name, name_key(device));
	const struct chip_record *chip = NULL;
	uint64_t guid;

	*end = (struct planned_end){ NULL, device, row->ports[which] };
	if (!namesakes)
		namesakes = map_get(&resolution->by_short_name, name_key(device));
	if (!namesakes && text_to_guid(device, &guid))
		chip = map_get(&resolution->ledger->chips_by_guid, present_guid(resolution, guid));

	struct namesakes all = namesakes ? *namesakes : (struct namesakes){ &chip, chip != NULL };
	size_t count = find_port(&all, device, end->port_text, &end->port);

	if (count > 1)
		return refuse(resolution,
			      xasprintf("row %u: \"%s\", port \"%s\" could be any of %zu ports",
					row->line, device, end->port_text, count));
	/* A host may have an adapter, or an adapter a port, that has never been seen. */
	if (!count && all.count && all.chips[0]->identity.kind != CHIP_ADAPTER)
		return refuse(resolution, xasprintf("row %u: \"%s\" has no port \"%s\"", row->line,
						    device, end->port_text));
	return true;
}

static bool is_unused(struct resolution *resolution, const struct plan_row *row,
		      const struct planned_end *end)
{
	const struct plan_row *earlier =
		end->port ? map_get(&resolution->rows_by_port, (uintptr_t)end->port) : NULL;

	return !earlier ||
	       refuse(resolution, xasprintf("row %u: \"%s\", port \"%s\" is in row %u too",
					    row->line, end->device, end->port_text, earlier->line));
}

static struct link_end place_of(const struct planned_end *end)
{
	if (end->port)
		return (struct link_end){ end->port->chip->identity.guid, end->port->number };

	char *key = xasprintf("%s %s", end->device, end->port_text);
	struct link_end place = { guid_stand_in(key), 1 };

	free(key);
	return place;
}

static void add_direction(struct cabling_plan *plan, const struct plan_row *row,
			  const struct planned_end *near, const struct planned_end *far)
{
	struct planned_link link = { .number = place_of(near).number,
				     .far = place_of(far),
				     .lanes = row->lanes,
				     .speed = row->speed };
	uint64_t number;
	bool is_number = text_to_u64(far->port_text, 10, &number);

	if (far->port) {
		link.far_is_switch = far->port->chip->identity.kind == CHIP_SWITCH;
		text_copy(link.far_name, sizeof(link.far_name), far->port->chip->topo->name);
	} else {
		link.far_is_switch = is_number ? number > MOST_ADAPTER_PORTS
					       : isdigit((unsigned char)far->port_text[0]);
		text_copy(link.far_name, sizeof(link.far_name), far->device);
		text_format(link.far_port, sizeof(link.far_port), "%s%s", is_number ? "port " : "",
			    far->port_text);
	}
	cabling_plan_add(plan, place_of(near).guid, &link);
}

/* Until a host has named its adapter, nothing says whether that is the one that the row means. */
static void assume_unnamed_peer(const struct planned_end *near, struct planned_end *far)
{
	const struct port_record *peer = near->port ? near->port->peer : NULL;

	if (!far->port && peer && peer->chip->identity.kind == CHIP_ADAPTER &&
	    is_factory_name(peer->chip->topo->name))
		far->port = peer;
}

static void resolve_row(struct resolution *resolution, const struct plan_row *row)
{
	struct planned_end ends[2];

	if (!resolve_end(resolution, row, 0, &ends[0]) ||
	    !resolve_end(resolution, row, 1, &ends[1]))
		return;
	assume_unnamed_peer(&ends[0], &ends[1]);
	assume_unnamed_peer(&ends[1], &ends[0]);

	struct link_end near = place_of(&ends[0]), far = place_of(&ends[1]);
	const struct planned_link *mirror =
		cabling_plan_at(resolution->plan, near.guid, near.number);

	/* A plan may list each cable from both its ends. */
	if ((mirror && mirror->far.guid == far.guid && mirror->far.number == far.number) ||
	    !is_unused(resolution, row, &ends[0]) || !is_unused(resolution, row, &ends[1]))
		return;
	for (unsigned which = 0; which < 2; which++) {
		add_direction(resolution->plan, row, &ends[which], &ends[!which]);
		if (ends[which].port)
			map_put(&resolution->rows_by_port, (uintptr_t)ends[which].port,
				(void *)row);
	}
}

static void copy_node(struct resolution *resolution, const struct planned_node *node)
{
	for (size_t i = 0; i < node->count; i++) {
		struct planned_link link = node->links[i];

		link.far.guid = present_guid(resolution, link.far.guid);
		cabling_plan_add(resolution->plan, present_guid(resolution, node->guid), &link);
	}
}

static void release_plan(void *plan)
{
	cabling_plan_clear(plan);
}

void ledger_resolve_plan(struct ledger *ledger)
{
	const struct cabling_plan *given = ledger->settings.cabling_plan;
	size_t cursor = 0;

	if (!ledger->plan_is_stale && ledger->plan_lineages == ledger->lineages.hash)
		return;
	ledger->plan_is_stale = false;
	ledger->plan_lineages = ledger->lineages.hash;
	shared_unref(ledger->plan);
	ledger->plan = NULL;
	if (!given)
		return;

	struct resolution resolution = { ledger, .plan = shared_new(sizeof(*given), release_plan) };

	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];
		struct chip_record *heir = chip->successor ? chip->successor : chip;

		for (size_t n = 0; chip->inherited && n < MOST_FORMERS; n++)
			if (!map_get(&ledger->chips_by_guid, chip->inherited->formers[n]))
				map_put(&resolution.successors, chip->inherited->formers[n], heir);
		if (chip->successor)
			map_put(&resolution.successors, chip->identity.guid, heir);
		if (given->row_count && !chip->topo->is_aggregation_node)
			index_chip(&resolution, chip);
	}
	for (const struct planned_node *node; (node = map_next(&given->nodes, &cursor));)
		copy_node(&resolution, node);
	for (size_t i = 0; i < given->row_count; i++)
		resolve_row(&resolution, &given->rows[i]);
	map_clear(&resolution.by_name, free_namesakes);
	map_clear(&resolution.by_short_name, free_namesakes);
	map_clear(&resolution.successors, NULL);
	map_clear(&resolution.rows_by_port, NULL);
	ledger->plan = resolution.plan;
}
