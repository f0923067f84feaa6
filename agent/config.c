/* Reads sections and keys into a config, and checks what no single key can tell. */
#include "agent/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/config_keys.h"
#include "agent/ini.h"
#include "agent/namemap.h"
#include "agent/wiring.h"
#include "model/counter.h"
#include "util/hostlist.h"
#include "util/shared.h"
#include "util/text.h"

#define DEFAULT_AGENTX "/var/agentx/master"
#define DEFAULT_REDFISH_LISTEN "127.0.0.1:8443"
#define SWEEPS_PER_UNCABLED_READING 6
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

struct section {
	enum section_kind kind;
	char name[ID_SIZE]; /* after the colon, or "" */
	void *values;
	unsigned line; /* of its header; 0 if the file has none */
	unsigned key_lines[MAX_SECTION_KEYS];
};

struct parser {
	const char *path;
	struct config *config;
	struct section *sections;
	size_t section_count;
	struct section *current;
};

static void *claim_values(struct config *config, enum section_kind kind, const char *name)
{
	struct snmp_settings *snmp = &config->snmp.settings;

	switch (kind) {
	case SECTION_AGENT:
		return &config->agent;
	case SECTION_HOST:
		return &config->host;
	case SECTION_SNMP:
		return &config->snmp;
	case SECTION_REDFISH:
		return &config->redfish;
	case SECTION_FABRIC:
		text_copy(config->fabrics[config->fabric_count].name, ID_SIZE,
			  *name ? name : DEFAULT_FABRIC_NAME);
		/* Naming a subnet is asking for it. */
		config->fabrics[config->fabric_count].enabled = *name;
		return &config->fabrics[config->fabric_count++];
	case SECTION_CHASSIS:
	case SECTION_MODEL:
		return *ARRAY_APPEND(config->chassis, config->chassis_count) =
			       xcalloc(1, sizeof(struct chassis_config));
	case SECTION_SNMP_USER:
		snmp->users[snmp->user_count].name = config_keep(config, xstrdup(name));
		return &snmp->users[snmp->user_count++];
	case SECTION_SNMP_TRAP:
		snmp->receivers[snmp->receiver_count].name = config_keep(config, xstrdup(name));
		return &snmp->receivers[snmp->receiver_count++];
	case SECTION_ALARM:
		config->overrides[config->override_count].policy.hold = -1;
		return &config->overrides[config->override_count++];
	case SECTION_KIND_COUNT:
		break;
	}
	return NULL;
}

/* Finds a section, or adds it with its defaults. NULL if there is no room. */
static struct section *open_section(struct parser *parser, enum section_kind kind, const char *name)
{
	const struct section_desc *desc = &section_descs[kind];
	unsigned of_its_kind = 0;
	struct error unused;

	for (size_t i = 0; i < parser->section_count; i++) {
		if (parser->sections[i].kind == kind && !strcmp(parser->sections[i].name, name))
			return &parser->sections[i];
		of_its_kind += parser->sections[i].kind == kind;
	}
	if (of_its_kind == desc->most)
		return NULL;

	struct section *section = ARRAY_APPEND(parser->sections, parser->section_count);
	void *values = claim_values(parser->config, kind, name);

	section->kind = kind;
	section->values = values;
	text_copy(section->name, sizeof(section->name), name);
	for (const struct key *key = desc->keys; key < desc->keys + desc->key_count; key++)
		if (key->fallback)
			key_store(key, key->fallback, NULL, values, parser->config, &unused);
	return section;
}

static int on_section(void *context, char *header, unsigned line, struct error *error)
{
	struct parser *parser = context;
	const char *word = text_trim(strsep(&header, ":"));
	const char *name = header ? text_trim(header) : "";
	enum section_kind kind = 0;

	for (enum section_kind other = 1; other < SECTION_KIND_COUNT; other++)
		if (text_distance(word, section_descs[other].name) <
		    text_distance(word, section_descs[kind].name))
			kind = other;

	const char *known = section_descs[kind].name;

	if (strcasecmp(word, known) != 0)
		return error_set(error, "unknown section [%s]; did you mean [%s]?", word, known);
	if (header && section_descs[kind].naming == UNNAMED)
		return error_set(error, "[%s] takes no name", known);
	/* It goes into URIs and log fields as it is. */
	if ((header || section_descs[kind].naming == NAMED) &&
	    (!*name || *name == '.' || name[strspn(name, NAME_CHARACTERS)] ||
	     strlen(name) >= ID_SIZE))
		return error_set(
			error,
			"[%s:NAME] needs a name of 1 to 32 letters, digits, '_', '-' and '.'",
			known);
	parser->current = open_section(parser, kind, name);
	if (!parser->current)
		return error_set(error, "too many [%s] sections: the limit is %u", known,
				 section_descs[kind].most);
	if (!parser->current->line)
		parser->current->line = line;
	return 0;
}

