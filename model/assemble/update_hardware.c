/* Rebuilds the hardware of each chassis whose readings have changed. */
#include "model/assemble/assemble.h"

#include <stdlib.h>
#include <string.h>

#include "model/assemble/own_chassis.h"
#include "util/shared.h"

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

/* Records the filled bays, to notice later that a part was pulled. Skips boards that are known only
 * from their chips (no stamp), since their removal cannot be detected. */
static void remember_bays(struct ledger *ledger, struct chassis_record *record)
{
	for (size_t i = 0; i < record->hardware->part_count; i++) {
		const struct part *part = &record->hardware->parts[i];

		if (!part->was_present || !part->stamp.at ||
		    chassis_record_had_part(record, part->ref))
			continue;

		struct filled_bay *bay = ARRAY_APPEND(record->bays, record->bay_count);

		*bay = (struct filled_bay){ .ref = part->ref, .mounted_on = part->mounted_on };
		memcpy(bay->name, part->name, sizeof(bay->name));
		record->bays_unsaved = ledger->alarms_unsaved = true;
	}
}

static void drop_unlisted_chassis(struct ledger *ledger)
{
	uint64_t *gone = NULL;
	size_t count = 0;
	size_t cursor = 0;

	for (struct chassis_record *record; (record = map_next(&ledger->chassis_by_guid, &cursor));)
		if (!record->topo)
			*ARRAY_APPEND(gone, count) = record->guid;
	for (size_t i = 0; i < count; i++)
		chassis_record_free(map_remove(&ledger->chassis_by_guid, gone[i]));
	free(gone);
}

/* The chip that is the whole chassis, or NULL. The hardware of such a chassis does not depend on
 * where any other chip is. */
static const struct chip *lone_chip(const struct chassis *chassis)
{
	if (chassis->kind == CHASSIS_HOST || chassis->kind == CHASSIS_MODULAR)
		return NULL;

	const struct chip *chip = chassis->modules[0].chips[0];

	return chip->plane || chip->own_chassis || chip->identity.guid != chassis->guid ? NULL
											: chip;
}

/* Hardware points into the topology, so a new topology needs new hardware. Most of that is copied,
 * so that one host's new name or LID does not have every sensor and cable judged again. */
static void update_chassis(struct ledger *ledger, struct chassis_record *record)
{
	bool changed = take_changes(ledger, record->topo) || record->changed || !record->hardware;

	if (!changed && !ledger->topology_is_new)
		return;

	const struct chip *lone = lone_chip(record->topo);
	struct hardware *hardware;

	if (!changed && lone && record->is_lone_chip) {
		hardware = hardware_copy(record->hardware, lone);
	} else {
		hardware = hardware_assemble(ledger, record->topo, record);
		ledger_add_own_hardware(ledger, record, hardware);
	}
	shared_unref(record->hardware);
	record->hardware = hardware;
	record->is_lone_chip = lone;
	record->changed = false;
	remember_bays(ledger, record);
}

void ledger_update_hardware(struct ledger *ledger)
{
	const struct topology *topology = ledger_topology(ledger);
	size_t cursor = 0;

	for (struct chassis_record *record; (record = map_next(&ledger->chassis_by_guid, &cursor));)
		record->topo = NULL;
	for (const struct chassis *chassis = topology->chassis;
	     chassis < topology->chassis + topology->chassis_count; chassis++) {
		struct chassis_record *record = ledger_chassis_record(ledger, chassis->guid);

		record->topo = chassis;
		update_chassis(ledger, record);
	}
	ledger->topology_is_new = false;
	drop_unlisted_chassis(ledger);
}
