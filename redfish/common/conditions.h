/* Status.Conditions: the active alarms that concern a resource, or something in it. */
#ifndef IBMOND_REDFISH_COMMON_CONDITIONS_H
#define IBMOND_REDFISH_COMMON_CONDITIONS_H

#include "redfish/common/payload.h"

/* The limit for a whole source. Other resources are bounded by their number of ports and parts. */
#define MAX_SOURCE_CONDITIONS 100

/* Which alarms are the conditions of a kind of resource. */
struct concern;

extern const struct concern concerns_manager, concerns_fabric, concerns_device, concerns_port,
	concerns_endpoint, concerns_cable, concerns_chassis, concerns_power, concerns_cooling,
	concerns_part, concerns_sensor, concerns_system;

/* The worst come first, and silenced ones last. */
void put_conditions(json_t *resource, const struct target *target, const struct concern *concern);

#endif
