/* The queries for records and for observed time. events.c has the one for events. */
#include "history/query.h"

#include <stdlib.h>

#include "history/segments.h"
#include "history/query_input.h"
#include "util/alloc.h"
#include "util/text.h"

#define KIND_BIT(kind) (1U << (kind))

_Static_assert(HISTORY_LOAD == KIND_BIT(KIND_LOAD) && HISTORY_SIGNAL == KIND_BIT(KIND_SIGNAL) &&
		       HISTORY_INCIDENTS == KIND_BIT(KIND_INCIDENTS),
	       "a subject is the bit of its kind");

struct step {
	struct period period;
	struct sheet sheets[TIMED_KINDS];
};

/* Sorts the records that a query reads into steps. */
struct gathering {
	struct period period;
	msec_t step;  /* 0 for one step that holds everything */
	uint32_t key; /* 0 for all */
	const uint64_t *guids;
	size_t guid_count;

	struct step **steps;
	size_t step_count;
	struct map steps_by_start;
	struct map successions; /* by the former GUID */

	/* Of the segment that is being read. */
	enum record_kind kind;
	struct period covered;
	struct step *current; /* NULL until it has given a record */
};

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
	return value < least ? least : value > most ? most : value;
}

static struct period whole_minutes(struct period period)
{
	int64_t since = clamp(period.since, 0, END_OF_TIME);
	int64_t until = clamp(period.until, since, END_OF_TIME);

	since = step_start(since, MINUTES(1));
	return (struct period){ since, period.until > period.since
					       ? step_start(until + MINUTES(1) - 1, MINUTES(1))
					       : since };
}

static void widen(struct period *period, struct period other)
{
	period->since = other.since < period->since ? other.since : period->since;
	period->until = other.until > period->until ? other.until : period->until;
}

static void begin_segment(void *context, struct period covered)
{
	struct gathering *gathering = context;

	gathering->covered = covered;
	gathering->current = NULL;
}

static struct step *find_step(struct gathering *gathering)
{
	struct period period = whole_minutes(gathering->period);

	if (gathering->step) {
		period.since = step_start(gathering->covered.since, gathering->step);
		period.until = period.since + gathering->step;
	}

	struct step *step = map_get(&gathering->steps_by_start, (uint64_t)period.since);

	if (!step) {
		step = xcalloc(1, sizeof(*step));
		step->period = period;
		for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
			step->sheets[kind].kind = kind;
		*ARRAY_APPEND(gathering->steps, gathering->step_count) = step;
		map_put(&gathering->steps_by_start, (uint64_t)period.since, step);
	}
	if (gathering->step || gathering->kind != KIND_INCIDENTS)
		widen(&step->period, gathering->covered);
	return step;
}

static bool is_outside(struct period period, uint64_t first, uint64_t last)
{
	return !first || (int64_t)last < period.since || (int64_t)first >= period.until;
}

/* An incident has exact times, so it need not be taken with the rest of its minute or hour. Returns
 * whether anything is left. */
static bool clip_incident(struct period period, uint64_t fields[INCIDENT_FIELDS])
{
	if (is_outside(period, fields[INCIDENT_CONGESTED_FIRST], fields[INCIDENT_CONGESTED_LAST]))
		memset(fields, 0, INCIDENT_ERRORS_AFTER * sizeof(*fields));
	if (is_outside(period, fields[INCIDENT_ERRORS_FIRST], fields[INCIDENT_ERRORS_LAST]))
		memset(fields + INCIDENT_ERRORS_AFTER, 0,
		       (INCIDENT_FIELDS - INCIDENT_ERRORS_AFTER) * sizeof(*fields));
	return fields[INCIDENT_CONGESTED_FIRST] || fields[INCIDENT_ERRORS_FIRST];
}

