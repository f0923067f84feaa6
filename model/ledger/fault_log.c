#include "model/ledger/fault_log.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* A new entry is compared with all others, so this bounds the cost of a mass failure. */
#define MOST_LINKS 2048

static uint64_t key_of(const struct faulty_link *link)
{
	uint64_t parts[] = { link->ends[0].guid,          link->ends[0].number,
			     link->ends[1].guid,          link->ends[1].number,
			     text_hash(link->serials[0]), text_hash(link->serials[1]) };

	return bytes_hash(parts, sizeof(parts));
}

struct faulty_link *fault_log_find(const struct fault_log *log, const struct faulty_link *like)
{
	return map_get(&log->links, key_of(like));
}

/* Both give a bit for each end of now: whose port, or whose serial, was in the earlier link too. */
static unsigned same_ports(const struct faulty_link *now, const struct faulty_link *earlier)
{
	unsigned same = 0;

	for (unsigned a = 0; a < 2; a++)
		for (unsigned b = 0; b < 2; b++)
			if (now->ends[a].guid && now->ends[a].guid == earlier->ends[b].guid &&
			    now->ends[a].number == earlier->ends[b].number)
				same |= 1U << a;
	return same;
}

static unsigned same_serials(const struct faulty_link *now, const struct faulty_link *earlier)
{
	unsigned same = 0;

	for (unsigned a = 0; a < 2; a++)
		for (unsigned b = 0; b < 2; b++)
			if (now->serials[a][0] && !strcmp(now->serials[a], earlier->serials[b]))
				same |= 1U << a;
	return same;
}

/* Transceivers have a serial each, so both must be known to tell that neither has stayed. */
static bool knows_its_cable(const struct faulty_link *link)
{
	return link->has_transceivers ? link->serials[0][0] && link->serials[1][0]
				      : link->serials[0][0] || link->serials[1][0];
}

/* Blames what two faulty links have in common, if that is only the cable or only ports. */
static struct diagnosis compare(const struct faulty_link *now, const struct faulty_link *earlier)
{
	unsigned ports = same_ports(now, earlier);
	unsigned serials = same_serials(now, earlier);
	struct diagnosis found = { .is_at_peer = (ports | serials) == 2 };

	if (serials && !ports)
		found.kind = now->has_transceivers && serials != 3 ? DIAGNOSIS_MOVED_WITH_MODULE
								   : DIAGNOSIS_MOVED_WITH_CABLE;
	else if (ports && !serials && knows_its_cable(now) && knows_its_cable(earlier))
		found.kind = ports != 3              ? DIAGNOSIS_STAYED_AT_PORT
			     : now->has_transceivers ? DIAGNOSIS_STAYED_WITH_FIBRE
						     : DIAGNOSIS_STAYED_AT_PORTS;
	return found;
}

static void prune(struct fault_log *log, msec_t now)
{
	struct map kept = { 0 };
	size_t cursor = 0;

	for (struct faulty_link *link; (link = map_next(&log->links, &cursor));)
		if (now - link->at < FAULT_MEMORY)
			map_put(&kept, key_of(link), link);
		else
			free(link);
	map_clear(&log->links, NULL);
	log->links = kept;
	log->pruned_at = now;
}

struct faulty_link *fault_log_add(struct fault_log *log, const struct faulty_link *link)
{
	if (link->at - log->pruned_at > HOURS(1))
		prune(log, link->at);
	if (log->links.count >= MOST_LINKS)
		return NULL;

	struct faulty_link *added = memcpy(xcalloc(1, sizeof(*added)), link, sizeof(*added));
	size_t cursor = 0;

	added->by_past = (struct diagnosis){ 0 };
	for (const struct faulty_link *earlier; (earlier = map_next(&log->links, &cursor));) {
		struct diagnosis found = compare(added, earlier);

		/* The kinds are in the order of how much they say. */
		if (found.kind && (!added->by_past.kind || found.kind < added->by_past.kind))
			added->by_past = found;
	}
	free(map_put(&log->links, key_of(added), added));
	return added;
}

void fault_log_clear(struct fault_log *log)
{
	map_clear(&log->links, free);
}
