/* How a MIB describes its tables to the walker. A group of scalars is a table with one row. */
#ifndef IBMOND_MIBS_TABLES_TABLE_H
#define IBMOND_MIBS_TABLES_TABLE_H

#include "mibs/tables/value.h"
#include "model/snapshot/readings.h"

/* What the agent says about itself. */
struct mib_agent {
	char name[NAME_SIZE];
	char contact[256];
	char location[256];
	/* The SNMP engine, on the own port only. */
	uint8_t engine_id[32];
	size_t engine_id_length;
	uint32_t engine_boots;
	uint32_t engine_time; /* seconds, as of the request in hand */
	uint32_t max_message_size;
	/* Over all receivers. */
	uint64_t notifications_sent;
	uint64_t events_overflowed;
	uint64_t notifications_abandoned;
};

/* What one request looks at. */
struct mib_scope {
	struct reader reader;
	const struct mib_agent *agent;
	const struct chassis *chassis; /* NULL in the default context */
	struct entity_cache *entities; /* mibs/tables/entities.h */
};

struct mib_row {
	struct mib_oid index;
	const void *item; /* the port, chip or whatever else the table lists */
	const void *part; /* in a table of two levels: the item's lane, for instance */
};

/* Items, and the parts of each, must be sorted by index. In a table with parts, no item's index may
 * be a prefix of another's. */
struct mib_rows {
	size_t (*count)(const struct mib_scope *scope);
	/* Sets row->item, and adds to row->index. */
	void (*item)(const struct mib_scope *scope, size_t position, struct mib_row *row);
	/* Both NULL if each item is one row. part() sets row->part, and adds to row->index. */
	size_t (*part_count)(const struct mib_scope *scope, const void *item);
	void (*part)(const struct mib_scope *scope, size_t position, struct mib_row *row);
	/* The readings of the items, if IBMOND-MIB takes columns from them; else NULL. */
	const struct reading_desc *readings;
	/* For a table that lists no item, but answers a GET of any index; otherwise NULL. */
	struct mib_value (*look_up)(const struct mib_scope *scope, const uint32_t *index,
				    size_t length, unsigned column);
};

struct mib_table {
	struct mib_oid entry;
	unsigned first_column;
	unsigned last_column; /* the last that cell() serves; readings may add more */
	const struct mib_rows *rows;
	/* Serves the columns that are not readings; may be NULL. A cell may become absent as its
	 * value ages, but may only appear with a new snapshot. */
	struct mib_value (*cell)(const struct mib_scope *scope, const struct mib_row *row,
				 unsigned column);
};

struct mib_module {
	const struct mib_table *tables; /* by OID */
	size_t table_count;
};

unsigned mib_last_column(const struct mib_table *table);
struct mib_value mib_cell(const struct mib_table *table, const struct mib_scope *scope,
			  const struct mib_row *row, unsigned column);

/* The sysUpTime of a moment; 0 for the moment 0. */
struct mib_value mib_time_stamp(const struct reader *reader, msec_t moment);

/* The one row, with index 0, of a group of scalars. */
extern const struct mib_rows mib_scalar_rows;

/* The ports of the context by ifIndex, each row's item a struct port. In the default context they
 * are this host's, under the indexes that snmpd gives them. */
extern const struct mib_rows mib_interface_rows;
size_t mib_interface_count(const struct mib_scope *scope);
void mib_interface_item(const struct mib_scope *scope, size_t position, struct mib_row *row);

/* The parts of a port that are its virtual lanes. */
size_t mib_lane_count(const struct mib_scope *scope, const void *port);
void mib_lane_part(const struct mib_scope *scope, size_t position, struct mib_row *row);
struct lane_total mib_row_lane(const struct mib_row *row);
struct mib_value mib_lane_total(struct lane_total lane, enum lane_counter counter);

#endif
