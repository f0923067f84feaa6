/* repairs and link. The daemon judges and ranks; this only prints. */
#include "cli/ctl/repairs.h"

#include <inttypes.h>
#include <string.h>

#include "cli/ctl/client.h"
#include "cli/ctl/names.h"
#include "cli/ctl/table.h"
#include "cli/ctl/value.h"
#include "util/text.h"

#define SHOWN_AS_TEXT 20
#define SHOWN_IN_REPORT 5
#define MOST_REPAIRS 5000

static const struct column repair_columns[] = {
	{ "rank", "Rank", NULL, STYLE_NUMBER },
	{ "severity", "Severity", "Severity", STYLE_STATE },
	{ "place", "Place", "Where", STYLE_TEXT },
	{ "suspect", "Suspect", "Suspect", STYLE_TEXT },
	{ "part_number", "Part number", "PartNumber", STYLE_TEXT },
	{ "serial", "Serial", "SerialNumber", STYLE_TEXT },
	{ "since", "Since", "Since", STYLE_TIME },
	{ "evidence", "Evidence", "Evidence", STYLE_TEXT },
	{ "remedy", "Remedy", "Remedy", STYLE_TEXT },
	{ "cost", "Pulling it", "Cost", STYLE_TEXT },
	{ "command", "To take it out", "Command", STYLE_TEXT },
	{ "device", NULL, "Place/Name", STYLE_TEXT },
	{ "guid", NULL, "Place/GUID", STYLE_GUID },
	{ "port", NULL, "Place/PortNumber", STYLE_NUMBER },
	{ "lane", NULL, "Lane", STYLE_NUMBER },
	{ "peer", NULL, "Peer/Name", STYLE_TEXT },
	{ "peer_guid", NULL, "Peer/GUID", STYLE_GUID },
	{ "peer_port", NULL, "Peer/PortNumber", STYLE_NUMBER },
	{ "alarm", NULL, "Alarm", STYLE_TEXT },
	{ "alarm_id", NULL, "AlarmId", STYLE_TEXT },
	{ "silenced", NULL, "Silenced", STYLE_TEXT },
	{ 0 },
};

static const struct column head_columns[] = {
	{ "severity", "SEVERITY", NULL, STYLE_STATE }, { "place", "PLACE", NULL, STYLE_TEXT },
	{ "suspect", "SUSPECT", NULL, STYLE_TEXT },    { "serial", "SERIAL", NULL, STYLE_TEXT },
	{ "cost", "PULLING IT", NULL, STYLE_TEXT },    { 0 },
};

/* The caller releases the rows. *count includes those beyond the limit. */
static json_t *get_repairs(struct call *call, uint64_t limit, size_t *count)
{
	json_t *reply = client_get(call, MANAGER "/Oem/Ibmond/Repairs?Limit=%" PRIu64, limit);
	json_t *rows = reply ? json_array() : NULL;
	json_t *repair;
	size_t i;

	json_array_foreach(value_at(reply, "Repairs"), i, repair)
		row_set(row_add(rows, repair_columns, repair), "rank",
			json_integer((json_int_t)i + 1));
	if (json_is_false(value_at(reply, "Current")))
		fputs("ibmonctl: a source has no current sweep, so the repair list may be out of "
		      "date\n",
		      stderr);
	*count = integer_at(reply, "RepairCount");
	json_decref(reply);
	return rows;
}

int repairs_print_head(struct call *call)
{
	size_t count;
	json_t *rows = get_repairs(call, SHOWN_IN_REPORT, &count);

	if (count) {
		printf("\nTo repair now, %zu in all; see ibmonctl repairs\n", count);
		table_print(call, head_columns, rows, "");
	}
	json_decref(rows);
	return rows ? 0 : -1;
}

int run_repairs(struct call *call)
{
	uint64_t limit = prints_text(call) ? SHOWN_AS_TEXT : MOST_REPAIRS;
	size_t count;
	json_t *rows = call_number(call, OPT_LIMIT, 1, MOST_REPAIRS, &limit)
			       ? NULL
			       : get_repairs(call, limit, &count);

	if (!rows)
		return -1;
	for (size_t i = 0; prints_text(call) && i < json_array_size(rows); i++) {
		fputs(i ? "\n" : "", stdout);
		record_print(call, repair_columns, json_array_get(rows, i));
	}
	if (!prints_text(call) || !count)
		table_print(call, repair_columns, rows, "No alarm calls for a repair.");
	if (count > json_array_size(rows))
		fprintf(prints_text(call) ? stdout : stderr,
			"\nand %zu more; raise --limit to see them\n",
			count - json_array_size(rows));
	json_decref(rows);
	return 0;
}

