/* Runs of ibdiagnet that replace each other's db_csv. A form feed separates them. */
#include "tests/fuzz/fuzz.h"

#include <time.h>

#include "collectors/ibdiagnet/ibdiagnet.h"
#include "model/ledger/record.h"

#define MOST_RUNS 3

static uint64_t sum_of_totals(const struct ledger *ledger, enum counter counter)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < ledger->chip_count; i++)
		FOR_EACH_PORT(port, ledger->chips[i])
			if (__builtin_add_overflow(sum, port->status.totals[counter], &sum))
				return UINT64_MAX;
	return sum;
}

void fuzz_one(struct input input)
{
	static const stop_flag never;
	struct ibdiagnet_settings settings = { .path = xstrdup(scratch_path("db_csv")) };
	uint64_t sums[COUNTER_COUNT] = { 0 };

	fuzz_now = clock_from_wall(SECONDS(time(NULL)));

	struct model *model = model_new(fuzz_now);
	struct ledger *ledger = ledger_new(SOURCE_FABRIC, "IB", 1);

	ledger_configure(ledger, &(struct ledger_settings){ .interval = FIXTURE_INTERVAL,
							    .dump_path = settings.path });
	for (int run = 0; input.size && run < MOST_RUNS; run++) {
		/* A new collector reads the file whatever its size and time are. */
		struct collector *collector = ibdiagnet_collector_new(&settings, ledger, &never);
		msec_t taken_at = ledger_dump_time(ledger);

		scratch_write("db_csv", take_until(&input, '\f'));
		collector->sweep(collector, false);
		collector->sweep(collector, false);
		collector->destroy(collector);
		MUST(ledger->blocked[0] ? strstr(ledger->blocked, settings.path) != NULL
					: ledger_dump_time(ledger) != 0);
		MUST(ledger_dump_time(ledger) >= taken_at);
		for (enum counter c = 0; c < COUNTER_COUNT; c++) {
			uint64_t sum = sum_of_totals(ledger, c);

			MUST(ledger_dump_time(ledger) == taken_at ? sum == sums[c]
								  : sum >= sums[c]);
			sums[c] = sum;
		}
		publish_and_check(model, ledger);
	}
	model_free(model);
	ledger_free(ledger);
	free(settings.path);
}