static void take_record(void *context, uint64_t guid, uint32_t key, const uint64_t *fields)
{
	struct gathering *gathering = context;
	uint64_t incident[INCIDENT_FIELDS];

	if ((gathering->key && key != gathering->key) ||
	    (gathering->kind != KIND_SENSORS && key > MAX_PORTS))
		return;
	if (gathering->kind == KIND_INCIDENTS) {
		fields = memcpy(incident, fields, sizeof(incident));
		if (!clip_incident(gathering->period, incident))
			return;
	}
	if (!gathering->current)
		gathering->current = find_step(gathering);

	const struct succession *succession = map_get(&gathering->successions, guid);

	sheet_add(&gathering->current->sheets[gathering->kind],
		  succession ? succession->present : guid, key, fields);
}

static void read_unwritten(struct gathering *gathering, const struct history_batch *batch,
			   const struct map *guids)
{
	const struct encoded_sheet *sheet = &batch->sheets[gathering->kind];
	struct period period = whole_minutes(gathering->period);
	struct decoder decoder;

	if (!sheet->count || batch->minute < period.since || batch->minute >= period.until)
		return;
	begin_segment(gathering, (struct period){ batch->minute, batch->minute + MINUTES(1) });
	decoder_start(&decoder, gathering->kind, encoded_sample(sheet));
	for (size_t i = 0; i < sheet->count; i++)
		if (!gathering->guids || map_get(guids, sheet->rows[i].guid))
			decode_row(&decoder, sheet->rows[i].guid, encoded_row(sheet, i),
				   take_record, gathering);
}

static int compare_steps(const void *a, const void *b)
{
	return COMPARE((*(struct step *const *)a)->period.since,
		       (*(struct step *const *)b)->period.since);
}

static void free_step(struct step *step)
{
	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
		sheet_clear(&step->sheets[kind]);
	free(step);
}

/* A long step takes in the short ones within it, as where incidents are finer than the load. */
static void order_steps(struct gathering *gathering)
{
	size_t kept = 0;

	array_sort(gathering->steps, gathering->step_count, sizeof(struct step *), compare_steps);
	for (size_t i = 0; i < gathering->step_count; i++) {
		struct step *step = gathering->steps[i];
		struct step *last = kept ? gathering->steps[kept - 1] : NULL;

		if (!last || step->period.since >= last->period.until) {
			gathering->steps[kept++] = step;
			continue;
		}
		widen(&last->period, step->period);
		for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
			sheet_visit(&step->sheets[kind], sheet_take, &last->sheets[kind]);
		free_step(step);
	}
	gathering->step_count = kept;
}

static enum tier coarsest_within(msec_t step)
{
	return step >= DAYS(1) ? TIER_DAY : step >= HOURS(1) ? TIER_HOUR : TIER_MINUTE;
}

/* After a failure there are no steps. */
static int gather(struct history *history, struct gathering *gathering, unsigned kinds,
		  struct error *error)
{
	struct map guids = { 0 };
	struct query_input input;
	struct selection selection = {
		.period = whole_minutes(gathering->period),
		.coarsest = gathering->step ? coarsest_within(gathering->step) : TIER_DAY,
		.begin = begin_segment,
		.take = take_record,
		.context = gathering,
	};

	query_input_open(&input, history, kinds);

	size_t count = gathering->guid_count;
	uint64_t *wanted = query_input_add_formers(&input, gathering->guids, &count);

	selection.devices = devices_find(&input.file, wanted, count);
	for (size_t i = 0; wanted && i < count; i++)
		map_put(&guids, wanted[i], gathering);
	for (size_t i = 0; i < input.succession_count; i++)
		map_put(&gathering->successions, input.successions[i].former,
			&input.successions[i]);
	free(wanted);
	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++) {
		if (!(kinds & KIND_BIT(kind)))
			continue;
		selection.kind = gathering->kind = kind;
		segments_read(&input.file, &selection);
		for (size_t i = 0; i < input.batch_count; i++)
			read_unwritten(gathering, input.batches[i], &guids);
	}
	free(selection.devices.items);
	map_clear(&guids, NULL);
	map_clear(&gathering->steps_by_start, NULL);
	map_clear(&gathering->successions, NULL);
	order_steps(gathering);
	while (input.file.rc && gathering->step_count)
		free_step(gathering->steps[--gathering->step_count]);
	return query_input_close(&input, error);
}

