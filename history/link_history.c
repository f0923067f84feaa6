#include "history/link_history.h"

#include "util/text.h"

/* RXRemotePhysicalErrors is not among them: it counts packets that an earlier link has damaged. */
static const struct port_history no_record;

const struct port *link_first_end(const struct reader *reader, const struct port *port)
{
	const struct port *peer = reader_peer(reader, port);

	if (!peer)
		return port;

	const struct chip_identity *near = &port->chip->identity;
	const struct chip_identity *far = &peer->chip->identity;

	if ((near->kind == CHIP_SWITCH) != (far->kind == CHIP_SWITCH))
		return near->kind == CHIP_SWITCH ? port : peer;
	return (near->guid != far->guid ? near->guid < far->guid : port->number < peer->number)
		       ? port
		       : peer;
}

struct link_history link_history_of(const struct reader *reader, const struct port *port,
				    const struct port_histories *histories)
{
	const struct port *first = link_first_end(reader, port);
	struct link_history link = { .ports = { first, first == port ? reader_peer(reader, port)
								     : port } };

	for (size_t i = 0; i < 2; i++) {
		const struct port *end = link.ports[i];

		if (end)
			link.ends[i] = history_find_port(histories->items, histories->count,
							 end->chip->identity.guid, end->number);
		if (!link.ends[i])
			link.ends[i] = &no_record;
	}
	return link;
}

uint64_t link_growth(const struct link_history *link, enum counter counter)
{
	return link->ends[0]->growth[counter] + link->ends[1]->growth[counter];
}

enum finding_kind counter_finding_kind(enum counter counter)
{
	return PHYSICAL_COUNTERS & COUNTER_BIT(counter) ? FINDING_ERRORS : FINDING_DISCARDS;
}

double counter_weight(enum counter counter, uint64_t growth)
{
	unsigned threshold = counter_descs[counter].threshold;
	bool each_counts =
		counter_finding_kind(counter) == FINDING_ERRORS || counter == COUNTER_TX_DISCARDS;

	return threshold && (each_counts || growth >= threshold) ? (double)growth / threshold : 0;
}

/* As in alarms: a port's name already says where in a director it is. */
const char *link_end_name(const struct port *port)
{
	const struct chassis *chassis = port->chip->module->chassis;

	return chassis->kind == CHASSIS_SWITCH || chassis->kind == CHASSIS_MODULAR
		       ? chassis->name
		       : port->chip->name;
}

void finding_set_link(struct finding *finding, const struct link_history *link)
{
	for (size_t i = 0; i < 2 && link->ports[i]; i++) {
		const struct port *port = link->ports[i];
		struct finding_end *end = i ? &finding->peer : &finding->at;

		end->guid = port->chip->identity.guid;
		end->port = port->number;
		text_copy(end->name, sizeof(end->name), link_end_name(port));
		finding_say(finding, "%s%s %s", i ? " to " : "", end->name, port->name);
	}
}

void finding_say_growth(struct finding *finding, const struct link_history *link,
			enum counter counter)
{
	const char *name = counter_descs[counter].name;

	for (size_t i = 0; i < 2; i++) {
		if (!link->ends[i]->growth[counter])
			continue;
		finding_say(finding, "%s%" PRIu64 "%s%s at %s", name ? "" : " and ",
			    link->ends[i]->growth[counter], name ? " " : "", name ? name : "",
			    link_end_name(link->ports[i]));
		name = NULL;
	}
}
