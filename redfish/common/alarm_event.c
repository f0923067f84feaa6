#include "redfish/common/alarm_event.h"

#include <string.h>

#include "redfish/common/messages.h"
#include "util/host_name.h"

static const char *const transitions[] = {
	[EVENT_RAISED] = "Raised",
	[EVENT_CLEARED] = "Cleared",
	[EVENT_WITHDRAWN] = "Withdrawn",
};

static const struct oem_property place_properties[] = {
	{ OEM(TEXT, "Name", "The name of the device or the chassis.") },
	{ OEM(GUID, "GUID", "Its GUID.") },
	{ OEM(INTEGER, "PortNumber", "The number of its port.") },
	{ OEM(TEXT, "PortName", "The name of that port on its faceplate.") },
	{ OEM(TEXT, "SNMPContext", "The SNMP context that serves it.") },
};

static const struct oem_type oem_place = { OEM_TYPE("Place", place_properties) };

static const struct oem_property alarm_properties[] = {
	{ OEM(TEXT, "AlarmId", "16 hex digits, the same in syslog and in SNMP.") },
	{ OEM(TEXT, "Alarm", "The kind of alarm, such as link_down.") },
	{ OEM(TEXT, "Event", "What happened, such as link_down, link_up or alarm_withdrawn.") },
	{ OEM(TEXT, "Transition", "The same for any kind."), OEM_CHOICES(transitions) },
	{ OEM(TEXT, "Text", "What happened and where, as syslog has it.") },
	{ OEM(BOOLEAN, "Silenced", "Whether a silence keeps it from being announced.") },
	{ OEM(TIME, "RaisedTime", "When the alarm began.") },
	{ OEM(TEXT, "Source", "The subnet that raised it, or host, or ibmond.") },
	{ OEM(OBJECT, "Place", "Where it is."), .type = &oem_place },
	{ OEM(OBJECT, "Peer", "The other end of the link concerned."), .type = &oem_place },
	{ OEM(TEXT, "Host", "The host whose adapter is at either end.") },
	{ OEM(TEXT, "Item", "The part, sensor, redundancy group or counter concerned.") },
	{ OEM(READING, "Value", "What was measured, in the unit that Text gives.") },
	{ OEM(READING, "Limit", "What it was compared with.") },
	{ OEM(NUMBER, "WindowSeconds", "The time over which Value was counted.") },
};

const struct oem_type oem_alarm = { OEM_TYPE("Alarm", alarm_properties) };

static json_t *place_object(const struct alarm_place *place)
{
	if (!place->name[0])
		return json_null();

	json_t *object = oem_object(&oem_place);

	oem_set(object, "Name", json_text(place->name));
	oem_set(object, "GUID", value_guid(place->guid));
	oem_set(object, "PortNumber", value_positive(place->port));
	oem_set(object, "PortName", json_text(place->port_name));
	oem_set(object, "SNMPContext", json_text(place->context));
	return object;
}

/* Not rounded to fixed decimal places, which would turn every bit error rate into 0. */
static json_t *measurement(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

static json_t *host_of(const struct alarm *alarm)
{
	const struct alarm_place *place =
		alarm->at.chip_kind == CHIP_ADAPTER ? &alarm->at : &alarm->peer;

	if (place->chip_kind != CHIP_ADAPTER || !place->name[0] || is_factory_name(place->name))
		return json_null();
	return json_stringn(place->name, strcspn(place->name, " "));
}

struct event alarm_as_event(const struct alarm *alarm)
{
	return (struct event){ .at = alarm->raised_at, .kind = EVENT_RAISED, .alarm = *alarm };
}

void put_event(json_t *object, const struct event *event)
{
	const struct alarm *alarm = &event->alarm;

	put_message(object, alarm, event->kind);

	json_t *oem = oem_attach(object, &oem_alarm);

	oem_set(oem, "AlarmId", json_sprintf(ALARM_ID_FORMAT, alarm->id));
	oem_set(oem, "Alarm", json_string(alarm_descs[alarm->kind].name));
	oem_set(oem, "Event", json_string(event_name(event)));
	oem_set(oem, "Transition", json_string(transitions[event->kind]));
	oem_set(oem, "Text", json_text(alarm->text));
	oem_set(oem, "Silenced", json_boolean(alarm->silenced));
	oem_set(oem, "RaisedTime", value_time(alarm->raised_at));
	oem_set(oem, "Source", json_text(alarm->source));
	oem_set(oem, "Place", place_object(&alarm->at));
	oem_set(oem, "Peer", place_object(&alarm->peer));
	oem_set(oem, "Host", host_of(alarm));
	oem_set(oem, "Item", json_text(alarm->item_name));
	oem_set(oem, "Value", measurement(alarm->value));
	oem_set(oem, "Limit", measurement(alarm->limit));
	if (alarm->window)
		oem_set(oem, "WindowSeconds", value_decimal((double)alarm->window / SECONDS(1)));
}