static const struct key *nearest_key(enum section_kind kind, const char *name)
{
	const struct section_desc *desc = &section_descs[kind];
	const struct key *nearest = desc->keys;

	for (const struct key *key = nearest + 1; key < desc->keys + desc->key_count; key++)
		if (text_distance(name, key->name) < text_distance(name, nearest->name))
			nearest = key;
	return nearest;
}

static int refuse_key(const struct section *section, const char *name, struct error *error)
{
	if (!section)
		error_format(error, "key \"%s\" comes before any [section]", name);
	else
		error_format(error, "unknown key \"%s\" in [%s]", name,
			     section_descs[section->kind].name);
	for (enum section_kind kind = SECTION_KIND_COUNT; kind-- > 0;)
		if (!strcasecmp(name, nearest_key(kind, name)->name))
			return error_set(error, "%s; did you mean to put it in [%s]?", error->text,
					 section_descs[kind].name);
	if (!section)
		return -1;
	return error_set(error, "%s; did you mean \"%s\"?", error->text,
			 nearest_key(section->kind, name)->name);
}

static int on_key(void *context, const char *name, char *value, unsigned line, struct error *error)
{
	struct parser *parser = context;
	struct section *section = parser->current;
	const struct key *key = section ? nearest_key(section->kind, name) : NULL;

	if (!key || strcasecmp(name, key->name) != 0)
		return refuse_key(section, name, error);

	unsigned *first_line = &section->key_lines[key - section_descs[section->kind].keys];

	if (*first_line)
		return error_set(error, "%s: already set on line %u", key->name, *first_line);
	*first_line = line;
	value = ini_unwrap(value, key->kind == VALUE_PHRASE, error);
	if (value && !*value)
		return error_set(error, "%s: has no value; remove the line to get the default",
				 key->name);
	if (!value ||
	    key_store(key, value, parser->path, section->values, parser->config, error) < 0)
		return error_set(error, "%s: %s", key->name, error->text);
	return 0;
}

static unsigned line_of(const struct section *section, const char *key)
{
	return section
		->key_lines[nearest_key(section->kind, key) - section_descs[section->kind].keys];
}

/* Puts the place of a key, or of its section if the key is missing, before the error. */
static int blame(const struct parser *parser, const struct section *section, const char *key,
		 struct error *error)
{
	unsigned line = line_of(section, key);

	return error_set(error, "%s:%u: %s: %s", parser->path, line ? line : section->line, key,
			 error->text);
}

#define BLAME(key, ...) (error_format(error, __VA_ARGS__), blame(parser, section, key, error))

static bool may_share_port(const struct channel_settings *a, const struct channel_settings *b)
{
	return (!a->device || !b->device || !strcmp(a->device, b->device)) &&
	       (!a->port || !b->port || a->port == b->port);
}

static int finish_fabric(struct parser *parser, const struct section *section, struct error *error)
{
	struct fabric_config *fabric = section->values;
	struct fabric_settings *settings = &fabric->settings;

	if (!fabric->enabled)
		return 0;
	settings->channel.exclude = parser->config->host.settings.exclude;
	if (!settings->uncabled_interval)
		settings->uncabled_interval = SWEEPS_PER_UNCABLED_READING * settings->interval;
	if (!strcmp(fabric->name, HOST_CONTEXT))
		return error_set(error, "%s:%u: the name \"%s\" is taken by this host's adapters",
				 parser->path, section->line, fabric->name);
	for (const struct fabric_config *other = parser->config->fabrics; other < fabric; other++) {
		if (other->enabled && !strcmp(other->name, fabric->name))
			return error_set(error, "%s:%u: [fabric] is already called \"%s\"",
					 parser->path, section->line, fabric->name);
		/* A default is "the first active port", which may be the other's at any time. */
		if (other->enabled && may_share_port(&other->settings.channel, &settings->channel))
			return BLAME("device",
				     "subnets %s and %s could end up on the same port; give each "
				     "its device, and its port if they share one",
				     other->name, fabric->name);
	}
	if (fabric->node_name_map &&
	    name_map_read(fabric->node_name_map, &fabric->names, error) < 0)
		return blame(parser, section, "node_name_map", error);
	if (fabric->expected_topology &&
	    wiring_read(fabric->expected_topology, &fabric->wiring, error) < 0)
		return blame(parser, section, "expected_topology", error);
	return 0;
}

