/* What the fabric would lose if one link's cable were pulled. One thread uses a pull_costs. */
#ifndef IBMOND_MODEL_SNAPSHOT_PULL_COST_H
#define IBMOND_MODEL_SNAPSHOT_PULL_COST_H

#include "model/snapshot/view.h"
#include "util/map.h"

#define PULL_COST_SIZE 192

/* Set view, and leave the rest zeroed. The first question that needs it takes one pass over the
 * subnet, and each further one a pass over one switch. */
struct pull_costs {
	const struct view *view;
	struct subtree *subtrees; /* by chip */
	struct map hosts;
};

/* Such as "leaves leaf7 with 15 of 16 uplinks". port is of the view's topology. */
void pull_cost_describe(struct pull_costs *costs, const struct port *port,
			char text[PULL_COST_SIZE]);

void pull_costs_free(struct pull_costs *costs);

#endif
