#include "agent/config/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

#include "history/history.h"
#include "util/alloc.h"
#include "util/text.h"
#include "util/files/textfile.h"

/* clang-format off */
static const struct choice flags[] = {
	{ "yes", 1 }, { "true", 1 }, { "on", 1 }, { "1", 1 },
	{ "no", 0 }, { "false", 0 }, { "off", 0 }, { "0", 0 }, { 0 },
};
static const struct choice log_targets[] = {
	{ "syslog", LOG_TO_SYSLOG }, { "stderr", LOG_TO_STDERR }, { 0 },
};
static const struct choice log_levels[] = {
	{ "error", LOG_ERR }, { "warning", LOG_WARNING }, { "notice", LOG_NOTICE },
	{ "info", LOG_INFO }, { "debug", LOG_DEBUG }, { 0 },
};
static const struct choice facilities[] = {
	{ "daemon", LOG_DAEMON }, { "user", LOG_USER },
	{ "local0", LOG_LOCAL0 }, { "local1", LOG_LOCAL1 }, { "local2", LOG_LOCAL2 },
	{ "local3", LOG_LOCAL3 }, { "local4", LOG_LOCAL4 }, { "local5", LOG_LOCAL5 },
	{ "local6", LOG_LOCAL6 }, { "local7", LOG_LOCAL7 }, { 0 },
};
static const struct choice digests[] = {
	{ "SHA-224", 0 }, { "SHA-256", 0 }, { "SHA-384", 0 }, { "SHA-512", 0 }, { 0 },
};
/* Older management modules have nothing better than SHA-1. */
static const struct choice client_digests[] = {
	{ "SHA", 0 }, { "SHA-224", 0 }, { "SHA-256", 0 }, { "SHA-384", 0 }, { "SHA-512", 0 }, { 0 },
};
static const struct choice power_modes[] = {
	{ "combined", POWER_COMBINED }, { "N+N", POWER_N_PLUS_N }, { 0 },
};
static const struct choice severities[] = {
	{ "off", SEVERITY_OFF }, { "notice", HEALTH_OK }, { "warning", HEALTH_WARNING },
	{ "critical", HEALTH_CRITICAL }, { 0 },
};
static const struct choice ciphers[] = { { "AES", 0 }, { "AES-192", 0 }, { "AES-256", 0 }, { 0 } };
static const struct choice time_units[] = {
	{ "ms", 1 }, { "s", SECONDS(1) }, { "m", MINUTES(1) }, { "h", HOURS(1) }, { "d", DAYS(1) },
	{ 0 },
};
static const struct choice size_units[] = {
	{ "M", 20 }, { "MB", 20 }, { "MiB", 20 }, { "G", 30 }, { "GB", 30 }, { "GiB", 30 }, { 0 },
};

#define KEY(key, value, member, ...) \
	{ .name = (key), .kind = VALUE_##value, .offset = offsetof(SECTION, member), \
	  .fallback = __VA_ARGS__ }
#define RANGE(low, high) .least = (low), .most = (high)
#define PACE RANGE(10, DAYS(1))

#define SECTION struct agent_config
static const struct key agent_keys[] = {
	KEY("state_dir", PATH, state_dir, "/var/lib/ibmond"),
	KEY("log", CHOICE, log, "syslog", .choices = log_targets),
	KEY("log_level", CHOICE, log_level, "info", .choices = log_levels),
	KEY("syslog_facility", CHOICE, syslog_facility, "daemon", .choices = facilities),
	KEY("syslog_socket", PATH, syslog_socket, "/dev/log"),
	KEY("forget_after", DURATION, forget_after, "30d", RANGE(0, DAYS(3650))),
	KEY("notify", FLAG, notify, "yes"),
};
#undef SECTION

#define EXPECTATION_KEYS \
	KEY("expect_ports", NUMBER, expected.ports, NULL, RANGE(1, 1024)), \
	KEY("expect_rate", NUMBER, expected.rate, NULL, RANGE(1, 10000))

