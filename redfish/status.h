/* The Status property, from the model's health and reachability. What is unknown is null. */
#ifndef IBMOND_REDFISH_STATUS_H
#define IBMOND_REDFISH_STATUS_H

#include "redfish/payload.h"

json_t *status_of_fabric(const struct reader *reader, const struct view *view, bool collecting);
json_t *status_of_chip(const struct reader *reader, const struct chip *chip);
json_t *status_of_port(const struct reader *reader, const struct port *port);

/* The port's state, and the worse of its health and its adapter's. */
json_t *status_of_endpoint(const struct reader *reader, const struct port *port);

#endif
