/* The links that traffic between some hosts may have taken. Routing tables are not kept, so these
 * are all links on any shortest path. */
#ifndef IBMOND_HISTORY_PATHS_H
#define IBMOND_HISTORY_PATHS_H

#include "model/objects/topology.h"

/* Sets used for both ends of each link between switches that lies on a shortest path between two
 * different hosts. It costs one search of the switches for each switch that has such a host.
 *
 * hosts is parallel to topology->chips: a key that the adapters of one host share, or 0 for a chip
 * that takes no part. used and cut are parallel to topology->ports. A link is left out if cut is
 * set for either end; cut may be NULL. */
void paths_mark(const struct topology *topology, const uint64_t *hosts, const bool *cut,
		bool *used);

#endif
