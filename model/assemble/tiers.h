/* Tells leaves from spines, by how the switches are cabled. */
#ifndef IBMOND_MODEL_ASSEMBLE_TIERS_H
#define IBMOND_MODEL_ASSEMBLE_TIERS_H

#include "model/objects/topology.h"

/* Sets each chip's tier. The topology must have its peers and modules. */
void topology_find_tiers(struct topology *topology);

#endif
