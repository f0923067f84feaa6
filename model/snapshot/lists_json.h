/* JSON for the readings that come in lists, as --once and the status page both have it. Each json_t
 * returned is a new reference. An unknown value is null. */
#ifndef IBMOND_MODEL_SNAPSHOT_LISTS_JSON_H
#define IBMOND_MODEL_SNAPSHOT_LISTS_JSON_H

#include "model/snapshot/readings.h"

extern const char *const redundancy_group_names[GROUP_COUNT];

/* Adds "redundancy", "parts" and "sensors" to object. */
void put_hardware_lists(json_t *object, const struct reader *reader, const struct chassis *chassis);

/* The monitors of the module in a port's cage, by name. */
json_t *monitors_json(const struct reader *reader, const struct port *port);

/* The recent raw error rate of each lane, and each bin of the FEC histogram as From, To and Blocks.
 * Both are empty while they are unknown. */
json_t *lane_rates_json(const struct phy_status *phy);
json_t *fec_histogram_json(const struct phy_status *phy);

/* The names of the port's saturated counters. */
json_t *saturated_json(const struct reader *reader, const struct port *port);

/* A driver's counters, by name. counters may be NULL. */
json_t *driver_counters_json(const struct driver_counters *counters);

#endif
