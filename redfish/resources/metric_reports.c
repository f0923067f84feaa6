/* The reports Ports-GUID, Fabric and Sensors-CHASSIS: sums over the period, or a series. */
#include <stdlib.h>

#include "redfish/common/links.h"
#include "redfish/resources/metrics.h"
#include "redfish/resources/question.h"
#include "redfish/resources/resources.h"
#include "util/alloc.h"
#include "util/moment.h"
#include "util/patterns.h"
#include "util/text.h"

/* Keeps a reply within the server's budget of memory. Counts are left out of the estimate, since
 * most are 0 and then have no value. */
#define MOST_VALUES 30000
#define VALUE_BYTES 1000 /* as JSON values and as text */
#define SENSOR_STEPS 60
#define MOST_FABRIC_STEPS 100 /* each is a query of its own */

static const struct oem_property series_properties[] = {
	PERIOD_PROPERTIES,
	{ OEM(INTEGER, "StepSeconds",
	      "How long each value stands for, from its Timestamp on; null for sums over the "
	      "period.") },
};

const struct oem_type oem_series = { OEM_TYPE("Series", series_properties) };

static const msec_t round_steps[] = {
	MINUTES(1), MINUTES(2), MINUTES(5), MINUTES(10), MINUTES(15), MINUTES(30),
	HOURS(1),   HOURS(2),   HOURS(3),   HOURS(6),    HOURS(12),
};

static msec_t step_for(struct period period, uint64_t steps)
{
	msec_t least = (period.until - period.since + (msec_t)steps - 1) / (msec_t)steps;

	for (size_t i = 0; i < ARRAY_SIZE(round_steps); i++)
		if (round_steps[i] >= least)
			return round_steps[i];
	return DAYS((least + DAYS(1) - 1) / DAYS(1));
}

/* From Step or Steps. Leaves *step alone without either. */
static int read_step(const struct question *question, size_t values_per_step, msec_t *step)
{
	const char *text = question_text(question, "Step");
	uint64_t most = MOST_VALUES / (values_per_step + 1) + 1;
	uint64_t steps = 0;
	char least[DURATION_TEXT_SIZE];

	if (question_number(question, "Steps", 1, MOST_VALUES, &steps))
		return -1;
	if (steps)
		*step = step_for(question->period, steps < most ? steps : most);
	if (!text)
		return 0;
	if (!duration_parse(text, step) || *step < MINUTES(1))
		return question_refuse(
			question, "Step",
			"A step is a duration of a minute or more, such as 5m or 1h.");
	if ((uint64_t)((question->period.until - question->period.since) / *step) <= most)
		return 0;
	return question_refuse(question, "Step",
			       "That is too many values. Ask for steps of %s, a shorter period or "
			       "one port.",
			       duration_format(step_for(question->period, most), least));
}

struct chosen {
	struct metric metrics[MOST_METRICS];
	size_t count;
	size_t reading_count; /* of those that are no counts */
	unsigned subjects;    /* of all those, if they are a port's */
};

static int choose_metrics(const struct question *question, enum metric_family family,
			  struct chosen *chosen)
{
	const char *patterns = question_text(question, "Metrics");
	size_t all = metrics_list(chosen->metrics);

	chosen->count = chosen->reading_count = chosen->subjects = 0;
	for (size_t i = 0; i < all; i++) {
		struct metric metric = chosen->metrics[i];

		if (metric.family != family || (patterns && !patterns_match(patterns, metric.id)))
			continue;
		chosen->subjects |= metric.subject;
		chosen->reading_count += metric.form == FORM_REAL;
		chosen->metrics[chosen->count++] = metric;
	}
	return chosen->count ? 0
			     : question_refuse(question, "Metrics",
					       "This report has no such metric; see " TELEMETRY_URI
					       "/MetricReportDefinitions/%s.",
					       question->definition);
}

/* The records of one port or sensor, oldest first. */
struct records {
	const char *first;
	size_t size, count;
	json_t **times; /* parallel to the records */
};

