/* What the actions Ibmond.TracePath and Ibmond.ReadPath need; docs/congestion.md describes them. */
#ifndef IBMOND_REDFISH_PATHS_H
#define IBMOND_REDFISH_PATHS_H

#include "model/control/paths.h"
#include "redfish/common/payload.h"
#include "util/error.h"

/* Counts the ports that a swept or dumped subnet knows by this LID or port GUID, and sets *end to
 * one of them. A switch counts once. */
size_t path_find_address(const struct reader *reader, const char *text, struct link_end *end);

/* Takes a path whose ends have GUIDs. Chooses the subnet, and the ports of an adapter whose number
 * is 0. Returns that subnet, or NULL if the path cannot be traced. */
const struct view *path_choose(const struct reader *reader, struct path *path, struct error *error);

/* The path, with each hop's readings and alarms as they are now. */
json_t *path_payload(const struct reader *reader, const struct path *path);

#endif
