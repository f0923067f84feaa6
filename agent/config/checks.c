#include "agent/config/checks.h"

#include <string.h>

#include "agent/config/namemap.h"
#include "agent/config/cabling_plan_file.h"
#include "model/objects/counter.h"
#include "util/alloc.h"
#include "util/files/file.h"
#include "util/hostlist.h"
#include "util/patterns.h"
#include "util/text.h"

#define DEFAULT_AGENTX "/var/agentx/master"
#define DEFAULT_REDFISH_LISTEN "127.0.0.1:8443"
#define SWEEPS_PER_UNCABLED_READING 6

static unsigned line_of(const struct section *section, const char *key)
{
	return section
		->key_lines[key_nearest(section->kind, key) - section_descs[section->kind].keys];
}

/* Prefixes the error with the file and line of the key, or of its section if the key is absent. */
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

	if (fabric->ibdiagnet.path && !line_of(section, "enabled"))
		fabric->enabled = true;
	if (!fabric->enabled)
		return 0;
	if (fabric->ibdiagnet.max_age && !fabric->ibdiagnet.path)
		return BLAME("max_age", "works only with ibdiagnet");
	if (fabric->ibdiagnet.path && settings->engine.may_clear)
		return BLAME("clear_counters",
			     "cannot be done with ibdiagnet, since no MAD is sent");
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
		/* Without a device, a subnet uses the first active port, which could be the other
		 * subnet's. */
		if (other->enabled && !other->ibdiagnet.path && !fabric->ibdiagnet.path &&
		    may_share_port(&other->settings.channel, &settings->channel))
			return BLAME("device",
				     "subnets %s and %s could end up on the same port; give each "
				     "its device, and its port if they share one",
				     other->name, fabric->name);
	}
	if (fabric->node_name_map &&
	    name_map_read(fabric->node_name_map, &fabric->names, error) < 0)
		return blame(parser, section, "node_name_map", error);
	if (fabric->expected_topology &&
	    cabling_plan_read(fabric->expected_topology, &fabric->cabling_plan, error) < 0)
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

static int finish_model(struct parser *parser, const struct section *section, struct error *error)
{
	const struct chassis_config *model = section->values;

	for (enum named_table_id id = 0; id < NAMED_TABLE_COUNT; id++) {
		const char *word;
		char key[ID_SIZE];

		if (named_table_check(&model->management.named[id], id, &word, error) == 0)
			continue;
		text_format(key, sizeof(key), "%s_%s", named_table_words[id], word);
		return blame(parser, section, key, error);
	}
	return finish_profile(parser, section, error);
}

static void index_models(struct parser *parser)
{
	for (size_t i = 0; i < parser->section_count; i++) {
		const struct section *section = parser->sections[i];
		const struct chassis_config *model = section->values;

		if (section->kind != SECTION_MODEL)
			continue;
		patterns_index(&parser->models, section->name, i);
		if (model->profile.match)
			patterns_index(&parser->models, model->profile.match, i);
	}
}

/* For each of a chassis's tables, the last [model] section that names it. */
struct table_search {
	const struct parser *parser;
	struct named_table *tables;
	size_t taken_from[NAMED_TABLE_COUNT];
};

static void consider_model(void *context, const char *name, const char *pattern, size_t number)
{
	struct table_search *search = context;
	const struct chassis_config *model = search->parser->sections[number]->values;

	for (enum named_table_id id = 0; id < NAMED_TABLE_COUNT; id++) {
		if (number < search->taken_from[id] ||
		    !named_table_is_set(&model->management.named[id]) ||
		    !patterns_match(pattern, name))
			continue;
		search->tables[id] = model->management.named[id];
		search->taken_from[id] = number;
	}
}

/* Polling begins before discovery, so only the section's own model key can select the tables. */
static void take_named_tables(const struct parser *parser, struct chassis_config *chassis)
{
	struct table_search search = { .parser = parser, .tables = chassis->management.named };

	if (chassis->profile.model)
		prefix_index_find(&parser->models, chassis->profile.model, consider_model, &search);
}

