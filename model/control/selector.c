#include "model/control/selector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/hostlist.h"
#include "util/patterns.h"
#include "util/text.h"

/* Devices that have left the fabric stay in the cache until it holds this many. */
#define MOST_DEVICES ((size_t)4 * MAX_NODES)

struct resolved_clause {
	bool kinds[ALARM_KIND_COUNT];
	const char *counters;
	struct port_set ports;
	bool sets[CLAUSE_FIELDS];
};

/* The clauses whose host lists select a device. Devices with the same clauses share one. */
struct selection {
	uint16_t *clauses; /* from 1, ascending */
	size_t count;
	bool depends_on_port;
	struct map answers; /* struct last_clauses, by kind, port and counter */
};

struct device {
	struct selection *selection;
	uint64_t chassis_guid;
	char name[];
};

struct selector {
	struct resolved_clause *clauses;
	struct prefix_index host_lists;
	struct map devices;              /* by GUID; see selection_of() */
	const struct lineages *lineages; /* or NULL */
	uint64_t lineages_hash;
	struct map selections; /* by a hash of their clauses */
};

struct selector *selector_new(const struct clause *clauses, size_t count)
{
	struct selector *selector = xcalloc(1, sizeof(*selector));

	selector->clauses = xcalloc(count + 1, sizeof(*selector->clauses));
	for (size_t number = 1; number <= count; number++) {
		const struct clause *given = &clauses[number - 1];
		struct resolved_clause *clause = &selector->clauses[number];

		for (enum alarm_kind kind = 0; kind < ALARM_KIND_COUNT; kind++)
			clause->kinds[kind] = !given->kinds ||
					      patterns_match(given->kinds, alarm_descs[kind].name);
		clause->counters = given->counters;
		clause->ports = given->ports;
		memcpy(clause->sets, given->sets, sizeof(clause->sets));
		hostlist_index(&selector->host_lists, given->devices ? given->devices : "*",
			       number);
	}
	return selector;
}

static void free_selection(void *pointer)
{
	struct selection *selection = pointer;

	map_clear(&selection->answers, free);
	free(selection->clauses);
	free(selection);
}

void selector_free(struct selector *selector)
{
	if (!selector)
		return;
	map_clear(&selector->devices, free);
	map_clear(&selector->selections, free_selection);
	prefix_index_clear(&selector->host_lists);
	free(selector->clauses);
	free(selector);
}

void selector_follow(struct selector *selector, const struct lineages *lineages)
{
	if (!selector)
		return;
	if (selector->lineages_hash != lineages->hash)
		map_clear(&selector->devices, free);
	selector->lineages = lineages;
	selector->lineages_hash = lineages->hash;
}

static void consider_name(void *context, const char *name, const char *pattern, size_t number)
{
	struct selection *found = context;

	if (hostlist_match(pattern, name))
		*ARRAY_APPEND(found->clauses, found->count) = number;
}

/* The pattern must have the GUID literally. Otherwise one such as "*1" would select devices by
 * their GUIDs. */
static void consider_guid(void *context, const char *guid, const char *pattern, size_t number)
{
	if (strcasestr(pattern, guid[1] == 'x' ? guid + 2 : guid))
		consider_name(context, guid, pattern, number);
}

/* A GUID as text, with a colon after each so many digits. */
static void write_with_colons(char *text, const char *digits, size_t group)
{
	for (size_t i = 0; digits[i]; i++) {
		if (i && i % group == 0)
			*text++ = ':';
		*text++ = digits[i];
	}
	*text = '\0';
}

static void match_guid(const struct selector *selector, uint64_t guid, struct selection *found)
{
	char text[ID_SIZE];

	snprintf(text, sizeof(text), "0x" GUID_FORMAT, guid);
	prefix_index_find(&selector->host_lists, text, consider_guid, found);
	prefix_index_find(&selector->host_lists, text + 2, consider_guid, found);
	for (size_t group = 2; group <= 4; group += 2) {
		char grouped[ID_SIZE];

		write_with_colons(grouped, text + 2, group);
		prefix_index_find(&selector->host_lists, grouped, consider_guid, found);
	}
}

