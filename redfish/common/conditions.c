#include "redfish/common/conditions.h"

#include <stdlib.h>

#include "model/snapshot/alarm_index.h"
#include "redfish/common/alarm_event.h"
#include "redfish/common/alarm_origin.h"
#include "util/host_name.h"

/* Building this many conditions is about the work of building one resource. */
#define CONDITIONS_PER_RESOURCE 2

static bool is_about_manager(const struct target *target, const struct alarm *alarm)
{
	return !alarm_origin_fabric(target->reader, alarm);
}

static bool is_about_fabric(const struct target *target, const struct alarm *alarm)
{
	return alarm_origin_fabric(target->reader, alarm) == target->view;
}

static bool is_on_chip(const struct alarm_place *place, const struct chip *chip)
{
	return place->chip_kind && place->guid == chip->identity.guid;
}

static bool touches_port(const struct alarm *alarm, const struct port *port)
{
	return (is_on_chip(&alarm->at, port->chip) && alarm->at.port == port->number) ||
	       (is_on_chip(&alarm->peer, port->chip) && alarm->peer.port == port->number);
}

static bool is_among(const struct target *target, const struct alarm *alarm)
{
	return alarm_stands_for(target->reader->snapshot, alarm, target->chip->identity.guid);
}

static bool is_about_device(const struct target *target, const struct alarm *alarm)
{
	return is_on_chip(&alarm->at, target->chip) || is_on_chip(&alarm->peer, target->chip) ||
	       is_among(target, alarm);
}

static bool is_about_port(const struct target *target, const struct alarm *alarm)
{
	return touches_port(alarm, target->port);
}

static bool is_on_sensor_of(const struct target *target, const struct alarm *alarm,
			    const struct chip *adapter)
{
	/* The sensors of this host's cards belong to the host's chassis, whose GUID is 0. */
	if (!alarm->item || alarm->at.guid)
		return alarm->item && alarm->at.guid == adapter->identity.guid;

	const struct sensor *sensor =
		alarm_origin_find(target->reader, &alarm->at, alarm->item).sensor;

	return sensor && sensor->chip && sensor->chip->identity.guid == adapter->identity.guid;
}

static bool is_about_cable(const struct target *target, const struct alarm *alarm)
{
	const struct port *far = reader_peer(target->reader, target->port);

	return touches_port(alarm, target->port) || (far && touches_port(alarm, far));
}

static bool is_about_endpoint(const struct target *target, const struct alarm *alarm)
{
	const struct port *far = reader_peer(target->reader, target->port);

	/* A missing adapter has no endpoint, so the host's other endpoints show its link. */
	if (alarm->kind == ALARM_LINK_MISSING &&
	    alarm_missing_host(alarm) == host_key(target->chip->name, target->chip->identity.guid))
		return true;
	if (alarm->at.port)
		return is_about_cable(target, alarm);
	if (is_on_chip(&alarm->at, target->chip) || touches_port(alarm, target->port) ||
	    is_on_sensor_of(target, alarm, target->chip) || is_among(target, alarm))
		return true;
	return far && far->chip->identity.kind != CHIP_ADAPTER &&
	       (is_on_chip(&alarm->at, far->chip) ||
		alarm->at.chassis_guid == far->chip->module->chassis->guid);
}

static bool is_same(const struct chassis_ref *a, const struct chassis_ref *b)
{
	return a->chassis == b->chassis && a->board == b->board && a->card == b->card;
}

static bool holds(const struct target *target, const struct alarm_place *place, uint32_t item)
{
	if (target->chassis_ref.chassis->whole)
		return alarm_place_is_in(place, target->chassis_ref.chassis);

	struct alarm_origin origin = alarm_origin_find(target->reader, place, item);

	return chassis_ref_is_whole(&target->chassis_ref)
		       ? origin.chassis_ref.chassis == target->chassis_ref.chassis
		       : is_same(&origin.chassis_ref, &target->chassis_ref);
}

