/* What the actions Ibmond.TracePath and Ibmond.ReadPath need; docs/congestion.md describes them. */
#ifndef IBMOND_REDFISH_DOCUMENTS_PATHS_H
#define IBMOND_REDFISH_DOCUMENTS_PATHS_H

#include "model/control/paths.h"
#include "redfish/common/payload.h"
#include "util/error.h"

/* Takes a path whose ends have GUIDs. Chooses the subnet, and the ports of an adapter whose number
 * is 0. Returns that subnet, or NULL if the path cannot be traced. */
const struct view *path_choose(const struct reader *reader, struct path *path, struct error *error);

/* The path, with each hop's readings and alarms as they are now. */
json_t *path_payload(const struct reader *reader, const struct path *path);

#endif