/* What is shown of each end. A line that is unknown at both is left out. */
static const struct {
	const char *title, *path;
} link_lines[] = {
	{ "Device", "device" },
	{ "Port", "title" },
	{ "State", "condition" },
	{ "Obstacle", "obstacle/reason" },
	{ "Width", "width" },
	{ "Speed", "speed" },
	{ "FEC", "fec" },
	{ "Module", "cable/medium" },
	{ "Vendor", "cable/vendor" },
	{ "Part number", "cable/part_number" },
	{ "Serial", "cable/serial" },
	{ "Temperature, C", "cable/celsius" },
	{ "Light sent, dBm", "sent_dbm" },
	{ "Light received, dBm", "received_dbm" },
	{ "Raw error rate", "physical/raw_rate" },
	{ "Raw rate by lane", "lane_rates" },
	{ "Raw rate since clear", "bit_error_rates/Raw" },
	{ "Raw limit", "limits/raw_rate" },
	{ "Effective error rate", "physical/effective_rate" },
	{ "Effective since clear", "bit_error_rates/Effective" },
	{ "Effective limit", "limits/effective_rate" },
	{ "Symbol error rate", "physical/symbol_rate" },
	{ "Symbol since clear", "bit_error_rates/Symbol" },
	{ "Symbol limit", "limits/symbol_rate" },
	{ "Most errors in a block", "physical/fec_tail" },
	{ "FEC can correct", "physical/fec_correctable" },
	{ "Corrected blocks", "physical/corrected_blocks" },
	{ "Uncorrectable blocks", "physical/uncorrectable_blocks" },
	{ "Retransmissions", "physical/retransmissions" },
	{ "Recoveries", "physical/recoveries" },
};

static const struct column side_columns[] = {
	{ "reading", "READING", NULL, STYLE_TEXT },
	{ "this_end", "THIS END", NULL, STYLE_STATE },
	{ "far_end", "FAR END", NULL, STYLE_STATE },
	{ 0 },
};

static const struct column drop_columns[] = {
	{ "time", "DROPPED", "time", STYLE_TIME },
	{ "device", "READ FROM", NULL, STYLE_TEXT },
	{ "intent", "INTENT", "intent", STYLE_TEXT },
	{ "receiver", "RECEIVER", "receiver", STYLE_TEXT },
	{ "serial", "SERIAL", "serial", STYLE_TEXT },
	{ "reported_by", "SAID BY", "reported_by", STYLE_TEXT },
	{ "reason", "REASON", "reason", STYLE_TEXT },
	{ 0 },
};

/* Numbers keep three digits, and a list is written on one line. */
static json_t *side_value(json_t *value)
{
	char text[CELL_SIZE] = "";

	if (json_is_real(value))
		return json_sprintf("%.3g", json_real_value(value));
	if (!json_is_array(value))
		return json_incref(value);
	for (size_t i = 0; i < json_array_size(value); i++)
		text_format(text, sizeof(text), "%s%s%.3g", text, i ? " " : "",
			    json_number_value(json_array_get(value, i)));
	return text[0] ? json_string(text) : NULL;
}

static void print_sides(const struct call *call, const json_t *link)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(link_lines); i++) {
		json_t *row = json_pack("{s:s}", "reading", link_lines[i].title);

		row_set(row, "this_end",
			side_value(value_at(value_at(link, "Ends/0"), link_lines[i].path)));
		row_set(row, "far_end",
			side_value(value_at(value_at(link, "Ends/1"), link_lines[i].path)));
		if (value_at(row, "this_end") || value_at(row, "far_end"))
			json_array_append(rows, row);
		json_decref(row);
	}
	table_print(call, side_columns, rows, "");
	json_decref(rows);
}

static int newest_first(const json_t *a, const json_t *b)
{
	return strcmp(text_at(b, "time"), text_at(a, "time"));
}

static void print_drops(const struct call *call, const json_t *link)
{
	json_t *rows = json_array();
	json_t *end, *drop;
	size_t e, i;

	json_array_foreach(value_at(link, "Ends"), e, end)
		json_array_foreach(value_at(end, "drops"), i, drop)
			row_set(row_add(rows, drop_columns, drop), "device",
				json_incref(value_at(end, "device")));
	rows_sort(rows, newest_first);
	putchar('\n');
	table_print(call, drop_columns, rows, "The firmware has explained no drop.");
	json_decref(rows);
}

static void print_verdict(const json_t *link)
{
	json_t *alarm;
	size_t i;

	putchar('\n');
	json_array_foreach(value_at(link, "Alarms"), i, alarm)
		printf("Alarm:           %s\n", json_string_value(alarm));
	printf("Verdict:         %s\n", text_at(link, "Verdict"));
	if (value_at(link, "Repair/Cost"))
		printf("Pulling it:      %s\n", text_at(link, "Repair/Cost"));
	if (value_at(link, "Repair/Command"))
		printf("To take it out:  %s\n", text_at(link, "Repair/Command"));
}

int run_link(struct call *call)
{
	struct named_port port;
	json_t *link = resolve_port(call, call->words[0], &port)
			       ? NULL
			       : client_get(call, MANAGER "/Oem/Ibmond/Links/%016" PRIx64 "-%u",
					    port.guid, port.number);

	if (link && call->options[OPT_JSON])
		json_print(link);
	else if (link)
		print_sides(call, link);
	if (link && prints_text(call)) {
		print_drops(call, link);
		print_verdict(link);
	}
	json_decref(link);
	return link ? 0 : -1;
}
