#include "model/snapshot/cabling.h"

#include <stdarg.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

void cabling_fault(struct cabling_faults *faults, const char *kind, const struct chip *chip,
		   const struct port *port, const char *format, ...)
{
	va_list arguments;

	if (faults->count++ >= faults->limit)
		return;
	va_start(arguments, format);

	char *text = xvasprintf(format, arguments);

	va_end(arguments);
	json_array_append_new(faults->list,
			      json_pack("{ss so so so ss}", "kind", kind, "device",
					json_text(chip ? chip->name : NULL), "guid",
					json_text(chip ? chip->id : NULL), "port",
					port ? json_integer(port->number) : json_null(), "text",
					text));
	free(text);
}

const char *cabling_place(const struct cabling_faults *faults, const struct port *port,
			  char text[PLACE_TEXT_SIZE])
{
	const struct chassis *chassis = port->chip->module->chassis;
	char title[PORT_NAME_SIZE];

	text_format(text, PLACE_TEXT_SIZE, "%s %s",
		    chassis->kind == CHASSIS_CARD ? port->chip->name : chassis->name,
		    reader_port_title(faults->reader, port, title));
	return text;
}

bool cabling_is_joined(const struct cabling_faults *faults, const struct port *port)
{
	const struct link *link = port ? reader_link(faults->reader, port) : NULL;

	return link && link_is_up(link) && port->peer && port_is_first_plane(port);
}

static const struct planned_link *plan_for(const struct view *view, const struct port *port)
{
	return cabling_plan_at(view->plan, port->chip->identity.guid, port->number);
}

static const struct port *port_at(const struct view *view, struct link_end end)
{
	const struct chip *chip = topology_chip(view->topology, end.guid);

	return chip ? chip_port(chip, end.number) : NULL;
}

/* NULL if nothing is planned, or the subnet has never shown that port. */
static const struct port *planned_peer(const struct view *view, const struct port *port)
{
	const struct planned_link *plan = plan_for(view, port);

	return plan ? port_at(view, plan->far) : NULL;
}

static const char *planned_place(const struct cabling_faults *faults,
				 const struct planned_link *plan, char text[PLACE_TEXT_SIZE])
{
	const struct port *port = port_at(faults->view, plan->far);
	char name[PORT_NAME_SIZE];

	if (port)
		return cabling_place(faults, port, text);
	text_format(text, PLACE_TEXT_SIZE, "%s %s", plan->far_name, planned_port_name(plan, name));
	return text;
}

#define PLANNED(faults, plan) planned_place(faults, plan, (char[PLACE_TEXT_SIZE]){ "" })

static void check_rate(struct cabling_faults *faults, const struct port *port,
		       const struct planned_link *plan)
{
	const struct link *link = reader_link(faults->reader, port);
	bool degraded;

	reader_degraded(faults->reader, port, &degraded);
	if (plan && plan->speed && !port->next_plane &&
	    link_is_slower(link, &(struct link){ .lanes = plan->lanes, .speed = plan->speed }))
		cabling_fault(faults, "slow", port->chip, port,
			      "%s to %s runs at %ux%s, not at %ux%s", PLACE(faults, port),
			      PLACE(faults, port->peer), link->lanes, speed_names[link->speed],
			      plan->lanes, speed_names[plan->speed]);
	else if (degraded)
		cabling_fault(faults, "slow", port->chip, port,
			      "%s to %s runs at %ux%s, below its rate", PLACE(faults, port),
			      PLACE(faults, port->peer), link->lanes, speed_names[link->speed]);
}

/* The port whose cable belongs in this one, if this one's belongs there. Or NULL. */
static const struct port *swapped_with(const struct cabling_faults *faults, const struct port *port)
{
	const struct port *other = planned_peer(faults->view, port->peer);

	return other && other != port && cabling_is_joined(faults, other) &&
			       other->peer == planned_peer(faults->view, port)
		       ? other
		       : NULL;
}

/* Either pair of plugs can be swapped back. The pair that is in one chassis is named, and else the
 * pair in switches. */
