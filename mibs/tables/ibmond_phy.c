/* IBMOND-MIB: what error correction has to do at each port. */
#include "mibs/tables/ibmond_mib.h"

enum {
	COLUMN_LANE_RATE = 2,
	COLUMN_BIN_FROM = 2,
	COLUMN_BIN_TO,
	COLUMN_BIN_BLOCKS,
};

static size_t lane_count(const struct mib_scope *scope, const void *port)
{
	return reader_phy(&scope->reader, port) ? PHY_LANES : 0;
}

static const struct mib_rows lane_rows = { .count = ibmond_port_count,
					   .item = ibmond_port_item,
					   .part_count = lane_count,
					   .part = ibmond_numbered_part };

static struct mib_value lane_cell(const struct mib_scope *scope, const struct mib_row *row,
				  unsigned column UNUSED)
{
	float rate = reader_phy(&scope->reader, row->item)->lane_rates[ibmond_part_position(row)];

	return isnan(rate) ? mib_absent() : mib_display("%g", rate);
}

static size_t bin_count(const struct mib_scope *scope, const void *port)
{
	const struct phy_status *phy = reader_phy(&scope->reader, port);

	return phy ? phy->bins.count : 0;
}

static const struct mib_rows bin_rows = { .count = ibmond_port_count,
					  .item = ibmond_port_item,
					  .part_count = bin_count,
					  .part = ibmond_numbered_part };

static struct mib_value bin_cell(const struct mib_scope *scope, const struct mib_row *row,
				 unsigned column)
{
	const struct phy_status *phy = reader_phy(&scope->reader, row->item);
	unsigned bin = ibmond_part_position(row);

	if (column == COLUMN_BIN_BLOCKS)
		return mib_rounded_gauge(phy->blocks[bin]);
	return mib_gauge(column == COLUMN_BIN_FROM ? phy->bins.least[bin] : phy->bins.most[bin]);
}

static const struct mib_table tables[] = {
	{ IBMOND_ENTRY(17), .first_column = 1, .rows = &ibmond_port_rows },
	{ IBMOND_ENTRY(18), COLUMN_LANE_RATE, COLUMN_LANE_RATE, &lane_rows, lane_cell },
	{ IBMOND_ENTRY(19), COLUMN_BIN_FROM, COLUMN_BIN_BLOCKS, &bin_rows, bin_cell },
};

const struct mib_module ibmond_phy_mib = { tables, ARRAY_SIZE(tables) };
