/* The map: a box for each switch or director, with its hosts counted in it, and a line for each
 * pair of boxes that are cabled. A large fabric's switches share boxes, so the size is bounded. */
#include <stdlib.h>
#include <string.h>

#include "model/snapshot/congestion_reader.h"
#include "util/alloc.h"
#include "util/text.h"
#include "web/status_parts.h"

#define MOST_SINGLE_BOXES 128
#define GROUPS 40 /* about, when there are more switches than that */
/* With more lines than this, only those are listed that are faulty or busy. */
#define MOST_PLAIN_LINES 300
#define BUSY_PERCENT 75

struct box {
	const struct chassis *first, *last; /* the same, unless it is a group */
	size_t index, group, switches, hosts, hosts_down;
	unsigned tier;
	enum health health;
	float load; /* of its busiest port */
	bool has_root;
};

struct line {
	size_t from, to, cables;
	enum health health;
	float load;
	bool has_root;
	const struct port *worst;
};

struct drawing {
	const struct reader *reader;
	struct box *boxes;
	size_t box_count;
	struct map boxes_by_guid, lines;
	struct map roots; /* their ports, by address */
};

/* A director stands at the tier of its lowest chip. */
static unsigned tier_of(const struct chassis *chassis)
{
	unsigned tier = UINT8_MAX;

	for (size_t i = 0; i < chassis->port_count; i++)
		if (chassis->ports[i]->chip->tier && chassis->ports[i]->chip->tier < tier)
			tier = chassis->ports[i]->chip->tier;
	return tier;
}

static int compare_boxes(const void *left, const void *right)
{
	const struct box *a = left, *b = right;
	int order = a->tier != b->tier ? COMPARE(a->tier, b->tier)
				       : strverscmp(a->first->name, b->first->name);

	return order ? order : COMPARE(a->first->guid, b->first->guid);
}

/* Unknown is worse than OK here: a box must not look well for lack of readings. */
static bool is_worse(enum health a, enum health b)
{
	static const int ranks[HEALTH_COUNT] = {
		[HEALTH_OK] = 0, [HEALTH_UNKNOWN] = 1, [HEALTH_WARNING] = 2, [HEALTH_CRITICAL] = 3
	};

	return ranks[a] > ranks[b];
}

/* A group is a run of one tier's switches, by name. Directors, and the switches of the
 * group `open`, get a box each. */
static void make_boxes(struct drawing *drawing, uint64_t open)
{
	const struct fleet *fleet = drawing->reader->snapshot->fleet;
	struct box *singles = NULL, *box = NULL;
	size_t count = 0, group = 0, members = 0;

	for (size_t i = 0; i < fleet->chassis_count; i++)
		if (chassis_is_switch(fleet->chassis[i]))
			*ARRAY_APPEND(singles, count) =
				(struct box){ .first = fleet->chassis[i],
					      .tier = tier_of(fleet->chassis[i]) };
	array_sort(singles, count, sizeof(*singles), compare_boxes);
	drawing->boxes = xcalloc(count + 1, sizeof(*drawing->boxes));

	size_t group_size = count > MOST_SINGLE_BOXES ? count / GROUPS : 1;

	for (const struct box *single = singles; single < singles + count; single++, members++) {
		enum health health = reader_chassis_health_rollup(drawing->reader, single->first);

		if (!box || box->tier != single->tier || members == group_size ||
		    box->last->kind == CHASSIS_MODULAR || single->first->kind == CHASSIS_MODULAR) {
			group++;
			members = 0;
		}
		if (!members || group == open) {
			box = &drawing->boxes[drawing->box_count];
			*box = *single;
			box->index = drawing->box_count++;
			box->group = group;
			box->health = health;
			box->load = NAN;
		}
		box->last = single->first;
		box->switches++;
		box->health = is_worse(health, box->health) ? health : box->health;
		map_put(&drawing->boxes_by_guid, single->first->guid, box);
	}
	free(singles);
}

static void find_roots(struct drawing *drawing)
{
	const struct snapshot *snapshot = drawing->reader->snapshot;

	for (size_t i = 0; i < snapshot->fabric_count; i++) {
		const struct view *view = snapshot->fabrics[i];
		const struct congestion *congestion = reader_congestion(drawing->reader, view);

		for (size_t r = 0; congestion && r < congestion->root_count; r++) {
			struct link_end end = congestion->roots[r].at.end;

			map_put(&drawing->roots,
				(uintptr_t)chip_port(topology_chip(view->topology, end.guid),
						     end.number),
				drawing);
		}
	}
}

