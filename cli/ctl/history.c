/* history: a device's metrics over time, as sparklines, or as a row for each value. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/devices.h"
#include "cli/ctl/period.h"
#include "cli/ctl/table.h"
#include "util/alloc.h"
#include "util/patterns.h"
#include "util/text.h"

#define STEPS 48
#define MOST_STEPS_DRAWN 300 /* each takes three bytes of a cell */

/* What the text shows of one port, and of each of several. Counts appear only if they grew. */
#define COUNTS "*Seconds,Drops,*Errors,*Recoveries,*Discards,*Dropped"
#define OF_ONE_PORT                                                                                \
	"?X*BitsPerSecond,*MilliWatts,ModuleCelsius,*BitErrorRate,FECTail,*Blocks,"                \
	"Retransmissions," COUNTS
#define OF_EACH_PORT "?XBitsPerSecond,TXLostBitsPerSecond," COUNTS

static const struct column value_columns[] = {
	{ "time", NULL, "Timestamp", STYLE_TIME },
	{ "seconds", NULL, NULL, STYLE_NUMBER },
	{ "device", NULL, NULL, STYLE_TEXT },
	{ "guid", NULL, NULL, STYLE_GUID },
	{ "port", NULL, NULL, STYLE_NUMBER },
	{ "sensor", NULL, NULL, STYLE_TEXT },
	{ "metric", NULL, "MetricId", STYLE_TEXT },
	{ "value", NULL, NULL, STYLE_NUMBER },
	{ 0 },
};

static const struct column line_columns[] = {
	{ "of", "OF", NULL, STYLE_TEXT },
	{ "metric", "METRIC", NULL, STYLE_TEXT },
	{ "line", "OVER TIME", NULL, STYLE_TEXT },
	{ "least", "LEAST", NULL, STYLE_NUMBER },
	{ "most", "MOST", NULL, STYLE_NUMBER },
	{ "sum", "SUM", NULL, STYLE_NUMBER },
	{ 0 },
};

/* How a metric is drawn. The first row that matches applies, and any other metric is a count. */
static const struct look {
	const char *metrics;
	const char *unit; /* NULL for a bit rate */
	bool from_zero;   /* otherwise the line spans the least to the most */
	bool is_exponent; /* drawn by its logarithm */
} looks[] = {
	{ "*BitsPerSecond", NULL, true, false }, { "*MilliWatts", " mW", false, false },
	{ "*Celsius", " C", false, false },      { "*Watts", " W", false, false },
	{ "*BitErrorRate", "", false, true },    { "FECTail", "", true, false },
};

/* The steps of one report. A value is NAN in a gap. */
struct chart {
	const struct device *device;
	bool names_device;
	const char *dull_at_zero; /* the metrics that get no line if they are 0 throughout */
	int64_t start;
	msec_t step;
	size_t count;
	double values[MOST_STEPS_DRAWN + 1];
	/* In which steps the current port's state, and its counters, were read. */
	bool has_state[MOST_STEPS_DRAWN + 1], has_counters[MOST_STEPS_DRAWN + 1];
};

/* The id of the sensor that a value is about, or NULL. The caller releases it. */
static json_t *sensor_of(const json_t *value)
{
	const char *id = strstr(text_at(value, "MetricProperty"), "/Sensors/");

	if (!id)
		return NULL;
	id += strlen("/Sensors/");
	return json_stringn(id, strcspn(id, "#"));
}

static void add_value_rows(json_t *rows, const struct device *device, const json_t *report)
{
	json_t *value;
	size_t i;

	json_array_foreach(value_at(report, "MetricValues"), i, value) {
		json_t *row = row_add(rows, value_columns, value);

		row_set(row, "seconds", json_incref(value_at(report, OEM "StepSeconds")));
		row_set(row, "device", json_string(device->name));
		row_set(row, "guid",
			device->guid ? json_sprintf("%016" PRIx64, device->guid) : NULL);
		row_set(row, "port", metric_port(value) ? json_integer(metric_port(value)) : NULL);
		row_set(row, "sensor", sensor_of(value));
		row_set(row, "value", metric_number(value));
	}
}

static json_t *amount(double number, const struct look *look, const char *metric)
{
	char text[CELL_SIZE];

	if (!look && patterns_match("*Seconds", metric))
		return json_string(duration_describe((msec_t)(number * 1000), text));
	if (!look)
		return json_sprintf("%.0f", number);
	if (look->unit)
		return json_sprintf("%.3g%s", number, look->unit);

	json_t *rate = json_real(number);

	cell_format(text, STYLE_BIT_RATE, rate);
	json_decref(rate);
	return json_string(text);
}

/* The lowest bar is the bottom of the scale and nothing else, so that one error shows. */
static json_t *sparkline(const struct chart *chart, double bottom, double top, bool is_exponent)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	struct buffer line;
	FILE *out = buffer_open(&line);

	for (size_t i = 0; i < chart->count; i++) {
		double value = chart->values[i];
		double share = is_exponent && bottom > 0 ? log(value / bottom) / log(top / bottom)
							 : (value - bottom) / (top - bottom);

		fputs(isnan(value) ? "·" : bars[share > 0 ? (size_t)ceil(fmin(share, 1) * 7) : 0],
		      out);
	}

	char *text = buffer_close(&line);
	json_t *result = json_string(text);

	free(text);
	return result;
}

