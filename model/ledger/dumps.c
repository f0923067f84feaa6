/* A source that is read from dumps. Its readings have the time of their dump, and that time stands
 * still for the rules until the next dump is entered. */
#include "model/ledger/record.h"

#include <string.h>

#include "util/text.h"

msec_t dump_moment(int64_t date)
{
	/* The middle of the second, so that rounding never turns it into the second before. */
	return clock_from_wall(SECONDS(date) + SECONDS(1) / 2);
}

msec_t ledger_dump_time(const struct ledger *ledger)
{
	return ledger->dump_at;
}

int64_t ledger_last_date(const struct ledger *ledger)
{
	return ledger->last_date;
}

struct stamp ledger_begin_dump(struct ledger *ledger, int64_t date)
{
	msec_t at = dump_moment(date);

	/* Time must advance even if this host's date has been set since the last dump. */
	if (ledger->dump_at && at <= ledger->dump_at)
		at = ledger->dump_at + SECONDS(date - ledger->last_date);
	ledger->dump_at = ledger->read_at = at;
	if (ledger->last_date && date > ledger->last_date)
		ledger->dump_gap = SECONDS(date - ledger->last_date);
	ledger->last_date = date;
	/* The saved date must never be older than the saved counters. */
	ledger->alarms_unsaved = true;
	ledger->manager.stamp.at = 0;
	return (struct stamp){ at, 0 };
}

static void drop_earlier_readings(struct port_record *port, msec_t at)
{
	struct port_status *status = &port->status;

	if (status->link_stamp.at != at)
		status->link_stamp.at = 0;
	if (status->main_stamp.at != at)
		status->known = 0;
	if (status->slow->error_rates.stamp.at && status->slow->error_rates.stamp.at != at)
		port_status_edit(status)->error_rates.stamp.at = 0;
}

void ledger_end_dump(struct ledger *ledger, bool lists_managers)
{
	msec_t at = ledger->dump_at;

	ledger->manager_is_unread = !lists_managers;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		/* Cables that stay from an earlier run lose their verdicts. */
		chip->hardware_changed = true;
		if (chip->status.seen_at == at && chip->equipment &&
		    chip->equipment->stamp.at != at)
			ledger_chip_equipment(chip, NULL);
		FOR_EACH_PORT(port, chip)
			drop_earlier_readings(port, at);
	}
}

void ledger_end_dump_cables(struct ledger *ledger, msec_t written_at)
{
	const struct cable unknown = cable_unknown();

	ledger->dump_cables_at = written_at;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			const struct cable *cable = port->status.slow->cable;

			if (cable && cable->stamp.at && cable->stamp.at != written_at &&
			    cable->stamp.at != ledger->dump_at)
				ledger_port_cable(port, &unknown);
		}
	}
}

void ledger_repeat_dump(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		chip->seen = chip->status.seen_at == ledger->dump_at;
		FOR_EACH_PORT(port, chip)
			if (port->status.main_stamp.at == ledger->dump_at)
				port->counted_in = ledger->stats.sweeps + 1;
	}
}