#define SECTION struct host_config
static const struct key host_keys[] = {
	KEY("enabled", FLAG, enabled, "yes"),
	KEY("sysfs_root", PATH, settings.sysfs_root, "/sys"),
	KEY("interval", DURATION, settings.interval, "5s", PACE),
	KEY("exclude", TEXT, settings.exclude, NULL),
	KEY("health_interval", DURATION, settings.inspection.health_interval, "30s", PACE),
	KEY("cable_interval", DURATION, settings.inspection.cable_interval, "5m", PACE),
	KEY("registers", FLAG, settings.inspection.enabled, "yes"),
	KEY("ipathfs", PATH, settings.ipathfs, "/ipathfs"),
	EXPECTATION_KEYS,
};
#undef SECTION

#define SECTION struct host_group
static const struct key hosts_keys[] = {
	KEY("match", TEXT, match, NULL),
	EXPECTATION_KEYS,
};
#undef SECTION

#define SECTION struct fabric_config
static const struct key fabric_keys[] = {
	KEY("enabled", FLAG, enabled, NULL),
	KEY("ibdiagnet", PATH, ibdiagnet.path, NULL),
	KEY("max_age", DURATION, ibdiagnet.max_age, NULL, RANGE(SECONDS(1), DAYS(3650))),
	KEY("device", TEXT, settings.channel.device, NULL),
	KEY("port", NUMBER, settings.channel.port, NULL, RANGE(1, MAX_PORTS)),
	KEY("pkey", NUMBER, settings.channel.pkey, "0xffff", RANGE(1, 0xffff)),
	KEY("key_dir", PATH, settings.key_dir, "/var/cache/opensm"),
	KEY("node_name_map", PATH, node_name_map, NULL),
	KEY("expected_topology", PATH, expected_topology, NULL),
	KEY("interval", DURATION, settings.interval, "10s", PACE),
	KEY("uncabled_interval", DURATION, settings.uncabled_interval, NULL, PACE),
	KEY("detail_interval", DURATION, settings.detail_interval, "5m", PACE),
	KEY("discovery_interval", DURATION, settings.discovery_interval, "5m", PACE),
	KEY("health_interval", DURATION, settings.inspection.health_interval, "30s", PACE),
	KEY("cable_interval", DURATION, settings.inspection.cable_interval, "5m", PACE),
	KEY("registers", FLAG, settings.inspection.enabled, "yes"),
	KEY("cable_watts", WATTS, cable_watts, NULL),
	KEY("clear_counters", FLAG, settings.engine.may_clear, "no"),
	KEY("timeout", DURATION, settings.engine.timeout, "200ms", RANGE(1, SECONDS(10))),
	KEY("retries", NUMBER, settings.engine.retries, "3", RANGE(0, 10)),
	KEY("smp_window", NUMBER, settings.engine.smp_window, "4", RANGE(1, 64)),
	KEY("mad_window", NUMBER, settings.engine.gmp_window, "64", RANGE(1, MAX_WINDOW)),
	KEY("destination_window", NUMBER, settings.engine.destination_window, "2", RANGE(1, 64)),
	KEY("max_mad_rate", NUMBER, settings.engine.max_rate, "0", RANGE(0, 1000000)),
};
#undef SECTION

