#include "model/assemble/tiers.h"

#include <stdlib.h>

#include "util/alloc.h"

/* A spine may have a few hosts, such as the subnet manager's. A switch is surely a leaf if one in
 * so many of its cables leads to a host. */
#define LEAF_SHARE 4
#define ANY_SHARE MAX_PORTS

static bool has_hosts(const struct chip *chip, size_t share)
{
	size_t hosts = 0, cables = 0;

	for (const struct port *port = chip->ports; port < chip->ports + chip->port_count; port++) {
		cables += port->peer != NULL;
		hosts += port->peer && chip_is_host_adapter(port->peer->chip);
	}
	return chip->identity.kind == CHIP_SWITCH && hosts && hosts * share >= cables;
}

/* Gives every other switch its distance from the nearest of those in tier 1. */
static void spread(struct topology *topology)
{
	struct chip **queue = xcalloc(topology->chip_count, sizeof(*queue));
	size_t count = 0;

	for (struct chip *chip = topology->chips; chip < topology->chips + topology->chip_count;
	     chip++)
		if (chip->tier == 1)
			queue[count++] = chip;
		else
			chip->tier = 0;
	for (size_t next = 0; next < count; next++) {
		const struct chip *chip = queue[next];

		for (size_t i = 0; i < chip->port_count; i++) {
			const struct port *peer = chip->ports[i].peer;
			struct chip *far =
				peer ? &topology->chips[peer->chip - topology->chips] : NULL;

			if (far && far->identity.kind == CHIP_SWITCH && !far->tier) {
				far->tier = chip->tier + (chip->tier < UINT8_MAX);
				queue[count++] = far;
			}
		}
	}
	free(queue);
}

void topology_find_tiers(struct topology *topology)
{
	struct chip *end = topology->chips + topology->chip_count;
	bool has_more_leaves = false;

	for (struct chip *chip = topology->chips; chip < end; chip++)
		chip->tier = has_hosts(chip, LEAF_SHARE);
	spread(topology);
	/* A leaf with few hosts now looks as if it were above the spines, or has no tier at all. */
	for (struct chip *chip = topology->chips; chip < end; chip++) {
		if (chip->tier != 1 && chip->tier != 2 && has_hosts(chip, ANY_SHARE)) {
			chip->tier = 1;
			has_more_leaves = true;
		}
	}
	if (has_more_leaves)
		spread(topology);
}
