/* On the Unix socket, the login is who the kernel says the client is. */
#ifndef IBMOND_HTTP_PEER_H
#define IBMOND_HTTP_PEER_H

#include <sys/types.h>

#include "http/message.h"

#define PEER_OPERATOR_GROUP "ibmond"

struct peer_policy {
	uid_t administrator; /* besides root */
	gid_t operators;     /* (gid_t)-1 for none */
	gid_t readers;
};

/* The daemon's user, PEER_OPERATOR_GROUP and the daemon's group. Asks the name service, which may
 * block. */
struct peer_policy peer_policy_of_process(void);

/* groups includes the primary one. */
enum http_role peer_role(const struct peer_policy *policy, uid_t user, const gid_t *groups,
			 size_t count);

/* Of the process that connected fd, as it was then. user gets its uid, since asking the name
 * service could block. */
enum http_role peer_role_of_socket(const struct peer_policy *policy, int fd,
				   char user[HTTP_USER_SIZE]);

#endif
