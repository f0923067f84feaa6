/* IBMOND-MIB: the physical layer of each port. Its cable module, and its bit error rates. */
#include "mibs/tables/ibmond_mib.h"

/* From the model's units to tenths of a degree, mV, tenths of a microwatt (twice), and uA. */
static const double monitor_factors[MONITOR_COUNT] = { 10, 1000, 10000, 10000, 1000 };

static const struct cable_monitors *monitors_of(const struct mib_scope *scope,
						const struct port *port)
{
	const struct cable *cable = reader_module(&scope->reader, port);

	return cable ? cable->monitors : NULL;
}

void ibmond_numbered_part(const struct mib_scope *scope UNUSED, size_t position,
			  struct mib_row *row)
{
	mib_oid_add(&row->index, position + 1);
}

unsigned ibmond_part_position(const struct mib_row *row)
{
	return row->index.ids[row->index.length - 1] - 1;
}

/* ibmondCableTable */

static const struct mib_rows cable_rows = { .count = ibmond_port_count,
					    .item = ibmond_port_item,
					    .readings = cable_readings };

/* ibmondLightTable, whose columns are in the order of enum monitor */

enum {
	COLUMN_RX_POWER = 2,
	COLUMN_TX_POWER,
	COLUMN_BIAS,
};

static size_t light_count(const struct mib_scope *scope, const void *port)
{
	return monitors_of(scope, port) ? CABLE_LANES : 0;
}

static const struct mib_rows light_rows = { .count = ibmond_port_count,
					    .item = ibmond_port_item,
					    .part_count = light_count,
					    .part = ibmond_numbered_part };

static struct mib_value light_cell(const struct mib_scope *scope, const struct mib_row *row,
				   unsigned column)
{
	const struct cable *cable = reader_cable(&scope->reader, row->item);
	enum monitor monitor = MONITOR_RX_POWER + column - COLUMN_RX_POWER;
	unsigned lane = ibmond_part_position(row);

	if (!(cable->lane_mask & 1U << lane))
		return mib_absent();
	return mib_rounded_integer(cable_monitor_value(cable->monitors, monitor, lane) *
				   monitor_factors[monitor]);
}

/* ibmondMonitorTable, whose limits are in the order of enum limit */

enum {
	COLUMN_MONITOR_HEALTH = 2,
	COLUMN_FIRST_LIMIT,
	COLUMN_LAST_LIMIT = COLUMN_FIRST_LIMIT + LIMIT_HIGH_CRITICAL,
};

static size_t monitor_count(const struct mib_scope *scope, const void *port)
{
	return monitors_of(scope, port) ? MONITOR_COUNT : 0;
}

static const struct mib_rows monitor_rows = { .count = ibmond_port_count,
					      .item = ibmond_port_item,
					      .part_count = monitor_count,
					      .part = ibmond_numbered_part };

static struct mib_value monitor_cell(const struct mib_scope *scope, const struct mib_row *row,
				     unsigned column)
{
	const struct cable *cable = reader_cable(&scope->reader, row->item);
	enum monitor monitor = ibmond_part_position(row);

	if (column == COLUMN_MONITOR_HEALTH)
		return mib_enumerated(
			reader_cable_verdict(&scope->reader, row->item)->monitor_healths[monitor]);
	return mib_rounded_integer(cable->monitors->limits[monitor][column - COLUMN_FIRST_LIMIT] *
				   monitor_factors[monitor]);
}

/* ibmondBerTable: each enum error_rate as a reading, then each as an exponent, which can be
 * graphed. */

static struct mib_value exponent_cell(const struct mib_scope *scope, const struct mib_row *row,
				      unsigned column)
{
	const struct bit_error_rates *rates = reader_error_rates(&scope->reader, row->item);
	double rate = rates ? rates->values[(column - 1) % ERROR_RATE_COUNT] : NAN;

	return rate > 0 ? mib_rounded_integer(100 * log10(rate)) : mib_absent();
}

static const struct mib_table tables[] = {
	{ IBMOND_ENTRY(12), .first_column = 1, .rows = &cable_rows },
	{ IBMOND_ENTRY(13), COLUMN_RX_POWER, COLUMN_BIAS, &light_rows, light_cell },
	{ IBMOND_ENTRY(14), COLUMN_MONITOR_HEALTH, COLUMN_LAST_LIMIT, &monitor_rows, monitor_cell },
	{ IBMOND_ENTRY(15), 1, 2 * ERROR_RATE_COUNT, &ibmond_port_rows, exponent_cell },
};

const struct mib_module ibmond_cable_mib = { tables, ARRAY_SIZE(tables) };
