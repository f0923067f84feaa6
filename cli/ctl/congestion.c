/* congestion and path: two lists of ports as the sending ends of links. */
#include <unistd.h>

#include "cli/ctl/devices.h"
#include "cli/ctl/table.h"
#include "util/text.h"

#define VICTIMS_SHOWN 10
#define POLL_MICROSECONDS 100000

/* clang-format off */
#define WHICH_LINK \
	{ "device", "DEVICE", "Name", STYLE_TEXT }, \
	{ "guid", NULL, "NodeGUID", STYLE_GUID }, \
	{ "port", "PORT", "PortNumber", STYLE_NUMBER }, \
	{ "label", NULL, "PortName", STYLE_TEXT }, \
	{ "peer", "SENDS TO", "Peer/Name", STYLE_TEXT }, \
	{ "peer_guid", NULL, "Peer/NodeGUID", STYLE_GUID }, \
	{ "peer_port", "PORT", "Peer/PortNumber", STYLE_NUMBER }, \
	{ "tx_percent", "LOAD", "LoadPercent", STYLE_PERCENT }
/* clang-format on */

static const struct column congestion_columns[] = {
	{ "root", "ROOT", NULL, STYLE_NUMBER },
	{ "role", "ROLE", NULL, STYLE_TEXT },
	WHICH_LINK,
	{ "wait_percent", "WAITS", "WaitPercent", STYLE_PERCENT },
	{ "lost_bits_per_second", "LOST", NULL, STYLE_BIT_RATE },
	{ "cause", "CAUSE", "Cause", STYLE_TEXT },
	{ "victims", "VICTIMS", "VictimCount", STYLE_NUMBER },
	{ "since", "SINCE", "Since", STYLE_TIME },
	{ "alarm_id", NULL, "AlarmId", STYLE_TEXT },
	{ "source", NULL, NULL, STYLE_TEXT },
	{ 0 },
};

static const struct column hop_columns[] = {
	{ "hop", "HOP", NULL, STYLE_NUMBER },
	WHICH_LINK,
	{ "bits_per_second", "OF", NULL, STYLE_BIT_RATE },
	{ "lost_bits_per_second", "LOST", NULL, STYLE_BIT_RATE },
	{ "errors", "ERRORS", "Errors", STYLE_TEXT },
	{ "peer_errors", "PEER'S ERRORS", "PeerErrors", STYLE_TEXT },
	{ "alarms", "ALARMS", NULL, STYLE_TEXT },
	{ 0 },
};

static json_t *bit_rate(const json_t *object, const char *gbps)
{
	json_t *value = value_at(object, gbps);

	return value ? json_integer((json_int_t)(json_number_value(value) * 1e3 + 0.5) * 1000000)
		     : NULL;
}

/* devices is NULL if none was named. */
static bool is_selected(const struct devices *devices, const json_t *port)
{
	if (!devices)
		return true;

	const struct device *near = map_get(&devices->nodes, guid_at(port, "NodeGUID"));
	const struct device *far = map_get(&devices->nodes, guid_at(port, "Peer/NodeGUID"));

	return (near && near->selected) || (far && far->selected);
}

static int most_lost_first(const json_t *a, const json_t *b)
{
	if (value_at(a, "InLoop") != value_at(b, "InLoop"))
		return json_is_true(value_at(a, "InLoop")) ? -1 : 1;

	int order = COMPARE(json_number_value(value_at(b, "LostGbps")),
			    json_number_value(value_at(a, "LostGbps")));

	return order ? order
		     : COMPARE(json_number_value(value_at(b, "WaitPercent")),
			       json_number_value(value_at(a, "WaitPercent")));
}

struct report {
	const struct devices *devices;
	uint64_t most_victims;
	json_t *rows;
	json_int_t root_count;
	bool has_readings;
};

static void add_row(struct report *report, const json_t *source, const json_t *port, bool is_root)
{
	json_t *row = row_add(report->rows, congestion_columns, port);
	const char *role = json_is_true(value_at(port, "InLoop")) ? "loop" : "victim";

	row_set(row, "root", json_integer(report->root_count));
	row_set(row, "role", json_string(is_root ? "root" : role));
	row_set(row, "lost_bits_per_second",
		bit_rate(port, is_root ? "TotalLostGbps" : "LostGbps"));
	row_set(row, "source", json_incref(value_at(source, "Name")));
}

static void add_root(struct report *report, const json_t *source, const json_t *root)
{
	bool is_wanted = is_selected(report->devices, root);
	json_t *victims = json_array();
	json_t *victim;
	size_t i;

	json_array_foreach(value_at(root, "Victims"), i, victim)
		if (is_wanted || is_selected(report->devices, victim))
			json_array_append(victims, victim);
	rows_sort(victims, most_lost_first);
	if (is_wanted || json_array_size(victims)) {
		report->root_count++;
		add_row(report, source, root, true);
	}
	for (i = 0; i < json_array_size(victims) && i < report->most_victims; i++)
		add_row(report, source, json_array_get(victims, i), false);
	json_decref(victims);
}