static bool is_about_chassis(const struct target *target, const struct alarm *alarm)
{
	return holds(target, &alarm->at, alarm->item) || holds(target, &alarm->peer, 0) ||
	       (chassis_ref_is_whole(&target->chassis_ref) &&
		alarm_stands_for_chassis(target->reader->snapshot, alarm,
					 target->chassis_ref.chassis));
}

static bool is_about_system(const struct target *target, const struct alarm *alarm)
{
	const struct target host = { .reader = target->reader,
				     .chassis_ref.chassis =
					     fleet_chassis(target->reader->snapshot->fleet, 0) };

	return host.chassis_ref.chassis && is_about_chassis(&host, alarm);
}

/* All NULL unless the alarm is about an item that is served under the target's chassis. */
static struct alarm_origin item_here(const struct target *target, const struct alarm *alarm)
{
	struct alarm_origin origin = { 0 };

	if (alarm->item)
		origin = alarm_origin_find(target->reader, &alarm->at, alarm->item);
	return is_same(&origin.chassis_ref, &target->chassis_ref) ? origin
								  : (struct alarm_origin){ 0 };
}

/* Whether the alarm concerns power or cooling. Returns GROUP_COUNT for neither. */
static enum redundancy_group subsystem_of(const struct target *target, const struct alarm *alarm)
{
	struct alarm_origin origin = item_here(target, alarm);

	if (origin.sensor)
		return origin.sensor->kind == SENSOR_TEMPERATURE ||
				       origin.sensor->kind == SENSOR_FAN
			       ? GROUP_FANS
			       : GROUP_SUPPLIES;
	if (origin.part && origin.part->ref.kind == PART_FAN)
		return GROUP_FANS;
	if (origin.part && origin.part->ref.kind == PART_SUPPLY)
		return GROUP_SUPPLIES;
	return origin.chassis_ref.chassis ? item_group(alarm->item) : GROUP_COUNT;
}

static bool is_about_power(const struct target *target, const struct alarm *alarm)
{
	return subsystem_of(target, alarm) == GROUP_SUPPLIES;
}

static bool is_about_cooling(const struct target *target, const struct alarm *alarm)
{
	return subsystem_of(target, alarm) == GROUP_FANS;
}

static bool is_about_part(const struct target *target, const struct alarm *alarm)
{
	struct alarm_origin origin = item_here(target, alarm);

	return (origin.sensor ? origin.sensor->part : origin.part) == target->part;
}

/* A fan's speed and a dead supply's sensors have no alarm of their own, so they show the part's. */
static bool is_about_sensor(const struct target *target, const struct alarm *alarm)
{
	struct alarm_origin origin = item_here(target, alarm);

	return origin.part ? origin.part == target->sensor->part &&
				     sensor_is_told_by_part(target->sensor)
			   : origin.sensor == target->sensor;
}

/* Leaves out the other subnets' views, whose alarms all have their view as their source. */
static void near_source(const struct target *target, struct alarm_list *list)
{
	alarm_list_add_view(list, target->reader->snapshot->views[HOST_SOURCE]);
	alarm_list_add_view(list, target->reader->snapshot->views[AGENT_SOURCE]);
	alarm_list_add_view(list, target->view);
}

static void near_device(const struct target *target, struct alarm_list *list)
{
	alarm_list_add_at(list, target->reader->snapshot, target->chip->identity.guid, ANY_PORT);
}

static void near_port(const struct target *target, struct alarm_list *list)
{
	alarm_list_add_at(list, target->reader->snapshot, target->port->chip->identity.guid,
			  target->port->number);
}

static void near_cable(const struct target *target, struct alarm_list *list)
{
	const struct port *far = reader_peer(target->reader, target->port);

	near_port(target, list);
	if (far)
		alarm_list_add_at(list, target->reader->snapshot, far->chip->identity.guid,
				  far->number);
}