#define SECTION struct chassis_config
#define PROFILE_KEYS \
	KEY("supplies", NUMBER, profile.supplies, NULL, RANGE(1, 64)), \
	KEY("supplies_needed", NUMBER, profile.supplies_needed, NULL, RANGE(1, 64)), \
	KEY("supply_watts", NUMBER, profile.supply_watts, NULL, RANGE(1, 100000)), \
	KEY("power_mode", CHOICE, profile.power_mode, NULL, .choices = power_modes), \
	KEY("fans", NUMBER, profile.fans, NULL, RANGE(1, 255)), \
	KEY("fans_needed", NUMBER, profile.fans_needed, NULL, RANGE(1, 255)), \
	KEY("chip_warning", NUMBER, profile.chip_warning, NULL, RANGE(1, 200)), \
	KEY("chip_critical", NUMBER, profile.chip_critical, NULL, RANGE(1, 200)), \
	KEY("chip_shutdown", NUMBER, profile.chip_shutdown, NULL, RANGE(1, 200)), \
	KEY("ambient_limit", NUMBER, profile.ambient_limit, NULL, RANGE(1, 200)), \
	KEY("cable_watts", WATTS, profile.cable_watts, NULL), \
	KEY("front_ports", NUMBER, profile.front_ports, NULL, RANGE(1, MAX_PORTS)), \
	KEY("downlinks", PORTS, profile.downlinks, NULL), \
	KEY("uplinks", PORTS, profile.uplinks, NULL)
#define NAMED_TABLE_KEYS(word, id) \
	KEY(word "_name_column", TEXT, management.named[id].keys[NAMED_NAME_COLUMN], NULL), \
	KEY(word "_state_column", TEXT, management.named[id].keys[NAMED_STATE_COLUMN], NULL), \
	KEY(word "_states", TEXT, management.named[id].keys[NAMED_STATES], NULL), \
	KEY(word "_value_column", TEXT, management.named[id].keys[NAMED_VALUE_COLUMN], NULL), \
	KEY(word "_scale", AMOUNT, management.named[id].scale, NULL), \
	KEY(word "_type_column", TEXT, management.named[id].keys[NAMED_TYPE_COLUMN], NULL), \
	KEY(word "_type", TEXT, management.named[id].keys[NAMED_TYPE], NULL)
static const struct key model_keys[] = {
	KEY("match", TEXT, profile.match, NULL),
	PROFILE_KEYS,
	NAMED_TABLE_KEYS("supply", NAMED_SUPPLIES),
	NAMED_TABLE_KEYS("fan", NAMED_FANS),
	NAMED_TABLE_KEYS("temperature", NAMED_TEMPERATURES),
};
static const struct key chassis_keys[] = {
	KEY("guid", GUID, profile.guid, NULL),
	KEY("model", TEXT, profile.model, NULL),
	KEY("location", PHRASE, profile.location, NULL, RANGE(1, 255)),
	KEY("contact", PHRASE, profile.contact, NULL, RANGE(1, 255)),
	KEY("address", TEXT, management.address, NULL),
	KEY("community", PHRASE, management.community, NULL, RANGE(1, 100)),
	KEY("user", PHRASE, management.user, NULL, RANGE(1, 32)),
	KEY("auth", WORD, management.auth, "SHA-256", .choices = client_digests),
	KEY("auth_password", PHRASE, management.auth_password, NULL, RANGE(8, 255)),
	KEY("privacy", WORD, management.privacy, "AES", .choices = ciphers),
	KEY("privacy_password", PHRASE, management.privacy_password, NULL, RANGE(8, 255)),
	KEY("interval", DURATION, management.interval, "30s", PACE),
	KEY("timeout", DURATION, management.timeout, "2s", RANGE(10, MINUTES(1))),
	PROFILE_KEYS,
};
#undef SECTION

#define SECTION struct snmp_config
static const struct key snmp_keys[] = {
	KEY("enabled", FLAG, enabled, NULL),
	KEY("agentx", TEXT, settings.agentx, NULL),
	KEY("listen", TEXT, settings.listen, NULL),
	KEY("community", PHRASE, settings.community, NULL, RANGE(1, 100)),
	KEY("contact", PHRASE, settings.contact, NULL, RANGE(1, 255)),
	KEY("location", PHRASE, settings.location, NULL, RANGE(1, 255)),
};
#undef SECTION

