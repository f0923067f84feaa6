#include "agent/store_rows.h"

#include <string.h>

#include "util/bytes.h"
#include "util/shared.h"
#include "util/text.h"

/* A port's counters are one blob of entries, since a row each would be millions of rows. */
enum counter_entry {
	ENTRY_COUNTER = 0,
	ENTRY_FLAGS = 1, /* 1 for a wide counter; for a lane's counter, the lane */
	ENTRY_TOTAL = 2,
	ENTRY_RAW = 10,
	ENTRY_SIZE = 18,
};

const char store_schema[] =
	"CREATE TABLE sources (name TEXT PRIMARY KEY, complete INTEGER NOT NULL) WITHOUT ROWID;"
	"CREATE TABLE chips (source TEXT, guid INTEGER, system_guid INTEGER, vendor_id INTEGER,"
	" device_id INTEGER, kind INTEGER, port_count INTEGER, description TEXT, device TEXT,"
	" lost_at INTEGER, chassis_guid INTEGER, PRIMARY KEY (source, guid)) WITHOUT ROWID;"
	"CREATE TABLE ports (source TEXT, guid INTEGER, number INTEGER, port_guid INTEGER,"
	" layer INTEGER, peer_guid INTEGER, peer_number INTEGER, was_up INTEGER, down_since "
	"INTEGER,"
	" counters BLOB, lanes BLOB, PRIMARY KEY (source, guid, number));";

/* Every statement has the source's name as ?1. */
static int prepare(sqlite3 *db, const struct ledger *ledger, const char *sql,
		   sqlite3_stmt **statement)
{
	int rc = sqlite3_prepare_v2(db, sql, -1, statement, NULL);

	return rc ? rc : sqlite3_bind_text(*statement, 1, ledger->name, -1, SQLITE_STATIC);
}

static void bind_numbers(sqlite3_stmt *statement, int first, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sqlite3_bind_int64(statement, first + (int)i, (sqlite3_int64)values[i]);
}

#define BIND_NUMBERS(statement, first, ...)                                                        \
	bind_numbers(statement, first, (const uint64_t[]){ __VA_ARGS__ },                          \
		     sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static int execute(sqlite3_stmt *statement)
{
	sqlite3_step(statement);
	return sqlite3_reset(statement);
}

static uint64_t number_at(sqlite3_stmt *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row, column);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);

	return text ? text : "";
}

static uint64_t saved_time(msec_t moment)
{
	return moment ? (uint64_t)clock_to_wall(moment) : 0;
}

static msec_t restored_time(sqlite3_stmt *row, int column)
{
	int64_t wall = sqlite3_column_int64(row, column);
	msec_t now = clock_now();

	/* The date may have been set back since. */
	return wall <= 0 ? 0 : wall < clock_to_wall(now) ? clock_from_wall(wall) : now;
}

static uint8_t *put_entry(uint8_t *entry, unsigned counter, unsigned flags, uint64_t total,
			  uint64_t raw)
{
	entry[ENTRY_COUNTER] = counter;
	entry[ENTRY_FLAGS] = flags;
	put_be(entry + ENTRY_TOTAL, 8, total);
	put_be(entry + ENTRY_RAW, 8, raw);
	return entry + ENTRY_SIZE;
}

static int save_port(sqlite3_stmt *statement, const struct port_record *port)
{
	const struct lane_totals *lanes = port->status.lanes;
	uint8_t blob[(COUNTER_COUNT + LANE_COUNT * LANE_COUNTER_COUNT) * ENTRY_SIZE];
	uint8_t *end = blob;

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (port->ever_read & COUNTER_BIT(c))
			end = put_entry(end, c, (port->wide & COUNTER_BIT(c)) != 0,
					port->status.totals[c], port->raw[c]);

	uint8_t *lane_blob = end;

	for (size_t i = 0; lanes && i < lanes->count; i++) {
		const struct lane_total *lane = &lanes->lanes[i];

		for (enum lane_counter c = 0; c < LANE_COUNTER_COUNT; c++)
			if (lane->totals[c])
				end = put_entry(end, c, lane->lane, lane->totals[c], lane->raw[c]);
	}
	BIND_NUMBERS(statement, 2, port->chip->identity.guid, port->number, port->identity.guid,
		     port->identity.layer, port->peer ? port->peer->chip->identity.guid : 0,
		     port->peer ? port->peer->number : 0, port->status.was_up,
		     saved_time(port->down_since));
	sqlite3_bind_blob(statement, 10, blob, (int)(lane_blob - blob), SQLITE_STATIC);
	sqlite3_bind_blob(statement, 11, lane_blob, (int)(end - lane_blob), SQLITE_STATIC);
	return execute(statement);
}

