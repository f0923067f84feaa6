#include "agent/store/format.h"

/* Each entry turns the format before it into the format of its number. A new file goes through all
 * of them. To change the format, add an entry; never edit one that has been released. */
/* clang-format off */
static const char *const migrations[] = {
	[1] =
	"CREATE TABLE sources (name TEXT PRIMARY KEY, complete INTEGER NOT NULL, master INTEGER)"
	" WITHOUT ROWID;"
	"CREATE TABLE chips (source TEXT, guid INTEGER, system_guid INTEGER, vendor_id INTEGER,"
	" device_id INTEGER, kind INTEGER, port_count INTEGER, description TEXT, device TEXT,"
	" lost_at INTEGER, chassis_guid INTEGER, booted_at INTEGER, uptime_read_at INTEGER,"
	" PRIMARY KEY (source, guid)) WITHOUT ROWID;"
	"CREATE TABLE ports (source TEXT, guid INTEGER, number INTEGER, port_guid INTEGER,"
	" layer INTEGER, peer_guid INTEGER, peer_number INTEGER, was_up INTEGER,"
	" down_since INTEGER, counters BLOB, lanes BLOB, usual_guid INTEGER, usual_number INTEGER,"
	" best_lanes INTEGER, best_speed INTEGER, rate_accepted INTEGER,"
	" PRIMARY KEY (source, guid, number)) WITHOUT ROWID;"
	"CREATE TABLE bays (source TEXT, guid INTEGER, kind INTEGER, number INTEGER,"
	" on_kind INTEGER, on_number INTEGER, name TEXT, PRIMARY KEY (source, guid, kind, number))"
	" WITHOUT ROWID;"
	"CREATE TABLE alarms (source TEXT, rolled_into INTEGER, alarm TEXT);"
	"CREATE TABLE events (sequence INTEGER PRIMARY KEY, at INTEGER, kind INTEGER, alarm TEXT);"
	"CREATE TABLE silences (id INTEGER PRIMARY KEY, port INTEGER, expires_at INTEGER,"
	" devices TEXT, kinds TEXT, comment TEXT, author TEXT);"
	"CREATE TABLE subscriptions (id INTEGER PRIMARY KEY, subscription TEXT);",

	[2] =
	"CREATE TABLE bookmarks (receiver TEXT PRIMARY KEY, next INTEGER) WITHOUT ROWID;"
	"ALTER TABLE sources ADD COLUMN last_date INTEGER;"
	"ALTER TABLE sources ADD COLUMN dump_gap INTEGER;"
	"ALTER TABLE chips ADD COLUMN function INTEGER;"
	"ALTER TABLE chips ADD COLUMN windows BLOB;"
	"ALTER TABLE chips ADD COLUMN formers BLOB;"
	"ALTER TABLE chips ADD COLUMN inherited_name TEXT;"
	"ALTER TABLE chips ADD COLUMN inherited_for TEXT;"
	"ALTER TABLE ports ADD COLUMN windows BLOB;"
	"CREATE TABLE port_changes (id INTEGER PRIMARY KEY, source TEXT, changes BLOB);"
	"ALTER TABLE alarms ADD COLUMN id INTEGER;"
	"CREATE UNIQUE INDEX alarms_by_id ON alarms (source, id);"
	"ALTER TABLE events ADD COLUMN followers INTEGER;"
	"CREATE TABLE faulty_links (source TEXT, guid INTEGER, number INTEGER, serial TEXT,"
	" peer_guid INTEGER, peer_number INTEGER, peer_serial TEXT, has_transceivers INTEGER,"
	" at INTEGER, diagnosis INTEGER,"
	" PRIMARY KEY (source, guid, number, serial, peer_guid, peer_number, peer_serial))"
	" WITHOUT ROWID;",
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(migrations) == STORE_FORMAT + 1, "each format needs a migration");

const struct database_format state_format = {
	.tag = "state",
	.loss = "totals start again from the hardware's counters",
	.application_id = 0x69626d64, /* "ibmd" */
	.latest = STORE_FORMAT,
	.migrations = migrations,
	/* The lock is then held until the file is closed. */
	.open_pragmas = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -128",
	/* Some distributions' SQLite would by default write every freed page again, as zeroes. */
	.write_pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
			 " PRAGMA secure_delete = FAST",
};
