/* events: the end of the event log, or a period of the history. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/ctl/alarms.h"
#include "cli/ctl/devices.h"
#include "cli/ctl/period.h"
#include "util/text.h"

#define EVENTS MANAGER "/LogServices/Events/Entries"
#define DEFAULT_EVENTS 50
#define MOST_DEVICES_IN_URL 128

static const struct column event_columns[] = {
	{ "time", "TIME", "Created", STYLE_TIME },
	{ "severity", "SEVERITY", NULL, STYLE_STATE },
	{ "event", "EVENT", OEM "Event", STYLE_TEXT },
	{ "text", "TEXT", OEM "Text", STYLE_TEXT },
	{ "id", NULL, "Id", STYLE_TEXT },
	{ "transition", NULL, OEM "Transition", STYLE_TEXT },
	PLACE_COLUMNS,
	{ "silenced", NULL, OEM "Silenced", STYLE_TEXT },
	PEER_COLUMNS,
	{ 0 },
};

static const size_t event_widths[ARRAY_SIZE(event_columns)] = { 19, 8, 24 };

/* Makes a row from a log entry or from a streamed event. The two differ in property names and
 * messages. */
static json_t *event_row(const json_t *event)
{
	json_t *row = row_new(event_columns, event);
	bool is_raise = text_is(event, OEM "Transition", "Raised");

	row_set(row, "severity",
		is_raise ? json_string(severity_of(event))
			 : json_incref(value_at(event, value_at(event, "Severity")
							       ? "Severity"
							       : "MessageSeverity")));
	if (value_at(event, "EventId")) {
		row_set(row, "id", json_incref(value_at(event, "EventId")));
		row_set(row, "time", json_incref(value_at(event, "EventTimestamp")));
	}
	if (!value_at(event, OEM "Event")) {
		row_set(row, "event", json_incref(value_at(event, "MessageId")));
		row_set(row, "text", json_incref(value_at(event, "Message")));
	}
	return row;
}

struct event_list {
	struct call *call;
	struct map devices; /* the selected ones, by the GUIDs of their chips and chassis */
	uint64_t limit;
	json_t *rows;
	char last_id[32]; /* of the event log, when it was read */
};

/* A fixed switch's chassis may have another GUID than its chip. */
static uint64_t chassis_guid(const struct device *device)
{
	return guid_at(device->chassis, "Id") ? guid_at(device->chassis, "Id") : device->guid;
}

static bool is_wanted(const struct event_list *list, const json_t *event)
{
	return !list->call->word_count ||
	       map_get(&list->devices, guid_at(event, OEM "Place/GUID")) ||
	       map_get(&list->devices, guid_at(event, OEM "Peer/GUID"));
}

static bool print_record(void *context, const json_t *record)
{
	const struct event_list *list = context;
	json_t *row = event_row(record);

	/* A record without an alarm says that events were lost. */
	if (is_wanted(list, record) || !value_at(record, OEM "Event"))
		line_print(list->call, event_columns, row, event_widths);
	json_decref(row);
	return !fflush(stdout);
}

static int follow(struct event_list *list)
{
	line_print(list->call, event_columns, NULL, event_widths);
	for (size_t i = 0; i < json_array_size(list->rows); i++)
		line_print(list->call, event_columns, json_array_get(list->rows, i), event_widths);
	fflush(stdout);
	return client_follow(list->call, list->last_id[0] ? list->last_id : "0", print_record,
			     list);
}

static bool is_full(const struct event_list *list)
{
	return json_array_size(list->rows) >= list->limit;
}

/* Adds at most limit rows, newest first. */
static int read_log(struct event_list *list, uint64_t limit)
{
	struct listing log = { .uri = EVENTS };
	json_int_t count = client_count(list->call, log);

	/* Fetch one entry more than is shown, so that the stream has an id to resume from even when
	 * none is shown. */
	if (count > (json_int_t)limit && !(limit && list->call->word_count))
		log.skip = count - limit - 1;

	json_t *entries = count < 0 ? NULL : client_list(list->call, log);
	size_t size = json_array_size(entries);

	if (!entries)
		return -1;
	text_copy(list->last_id, sizeof(list->last_id),
		  text_at(json_array_get(entries, size - 1), "Id"));
	while (size-- > 0 && json_array_size(list->rows) < limit)
		if (is_wanted(list, json_array_get(entries, size)))
			json_array_append_new(list->rows, event_row(json_array_get(entries, size)));
	json_decref(entries);
	return 0;
}

