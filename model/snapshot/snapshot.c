#include "model/snapshot/snapshot.h"

#include <stdlib.h>

#include "model/snapshot/alarm_index.h"
#include "model/snapshot/repairs.h"
#include "util/shared.h"

const struct port *snapshot_fabric_port(const struct snapshot *snapshot, uint64_t guid,
					unsigned number)
{
	for (size_t i = 0; i < snapshot->fabric_count; i++) {
		const struct chip *chip = topology_chip(snapshot->fabrics[i]->topology, guid);
		const struct port *port = chip ? chip_port(chip, number) : NULL;

		if (port)
			return port;
	}
	return NULL;
}

static void release_snapshot(void *block)
{
	struct snapshot *snapshot = block;

	shared_unref(snapshot->fleet);
	for (unsigned source = 0; source <= AGENT_SOURCE; source++) {
		shared_unref(snapshot->alarm_indexes[source]);
		shared_unref(snapshot->repairs_by_view[source]);
		shared_unref(snapshot->views[source]);
	}
	free(snapshot->alarms);
	free(snapshot->repairs);
}

static int compare_alarm_ids(const void *a, const void *b)
{
	return COMPARE((*(const struct alarm *const *)a)->id,
		       (*(const struct alarm *const *)b)->id);
}

const struct alarm *snapshot_alarm(const struct snapshot *snapshot, uint64_t id)
{
	const struct alarm *wanted = &(const struct alarm){ .id = id };
	const struct alarm *const *found =
		snapshot->alarm_count ? bsearch(&wanted, snapshot->alarms, snapshot->alarm_count,
						sizeof(*snapshot->alarms), compare_alarm_ids)
				      : NULL;

	return found ? *found : NULL;
}

static void add_view(struct snapshot *snapshot, const struct view *view)
{
	snapshot->views[view->source] = shared_ref(view);
	if (view->kind == SOURCE_FABRIC)
		snapshot->fabrics[snapshot->fabric_count++] = view;
	if (snapshot->health < view->health)
		snapshot->health = view->health;
	for (size_t i = 0; i < view->alarm_count; i++)
		*ARRAY_APPEND(snapshot->alarms, snapshot->alarm_count) = &view->alarms[i];
}

/* Takes over the reference. */
static void add_repairs(struct snapshot *snapshot, unsigned source, const struct repairs *repairs)
{
	snapshot->repairs_by_view[source] = repairs;
	for (size_t i = 0; i < repairs->count; i++)
		*ARRAY_APPEND(snapshot->repairs, snapshot->repair_count) = &repairs->items[i];
}

const struct snapshot *snapshot_empty(msec_t started_at)
{
	struct snapshot *snapshot = shared_new(sizeof(*snapshot), release_snapshot);

	snapshot->started_at = started_at;
	snapshot->fleet = fleet_build(snapshot->views, 0);
	return snapshot;
}

const struct snapshot *snapshot_with_view(const struct snapshot *old, unsigned source,
					  const struct view *view)
{
	struct snapshot *snapshot = shared_new(sizeof(*snapshot), release_snapshot);
	const struct view *replaced = old->views[source];

	snapshot->started_at = old->started_at;
	for (unsigned i = 0; i <= AGENT_SOURCE; i++) {
		const struct view *newest = i == source ? view : old->views[i];

		if (!newest)
			continue;
		add_view(snapshot, newest);
		snapshot->alarm_indexes[i] =
			i == source ? alarm_index_build(view) : shared_ref(old->alarm_indexes[i]);
		add_repairs(snapshot, i,
			    i == source ? repairs_build(view)
					: shared_ref(old->repairs_by_view[i]));
	}
	array_sort(snapshot->repairs, snapshot->repair_count, sizeof(*snapshot->repairs),
		   repairs_compare);
	array_sort(snapshot->alarms, snapshot->alarm_count, sizeof(*snapshot->alarms),
		   compare_alarm_ids);
	if (source == AGENT_SOURCE || (view && replaced && view->topology == replaced->topology))
		snapshot->fleet = shared_ref(old->fleet);
	else
		snapshot->fleet = fleet_build(snapshot->views, old->fleet->generation + 1);
	return snapshot;
}
