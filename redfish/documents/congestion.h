/* The roots of congestion and their victims, of all sources. DMTF has no schema for them, so they
 * are a plain document; docs/congestion.md describes it. */
#ifndef IBMOND_REDFISH_DOCUMENTS_CONGESTION_H
#define IBMOND_REDFISH_DOCUMENTS_CONGESTION_H

#include "redfish/common/links.h"

#define CONGESTION_URI MANAGER_URI "/Oem/Ibmond/Congestion"

json_t *build_congestion(const struct target *target);

/* A port as the sending end of a link: who it is, where it leads, its load and what it loses. */
json_t *sender_object(const struct reader *reader, const struct port *port);

#endif
