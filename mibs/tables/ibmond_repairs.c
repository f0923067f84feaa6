/* IBMOND-MIB: ibmondRepairTable. */
#include "mibs/tables/ibmond_mib.h"
#include "model/snapshot/repairs.h"

enum {
	COLUMN_PLACE = 2,
	COLUMN_GUID,
	COLUMN_PORT,
	COLUMN_SUSPECT,
	COLUMN_PART_NUMBER,
	COLUMN_SERIAL,
	COLUMN_EVIDENCE,
	COLUMN_REMEDY,
	COLUMN_COST,
	COLUMN_COMMAND,
	COLUMN_SINCE,
	COLUMN_SEVERITY,
	COLUMN_ALARM,
};

static size_t repair_count(const struct mib_scope *scope)
{
	return scope->reader.snapshot->repair_count;
}

static void repair_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	row->item = scope->reader.snapshot->repairs[position];
	mib_oid_add(&row->index, position + 1);
}

static const struct mib_rows repair_rows = { .count = repair_count, .item = repair_item };

static struct mib_value repair_cell(const struct mib_scope *scope, const struct mib_row *row,
				    unsigned column)
{
	const struct repair *repair = row->item;
	struct repair_text text;

	repair_describe(&scope->reader, repair, &text);

	const char *texts[COLUMN_ALARM + 1] = {
		[COLUMN_PLACE] = text.where,     [COLUMN_PART_NUMBER] = text.part_number,
		[COLUMN_SERIAL] = text.serial,   [COLUMN_EVIDENCE] = text.evidence,
		[COLUMN_REMEDY] = text.remedy,   [COLUMN_COST] = repair->cost,
		[COLUMN_COMMAND] = text.command,
	};

	switch (column) {
	case COLUMN_GUID:
		return mib_known_guid(text.place->guid);
	case COLUMN_PORT:
		return mib_known_gauge(text.place->port);
	case COLUMN_SUSPECT:
		return mib_enumerated(text.suspect);
	case COLUMN_SINCE:
		return mib_date(repair->since);
	case COLUMN_SEVERITY:
		return mib_enumerated(repair->alarm->severity);
	case COLUMN_ALARM:
		return mib_known_guid(repair->alarm->id);
	default:
		return mib_text(texts[column]);
	}
}

static const struct mib_table tables[] = {
	{ IBMOND_ENTRY(20), COLUMN_PLACE, COLUMN_ALARM, &repair_rows, repair_cell },
};

const struct mib_module ibmond_repair_mib = { tables, ARRAY_SIZE(tables) };