static int finish_chassis(struct parser *parser, const struct section *section, struct error *error)
{
	struct chassis_config *chassis = section->values;
	struct management_settings *management = &chassis->management;

	chassis->profile.name = management->name =
		config_keep(parser->config, xstrdup(section->name));
	if (!chassis->profile.guid)
		return BLAME("guid", "missing from [chassis:%s]", section->name);

	const struct chassis_config *other =
		map_put(&parser->chassis_by_guid, chassis->profile.guid, chassis);

	if (other)
		return BLAME("guid", "[chassis:%s] has the same", other->profile.name);
	if (!management->address && (management->community || management->user))
		return BLAME("address", "missing from [chassis:%s]", section->name);
	if (management->address && management_address_check(management->address, error) < 0)
		return blame(parser, section, "address", error);
	if (management->address && !management->community == !management->user)
		return BLAME("community", "[chassis:%s] needs either a community or a user",
			     section->name);
	if (management->user && !management->auth_password)
		return BLAME("auth_password", "missing from [chassis:%s]", section->name);
	take_named_tables(parser, chassis);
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

static bool reads_only_dumps(const struct parser *parser)
{
	bool any = false;

	for (size_t i = 0; i < parser->section_count; i++) {
		const struct section *section = parser->sections[i];
		const struct fabric_config *fabric = section->values;

		if (section->kind != SECTION_FABRIC)
			continue;
		if (fabric->enabled && !fabric->ibdiagnet.path)
			return false;
		any |= fabric->ibdiagnet.path && (fabric->enabled || !line_of(section, "enabled"));
	}
	return any;
}

static int finish_host(struct parser *parser, const struct section *section, struct error *error)
{
	struct host_config *host = section->values;

	/* Whoever reads only dumps expects no MAD, and may have no adapter. */
	if (reads_only_dumps(parser)) {
		host->enabled &= section->line != 0;
		host->settings.inspection.enabled &= line_of(section, "registers") != 0;
	}
	if (!host->enabled && (host->expected.ports || host->expected.rate))
		return BLAME(host->expected.ports ? "expect_ports" : "expect_rate",
			     "cannot be checked, since [host] has enabled = no");
	return 0;
}

static int finish_hosts(struct parser *parser, const struct section *section, struct error *error)
{
	const struct host_group *group = section->values;

	if (!group->match)
		return BLAME("match", "missing from [hosts:%s]", section->name);
	if (hostlist_check(group->match, error) < 0)
		return blame(parser, section, "match", error);
	if (!group->expected.ports && !group->expected.rate)
		return BLAME("expect_ports",
			     "[hosts:%s] expects nothing; give it expect_ports or expect_rate",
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
	if (redfish->enabled && events->ca_file &&
	    file_check(events->ca_file, PEM_FILE_LIMIT, error) < 0)
		return blame(parser, section, "event_ca_file", error);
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

/* Call it after the subnets' sections, since those may be enabled by default. */
static void finish_history(struct config *config, const struct section *section)
{
	for (size_t i = 0; !line_of(section, "enabled") && i < config->fabric_count; i++)
		config->history.enabled |= config->fabrics[i].enabled;
}

int config_finish(struct parser *parser, struct error *error)
{
	static int (*const finishers[SECTION_KIND_COUNT])(struct parser *, const struct section *,
							  struct error *) = {
		[SECTION_FABRIC] = finish_fabric,       [SECTION_CHASSIS] = finish_chassis,
		[SECTION_MODEL] = finish_model,         [SECTION_SNMP] = finish_snmp,
		[SECTION_SNMP_USER] = finish_snmp_user, [SECTION_REDFISH] = finish_redfish,
		[SECTION_SNMP_TRAP] = finish_snmp_trap, [SECTION_ALARM] = finish_alarm,
		[SECTION_HOST] = finish_host,           [SECTION_HOSTS] = finish_hosts,
	};

	int rc = 0;

	index_models(parser);
	for (size_t i = 0; !rc && i < parser->section_count; i++) {
		const struct section *section = parser->sections[i];

		if (finishers[section->kind] &&
		    finishers[section->kind](parser, section, error) < 0)
			rc = -1;
	}
	for (size_t i = 0; !rc && i < parser->section_count; i++)
		if (parser->sections[i]->kind == SECTION_HISTORY)
			finish_history(parser->config, parser->sections[i]);
	map_clear(&parser->chassis_by_guid, NULL);
	prefix_index_clear(&parser->models);
	return rc;
}