static int finish_profile(struct parser *parser, const struct section *section, struct error *error)
{
	struct profile *profile = &((struct chassis_config *)section->values)->profile;

	if (section->kind == SECTION_MODEL && !profile->match)
		profile->match = config_keep(parser->config, xstrdup(section->name));
	if (profile->supplies && profile->supplies_needed > profile->supplies)
		return BLAME("supplies_needed", "more than the %u supplies that there are",
			     profile->supplies);
	if (profile->fans && profile->fans_needed > profile->fans)
		return BLAME("fans_needed", "more than the %u fans that there are", profile->fans);
	for (unsigned port = 1; port <= MAX_PORTS; port++)
		if (port_set_rank(&profile->downlinks, port) &&
		    port_set_rank(&profile->uplinks, port))
			return BLAME("uplinks", "port %u is a downlink too", port);
	return 0;
}

static int finish_chassis(struct parser *parser, const struct section *section, struct error *error)
{
	struct chassis_config *chassis = section->values;
	struct management_settings *management = &chassis->management;

	chassis->profile.name = management->name =
		config_keep(parser->config, xstrdup(section->name));
	if (!chassis->profile.guid)
		return BLAME("guid", "missing from [chassis:%s]", section->name);
	for (struct chassis_config **other = parser->config->chassis; *other != chassis; other++)
		if ((*other)->profile.guid == chassis->profile.guid)
			return BLAME("guid", "[chassis:%s] has the same", (*other)->profile.name);
	if (!management->address && (management->community || management->user))
		return BLAME("address", "missing from [chassis:%s]", section->name);
	if (management->address && management_address_check(management->address, error) < 0)
		return blame(parser, section, "address", error);
	if (management->address && !management->community == !management->user)
		return BLAME("community", "[chassis:%s] needs either a community or a user",
			     section->name);
	if (management->user && !management->auth_password)
		return BLAME("auth_password", "missing from [chassis:%s]", section->name);
	return finish_profile(parser, section, error);
}

static int finish_snmp(struct parser *parser, const struct section *section, struct error *error)
{
	struct snmp_config *snmp = section->values;
	struct snmp_settings *settings = &snmp->settings;

	if (!line_of(section, "enabled"))
		snmp->enabled = section->line;
	settings->state_dir = parser->config->agent.state_dir;
	settings->notify = parser->config->agent.notify;
	if (!snmp->enabled)
		return 0;
	if (settings->agentx && settings->listen)
		return BLAME("listen", "set either agentx or listen, not both");
	if (!settings->listen && settings->community)
		return BLAME("community",
			     "works only with listen; a subagent leaves access to snmpd");
	if (!settings->listen && !settings->agentx)
		settings->agentx = config_keep(parser->config, xstrdup(DEFAULT_AGENTX));
	return 0;
}

static int finish_snmp_user(struct parser *parser, const struct section *section,
			    struct error *error)
{
	const struct snmp_user *user = section->values;
	const struct snmp_config *snmp = &parser->config->snmp;

	if (!user->auth_password || !user->privacy_password)
		return BLAME(user->auth_password ? "privacy_password" : "auth_password",
			     "missing from [snmp-user:%s]", user->name);
	if (snmp->enabled && !snmp->settings.listen)
		return error_set(error,
				 "%s:%u: users work only with listen in [snmp]; a subagent leaves "
				 "access to snmpd",
				 parser->path, section->line);
	return 0;
}

static int finish_snmp_trap(struct parser *parser, const struct section *section,
			    struct error *error)
{
	const struct snmp_receiver *receiver = section->values;
	const struct snmp_user *user = &receiver->user;

