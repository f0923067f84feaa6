/* One row of a route table: a URI pattern, and the functions that answer it. */
#ifndef IBMOND_REDFISH_COMMON_ROUTE_H
#define IBMOND_REDFISH_COMMON_ROUTE_H

#include "redfish/common/collection.h"
#include "redfish/common/conditions.h"

/* Returns NULL if the target has no such resource. */
typedef json_t *builder_fn(const struct target *target);

/* A builder that reads query parameters of its own. Returns NULL after a refusal. */
typedef json_t *asker_fn(const struct target *target, struct http_reply *reply);

/* Writes the whole reply. Returns -1 after a refusal. */
typedef int handler_fn(const struct target *target, const struct http_request *request,
		       struct http_reply *reply);

struct route {
	const char *pattern; /* a {word} stands for one segment */
	const char *type;    /* DMTF's schema; NULL for a document that is not a resource */
	builder_fn *build;   /* set for a single resource */
	asker_fn *ask;       /* in place of build, for a resource that is too costly to $expand */
	lister_fn *list;     /* set for a collection; an action has neither */
	const struct concern *concerns; /* which alarms are its Conditions; NULL if it has none */
	handler_fn *handle; /* handles the methods in allow that build or list does not */
	const char *allow;  /* with handle: "GET, HEAD, POST" */
	bool may_block;     /* it reads the disk or the whole fabric, so a worker does it */
	bool is_public;     /* needs no login */
};

#endif
