/* Saves and restores ports.
 *
 * Rewriting a port's row costs a whole page of the file, and some error counter grows in nearly
 * every sweep. So the counters that a sweep must save at once go into one new row of port_changes.
 * A save of all totals takes those changes into the rows of ports, and deletes them. */
#include "agent/store/rows.h"

#include <stdlib.h>
#include <string.h>

#include "util/bytes.h"
#include "util/shared.h"

/* A port's counters are one blob of entries, since a row each would be millions of rows. */
enum counter_entry {
	ENTRY_COUNTER = 0,
	ENTRY_FLAGS = 1, /* for a lane's counter, the lane */
	ENTRY_TOTAL = 2,
	ENTRY_RAW = 10,
	ENTRY_SIZE = 18,
};

#define FLAG_WIDE 1
#define FLAG_MAY_LAG 2
#define FLAG_ZERO 4 /* total and raw are 0, and the entry ends after its flags */

/* A row of port_changes is a sequence of these. The three blobs follow each. */
enum change_header {
	CHANGE_GUID = 0,
	CHANGE_NUMBER = 8,
	CHANGE_IS_WHOLE = 9, /* it has all of the port's windows, not only new entries */
	CHANGE_SIZES = 10,   /* of counters, lanes and windows, in 2 bytes each */
	CHANGE_SIZE = 16,
};

struct blobs {
	uint8_t counters[COUNTER_COUNT * ENTRY_SIZE];
	uint8_t lanes[LANE_COUNT * LANE_COUNTER_COUNT * ENTRY_SIZE];
	size_t counters_size, lanes_size;
};

static size_t put_entry(uint8_t *entry, unsigned counter, unsigned flags, uint64_t total,
			uint64_t raw)
{
	entry[ENTRY_COUNTER] = counter;
	entry[ENTRY_FLAGS] = flags;
	put_be(entry + ENTRY_TOTAL, 8, total);
	put_be(entry + ENTRY_RAW, 8, raw);
	return ENTRY_SIZE;
}

static void fill_blobs(struct blobs *blobs, const struct port_record *port, counter_set counters,
		       const struct lane_totals *lanes)
{
	blobs->counters_size = blobs->lanes_size = 0;
	for (counter_set left = counters & port->ever_read; left; left &= left - 1) {
		enum counter c = __builtin_ctzll(left);
		bool is_zero = !port->status.totals[c] && !port->raw[c];
		unsigned flags = (port->wide & COUNTER_BIT(c) ? FLAG_WIDE : 0) |
				 (port->may_lag & COUNTER_BIT(c) ? FLAG_MAY_LAG : 0) |
				 (is_zero ? FLAG_ZERO : 0);

		put_entry(blobs->counters + blobs->counters_size, c, flags, port->status.totals[c],
			  port->raw[c]);
		blobs->counters_size += is_zero ? ENTRY_TOTAL : ENTRY_SIZE;
	}
	for (size_t i = 0; i < lanes_count(lanes); i++) {
		struct lane_total lane = lanes_at(lanes, i);

		for (enum lane_counter c = 0; c < LANE_COUNTER_COUNT; c++)
			if (lane.totals[c])
				blobs->lanes_size +=
					put_entry(blobs->lanes + blobs->lanes_size, c, lane.lane,
						  lane.totals[c], lane.raw[c]);
	}
}

