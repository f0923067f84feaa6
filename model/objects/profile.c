#include "model/objects/profile.h"

#include <string.h>

#include "util/macros.h"
#include "util/patterns.h"

/* From the makers' hardware manuals. The CS7510's gives no budget for cables. */
static const struct profile built_in[] = {
	{ .match = "CS7510 MCS7510*",
	  .supplies = 6,
	  .supplies_needed = 3,
	  .supply_watts = 2500,
	  .fans = 12,
	  .fans_needed = 11,
	  .chip_warning = 100,
	  .chip_critical = 120,
	  .chip_shutdown = 130,
	  .ambient_limit = 40 },
	{ .match = "CS8500 MCS8500*", .cable_watts = 4.9F },
	{ .match = "SB77?0 MSB77?0*",
	  .chip_warning = 100,
	  .chip_critical = 120,
	  .chip_shutdown = 130 },
	{ .match = "SB7890 MSB7890*", .cable_watts = 3.5F },
};

void port_set_add(struct port_set *set, unsigned number)
{
	set->bits[number / 64] |= (uint64_t)1 << number % 64;
}

bool port_set_is_empty(const struct port_set *set)
{
	return !memcmp(set, &(struct port_set){ 0 }, sizeof(*set));
}

unsigned port_set_rank(const struct port_set *set, unsigned number)
{
	uint64_t bit = (uint64_t)1 << number % 64;
	unsigned rank = __builtin_popcountll(set->bits[number / 64] & (bit | (bit - 1)));

	for (unsigned word = 0; word < number / 64; word++)
		rank += __builtin_popcountll(set->bits[word]);
	return set->bits[number / 64] & bit ? rank : 0;
}

bool chassis_has_guid(const struct chassis *chassis, uint64_t guid)
{
	if (chassis->kind != CHASSIS_SWITCH && chassis->kind != CHASSIS_MODULAR)
		return false;
	for (size_t m = 0; m < chassis->module_count; m++) {
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++) {
			const struct chip_identity *chip = &chassis->modules[m].chips[c]->identity;

			if (chip->guid == guid ||
			    chip_had_guid(chassis->modules[m].chips[c], guid) ||
			    (chip->system_guid == guid && !system_guid_is_placeholder(guid)))
				return true;
		}
	}
	return chassis->guid == guid;
}

static void overlay_ports(struct port_set *below, const struct port_set *above)
{
	if (!port_set_is_empty(above))
		*below = *above;
}

static void overlay(struct profile *below, const struct profile *above)
{
#define TAKE(member) (below->member = above->member ? above->member : below->member)
	TAKE(name);
	TAKE(model);
	TAKE(location);
	TAKE(contact);
	TAKE(supplies);
	TAKE(supplies_needed);
	TAKE(supply_watts);
	TAKE(power_mode);
	TAKE(fans);
	TAKE(fans_needed);
	TAKE(chip_warning);
	TAKE(chip_critical);
	TAKE(chip_shutdown);
	TAKE(ambient_limit);
	TAKE(front_ports);
#undef TAKE
	if (above->cable_watts > 0)
		below->cable_watts = above->cable_watts;
	overlay_ports(&below->downlinks, &above->downlinks);
	overlay_ports(&below->uplinks, &above->uplinks);
}

struct profile profile_for(const struct profile_list *configured, const struct chassis *chassis,
			   const char *part_number)
{
	const struct profile_list lists[] = { { built_in, ARRAY_SIZE(built_in) }, *configured };
	struct profile own = { 0 };
	struct profile profile = { 0 };

	if (chassis->kind == CHASSIS_HOST)
		return profile;
	for (size_t i = 0; i < configured->count; i++)
		if (configured->items[i].guid &&
		    chassis_has_guid(chassis, configured->items[i].guid))
			overlay(&own, &configured->items[i]);

	const char *const texts[] = { own.model ? own.model : chassis->model, part_number,
				      chassis->modules[0].chips[0]->identity.description };

	for (size_t l = 0; l < ARRAY_SIZE(lists); l++)
		for (size_t i = 0; i < lists[l].count; i++)
			for (size_t t = 0; t < ARRAY_SIZE(texts); t++)
				if (texts[t][0] &&
				    patterns_match(lists[l].items[i].match, texts[t]))
					overlay(&profile, &lists[l].items[i]);
	overlay(&profile, &own);
	return profile;
}
