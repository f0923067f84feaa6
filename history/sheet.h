/* The records of one kind over some time. A record is a list of numbers
 * about a port or a sensor. Each field is a sum, a least or a greatest value, so that records of
 * any length merge in the same way. A row holds the records of one chip or chassis. */
#ifndef IBMOND_HISTORY_SHEET_H
#define IBMOND_HISTORY_SHEET_H

#include "model/objects/cable.h"
#include "model/objects/phy.h"
#include "model/objects/port_status.h"
#include "util/map.h"

/* history.db holds the numbers of kinds and of fields: add at the end only. In a field that is a
 * least or a greatest value, 0 is unknown. Times are milliseconds since 1970. */
enum record_kind {
	KIND_LOAD,
	KIND_INCIDENTS,
	KIND_SIGNAL,
	KIND_SENSORS,
	KIND_BASELINES, /* no part of a period: what the next readings are compared with */
	KIND_COUNT
};

#define TIMED_KINDS KIND_BASELINES

/* Those that come in pairs are by enum direction. */
enum load_field {
	LOAD_OBSERVED,                             /* ms */
	LOAD_LINK_RATE,                            /* Mb/s */
	LOAD_MEASURED,                             /* ms between readings of the counters */
	LOAD_OCTETS,                               /* in the time that has a rate */
	LOAD_PEAK = LOAD_OCTETS + DIRECTION_COUNT, /* pack_real() of bits per second */
	LOAD_WAIT_TICKS = LOAD_PEAK + DIRECTION_COUNT,
	LOAD_LOST_KILOBITS,
	LOAD_LOST_PEAK,   /* pack_real() */
	LOAD_LOST_MISSED, /* ms of LOAD_MEASURED for which the loss is unknown */
	LOAD_DOWN,        /* ms */
	LOAD_DEGRADED,    /* ms */
	LOAD_RATE_MISSED, /* ms of LOAD_MEASURED for which the rate is unknown */
	LOAD_OTHER_OCTETS = LOAD_RATE_MISSED + DIRECTION_COUNT, /* in time without a rate */
	LOAD_FIELDS = LOAD_OTHER_OCTETS + DIRECTION_COUNT
};

enum incident_field {
	INCIDENT_CONGESTED,      /* ms */
	INCIDENT_CONGESTED_PEAK, /* pack_real() */
	INCIDENT_CONGESTED_FIRST,
	INCIDENT_CONGESTED_LAST,
	INCIDENT_ERRORS_AFTER,
	INCIDENT_ERRORS_FIRST,
	INCIDENT_ERRORS_LAST,
	INCIDENT_DROPS,
	INCIDENT_GROWTH, /* by enum counter */
	INCIDENT_FIELDS = INCIDENT_GROWTH + COUNTER_COUNT
};

enum signal_field {
	SIGNAL_RX_LIGHT, /* pack_real() of milliwatts */
	SIGNAL_TX_LIGHT,
	SIGNAL_CELSIUS,     /* pack_measure() */
	SIGNAL_ERROR_RATES, /* pack_real(), by enum error_rate */
	SIGNAL_FEC_TAIL = SIGNAL_ERROR_RATES + ERROR_RATE_COUNT, /* 1 plus the symbol errors */
	SIGNAL_WORST_LANE,                                       /* pack_real() of its raw rate */
	SIGNAL_GROWTH,                                           /* by enum phy_counter */
	SIGNAL_FIELDS = SIGNAL_GROWTH + PHY_TOTAL_COUNT
};

/* Values are pack_measure(). */
enum sensor_field {
	SENSOR_SAMPLES,
	SENSOR_SUM,
	SENSOR_LEAST,
	SENSOR_MOST,
	SENSOR_FIELDS
};

enum baseline_field {
	BASELINE_FLAGS,
	BASELINE_KNOWN,  /* counter_set */
	BASELINE_TOTALS, /* by enum counter */
	BASELINE_FIELDS = BASELINE_TOTALS + COUNTER_COUNT
};

#define MOST_FIELDS INCIDENT_FIELDS

/* Both keep the order of values, give 0 for NAN and nothing else, and unpack 0 as NAN. A real is
 * not negative, and keeps about three digits. A measure keeps tenths, from -100 on. */
uint64_t pack_real(double value);
double unpack_real(uint64_t packed);
uint64_t pack_measure(double value);
double unpack_measure(double packed);

struct row {
	uint64_t guid;
	size_t count;
	uint64_t cells[]; /* each record is its key and then its fields; by key */
};

/* All zeroes but the kind is an empty sheet. */
struct sheet {
	enum record_kind kind;
	struct map rows; /* by GUID */
};

/* Merges a record into the sheet. The key is a port's number or a sensor's index. */
void sheet_add(struct sheet *sheet, uint64_t guid, uint32_t key, const uint64_t *fields);
void sheet_clear(struct sheet *sheet);

typedef void record_fn(void *context, uint64_t guid, uint32_t key, const uint64_t *fields);

/* A record_fn whose context is the sheet to add to. */
record_fn sheet_take;

void sheet_visit(const struct sheet *sheet, record_fn *take, void *context);

/* How many fields a record has, and a bit for each that is stored with only three digits. */
unsigned kind_fields(enum record_kind kind);
uint64_t kind_rounded_fields(enum record_kind kind);

#endif
