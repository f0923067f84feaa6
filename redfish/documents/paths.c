#include "redfish/documents/paths.h"

#include "model/snapshot/alarm_index.h"
#include "redfish/common/alarm_event.h"
#include "redfish/common/status.h"
#include "redfish/documents/congestion.h"
#include "util/text.h"

/* Each text follows the name of the device at which the path stops. */
static const struct {
	const char *name;
	const char *text;
} states[PATH_STATE_COUNT] = {
	[PATH_ASKED] = { "Tracing", NULL },
	[PATH_ARRIVES] = { "Arrives", "is reached" },
	[PATH_NO_ENTRY] = { "NoEntry", "has no forwarding entry for the destination" },
	[PATH_LOOP] = { "Loop", "is reached a second time, so the route is a loop" },
	[PATH_UNRESPONSIVE] = { "Unresponsive",
				"does not answer, so the route is not known from there on" },
	[PATH_WRONG_DEVICE] = { "WrongDevice",
				"gets the packets, at a port that is not the destination" },
	[PATH_LINK_DOWN] = { "LinkDown", "sends the packets to a link that is not active" },
	[PATH_TOO_LONG] = { "TooLong", "is 64 links from the source, and not the destination" },
	[PATH_NOT_TRACED] = { "NotTraced", NULL },
};

static bool is_switch(const struct chip *chip)
{
	return chip->identity.kind == CHIP_SWITCH;
}

/* Chooses an adapter's first port that has a LID on this subnet. */
static bool choose_port(const struct reader *reader, const struct view *view, struct link_end *end)
{
	const struct chip *chip = topology_chip(view->topology, end->guid);

	if (!chip || reader_reachability(reader, chip) != REACH_REACHABLE)
		return false;
	for (const struct port *port = chip->ports; port < chip->ports + chip->port_count; port++) {
		if ((!end->number || end->number == port->number) && reader_lid(reader, port) &&
		    reader_port_condition(reader, port) == PORT_UP) {
			end->number = is_switch(chip) ? 0 : port->number;
			return true;
		}
	}
	return false;
}

const struct view *path_choose(const struct reader *reader, struct path *path, struct error *error)
{
	const struct snapshot *snapshot = reader->snapshot;
	bool reaches_from = false;
	bool reaches_to = false;
	bool is_in_dump = false;

	for (size_t i = 0; i < snapshot->fabric_count; i++) {
		const struct view *view = snapshot->fabrics[i];
		struct link_end from = path->from;
		struct link_end to = path->to;

		if (view_is_dump(view)) {
			is_in_dump |= topology_chip(view->topology, from.guid) != NULL;
			continue;
		}

		bool has_from = choose_port(reader, view, &from);
		bool has_to = choose_port(reader, view, &to);

		if (has_from && has_to) {
			*path = (struct path){ .source = view->source, .from = from, .to = to };
			return view;
		}
		reaches_from |= has_from;
		reaches_to |= has_to;
	}
	if (is_in_dump && !reaches_from)
		error_format(error, "this subnet is read from an ibdiagnet dump, so ibmond sends "
				    "no MADs and cannot read routes");
	else if (reaches_from && reaches_to)
		error_format(error, "the two are on different subnets");
	else
		error_format(error, "no sweep reaches an active port of the %s",
			     reaches_from ? "destination" : "source");
	return NULL;
}

/* The totals of the error counters that are not 0; null if none is known. */
static json_t *errors_of(const struct reader *reader, const struct port *port)
{
	json_t *errors = NULL;

	for (enum counter c = 0; port && c < COUNTER_COUNT; c++) {
		uint64_t total;

		if (counter_descs[c].class != COUNTS_ERRORS ||
		    counter_descs[c].group != COUNTERS_MAIN ||
		    !reader_counter(reader, port, c, &total))
			continue;
		if (!errors)
			errors = json_object();
		if (total)
			put(errors, counter_descs[c].name, json_count(total));
	}
	return errors ? errors : json_null();
}