#define SECTION struct snmp_user
static const struct key snmp_user_keys[] = {
	KEY("auth", WORD, auth, "SHA-256", .choices = digests),
	KEY("auth_password", PHRASE, auth_password, NULL, RANGE(8, 255)),
	KEY("privacy", WORD, privacy, "AES", .choices = ciphers),
	KEY("privacy_password", PHRASE, privacy_password, NULL, RANGE(8, 255)),
};
#undef SECTION

#define SECTION struct snmp_receiver
static const struct key snmp_trap_keys[] = {
	KEY("address", TEXT, address, NULL),
	KEY("community", PHRASE, community, NULL, RANGE(1, 100)),
	KEY("user", PHRASE, user.name, NULL, RANGE(1, 32)),
	KEY("auth", WORD, user.auth, "SHA-256", .choices = digests),
	KEY("auth_password", PHRASE, user.auth_password, NULL, RANGE(8, 255)),
	KEY("privacy", WORD, user.privacy, "AES", .choices = ciphers),
	KEY("privacy_password", PHRASE, user.privacy_password, NULL, RANGE(8, 255)),
	KEY("inform", FLAG, inform, "no"),
};
#undef SECTION

#define SECTION struct alarm_override
static const struct key alarm_keys[] = {
	KEY("kinds", TEXT, kinds, NULL),
	KEY("devices", TEXT, devices, NULL),
	KEY("ports", PORTS, ports, NULL),
	KEY("counters", TEXT, counters, NULL),
	KEY("severity", CHOICE, policy.severity, NULL, .choices = severities),
	KEY("threshold", AMOUNT, policy.threshold, NULL),
	KEY("window", DURATION, policy.window, NULL, RANGE(10, DAYS(366))),
	KEY("hold", DURATION, policy.hold, NULL, RANGE(0, DAYS(366))),
};
#undef SECTION

#define SECTION struct redfish_config
static const struct key redfish_keys[] = {
	KEY("enabled", FLAG, enabled, NULL),
	KEY("listen", TEXT, settings.listen, NULL),
	KEY("socket", PATH, settings.socket, NULL),
	KEY("users_file", PATH, settings.users_file, NULL),
	KEY("certificate", PATH, settings.certificate, NULL),
	KEY("private_key", PATH, settings.private_key, NULL),
	KEY("metrics", FLAG, web.metrics, "yes"),
	KEY("status_page", FLAG, web.status_page, "yes"),
	KEY("event_destinations", TEXT, event_destinations, NULL),
	KEY("event_ca_file", PATH, events.ca_file, NULL),
	KEY("event_retries", NUMBER, events.retries, "10", RANGE(0, 100000)),
	KEY("event_retry_interval", DURATION, events.retry_interval, "30s", PACE),
};
#undef SECTION

#define SECTION struct history_config
static const struct key history_keys[] = {
	KEY("enabled", FLAG, enabled, NULL),
	KEY("max_size", SIZE, max_size, "1G", RANGE(HISTORY_LEAST_SIZE, (int64_t)1 << 40)),
};
#undef SECTION
/* clang-format on */

_Static_assert(ARRAY_SIZE(model_keys) <= MAX_SECTION_KEYS, "the largest section must fit");

#define KEYS(keys) keys, ARRAY_SIZE(keys)

