#include "history/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

#define BIT(field) ((uint64_t)1 << (field))

/* The bits of a float's fraction that pack_real() drops. */
#define DROPPED_BITS 13

#define MEASURE_FLOOR (-100.0)
#define MEASURE_CEILING 1e9
#define MEASURE_STEPS 10

_Static_assert(BASELINE_FIELDS <= (int)MOST_FIELDS, "MOST_FIELDS must be the most");

/* The other fields are sums. */
static const struct {
	unsigned fields;
	uint64_t least, greatest;
} kinds[KIND_COUNT] = {
	[KIND_LOAD] = { LOAD_FIELDS, 0,
			BIT(LOAD_LINK_RATE) | BIT(LOAD_PEAK + DIRECTION_TX) |
				BIT(LOAD_PEAK + DIRECTION_RX) | BIT(LOAD_LOST_PEAK) },
	[KIND_INCIDENTS] = { INCIDENT_FIELDS,
			     BIT(INCIDENT_CONGESTED_FIRST) | BIT(INCIDENT_ERRORS_AFTER) |
				     BIT(INCIDENT_ERRORS_FIRST),
			     BIT(INCIDENT_CONGESTED_PEAK) | BIT(INCIDENT_CONGESTED_LAST) |
				     BIT(INCIDENT_ERRORS_LAST) },
	[KIND_SIGNAL] = { SIGNAL_FIELDS, BIT(SIGNAL_RX_LIGHT) | BIT(SIGNAL_TX_LIGHT),
			  BIT(SIGNAL_GROWTH) - 1 },
	[KIND_SENSORS] = { SENSOR_FIELDS, BIT(SENSOR_LEAST), BIT(SENSOR_MOST) },
	[KIND_BASELINES] = { BASELINE_FIELDS, 0, 0 },
};

union float_bits {
	float real;
	uint32_t bits;
};

uint64_t pack_real(double value)
{
	if (!(value >= 0))
		return 0;

	union float_bits number = { .real = value > 0 ? (float)fmin(value, 1e38) : 0 };

	return 1 + ((number.bits + BIT(DROPPED_BITS - 1)) >> DROPPED_BITS);
}

double unpack_real(uint64_t packed)
{
	return packed ? (union float_bits){ .bits = (uint32_t)(packed - 1) << DROPPED_BITS }.real
		      : NAN;
}

uint64_t pack_measure(double value)
{
	return value >= MEASURE_FLOOR && value <= MEASURE_CEILING
		       ? 1 + (uint64_t)llround((value - MEASURE_FLOOR) * MEASURE_STEPS)
		       : 0;
}

double unpack_measure(double packed)
{
	return packed > 0 ? (packed - 1 + MEASURE_FLOOR * MEASURE_STEPS) / MEASURE_STEPS : NAN;
}

/* Finds or adds a record, and returns its fields. */
static uint64_t *find_record(struct sheet *sheet, uint64_t guid, uint32_t key)
{
	size_t width = 1 + kinds[sheet->kind].fields;
	struct row *row = map_get(&sheet->rows, guid);
	size_t count = row ? row->count : 0;
	size_t low = 0;

	for (size_t high = count; low < high;) {
		size_t middle = (low + high) / 2;
		uint64_t *record = &row->cells[middle * width];

		if (record[0] == key)
			return record + 1;
		if (record[0] < key)
			low = middle + 1;
		else
			high = middle;
	}
	row = xreallocarray(row, 1, sizeof(*row) + (count + 1) * width * sizeof(uint64_t));
	row->guid = guid;
	row->count = count + 1;
	map_put(&sheet->rows, guid, row);

	uint64_t *record = &row->cells[low * width];

	memmove(record + width, record, (count - low) * width * sizeof(uint64_t));
	memset(record, 0, width * sizeof(uint64_t));
	record[0] = key;
	return record + 1;
}

void sheet_add(struct sheet *sheet, uint64_t guid, uint32_t key, const uint64_t *fields)
{
	uint64_t *merged = find_record(sheet, guid, key);
	enum record_kind kind = sheet->kind;

	for (unsigned i = 0; i < kinds[kind].fields; i++) {
		if (!fields[i])
			continue;
		if (kinds[kind].least & BIT(i))
			merged[i] = merged[i] && merged[i] < fields[i] ? merged[i] : fields[i];
		else if (kinds[kind].greatest & BIT(i))
			merged[i] = merged[i] > fields[i] ? merged[i] : fields[i];
		else if (__builtin_add_overflow(merged[i], fields[i], &merged[i]))
			merged[i] = UINT64_MAX;
	}
}

void sheet_take(void *context, uint64_t guid, uint32_t key, const uint64_t *fields)
{
	sheet_add(context, guid, key, fields);
}

void sheet_clear(struct sheet *sheet)
{
	map_clear(&sheet->rows, free);
}

static void visit_row(enum record_kind kind, const struct row *row, record_fn *take, void *context)
{
	const uint64_t *record = row->cells;

	for (size_t i = 0; i < row->count; i++, record += 1 + kinds[kind].fields)
		take(context, row->guid, (uint32_t)record[0], record + 1);
}

void sheet_visit(const struct sheet *sheet, record_fn *take, void *context)
{
	size_t cursor = 0;

	for (const struct row *row; (row = map_next(&sheet->rows, &cursor));)
		visit_row(sheet->kind, row, take, context);
}

unsigned kind_fields(enum record_kind kind)
{
	return kinds[kind].fields;
}

uint64_t kind_rounded_fields(enum record_kind kind)
{
	return kind == KIND_LOAD ? BIT(LOAD_LOST_KILOBITS) : 0;
}
