/* $select: cuts a payload down to the properties that the client names. */
#ifndef IBMOND_REDFISH_PROTOCOL_SELECT_H
#define IBMOND_REDFISH_PROTOCOL_SELECT_H

#include <jansson.h>

#include "util/error.h"

/* Parses "Name,Status/Health". The caller releases the selection. NULL if text is malformed. */
json_t *selection_parse(const char *text, struct error *error);

/* A new payload that shares its values with the given one, which is left as it is. A path into an
 * array applies to each element. @odata.id, @odata.type and a collection's count and nextLink
 * always stay. */
json_t *selection_apply(const json_t *selection, json_t *payload);

#endif
