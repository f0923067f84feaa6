#include "redfish/documents/repairs.h"

#include <stdlib.h>

#include "history/query.h"
#include "model/snapshot/alarm_index.h"
#include "model/snapshot/lists_json.h"
#include "model/snapshot/readings.h"
#include "model/snapshot/repairs.h"
#include "redfish/common/alarm_event.h"
#include "redfish/resources/question.h"

#define DEFAULT_REPAIRS 100
#define MOST_REPAIRS 5000
#define REPAIR_BYTES 4000 /* as JSON values and as text */
#define MOST_DROPS 10

static json_t *place_object(const struct alarm_place *place)
{
	if (!place->name[0])
		return json_null();
	return json_pack("{s:s, s:o, s:o}", "Name", place->name, "GUID", value_guid(place->guid),
			 "PortNumber", value_positive(place->port));
}

static json_t *repair_object(const struct reader *reader, const struct repair *repair)
{
	const struct alarm *alarm = repair->alarm;
	json_t *object = json_object();
	struct repair_text text;

	repair_describe(reader, repair, &text);
	put(object, "Where", json_string(text.where));
	put(object, "Place", place_object(text.place));
	put(object, "Peer", place_object(text.peer));
	put(object, "Suspect", json_string(suspect_names[text.suspect]));
	put(object, "Lane", value_positive(alarm->diagnosis.lane));
	put(object, "PartNumber", json_text(text.part_number));
	put(object, "SerialNumber", json_text(text.serial));
	put(object, "Evidence", json_string(text.evidence));
	put(object, "Remedy", json_string(text.remedy));
	put(object, "Since", value_time(repair->since));
	put(object, "Cost", json_text(repair->cost));
	put(object, "Command", json_text(text.command));
	put(object, "Severity",
	    json_string(alarm->severity == HEALTH_OK ? "Notice" : health_names[alarm->severity]));
	put(object, "Alarm", json_string(alarm_descs[alarm->kind].name));
	put(object, "AlarmId", json_sprintf(ALARM_ID_FORMAT, alarm->id));
	put(object, "Silenced", json_boolean(alarm->silenced));
	return object;
}

json_t *ask_repairs(const struct target *target, struct http_reply *reply)
{
	const struct reader *reader = target->reader;
	const struct snapshot *snapshot = reader->snapshot;
	uint64_t limit = DEFAULT_REPAIRS;
	bool is_current = true;

	if (question_number(&(struct question){ .target = target, .reply = reply }, "Limit", 0,
			    MOST_REPAIRS, &limit))
		return NULL;

	json_t *list = json_array();

	for (size_t i = 0;
	     i < snapshot->repair_count && i < limit && target_may_keep(target, REPAIR_BYTES); i++)
		json_array_append_new(list, repair_object(reader, snapshot->repairs[i]));
	for (unsigned source = 0; source < MAX_SOURCES; source++)
		is_current &= !snapshot->views[source] ||
			      reader_view_is_collecting(reader, snapshot->views[source]);
	return json_pack("{s:o, s:b, s:o}", "RepairCount", json_count(snapshot->repair_count),
			 "Current", is_current, "Repairs", list);
}

static void put_readings(json_t *object, const struct reading_desc *table,
			 const struct reader *reader, const struct port *port)
{
	FOR_EACH_READING(desc, table)
		json_set_path(object, desc->name, '.',
			      reading_json(desc, reading_get(desc, reader, port)));
}

static json_t *light_list(const struct cable *cable, enum monitor monitor)
{
	json_t *list = json_array();

	for (unsigned lane = 0;
	     cable && cable->medium >= MEDIUM_ACTIVE_OPTICAL && lane < CABLE_LANES; lane++) {
		float milliwatts =
			cable_least_light(cable, cable->lane_mask & 1U << lane, monitor, NULL);

		if (!isnan(milliwatts))
			json_array_append_new(list,
					      json_float(round(10.0 * dbm_of(milliwatts)) / 10));
	}
	return list;
}

static json_t *drop_object(const struct link_drop *drop, int64_t at, const char *serial)
{
	struct reason reason = drop_reason(drop);

	return json_pack("{s:o, s:o, s:s, s:s, s:s, s:o}", "time", value_wall_time(at), "reason",
			 json_text(reason.words), "reported_by",
			 drop_blame_names[reason.is_far ? BLAME_FAR_END : BLAME_THIS_END],
			 "receiver", drop_blame_names[drop->blame], "intent",
			 drop_intent_names[drop_intent(drop)], "serial", json_text(serial));
}