void rows_save_port(struct batch *batch, struct port_record *port)
{
	struct strbuf windows = windows_to_blob(port->window_counts, false);
	struct blobs blobs;

	fill_blobs(&blobs, port, port->ever_read, port->status.slow->lanes);
	BATCH_ADD(batch, "REPLACE INTO ports VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
		  SQL_TEXT(port->chip->ledger->name), SQL_NUMBER(port->chip->identity.guid),
		  SQL_NUMBER(port->number), SQL_NUMBER(port->identity.guid),
		  SQL_NUMBER(port->identity.layer),
		  SQL_NUMBER(port->peer ? port->peer->chip->identity.guid : 0),
		  SQL_NUMBER(port->peer ? port->peer->number : 0), SQL_NUMBER(port->status.was_up),
		  SQL_NUMBER(saved_time(port->down_since)),
		  SQL_BLOB(blobs.counters, blobs.counters_size),
		  SQL_BLOB(blobs.lanes, blobs.lanes_size), SQL_NUMBER(port->usual_peer.guid),
		  SQL_NUMBER(port->usual_peer.number), SQL_NUMBER(port->best_lanes),
		  SQL_NUMBER(port->best_speed), SQL_NUMBER(port->has_accepted_rate),
		  SQL_BLOB(windows.start, windows.length));
	free(windows.start);
	port->unsaved = UNSAVED_NOTHING;
	port->unsaved_counters = 0;
	port->lanes_unsaved = false;
}

void rows_add_port_change(struct strbuf *changes, struct port_record *port)
{
	/* The port's row is about to be rewritten, and earlier changes must not undo that. */
	bool is_whole = port->unsaved == UNSAVED_URGENT;
	struct strbuf windows = windows_to_blob(port->window_counts, !is_whole);
	uint8_t header[CHANGE_SIZE] = {
		[CHANGE_NUMBER] = port->number, [CHANGE_IS_WHOLE] = is_whole
	};
	struct blobs blobs;

	fill_blobs(&blobs, port, is_whole ? port->ever_read : port->unsaved_counters,
		   is_whole || port->lanes_unsaved ? port->status.slow->lanes : NULL);
	put_be(header + CHANGE_GUID, 8, port->chip->identity.guid);
	put_be(header + CHANGE_SIZES, 2, blobs.counters_size);
	put_be(header + CHANGE_SIZES + 2, 2, blobs.lanes_size);
	put_be(header + CHANGE_SIZES + 4, 2, windows.length);
	strbuf_add(changes, (const char *)header, sizeof(header));
	strbuf_add(changes, (const char *)blobs.counters, blobs.counters_size);
	strbuf_add(changes, (const char *)blobs.lanes, blobs.lanes_size);
	if (windows.length)
		strbuf_add(changes, windows.start, windows.length);
	free(windows.start);
	port->unsaved_counters = 0;
	port->lanes_unsaved = false;
}

static void set_member(counter_set *set, enum counter c, bool is_member)
{
	*set = (*set & ~COUNTER_BIT(c)) | (is_member ? COUNTER_BIT(c) : 0);
}

static void restore_counters(struct port_record *port, struct blob blob)
{
	const uint8_t *entry = blob.bytes;

	for (size_t length, size = blob.size; size >= ENTRY_TOTAL;
	     entry += length, size -= length) {
		enum counter c = entry[ENTRY_COUNTER];

		length = entry[ENTRY_FLAGS] & FLAG_ZERO ? ENTRY_TOTAL : ENTRY_SIZE;
		if (length > size)
			return;

		uint64_t raw = length == ENTRY_SIZE ? get_be(entry + ENTRY_RAW, 8) : 0;

		/* Release 0.1.0 took an impossible value into its total. */
		if (c >= COUNTER_COUNT || raw >= IMPOSSIBLE_COUNT)
			continue;
		port->ever_read |= COUNTER_BIT(c);
		set_member(&port->wide, c, entry[ENTRY_FLAGS] & FLAG_WIDE);
		set_member(&port->may_lag, c, entry[ENTRY_FLAGS] & FLAG_MAY_LAG);
		port->status.totals[c] = length == ENTRY_SIZE ? get_be(entry + ENTRY_TOTAL, 8) : 0;
		port->raw[c] = raw;
	}
}

