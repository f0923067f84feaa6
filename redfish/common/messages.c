#include "redfish/common/messages.h"

#include <ctype.h>
#include <string.h>

#include "redfish/common/alarm_origin.h"
#include "util/text.h"

#define KEY_SIZE 64
#define TEMPLATE_SIZE 128
#define WITHDRAWN_KEY "AlarmWithdrawn"
#define WITHDRAWN_TEMPLATE "Alarm %1 was withdrawn: %2"

/* What an alarm is about, in the distinctions that DMTF's registries make. DMTF's messages for an
 * adapter's link are not used: they name a network device function, which ibmond does not serve. */
enum topic {
	TOPIC_OTHER,
	TOPIC_INTERSWITCH,
	TOPIC_UPSTREAM, /* as in PortType: a switch's port that faces a host */
	TOPIC_SUPPLY,
	TOPIC_FAN,
	TOPIC_SUPPLY_GROUP,
	TOPIC_FAN_GROUP,
	TOPIC_SENSOR,
};

/* Builds MessageArgs. Returns NULL if the alarm lacks a value that the message needs. */
typedef json_t *arguments_fn(const struct alarm *alarm);

static json_t *switch_port(const struct alarm *alarm)
{
	return json_pack("[o, o]", json_sprintf(GUID_FORMAT, alarm->at.guid),
			 json_sprintf("%u", alarm->at.port));
}

static json_t *with_number(json_t *arguments, double number)
{
	if (!arguments || !isfinite(number)) {
		json_decref(arguments);
		return NULL;
	}
	json_array_append_new(arguments, json_sprintf("%g", number));
	return arguments;
}

static json_t *flaps(const struct alarm *alarm)
{
	return with_number(with_number(switch_port(alarm), alarm->value),
			   alarm->window ? (double)alarm->window / MINUTES(1) : NAN);
}

static json_t *item(const struct alarm *alarm)
{
	return json_pack("[o]", json_sprintf("%s %s", alarm->at.name, alarm->item_name));
}

static json_t *reading(const struct alarm *alarm)
{
	return with_number(item(alarm), alarm->value);
}

/* Only if the value is above the limit. A sensor can also be in alarm because it is too cold, or
 * because its device says so. */
static json_t *excess(const struct alarm *alarm)
{
	return alarm->value > alarm->limit ? with_number(reading(alarm), alarm->limit) : NULL;
}

struct standard {
	const char *id;
	const char *template; /* the registry's exact text */
	arguments_fn *arguments;
};

#define FABRIC "Fabric.1.0."
#define POWER "Power.1.2."
#define ENVIRONMENTAL "Environmental.1.4."

/* clang-format off */
#define PORT_OK \
	{ FABRIC "PortOK", \
	  "Switch '%1' port '%2' has returned to a functional state.", switch_port }
#define SUPPLY_RESTORED { POWER "PowerSupplyRestored", "Power supply '%1' was restored.", item }
#define FAN_RESTORED { ENVIRONMENTAL "FanRestored", "Fan '%1' was restored.", item }

#define LINK_ROWS(topic, key, word) \
	{ ALARM_LINK_DOWN, topic, \
	  .raise = { FABRIC key "LinkDropped", \
		     "Switch '%1' " word " link has gone down on port '%2'.", switch_port }, \
	  .clear = { FABRIC key "LinkEstablished", \
		     "Switch '%1' " word " link is established on port '%2'.", switch_port } }, \
	{ ALARM_LINK_DEGRADED, topic, \
	  .raise = { FABRIC "Degraded" key "LinkEstablished", \
		     "Switch '%1' " word " link is established on port '%2', but is running in a " \
		     "degraded state.", switch_port }, \
	  .clear = PORT_OK }, \
	{ ALARM_LINK_FLAPPING, topic, \
	  .raise = { FABRIC key "LinkFlapDetected", \
		     "Switch '%1' " word " link on port '%2' was established and dropped %3 " \
		     "times in the last %4 minutes.", flaps } }

/* There is no row for clearing a critical state. DMTF's messages say whether the group is then OK
 * or still degraded, and that depends on another alarm. */
#define GROUP_ROWS(topic, key, words) \
	{ ALARM_REDUNDANCY_LOST, topic, \
	  .raise = { key "GroupWarning", words " group '%1' is in a warning state.", item }, \
	  .clear = { key "GroupNormal", words " group '%1' is operating normally.", item } }, \
	{ ALARM_INSUFFICIENT, topic, \
	  .raise = { key "GroupCritical", words " group '%1' is in a critical state.", item } }

