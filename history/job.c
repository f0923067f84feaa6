#include "history/job.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/hostlist.h"
#include "util/text.h"

/* Each is tried on every adapter, while plain names are looked up. */
#define MOST_PATTERNS 64

/* An adapter of this host is named after its device, and its inventory has the host's name. */
static const char *host_of(const struct chip *adapter)
{
	return adapter->inventory && adapter->inventory->host_name[0]
		       ? adapter->inventory->host_name
		       : adapter->name;
}

static uint64_t key_of(const struct chip *adapter)
{
	return host_key(host_of(adapter), adapter->identity.guid);
}

uint64_t job_host_key(const struct job *job, const struct chip *chip)
{
	const struct chip *adapter = map_get(&job->adapters, chip->identity.guid);

	return adapter ? key_of(adapter) : 0;
}

/* The names that were asked for. */
struct wanted {
	struct host_names list;
	bool *is_found; /* parallel to the list */
	struct map by_key;
	size_t patterns[MOST_PATTERNS];
	size_t pattern_count;
};

static int index_names(struct wanted *wanted, struct error *error)
{
	wanted->is_found = xcalloc(wanted->list.count + 1, sizeof(*wanted->is_found));
	for (size_t i = 0; i < wanted->list.count; i++) {
		const char *name = wanted->list.names[i];
		bool *twin;
		uint64_t guid;

		if (!strpbrk(name, "*?")) {
			twin = map_put(&wanted->by_key,
				       text_to_guid(name, &guid) ? guid : host_key(name, 0),
				       &wanted->is_found[i]);
			if (twin)
				*twin = true;
		} else if (wanted->pattern_count < MOST_PATTERNS) {
			wanted->patterns[wanted->pattern_count++] = i;
		} else {
			return error_set(error, "at most %d names may have a * or a ?",
					 MOST_PATTERNS);
		}
	}
	return 0;
}

static bool take_key(const struct wanted *wanted, uint64_t key)
{
	bool *is_found = map_get(&wanted->by_key, key);

	if (is_found)
		*is_found = true;
	return is_found;
}

/* name is a host's, or an adapter's that starts with it. */
static bool take_name(const struct wanted *wanted, const char *name, uint64_t guid)
{
	static const char *const endings[] = { " ", " ." }; /* with its domain, and without */
	bool is_wanted = false;

	if (host_key(name, guid) == guid)
		return false;
	for (size_t e = 0; e < ARRAY_SIZE(endings); e++) {
		char host[NAME_SIZE];

		text_clean(host, sizeof(host), name, strcspn(name, endings[e]));
		is_wanted |= take_key(wanted, host_key(host, guid));
		for (size_t i = 0; i < wanted->pattern_count; i++)
			if (hostlist_match(wanted->list.names[wanted->patterns[i]], host))
				is_wanted = wanted->is_found[wanted->patterns[i]] = true;
	}
	return is_wanted;
}

static void take_adapters(struct job *job, const struct fleet *fleet, const struct view *view,
			  const struct wanted *wanted)
{
	for (size_t i = 0; view && i < view->topology->chip_count; i++) {
		const struct chip *chip = &view->topology->chips[i];
		uint64_t guid = chip->identity.guid;

		if (chip->identity.kind != CHIP_ADAPTER || chip->is_aggregation_node)
			continue;

		bool by_name = take_name(wanted, host_of(chip), guid);

		if (!take_key(wanted, guid) && !by_name)
			continue;
		chip = fleet_chip(fleet, guid);
		map_put(&job->adapters, guid, (void *)chip);
		map_put(&job->hosts, key_of(chip), (void *)chip);
	}
}

int job_select(struct job *job, const struct reader *reader, const char *list, struct error *error)
{
	struct wanted wanted = { 0 };
	bool failed = host_names_expand(&wanted.list, list, error) || index_names(&wanted, error);

	for (size_t source = 0; !failed && source < MAX_SOURCES; source++)
		take_adapters(job, reader->snapshot->fleet, reader->snapshot->views[source],
			      &wanted);
	for (size_t i = 0; !failed && i < wanted.list.count; i++)
		if (!wanted.is_found[i])
			*ARRAY_APPEND(job->unknown.names, job->unknown.count) =
				xstrdup(wanted.list.names[i]);
	map_clear(&wanted.by_key, NULL);
	free(wanted.is_found);
	host_names_free(&wanted.list);
	return failed ? -1 : 0;
}

void job_free(struct job *job)
{
	map_clear(&job->adapters, NULL);
	map_clear(&job->hosts, NULL);
	host_names_free(&job->unknown);
}
