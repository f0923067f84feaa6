/* IBMOND-MIB: ibmondAlarmTable. */
#include "mibs/ibmond_mib.h"

enum {
	ALARM_KIND = 2,
	ALARM_SEVERITY,
	ALARM_RAISED,
	ALARM_SOURCE,
	ALARM_DEVICE_GUID,
	ALARM_PORT,
	ALARM_DEVICE_NAME,
	ALARM_PEER_GUID,
	ALARM_PEER_PORT,
	ALARM_PEER_NAME,
	ALARM_TEXT,
	ALARM_REMEDY,
};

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

static struct mib_value alarm_cell(const struct mib_scope *scope UNUSED, const struct mib_row *row,
				   unsigned column)
{
	const struct alarm *alarm = row->item;
	const struct alarm_desc *desc = &alarm_descs[alarm->kind];
	const struct alarm_place *place = column < ALARM_PEER_GUID ? &alarm->at : &alarm->peer;

	switch (column) {
	case ALARM_KIND:
		return mib_text(desc->name);
	case ALARM_SEVERITY:
		return mib_enumerated(desc->severity);
	case ALARM_RAISED:
		return mib_date(alarm->raised_at);
	case ALARM_SOURCE:
		return mib_text(alarm->source);
	case ALARM_DEVICE_GUID:
	case ALARM_PEER_GUID:
		return mib_known_guid(place->guid);
	case ALARM_PORT:
	case ALARM_PEER_PORT:
		return mib_known_gauge(place->port);
	case ALARM_DEVICE_NAME:
	case ALARM_PEER_NAME:
		return mib_text(place->name);
	case ALARM_TEXT:
		return mib_text(alarm->text);
	case ALARM_REMEDY:
		return mib_text(desc->remedy);
	default:
		return mib_absent();
	}
}

static const struct mib_table tables[] = {
	{ IBMOND_ENTRY(9), ALARM_KIND, ALARM_REMEDY, &alarm_rows, alarm_cell },
};

const struct mib_module ibmond_alarm_mib = { tables, ARRAY_SIZE(tables) };
