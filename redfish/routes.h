/* From a URI to the objects that it names and the function that describes them. */
#ifndef IBMOND_REDFISH_ROUTES_H
#define IBMOND_REDFISH_ROUTES_H

#include "redfish/conditions.h"
#include "redfish/resources.h"

struct route {
	const char *pattern;  /* a {word} stands for one segment */
	const char *type;     /* DMTF's schema; NULL for a document that is not a resource */
	builder_fn *build;    /* either this */
	lister_fn *list;      /* or, for a collection, this; an action has neither */
	concern_fn *concerns; /* which alarms are its Conditions; NULL if it has none */
	bool is_public;       /* needs no login */
};

/* target comes with its service and reader, and is given the rest. One slash may end the path.
 * NULL if there is no such URI or no such object. */
const struct route *route_find(const char *path, struct target *target);

#endif
