#include "model/snapshot/repairs.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

/* Within one severity, a lower number is more urgent. Kinds without one need no repair. */
static const uint8_t urgencies[ALARM_KIND_COUNT] = {
	[ALARM_LINK_FLAPPING] = 1,   [ALARM_LINK_ERRORS] = 2,       [ALARM_BIT_ERROR_RATE] = 2,
	[ALARM_MODULE_FAILED] = 3,   [ALARM_CABLE_FAULT] = 4,       [ALARM_LINK_DOWN] = 4,
	[ALARM_LINK_DEGRADED] = 5,   [ALARM_SUPPLY_FAILED] = 6,     [ALARM_FAN_FAILED] = 6,
	[ALARM_LINK_BLOCKED] = 7,    [ALARM_CABLE_LIGHT] = 8,       [ALARM_CABLE_ENVIRONMENT] = 8,
	[ALARM_SUPPLY_DEGRADED] = 9, [ALARM_CABLE_OVER_BUDGET] = 9, [ALARM_SIGNAL_WEAK] = 10,
};

/* A host's link that is down for no known reason is most likely that of a host that is off. */
static bool needs_repair(const struct alarm *alarm)
{
	enum diagnosis_kind kind = alarm->diagnosis.kind;

	if (!urgencies[alarm->kind] || !alarm->at.port)
		return urgencies[alarm->kind];
	if (alarm->kind == ALARM_LINK_DOWN && alarm->severity == HEALTH_OK &&
	    kind == DIAGNOSIS_UNKNOWN)
		return false;
	return kind && kind != DIAGNOSIS_INTENDED;
}

/* By what factor the alarm's figure misses its limit. A rate or a light misses it from below. */
static double excess_of(const struct alarm *alarm)
{
	double ratio = alarm->value / alarm->limit;
	bool is_floor = alarm->kind == ALARM_LINK_DEGRADED || alarm->kind == ALARM_CABLE_LIGHT;

	return isnan(ratio) ? 0 : is_floor && ratio < 1 ? 1 / ratio : ratio;
}

static int compare_alarms(const struct alarm *a, const struct alarm *b)
{
	if (a->severity != b->severity)
		return COMPARE(b->severity, a->severity);
	if (urgencies[a->kind] != urgencies[b->kind])
		return COMPARE(urgencies[a->kind], urgencies[b->kind]);
	return excess_of(a) != excess_of(b) ? COMPARE(excess_of(b), excess_of(a))
					    : COMPARE(a->id, b->id);
}

int repairs_compare(const void *left, const void *right)
{
	return compare_alarms((*(const struct repair *const *)left)->alarm,
			      (*(const struct repair *const *)right)->alarm);
}

static bool blames_whole_switch(const struct alarm *alarm)
{
	return alarm->diagnosis.kind == DIAGNOSIS_MANY_PORTS ||
	       alarm->diagnosis.kind == DIAGNOSIS_MANY_HOT_PORTS;
}

/* The same for all alarms that one repair would end. */
static uint64_t key_of(const struct alarm *alarm, const struct port *port)
{
	if (blames_whole_switch(alarm))
		return alarm_suspect_place(alarm)->guid;
	if (!port)
		return alarm->id;
	return (uintptr_t)(port->peer && port->peer < port ? port->peer : port);
}

static void release_repairs(void *block)
{
	free(((struct repairs *)block)->items);
}

const struct repairs *repairs_build(const struct view *view)
{
	struct repairs *repairs = shared_new(sizeof(*repairs), release_repairs);
	struct pull_costs costs = { .view = view };
	struct map by_key = { 0 };
	size_t most = 0;

	for (size_t i = 0; i < view->alarm_count; i++)
		most += needs_repair(&view->alarms[i]);
	repairs->items = xcalloc(most, sizeof(*repairs->items));
	for (const struct alarm *alarm = view->alarms; alarm < view->alarms + view->alarm_count;
	     alarm++) {
		if (!needs_repair(alarm))
			continue;

		const struct chip *chip = topology_chip(view->topology, alarm->at.guid);
		const struct port *port =
			chip && alarm->at.port ? chip_port(chip, alarm->at.port) : NULL;
		struct repair *repair = map_get(&by_key, key_of(alarm, port));

		if (!repair) {
			repair = &repairs->items[repairs->count++];
			*repair = (struct repair){ view, alarm, port, alarm->raised_at, "" };
			map_put(&by_key, key_of(alarm, port), repair);
			if (port && !blames_whole_switch(alarm))
				pull_cost_describe(&costs, port, repair->cost);
		}
		if (alarm->raised_at < repair->since)
			repair->since = alarm->raised_at;
		if (compare_alarms(alarm, repair->alarm) < 0) {
			repair->alarm = alarm;
			repair->port = port;
		}
	}
	map_clear(&by_key, NULL);
	pull_costs_free(&costs);
	return repairs;
}

