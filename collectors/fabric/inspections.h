/* Gives each Mellanox chip of a subnet an inspector, and runs a few at a time between sweeps. */
#ifndef IBMOND_COLLECTORS_FABRIC_INSPECTIONS_H
#define IBMOND_COLLECTORS_FABRIC_INSPECTIONS_H

#include "collectors/fabric/subnet.h"

void inspections_add_node(struct node *node);
void inspections_drop_node(struct node *node);
void inspections_port_changed(const struct node_port *port);

/* LIDs or keys have changed, so every inspector discards what it has read. */
void inspections_distrust(struct subnet *subnet);

/* For the end of a sweep: asks why links have dropped. It waits a moment for the answers, so that
 * a link's alarm has its reason from the start. The rest are read after the sweep. */
void inspections_explain_drops(struct subnet *subnet, msec_t sweep_began_at);

void inspections_start(struct subnet *subnet);

#endif
