/* The Manager's actions, through which operators silence, forget, accept, dump and trace. */
#ifndef IBMOND_REDFISH_ACTIONS_H
#define IBMOND_REDFISH_ACTIONS_H

#include "http/message.h"
#include "redfish/common/links.h"

#define ACTIONS_URI MANAGER_URI "/Actions/Oem"

/* By its name, such as "Ibmond.Silence"; NULL if there is none. */
const struct action *action_find(const char *name);

/* The Manager resource, with these actions in Actions.Oem. */
json_t *build_manager(const struct target *target);

/* Checks the role and the body, runs the target's action, and replies. -1 after a refusal. */
int action_run(const struct target *target, const struct http_request *request,
	       struct http_reply *reply);

#endif