static const struct {
	enum alarm_kind kind;
	enum topic topic;
	struct standard raise, clear;
} standards[] = {
	LINK_ROWS(TOPIC_INTERSWITCH, "Interswitch", "interswitch"),
	LINK_ROWS(TOPIC_UPSTREAM, "Upstream", "upstream"),
	GROUP_ROWS(TOPIC_SUPPLY_GROUP, POWER "PowerSupply", "Power supply"),
	GROUP_ROWS(TOPIC_FAN_GROUP, ENVIRONMENTAL "Fan", "Fan"),
	{ ALARM_SUPPLY_FAILED, TOPIC_SUPPLY,
	  .raise = { POWER "PowerSupplyFailed", "Power supply '%1' has failed.", item },
	  .clear = SUPPLY_RESTORED },
	{ ALARM_SUPPLY_UNPOWERED, TOPIC_SUPPLY,
	  .raise = { POWER "LossOfInputPower", "Loss of input power at '%1'.", item },
	  .clear = SUPPLY_RESTORED },
	{ ALARM_PART_REMOVED, TOPIC_SUPPLY,
	  .raise = { POWER "PowerSupplyRemoved", "Power supply '%1' was removed.", item },
	  .clear = { POWER "PowerSupplyInserted", "Power supply '%1' was inserted.", item } },
	{ ALARM_FAN_FAILED, TOPIC_FAN,
	  .raise = { ENVIRONMENTAL "FanFailed", "Fan '%1' has failed.", item },
	  .clear = FAN_RESTORED },
	{ ALARM_FAN_OUT_OF_RANGE, TOPIC_FAN,
	  .raise = { ENVIRONMENTAL "FanWarning", "Fan '%1' has a warning condition.", item },
	  .clear = FAN_RESTORED },
	{ ALARM_PART_REMOVED, TOPIC_FAN,
	  .raise = { ENVIRONMENTAL "FanRemoved", "Fan '%1' was removed.", item },
	  .clear = { ENVIRONMENTAL "FanInserted", "Fan '%1' was inserted.", item } },
	{ ALARM_TEMPERATURE_WARNING, TOPIC_SENSOR,
	  .raise = { ENVIRONMENTAL "TemperatureAboveUpperCautionThreshold",
		     "Temperature '%1' reading of %2 degrees (C) is above the %3 upper caution "
		     "threshold.", excess },
	  .clear = { ENVIRONMENTAL "TemperatureNormal",
		     "Temperature '%1' reading of %2 degrees (C) is within normal operating range.",
		     reading } },
	{ ALARM_TEMPERATURE_CRITICAL, TOPIC_SENSOR,
	  .raise = { ENVIRONMENTAL "TemperatureAboveUpperCriticalThreshold",
		     "Temperature '%1' reading of %2 degrees (C) is above the %3 upper critical "
		     "threshold.", excess } },
};
/* clang-format on */

static enum topic topic_of(const struct alarm *alarm)
{
	static const enum topic groups[GROUP_COUNT] = { TOPIC_SUPPLY_GROUP, TOPIC_FAN_GROUP };
	static const enum topic parts[PART_KIND_COUNT] = {
		[PART_SUPPLY] = TOPIC_SUPPLY,
		[PART_FAN] = TOPIC_FAN,
	};

	if (alarm->at.port && alarm->at.chip_kind > CHIP_ADAPTER && alarm->peer.chip_kind)
		return alarm->peer.chip_kind == CHIP_ADAPTER ? TOPIC_UPSTREAM : TOPIC_INTERSWITCH;
	if (item_group(alarm->item) != GROUP_COUNT)
		return groups[item_group(alarm->item)];
	return alarm->item >= FIRST_SENSOR_INDEX ? TOPIC_SENSOR
						 : parts[item_part_kind(alarm->item)];
}

static const struct standard *find_standard(const struct alarm *alarm, enum event_kind happened)
{
	enum topic topic = topic_of(alarm);

	for (size_t i = 0; happened != EVENT_WITHDRAWN && i < ARRAY_SIZE(standards); i++)
		if (standards[i].kind == alarm->kind && standards[i].topic == topic)
			return happened == EVENT_RAISED ? &standards[i].raise : &standards[i].clear;
	return NULL;
}

struct own_message {
	char key[KEY_SIZE];
	char template[TEMPLATE_SIZE];
};

/* The key of the event link_down is LinkDown. */
static struct own_message own_message(enum alarm_kind kind, enum event_kind happened)
{
	if (happened == EVENT_WITHDRAWN)
		return (struct own_message){ WITHDRAWN_KEY, WITHDRAWN_TEMPLATE };

