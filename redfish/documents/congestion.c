#include "redfish/documents/congestion.h"

#include "model/snapshot/congestion_reader.h"
#include "redfish/common/alarm_event.h"

/* For each source. Its roots share the victims equally. */
#define MOST_ROOTS 256
#define MOST_VICTIMS 2048

static const char *const root_cause_names[ROOT_CAUSE_COUNT] = {
	[ROOT_UNKNOWN] = "Unknown",
	[ROOT_SLOW_RECEIVER] = "SlowReceiver",
	[ROOT_MANY_SENDERS] = "ManySenders",
	[ROOT_FULL_LINK] = "FullLink",
	[ROOT_DEGRADED_LINK] = "DegradedLink",
	[ROOT_CREDIT_LOOP] = "PossibleCreditLoop",
};

static json_t *end_object(const struct reader *reader, const struct port *port)
{
	if (!port)
		return json_null();

	json_t *end = json_object();
	json_t *link = link_port(reader, port);

	put(end, "Name", json_string(port->chip->name));
	put(end, "NodeGUID", value_guid(port->chip->identity.guid));
	put(end, "PortNumber", json_integer(port->number));
	put(end, "PortName", json_text(port->name));
	put(end, "Port", link ? link : json_null());
	return end;
}

json_t *sender_object(const struct reader *reader, const struct port *port)
{
	json_t *sender = end_object(reader, port);

	put(sender, "Peer", end_object(reader, reader_peer(reader, port)));
	put(sender, "LoadPercent", json_float(reader_utilization(reader, port, DIRECTION_TX)));
	put(sender, "LostGbps", value_decimal(reader_lost_bandwidth(reader, port) / 1e9));
	return sender;
}

static json_t *congested_object(const struct reader *reader, const struct view *view,
				const struct congested_port *congested)
{
	const struct chip *chip = topology_chip(view->topology, congested->end.guid);
	json_t *object = sender_object(reader, chip_port(chip, congested->end.number));

	put(object, "WaitPercent", json_float(congested->wait_percent));
	put(object, "InLoop", json_boolean(congested->is_in_loop));
	return object;
}

static json_t *root_object(const struct reader *reader, const struct view *view,
			   const struct congestion_root *root, size_t most_victims)
{
	const struct congestion_tree *tree = root->tree;
	const struct alarm *alarm = view_congestion_alarm(view, root);
	json_t *object = congested_object(reader, view, &root->at);
	json_t *victims = json_array();

	for (size_t i = 0; i < tree->victim_count && i < most_victims; i++)
		json_array_append_new(victims, congested_object(reader, view, &tree->victims[i]));
	put(object, "Cause", json_string(root_cause_names[root->cause]));
	put(object, "Since", value_time(root->since));
	put(object, "AlarmId", alarm ? json_sprintf(ALARM_ID_FORMAT, alarm->id) : json_null());
	put(object, "TotalLostGbps", value_decimal(root->lost_bits_per_second / 1e9));
	put(object, "TotalIsPartial", json_boolean(root->loss_is_partial));
	put(object, "RootsSharingVictims", json_count(tree->root_count));
	put(object, "VictimCount", json_count(tree->victim_count));
	put(object, "Victims", victims);
	return object;
}

static json_t *source_object(const struct reader *reader, const struct view *view)
{
	const struct congestion *congestion = reader_congestion(reader, view);
	size_t listed = congestion ? congestion->root_count : 0;
	json_t *source = value_object("Name", json_string(view->name));
	json_t *roots = json_array();

	if (listed > MOST_ROOTS)
		listed = MOST_ROOTS;
	for (size_t i = 0; i < listed; i++)
		json_array_append_new(roots, root_object(reader, view, &congestion->roots[i],
							 MOST_VICTIMS / listed));
	put(source, "MeasuredPorts", congestion ? json_count(congestion->measured) : json_null());
	put(source, "UnmeasuredPorts",
	    congestion ? json_count(congestion->unmeasured) : json_null());
	put(source, "RootCount",
	    congestion && congestion->measured ? json_count(congestion->root_count) : json_null());
	put(source, "Roots", roots);
	return source;
}

json_t *build_congestion(const struct target *target)
{
	const struct view *const *views = target->reader->snapshot->views;
	json_t *sources = json_array();

	for (unsigned source = 0; source < MAX_SOURCES; source++)
		if (views[source])
			json_array_append_new(sources,
					      source_object(target->reader, views[source]));
	return value_object("Sources", sources);
}
