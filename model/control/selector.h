/* Finds which of many overrides or silences apply to an alarm. A device is matched against the
 * host lists when it is first asked about, and again when its name changes. Otherwise a question
 * costs two hash lookups, however many clauses there are. One thread uses a selector. */
#ifndef IBMOND_MODEL_CONTROL_SELECTOR_H
#define IBMOND_MODEL_CONTROL_SELECTOR_H

#include "model/objects/alarm.h"
#include "model/objects/profile.h"
#include "util/map.h"

#define CLAUSE_FIELDS 4

/* One override or silence. A NULL list or an empty set selects everything. */
struct clause {
	/* Selects a place by its name or short_names(), its GUID or its chassis's, or by those
	 * of the device in whose place it stands. */
	const char *devices;
	const char *kinds;
	const char *counters; /* borrowed until the selector is freed */
	struct port_set ports;
	bool sets[CLAUSE_FIELDS]; /* the caller gives the fields their meaning */
};

/* What selects an alarm_place. name is NULL if there is no such place. */
struct place_key {
	uint64_t guid, chassis_guid;
	const char *name;
	uint8_t port;
};

static inline struct place_key place_key_of(const struct alarm_place *place)
{
	return (struct place_key){ place->guid, place->chassis_guid, place->name, place->port };
}

/* For each field, the last clause that applies and sets it. Clauses count from 1; 0 is none. */
struct last_clauses {
	uint16_t of[CLAUSE_FIELDS];
};

/* The devices in whose place a device stands. */
struct lineage {
	uint64_t guids[1 + MOST_FORMERS]; /* any may be 0 */
	char name[NAME_SIZE];             /* or "" */
};

/* All zeroes is empty. */
struct lineages {
	struct map by_guid;
	uint64_t hash; /* differs whenever they do */
};

struct selector;

struct selector *selector_new(const struct clause *clauses, size_t count);

/* selector may be NULL. */
void selector_free(struct selector *selector);

/* The selector, which may be NULL, borrows the lineages. Call it again whenever they change. */
void selector_follow(struct selector *selector, const struct lineages *lineages);

/* A clause applies if it selects either place. counter may be NULL. */
struct last_clauses selector_find(struct selector *selector, enum alarm_kind kind,
				  const char *counter, const struct place_key ends[2]);

#endif
