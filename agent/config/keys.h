/* The sections and keys of the configuration file, and how their values are written. */
#ifndef IBMOND_AGENT_CONFIG_KEYS_H
#define IBMOND_AGENT_CONFIG_KEYS_H

#include "agent/config/config.h"

enum value_kind {
	VALUE_FLAG,     /* bool */
	VALUE_NUMBER,   /* unsigned */
	VALUE_DURATION, /* msec_t */
	VALUE_SIZE,     /* int64_t: bytes */
	VALUE_GUID,     /* uint64_t */
	VALUE_WATTS,    /* float */
	VALUE_AMOUNT,   /* double, above 0 */
	VALUE_PORTS,    /* struct port_set */
	VALUE_CHOICE,   /* unsigned */
	VALUE_WORD,     /* char *: one of the choices, spelled as there */
	VALUE_PATH,     /* char *; relative to the configuration file */
	VALUE_TEXT,     /* char * */
	VALUE_PHRASE,   /* char *: free text or a secret; may contain ';' and '#' */
};

struct choice {
	const char *word;
	unsigned value;
};

struct key {
	const char *name;
	enum value_kind kind;
	size_t offset;        /* in its section's struct */
	const char *fallback; /* the default, as a user would write it, or NULL */
	int64_t least, most;  /* bounds of a number, a duration, a size, or a phrase's length */
	const struct choice *choices;
};

enum section_kind {
	SECTION_AGENT,
	SECTION_HOST,
	SECTION_FABRIC,
	SECTION_CHASSIS,
	SECTION_MODEL,
	SECTION_ALARM,
	SECTION_SNMP_TRAP,
	SECTION_SNMP,
	SECTION_SNMP_USER,
	SECTION_REDFISH,
	SECTION_HOSTS,
	SECTION_HISTORY,
	SECTION_KIND_COUNT
};

#define MAX_SECTION_KEYS 48

enum naming {
	UNNAMED,
	MAY_BE_NAMED,
	NAMED,
};

struct section_desc {
	const char *name;
	enum naming naming;
	unsigned most; /* how many sections of this kind are allowed */
	const struct key *keys;
	size_t key_count;
};

extern const struct section_desc section_descs[SECTION_KIND_COUNT];

/* Returns the key of that name, or else the one with the closest spelling. */
const struct key *key_nearest(enum section_kind kind, const char *name);

/* Parses text, which has no quotes or comment left, and stores the value in section. config owns
 * any string that is stored. The error does not name the key, and never quotes a VALUE_PHRASE. */
int key_store(const struct key *key, const char *text, const char *config_path, void *section,
	      struct config *config, struct error *error);

/* Takes ownership of text, which is freed with config. Returns text. */
char *config_keep(struct config *config, char *text);

#endif
