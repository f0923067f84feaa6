/* Discovery and link state: the walk that builds the graph and keeps it current. */
#ifndef IBMOND_COLLECTORS_FABRIC_WALK_H
#define IBMOND_COLLECTORS_FABRIC_WALK_H

#include "collectors/fabric/subnet.h"

/* Follows every link from the local port. False if the local port itself does not answer. */
bool walk_subnet(struct subnet *subnet);

/* Rereads the port's LID by directed route, and has the next walk identify its neighbour again.
 * Run the engine afterwards. */
void walk_verify(struct node_port *port);

/* Rereads the descriptions that the last walk did not, with one MAD for each node. */
void walk_reread_names(struct subnet *subnet);

#endif
