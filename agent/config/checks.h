/* Checks that involve more than one key. They run after the whole file is parsed. */
#ifndef IBMOND_AGENT_CONFIG_CHECKS_H
#define IBMOND_AGENT_CONFIG_CHECKS_H

#include "agent/config/keys.h"
#include "util/prefix_index.h"

struct section {
	enum section_kind kind;
	char name[ID_SIZE]; /* after the colon, or "" */
	void *values;
	unsigned line; /* of the section header; 0 if the file has none */
	unsigned key_lines[MAX_SECTION_KEYS];
};

struct parser {
	const char *path;
	struct config *config;
	struct section **sections; /* in the order of the file */
	size_t section_count;
	struct map sections_by_name; /* by a hash of kind and name */
	unsigned counts[SECTION_KIND_COUNT];
	struct section *current;
	/* These two last only through config_finish(). */
	struct map chassis_by_guid;
	struct prefix_index models; /* the [model] sections, with their places in sections */
};

/* Checks each section as a whole, fills in the defaults that depend on other keys, and reads the
 * files that it names. */
int config_finish(struct parser *parser, struct error *error);

#endif
