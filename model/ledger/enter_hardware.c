/* Enters equipment and cables into their records. */
#include "model/ledger/record.h"

#include <stdlib.h>
#include <string.h>

#include "util/shared.h"
#include "util/text.h"

/* Uptime has a resolution of one second, and its reply may be delayed. */
#define UPTIME_SLACK SECONDS(3)

/* A device's clock drifts against this host's, so a later boot time alone is no restart. It is one
 * if the device booted after the last reading, or if its uptime fell. */
static void note_uptime(struct chip_record *chip, msec_t booted_at, msec_t read_at)
{
	bool restarted =
		chip->booted_at &&
		(booted_at > chip->uptime_read_at + UPTIME_SLACK ||
		 read_at - booted_at < chip->uptime_read_at - chip->booted_at - UPTIME_SLACK);

	if (restarted)
		chip->restarted_at = read_at;
	chip->unsaved |= restarted || !chip->booted_at;
	chip->booted_at = booted_at;
	chip->uptime_read_at = read_at;
}

void ledger_chip_equipment(struct chip_record *chip, const struct equipment *equipment)
{
	if (chip->identity.kind == CHIP_SWITCH && equipment && equipment->booted_at &&
	    equipment->booted_at != chip->booted_at)
		note_uptime(chip, equipment->booted_at, equipment->stamp.at);
	shared_ref(equipment);
	shared_unref(chip->equipment);
	chip->equipment = equipment;
	chip->status.product = equipment ? equipment->product : NULL;
	chip->hardware_changed = true;
}

static void release_cable(void *block)
{
	shared_unref(((struct cable *)block)->monitors);
}

const struct cable *ledger_port_cable(struct port_record *port, const struct cable *cable)
{
	struct cable *copy = shared_new(sizeof(*copy), release_cable);
	struct slow_status *slow = port_status_edit(&port->status);

	*copy = *cable;
	shared_ref(copy->monitors);
	shared_unref(slow->cable);
	slow->cable = copy;
	port->chip->hardware_changed = true;
	port_record_follow_cable(port);
	return copy;
}

void ledger_port_await_cable(struct port_record *port, msec_t until)
{
	port->cable_awaited_until = until;
}

void ledger_port_error_rates(struct port_record *port, const struct bit_error_rates *rates)
{
	port_status_edit(&port->status)->error_rates = *rates;
}

void ledger_port_label(struct port_record *port, const char *label)
{
	if (!strcmp(port->status.slow->label, label))
		return;
	text_copy(port_status_edit(&port->status)->label, PORT_LABEL_SIZE, label);
	port->chip->ledger->plan_is_stale = true;
}

void ledger_port_fec(struct port_record *port, enum fec_mode mode)
{
	if (port->status.slow->fec != mode)
		port_status_edit(&port->status)->fec = mode;
}

struct chip_record *ledger_chip_record(const struct ledger *ledger, const struct chip *chip)
{
	return ledger->chips[chip - ledger->topology->chips];
}

struct chassis_record *ledger_chassis_record(struct ledger *ledger, uint64_t guid)
{
	struct chassis_record *record = map_get(&ledger->chassis_by_guid, guid);

	if (!record) {
		record = xcalloc(1, sizeof(*record));
		record->guid = guid;
		record->health = HEALTH_OK;
		map_put(&ledger->chassis_by_guid, guid, record);
	}
	return record;
}

void chassis_record_free(void *pointer)
{
	struct chassis_record *record = pointer;

	shared_unref(record->equipment);
	shared_unref(record->hardware);
	free(record->bays);
	free(record->failure);
	free(record);
}

bool chassis_record_had_part(const struct chassis_record *record, struct part_ref ref)
{
	for (size_t i = 0; i < record->bay_count; i++)
		if (record->bays[i].ref.kind == ref.kind &&
		    record->bays[i].ref.number == ref.number)
			return true;
	return false;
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
