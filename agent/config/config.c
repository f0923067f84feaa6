/* Reads sections and keys into a config. */
#include "agent/config/config.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/config/checks.h"
#include "util/files/ini.h"
#include "util/shared.h"
#include "util/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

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
	case SECTION_HISTORY:
		return &config->history;
	case SECTION_FABRIC:
		text_copy(config->fabrics[config->fabric_count].name, ID_SIZE,
			  *name ? name : DEFAULT_FABRIC_NAME);
		/* A named [fabric:NAME] section is enabled by default. */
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
	case SECTION_HOSTS:
		return &config->host_groups[config->host_group_count++];
	case SECTION_KIND_COUNT:
		break;
	}
	return NULL;
}

/* Finds a section, or adds it with its defaults. NULL if there is no room. */
static struct section *open_section(struct parser *parser, enum section_kind kind, const char *name)
{
	const struct section_desc *desc = &section_descs[kind];
	uint64_t hash = text_hash(name) ^ text_hash(desc->name) * 31;
	struct section *section = map_get(&parser->sections_by_name, hash);
	struct error unused;

	if (section || parser->counts[kind] == desc->most)
		return section;
	parser->counts[kind]++;
	section = *ARRAY_APPEND(parser->sections, parser->section_count) =
		xcalloc(1, sizeof(*section));
	map_put(&parser->sections_by_name, hash, section);

	void *values = claim_values(parser->config, kind, name);

	section->kind = kind;
	section->values = values;
	text_copy(section->name, sizeof(section->name), name);
	for (const struct key *key = desc->keys; key < desc->keys + desc->key_count; key++)
		if (key->fallback)
			key_store(key, key->fallback, NULL, values, parser->config, &unused);
	return section;
}

static enum section_kind nearest_section(const char *word)
{
	enum section_kind nearest = 0;

	for (enum section_kind kind = 0; kind < SECTION_KIND_COUNT; kind++)
		if (!strcasecmp(word, section_descs[kind].name))
			return kind;
	for (enum section_kind kind = 1; kind < SECTION_KIND_COUNT; kind++)
		if (text_distance(word, section_descs[kind].name) <
		    text_distance(word, section_descs[nearest].name))
			nearest = kind;
	return nearest;
}

static int on_section(void *context, char *header, unsigned line, struct error *error)
{
	struct parser *parser = context;
	const char *word = text_trim(strsep(&header, ":"));
	const char *name = header ? text_trim(header) : "";
	enum section_kind kind = nearest_section(word);
	const char *known = section_descs[kind].name;

	if (strcasecmp(word, known) != 0)
		return error_set(error, "unknown section [%s]; did you mean [%s]?", word, known);
	if (header && section_descs[kind].naming == UNNAMED)
		return error_set(error, "[%s] takes no name", known);
	/* The name is used unescaped in URIs and log fields. */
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

static int refuse_key(const struct section *section, const char *name, struct error *error)
{
	if (!section)
		error_format(error, "key \"%s\" comes before any [section]", name);
	else
		error_format(error, "unknown key \"%s\" in [%s]", name,
			     section_descs[section->kind].name);
	for (enum section_kind kind = SECTION_KIND_COUNT; kind-- > 0;)
		if (!strcasecmp(name, key_nearest(kind, name)->name))
			return error_set(error, "%s; did you mean to put it in [%s]?", error->text,
					 section_descs[kind].name);
	if (!section)
		return -1;
	return error_set(error, "%s; did you mean \"%s\"?", error->text,
			 key_nearest(section->kind, name)->name);
}

static int on_key(void *context, const char *name, char *value, unsigned line, struct error *error)
{
	struct parser *parser = context;
	struct section *section = parser->current;
	const struct key *key = section ? key_nearest(section->kind, name) : NULL;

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

static void release_config(void *block)
{
	struct config *config = block;

	for (size_t i = 0; i < config->fabric_count; i++) {
		map_clear(&config->fabrics[i].names, free);
		cabling_plan_clear(&config->fabrics[i].cabling_plan);
	}
	for (size_t i = 0; i < config->string_count; i++)
		free(config->strings[i]);
	for (size_t i = 0; i < config->chassis_count; i++)
		free(config->chassis[i]);
	free(config->chassis);
	free(config->profiles);
	free(config->strings);
}

static const struct config *load(const char *path, const char *dump, struct error *error)
{
	static const struct ini_events events = { on_section, on_key };
	static const enum section_kind always[] = { SECTION_AGENT, SECTION_HOST, SECTION_SNMP,
						    SECTION_REDFISH, SECTION_HISTORY };
	struct config *config = shared_new(sizeof(*config), release_config);
	struct parser parser = { .path = path, .config = config };

	gethostname(config->host_name, sizeof(config->host_name) - 1);
	config->host.settings.host_name = config->host_name;
	config->snmp.settings.users = config->snmp_users;
	config->snmp.settings.receivers = config->snmp_receivers;
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		open_section(&parser, always[i], "");
	if (dump) {
		open_section(&parser, SECTION_FABRIC, "");
		config->fabrics[0].ibdiagnet.path = config_keep(config, xstrdup(dump));
	}

	bool failed = (path && ini_read(path, &events, &parser, error) < 0) ||
		      config_finish(&parser, error) < 0;

	map_clear(&parser.sections_by_name, free);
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

const struct config *config_load(const char *path, struct error *error)
{
	return load(path, NULL, error);
}

const struct config *config_for_dump(const char *dump, struct error *error)
{
	return load(NULL, dump, error);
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
	if (running->history.enabled != wanted->history.enabled ||
	    running->history.max_size != wanted->history.max_size)
		return "[history]";
	return differ(running->agent.state_dir, wanted->agent.state_dir) ? "state_dir" : NULL;
}
