/* ibdiagnet2.cables. */
#include "tests/fuzz/fuzz.h"

#include "collectors/ibdiagnet/cables_file.h"

static void check_cable(const struct cable *cable)
{
	MUST(is_clean(cable->vendor) && is_clean(cable->part_number) && is_clean(cable->revision));
	MUST(is_clean(cable->serial) && is_clean(cable->date) && cable->cage);
	MUST(cable->form < CABLE_FORM_COUNT && cable->medium < CABLE_MEDIUM_COUNT);
	MUST(cable->power_class <= 8 && cable->rated_speed < SPEED_COUNT);
	MUST(!cable->monitors || cable->medium != MEDIUM_PASSIVE_COPPER);
	for (enum monitor monitor = 0; cable->monitors && monitor < MONITOR_COUNT; monitor++) {
		const float *limits = cable->monitors->limits[monitor];

		MUST(!(limits[LIMIT_LOW_WARNING] >= limits[LIMIT_HIGH_WARNING]));
		MUST(!(limits[LIMIT_LOW_CRITICAL] >= limits[LIMIT_HIGH_CRITICAL]));
		for (unsigned lane = 0; lane < CABLE_LANES; lane++)
			MUST(!(fabsf(cable->monitors->values[monitor][lane]) > 1001));
	}
}

static void serve(struct cable cable)
{
	struct fixture fixture;

	start_fixture(&fixture);
	cable.stamp = (struct stamp){ fuzz_now, FIXTURE_INTERVAL };
	ledger_port_cable(ledger_port(fixture.leaf, 1), &cable);
	publish_and_check(fixture.model, fixture.ledger);
	fixture_stop(&fixture);
}

void fuzz_one(struct input input)
{
	static const stop_flag stop;
	const char *path = scratch_write("ibdiagnet2.cables", input);
	struct cables_file file = { 0 };
	struct lines lines;
	struct error error;

	MUST(lines_open(&lines, path, &stop, &error) == 0);

	int rc = cables_file_read(&file, &lines, &error);

	MUST(rc == 0 ? file.date != 0 : strstr(error.text, "ibdiagnet2.cables:") != NULL);
	lines_close(&lines);
	for (size_t i = 0; i < file.count; i++)
		check_cable(&file.cables[i].cable);
	if (rc == 0 && file.count && fuzz_thoroughly)
		serve(file.cables[0].cable);
	cables_file_clear(&file);
}
