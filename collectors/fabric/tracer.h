/* Follows the forwarding tables for an operator's request; see model/control/paths.h. */
#ifndef IBMOND_COLLECTORS_FABRIC_TRACER_H
#define IBMOND_COLLECTORS_FABRIC_TRACER_H

#include "collectors/fabric/subnet.h"
#include "model/control/paths.h"

#define NO_EXIT 255 /* in a forwarding table */
#define UNREAD_EXIT (-1)

/* The port by which a switch forwards this LID, or one of the two above. */
typedef int exit_fn(struct node *node, uint16_t lid);

/* Fills in the path's state, LID, hops and stop. */
void tracer_follow(const struct subnet *subnet, struct path *path, exit_fn *exit_of);

/* Answers the waiting request, if there is one, with two SMPs for each switch on the path. Call it
 * once between two sweeps. */
void tracer_step(struct subnet *subnet);

#endif
