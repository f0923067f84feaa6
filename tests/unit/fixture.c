#include "tests/unit/fixture.h"

#include "util/shared.h"
#include "util/text.h"

const struct link fixture_link_up = { PORT_STATE_ACTIVE, PHYS_LINK_UP, 4, SPEED_EDR, 2, 4096 };
const struct link fixture_link_down = { PORT_STATE_DOWN, PHYS_POLLING, 4, SPEED_SDR, 1, 256 };

static struct chip_record *add_chip(struct fixture *fixture, uint64_t guid, enum chip_kind kind,
				    const char *description)
{
	struct chip_identity identity = {
		.guid = guid,
		.system_guid = guid,
		.vendor_id = 0x2c9,
		.kind = kind,
		.port_count = kind == CHIP_SWITCH ? FIXTURE_SWITCH_PORTS : 1,
	};
	struct port_identity port = {
		.guid = kind == CHIP_SWITCH ? guid : guid + 1,
		.lid = guid >> 4 & 0xff,
		.layer = LAYER_INFINIBAND,
	};

	text_copy(identity.description, sizeof(identity.description), description);

	struct chip_record *chip = ledger_chip(fixture->ledger, &identity);

	for (unsigned number = 1; number <= identity.port_count; number++)
		ledger_port_identity(ledger_port(chip, number), &port);
	return chip;
}

void fixture_start(struct fixture *fixture)
{
	*fixture = (struct fixture){ .now = HOURS(1) };
	fixture->model = model_new(fixture->now);
	fixture->ledger = ledger_new(SOURCE_FABRIC, "IB", 1);
	ledger_configure(fixture->ledger,
			 &(struct ledger_settings){ .interval = FIXTURE_INTERVAL });
	fixture->spine = add_chip(fixture, SPINE_GUID, CHIP_SWITCH, "spine");
	fixture->leaf = add_chip(fixture, LEAF_GUID, CHIP_SWITCH, "leaf");
	fixture->cn01 = add_chip(fixture, CN01_GUID, CHIP_ADAPTER, "cn01");
	fixture->cn02 = add_chip(fixture, CN02_GUID, CHIP_ADAPTER, "cn02");
	ledger_connect(ledger_port(fixture->spine, 1), ledger_port(fixture->leaf, 4));
	ledger_connect(ledger_port(fixture->leaf, 1), ledger_port(fixture->cn01, 1));
	ledger_connect(ledger_port(fixture->leaf, 2), ledger_port(fixture->cn02, 1));
	fixture_sweep(fixture, NULL);
}

void fixture_stop(struct fixture *fixture)
{
	reader_close(&fixture->reader);
	model_free(fixture->model);
	ledger_free(fixture->ledger);
}

struct stamp fixture_stamp(const struct fixture *fixture)
{
	return (struct stamp){ fixture->now, FIXTURE_INTERVAL };
}

void fixture_sweep(struct fixture *fixture, const struct chip_record *lost)
{
	const struct {
		struct chip_record *chip;
		const char *ports; /* 'u' for each that is up */
	} chips[] = {
		{ fixture->spine, "u---" },
		{ fixture->leaf, "uu-u" },
		{ fixture->cn01, "u" },
		{ fixture->cn02, "u" },
	};

	fixture->now += FIXTURE_INTERVAL;
	ledger_set_manager(fixture->ledger,
			   &(struct subnet_manager){ .stamp = fixture_stamp(fixture),
						     .port_guid = CN01_GUID + 1,
						     .state = MANAGER_MASTER });
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		if (chips[i].chip == lost)
			continue;
		ledger_chip_seen(chips[i].chip, fixture->now);
		for (unsigned n = 0; chips[i].ports[n]; n++)
			ledger_port_link(ledger_port(chips[i].chip, n + 1),
					 chips[i].ports[n] == 'u' ? &fixture_link_up
								  : &fixture_link_down,
					 fixture_stamp(fixture));
	}
}

void fixture_commit(struct fixture *fixture)
{
	const struct view *view = ledger_commit(fixture->ledger, NULL, fixture->now);

	model_publish(fixture->model, view);
	shared_unref(view);
	reader_close(&fixture->reader);
	fixture->reader = (struct reader){ model_acquire(fixture->model), fixture->now };
}

const struct port *fixture_port(const struct fixture *fixture, uint64_t guid, unsigned number)
{
	return fleet_port(fixture->reader.snapshot->fleet, guid, number);
}
