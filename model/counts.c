#include "model/record.h"

#include "util/shared.h"

struct rare_counts {
	counter_set present;
	struct count counts[]; /* by counter */
};

static bool is_busy(enum counter counter)
{
	return BUSY_COUNTERS & COUNTER_BIT(counter);
}

static unsigned busy_place(enum counter counter)
{
	return counter == COUNTER_TX_WAIT ? BUSY_COUNTER_COUNT - 1 : counter;
}

static struct count rare_count(const struct rare_counts *rare, enum counter counter)
{
	if (!rare || !(rare->present & COUNTER_BIT(counter)))
		return (struct count){ 0 };
	return rare->counts[__builtin_popcountll(rare->present & (COUNTER_BIT(counter) - 1))];
}

uint64_t totals_get(const struct totals *totals, enum counter counter)
{
	return is_busy(counter) ? totals->busy[busy_place(counter)]
				: rare_count(totals->rare, counter).total;
}

struct count port_record_count(const struct port_record *port, enum counter counter)
{
	if (!is_busy(counter))
		return rare_count(port->status.totals.rare, counter);
	return (struct count){ port->status.totals.busy[busy_place(counter)],
			       port->busy_raw[busy_place(counter)] };
}

counter_set port_record_counted(const struct port_record *port)
{
	const struct rare_counts *rare = port->status.totals.rare;

	return BUSY_COUNTERS | (rare ? rare->present : 0);
}

static const struct rare_counts *with_count(const struct rare_counts *old, enum counter counter,
					    struct count count)
{
	counter_set present = (old ? old->present : 0) | COUNTER_BIT(counter);
	struct rare_counts *rare =
		shared_new(sizeof(*rare) + __builtin_popcountll(present) * sizeof(count), NULL);

	rare->present = present;
	for (struct count *next = rare->counts; present; present &= present - 1) {
		enum counter each = __builtin_ctzll(present);

		*next++ = each == counter ? count : rare_count(old, each);
	}
	return rare;
}

void port_record_set_count(struct port_record *port, enum counter counter, struct count count)
{
	struct totals *totals = &port->status.totals;

	if (is_busy(counter)) {
		totals->busy[busy_place(counter)] = count.total;
		port->busy_raw[busy_place(counter)] = count.raw;
		return;
	}

	const struct rare_counts *old = totals->rare;
	struct count before = rare_count(old, counter);

	if (before.total == count.total && before.raw == count.raw)
		return;
	totals->rare = with_count(old, counter, count);
	shared_unref(old);
}
