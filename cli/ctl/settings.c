#include "cli/ctl/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/files/ini.h"
#include "util/patterns.h"

#define DEFAULT_FILE "/etc/ibmond/ibmond.conf"
#define PATH_KEYS "socket users_file key_dir sysfs_root agentx ibdiagnet"
#define OTHER_KEYS "enabled listen exclude"

struct reading {
	const char *file;
	json_t *settings;
	json_t *section;
};

const char *settings_file(const struct call *call)
{
	return call->options[OPT_CONFIG] ? call->options[OPT_CONFIG] : DEFAULT_FILE;
}

static char *lower_case(const char *text)
{
	char *copy = xstrdup(text);

	for (char *next = copy; *next && *next != ':'; next++)
		*next = (char)tolower((unsigned char)*next);
	return copy;
}

static int take_section(void *context, char *name, unsigned line UNUSED, struct error *error UNUSED)
{
	struct reading *reading = context;
	char *key = lower_case(name);

	if (!json_object_get(reading->settings, key))
		json_object_set_new_nocheck(reading->settings, key, json_object());
	reading->section = json_object_get(reading->settings, key);
	free(key);
	return 0;
}

/* Resolves a relative path against the configuration file's folder. AgentX addresses such as
 * tcp:HOST:PORT are left alone. */
static char *full_path(const char *file, const char *key, const char *value)
{
	const char *slash = strrchr(file, '/');

	if (value[0] == '/' || !slash || (!strcmp(key, "agentx") && strchr(value, ':')))
		return xstrdup(value);
	return xasprintf("%.*s/%s", (int)(slash - file), file, value);
}

static int take_key(void *context, const char *name, char *value, unsigned line UNUSED,
		    struct error *error)
{
	struct reading *reading = context;
	char *key = lower_case(name);
	bool is_path = patterns_match(PATH_KEYS, key);

	if (!strcmp(key, "community"))
		json_object_set_new(reading->section, key, json_true());
	if ((is_path || patterns_match(OTHER_KEYS, key)) &&
	    (value = ini_unwrap(value, false, error))) {
		char *text = is_path ? full_path(reading->file, key, value) : xstrdup(value);

		json_object_set_new(reading->section, key, json_string_nocheck(text));
		free(text);
	}
	free(key);
	return value ? 0 : -1;
}

json_t *settings_read(struct call *call)
{
	static const struct ini_events events = { take_section, take_key };
	struct reading reading = { settings_file(call), json_object(), NULL };

	if (!ini_read(reading.file, &events, &reading, &call->error))
		return reading.settings;
	json_decref(reading.settings);
	return NULL;
}

json_t *settings_read_if_any(struct call *call)
{
	json_t *settings = settings_read(call);

	return settings || call->options[OPT_CONFIG] ? settings : json_object();
}

bool settings_flag(const json_t *section, const char *key, bool otherwise)
{
	char *word = lower_case(text_at(section, key));
	bool flag = word[0] ? patterns_match("yes true on 1", word) : otherwise;

	free(word);
	return flag;
}
