/* Requests to the daemon, all on one connection. A failure sets the call's error, in words that say
 * what to do. Text in replies has been made safe to print. */
#ifndef IBMOND_CLI_CTL_CLIENT_H
#define IBMOND_CLI_CTL_CLIENT_H

#include "cli/ctl/call.h"
#include "cli/ctl/value.h"

#define ROOT "/redfish/v1"
#define MANAGER ROOT "/Managers/ibmond"

/* The caller drops the reply. NULL on a failure. */
json_t *client_get(struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* A collection, or one that is called child under uri. Its members come levels deep. */
struct listing {
	const char *uri;
	const char *child;
	const char *filter;
	unsigned levels;
	uint64_t skip;
};

/* An array of all members, from all pages. The caller drops it. NULL on a failure. */
json_t *client_list(struct call *call, struct listing listing);

/* How many members there are, or -1. */
json_int_t client_count(struct call *call, struct listing listing);

/* Runs an action of the manager, and takes over parameters. An empty reply is an empty object. */
json_t *client_act(struct call *call, const char *action, json_t *parameters);

/* Passes on each record of the event stream after the one with that id, until take returns false
 * or the daemon refuses. It outlasts restarts of the daemon. */
typedef bool record_fn(void *context, const json_t *record);
int client_follow(struct call *call, const char *last_id, record_fn *take, void *context);

/* The host in the URL, which the caller frees, or NULL with a Unix socket. After a request only. */
char *client_host(const struct call *call);

void client_free(struct client *client);

#endif
