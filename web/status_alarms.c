/* The lists of alarms: the worst few in other documents, and all of them a page at a time. */
#include <stdlib.h>
#include <string.h>

#include "model/snapshot/alarm_index.h"
#include "web/status_parts.h"

#define WORST_ALARMS 5

/* NULL if the place is none, or is no longer listed. */
static const struct chassis *chassis_at(const struct reader *reader,
					const struct alarm_place *place)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	const struct chip *chip = place->chip_kind ? fleet_chip(fleet, place->guid) : NULL;

	if (chip)
		return chip->module->chassis;
	return place->context[0] ? fleet_context(fleet, place->context)
	       : place->guid     ? fleet_chassis(fleet, place->guid)
				 : NULL;
}

static bool is_in(const struct reader *reader, const struct alarm_place *place,
		  const struct chassis *chassis)
{
	return chassis->whole ? alarm_place_is_in(place, chassis)
			      : chassis_at(reader, place) == chassis;
}

struct selection {
	const struct reader *reader;
	const struct chassis *chassis; /* NULL for all */
	const char *search, *severity; /* "" for all */
};

static const char *severity_of(const struct alarm *alarm)
{
	return alarm->severity == HEALTH_OK ? "Notice" : health_names[alarm->severity];
}

static bool is_selected(const void *context, const struct alarm *alarm)
{
	const struct selection *of = context;

	if ((of->severity[0] &&
	     strcmp(of->severity, alarm->silenced ? "Silenced" : severity_of(alarm)) != 0) ||
	    !(strcasestr(alarm->text, of->search) ||
	      strcasestr(alarm_descs[alarm->kind].name, of->search)))
		return false;
	return !of->chassis || is_in(of->reader, &alarm->at, of->chassis) ||
	       is_in(of->reader, &alarm->peer, of->chassis) ||
	       alarm_stands_for_chassis(of->reader->snapshot, alarm, of->chassis);
}

static int compare_urgency(const void *left, const void *right)
{
	const struct alarm *a = *(const struct alarm *const *)left;
	const struct alarm *b = *(const struct alarm *const *)right;

	if (a->silenced != b->silenced)
		return COMPARE(a->silenced, b->silenced);
	if (a->severity != b->severity)
		return COMPARE(b->severity, a->severity);
	return a->raised_at != b->raised_at ? COMPARE(b->raised_at, a->raised_at)
					    : COMPARE(a->id, b->id);
}

static void describe_alarm(json_t *object, const struct reader *reader, const struct alarm *alarm)
{
	const struct chassis *chassis = chassis_at(reader, &alarm->at);

	set_hex(object, "id", alarm->id);
	set_text(object, "kind", alarm_descs[alarm->kind].name);
	set_text(object, "severity", severity_of(alarm));
	set_flag(object, "silenced", alarm->silenced);
	set_text(object, "text", alarm->text);
	set_text(object, "remedy", alarm_remedy(alarm, (char[ALARM_TEXT_SIZE]){ "" }));
	set_real(object, "age", (double)(reader->now - alarm->raised_at) / SECONDS(1));
	if (!chassis)
		return;
	set_device_id(object, "device", chassis);
	if (alarm->at.port) {
		set_hex(object, "guid", alarm->at.guid);
		set_count(object, "port", alarm->at.port);
	}
}

/* The caller frees the items. */
static struct alarm_list choose(const struct selection *of)
{
	const struct snapshot *snapshot = of->reader->snapshot;
	struct alarm_list chosen = { 0 };

	if (of->chassis)
		alarm_list_add_in(&chosen, snapshot, of->chassis, ANY_PORT);
	for (unsigned source = 0; !of->chassis && source <= AGENT_SOURCE; source++)
		alarm_list_add_view(&chosen, snapshot->views[source]);
	alarm_list_keep(&chosen, is_selected, of, compare_urgency);
	return chosen;
}

void describe_alarms(json_t *object, const struct reader *reader, const struct chassis *chassis)
{
	struct alarm_list chosen = choose(&(struct selection){ reader, chassis, "", "" });
	json_t *list = set_array(object, "alarms");

	set_count(object, "alarmCount", chosen.count);
	for (size_t i = 0; i < chosen.count && i < WORST_ALARMS; i++)
		describe_alarm(append_object(list), reader, chosen.items[i]);
	free(chosen.items);
}

json_t *status_alarms(const struct reader *reader, const struct http_request *request)
{
	const char *id = status_parameter(request, "device");
	struct selection of = { reader, id[0] ? status_chassis(reader, id) : NULL,
				status_parameter(request, "search"),
				status_parameter(request, "severity") };

	if (id[0] && !of.chassis)
		return NULL;

	struct alarm_list chosen = choose(&of);
	json_t *page = json_object();
	json_t *list = set_array(page, "alarms");
	size_t first = describe_page(page, request, chosen.count);

	set_text(page, "deviceName", of.chassis ? of.chassis->name : "");
	for (size_t i = first; i < chosen.count && i < first + ROWS_PER_PAGE; i++)
		describe_alarm(append_object(list), reader, chosen.items[i]);
	free(chosen.items);
	return page;
}