static void restore_lanes(struct port_record *port, struct blob blob)
{
	struct lane_total all[LANE_COUNT] = { 0 };

	if (!blob.size)
		return;
	for (size_t at = 0; at + ENTRY_SIZE <= blob.size; at += ENTRY_SIZE) {
		const uint8_t *entry = blob.bytes + at;
		enum lane_counter c = entry[ENTRY_COUNTER];

		if (c >= LANE_COUNTER_COUNT || entry[ENTRY_FLAGS] >= LANE_COUNT)
			continue;
		all[entry[ENTRY_FLAGS]].totals[c] = get_be(entry + ENTRY_TOTAL, 8);
		all[entry[ENTRY_FLAGS]].raw[c] = get_be(entry + ENTRY_RAW, 8);
	}

	struct slow_status *slow = port_status_edit(&port->status);

	shared_unref(slow->lanes);
	slow->lanes = lanes_new(all, 0, 0);
}

static struct port_record *port_at(struct ledger *ledger, sqlite3_stmt *row, int guid_column)
{
	struct chip_record *chip = map_get(&ledger->chips_by_guid, number_at(row, guid_column));
	uint64_t number = number_at(row, guid_column + 1);

	return chip && number >= 1 && number <= MAX_PORTS ? ledger_port(chip, number) : NULL;
}

/* Only main counters can lag after a crash. Detail counters are saved as soon as they change, and
 * may never be read again. */
static void note_crash(struct port_record *port)
{
	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (counter_descs[c].group == COUNTERS_MAIN)
			port->may_lag |= port->ever_read & COUNTER_BIT(c);
}

void rows_restore_port(void *ledger, sqlite3_stmt *row)
{
	struct port_record *port = port_at(ledger, row, 2);
	struct port_record *peer = port_at(ledger, row, 6);

	if (!port)
		return;
	if (peer)
		ledger_connect(port, peer);
	port->identity.guid = number_at(row, 4);
	port->identity.layer = number_at(row, 5) < LAYER_COUNT ? number_at(row, 5) : LAYER_UNKNOWN;
	port->status.was_up = number_at(row, 8);
	port->down_since = time_at(row, 9);
	restore_counters(port, blob_at(row, 10));
	restore_lanes(port, blob_at(row, 11));
	port->usual_peer = (struct link_end){ number_at(row, 12), number_at(row, 13) };
	port->best_lanes = number_at(row, 14);
	port->best_speed = number_at(row, 15) % SPEED_COUNT;
	port->has_accepted_rate = number_at(row, 16);
	windows_from_blob(&port->window_counts, blob_at(row, 17));
	/* Format 1 saved no windows. */
	port->has_untimed_counts = !has_value_at(row, 17);
	if (!number_at(row, 0))
		note_crash(port);
}

/* Takes that many bytes off the front of a blob, or as many as it has. */
static struct blob take_bytes(struct blob *from, size_t size)
{
	struct blob taken = { from->bytes, size < from->size ? size : from->size };

	from->bytes += taken.size;
	from->size -= taken.size;
	return taken;
}

void rows_restore_port_changes(void *ledger, sqlite3_stmt *row)
{
	for (struct blob left = blob_at(row, 0); left.size >= CHANGE_SIZE;) {
		const uint8_t *header = take_bytes(&left, CHANGE_SIZE).bytes;
		struct blob counters = take_bytes(&left, get_be(header + CHANGE_SIZES, 2));
		struct blob lanes = take_bytes(&left, get_be(header + CHANGE_SIZES + 2, 2));
		struct blob windows = take_bytes(&left, get_be(header + CHANGE_SIZES + 4, 2));
		const struct chip_record *chip = map_get(&((struct ledger *)ledger)->chips_by_guid,
							 get_be(header + CHANGE_GUID, 8));
		struct port_record *port =
			chip ? chip_record_port(chip, header[CHANGE_NUMBER]) : NULL;

		if (!port)
			continue;
		if (header[CHANGE_IS_WHOLE])
			window_count_clear(&port->window_counts);
		restore_counters(port, counters);
		restore_lanes(port, lanes);
		windows_from_blob(&port->window_counts, windows);
		note_crash(port);
		port->unsaved = UNSAVED_TOTALS;
	}
}