/* The ports of one step on their way into the result. */
struct port_list {
	struct port_history *ports;
	size_t count;
	size_t sorted_from, sorted_to; /* where the ports of this step are */
	struct period period;
};

static int compare_ports(const void *left, const void *right)
{
	const struct port_history *a = left;
	const struct port_history *b = right;

	return a->guid != b->guid ? COMPARE(a->guid, b->guid) : COMPARE(a->port, b->port);
}

const struct port_history *history_find_port(const struct port_history *ports, size_t count,
					     uint64_t guid, unsigned port)
{
	struct port_history key = { .guid = guid, .port = port };

	return count && port <= MAX_PORTS ? bsearch(&key, ports, count, sizeof(key), compare_ports)
					  : NULL;
}

static struct port_history *find_port(struct port_list *list, uint64_t guid, unsigned number)
{
	size_t count = list->sorted_to - list->sorted_from;
	const struct port_history *found =
		count ? history_find_port(list->ports + list->sorted_from, count, guid, number)
		      : NULL;

	if (found)
		return list->ports + (found - list->ports);

	struct port_history *port = ARRAY_APPEND(list->ports, list->count);

	*port = (struct port_history){
		.guid = guid,
		.port = number,
		.period = list->period,
		.link_rate = NAN,
		.mean = { NAN, NAN },
		.peak = { NAN, NAN },
		.lost_mean = NAN,
		.lost_peak = NAN,
		.congested_peak = NAN,
		.rx_light = NAN,
		.tx_light = NAN,
		.module_celsius = NAN,
		.error_rates = { NAN, NAN, NAN },
		.worst_lane_rate = NAN,
		.fec_tail = NAN,
	};
	return port;
}

static double per_second(double bits, uint64_t measured, uint64_t missed)
{
	return measured > missed ? bits * 1000 / (double)(measured - missed) : NAN;
}

/* A peak has lost some digits, which must not put it below the mean. */
static double peak_of(uint64_t packed, double mean)
{
	return fmax(unpack_real(packed), mean);
}

static void take_load(void *list, uint64_t guid, uint32_t key, const uint64_t *load)
{
	static const enum counter octets[] = { COUNTER_TX_OCTETS, COUNTER_RX_OCTETS };
	struct port_history *port = find_port(list, guid, key);

	port->observed = (msec_t)load[LOAD_OBSERVED];
	port->down = (msec_t)load[LOAD_DOWN];
	port->degraded = (msec_t)load[LOAD_DEGRADED];
	port->link_rate = load[LOAD_LINK_RATE] ? 1e6 * (double)load[LOAD_LINK_RATE] : NAN;
	for (enum direction d = 0; d < DIRECTION_COUNT; d++) {
		port->growth[octets[d]] = load[LOAD_OCTETS + d] + load[LOAD_OTHER_OCTETS + d];
		port->mean[d] = per_second(8 * (double)load[LOAD_OCTETS + d], load[LOAD_MEASURED],
					   load[LOAD_RATE_MISSED + d]);
		port->peak[d] = peak_of(load[LOAD_PEAK + d], port->mean[d]);
	}
	port->growth[COUNTER_TX_WAIT] = load[LOAD_WAIT_TICKS];
	port->lost_mean = per_second(1000 * (double)load[LOAD_LOST_KILOBITS], load[LOAD_MEASURED],
				     load[LOAD_LOST_MISSED]);
	port->lost_peak = peak_of(load[LOAD_LOST_PEAK], port->lost_mean);
}

static void take_incident(void *list, uint64_t guid, uint32_t key, const uint64_t *incident)
{
	struct port_history *port = find_port(list, guid, key);

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		port->growth[c] += incident[INCIDENT_GROWTH + c];
	port->drops = incident[INCIDENT_DROPS];
	port->errors_after = (int64_t)incident[INCIDENT_ERRORS_AFTER];
	port->errors_first = (int64_t)incident[INCIDENT_ERRORS_FIRST];
	port->errors_last = (int64_t)incident[INCIDENT_ERRORS_LAST];
	port->congested = (msec_t)incident[INCIDENT_CONGESTED];
	port->congested_peak = unpack_real(incident[INCIDENT_CONGESTED_PEAK]);
	port->congested_first = (int64_t)incident[INCIDENT_CONGESTED_FIRST];
	port->congested_last = (int64_t)incident[INCIDENT_CONGESTED_LAST];
}

