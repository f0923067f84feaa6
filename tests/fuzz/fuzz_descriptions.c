/* Node descriptions, and the directors that are made of them. Each line of the input is a chip:
 * a digit for its kind, a digit for its system GUID, and its description. An empty line ends a
 * sweep, and the chips of the next take the same GUIDs again. */
#include "tests/fuzz/fuzz.h"

#define MOST_CHIPS 8
#define MOST_SWEEPS 3
#define PORTS 3

static const struct chip_identity kinds[] = {
	{ .kind = CHIP_SWITCH, .vendor_id = 0x2c9, .device_id = 0xcb20 },
	{ .kind = CHIP_ADAPTER, .vendor_id = 0x2c9 },
	{ .kind = CHIP_SWITCH, .vendor_id = 0x66a },
	{ .kind = CHIP_SWITCH, .vendor_id = 0x8f1, .device_id = 0x5a08 },
	{ .kind = CHIP_SWITCH, .vendor_id = 0x8f1, .device_id = 0x5a0b },
	{ .kind = CHIP_SWITCH, .vendor_id = 0x8f1, .device_id = 0x5a34 },
	{ .kind = CHIP_ROUTER },
	{ .kind = CHIP_SWITCH },
};

static struct chip_record *enter_chip(struct ledger *ledger, uint64_t guid, struct input line)
{
	struct chip_identity identity = kinds[take_number(&line, 1) % ARRAY_SIZE(kinds)];

	identity.guid = guid;
	identity.system_guid = take_number(&line, 1) % 16;
	identity.port_count = PORTS;
	take_bytes(&line, identity.description, DESCRIPTION_SIZE - 1);

	struct chip_record *chip = ledger_chip(ledger, &identity);

	ledger_chip_seen(chip, fuzz_now);
	for (unsigned number = 1; number <= PORTS; number++)
		ledger_port_link(ledger_port(chip, number), &fixture_link_up,
				 (struct stamp){ fuzz_now, FIXTURE_INTERVAL });
	return chip;
}

void fuzz_one(struct input input)
{
	struct model *model = model_new(fuzz_now);
	struct ledger *ledger = ledger_new(SOURCE_FABRIC, "IB", 1);

	ledger_configure(ledger, &(struct ledger_settings){ .interval = FIXTURE_INTERVAL });
	for (int sweep = 0; input.size && sweep < MOST_SWEEPS; sweep++) {
		struct chip_record *previous = NULL;
		struct input line;

		fuzz_now += FIXTURE_INTERVAL;
		for (uint64_t guid = 1;
		     guid <= MOST_CHIPS && (line = take_until(&input, '\n')).size; guid++) {
			struct chip_record *chip = enter_chip(ledger, guid, line);

			if (previous)
				ledger_connect(ledger_port(previous, 2), ledger_port(chip, 1));
			previous = chip;
		}
		publish_and_check(model, ledger);
	}
	model_free(model);
	ledger_free(ledger);
}