static bool is_at(const struct alarm_place *place, const struct port *port)
{
	FOR_EACH_PLANE(plane, port)
		if (place->guid == plane->chip->identity.guid && place->port == plane->number)
			return true;
	return false;
}

const struct repair *reader_repair_at(const struct reader *reader, const struct port *port)
{
	const struct port *peer = reader_peer(reader, port);

	for (size_t i = 0; i < reader->snapshot->repair_count; i++) {
		const struct alarm *alarm = reader->snapshot->repairs[i]->alarm;

		if (is_at(&alarm->at, port) || is_at(&alarm->at, peer))
			return reader->snapshot->repairs[i];
	}
	return NULL;
}

static void describe_part(const struct reader *reader, const struct alarm *alarm,
			  struct repair_text *text)
{
	const struct chassis *chassis = fleet_chassis(reader->snapshot->fleet, alarm->at.guid);
	const struct hardware *hardware = chassis ? reader_hardware(reader, chassis) : NULL;
	enum alarm_category category = alarm_part_category(alarm);

	text_format(text->where, sizeof(text->where), "%s %s", alarm->at.name, alarm->item_name);
	text->suspect = category == CATEGORY_POWER  ? SUSPECT_SUPPLY
			: category == CATEGORY_FANS ? SUSPECT_FAN
						    : SUSPECT_BOARD;
	for (size_t i = 0; hardware && i < hardware->part_count; i++) {
		if (hardware->parts[i].index == alarm->item) {
			text->part_number = hardware->parts[i].product.part_number;
			text->serial = hardware->parts[i].product.serial;
		}
	}
}

/* A port or its cooling is mended with its device. A fibre has no serial that ibmond can read. */
static void name_product(const struct reader *reader, const struct port *port,
			 struct repair_text *text)
{
	const struct cable *cable = reader_last_cable(reader, port);

	if (text->suspect >= SUSPECT_PORT) {
		const struct nameplate *product =
			reader_hardware(reader, port->chip->module->chassis)->product;

		text->part_number = product->part_number;
		text->serial = product->serial;
		return;
	}
	if ((!cable || !cable->serial[0]) && port->peer) {
		cable = reader_last_cable(reader, port->peer);
		/* A transceiver at the far end is another part. */
		if (cable && cable->medium == MEDIUM_TRANSCEIVER)
			cable = NULL;
	}
	if (cable && (text->suspect != SUSPECT_FIBRE || cable->medium != MEDIUM_TRANSCEIVER)) {
		text->part_number = cable->part_number;
		text->serial = cable->serial;
	}
}

/* At the end nearer to the spines, which can still be reached to enable the port again. */
static void write_command(const struct reader *reader, const struct port *port,
			  struct repair_text *text)
{
	const struct link *link = reader_link(reader, port);

	if (port->peer &&
	    (port->chip->identity.kind != CHIP_SWITCH || port->peer->chip->tier > port->chip->tier))
		port = port->peer;
	if (link && link_is_up(link) && port->chip->identity.kind == CHIP_SWITCH &&
	    port->identity.guid)
		text_format(text->command, sizeof(text->command),
			    "ibportstate -G 0x" GUID_FORMAT " %u disable", port->identity.guid,
			    port->number);
}

void repair_describe(const struct reader *reader, const struct repair *repair,
		     struct repair_text *text)
{
	const struct alarm *alarm = repair->alarm;
	const struct port *port = repair->port;
	char evidence[EVIDENCE_SIZE];

	*text = (struct repair_text){
		.place = alarm_suspect_place(alarm),
		.peer = alarm->diagnosis.is_at_peer ? &alarm->at : &alarm->peer,
		.suspect = diagnosis_descs[alarm->diagnosis.kind].suspect,
		.part_number = "",
		.serial = "",
	};
	alarm_remedy(alarm, text->remedy);
	diagnosis_evidence(&alarm->diagnosis, evidence);
	text_format(text->evidence, sizeof(text->evidence), "%s%s%s", alarm->text,
		    evidence[0] ? "; " : "", evidence);
	if (!alarm->at.port) {
		describe_part(reader, alarm, text);
		return;
	}
	if (blames_whole_switch(alarm))
		text_copy(text->where, sizeof(text->where), text->place->name);
	else
		text_format(text->where, sizeof(text->where), "%s %s", PORT_OF(*text->place));
	if (port)
		name_product(reader, alarm->diagnosis.is_at_peer && port->peer ? port->peer : port,
			     text);
	if (port && !blames_whole_switch(alarm))
		write_command(reader, port, text);
}