const struct section_desc section_descs[SECTION_KIND_COUNT] = {
	[SECTION_AGENT] = { "agent", UNNAMED, 1, KEYS(agent_keys) },
	[SECTION_HOST] = { "host", UNNAMED, 1, KEYS(host_keys) },
	[SECTION_FABRIC] = { "fabric", MAY_BE_NAMED, MAX_FABRICS, KEYS(fabric_keys) },
	[SECTION_CHASSIS] = { "chassis", NAMED, MAX_CHASSIS_SECTIONS, KEYS(chassis_keys) },
	[SECTION_MODEL] = { "model", NAMED, MAX_CHASSIS_SECTIONS, KEYS(model_keys) },
	[SECTION_ALARM] = { "alarm", NAMED, MAX_ALARM_SECTIONS, KEYS(alarm_keys) },
	[SECTION_SNMP_TRAP] = { "snmp-trap", NAMED, SNMP_MAX_RECEIVERS, KEYS(snmp_trap_keys) },
	[SECTION_SNMP] = { "snmp", UNNAMED, 1, KEYS(snmp_keys) },
	[SECTION_SNMP_USER] = { "snmp-user", NAMED, SNMP_MAX_USERS, KEYS(snmp_user_keys) },
	[SECTION_REDFISH] = { "redfish", UNNAMED, 1, KEYS(redfish_keys) },
	[SECTION_HOSTS] = { "hosts", NAMED, MAX_HOSTS_SECTIONS, KEYS(hosts_keys) },
	[SECTION_HISTORY] = { "history", UNNAMED, 1, KEYS(history_keys) },
};

const struct key *key_nearest(enum section_kind kind, const char *name)
{
	const struct section_desc *desc = &section_descs[kind];
	const struct key *nearest = desc->keys;

	for (const struct key *key = desc->keys; key < desc->keys + desc->key_count; key++)
		if (!strcasecmp(name, key->name))
			return key;
	for (const struct key *key = nearest + 1; key < desc->keys + desc->key_count; key++)
		if (text_distance(name, key->name) < text_distance(name, nearest->name))
			nearest = key;
	return nearest;
}

char *config_keep(struct config *config, char *text)
{
	*ARRAY_APPEND(config->strings, config->string_count) = text;
	return text;
}

static const struct choice *find_choice(const struct choice *choices, const char *text)
{
	for (; choices->word; choices++)
		if (!strcasecmp(choices->word, text))
			return choices;
	return NULL;
}

static int store_choice(const struct key *key, const char *text, void *value, struct error *error)
{
	const struct choice *choice =
		find_choice(key->kind == VALUE_FLAG ? flags : key->choices, text);

	if (!choice && key->kind == VALUE_FLAG)
		return error_set(error, "\"%s\" is neither yes nor no", text);
	if (!choice) {
		error_format(error, "\"%s\" is not one of %s", text, key->choices[0].word);
		for (choice = key->choices + 1; choice->word; choice++)
			error_format(error, "%s, %s", error->text, choice->word);
		return -1;
	}
	if (key->kind == VALUE_FLAG)
		*(bool *)value = choice->value;
	else if (key->kind == VALUE_CHOICE)
		*(unsigned *)value = choice->value;
	else
		*(const char **)value = choice->word;
	return 0;
}

static int store_number(const struct key *key, const char *text, unsigned *value,
			struct error *error)
{
	uint64_t number;

	if (!text_to_u64(text, 0, &number) || number < (uint64_t)key->least ||
	    number > (uint64_t)key->most)
		return error_set(error, "\"%s\" is not a whole number from %" PRId64 " to %" PRId64,
				 text, key->least, key->most);
	*value = number;
	return 0;
}

static int store_duration(const struct key *key, const char *text, msec_t *value,
			  struct error *error)
{
	const char *unit_text = text + strspn(text, "0123456789.");
	char *end;
	double number = strtod(text, &end);

	if (end == text || end != unit_text)
		return error_set(error, "\"%s\" is not a duration such as 500ms, 10s, 5m or 1h",
				 text);

	const struct choice *unit = find_choice(time_units, unit_text + strspn(unit_text, " \t"));

	if (!unit && (*unit_text || number != 0))
		return error_set(error, "\"%s\" needs one unit out of ms, s, m, h and d, as in 10s",
				 text);

	double duration = unit ? number * unit->value : 0;
	char least[DURATION_TEXT_SIZE];
	char most[DURATION_TEXT_SIZE];

	if (duration < (double)key->least || duration > (double)key->most)
		return error_set(error, "\"%s\" is not between %s and %s", text,
				 duration_format(key->least, least),
				 duration_format(key->most, most));
	/* Round up: a tiny duration must not become 0, which can mean "for ever". */
	*value = (msec_t)(duration + 0.999);
	return 0;
}