	if (!parser->config->snmp.settings.listen)
		return error_set(error,
				 "%s:%u: receivers work only with listen in [snmp]; a subagent's "
				 "notifications go where snmpd sends its own",
				 parser->path, section->line);
	if (!receiver->address)
		return BLAME("address", "missing from [snmp-trap:%s]", section->name);
	if (!receiver->community == !user->name)
		return BLAME("community", "[snmp-trap:%s] needs either a community or a user",
			     section->name);
	if (user->name && (!user->auth_password || !user->privacy_password))
		return BLAME(user->auth_password ? "privacy_password" : "auth_password",
			     "missing from [snmp-trap:%s]", section->name);
	return 0;
}

static int finish_alarm(struct parser *parser, const struct section *section, struct error *error)
{
	const struct alarm_override *override = section->values;
	const struct policy *policy = &override->policy;
	bool names_a_counter = !override->counters;

	if (override->kinds && alarm_kinds_check(override->kinds, error) < 0)
		return blame(parser, section, "kinds", error);
	if (override->devices && hostlist_check(override->devices, error) < 0)
		return blame(parser, section, "devices", error);
	for (enum counter c = 0; !names_a_counter && c < COUNTER_COUNT; c++)
		names_a_counter = hostlist_match(override->counters, counter_descs[c].name);
	if (!names_a_counter)
		return BLAME("counters", "\"%s\" names no counter; an example is %s",
			     override->counters, counter_descs[COUNTER_SYMBOL_ERRORS].name);
	if (policy->threshold > 0 && !override->kinds && !override->counters)
		return BLAME("threshold", "needs kinds or counters, since each has its own unit");
	if (!policy->severity && policy->threshold <= 0 && !policy->window && policy->hold < 0)
		return BLAME(
			"severity",
			"[alarm:%s] changes nothing; give it a severity, threshold, window or hold",
			section->name);
	return 0;
}

static int finish_events(struct parser *parser, const struct section *section, struct error *error)
{
	struct redfish_config *redfish = section->values;
	struct event_settings *events = &redfish->events;

	events->notify = parser->config->agent.notify;
	if (allow_list_parse(&events->allowed, redfish->event_destinations, error) < 0)
		return blame(parser, section, "event_destinations", error);
	if (redfish->enabled && events->ca_file && access(events->ca_file, R_OK) < 0) {
		error_format(error, "cannot read %s: %s", events->ca_file, strerror(errno));
		return blame(parser, section, "event_ca_file", error);
	}
	return 0;
}

static int finish_redfish(struct parser *parser, const struct section *section, struct error *error)
{
	struct redfish_config *redfish = section->values;
	struct http_settings *settings = &redfish->settings;

	if (!line_of(section, "enabled"))
		redfish->enabled = section->line;
	settings->state_dir = parser->config->agent.state_dir;
	if (finish_events(parser, section, error) < 0)
		return -1;
	if (!redfish->enabled)
		return 0;
	if (!settings->listen && !settings->socket)
		settings->listen = config_keep(parser->config, xstrdup(DEFAULT_REDFISH_LISTEN));
	if (settings->listen && http_address_check(settings->listen, error) < 0)
		return blame(parser, section, "listen", error);

	struct http_settings only_users = { .users_file = settings->users_file,
					    .state_dir = settings->state_dir };

	if (http_settings_check(&(struct http_settings){ .socket = settings->socket,
							 .state_dir = settings->state_dir },
				error) < 0)
		return blame(parser, section, "socket", error);
	if (http_settings_check(&only_users, error) < 0)
		return blame(parser, section, "users_file", error);
	if (http_settings_check(settings, error) < 0)
		return blame(parser, section, settings->certificate ? "certificate" : "private_key",
			     error);
	return 0;
}

static int finish(struct parser *parser, struct error *error)
{
	static int (*const finishers[SECTION_KIND_COUNT])(struct parser *, const struct section *,
							  struct error *) = {
		[SECTION_FABRIC] = finish_fabric,       [SECTION_CHASSIS] = finish_chassis,
		[SECTION_MODEL] = finish_profile,       [SECTION_SNMP] = finish_snmp,
		[SECTION_SNMP_USER] = finish_snmp_user, [SECTION_REDFISH] = finish_redfish,
		[SECTION_SNMP_TRAP] = finish_snmp_trap, [SECTION_ALARM] = finish_alarm,
	};

	for (size_t i = 0; i < parser->section_count; i++) {
		const struct section *section = &parser->sections[i];

		if (finishers[section->kind] &&
		    finishers[section->kind](parser, section, error) < 0)
			return -1;
	}
	return 0;
}