/* At this port, or about its chip or chassis as a whole. */
static bool is_at(const struct alarm_place *place, const struct port *port)
{
	FOR_EACH_PLANE(plane, port) {
		const struct chip *chip = plane->chip;

		if (place->guid &&
		    (place->chip_kind ? place->guid == chip->identity.guid &&
						(!place->port || place->port == plane->number)
				      : place->guid == chip->module->chassis->guid))
			return true;
	}
	return false;
}

static bool is_on_hop(const void *context, const struct alarm *alarm)
{
	const struct port *port = context;

	return is_at(&alarm->at, port) || is_at(&alarm->at, port->peer);
}

static int worst_first(const void *left, const void *right)
{
	const struct alarm *a = *(const struct alarm *const *)left;
	const struct alarm *b = *(const struct alarm *const *)right;

	return a->severity != b->severity ? COMPARE(b->severity, a->severity)
					  : COMPARE(a->id, b->id);
}

static json_t *alarms_of(const struct reader *reader, const struct port *port)
{
	struct alarm_list alarms = { 0 };
	json_t *list = json_array();

	alarm_list_add_in(&alarms, reader->snapshot, port->chip->module->chassis, ANY_PORT);
	if (port->peer)
		alarm_list_add_in(&alarms, reader->snapshot, port->peer->chip->module->chassis,
				  ANY_PORT);
	alarm_list_keep(&alarms, is_on_hop, port, worst_first);
	for (size_t i = 0; i < alarms.count; i++) {
		const struct alarm *alarm = alarms.items[i];

		json_array_append_new(list,
				      json_pack("{s:o, s:s, s:o, s:b, s:o}", "AlarmId",
						json_sprintf(ALARM_ID_FORMAT, alarm->id), "Alarm",
						alarm_descs[alarm->kind].name, "Severity",
						value_health(alarm->severity), "Silenced",
						alarm->silenced, "Text", json_text(alarm->text)));
	}
	free(alarms.items);
	return list;
}

static json_t *hop_object(const struct reader *reader, const struct port *port)
{
	json_t *hop = sender_object(reader, port);
	const struct link *link = reader_link(reader, port);
	uint64_t rate = link ? link_data_rate(link->lanes, link->speed) : 0;

	put(hop, "DataRateGbps", value_decimal(rate ? (double)rate / 1e9 : NAN));
	put(hop, "Errors", errors_of(reader, port));
	put(hop, "PeerErrors", errors_of(reader, port->peer));
	put(hop, "Alarms", alarms_of(reader, port));
	return hop;
}

json_t *path_payload(const struct reader *reader, const struct path *path)
{
	const struct view *view = reader->snapshot->views[path->source];
	const struct chip *stop = view ? topology_chip(view->topology, path->stop) : NULL;
	enum path_state state = view ? path->state : PATH_NOT_TRACED;
	json_t *hops = json_array();

	for (size_t i = 0; view && i < path->hop_count; i++) {
		const struct chip *chip = topology_chip(view->topology, path->hops[i].guid);
		const struct port *port = chip ? chip_port(chip, path->hops[i].number) : NULL;

		/* It has been forgotten since. */
		if (!port) {
			state = PATH_NOT_TRACED;
			break;
		}
		json_array_append_new(hops, hop_object(reader, port));
		if (!path->stop)
			stop = port->peer ? port->peer->chip : NULL;
	}

	json_t *payload = value_object("State", json_string(states[state].name));

	if (states[state].text)
		put(payload, "Text",
		    json_sprintf("%s %s", stop ? stop->name : "the next device",
				 states[state].text));
	else
		put(payload, "Text",
		    json_text(state == PATH_ASKED
				      ? NULL
				      : "a device on the path was lost, or the subnet is "
					"not being swept"));
	put(payload, "DestinationLID", value_positive(path->lid));
	put(payload, "Note",
	    json_string(
		    "This is the route in the linear forwarding tables. Adaptive routing may use "
		    "others."));
	put(payload, "Hops", hops);
	return payload;
}
