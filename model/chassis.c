/* Entering equipment and cables, and keeping each chassis's hardware up to date with them. */
#include "model/record.h"

#include <stdlib.h>

#include "util/shared.h"
#include "util/text.h"

void ledger_chip_equipment(struct chip_record *chip, const struct equipment *equipment)
{
	shared_ref(equipment);
	shared_unref(chip->status.equipment);
	chip->status.equipment = equipment;
	chip->hardware_changed = true;
}

static void release_cable(void *block)
{
	shared_unref(((struct cable *)block)->monitors);
}

void ledger_port_cable(struct port_record *port, const struct cable *cable)
{
	struct cable *copy = shared_new(sizeof(*copy), release_cable);

	*copy = *cable;
	shared_ref(copy->monitors);
	shared_unref(port->status.cable);
	port->status.cable = copy;
	port->chip->hardware_changed = true;
}

void ledger_port_error_rates(struct port_record *port, const struct bit_error_rates *rates)
{
	port->status.error_rates = *rates;
}

struct chip_record *ledger_chip_record(const struct ledger *ledger, const struct chip *chip)
{
	return ledger->chips[chip - ledger->topology->chips];
}

static struct chassis_record *record_of(struct ledger *ledger, const struct chassis *chassis)
{
	struct chassis_record *record = map_get(&ledger->chassis_by_guid, chassis->guid);

	if (!record) {
		record = xcalloc(1, sizeof(*record));
		record->guid = chassis->guid;
		map_put(&ledger->chassis_by_guid, chassis->guid, record);
	}
	return record;
}

void chassis_record_free(void *pointer)
{
	struct chassis_record *record = pointer;

	shared_unref(record->equipment);
	shared_unref(record->hardware);
	map_clear(&record->item_alarms, free);
	free(record->failure);
	free(record);
}

bool ledger_chassis_equipment(struct ledger *ledger, uint64_t guid,
			      const struct equipment *equipment, const char *failure)
{
	const struct topology *topology = ledger_topology(ledger);

	for (const struct chassis *chassis = topology->chassis;
	     chassis < topology->chassis + topology->chassis_count; chassis++) {
		if (guid ? !chassis_has_guid(chassis, guid) : chassis->kind != CHASSIS_HOST)
			continue;

		struct chassis_record *record = record_of(ledger, chassis);

		free(record->failure);
		record->failure = failure ? xstrdup(failure) : NULL;
		record->reported = true;
		if (equipment && equipment != record->equipment) {
			shared_unref(record->equipment);
			record->equipment = shared_ref(equipment);
			record->changed = true;
		}
		return true;
	}
	return false;
}

static bool take_changes(const struct ledger *ledger, const struct chassis *chassis)
{
	bool changed = false;

	for (size_t m = 0; m < chassis->module_count; m++) {
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++) {
			struct chip_record *chip =
				ledger_chip_record(ledger, chassis->modules[m].chips[c]);

			changed |= chip->hardware_changed;
			chip->hardware_changed = false;
		}
	}
	return changed;
}

void ledger_update_hardware(struct ledger *ledger)
{
	const struct topology *topology = ledger_topology(ledger);
	size_t cursor = 0;

	for (struct chassis_record *record; (record = map_next(&ledger->chassis_by_guid, &cursor));)
		record->shape = NULL;
	for (const struct chassis *chassis = topology->chassis;
	     chassis < topology->chassis + topology->chassis_count; chassis++) {
		struct chassis_record *record = record_of(ledger, chassis);

		record->shape = chassis;
		if (take_changes(ledger, chassis) || record->changed || !record->hardware) {
			const struct hardware *hardware =
				hardware_assemble(ledger, chassis, record);

			shared_unref(record->hardware);
			record->hardware = hardware;
			record->changed = false;
		}
	}
}

void ledger_drop_unreported_equipment(struct ledger *ledger)
{
	size_t cursor = 0;

	for (struct chassis_record *record;
	     (record = map_next(&ledger->chassis_by_guid, &cursor));) {
		if (!record->reported && (record->equipment || record->failure)) {
			shared_unref(record->equipment);
			free(record->failure);
			record->equipment = NULL;
			record->failure = NULL;
			record->changed = true;
		}
		record->reported = false;
	}
}
