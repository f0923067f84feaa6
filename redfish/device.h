/* What several resources say in the same words about a chip, or about the far end of a link. */
#ifndef IBMOND_REDFISH_DEVICE_H
#define IBMOND_REDFISH_DEVICE_H

#include "redfish/oem.h"

extern const struct oem_type oem_device, oem_peer;

/* The target's chip as a resource with a name, maker, model, serial number and Status. */
json_t *device_resource(const struct target *target);

/* Adds Oem.Ibmond of type oem_device. */
void device_attach_oem(json_t *resource, const struct target *target);

/* Of type oem_peer, or null. */
json_t *device_peer(const struct reader *reader, const struct port *port);

#endif
