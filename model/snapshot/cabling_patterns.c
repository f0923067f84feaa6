/* What a subnet's own regularity says about its cabling. Each check needs a clear majority, so a
 * subnet without the pattern gets no finding. */
#include "model/snapshot/cabling.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/text.h"

#define LEAST_AGREEING 3

static int compare_values(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The value that three in four have, or else 0. Sorts the values. */
static uint64_t usual_value(uint64_t *values, size_t count)
{
	size_t agreeing = 0;

	array_sort(values, count, sizeof(*values), compare_values);
	for (size_t i = 0; i < count; i++)
		agreeing += values[i] == values[count / 2];
	return agreeing >= LEAST_AGREEING && 4 * agreeing >= 3 * count ? values[count / 2] : 0;
}

static bool is_leaf(const struct cabling_faults *faults, const struct chip *chip)
{
	return chip->tier == 1 && !chip->module->slot_kind && chip->plane <= 1 &&
	       reader_reachability(faults->reader, chip) == REACH_REACHABLE;
}

/* "mlx5_3" of "gpu01 mlx5_3"; NULL if the port leads to no adapter with such a name. */
static const char *rail_of(const struct cabling_faults *faults, const struct port *port)
{
	const struct chip *far = cabling_is_joined(faults, port) ? port->peer->chip : NULL;
	const char *space = far ? strchr(far->name, ' ') : NULL;

	return space && chip_is_host_adapter(far) && !is_factory_name(far->name) ? space + 1 : NULL;
}

static uint64_t adapter_key(const struct chip *adapter, uint64_t rail)
{
	return host_key(adapter->name, adapter->identity.guid) ^ rail;
}

static uint64_t usual_rail(const struct cabling_faults *faults, const struct chip *leaf)
{
	uint64_t rails[MAX_PORTS + 1];
	size_t count = 0;

	for (size_t i = 0; i < leaf->port_count; i++)
		if (rail_of(faults, &leaf->ports[i]))
			rails[count++] = text_hash(rail_of(faults, &leaf->ports[i]));
	return usual_value(rails, count);
}

struct rails {
	uint64_t *of_chips;  /* the usual one of each leaf, or 0 */
	struct map leaves;   /* one for each rail */
	struct map adapters; /* the switch port of each, by adapter_key() */
};

/* An adapter is on the wrong rail if its own has leaves, and its host has an adapter of this leaf's
 * rail that is elsewhere. So a host of another kind, which shares the leaf, is left alone. */
static void check_rail(struct cabling_faults *faults, const struct rails *rails,
		       const struct port *port)
{
	uint64_t usual = rails->of_chips[port->chip - faults->view->topology->chips];
	const char *rail = usual ? rail_of(faults, port) : NULL;

	if (!rail || text_hash(rail) == usual || !map_get(&rails->leaves, text_hash(rail)))
		return;

	const struct port *sister = map_get(&rails->adapters, adapter_key(port->peer->chip, usual));

	if (sister && sister->chip != port->chip)
		cabling_fault(faults, "wrong_rail", port->chip, port,
			      "%s is in %s, but the other hosts have their %s on that switch",
			      port->peer->chip->name, PLACE(faults, port), rail_of(faults, sister));
}

static void check_rails(struct cabling_faults *faults)
{
	const struct topology *topology = faults->view->topology;
	struct rails rails = { .of_chips = xcalloc(topology->chip_count + 1, sizeof(uint64_t)) };

	for (size_t i = 0; i < topology->chip_count; i++) {
		struct chip *chip = &topology->chips[i];

		rails.of_chips[i] = is_leaf(faults, chip) ? usual_rail(faults, chip) : 0;
		if (rails.of_chips[i])
			map_put(&rails.leaves, rails.of_chips[i], chip);
	}
	for (struct port *port = topology->ports; port < topology->ports + topology->port_count;
	     port++)
		if (rail_of(faults, port))
			map_put(&rails.adapters,
				adapter_key(port->peer->chip, text_hash(rail_of(faults, port))),
				port);
	for (size_t i = 0; i < topology->port_count; i++)
		check_rail(faults, &rails, &topology->ports[i]);
	map_clear(&rails.leaves, NULL);
	map_clear(&rails.adapters, NULL);
	free(rails.of_chips);
}

static uint64_t count_uplinks(const struct cabling_faults *faults, const struct chip *leaf)
{
	uint64_t count = 0;

	for (const struct port *port = leaf->ports; port < leaf->ports + leaf->port_count; port++)
		count += cabling_is_joined(faults, port) && port->peer->chip->tier > leaf->tier;
	return count;
}

static bool are_sisters(const struct chip *a, const struct chip *b)
{
	return a->identity.device_id == b->identity.device_id &&
	       a->identity.port_count == b->identity.port_count;
}

/* Checks the leaves of one model, from the first of them. A leaf with half the usual uplinks or
 * fewer, and more than one short, is taken to be built that way. */
static void check_sisters(struct cabling_faults *faults, const struct chip *first)
{
	const struct topology *topology = faults->view->topology;
	const struct chip *end = topology->chips + topology->chip_count;
	uint64_t *counts = NULL;
	size_t count = 0;

	for (const struct chip *chip = first; chip < end; chip++)
		if (is_leaf(faults, chip) && are_sisters(chip, first))
			*ARRAY_APPEND(counts, count) = count_uplinks(faults, chip);

	uint64_t usual = usual_value(counts, count);

	for (const struct chip *chip = first; usual && chip < end; chip++) {
		uint64_t own = is_leaf(faults, chip) && are_sisters(chip, first)
				       ? count_uplinks(faults, chip)
				       : usual;

		if (own < usual && (2 * own > usual || own + 1 == usual))
			cabling_fault(faults, "few_uplinks", chip, NULL,
				      "%s has %" PRIu64 " of the %" PRIu64
				      " uplinks that its sisters have",
				      chip->module->chassis->name, own, usual);
	}
	free(counts);
}

void cabling_check_patterns(struct cabling_faults *faults)
{
	const struct topology *topology = faults->view->topology;
	struct map models = { 0 };

	check_rails(faults);
	for (struct chip *chip = topology->chips; chip < topology->chips + topology->chip_count;
	     chip++)
		if (is_leaf(faults, chip) &&
		    !map_put(&models,
			     (uint64_t)chip->identity.device_id << 8 | chip->identity.port_count,
			     chip))
			check_sisters(faults, chip);
	map_clear(&models, NULL);
}