static void match_name(const struct selector *selector, const char *name, struct selection *found)
{
	char names[MOST_SHORT_NAMES][SHORT_NAME_SIZE];

	prefix_index_find(&selector->host_lists, name, consider_name, found);
	for (size_t i = short_names(name, names); i-- > 0;)
		prefix_index_find(&selector->host_lists, names[i], consider_name, found);
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const uint16_t *)a, *(const uint16_t *)b);
}

static struct selection *match_device(struct selector *selector, const struct place_key *place)
{
	struct selection *found = xcalloc(1, sizeof(*found));
	const struct lineage *lineage =
		selector->lineages ? map_get(&selector->lineages->by_guid, place->guid) : NULL;

	match_name(selector, place->name, found);
	if (lineage && lineage->name[0])
		match_name(selector, lineage->name, found);
	for (size_t i = 0; lineage && i < ARRAY_SIZE(lineage->guids); i++)
		if (lineage->guids[i])
			match_guid(selector, lineage->guids[i], found);
	if (place->guid)
		match_guid(selector, place->guid, found);
	if (place->chassis_guid && place->chassis_guid != place->guid)
		match_guid(selector, place->chassis_guid, found);
	array_sort(found->clauses, found->count, sizeof(*found->clauses), compare_numbers);

	uint64_t hash = bytes_hash(found->clauses, found->count * sizeof(*found->clauses));
	struct selection *same = map_get(&selector->selections, hash);

	if (same) {
		free_selection(found);
		return same;
	}
	for (size_t i = 0; i < found->count; i++)
		found->depends_on_port |=
			!port_set_is_empty(&selector->clauses[found->clauses[i]].ports);
	map_put(&selector->selections, hash, found);
	return found;
}

static struct selection *selection_of(struct selector *selector, const struct place_key *place)
{
	/* A director's chip has two entries, since its ports go by the director's name. */
	uint64_t key = place->port ? place->guid : ~place->guid;
	struct device *device = map_get(&selector->devices, key);

	if (device && device->chassis_guid == place->chassis_guid &&
	    !strcmp(device->name, place->name))
		return device->selection;
	if (selector->devices.count == MOST_DEVICES)
		map_clear(&selector->devices, free);

	size_t name_size = strlen(place->name) + 1;

	device = xcalloc(1, sizeof(*device) + name_size);
	device->selection = match_device(selector, place);
	device->chassis_guid = place->chassis_guid;
	memcpy(device->name, place->name, name_size);
	free(map_put(&selector->devices, key, device));
	return device->selection;
}

static bool applies(const struct resolved_clause *clause, enum alarm_kind kind, const char *counter,
		    unsigned port)
{
	return clause->kinds[kind] &&
	       (port_set_is_empty(&clause->ports) || port_set_rank(&clause->ports, port)) &&
	       (!clause->counters || (counter && hostlist_match(clause->counters, counter)));
}

static const struct last_clauses *find_at(struct selector *selector, enum alarm_kind kind,
					  const char *counter, const struct place_key *place)
{
	struct selection *selection = selection_of(selector, place);
	unsigned port = selection->depends_on_port ? place->port : 0;
	uint64_t key = (counter ? text_hash(counter) : 0) ^ ((uint64_t)kind << 8 | port);
	struct last_clauses *last = map_get(&selection->answers, key);

	if (last)
		return last;
	last = xcalloc(1, sizeof(*last));
	for (size_t i = 0; i < selection->count; i++) {
		const struct resolved_clause *clause = &selector->clauses[selection->clauses[i]];

		if (!applies(clause, kind, counter, port))
			continue;
		for (size_t field = 0; field < CLAUSE_FIELDS; field++)
			if (clause->sets[field])
				last->of[field] = selection->clauses[i];
	}
	map_put(&selection->answers, key, last);
	return last;
}

struct last_clauses selector_find(struct selector *selector, enum alarm_kind kind,
				  const char *counter, const struct place_key ends[2])
{
	struct last_clauses last = { 0 };

	for (size_t end = 0; end < 2 && ends[end].name; end++) {
		const struct last_clauses *here = find_at(selector, kind, counter, &ends[end]);

		for (size_t field = 0; field < CLAUSE_FIELDS; field++)
			if (last.of[field] < here->of[field])
				last.of[field] = here->of[field];
	}
	return last;
}
