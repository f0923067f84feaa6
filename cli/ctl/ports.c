/* ports, in its five views, of the present or of a period. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/lists.h"
#include "cli/ctl/period.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define METRICS "Metrics/" OEM
#define PAST "Past/" /* where add_past() puts a port's metrics over the period */
#define BUSIEST_SHOWN 20

/* clang-format off */
#define WHICH_PORT \
	{ "device", "DEVICE", NULL, STYLE_TEXT }, \
	{ "guid", NULL, NULL, STYLE_GUID }, \
	{ "port", "PORT", NULL, STYLE_NUMBER }, \
	{ "label", "LABEL", "Location/PartLocation/ServiceLabel", STYLE_TEXT }
#define WHICH_PEER \
	{ "peer", "PEER", OEM "Peer/Name", STYLE_TEXT }, \
	{ "peer_guid", NULL, OEM "Peer/NodeGUID", STYLE_GUID }, \
	{ "peer_port", "PORT", OEM "Peer/PortNumber", STYLE_NUMBER }
#define STATE_OF_PORT \
	WHICH_PORT, \
	{ "state", "STATE", OEM "Condition", STYLE_STATE }, \
	{ "link", "LINK", NULL, STYLE_TEXT }, \
	{ "health", "HEALTH", "Status/Health", STYLE_STATE }, \
	WHICH_PEER, \
	{ "lid", NULL, OEM "LID", STYLE_NUMBER }, \
	{ "degraded", NULL, OEM "Degraded", STYLE_TEXT }, \
	{ "changed", NULL, OEM "LastChangeTime", STYLE_TIME }
/* clang-format on */

const struct column port_columns[] = { STATE_OF_PORT, { 0 } };

static const struct column down_columns[] = {
	STATE_OF_PORT,
	{ "why", "WHY", NULL, STYLE_TEXT },
	{ 0 },
};

static const struct column error_columns[] = {
	WHICH_PORT,
	WHICH_PEER,
	{ "error_total", "TOTAL", NULL, STYLE_NUMBER },
	{ "errors", "ERRORS", NULL, STYLE_TEXT },
	{ 0 },
};

static const struct column load_columns[] = {
	WHICH_PORT,
	{ "link", "LINK", NULL, STYLE_TEXT },
	{ "tx_bits_per_second", "SENDS", METRICS "TXRate/BitsPerSecond", STYLE_BIT_RATE },
	{ "tx_percent", "LOAD", METRICS "TXRate/UtilizationPercent", STYLE_PERCENT },
	{ "rx_bits_per_second", "RECEIVES", METRICS "RXRate/BitsPerSecond", STYLE_BIT_RATE },
	{ "rx_percent", "LOAD", METRICS "RXRate/UtilizationPercent", STYLE_PERCENT },
	WHICH_PEER,
	{ 0 },
};

static const struct column past_columns[] = {
	WHICH_PORT,
	{ "observed_seconds", "OBSERVED", PAST "ObservedSeconds", STYLE_DURATION },
	{ "drops", "DROPS", PAST "Drops", STYLE_NUMBER },
	{ "down_seconds", "DOWN", PAST "DownSeconds", STYLE_DURATION },
	{ "degraded_seconds", "DEGRADED", PAST "DegradedSeconds", STYLE_DURATION },
	WHICH_PEER,
	{ 0 },
};

static const struct column past_load_columns[] = {
	WHICH_PORT,
	{ "tx_bits_per_second", "SENT", PAST "TXBitsPerSecond", STYLE_BIT_RATE },
	{ "tx_percent", "LOAD", PAST "TXPercent", STYLE_PERCENT },
	{ "tx_peak_bits_per_second", "PEAK", PAST "TXPeakBitsPerSecond", STYLE_BIT_RATE },
	{ "rx_bits_per_second", "RECEIVED", PAST "RXBitsPerSecond", STYLE_BIT_RATE },
	{ "rx_percent", "LOAD", PAST "RXPercent", STYLE_PERCENT },
	{ "rx_peak_bits_per_second", "PEAK", PAST "RXPeakBitsPerSecond", STYLE_BIT_RATE },
	WHICH_PEER,
	{ 0 },
};

