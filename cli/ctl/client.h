/* Redfish requests to the daemon, all on one connection. A failure sets call->error, with advice.
 * Text in replies is cleaned and safe to print. */
#ifndef IBMOND_CLI_CTL_CLIENT_H
#define IBMOND_CLI_CTL_CLIENT_H

#include "cli/ctl/call.h"
#include "cli/ctl/value.h"

#define ROOT "/redfish/v1"
#define MANAGER ROOT "/Managers/ibmond"

/* The caller releases the reply. Returns NULL on failure. */
json_t *client_get(struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes text fit to be the value of a query parameter. The caller frees the result. */
char *client_escape(const char *text);

/* The collection at uri, or at uri/child. Its members are expanded by levels. */
struct listing {
	const char *uri;
	const char *child;
	const char *filter;
	unsigned levels;
	uint64_t skip;
};

/* Returns an array of the members of all pages, which the caller releases, or NULL on failure. */
json_t *client_list(struct call *call, struct listing listing);

/* How many members there are, or -1. */
json_int_t client_count(struct call *call, struct listing listing);

/* Runs an action of the manager. Takes ownership of parameters. An empty reply gives an empty
 * object. */
json_t *client_act(struct call *call, const char *action, json_t *parameters);

/* Calls take() for each streamed event after last_id, until take() returns false or the daemon
 * refuses the request. Reconnects when the daemon restarts. */
typedef bool record_fn(void *context, const json_t *record);
int client_follow(struct call *call, const char *last_id, record_fn *take, void *context);

/* Returns the URL's host, which the caller frees, or NULL for a Unix socket. Valid only after a
 * request. */
char *client_host(const struct call *call);

void client_free(struct client *client);

#endif
