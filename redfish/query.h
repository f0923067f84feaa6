/* Reads a resource and applies the request's query options. */
#ifndef IBMOND_REDFISH_QUERY_H
#define IBMOND_REDFISH_QUERY_H

#include "redfish/routes.h"

/* Writes the whole reply. Returns -1 after a refusal. */
int query_read(const struct route *route, const struct target *target, struct http_reply *reply);

/* Parses only $skip and $top, which are refused unless is_collection. On -1 the refusal is in
 * reply. */
int request_read_query(const struct http_request *request, bool is_collection,
		       struct window *window, struct http_reply *reply);

/* The root's ProtocolFeaturesSupported. */
json_t *query_features(void);

#endif
