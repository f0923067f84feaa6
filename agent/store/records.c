/* Saves and restores a source with its chips and bays. ports.c makes the rows of its ports. */
#include "agent/store/rows.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/bytes.h"
#include "util/text.h"

static const struct inheritance no_inheritance;

static void save_chip(struct batch *batch, struct chip_record *chip)
{
	const struct chip_identity *identity = &chip->identity;
	const char *device = chip->inventory ? chip->inventory->device : "";
	struct strbuf windows = windows_to_blob(chip->pcie_errors, false);
	const struct inheritance *inherited = chip->inherited ? chip->inherited : &no_inheritance;
	uint8_t formers[sizeof(inherited->formers)];

	for (size_t i = 0; i < MOST_FORMERS; i++)
		put_be(formers + i * sizeof(uint64_t), sizeof(uint64_t), inherited->formers[i]);
	BATCH_ADD(batch, "REPLACE INTO chips VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
		  SQL_TEXT(chip->ledger->name), SQL_NUMBER(identity->guid),
		  SQL_NUMBER(identity->system_guid), SQL_NUMBER(identity->vendor_id),
		  SQL_NUMBER(identity->device_id), SQL_NUMBER(identity->kind),
		  SQL_NUMBER(identity->port_count), SQL_TEXT(identity->description),
		  SQL_TEXT(device), SQL_NUMBER(saved_time(chip->status.lost_at)),
		  SQL_NUMBER(chip->remembered_chassis), SQL_NUMBER(saved_time(chip->booted_at)),
		  SQL_NUMBER(saved_time(chip->uptime_read_at)),
		  SQL_NUMBER(chip->inventory ? chip->inventory->function : 0),
		  SQL_BLOB(windows.start, windows.length),
		  SQL_BLOB(formers, chip->inherited ? sizeof(formers) : 0),
		  SQL_TEXT(inherited->name), SQL_TEXT(inherited->description));
	free(windows.start);
	chip->unsaved = false;
}

static const char delete_bays[] = "DELETE FROM bays WHERE source = ? AND guid = ?";

static void save_bays(struct batch *batch, const char *source, struct chassis_record *chassis)
{
	chassis->bays_unsaved = false;
	BATCH_ADD(batch, delete_bays, SQL_TEXT(source), SQL_NUMBER(chassis->guid));
	for (size_t i = 0; i < chassis->bay_count; i++) {
		const struct filled_bay *bay = &chassis->bays[i];

		BATCH_ADD(batch, "REPLACE INTO bays VALUES (?,?,?,?,?,?,?)", SQL_TEXT(source),
			  SQL_NUMBER(chassis->guid), SQL_NUMBER(bay->ref.kind),
			  SQL_NUMBER(bay->ref.number), SQL_NUMBER(bay->mounted_on.kind),
			  SQL_NUMBER(bay->mounted_on.number), SQL_TEXT(bay->name));
	}
}

/* Returns how many ports have changed. */
static size_t save_port_changes(struct batch *batch, struct ledger *ledger)
{
	struct strbuf changes = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			if (port_record_is_urgent(port)) {
				rows_add_port_change(&changes, port);
				count++;
			}
		}
	}
	if (count)
		BATCH_ADD(batch, "INSERT INTO port_changes VALUES (NULL, ?, ?)",
			  SQL_TEXT(ledger->name), SQL_BLOB(changes.start, changes.length));
	free(changes.start);
	return count;
}

/* One table after another, since the batch prepares a statement whenever the SQL changes. */
size_t rows_save(struct batch *batch, struct ledger *ledger, enum unsaved level)
{
	static const char *const deletions[] = {
		"DELETE FROM chips WHERE source = ? AND guid = ?",
		"DELETE FROM ports WHERE source = ? AND guid = ?",
		delete_bays,
	};
	size_t cursor = 0;
	size_t changes = 0;

	for (size_t table = 0; table < ARRAY_SIZE(deletions); table++)
		for (size_t i = 0; i < ledger->forgotten_count; i++)
			BATCH_ADD(batch, deletions[table], SQL_TEXT(ledger->name),
				  SQL_NUMBER(ledger->forgotten[i]));
	ledger->forgotten_count = 0;
	for (size_t i = 0; i < ledger->chip_count; i++)
		if (ledger->chips[i]->unsaved)
			save_chip(batch, ledger->chips[i]);
	if (level == UNSAVED_TOTALS)
		BATCH_ADD(batch, "DELETE FROM port_changes WHERE source = ?",
			  SQL_TEXT(ledger->name));
	else
		changes = save_port_changes(batch, ledger);
	for (size_t i = 0; i < ledger->chip_count; i++)
		FOR_EACH_PORT(port, ledger->chips[i])
			if (port->unsaved >= level)
				rows_save_port(batch, port);
	for (struct chassis_record *chassis;
	     (chassis = map_next(&ledger->chassis_by_guid, &cursor));)
		if (chassis->bays_unsaved)
			save_bays(batch, ledger->name, chassis);
	return changes;
}