static void take_signal(void *list, uint64_t guid, uint32_t key, const uint64_t *signal)
{
	struct port_history *port = find_port(list, guid, key);

	port->rx_light = unpack_real(signal[SIGNAL_RX_LIGHT]);
	port->tx_light = unpack_real(signal[SIGNAL_TX_LIGHT]);
	port->module_celsius = unpack_measure((double)signal[SIGNAL_CELSIUS]);
	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
		port->error_rates[rate] = unpack_real(signal[SIGNAL_ERROR_RATES + rate]);
	port->worst_lane_rate = unpack_real(signal[SIGNAL_WORST_LANE]);
	port->fec_tail = signal[SIGNAL_FEC_TAIL] ? (double)signal[SIGNAL_FEC_TAIL] - 1 : NAN;
	for (unsigned c = 0; c < PHY_TOTAL_COUNT; c++)
		port->phy_growth[c] = signal[SIGNAL_GROWTH + c];
}

static int compare_ports_and_times(const void *a, const void *b)
{
	int order = compare_ports(a, b);

	return order ? order
		     : COMPARE(((const struct port_history *)a)->period.since,
			       ((const struct port_history *)b)->period.since);
}

static int list_ports(struct history *history, struct gathering *gathering, unsigned subjects,
		      struct port_history **ports, size_t *count, struct error *error)
{
	static record_fn *const takers[] = {
		[KIND_LOAD] = take_load,
		[KIND_INCIDENTS] = take_incident,
		[KIND_SIGNAL] = take_signal,
	};
	struct port_list list = { 0 };
	int rc = gather(history, gathering, subjects & HISTORY_EVERYTHING, error);

	for (size_t i = 0; i < gathering->step_count; i++) {
		list.period = gathering->steps[i]->period;
		list.sorted_from = list.sorted_to = list.count;
		for (enum record_kind kind = 0; kind < ARRAY_SIZE(takers); kind++) {
			sheet_visit(&gathering->steps[i]->sheets[kind], takers[kind], &list);
			if (list.count > list.sorted_to)
				qsort(list.ports + list.sorted_from, list.count - list.sorted_from,
				      sizeof(*list.ports), compare_ports);
			list.sorted_to = list.count;
		}
		free_step(gathering->steps[i]);
	}
	if (gathering->step_count > 1)
		array_sort(list.ports, list.count, sizeof(*list.ports), compare_ports_and_times);
	free(gathering->steps);
	*ports = list.ports;
	*count = list.count;
	return rc;
}

int history_ports(struct history *history, struct period period, unsigned subjects,
		  const uint64_t *chips, size_t chip_count, struct port_history **ports,
		  size_t *count, struct error *error)
{
	struct gathering gathering = { .period = period, .guids = chips, .guid_count = chip_count };

	return list_ports(history, &gathering, subjects, ports, count, error);
}

/* A step must not reach across the end of an hour or a day that can be read only whole. */
static msec_t fitting_step(msec_t wanted)
{
	enum tier tier = coarsest_within(wanted);
	msec_t unit = tier_steps[tier];
	msec_t step = step_start(clamp(wanted, 1, END_OF_TIME) + unit - 1, unit);

	while (tier < TIER_DAY && tier_steps[tier + 1] % step)
		step += unit;
	return step;
}

int history_port_series(struct history *history, uint64_t guid, unsigned port, struct period period,
			msec_t step, unsigned subjects, struct port_history **steps, size_t *count,
			struct error *error)
{
	struct gathering gathering = { .period = period,
				       .step = fitting_step(step),
				       .key = port,
				       .guids = &guid,
				       .guid_count = 1 };