static void add_line(json_t *rows, struct chart *chart, const json_t *first)
{
	const char *metric = text_at(first, "MetricId");
	const bool *is_read =
		patterns_match("D*Seconds,Drops", metric) ? chart->has_state : chart->has_counters;
	const struct look *look = NULL;
	double least = INFINITY, most = -INFINITY, sum = 0;

	for (size_t i = ARRAY_SIZE(looks); i-- > 0;)
		if (patterns_match(looks[i].metrics, metric))
			look = &looks[i];
	for (size_t i = 0; i < chart->count; i++) {
		/* The daemon leaves out a count of 0. */
		if (!look && isnan(chart->values[i]) && is_read[i])
			chart->values[i] = 0;
		least = fmin(least, chart->values[i]);
		most = fmax(most, chart->values[i]);
		sum += isnan(chart->values[i]) ? 0 : chart->values[i];
	}
	if (most < least || (most == 0 && patterns_match(chart->dull_at_zero, metric)))
		return;

	json_t *row = row_add(rows, line_columns, NULL);
	json_t *item =
		metric_port(first) ? json_sprintf("port %u", metric_port(first)) : sensor_of(first);

	row_set(row, "of",
		json_sprintf("%s%s%s", chart->names_device ? chart->device->name : "",
			     chart->names_device ? " " : "", item ? json_string_value(item) : ""));
	row_set(row, "metric", json_string(metric));
	row_set(row, "line",
		sparkline(chart, !look || look->from_zero ? 0 : least, most,
			  look && look->is_exponent));
	row_set(row, "least", amount(least, look, metric));
	row_set(row, "most", amount(most, look, metric));
	row_set(row, "sum", look ? NULL : amount(sum, look, metric));
	json_decref(item);
}

/* Fills the chart from the values of one metric of one item, which start at *next. */
static void take_series(struct chart *chart, const json_t *values, size_t *next)
{
	const json_t *first = json_array_get(values, *next);

	for (size_t i = 0; i < chart->count; i++)
		chart->values[i] = NAN;
	for (const json_t *value;
	     (value = json_array_get(values, *next)) &&
	     text_is(value, "MetricId", text_at(first, "MetricId")) &&
	     text_is(value, "MetricProperty", text_at(first, "MetricProperty"));
	     ++*next) {
		int64_t since_start = wall_at(value, "Timestamp") - chart->start;
		size_t position = since_start > 0 ? since_start / chart->step : 0;

		if (position < chart->count)
			chart->values[position] = strtod(text_at(value, "MetricValue"), NULL);
	}
}

static void mark_known(const struct chart *chart, bool *is_known)
{
	for (size_t i = 0; i < chart->count; i++)
		is_known[i] = !isnan(chart->values[i]);
}

static bool is_in_full(const struct call *call, const struct device *device)
{
	return call->options[OPT_PORT] || device->kind == DEVICE_ADAPTER;
}

/* A port's ObservedSeconds and TXBitsPerSecond come before its counts. */
static int add_lines(struct call *call, json_t *rows, const struct device *device,
		     bool names_device, const json_t *report)
{
	const json_t *values = value_at(report, "MetricValues");
	struct chart chart = { .device = device,
			       .names_device = names_device,
			       .dull_at_zero = is_in_full(call, device) ? "*Peak*,*Lost*"
									: "*BitsPerSecond",
			       .step = SECONDS(integer_at(report, OEM "StepSeconds")) };
	unsigned port = 0;

	if (chart.step <= 0)
		return call_fail(call, "ibmond sent a series without a step");
	chart.start = wall_at(report, OEM "Since") / chart.step * chart.step;
	chart.count = (wall_at(report, OEM "Until") - chart.start + chart.step - 1) / chart.step;
	if (chart.count > ARRAY_SIZE(chart.values))
		return call_misuse(call, "that is more than %d steps to draw; use --csv or --json",
				   MOST_STEPS_DRAWN);
	for (size_t next = 0; next < json_array_size(values);) {
		const json_t *first = json_array_get(values, next);

		if (metric_port(first) != port) {
			memset(chart.has_state, 0, sizeof(chart.has_state));
			memset(chart.has_counters, 0, sizeof(chart.has_counters));
			port = metric_port(first);
		}
		take_series(&chart, values, &next);
		if (text_is(first, "MetricId", "TXBitsPerSecond"))
			mark_known(&chart, chart.has_counters);
		if (text_is(first, "MetricId", "ObservedSeconds"))
			mark_known(&chart, chart.has_state);
		else
			add_line(rows, &chart, first);
	}
	return 0;
}

struct survey {
	struct call *call;
	struct asked_period period;
	char step[48]; /* as a query parameter */
	json_t *rows;
	json_t *shown_period; /* that of the first report */
	bool names_devices;
};