/* Excludes the detail counters, which would count an error twice. */
static const char *const error_counters[] = {
	METRICS "SymbolErrors",
	METRICS "LinkErrorRecoveries",
	METRICS "LinkDowned",
	"Metrics/RXErrors",
	METRICS "RXRemotePhysicalErrors",
	METRICS "RXSwitchRelayErrors",
	"Metrics/Networking/TXDiscards",
	METRICS "TXConstraintErrors",
	METRICS "RXConstraintErrors",
	METRICS "LocalLinkIntegrityErrors",
	METRICS "ExcessiveBufferOverrunErrors",
	METRICS "VL15Dropped",
	METRICS "QP1Dropped",
};

static double error_weight(const json_t *row)
{
	return json_number_value(value_at(row, "error_total"));
}

static double load_weight(const json_t *row)
{
	double sent = json_number_value(value_at(row, "tx_percent"));
	double received = json_number_value(value_at(row, "rx_percent"));

	return sent > received ? sent : received;
}

static int most_errors_first(const json_t *a, const json_t *b)
{
	return COMPARE(error_weight(b), error_weight(a));
}

static int busiest_first(const json_t *a, const json_t *b)
{
	return COMPARE(load_weight(b), load_weight(a));
}

static bool has_errors(const json_t *row)
{
	return error_weight(row) > 0;
}

static bool has_traffic(const json_t *row)
{
	return json_number_value(value_at(row, "tx_bits_per_second")) > 0 ||
	       json_number_value(value_at(row, "rx_bits_per_second")) > 0;
}

static double down_weight(const json_t *row)
{
	return json_number_value(value_at(row, "drops")) +
	       json_number_value(value_at(row, "down_seconds")) / 60;
}

static int most_down_first(const json_t *a, const json_t *b)
{
	return COMPARE(down_weight(b), down_weight(a));
}

static bool was_down(const json_t *row)
{
	return down_weight(row) > 0;
}

static bool was_degraded(const json_t *row)
{
	return json_number_value(value_at(row, "degraded_seconds")) > 0;
}

/* The last view is the default. */
static const struct view {
	const struct column *columns;
	const char *filter;
	const char *if_empty;
	bool (*keeps)(const json_t *row); /* if set, the view needs Metrics */
	row_order_fn *order;
	enum option_id option;
	bool is_of_links; /* a link is listed once, at its first end */
} views[] = {
	{ down_columns,
	  OEM "Condition eq 'Down' or (" OEM "Condition eq 'Disabled' and " OEM "Peer ne null)",
	  "No link is known to be down.", NULL, NULL, OPT_DOWN, true },
	{ port_columns, OEM "Degraded eq true", "No link is known to be degraded.", NULL, NULL,
	  OPT_DEGRADED, true },
	{ error_columns, NULL, "No port is known to have counted an error.", has_errors,
	  most_errors_first, OPT_ERRORS, false },
	{ load_columns, OEM "Condition eq 'Up'", "No port is known to carry traffic.", has_traffic,
	  busiest_first, OPT_BUSIEST, true },
	{ port_columns, NULL, "No ports.", NULL, NULL, OPT_COUNT, false },
};

/* Parallel to views. */
static const struct past_view {
	struct view view;
	const char *metrics; /* a device is skipped if it has none of these */
} past_views[ARRAY_SIZE(views)] = {
	{ { past_columns, NULL, "No link is known to have been down.", was_down, most_down_first,
	    OPT_DOWN, true },
	  "*Seconds,Drops" },
	{ { past_columns, NULL, "No link is known to have been degraded.", was_degraded, NULL,
	    OPT_DEGRADED, true },
	  "*Seconds,Drops" },
	{ { error_columns, NULL, "No port is known to have counted an error.", has_errors,
	    most_errors_first, OPT_ERRORS, false },
	  "*Errors,*Recoveries,*Discards,*Dropped,LinkDowned" },
	{ { past_load_columns, NULL, "No port is known to have carried traffic.", has_traffic,
	    busiest_first, OPT_BUSIEST, true },
	  "*BitsPerSecond" },
	{ { past_columns, NULL, "Nothing is recorded in this period.", NULL, NULL, OPT_COUNT,
	    false },
	  "*Seconds,Drops" },
};