static int save_chip(sqlite3_stmt *statement, const struct chip_record *chip)
{
	const struct chip_identity *identity = &chip->identity;

	BIND_NUMBERS(statement, 2, identity->guid, identity->system_guid, identity->vendor_id,
		     identity->device_id, identity->kind, identity->port_count);
	sqlite3_bind_text(statement, 8, identity->description, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, 9, chip->inventory ? chip->inventory->device : "", -1,
			  SQLITE_STATIC);
	BIND_NUMBERS(statement, 10, saved_time(chip->status.lost_at), chip->remembered_chassis);
	return execute(statement);
}

int rows_save(sqlite3 *db, const struct ledger *ledger, enum unsaved level)
{
	enum {
		DROP_CHIP,
		DROP_PORTS,
		PUT_CHIP,
		PUT_PORT,
		STATEMENT_COUNT
	};
	static const char *const sql[STATEMENT_COUNT] = {
		[DROP_CHIP] = "DELETE FROM chips WHERE source = ? AND guid = ?",
		[DROP_PORTS] = "DELETE FROM ports WHERE source = ? AND guid = ?",
		[PUT_CHIP] = "REPLACE INTO chips VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		[PUT_PORT] = "REPLACE INTO ports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
	};
	sqlite3_stmt *statements[STATEMENT_COUNT] = { 0 };
	int rc = SQLITE_OK;

	for (int s = 0; !rc && s < STATEMENT_COUNT; s++)
		rc = prepare(db, ledger, sql[s], &statements[s]);
	for (size_t i = 0; i < ledger->forgotten_count; i++) {
		for (int s = DROP_CHIP; !rc && s <= DROP_PORTS; s++) {
			BIND_NUMBERS(statements[s], 2, ledger->forgotten[i]);
			rc = execute(statements[s]);
		}
	}
	for (size_t i = 0; !rc && i < ledger->chip_count; i++) {
		if (ledger->chips[i]->unsaved)
			rc = save_chip(statements[PUT_CHIP], ledger->chips[i]);
		FOR_EACH_PORT(port, ledger->chips[i])
			if (!rc && port->unsaved >= level)
				rc = save_port(statements[PUT_PORT], port);
	}
	for (int s = 0; s < STATEMENT_COUNT; s++)
		sqlite3_finalize(statements[s]);
	return rc;
}

int rows_set_complete(sqlite3 *db, const struct ledger *ledger, bool complete)
{
	sqlite3_stmt *statement;
	int rc = prepare(db, ledger, "REPLACE INTO sources VALUES (?, ?)", &statement);

	if (!rc) {
		BIND_NUMBERS(statement, 2, complete);
		rc = execute(statement);
	}
	sqlite3_finalize(statement);
	return rc;
}

static void restore_chip(struct ledger *ledger, sqlite3_stmt *row)
{
	struct chip_identity identity = {
		.guid = number_at(row, 0),
		.system_guid = number_at(row, 1),
		.vendor_id = number_at(row, 2),
		.device_id = number_at(row, 3),
		.kind = number_at(row, 4),
		.port_count = number_at(row, 5),
	};
	struct adapter_inventory inventory = { 0 };

	text_copy(identity.description, sizeof(identity.description), text_at(row, 6));
	text_copy(inventory.device, sizeof(inventory.device), text_at(row, 7));

	struct chip_record *chip = ledger_chip(ledger, &identity);

	if (ledger->kind == SOURCE_HOST)
		ledger_chip_inventory(chip, &inventory);
	chip->status.lost_at = restored_time(row, 8);
	chip->remembered_chassis = number_at(row, 9);
}