/* The parameter that spares the daemon the other devices' events, if it fits a URL. The caller
 * frees it. */
static char *devices_parameter(const struct event_list *list)
{
	struct buffer buffer;
	FILE *out = buffer_open(&buffer);
	size_t cursor = 0;
	const char *before = "&Devices=";

	for (const struct device *device; list->devices.count <= MOST_DEVICES_IN_URL &&
					  (device = map_next(&list->devices, &cursor));
	     before = ",")
		fprintf(out, "%s%016" PRIx64 ",%016" PRIx64, before, device->guid,
			chassis_guid(device));
	return buffer_close(&buffer);
}

static void add_past_event(struct event_list *list, json_t *event)
{
	/* When following, the stream brings what is newer than the log was. */
	bool will_stream =
		list->call->options[OPT_FOLLOW] &&
		strtoull(text_at(event, "Id"), NULL, 10) > strtoull(list->last_id, NULL, 10);

	json_object_set_new(event, "Oem", json_pack("{s:O*}", "Ibmond", value_at(event, "Alarm")));
	if (will_stream || !is_wanted(list, event) || is_full(list))
		return;

	json_t *row = event_row(event);

	if (prints_text(list->call) && json_is_true(value_at(row, "silenced")))
		row_set(row, "text", json_sprintf("(silenced) %s", text_at(row, "text")));
	json_array_append_new(list->rows, row);
}

/* Adds rows, newest first. */
static int read_history(struct event_list *list, struct asked_period *period)
{
	char *devices = devices_parameter(list);
	json_t *page = period_get(list->call, period, "Events", devices);

	free(devices);
	for (json_t *next; page; page = next) {
		const json_t *events = value_at(page, OEM "Events");

		for (size_t i = 0; i < json_array_size(events); i++)
			add_past_event(list, json_array_get(events, i));

		bool is_last = is_full(list) || !value_at(page, OEM "OlderEvents");

		next = is_last ? NULL
			       : client_get(list->call, "%s", text_at(page, OEM "OlderEvents"));
		json_decref(page);
		if (is_last)
			return 0;
	}
	return -1;
}

static int read_events(struct event_list *list, struct asked_period *period)
{
	if (!call_has_period(list->call))
		return read_log(list, list->limit);
	return list->call->options[OPT_FOLLOW] && read_log(list, 0) ? -1
								    : read_history(list, period);
}

static int print_events(struct event_list *list)
{
	json_t *oldest_first = json_array();

	for (size_t i = json_array_size(list->rows); i-- > 0;)
		json_array_append(oldest_first, json_array_get(list->rows, i));
	json_decref(list->rows);
	list->rows = oldest_first;
	if (list->call->options[OPT_FOLLOW])
		return follow(list);
	table_print(list->call, event_columns, list->rows, "No events.");
	return 0;
}

int run_events(struct call *call)
{
	struct event_list list = { call,
				   .limit = call_has_period(call) ? INT32_MAX : DEFAULT_EVENTS };
	struct devices devices = { 0 };
	struct asked_period period;

	if (call->options[OPT_FOLLOW] && call->options[OPT_UNTIL])
		return call_misuse(call, "choose either --follow or --until");
	if (call_number(call, OPT_LIMIT, 0, INT32_MAX, &list.limit) ||
	    period_read(call, DAYS(1), &period))
		return -1;

	int rc = call->word_count ? devices_load(call, &devices) : 0;

	FOR_EACH_DEVICE(device, &devices) {
		if (!device->selected || !device->guid)
			continue;
		map_put(&list.devices, device->guid, device);
		map_put(&list.devices, chassis_guid(device), device);
	}
	list.rows = json_array();
	rc = rc || read_events(&list, &period) ? -1 : print_events(&list);
	json_decref(list.rows);
	map_clear(&list.devices, NULL);
	devices_free(&devices);
	return rc;
}