/* A listing of a period. */
struct past {
	struct asked_period period;
	const char *metrics;
};

#define PLAIN_VIEW (&views[ARRAY_SIZE(views) - 1])

static void set_errors(json_t *row, const json_t *port)
{
	json_t *errors = json_object();
	json_int_t total = 0;
	bool known = false;

	for (size_t i = 0; i < ARRAY_SIZE(error_counters); i++) {
		const char *name = strrchr(error_counters[i], '/') + 1;
		json_t *past = json_object_get(port, "Past");
		json_t *count = past ? value_at(past, name) : value_at(port, error_counters[i]);

		known |= count != NULL;
		if (json_number_value(count) <= 0)
			continue;
		json_object_set(errors, name, count);
		if (json_is_real(count) ||
		    __builtin_add_overflow(total, json_integer_value(count), &total))
			total = INT64_MAX;
	}
	row_set(row, "error_total", known ? json_integer(total) : NULL);
	row_set(row, "errors", json_object_size(errors) ? json_incref(errors) : NULL);
	json_decref(errors);
}

/* The firmware's reason, and why a link that is down can be healthy. */
static json_t *why_down(const json_t *port)
{
	const char *reason = value_at(port, OEM "Obstacle/Reason")
				     ? text_at(port, OEM "Obstacle/Reason")
				     : text_at(port, OEM "LastDrop/Reason");

	if (!text_is(port, "Status/Health", "OK"))
		return json_text(reason);
	return json_sprintf("%s%sonly a notice, as a host's link is by default", reason,
			    reason[0] ? "; " : "");
}

void port_complete(json_t *row, const struct device *device, const json_t *port)
{
	row_set(row, "device", json_string(device->name));
	row_set(row, "guid", json_incref(value_at(device_resource(device), "Id")));
	row_set(row, "port", json_integer(strtol(text_at(port, "Id"), NULL, 10)));
	if (json_object_get(row, "link") && value_at(port, "ActiveWidth") &&
	    value_at(port, OEM "Speed"))
		row_set(row, "link",
			json_sprintf("%dx%s", (int)integer_at(port, "ActiveWidth"),
				     text_at(port, OEM "Speed")));
	if (json_object_get(row, "why"))
		row_set(row, "why", why_down(port));
	if (json_object_get(row, "errors"))
		set_errors(row, port);
}

static char *end_name(const json_t *row, const char *guid, const char *port)
{
	return xasprintf("%s/%d", text_at(row, guid), (int)integer_at(row, port));
}

/* Adds this port to listed. Returns false if its peer was already there. */
static bool is_first_end(json_t *listed, const json_t *row)
{
	char *near = end_name(row, "guid", "port");
	char *far = end_name(row, "peer_guid", "peer_port");
	bool is_first = !json_object_get(listed, far);

	json_object_set_new(listed, near, json_true());
	free(near);
	free(far);
	return is_first;
}

/* Each port's metrics over the period, under its number. NULL after a failure. */
static json_t *read_past(struct call *call, const struct device *device, struct past *past)
{
	char *name = xasprintf("Ports-%016" PRIx64, device->guid);
	char *more = xasprintf("&Metrics=%s", past->metrics);
	json_t *report = period_get(call, &past->period, name, more);
	json_t *by_port = report ? json_object() : NULL;
	json_t *value;
	size_t i;

	json_array_foreach(value_at(report, "MetricValues"), i, value) {
		char path[JSON_NAME_SIZE];

		text_format(path, sizeof(path), "%u/%s", metric_port(value),
			    text_at(value, "MetricId"));
		json_set_path(by_port, path, '/', metric_number(value));
	}
	json_decref(report);
	free(more);
	free(name);
	return by_port;
}