static void add_values(json_t *report, const struct metric *metric, const json_t *link,
		       const struct records *records)
{
	json_t *property = json_sprintf(
		"%s%s", json_string_value(json_object_get(link, "@odata.id")), metric->property);

	for (size_t i = 0; i < records->count; i++) {
		union {
			double real;
			uint64_t count;
			msec_t time;
		} value;

		memcpy(&value, records->first + i * records->size + metric->offset, sizeof(value));
		if (metric->form == FORM_REAL)
			report_add(report, metric->id, value.real, records->times[i], property);
		else if (metric->form == FORM_COUNT && value.count)
			report_add_count(report, metric->id, value.count, records->times[i],
					 property);
		else if (metric->form == FORM_SECONDS && value.time)
			report_add(report, metric->id, (double)value.time / SECONDS(1),
				   records->times[i], property);
	}
	json_decref(property);
}

/* Takes ownership of link. kind selects the metrics of a sensor, and is -1 for a port. */
static void add_item(json_t *report, const struct target *target, const struct chosen *chosen,
		     int kind, json_t *link, struct records records, size_t period_offset)
{
	records.times = xcalloc(records.count + 1, sizeof(*records.times));
	for (size_t i = 0; i < records.count; i++) {
		struct period period;

		memcpy(&period, records.first + i * records.size + period_offset, sizeof(period));
		records.times[i] = value_wall_time(period.since);
	}
	for (size_t i = 0; link && i < chosen->count; i++) {
		const json_t *values = json_object_get(report, "MetricValues");
		size_t before = json_array_size(values);

		if (kind < 0 || chosen->metrics[i].subject == (unsigned)kind)
			add_values(report, &chosen->metrics[i], link, &records);
		if (!target_may_keep(target, VALUE_BYTES * (json_array_size(values) - before)))
			break;
	}
	for (size_t i = 0; i < records.count; i++)
		json_decref(records.times[i]);
	free(records.times);
	json_decref(link);
}

static json_t *series_new(const struct question *question, const char *name, msec_t step)
{
	json_t *oem;
	json_t *report = report_new(question, name, &oem_series, &oem);

	oem_set(oem, "StepSeconds", value_positive(step / SECONDS(1)));
	return report;
}

static bool lengthen(msec_t *step, struct period period)
{
	bool is_longer = period.until - period.since > *step;

	if (is_longer)
		*step = period.until - period.since;
	return is_longer;
}

/* Old records may be longer than the step. Then all steps become that long. */
static int read_port_series(const struct question *question, uint64_t guid, unsigned number,
			    unsigned subjects, msec_t *step, struct port_history **records,
			    size_t *count, struct error *error)
{
	for (bool is_first = true;; is_first = false) {
		bool has_longer = false;

		if (history_port_series(question->history, guid, number, question->period, *step,
					subjects, records, count, error))
			return -1;
		for (size_t i = 0; is_first && i < *count; i++)
			has_longer |= lengthen(step, (*records)[i].period);
		if (!has_longer)
			return 0;
		free(*records);
	}
}

static void add_ports(json_t *report, const struct target *target, const struct chosen *chosen,
		      unsigned only, const struct port_history *records, size_t count)
{
	const struct reader *reader = target->reader;

	for (size_t first = 0, end = 0; first < count; first = end) {
		const struct port *port = fleet_port(reader->snapshot->fleet, records[first].guid,
						     records[first].port);

		while (end < count && records[end].port == records[first].port)
			end++;
		if (port && (!only || only == port->number))
			add_item(report, target, chosen, -1, link_port(reader, port),
				 (struct records){ (const char *)&records[first], sizeof(*records),
						   end - first, NULL },
				 offsetof(struct port_history, period));
	}
}

json_t *answer_ports(const struct question *question)
{
	const struct fleet *fleet = question->target->reader->snapshot->fleet;
	uint64_t guid = 0;
	uint64_t number = 0;
	const struct chip *chip =
		text_to_guid(question->subject, &guid) ? fleet_chip(fleet, guid) : NULL;
	struct port_history *records;
	struct chosen chosen;
	struct error error;
	size_t count;
	msec_t step = 0;

	if (!chip || chip->is_aggregation_node || strcmp(chip->id, question->subject) != 0)
		return question_has_no_subject(question);
	if (question_number(question, "Port", 1, MAX_PORTS, &number) ||
	    (number && !fleet_port(fleet, guid, number) &&
	     question_refuse(question, "Port", "%s has no port %u.", chip->name,
			     (unsigned)number)) ||
	    choose_metrics(question, OF_PORTS, &chosen) ||
	    read_step(question, (number ? 1 : chip->port_count) * (chosen.reading_count + 1),
		      &step))
		return NULL;
	if (step ? read_port_series(question, guid, number, chosen.subjects, &step, &records,
				    &count, &error)
		 : history_ports(question->history, question->period, chosen.subjects, &guid, 1,
				 &records, &count, &error))
		return question_failed(question, &error);

	json_t *report = series_new(question, chip->name, step);

	add_ports(report, question->target, &chosen, number, records, count);
	free(records);
	return report;
}