static void add_cable(struct drawing *drawing, const struct port *port, struct line cable)
{
	uint64_t key = (uint64_t)cable.from << 32 | cable.to;
	struct line *line = map_get(&drawing->lines, key);

	if (!line) {
		line = memcpy(xcalloc(1, sizeof(*line)), &cable, sizeof(cable));
		map_put(&drawing->lines, key, line);
	}
	if (!line->worst || is_worse(cable.health, line->health) ||
	    (cable.health == line->health && !line->has_root &&
	     (cable.has_root || cable.load > line->load))) {
		line->worst = port;
		line->health = cable.health;
	}
	line->cables++;
	line->load = fmaxf(line->load, cable.load);
	line->has_root |= cable.has_root;
}

static void add_port(struct drawing *drawing, struct box *box, const struct port *port)
{
	const struct reader *reader = drawing->reader;
	const struct port *peer = port->peer;
	const struct box *far = map_get(&drawing->boxes_by_guid, peer->chip->module->chassis->guid);
	bool is_down = reader_port_condition(reader, port) == PORT_DOWN;
	bool is_root = map_get(&drawing->roots, (uintptr_t)port);
	float load = fmaxf(reader_utilization(reader, port, DIRECTION_TX),
			   reader_utilization(reader, port, DIRECTION_RX));

	box->has_root |= is_root;
	box->load = fmaxf(box->load, load);
	if (!port_is_first_plane(port))
		return;
	box->hosts += chip_is_host_adapter(peer->chip);
	box->hosts_down += chip_is_host_adapter(peer->chip) && is_down;
	if (far && box->index < far->index)
		add_cable(drawing, port,
			  (struct line){ .from = box->index,
					 .to = far->index,
					 .load = load,
					 .health = is_down || reader_port_condition(reader, peer) ==
									   PORT_DOWN
							   ? HEALTH_CRITICAL
							   : reader_port_health(reader, port),
					 .has_root = is_root ||
						     map_get(&drawing->roots, (uintptr_t)peer) });
}

static void describe_box(json_t *object, const struct box *box)
{
	set_device_id(object, "id", box->first);
	set_text(object, "name", box->first->shares_name ? box->first->context : box->first->name);
	if (box->switches > 1) {
		set_text(object, "lastName", box->last->name);
		set_count(object, "group", box->group);
	}
	set_count(object, "switches", box->switches);
	set_count(object, "tier", box->tier == UINT8_MAX ? 0 : box->tier);
	set_count(object, "hosts", box->hosts);
	set_count(object, "hostsDown", box->hosts_down);
	set_text(object, "health", health_names[box->health]);
	set_real(object, "load", box->load);
	set_flag(object, "hasRoot", box->has_root);
}

static void describe_line(json_t *object, const struct line *line)
{
	set_count(object, "from", line->from);
	set_count(object, "to", line->to);
	set_count(object, "cables", line->cables);
	set_text(object, "health", health_names[line->health]);
	set_real(object, "load", line->load);
	set_flag(object, "hasRoot", line->has_root);
	set_text(object, "guid", line->worst->chip->id);
	set_count(object, "port", line->worst->number);
}

json_t *status_map(const struct reader *reader, const struct http_request *request)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	struct drawing drawing = { .reader = reader };
	json_t *map = json_object();
	json_t *boxes = set_array(map, "boxes");
	json_t *lines = set_array(map, "lines");
	size_t cursor = 0;

	make_boxes(&drawing, status_number(request, "group"));
	find_roots(&drawing);
	for (size_t i = 0; i < fleet->port_count; i++) {
		const struct port *port = fleet->ports[i];
		struct box *box =
			map_get(&drawing.boxes_by_guid, port->chip->module->chassis->guid);

		if (box && port->peer)
			add_port(&drawing, box, port);
	}
	for (size_t i = 0; i < drawing.box_count; i++)
		describe_box(append_object(boxes), &drawing.boxes[i]);
	for (const struct line *line; (line = map_next(&drawing.lines, &cursor));)
		if (drawing.lines.count <= MOST_PLAIN_LINES || line->health > HEALTH_OK ||
		    line->has_root || line->load >= BUSY_PERCENT)
			describe_line(append_object(lines), line);
	set_count(map, "lineCount", drawing.lines.count);
	map_clear(&drawing.lines, free);
	map_clear(&drawing.boxes_by_guid, NULL);
	map_clear(&drawing.roots, NULL);
	free(drawing.boxes);
	return map;
}