void rows_save_source(struct batch *batch, const struct ledger *ledger, bool complete)
{
	/* Save the may_lag flags of ports that have not been read since an earlier crash. Otherwise
	 * this clean stop would hide that crash. */
	for (size_t i = 0; complete && i < ledger->chip_count; i++)
		FOR_EACH_PORT(port, ledger->chips[i])
			if (port->may_lag)
				rows_save_port(batch, port);
	BATCH_ADD(batch, "REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", SQL_TEXT(ledger->name),
		  SQL_NUMBER(complete), SQL_NUMBER(ledger->master), SQL_NUMBER(ledger->last_date),
		  SQL_NUMBER(ledger->dump_gap));
}

static void restore_source(void *context, sqlite3_stmt *row)
{
	struct ledger *ledger = context;

	ledger->master = number_at(row, 2);
	/* Format 1 lacks the other columns. */
	if (sqlite3_column_count(row) > 4) {
		ledger->last_date = (uint32_t)number_at(row, 3);
		ledger->dump_gap =
			ledger->settings.dump_path ? (msec_t)(number_at(row, 4) % DAYS(36500)) : 0;
	}
}

static void restore_inheritance(struct chip_record *chip, sqlite3_stmt *row)
{
	struct blob formers = blob_at(row, 15);

	if (formers.size != sizeof(no_inheritance.formers))
		return;
	free(chip->inherited);
	chip->inherited = xcalloc(1, sizeof(*chip->inherited));
	for (size_t i = 0; i < MOST_FORMERS; i++)
		chip->inherited->formers[i] =
			get_be(formers.bytes + i * sizeof(uint64_t), sizeof(uint64_t));
	text_copy(chip->inherited->name, NAME_SIZE, text_at(row, 16));
	text_copy(chip->inherited->description, DESCRIPTION_SIZE, text_at(row, 17));
}

static void restore_chip(void *context, sqlite3_stmt *row)
{
	struct ledger *ledger = context;
	struct chip_identity identity = {
		.guid = number_at(row, 1),
		.system_guid = number_at(row, 2),
		.vendor_id = number_at(row, 3),
		.device_id = number_at(row, 4),
		.kind = number_at(row, 5),
		.port_count = number_at(row, 6),
	};
	struct adapter_inventory inventory = { .function = number_at(row, 13) % FUNCTION_COUNT };

	text_copy(identity.description, sizeof(identity.description), text_at(row, 7));
	text_copy(inventory.device, sizeof(inventory.device), text_at(row, 8));
	if (ledger->settings.host_name)
		text_copy(inventory.host_name, sizeof(inventory.host_name),
			  ledger->settings.host_name);

	struct chip_record *chip = ledger_chip(ledger, &identity);

	if (ledger->kind == SOURCE_HOST)
		ledger_chip_inventory(chip, &inventory);
	chip->status.lost_at = time_at(row, 9);
	chip->remembered_chassis = number_at(row, 10);
	chip->booted_at = time_at(row, 11);
	chip->uptime_read_at = time_at(row, 12);
	windows_from_blob(&chip->pcie_errors, blob_at(row, 14));
	restore_inheritance(chip, row);
}

static void restore_bay(void *ledger, sqlite3_stmt *row)
{
	struct chassis_record *chassis = ledger_chassis_record(ledger, number_at(row, 0));
	struct filled_bay *bay = ARRAY_APPEND(chassis->bays, chassis->bay_count);

	bay->ref = (struct part_ref){ number_at(row, 1) % PART_KIND_COUNT, number_at(row, 2) };
	bay->mounted_on =
		(struct part_ref){ number_at(row, 3) % PART_KIND_COUNT, number_at(row, 4) };
	text_copy(bay->name, sizeof(bay->name), text_at(row, 5));
}

/* Restoring changes the records, but only to what is saved. */
static void mark_saved(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		ledger->chips[i]->unsaved = false;
		FOR_EACH_PORT(port, ledger->chips[i])
			port->unsaved = UNSAVED_NOTHING;
	}
}

int rows_restore(sqlite3 *db, int format, struct ledger *ledger)
{
	static const struct {
		const char *sql;
		void (*restore)(void *ledger, sqlite3_stmt *row);
	} tables[] = {
		/* clang-format off */
		{ "SELECT * FROM sources WHERE name = ?1", restore_source },
		{ "SELECT * FROM chips WHERE source = ?1 AND guid AND kind BETWEEN 1 AND 3",
		  restore_chip },
		{ "SELECT (SELECT complete FROM sources WHERE name = ?1), * FROM ports"
		  " WHERE source = ?1", rows_restore_port },
		{ "SELECT guid, kind, number, on_kind, on_number, name FROM bays WHERE source = ?1",
		  restore_bay },
		{ "SELECT rolled_into, alarm FROM alarms WHERE source = ?1", rows_restore_alarm },
		/* clang-format on */
	};
	int rc = SQLITE_OK;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(tables); i++)
		rc = for_each_row(db, ledger->name, tables[i].sql, tables[i].restore, ledger);
	mark_saved(ledger);
	if (rc || format < 2)
		return rc;
	rc = for_each_row(db, ledger->name,
			  "SELECT * FROM faulty_links WHERE source = ?1 ORDER BY at",
			  rows_restore_fault, ledger);
	if (rc)
		return rc;
	return for_each_row(db, ledger->name,
			    "SELECT changes FROM port_changes WHERE source = ?1 ORDER BY id",
			    rows_restore_port_changes, ledger);
}
