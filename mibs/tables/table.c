#include "mibs/tables/table.h"

static struct mib_value reading_cell(const struct reading_desc *desc, const struct reader *reader,
				     const void *item)
{
	struct reading_value value = reading_get(desc, reader, item);

	/* A choice has unknown(1). Any other unknown value has no instance. */
	if (desc->type == READING_CHOICE && reading_applies(desc, reader, item))
		return mib_enumerated(value.whole);
	if (!value.known)
		return desc->mib_empty_if_unknown ? mib_text("") : mib_absent();

	double number = reading_scaled(desc, value, desc->mib_scale, reader);

	switch (desc->type) {
	case READING_TEXT:
		return mib_text(value.text);
	case READING_FLAG:
		return mib_truth(value.whole);
	case READING_TOTAL:
		return mib_counter64(value.whole);
	case READING_SIGNED:
		return mib_rounded_integer(number);
	case READING_RATIO:
		return mib_display("%.3g", number);
	case READING_GUID:
		return mib_known_guid(value.whole);
	case READING_TIME:
		return mib_rounded_gauge(floor(number));
	default:
		return mib_rounded_gauge(number);
	}
}

/* The OID of a table's entry ends in the table's number, then 1. */
static bool is_in_table(const struct reading_desc *desc, const struct mib_table *table)
{
	return desc->mib_table == table->entry.ids[table->entry.length - 2];
}

unsigned mib_last_column(const struct mib_table *table)
{
	unsigned last = table->last_column;

	for (const struct reading_desc *desc = table->rows->readings; desc && desc->name; desc++)
		if (is_in_table(desc, table) && desc->mib_column > last)
			last = desc->mib_column;
	return last;
}

struct mib_value mib_cell(const struct mib_table *table, const struct mib_scope *scope,
			  const struct mib_row *row, unsigned column)
{
	for (const struct reading_desc *desc = table->rows->readings; desc && desc->name; desc++)
		if (desc->mib_column == column && is_in_table(desc, table))
			return reading_cell(desc, &scope->reader, row->item);
	return table->cell ? table->cell(scope, row, column) : mib_absent();
}

static size_t scalar_count(const struct mib_scope *scope UNUSED)
{
	return 1;
}

static void scalar_item(const struct mib_scope *scope UNUSED, size_t position UNUSED,
			struct mib_row *row)
{
	mib_oid_add(&row->index, 0);
}

const struct mib_rows mib_scalar_rows = { .count = scalar_count, .item = scalar_item };

size_t mib_interface_count(const struct mib_scope *scope)
{
	return scope->chassis ? scope->chassis->port_count
			      : scope->reader.snapshot->fleet->host_port_count;
}

void mib_interface_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct port *port = scope->chassis
					  ? scope->chassis->ports[position]
					  : scope->reader.snapshot->fleet->host_ports[position];

	row->item = port;
	mib_oid_add(&row->index,
		    scope->chassis ? chassis_if_index(scope->chassis, port) : port->host_if_index);
}

const struct mib_rows mib_interface_rows = { .count = mib_interface_count,
					     .item = mib_interface_item };

size_t mib_lane_count(const struct mib_scope *scope, const void *port)
{
	return lanes_count(reader_lanes(&scope->reader, port));
}

void mib_lane_part(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct lane_totals *lanes = reader_lanes(&scope->reader, row->item);

	row->part = lanes;
	mib_oid_add(&row->index, lanes_at(lanes, position).lane);
}

struct lane_total mib_row_lane(const struct mib_row *row)
{
	return lanes_by_number(row->part, row->index.ids[row->index.length - 1]);
}

struct mib_value mib_lane_total(struct lane_total lane, enum lane_counter counter)
{
	return lane.known & 1U << counter ? mib_counter64(lane.totals[counter]) : mib_absent();
}

struct mib_value mib_time_stamp(const struct reader *reader, msec_t moment)
{
	return mib_ticks(moment ? moment - reader->snapshot->started_at : 0);
}
