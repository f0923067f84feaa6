/* Retries unresponsive neighbours and counter agents. A probe can cost a full timeout, so probes
 * run between sweeps, within the windows and with back-off. What answers is in the next sweep
 * again.
 */
#ifndef IBMOND_COLLECTORS_FABRIC_PROBES_H
#define IBMOND_COLLECTORS_FABRIC_PROBES_H

#include "collectors/fabric/subnet.h"

void probes_start(struct subnet *subnet, msec_t next_sweep_at);
void probes_drop_node(struct node *node);

#endif