static void tell_swap(struct cabling_faults *faults, const struct port *a, const struct port *b)
{
	if (a->chip->module->chassis != b->chip->module->chassis &&
	    a->peer->chip->module->chassis == b->peer->chip->module->chassis) {
		a = a->peer;
		b = b->peer;
	}
	cabling_fault(faults, "swapped", a->chip, a,
		      "Swap the cables in %s and %s: they lead to %s and %s", PLACE(faults, a),
		      PLACE(faults, b), PLACE(faults, a->peer), PLACE(faults, b->peer));
}

static void check_link(struct cabling_faults *faults, const struct port *port, bool *is_told)
{
	const struct view *view = faults->view;
	const struct planned_link *near = plan_for(view, port), *far = plan_for(view, port->peer);
	const struct port *other = swapped_with(faults, port);

	if (other) {
		tell_swap(faults, port, other);
		is_told[other - view->topology->ports] = true;
		is_told[other->peer - view->topology->ports] = true;
	} else if (near && planned_peer(view, port) != port->peer) {
		cabling_fault(faults, "miswired", port->chip, port, "%s leads to %s, not to %s",
			      PLACE(faults, port), PLACE(faults, port->peer),
			      PLANNED(faults, near));
	} else if (far && planned_peer(view, port->peer) != port) {
		cabling_fault(faults, "miswired", port->chip, port, "%s leads to %s, not to %s",
			      PLACE(faults, port->peer), PLACE(faults, port), PLANNED(faults, far));
	} else if (view->plan && !near && !far && !port->is_internal && !port->peer->is_internal) {
		cabling_fault(faults, "extra", port->chip, port, "%s to %s is not in the plan",
			      PLACE(faults, port), PLACE(faults, port->peer));
	} else {
		check_rate(faults, port, near ? near : far);
	}
}

/* Each link is checked at its switch. */
static void check_links(struct cabling_faults *faults)
{
	const struct topology *topology = faults->view->topology;
	bool *is_told = xcalloc(topology->port_count + 1, sizeof(*is_told));

	for (size_t i = 0; i < topology->port_count; i++) {
		const struct port *port = &topology->ports[i];

		if (is_told[i] || !cabling_is_joined(faults, port) ||
		    (port->chip->identity.kind != CHIP_SWITCH &&
		     port->peer->chip->identity.kind == CHIP_SWITCH))
			continue;
		is_told[port->peer - topology->ports] = true;
		check_link(faults, port, is_told);
	}
	free(is_told);
}

/* A link with a cable at either end is right, or has been told as miswired. */
static void check_presence(struct cabling_faults *faults, uint64_t guid,
			   const struct planned_link *plan)
{
	const struct view *view = faults->view;
	const struct port *near = port_at(view, (struct link_end){ guid, plan->number });
	const struct port *far = port_at(view, plan->far);
	const struct planned_link *back =
		cabling_plan_at(view->plan, plan->far.guid, plan->far.number);
	bool is_second = !near != !far            ? !near
			 : guid != plan->far.guid ? guid > plan->far.guid
						  : plan->number > plan->far.number;

	if (cabling_is_joined(faults, near) || cabling_is_joined(faults, far) ||
	    (back && is_second) || (near && !port_is_first_plane(near)))
		return;
	cabling_fault(faults, "missing", near ? near->chip : NULL, near, "%s to %s has no link",
		      near   ? PLACE(faults, near)
		      : back ? PLANNED(faults, back)
			     : "A device that is not there",
		      PLANNED(faults, plan));
}

json_t *cabling_json(const struct reader *reader, const struct view *view, size_t limit)
{
	struct cabling_faults faults = { reader, view, json_array(), 0, limit };
	const struct cabling_plan *plan = view->plan;
	bool is_current = reader_view_is_collecting(reader, view);
	size_t cursor = 0;

	for (size_t i = 0; plan && i < plan->refusal_count; i++)
		cabling_fault(&faults, "refused", NULL, NULL, "%s", plan->refusals[i]);
	if (is_current)
		check_links(&faults);
	for (const struct planned_node *node;
	     is_current && plan && (node = map_next(&plan->nodes, &cursor));)
		for (size_t i = 0; i < node->count; i++)
			check_presence(&faults, node->guid, &node->links[i]);
	if (is_current && !plan)
		cabling_check_patterns(&faults);
	return json_pack("{ss sb so so}", "fabric", view->name, "has_plan", plan != NULL, "count",
			 is_current ? json_count(faults.count) : json_null(), "faults",
			 faults.list);
}