static void release_config(void *block)
{
	struct config *config = block;

	for (size_t i = 0; i < config->fabric_count; i++) {
		map_clear(&config->fabrics[i].names, free);
		wiring_clear(&config->fabrics[i].wiring);
	}
	for (size_t i = 0; i < config->string_count; i++)
		free(config->strings[i]);
	for (size_t i = 0; i < config->chassis_count; i++)
		free(config->chassis[i]);
	free(config->chassis);
	free(config->profiles);
	free(config->strings);
}

const struct config *config_load(const char *path, struct error *error)
{
	static const struct ini_events events = { on_section, on_key };
	static const enum section_kind always[] = { SECTION_AGENT, SECTION_HOST, SECTION_SNMP,
						    SECTION_REDFISH };
	struct config *config = shared_new(sizeof(*config), release_config);
	struct parser parser = { .path = path, .config = config };

	gethostname(config->host_name, sizeof(config->host_name) - 1);
	config->host.settings.host_name = config->host_name;
	config->snmp.settings.users = config->snmp_users;
	config->snmp.settings.receivers = config->snmp_receivers;
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		open_section(&parser, always[i], "");

	bool failed =
		(path && ini_read(path, &events, &parser, error) < 0) || finish(&parser, error) < 0;

	free(parser.sections);
	if (failed) {
		shared_unref(config);
		return NULL;
	}
	config->profiles = xcalloc(config->chassis_count, sizeof(*config->profiles));
	for (size_t i = 0; i < config->chassis_count; i++)
		config->profiles[i] = config->chassis[i]->profile;
	return config;
}

const struct fabric_config *config_fabric(const struct config *config, const char *name)
{
	for (size_t i = 0; i < config->fabric_count; i++)
		if (config->fabrics[i].enabled && !strcmp(config->fabrics[i].name, name))
			return &config->fabrics[i];
	return NULL;
}

static bool differ(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) != 0 : a != b;
}

static bool users_differ(const struct snmp_user *a, const struct snmp_user *b)
{
	return differ(a->name, b->name) || differ(a->auth, b->auth) ||
	       differ(a->auth_password, b->auth_password) || differ(a->privacy, b->privacy) ||
	       differ(a->privacy_password, b->privacy_password);
}

static bool snmp_differs(const struct snmp_settings *a, const struct snmp_settings *b)
{
	bool differs = differ(a->agentx, b->agentx) || differ(a->listen, b->listen) ||
		       differ(a->community, b->community) || differ(a->contact, b->contact) ||
		       differ(a->location, b->location) || a->user_count != b->user_count ||
		       a->receiver_count != b->receiver_count;

	for (size_t i = 0; !differs && i < a->user_count; i++)
		differs = users_differ(&a->users[i], &b->users[i]);
	for (size_t i = 0; !differs && i < a->receiver_count; i++) {
		const struct snmp_receiver *x = &a->receivers[i];
		const struct snmp_receiver *y = &b->receivers[i];

		differs = differ(x->address, y->address) || differ(x->community, y->community) ||
			  x->inform != y->inform || users_differ(&x->user, &y->user);
	}
	return differs;
}

const char *config_needs_restart(const struct config *running, const struct config *wanted)
{
	if (running->snmp.enabled != wanted->snmp.enabled ||
	    snmp_differs(&running->snmp.settings, &wanted->snmp.settings))
		return "[snmp], its users or its receivers";
	if (running->snmp.enabled && running->agent.notify != wanted->agent.notify)
		return "notify, for SNMP,";
	if (running->redfish.enabled != wanted->redfish.enabled ||
	    differ(running->redfish.settings.listen, wanted->redfish.settings.listen) ||
	    differ(running->redfish.settings.socket, wanted->redfish.settings.socket))
		return "where [redfish] listens";
	return differ(running->agent.state_dir, wanted->agent.state_dir) ? "state_dir" : NULL;
}
