/* The rules on the bit error rates of 30,458 real ports: samples/ber of the test data, whose notes
 * count 27 ports past NVIDIA's most lenient limits. Each is taken as NDR optics with
 * retransmission, and its rates are entered as the growth of its counters. */
#include <stdlib.h>
#include <zlib.h>

#include "model/ledger/phy.h"
#include "model/snapshot/repairs.h"
#include "tests/unit/fixture.h"
#include "tests/unit/unit.h"
#include "util/shared.h"

#define PORTS 30458
#define PAST_LIMITS 27
#define BITS 2.4e14 /* ten minutes of NDR */

static struct row {
	uint64_t guid;
	unsigned number;
	double rates[ERROR_RATE_COUNT];
	struct port_record *port;
} rows[PORTS];

static const char *skip_fields(const char *line, int count)
{
	while (count--)
		line = strchr(line, ',') + 1;
	return line;
}

static void read_rows(const char *folder)
{
	char line[512];

	snprintf(line, sizeof(line), "%s/samples/ber/ndr-30458-ports.csv.gz", folder);

	gzFile file = gzopen(line, "r");

	assert_non_null(file);
	assert_non_null(gzgets(file, line, sizeof(line)));
	for (struct row *row = rows; row < rows + PORTS; row++) {
		assert_non_null(gzgets(file, line, sizeof(line)));
		row->guid = strtoull(line, NULL, 16);
		row->number = strtoul(skip_fields(line, 1), NULL, 10);
		for (int rate = 0; rate < ERROR_RATE_COUNT; rate++)
			row->rates[rate] = strtod(skip_fields(line, 4 + rate), NULL);
	}
	assert_null(gzgets(file, line, sizeof(line)));
	gzclose(file);
}

static bool is_past_limits(const struct alarm *alarm)
{
	for (const struct row *row = rows; row < rows + PORTS; row++)
		if (row->guid == alarm->at.guid && row->number == alarm->at.port)
			return row->rates[RATE_RAW] > 1e-5 || row->rates[RATE_EFFECTIVE] > 1e-11;
	return false;
}

static void enter(struct row *row, double bits, struct stamp stamp)
{
	struct link link = fixture_link_up;
	struct phy_sample sample = { 0 };

	link.speed = SPEED_NDR;
	phy_sample_set(&sample, PHY_BITS, (uint64_t)bits);
	for (int rate = 0; rate < ERROR_RATE_COUNT; rate++)
		phy_sample_set(&sample, PHY_ERRORS + rate, (uint64_t)(bits * row->rates[rate]));
	ledger_chip_seen(row->port->chip, stamp.at);
	ledger_port_link(row->port, &link, stamp);
	ledger_port_fec(row->port, FEC_RS_544_PLR);
	ledger_port_phy(row->port, &sample, stamp);
}

TEST(the_worst_ports_are_flagged_and_rank_first)
{
	const char *folder = getenv("IBMOND_TEST_DATA");
	struct fixture site;

	assert_non_null(folder);
	read_rows(folder);
	fixture_start(&site);
	for (struct row *row = rows; row < rows + PORTS; row++) {
		struct chip_identity identity = { .guid = row->guid,
						  .kind = CHIP_SWITCH,
						  .port_count = 65 };

		row->port = ledger_port(ledger_chip(site.ledger, &identity), row->number);
	}
	for (int reading = 1; reading <= 2; reading++) {
		fixture_sweep(&site, NULL);
		for (struct row *row = rows; row < rows + PORTS; row++)
			enter(row, reading * BITS, fixture_stamp(&site));
		fixture_commit(&site);
	}

	const struct snapshot *snapshot = site.reader.snapshot;
	size_t flagged = 0;
	size_t past = 0;

	for (size_t i = 0; i < snapshot->alarm_count; i++) {
		const struct alarm *alarm = snapshot->alarms[i];

		if (alarm->kind != ALARM_SIGNAL_WEAK && alarm->kind != ALARM_BIT_ERROR_RATE)
			continue;
		flagged++;
		past += is_past_limits(alarm);
		assert_int_equal(alarm->severity, HEALTH_OK);
	}
	print_message("%zu flagged, %zu repairs\n", flagged, snapshot->repair_count);
	assert_int_equal(past, PAST_LIMITS);
	assert_in_range(flagged, PAST_LIMITS, 99);
	assert_int_equal(snapshot->repair_count, flagged);
	for (size_t i = 0; i < PAST_LIMITS; i++)
		assert_true(is_past_limits(snapshot->repairs[i]->alarm));
	assert_int_equal(snapshot->repairs[0]->alarm->at.guid, 0xfc6a1c0300c42ac0);
	assert_int_equal(snapshot->repairs[0]->alarm->at.port, 11);
	fixture_stop(&site);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_worst_ports_are_flagged_and_rank_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