static void near_endpoint(const struct target *target, struct alarm_list *list)
{
	const struct snapshot *snapshot = target->reader->snapshot;
	const struct port *far = reader_peer(target->reader, target->port);
	uint64_t guid = target->chip->identity.guid;

	near_cable(target, list);
	alarm_list_add_at(list, snapshot, guid, 0);
	alarm_list_add_at(list, snapshot, host_key(target->chip->name, guid), 0);
	alarm_list_add_at(list, snapshot, 0, 0); /* the sensors of this host's cards */
	if (!far)
		return;
	alarm_list_add_at(list, snapshot, far->chip->identity.guid, 0);
	alarm_list_add_at(list, snapshot, far->chip->module->chassis->guid, 0);
}

static void near_chassis(const struct target *target, struct alarm_list *list)
{
	alarm_list_add_in(list, target->reader->snapshot, target->chassis_ref.chassis, ANY_PORT);
}

static void near_item(const struct target *target, struct alarm_list *list)
{
	alarm_list_add_in(list, target->reader->snapshot, target->chassis_ref.chassis, 0);
}

static void near_system(const struct target *target, struct alarm_list *list)
{
	const struct chassis *host = fleet_chassis(target->reader->snapshot->fleet, 0);

	if (host)
		alarm_list_add_in(list, target->reader->snapshot, host, ANY_PORT);
}

struct concern {
	/* Looks up the few alarms that may pass the test. It must miss none that would. */
	void (*gather)(const struct target *target, struct alarm_list *list);
	bool (*test)(const struct target *target, const struct alarm *alarm);
	size_t limit; /* 0 for none */
};

const struct concern concerns_manager = { near_source, is_about_manager, MAX_SOURCE_CONDITIONS },
		     concerns_fabric = { near_source, is_about_fabric, MAX_SOURCE_CONDITIONS },
		     concerns_device = { near_device, is_about_device, 0 },
		     concerns_port = { near_port, is_about_port, 0 },
		     concerns_cable = { near_cable, is_about_cable, 0 },
		     concerns_endpoint = { near_endpoint, is_about_endpoint, 0 },
		     concerns_chassis = { near_chassis, is_about_chassis, 0 },
		     concerns_system = { near_system, is_about_system, 0 },
		     concerns_power = { near_item, is_about_power, 0 },
		     concerns_cooling = { near_item, is_about_cooling, 0 },
		     concerns_part = { near_item, is_about_part, 0 },
		     concerns_sensor = { near_item, is_about_sensor, 0 };

static int compare_urgency(const void *left, const void *right)
{
	const struct alarm *a = *(const struct alarm *const *)left;
	const struct alarm *b = *(const struct alarm *const *)right;

	if (a->silenced != b->silenced)
		return COMPARE(a->silenced, b->silenced);
	return a->severity != b->severity ? COMPARE(b->severity, a->severity)
					  : COMPARE(a->id, b->id);
}

static json_t *condition_new(const struct reader *reader, const struct alarm *alarm)
{
	struct event event = alarm_as_event(alarm);
	json_t *condition = json_object();

	put(condition, "LogEntry", link_to(ALARMS_URI "/Entries/" ALARM_ID_FORMAT, alarm->id));
	put(condition, "OriginOfCondition", link_origin(reader, alarm));
	if (alarm->raised_at)
		put(condition, "Timestamp", value_time(alarm->raised_at));
	put_event(condition, &event);
	return condition;
}

struct question {
	const struct target *target;
	const struct concern *concern;
};

static bool passes_test(const void *context, const struct alarm *alarm)
{
	const struct question *question = context;

	return question->concern->test(question->target, alarm);
}

void put_conditions(json_t *resource, const struct target *target, const struct concern *concern)
{
	json_t *conditions = json_array();
	struct alarm_list found = { 0 };

	concern->gather(target, &found);
	alarm_list_keep(&found, passes_test, &(struct question){ target, concern },
			compare_urgency);
	if (concern->limit && found.count > concern->limit)
		found.count = concern->limit;
	if (!target_may_build(target, found.count / CONDITIONS_PER_RESOURCE))
		found.count = 0;
	for (size_t i = 0; i < found.count; i++)
		json_array_append_new(conditions, condition_new(target->reader, found.items[i]));
	free(found.items);
	put_path(resource, "Status/Conditions", conditions);
}