static int add_report(struct survey *survey, const struct device *device, const char *kind,
		      const char *id, const char *more)
{
	char *name = xasprintf("%s-%s", kind, id);
	char *query = xasprintf("%s%s", survey->step, more);
	json_t *report = period_get(survey->call, &survey->period, name, query);
	int rc = report ? 0 : -1;

	if (report && prints_text(survey->call))
		rc = add_lines(survey->call, survey->rows, device, survey->names_devices, report);
	else
		add_value_rows(survey->rows, device, report);
	if (report && !survey->shown_period) {
		/* All lines get the steps of the first, so that they can be compared. */
		survey->shown_period = json_incref(value_at(report, "Oem/Ibmond"));
		text_format(survey->step, sizeof(survey->step), "&Step=%" JSON_INTEGER_FORMAT "s",
			    integer_at(report, OEM "StepSeconds"));
	}
	json_decref(report);
	free(query);
	free(name);
	return rc;
}

/* With port 0, all of them. */
static int add_ports_report(struct survey *survey, const struct device *device, uint64_t port)
{
	char more[256] = "";
	char guid[32];

	text_format(guid, sizeof(guid), "%016" PRIx64, device->guid);
	if (port)
		text_format(more, sizeof(more), "&Port=%" PRIu64, port);
	if (prints_text(survey->call))
		text_format(more, sizeof(more), "%s&Metrics=%s", more,
			    is_in_full(survey->call, device) ? OF_ONE_PORT : OF_EACH_PORT);
	return add_report(survey, device, "Ports", guid, more);
}

/* Every metric of a whole switch would not fit one reply. */
static int add_port_by_port(struct survey *survey, const struct device *device)
{
	json_t *ports = client_list(survey->call,
				    (struct listing){ .uri = device->node_uri, .child = "Ports" });
	int rc = ports ? 0 : -1;

	for (size_t i = 0; !rc && i < json_array_size(ports); i++)
		rc = add_ports_report(survey, device,
				      port_in_uri(text_at(json_array_get(ports, i), URI)));
	json_decref(ports);
	return rc;
}

static int add_device(struct survey *survey, const struct device *device, uint64_t port)
{
	bool is_text = prints_text(survey->call);

	if (device->node_uri && (port || is_text ? add_ports_report(survey, device, port)
						 : add_port_by_port(survey, device)))
		return -1;
	return port || !device->chassis
		       ? 0
		       : add_report(survey, device, "Sensors", text_at(device->chassis, "Id"),
				    is_text ? "&Metrics=Celsius,Watts" : "");
}

static void print_rows(const struct survey *survey)
{
	char step[DURATION_TEXT_SIZE];

	if (!prints_text(survey->call)) {
		table_print(survey->call, value_columns, survey->rows, "");
		return;
	}
	if (json_array_size(survey->rows)) {
		period_print(survey->shown_period);
		printf(" in steps of %s; · is a gap\n\n",
		       duration_describe(SECONDS(integer_at(survey->shown_period, "StepSeconds")),
					 step));
	}
	table_print(survey->call, line_columns, survey->rows,
		    "No traffic, error or sensor reading is recorded in this period.");
}

static int read_step(struct call *call, char *parameter, size_t size)
{
	const char *text = call->options[OPT_STEP];
	msec_t step;

	text_format(parameter, size, "&Steps=%d", STEPS);
	if (!text)
		return 0;
	if (!duration_parse(text, &step) || step < MINUTES(1))
		return call_misuse(call, "--step takes a duration of 1m or more, not \"%s\"", text);
	text_format(parameter, size, "&Step=%" PRId64 "s", step / SECONDS(1));
	return 0;
}

static int add_devices(struct survey *survey, const struct devices *devices, uint64_t port)
{
	const struct device *only = port ? devices_only(survey->call, devices) : NULL;
	size_t count = 0;

	if (port && !only)
		return -1;
	if (only && !only->node_uri)
		return call_fail(survey->call, "--port needs a chip or an adapter, and %s is a %s",
				 only->name, device_kind_names[only->kind]);
	FOR_EACH_DEVICE(device, devices)
		count += device->selected;
	survey->names_devices = count > 1;
	FOR_EACH_DEVICE(device, devices)
		if (device->selected && add_device(survey, device, port))
			return -1;
	return 0;
}

int run_history(struct call *call)
{
	struct survey survey = { .call = call };
	struct devices devices;
	uint64_t port = 0;

	if (call_number(call, OPT_PORT, 1, HIGHEST_PORT, &port) ||
	    period_read(call, DAYS(1), &survey.period) ||
	    read_step(call, survey.step, sizeof(survey.step)))
		return -1;
	survey.rows = json_array();

	int rc = devices_load(call, &devices) ? -1 : add_devices(&survey, &devices, port);

	if (!rc)
		print_rows(&survey);
	json_decref(survey.rows);
	json_decref(survey.shown_period);
	devices_free(&devices);
	return rc;
}
