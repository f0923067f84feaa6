/* One row describes each counter to every collector and every output. */
#ifndef IBMOND_MODEL_OBJECTS_COUNTER_H
#define IBMOND_MODEL_OBJECTS_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

/* Saved state and IBMOND-MIB's columns and bits use these numbers: add at the end only. */
enum counter {
	COUNTER_TX_OCTETS,
	COUNTER_RX_OCTETS,
	COUNTER_TX_PACKETS,
	COUNTER_RX_PACKETS,
	COUNTER_TX_UNICAST,
	COUNTER_RX_UNICAST,
	COUNTER_TX_MULTICAST,
	COUNTER_RX_MULTICAST,
	COUNTER_SYMBOL_ERRORS,
	COUNTER_LINK_RECOVERIES,
	COUNTER_LINK_DOWNED,
	COUNTER_RX_ERRORS,
	COUNTER_RX_REMOTE_PHYSICAL,
	COUNTER_RX_SWITCH_RELAY,
	COUNTER_TX_DISCARDS,
	COUNTER_TX_CONSTRAINT,
	COUNTER_RX_CONSTRAINT,
	COUNTER_LINK_INTEGRITY,
	COUNTER_BUFFER_OVERRUNS,
	COUNTER_VL15_DROPPED,
	COUNTER_TX_WAIT,
	COUNTER_QP1_DROPPED,
	COUNTER_RX_LOCAL_PHYSICAL,
	COUNTER_RX_MALFORMED,
	COUNTER_RX_BUFFER_OVERRUN,
	COUNTER_RX_DLID_MAPPING,
	COUNTER_RX_VL_MAPPING,
	COUNTER_RX_LOOPING,
	COUNTER_TX_INACTIVE,
	COUNTER_TX_NEIGHBOR_MTU,
	COUNTER_TX_SWITCH_LIFETIME,
	COUNTER_TX_HOQ_LIFETIME,
	COUNTER_COUNT
};

typedef uint64_t counter_set;
_Static_assert(COUNTER_COUNT <= 8 * sizeof(counter_set), "widen counter_set");
#define COUNTER_BIT(counter) ((counter_set)1 << (counter))
#define ALL_COUNTERS (~(counter_set)0 >> (8 * sizeof(counter_set) - COUNTER_COUNT))

/* Congestion is worked out from these. */
#define WAITING_COUNTERS (COUNTER_BIT(COUNTER_TX_WAIT) | COUNTER_BIT(COUNTER_TX_OCTETS))

/* The errors that a link's own signal causes. Discards and relay errors have other causes. */
#define PHYSICAL_COUNTERS                                                                          \
	(COUNTER_BIT(COUNTER_SYMBOL_ERRORS) | COUNTER_BIT(COUNTER_LINK_RECOVERIES) |               \
	 COUNTER_BIT(COUNTER_RX_ERRORS) | COUNTER_BIT(COUNTER_LINK_INTEGRITY) |                    \
	 COUNTER_BIT(COUNTER_BUFFER_OVERRUNS))

/* No counter gets this far: in words, it is almost six years of 800 Gb/s. */
#define IMPOSSIBLE_COUNT ((uint64_t)1 << 62)

#define SHORTEST_PACKET 26 /* octets: the headers and checksums of an empty one */

/* The counters of a group are read together and share one time stamp. */
enum counter_group {
	COUNTERS_MAIN,   /* every sweep */
	COUNTERS_DETAIL, /* optional breakdowns, at a slower pace */
	COUNTER_GROUP_COUNT
};

enum counter_class {
	COUNTS_ERRORS,
	COUNTS_DATA, /* hardware counts 4-octet words; totals are in octets */
	COUNTS_PACKETS,
	COUNTS_TICKS,
};

/* Where a counter sits in a performance agent's attribute, in bits from the start of its data. */
struct counter_field {
	uint16_t attribute; /* 0 if there is no such field */
	uint16_t offset;
	uint8_t bits;
};

#define PERF_SAMPLES_CONTROL 0x10
#define PERF_PORT_COUNTERS 0x12
#define PERF_RCV_ERROR_DETAILS 0x15
#define PERF_XMIT_DISCARD_DETAILS 0x16
#define PERF_VL_PACKETS 0x19
#define PERF_VL_DATA 0x1a
#define PERF_VL_FLOW_ERRORS 0x1b
#define PERF_VL_XMIT_WAIT 0x1c
#define PERF_PORT_COUNTERS_EXTENDED 0x1d
#define PERF_EXTENDED_SPEEDS 0x1f

/* The groups of metrics that a Prometheus scrape can select with collect[]. */
enum metric_group {
	METRICS_AGENT,
	METRICS_ALARMS,
	METRICS_DEVICES,
	METRICS_HARDWARE,
	METRICS_LINKS,
	METRICS_TRAFFIC,
	METRICS_ERRORS,
	METRICS_DETAILS,
	METRICS_CABLES,
	METRICS_DRIVERS,
	METRIC_GROUP_COUNT
};

#define METRIC(group, its_name) .metric_group = METRICS_##group, .metric = (its_name)

struct counter_desc {
	const char *name;   /* in Redfish's Oem section, in syslog and in --once */
	const char *help;   /* starts with the name that perfquery prints */
	const char *metric; /* its name in Prometheus */
	enum metric_group metric_group;
	unsigned threshold;  /* errors in one window that raise link_errors; 0 for no alarm */
	const char *redfish; /* standard PortMetrics property, as a path with '/', or NULL */
	const char *sysfs;   /* file under ports/N/counters, or NULL */
	const char *sysfs64; /* file under ports/N/counters_ext, or NULL */
	enum counter_class class;
	enum counter_group group;
	struct counter_field narrow; /* sticks at all ones */
	uint16_t wide_byte;          /* of its 64 bits in PortCountersExtended, or 0 */
	uint8_t clear_bit;           /* in CounterSelect; from 16 up, in CounterSelect2 */
	uint8_t ib_if_column;        /* in IB-IF-MIB's ibIfPortStatTable, or 0 */
};

extern const struct counter_desc counter_descs[COUNTER_COUNT];

/* Counters that a port keeps for each virtual lane. Numbers are saved: add at the end only. */
enum lane_counter {
	LANE_RX_OCTETS,
	LANE_RX_PACKETS,
	LANE_TX_WAIT,
	LANE_FLOW_CONTROL_ERRORS,
	LANE_COUNTER_COUNT
};

#define LANE_COUNT 16
#define MANAGEMENT_LANE 15

struct lane_counter_desc {
	const char *name;
	const char *help;
	const char *metric;
	enum counter_class class;
	struct counter_field first; /* of lane 0; the other lanes follow it */
};

extern const struct lane_counter_desc lane_counter_descs[LANE_COUNTER_COUNT];

/* Raw values, as the hardware gave them. */
struct counter_sample {
	counter_set known;
	counter_set wide; /* read from a 64-bit counter */
	uint64_t raw[COUNTER_COUNT];
	bool traffic_is_partial; /* it is one function's, while TXWait is the whole port's */
};

/* The counters that could fill before they are read again, and so are worth clearing: narrow ones
 * that are nearly full, or that a link of this data rate can fill within the time. */
counter_set counters_about_to_fill(const struct counter_sample *sample, uint64_t bits_per_second,
				   int64_t milliseconds);

#endif