	return list_ports(history, &gathering, subjects, steps, count, error);
}

static void take_sensor(void *context, UNUSED uint64_t guid, UNUSED uint32_t key,
			const uint64_t *fields)
{
	struct sensor_history *step = context;

	step->least = unpack_measure((double)fields[SENSOR_LEAST]);
	step->mean = unpack_measure((double)fields[SENSOR_SUM] / (double)fields[SENSOR_SAMPLES]);
	step->most = unpack_measure((double)fields[SENSOR_MOST]);
}

int history_sensor_series(struct history *history, uint64_t chassis_guid, uint32_t index,
			  struct period period, msec_t step, struct sensor_history **steps,
			  size_t *count, struct error *error)
{
	struct gathering gathering = { .period = period,
				       .step = fitting_step(step),
				       .key = index,
				       .guids = &chassis_guid,
				       .guid_count = 1 };
	int rc = gather(history, &gathering, KIND_BIT(KIND_SENSORS), error);

	*count = gathering.step_count;
	*steps = *count ? xcalloc(*count, sizeof(**steps)) : NULL;
	for (size_t i = 0; i < *count; i++) {
		(*steps)[i].period = gathering.steps[i]->period;
		sheet_visit(&gathering.steps[i]->sheets[KIND_SENSORS], take_sensor, &(*steps)[i]);
		free_step(gathering.steps[i]);
	}
	free(gathering.steps);
	return rc;
}

static int compare_spans(const void *a, const void *b)
{
	return COMPARE(((const struct span *)a)->period.since,
		       ((const struct span *)b)->period.since);
}

/* Those of the file that reach into the period, and all that are unwritten. */
static size_t read_spans(struct query_input *input, struct period period, struct span **spans)
{
	struct history_file *file = &input->file;
	sqlite3_stmt *row = FILE_START(
		file,
		"SELECT since, until, is_subnet, source FROM spans WHERE since < ? AND until > ?",
		period.until, period.since);
	size_t count = 0;

	while (file_next(file, row)) {
		struct span *span = ARRAY_APPEND(*spans, count);

		span->period = (struct period){ sqlite3_column_int64(row, 0),
						sqlite3_column_int64(row, 1) };
		span->is_subnet = sqlite3_column_int(row, 2);
		text_copy(span->source, ID_SIZE, file_text(row, 3));
	}
	for (size_t b = 0; b < input->batch_count; b++)
		for (size_t i = 0; i < input->batches[b]->span_count; i++)
			*ARRAY_APPEND(*spans, count) = input->batches[b]->spans[i];
	array_sort(*spans, count, sizeof(**spans), compare_spans);
	return count;
}

int history_observed(struct history *history, const char *source, struct period period,
		     struct period **parts, size_t *count, struct error *error)
{
	struct query_input input;
	struct history_file *file = &input.file;
	struct span *spans = NULL;

	query_input_open(&input, history, 0);
	period.since = clamp(
		file_number(file, file_start(file, "SELECT kept_since FROM progress", NULL, 0)),
		period.since, INT64_MAX);

	size_t span_count = read_spans(&input, period, &spans);
	bool has_subnet = FILE_RUN(file, "SELECT 1 FROM spans WHERE is_subnet = ?", true);

	for (size_t i = 0; i < span_count; i++)
		has_subnet |= spans[i].is_subnet;
	*parts = NULL;
	*count = 0;
	for (size_t i = 0; i < span_count && !file->rc; i++) {
		struct period part = { clamp(spans[i].period.since, period.since, INT64_MAX),
				       clamp(spans[i].period.until, INT64_MIN, period.until) };

		if (part.since >= part.until || (source ? strcmp(source, spans[i].source) != 0
							: spans[i].is_subnet != has_subnet))
			continue;
		if (*count && part.since <= (*parts)[*count - 1].until)
			widen(&(*parts)[*count - 1], part);
		else
			*ARRAY_APPEND(*parts, *count) = part;
	}
	free(spans);
	return query_input_close(&input, error);
}
