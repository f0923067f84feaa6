/* Finds a view's alarms by GUID and port, so that describing one device does not cost a pass over
 * every alarm. Each snapshot has an index for each of its views. */
#ifndef IBMOND_MODEL_SNAPSHOT_ALARM_INDEX_H
#define IBMOND_MODEL_SNAPSHOT_ALARM_INDEX_H

#include "model/snapshot/snapshot.h"

#define ANY_PORT (-1)

/* Shared (util/shared.h). It points into the view, which must outlive it. */
const struct alarm_index *alarm_index_build(const struct view *view);

/* Whether it is an alarm for many devices, which has no place, and the chip with this GUID is among
 * them. The index has such an alarm under each of its chips, with port 0. */
bool alarm_stands_for(const struct snapshot *snapshot, const struct alarm *alarm, uint64_t guid);

/* The same for any chip of the chassis. */
bool alarm_stands_for_chassis(const struct snapshot *snapshot, const struct alarm *alarm,
			      const struct chassis *chassis);

/* Starts zeroed. The owner frees items; the alarms are borrowed from the snapshot. Look-ups may
 * add an alarm more than once, until alarm_list_keep(). */
struct alarm_list {
	const struct alarm **items;
	size_t count;
};

/* Adds the alarms that have either end at this chip or in this chassis, on that port number. Port 0
 * stands for the alarms that are about no port, and GUID 0 for this host's chassis. An
 * alarm_missing_host() counts as a GUID, with port 0. */
void alarm_list_add_at(struct alarm_list *list, const struct snapshot *snapshot, uint64_t guid,
		       int port);

/* The same for a chassis and each of its chips. For an own_chassis, it also adds the alarms about
 * the shared chassis as a whole. */
void alarm_list_add_in(struct alarm_list *list, const struct snapshot *snapshot,
		       const struct chassis *chassis, int port);

/* view may be NULL. */
void alarm_list_add_view(struct alarm_list *list, const struct view *view);

/* Leaves one of each alarm that passes, sorted by compare. As for qsort(), compare gets pointers to
 * items; it must tell any two alarms apart. */
void alarm_list_keep(struct alarm_list *list,
		     bool (*passes)(const void *context, const struct alarm *alarm),
		     const void *context, int (*compare)(const void *, const void *));

#endif