static void add_past(json_t *port, const json_t *by_port)
{
	static const char *const counts[] = { "Drops", "DownSeconds", "DegradedSeconds" };
	static const char *const loads[][2] = { { "TXBitsPerSecond", "TXPercent" },
						{ "RXBitsPerSecond", "RXPercent" } };
	json_t *past = json_incref(json_object_get(by_port, text_at(port, "Id")));
	double rate = json_number_value(value_at(past, "LinkBitsPerSecond"));

	/* The daemon leaves out a count of 0. */
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (value_at(past, "ObservedSeconds") && !value_at(past, counts[i]))
			row_set(past, counts[i], json_integer(0));
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		if (rate > 0 && value_at(past, loads[i][0]))
			row_set(past, loads[i][1],
				json_float(100 * json_number_value(value_at(past, loads[i][0])) /
					   rate));
	row_set(port, "Past", past);
}

/* The device's ports, or NULL after a failure. past is NULL for the present. */
static json_t *read_ports(struct call *call, const struct device *device, const struct view *view,
			  struct past *past)
{
	struct listing listing = { device->node_uri, "Ports", view->filter,
				   view->keeps && !past ? 2 : 1, 0 };

	if (!past)
		return client_list(call, listing);

	json_t *by_port = read_past(call, device, past);
	json_t *ports = !by_port                    ? NULL
			: json_object_size(by_port) ? client_list(call, listing)
						    : json_array();

	for (size_t i = 0; i < json_array_size(ports); i++)
		add_past(json_array_get(ports, i), by_port);
	json_decref(by_port);
	return ports;
}

static int add_view(struct call *call, const struct devices *devices, const struct view *view,
		    struct past *past, json_t *rows)
{
	json_t *listed = json_object();
	int rc = 0;

	FOR_EACH_DEVICE(device, devices) {
		if (rc || !device->selected || !device->node_uri)
			continue;

		json_t *ports = read_ports(call, device, view, past);
		json_t *port;
		size_t i;

		json_array_foreach(ports, i, port) {
			json_t *row = row_new(view->columns, port);

			port_complete(row, device, port);
			if ((!view->keeps || view->keeps(row)) &&
			    (!view->is_of_links || is_first_end(listed, row)))
				json_array_append(rows, row);
			json_decref(row);
		}
		rc = ports ? 0 : -1;
		json_decref(ports);
	}
	json_decref(listed);
	return rc;
}

int add_ports(struct call *call, const struct devices *devices, json_t *rows)
{
	return add_view(call, devices, PLAIN_VIEW, NULL, rows);
}

static const struct view *next_view(const struct call *call, const struct view *from)
{
	while (from != PLAIN_VIEW && !call->options[from->option])
		from++;
	return from;
}

int run_ports(struct call *call)
{
	const struct view *view = next_view(call, views);
	uint64_t limit = view->option == OPT_BUSIEST ? BUSIEST_SHOWN : INT32_MAX;

	if (view != PLAIN_VIEW && next_view(call, view + 1) != PLAIN_VIEW)
		return call_misuse(call,
				   "choose one of --down, --degraded, --errors and --busiest");
	if (call_number(call, OPT_LIMIT, 1, INT32_MAX, &limit))
		return -1;

	struct past past = { .metrics = past_views[view - views].metrics };
	bool is_past = call_has_period(call);

	if (is_past && period_read(call, DAYS(1), &past.period))
		return -1;
	if (is_past)
		view = &past_views[view - views].view;

	struct devices devices;
	json_t *rows = json_array();
	int rc = devices_load(call, &devices)
			 ? -1
			 : add_view(call, &devices, view, is_past ? &past : NULL, rows);

	if (view->order)
		rows_sort(rows, view->order);
	while (json_array_size(rows) > limit)
		json_array_remove(rows, json_array_size(rows) - 1);
	if (!rc)
		table_print(call, view->columns, rows, view->if_empty);
	json_decref(rows);
	devices_free(&devices);
	return rc;
}