/* Newest first. Without a history, only the last is known. */
static json_t *drop_list(const struct target *target, const struct port *port)
{
	const struct link_drop *last = reader_drop(target->reader, port);
	struct history_drop *drops = NULL;
	json_t *list = json_array();
	struct error unused;
	size_t count = 0;

	if (target->service->history)
		history_drops(target->service->history, port->chip->identity.guid, port->number,
			      &drops, &count, &unused);
	for (size_t i = 0; i < count && i < MOST_DROPS; i++)
		json_array_append_new(list,
				      drop_object(&drops[i].drop, drops[i].at, drops[i].serial));
	if (!count && last)
		json_array_append_new(list, drop_object(last, clock_to_wall(last->at), ""));
	free(drops);
	return list;
}

static json_t *end_object(const struct target *target, const struct port *port)
{
	const struct reader *reader = target->reader;
	const struct phy_status *phy = reader_phy(reader, port);
	const float *limits = reader_error_limits(reader, port);
	json_t *end = json_object();
	json_t *cable = json_object();
	char title[PORT_NAME_SIZE];

	put_readings(end, port_readings, reader, port);
	put_readings(cable, cable_readings, reader, port);
	put(end, "node_guid", json_string(port->chip->id));
	put(end, "chassis_name", json_string(port->chip->module->chassis->name));
	put(end, "title", json_string(reader_port_title(reader, port, title)));
	put(end, "cable", cable);
	put(end, "sent_dbm", light_list(reader_module(reader, port), MONITOR_TX_POWER));
	put(end, "received_dbm", light_list(reader_module(reader, port), MONITOR_RX_POWER));
	put(end, "lane_rates", phy ? lane_rates_json(phy) : json_array());
	put(end, "fec_histogram", phy ? fec_histogram_json(phy) : json_array());
	put(end, "limits",
	    limits ? json_pack("{s:o, s:o, s:o}", "raw_rate", json_float(limits[RATE_RAW]),
			       "effective_rate", json_float(limits[RATE_EFFECTIVE]), "symbol_rate",
			       json_float(limits[RATE_SYMBOL]))
		   : json_null());
	put(end, "drops", drop_list(target, port));
	return end;
}

static bool is_any(const void *context UNUSED, const struct alarm *alarm UNUSED)
{
	return true;
}

static int worst_first(const void *left, const void *right)
{
	const struct alarm *a = *(const struct alarm *const *)left;
	const struct alarm *b = *(const struct alarm *const *)right;

	return a->severity != b->severity ? COMPARE(b->severity, a->severity)
					  : COMPARE(a->id, b->id);
}

/* A link of a switch that is blamed as a whole has no entry of its own in the repair list. */
static json_t *verdict(const struct reader *reader, const struct port *port, json_t *alarms)
{
	struct alarm_list list = { 0 };
	char text[ALARM_TEXT_SIZE] = "";

	FOR_EACH_PLANE(plane, port)
		alarm_list_add_at(&list, reader->snapshot, plane->chip->identity.guid,
				  plane->number);
	alarm_list_keep(&list, is_any, NULL, worst_first);
	for (size_t i = 0; i < list.count; i++) {
		json_array_append_new(alarms, json_string(list.items[i]->text));
		if (!text[0] && list.items[i]->diagnosis.kind)
			alarm_remedy(list.items[i], text);
	}
	free(list.items);
	if (text[0])
		return json_string(text);
	return json_string(reader_link(reader, port)
				   ? "No alarm blames this link or its cable."
				   : "Not known: the link has no current reading.");
}

json_t *build_link(const struct target *target)
{
	const struct reader *reader = target->reader;
	const struct port *twin = snapshot_fabric_port(
		reader->snapshot, target->chip->identity.guid, target->port->number);
	const struct port *port = twin ? twin : target->port;
	const struct port *peer = reader_peer(reader, port);
	const struct repair *repair = reader_repair_at(reader, port);
	json_t *alarms = json_array();
	json_t *text = verdict(reader, port, alarms);

	return json_pack("{s:[o, o], s:o, s:o, s:o}", "Ends", end_object(target, port),
			 peer ? end_object(target, peer) : json_null(), "Alarms", alarms, "Verdict",
			 text, "Repair", repair ? repair_object(reader, repair) : json_null());
}