static int store_size(const struct key *key, const char *text, int64_t *value, struct error *error)
{
	const char *unit_text = text + strspn(text, "0123456789.");
	const struct choice *unit = find_choice(size_units, unit_text + strspn(unit_text, " \t"));
	char *end;
	double size = ldexp(strtod(text, &end), unit ? (int)unit->value : 0);

	if (!unit || end != unit_text || size < (double)key->least || size > (double)key->most)
		return error_set(error,
				 "\"%s\" is not a size from %" PRId64 "M to %" PRId64
				 "G, such as 500M or 2G",
				 text, key->least >> 20, key->most >> 30);
	*value = (int64_t)size;
	return 0;
}

static int store_watts(const char *text, float *value, struct error *error)
{
	char *end;

	*value = strtof(text, &end);
	end += strspn(end, " ");
	if (!(*value > 0 && *value <= 100) || (*end && strcasecmp(end, "W") != 0))
		return error_set(error, "\"%s\" is not a number of watts up to 100, such as 3.5",
				 text);
	return 0;
}

static int store_amount(const char *text, double *value, struct error *error)
{
	char *end;

	*value = strtod(text, &end);
	if (*end || !(*value > 0 && *value < 1e30))
		return error_set(error, "\"%s\" is not a number above 0, such as 20 or 1e-12",
				 text);
	return 0;
}

/* "1-16, 20" */
static int store_ports(const char *text, struct port_set *ports, struct error *error)
{
	for (const char *next = text; *next; next += strspn(next, ", ")) {
		char *end;
		unsigned long first = strtoul(next, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (!first || last < first || last > MAX_PORTS)
			return error_set(
				error,
				"\"%s\" is not a list of ports such as 1-16, 20; the limit is %d",
				text, MAX_PORTS);
		while (first <= last)
			port_set_add(ports, first++);
		next = end;
	}
	return 0;
}

static char *resolve_path(const char *path, const char *config_path)
{
	const char *slash = config_path ? strrchr(config_path, '/') : NULL;

	if (path[0] == '/' || !slash)
		return xstrdup(path);
	return xasprintf("%.*s/%s", (int)(slash - config_path), config_path, path);
}

int key_store(const struct key *key, const char *text, const char *config_path, void *section,
	      struct config *config, struct error *error)
{
	void *value = (char *)section + key->offset;
	int64_t length = (int64_t)strlen(text);

	switch (key->kind) {
	case VALUE_FLAG:
	case VALUE_CHOICE:
	case VALUE_WORD:
		return store_choice(key, text, value, error);
	case VALUE_NUMBER:
		return store_number(key, text, value, error);
	case VALUE_DURATION:
		return store_duration(key, text, value, error);
	case VALUE_SIZE:
		return store_size(key, text, value, error);
	case VALUE_GUID:
		return text_to_guid(text, value)
			       ? 0
			       : error_set(error, "\"%s\" is not a GUID such as 0x0002c90300a00020",
					   text);
	case VALUE_WATTS:
		return store_watts(text, value, error);
	case VALUE_AMOUNT:
		return store_amount(text, value, error);
	case VALUE_PORTS:
		return store_ports(text, value, error);
	case VALUE_PATH:
		*(char **)value = config_keep(config, resolve_path(text, config_path));
		return 0;
	case VALUE_PHRASE:
		if (length < key->least || length > key->most)
			return error_set(error, "must be %" PRId64 " to %" PRId64 " bytes long",
					 key->least, key->most);
		break;
	case VALUE_TEXT:
		/* Even in quotes: in a list, a no-break space would become part of a name. */
		if (textfile_oddity(text, ODD_SPACE))
			return error_set(error, "%s", textfile_oddity(text, ODD_SPACE));
		break;
	}
	*(char **)value = config_keep(config, xstrdup(text));
	return 0;
}
