#include "cli/ctl/alarms.h"

#include <string.h>

#include "cli/ctl/devices.h"
#include "util/text.h"

const struct column alarm_columns[] = {
	{ "severity", "SEVERITY", NULL, STYLE_STATE },
	{ "since", "SINCE", OEM "RaisedTime", STYLE_TIME },
	{ "alarm", "ALARM", OEM "Alarm", STYLE_TEXT },
	{ "silenced", "SILENCED", OEM "Silenced", STYLE_TEXT },
	{ "text", "TEXT", OEM "Text", STYLE_TEXT },
	PLACE_COLUMNS,
	{ "remedy", NULL, "Resolution", STYLE_TEXT },
	PEER_COLUMNS,
	{ 0 },
};

static int rank(const json_t *row)
{
	return text_is(row, "severity", "Critical")  ? 0
	       : text_is(row, "severity", "Warning") ? 1
						     : 2;
}

static int worst_first(const json_t *a, const json_t *b)
{
	return rank(a) != rank(b) ? rank(a) - rank(b)
				  : strcmp(text_at(a, "since"), text_at(b, "since"));
}

json_t *alarm_rows(const json_t *entries)
{
	json_t *rows = json_array();
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
		row_set(row_add(rows, alarm_columns, entry), "severity",
			json_string(severity_of(entry)));
	rows_sort(rows, worst_first);
	return rows;
}

/* Releases the rows. */
static int print_alarms(struct call *call, json_t *rows)
{
	table_print(call, alarm_columns, rows, "No alarm is active.");
	json_decref(rows);
	return 0;
}

json_t *alarm_rows_of(const struct devices *devices)
{
	json_t *by_id = json_object();
	json_t *entries = json_array();
	json_t *entry;
	size_t i;

	FOR_EACH_DEVICE(device, devices) {
		const json_t *conditions = value_at(device_resource(device), "Status/Conditions");

		json_array_foreach(conditions, i, entry) {
			if (!device->selected ||
			    json_object_get(by_id, text_at(entry, OEM "AlarmId")))
				continue;
			json_object_set(by_id, text_at(entry, OEM "AlarmId"), entry);
			json_array_append(entries, entry);
		}
	}

	json_t *rows = alarm_rows(entries);

	json_decref(entries);
	json_decref(by_id);
	return rows;
}

static int print_alarms_of(struct call *call, const struct devices *devices)
{
	return print_alarms(call, alarm_rows_of(devices));
}

int run_alarms(struct call *call)
{
	if (call->word_count)
		return with_devices(call, print_alarms_of);

	json_t *entries = client_list(call, (struct listing){ .uri = ALARMS });
	int rc = entries ? print_alarms(call, alarm_rows(entries)) : -1;

	json_decref(entries);
	return rc;
}