	const struct alarm_desc *desc = &alarm_descs[kind];
	const char *name = happened == EVENT_RAISED ? desc->name : desc->clear_name;
	struct own_message own = { 0 };

	for (size_t from = 0, to = 0; name[from] && to < KEY_SIZE - 1; from++)
		if (name[from] != '_')
			own.key[to++] = from && name[from - 1] != '_'
						? name[from]
						: toupper((unsigned char)name[from]);
	text_format(own.template, sizeof(own.template), "Alarm %s was %s: %%1", desc->name,
		    happened == EVENT_RAISED ? "raised" : "cleared");
	return own;
}

/* In one pass, so that a "%2" in a device's name stays as it is. */
static json_t *expand(const char *template, const json_t *arguments)
{
	json_t *text = json_string("");

	while (*template) {
		int length = (int)strcspn(template, "%");
		bool has_mark = template[length];
		const json_t *argument =
			has_mark ? json_array_get(arguments, template[length + 1] - '1') : NULL;
		json_t *longer = json_sprintf("%s%.*s%s", json_string_value(text), length, template,
					      argument ? json_string_value(argument) : "");

		json_decref(text);
		text = longer;
		template += length + (has_mark ? strlen("%1") : 0);
	}
	return text;
}

static void put_text(json_t *object, json_t *id, const char *template, json_t *arguments)
{
	put(object, "MessageId", id);
	put(object, "Message", expand(template, arguments));
	put(object, "MessageArgs", arguments);
}

void put_message(json_t *object, const struct alarm *alarm, enum event_kind happened)
{
	const struct standard *standard = find_standard(alarm, happened);
	const struct alarm_desc *desc = &alarm_descs[alarm->kind];
	json_t *arguments = standard && standard->id ? standard->arguments(alarm) : NULL;
	enum health severity = happened == EVENT_RAISED ? alarm->severity : HEALTH_OK;

	if (arguments) {
		put_text(object, json_string(standard->id), standard->template, arguments);
	} else {
		struct own_message own = own_message(alarm->kind, happened);

		put_text(object, json_sprintf(REGISTRY_NAME ".%s", own.key), own.template,
			 json_pack("[s*, s]", happened == EVENT_WITHDRAWN ? desc->name : NULL,
				   alarm->text));
	}
	put(object, "Severity", json_string(health_names[health_worse(severity, HEALTH_OK)]));
	if (happened == EVENT_RAISED)
		put(object, "Resolution",
		    json_string(alarm_remedy(alarm, (char[ALARM_TEXT_SIZE]){ "" })));
}

static json_t *define(json_t *messages, enum alarm_kind kind, enum event_kind happened)
{
	static const char *const descriptions[] = {
		[EVENT_RAISED] =
			"An alarm has begun. An entry's own severity may differ from this.",
		[EVENT_CLEARED] = "The fault behind an alarm has ended.",
		[EVENT_WITHDRAWN] = "An alarm no longer applies, though nothing has recovered.",
	};
	const struct alarm_desc *desc = &alarm_descs[kind];
	struct own_message own = own_message(kind, happened);
	bool is_raise = happened == EVENT_RAISED;
	bool names_kind = happened == EVENT_WITHDRAWN;
	json_t *severity = json_string(health_names[is_raise ? desc->severity : HEALTH_OK]);
	json_t *message =
		json_pack("{s:s, s:s, s:O, s:o}", "Description", descriptions[happened], "Message",
			  own.template, "MessageSeverity", severity, "Severity", severity);

	put(message, "NumberOfArgs", json_integer(1 + names_kind));
	put(message, "ParamTypes", json_pack("[s*, s]", names_kind ? "string" : NULL, "string"));
	put(message, "ArgDescriptions",
	    json_pack("[s*, s]", names_kind ? "The kind of alarm." : NULL,
		      "What happened, and where."));
	put(message, "Resolution", json_string(is_raise ? desc->remedy : "None."));
	put(messages, own.key, message);
	return message;
}

json_t *own_messages(void)
{
	json_t *messages = json_object();

	for (enum alarm_kind kind = 0; kind < ALARM_KIND_COUNT; kind++) {
		struct own_message raise = own_message(kind, EVENT_RAISED);

		define(messages, kind, EVENT_RAISED);
		put_path(define(messages, kind, EVENT_CLEARED), "ClearingLogic/ClearsMessage",
			 json_pack("[s]", raise.key));
	}
	define(messages, 0, EVENT_WITHDRAWN); /* one for all kinds */
	return messages;
}