/* Says what is missing: a short list would look healthy. */
static void add_source(struct report *report, const json_t *source)
{
	const char *name = text_at(source, "Name");
	json_t *roots = value_at(source, "Roots");
	bool is_cut = (size_t)integer_at(source, "RootCount") > json_array_size(roots);
	json_t *root;
	size_t i;

	json_array_foreach(roots, i, root) {
		add_root(report, source, root);
		is_cut |= (size_t)integer_at(root, "VictimCount") >
			  json_array_size(value_at(root, "Victims"));
	}
	report->has_readings |= value_at(source, "RootCount") != NULL;
	if (!value_at(source, "MeasuredPorts"))
		fprintf(stderr, "ibmonctl: %s has no current sweep, so its congestion is unknown\n",
			name);
	else if (integer_at(source, "UnmeasuredPorts"))
		fprintf(stderr, "ibmonctl: %s has active ports whose waiting is unknown: %lld\n",
			name, (long long)integer_at(source, "UnmeasuredPorts"));
	if (is_cut)
		fprintf(stderr,
			"ibmonctl: %s has %lld roots; not all roots and victims are listed\n", name,
			(long long)integer_at(source, "RootCount"));
}

static int print_congestion(struct call *call, const struct devices *devices)
{
	struct report report = { .devices = devices,
				 .most_victims = prints_text(call) ? VICTIMS_SHOWN : INT32_MAX };

	if (call_number(call, OPT_LIMIT, 0, INT32_MAX, &report.most_victims))
		return -1;

	json_t *reply = client_get(call, MANAGER "/Oem/Ibmond/Congestion");
	json_t *source;
	size_t i;

	if (!reply)
		return -1;
	report.rows = json_array();
	json_array_foreach(value_at(reply, "Sources"), i, source)
		add_source(&report, source);
	table_print(call, congestion_columns, report.rows,
		    report.has_readings
			    ? "No port is known to be congested."
			    : "Congestion is unknown: it takes two readings of a port's TXWait.");
	json_decref(report.rows);
	json_decref(reply);
	return 0;
}

int run_congestion(struct call *call)
{
	return call->word_count ? with_devices(call, print_congestion)
				: print_congestion(call, NULL);
}

static json_t *alarm_names(const json_t *alarms)
{
	char names[512] = "";

	for (size_t i = 0; i < json_array_size(alarms); i++)
		text_format(names, sizeof(names), "%s%s%s", names, i ? "," : "",
			    text_at(json_array_get(alarms, i), "Alarm"));
	return json_string(names);
}

static void print_path(const struct call *call, const json_t *path)
{
	json_t *rows = json_array();
	json_t *hop;
	size_t i;

	json_array_foreach(value_at(path, "Hops"), i, hop) {
		json_t *row = row_add(rows, hop_columns, hop);

		row_set(row, "hop", json_integer((json_int_t)i + 1));
		row_set(row, "bits_per_second", bit_rate(hop, "DataRateGbps"));
		row_set(row, "lost_bits_per_second", bit_rate(hop, "LostGbps"));
		row_set(row, "alarms", alarm_names(value_at(hop, "Alarms")));
	}
	table_print(call, hop_columns, rows, "No link is crossed.");
	fflush(stdout);
	if (json_array_size(rows))
		fprintf(prints_text(call) ? stdout : stderr, "%s\n", text_at(path, "Note"));
	fflush(stdout);
	json_decref(rows);
}

/* No timeout is needed here: the daemon ends a request that takes too long. */
int run_path(struct call *call)
{
	json_t *ticket = client_act(
		call, "TracePath",
		json_pack("{s:s, s:s}", "Source", call->words[0], "Destination", call->words[1]));
	json_t *path = NULL;

	if (ticket && isatty(STDERR_FILENO))
		fputs("Tracing after the next sweep.\n", stderr);
	while (ticket && (!path || text_is(path, "State", "Tracing"))) {
		usleep(POLL_MICROSECONDS);
		json_decref(path);
		path = client_act(call, "ReadPath",
				  json_pack("{s:s}", "Id", text_at(ticket, "Id")));
		if (!path)
			break;
	}

	int rc = path ? 0 : -1;

	if (path && !text_is(path, "State", "NotTraced"))
		print_path(call, path);
	if (path && !text_is(path, "State", "Arrives"))
		rc = call_fail(call, "%s", text_at(path, "Text"));
	json_decref(path);
	json_decref(ticket);
	return rc;
}
