/* The tables that show is made of. Each function adds to an array of rows, or fails. */
#ifndef IBMOND_CLI_CTL_LISTS_H
#define IBMOND_CLI_CTL_LISTS_H

#include "cli/ctl/devices.h"
#include "cli/ctl/table.h"

extern const struct column port_columns[];
extern const struct column sensor_columns[];

/* Of the selected devices. */
int add_ports(struct call *call, const struct devices *devices, json_t *rows);
int add_sensors(struct call *call, const struct devices *devices, json_t *rows);

/* Sets the values in a row that no path gives: device, link and errors, if it has them. */
void port_complete(json_t *row, const struct device *device, const json_t *port);

#endif
