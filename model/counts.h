/* Where a port's totals are kept. Every view has a copy of them, and most are zero for good. So
 * only the counters that move with traffic have a place of their own; those of the others that have
 * ever counted are in a block that views share until one of them moves. */
#ifndef IBMOND_MODEL_COUNTS_H
#define IBMOND_MODEL_COUNTS_H

#include "model/counter.h"

#define BUSY_COUNTERS ((COUNTER_BIT(COUNTER_RX_MULTICAST + 1) - 1) | COUNTER_BIT(COUNTER_TX_WAIT))
#define BUSY_COUNTER_COUNT (COUNTER_RX_MULTICAST + 2)

struct count {
	uint64_t total;
	uint64_t raw; /* the hardware's last value */
};

/* All zeroes at first. A copy must take a reference to rare (util/shared.h). */
struct totals {
	uint64_t busy[BUSY_COUNTER_COUNT];
	const struct rare_counts *rare;
};

uint64_t totals_get(const struct totals *totals, enum counter counter);

struct port_record;

struct count port_record_count(const struct port_record *port, enum counter counter);

/* The counters for which that may give something other than zeroes. */
counter_set port_record_counted(const struct port_record *port);

void port_record_set_count(struct port_record *port, enum counter counter, struct count count);

#endif