static void restore_counters(struct port_record *port, const uint8_t *entry, size_t size)
{
	for (; size >= ENTRY_SIZE; entry += ENTRY_SIZE, size -= ENTRY_SIZE) {
		enum counter c = entry[ENTRY_COUNTER];

		if (c >= COUNTER_COUNT)
			continue;
		port->ever_read |= COUNTER_BIT(c);
		port->wide |= entry[ENTRY_FLAGS] ? COUNTER_BIT(c) : 0;
		port->status.totals[c] = get_be(entry + ENTRY_TOTAL, 8);
		port->raw[c] = get_be(entry + ENTRY_RAW, 8);
	}
}

static void restore_lanes(struct port_record *port, const uint8_t *entry, size_t size)
{
	struct lane_totals *lanes =
		shared_new(sizeof(*lanes) + size / ENTRY_SIZE * sizeof(lanes->lanes[0]), NULL);
	struct lane_total *lane = NULL;

	for (; size >= ENTRY_SIZE; entry += ENTRY_SIZE, size -= ENTRY_SIZE) {
		enum lane_counter c = entry[ENTRY_COUNTER];

		if (c >= LANE_COUNTER_COUNT || entry[ENTRY_FLAGS] >= LANE_COUNT)
			continue;
		if (!lane || entry[ENTRY_FLAGS] > lane->lane) {
			lane = &lanes->lanes[lanes->count++];
			lane->lane = entry[ENTRY_FLAGS];
		}
		lane->totals[c] = get_be(entry + ENTRY_TOTAL, 8);
		lane->raw[c] = get_be(entry + ENTRY_RAW, 8);
	}
	port->status.lanes = lanes;
}

static struct port_record *port_at(struct ledger *ledger, sqlite3_stmt *row, int guid_column)
{
	struct chip_record *chip = map_get(&ledger->chips_by_guid, number_at(row, guid_column));
	uint64_t number = number_at(row, guid_column + 1);

	return chip && number >= 1 && number <= MAX_PORTS ? ledger_port(chip, number) : NULL;
}

static void restore_port(struct ledger *ledger, sqlite3_stmt *row)
{
	struct port_record *port = port_at(ledger, row, 0);
	struct port_record *peer = port_at(ledger, row, 4);

	if (!port)
		return;
	if (peer)
		ledger_connect(port, peer);
	port->identity.guid = number_at(row, 2);
	port->identity.layer = number_at(row, 3) < LAYER_COUNT ? number_at(row, 3) : LAYER_UNKNOWN;
	port->status.was_up = number_at(row, 6);
	port->down_since = restored_time(row, 7);

	const uint8_t *counters = sqlite3_column_blob(row, 8);
	const uint8_t *lanes = sqlite3_column_blob(row, 9);

	restore_counters(port, counters, sqlite3_column_bytes(row, 8));
	if (lanes)
		restore_lanes(port, lanes, sqlite3_column_bytes(row, 9));
	port->saved_before_crash = !number_at(row, 10);
}

int rows_restore(sqlite3 *db, struct ledger *ledger)
{
	static const struct {
		const char *sql;
		void (*restore)(struct ledger *ledger, sqlite3_stmt *row);
	} tables[] = {
		{ "SELECT guid, system_guid, vendor_id, device_id, kind, port_count, description, "
		  "device,"
		  " lost_at, chassis_guid FROM chips WHERE source = ?1 AND guid AND kind BETWEEN 1 "
		  "AND 3",
		  restore_chip },
		{ "SELECT guid, number, port_guid, layer, peer_guid, peer_number, was_up, "
		  "down_since,"
		  " counters, lanes, (SELECT complete FROM sources WHERE name = ?1)"
		  " FROM ports WHERE source = ?1",
		  restore_port },
	};
	int rc = SQLITE_OK;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(tables); i++) {
		sqlite3_stmt *statement;

		rc = prepare(db, ledger, tables[i].sql, &statement);
		while (!rc && sqlite3_step(statement) == SQLITE_ROW)
			tables[i].restore(ledger, statement);
		rc = rc ? rc : sqlite3_reset(statement);
		sqlite3_finalize(statement);
	}
	return rc;
}
