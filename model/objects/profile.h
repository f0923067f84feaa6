/* Facts about a model of chassis that its devices do not report. A new model is a row in profile.c,
 * or a section of the configuration. */
#ifndef IBMOND_MODEL_OBJECTS_PROFILE_H
#define IBMOND_MODEL_OBJECTS_PROFILE_H

#include "model/objects/hardware.h"

struct port_set {
	uint64_t bits[4];
};

void port_set_add(struct port_set *set, unsigned number);

bool port_set_is_empty(const struct port_set *set);

/* The place of a port in the set, from 1, or 0 if it is not in it. */
unsigned port_set_rank(const struct port_set *set, unsigned number);

/* Zero means "not set" in every member. */
struct profile {
	/* Which chassis it is for: those whose model, part number or node description matches one
	 * of the patterns, or the one that has this GUID or a chip with it. */
	const char *match;
	uint64_t guid;
	const char *name;  /* for that one chassis */
	const char *model; /* overrides what the devices report */

	const char *location, *contact;
	unsigned supplies; /* bays */
	unsigned supplies_needed;
	unsigned supply_watts;
	unsigned power_mode; /* enum redundancy_mode */
	unsigned fans;
	unsigned fans_needed;
	unsigned chip_warning; /* degrees Celsius */
	unsigned chip_critical;
	unsigned chip_shutdown;
	unsigned ambient_limit;
	unsigned front_ports; /* of each leaf chip, which has them as its lowest ports */
	float cable_watts;    /* what each cage can give */
	struct port_set downlinks;
	struct port_set uplinks;
};

struct profile_list {
	const struct profile *items;
	size_t count;
};

bool chassis_has_guid(const struct chassis *chassis, uint64_t guid);

/* The chassis's built-in profile, overridden by the configured profiles for its model, and then by
 * the one for its GUID. */
struct profile profile_for(const struct profile_list *configured, const struct chassis *chassis,
			   const char *part_number);

#endif
