/* IBMOND-MIB: ibmondAlarmTable. */
#include "mibs/tables/ibmond_mib.h"

#include <math.h>

static size_t alarm_count(const struct mib_scope *scope)
{
	return scope->reader.snapshot->alarm_count;
}

static void alarm_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	const struct alarm *alarm = scope->reader.snapshot->alarms[position];

	row->item = alarm;
	mib_oid_add_guid(&row->index, alarm->id);
}

static const struct mib_rows alarm_rows = { .count = alarm_count, .item = alarm_item };

/* As text, since no one scale suits both a bit error rate and a count of errors. */
static struct mib_value decimal(double number)
{
	return isnan(number) ? mib_text("") : mib_display("%.10g", number);
}

/* ibmondAlarmParts: supplies(1), fans(2) or other(3). */
static int parts_concerned(const struct alarm *alarm)
{
	enum alarm_category category = alarm_part_category(alarm);

	return category == CATEGORY_POWER ? 1 : category == CATEGORY_FANS ? 2 : 3;
}

struct mib_value ibmond_alarm_value(const struct alarm *alarm, unsigned column)
{
	switch (column) {
	case ALARM_COLUMN_KIND:
		return mib_text(alarm_descs[alarm->kind].name);
	case ALARM_COLUMN_SEVERITY:
		return mib_enumerated(alarm->severity);
	case ALARM_COLUMN_RAISED:
		return mib_date(alarm->raised_at);
	case ALARM_COLUMN_SOURCE:
		return mib_text(alarm->source);
	case ALARM_COLUMN_DEVICE_GUID:
		return mib_known_guid(alarm->at.guid);
	case ALARM_COLUMN_PORT:
		return mib_known_gauge(alarm->at.port);
	case ALARM_COLUMN_DEVICE_NAME:
		return mib_text(alarm->at.name);
	case ALARM_COLUMN_PEER_GUID:
		return mib_known_guid(alarm->peer.guid);
	case ALARM_COLUMN_PEER_PORT:
		return mib_known_gauge(alarm->peer.port);
	case ALARM_COLUMN_PEER_NAME:
		return mib_text(alarm->peer.name);
	case ALARM_COLUMN_TEXT:
		return mib_text(alarm->text);
	case ALARM_COLUMN_REMEDY:
		return mib_text(alarm_remedy(alarm, (char[ALARM_TEXT_SIZE]){ "" }));
	case ALARM_COLUMN_SILENCED:
		return mib_truth(alarm->silenced);
	case ALARM_COLUMN_CONTEXT:
		return mib_text(alarm->at.context);
	case ALARM_COLUMN_PORT_NAME:
		return mib_text(alarm->at.port_name);
	case ALARM_COLUMN_PEER_CONTEXT:
		return mib_text(alarm->peer.context);
	case ALARM_COLUMN_PEER_PORT_NAME:
		return mib_text(alarm->peer.port_name);
	case ALARM_COLUMN_VALUE:
		return decimal(alarm->value);
	case ALARM_COLUMN_LIMIT:
		return decimal(alarm->limit);
	case ALARM_COLUMN_PARTS:
		return mib_integer(parts_concerned(alarm));
	case ALARM_COLUMN_CATEGORY:
		return mib_integer(alarm_category(alarm));
	default:
		return mib_absent();
	}
}

static struct mib_value alarm_cell(const struct mib_scope *scope, const struct mib_row *row,
				   unsigned column)
{
	const struct alarm *alarm = row->item;

	if (scope->chassis && !alarm_place_is_in(&alarm->at, scope->chassis))
		return mib_absent();
	return ibmond_alarm_value(alarm, column);
}

static const struct mib_table tables[] = {
	{ IBMOND_ENTRY(IBMOND_ALARM_TABLE), ALARM_COLUMN_KIND, ALARM_COLUMN_CATEGORY, &alarm_rows,
	  alarm_cell },
};

const struct mib_module ibmond_alarm_mib = { tables, ARRAY_SIZE(tables) };