static void add_over_ports(json_t *report, const struct metric *metric,
			   const struct port_history *ports, size_t count, json_t *time)
{
	double total = NAN;

	for (size_t i = 0; i < count; i++) {
		const void *field = (const char *)&ports[i] + metric->offset;
		double value = metric->form == FORM_REAL ? *(const double *)field
			       : metric->form == FORM_COUNT
				       ? (double)*(const uint64_t *)field
				       : (double)*(const msec_t *)field / SECONDS(1);

		if (!strcmp(metric->function, "Maximum"))
			total = fmax(total, value);
		else if (!strcmp(metric->function, "Minimum"))
			total = fmin(total, value);
		else if (!isnan(value))
			total = isnan(total) ? value : total + value;
	}
	if (metric->form == FORM_REAL || total > 0)
		report_add(report, metric->id, total, time, NULL);
}

json_t *answer_fabric(const struct question *question)
{
	uint64_t steps = 1;
	struct chosen chosen;
	struct error error;

	if (choose_metrics(question, OF_PORTS, &chosen) ||
	    question_number(question, "Steps", 1, MOST_FABRIC_STEPS, &steps))
		return NULL;

	struct period whole = question->period;
	msec_t step = steps > 1 ? step_for(whole, steps) : whole.until - whole.since;
	json_t *report = series_new(question, "All ports together", steps > 1 ? step : 0);

	for (int64_t since = whole.since - (steps > 1 ? whole.since % step : 0);
	     since < whole.until; since += step) {
		struct port_history *ports;
		size_t count;

		if (history_ports(question->history, (struct period){ since, since + step },
				  chosen.subjects, NULL, 0, &ports, &count, &error)) {
			json_decref(report);
			return question_failed(question, &error);
		}

		json_t *time = value_wall_time(since);

		for (size_t i = 0; i < chosen.count; i++)
			add_over_ports(report, &chosen.metrics[i], ports, count, time);
		json_decref(time);
		free(ports);
	}
	return report;
}

/* Lengthens *step to the longest of the sensor's records. */
static int add_sensor(json_t *report, const struct question *question, const struct chosen *chosen,
		      const struct chassis_ref *ref, const struct sensor *sensor, msec_t *step,
		      struct error *error)
{
	struct sensor_history *records;
	size_t count;

	if (history_sensor_series(question->history, ref->chassis->guid, sensor->index,
				  question->period, *step, &records, &count, error))
		return -1;
	for (size_t i = 0; i < count; i++)
		lengthen(step, records[i].period);
	add_item(report, question->target, chosen, sensor->kind, link_sensor(ref, sensor),
		 (struct records){ (const char *)records, sizeof(*records), count, NULL },
		 offsetof(struct sensor_history, period));
	free(records);
	return 0;
}

json_t *answer_sensors(const struct question *question)
{
	struct chassis_ref ref = chassis_ref_find(question->target->reader, question->subject);
	msec_t step = step_for(question->period, SENSOR_STEPS);
	struct chosen chosen;
	struct error error;
	json_t *report = NULL;
	size_t count = 0;

	if (!ref.chassis)
		return question_has_no_subject(question);
	FOR_EACH_SENSOR(sensor, &ref)
		count++;
	if (choose_metrics(question, OF_SENSORS, &chosen) || read_step(question, count * 2, &step))
		return NULL;
	/* As for ports, a second round gives all steps the length of the longest. */
	for (msec_t round = 0, asked = 0; round < 2 && asked != step; round++) {
		asked = step;
		json_decref(report);
		report = series_new(question, chassis_ref_name(&ref), step);
		FOR_EACH_SENSOR(sensor, &ref) {
			if (!add_sensor(report, question, &chosen, &ref, sensor, &step, &error))
				continue;
			json_decref(report);
			return question_failed(question, &error);
		}
	}
	return report;
}
