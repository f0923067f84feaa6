/* Limits the work and the memory of one request, and the memory of all replies together.
 *
 * A handler first runs on its listener's thread, where other clients wait for it. It reports what
 * it does as it goes. If that is more than a quick request needs, the report fails, the reply is
 * discarded, and the handler runs again on a worker (http/workers.h). There a report fails only if
 * the server's budget has no more memory, and then the client gets 503. */
#ifndef IBMOND_HTTP_ALLOWANCE_H
#define IBMOND_HTTP_ALLOWANCE_H

#include <stdbool.h>
#include <stddef.h>

/* For handlers, which find theirs in the request. NULL allows everything. After the first false,
 * all three return false: the handler must then change nothing, and should return soon. */
struct allowance;

/* Counts steps of work, each about that of building one resource. */
bool allowance_spend(struct allowance *allowance, size_t steps);

/* Counts memory that the handler keeps until it returns, the reply's body included. */
bool allowance_reserve(struct allowance *allowance, size_t bytes);

/* Call it before anything that may wait, such as a query of a database. */
bool allowance_may_block(struct allowance *allowance);

/* The rest is for the server. Any thread, but one at a time for each allowance. */

struct budget *budget_new(void);
void budget_free(struct budget *budget);

/* True if so many replies are unread that not even a small one may be made. */
bool budget_is_spent(struct budget *budget);

enum allowance_state {
	ALLOWANCE_OPEN,
	ALLOWANCE_NEEDS_WORKER,
	ALLOWANCE_NO_MEMORY,
};

/* The server sets the first two members, which are borrowed, and zeroes the rest. */
struct allowance {
	struct budget *budget;
	const char *user;
	enum allowance_state state;
	bool is_on_worker;
	size_t steps;
	size_t reserved;
	size_t held; /* of the budget */
	struct allowance *next;
};

/* Before each call of the handler. */
void allowance_begin(struct allowance *allowance, bool is_on_worker);

/* After it. Holds length bytes for the body, and gives the rest back. If may_refuse, a large body
 * that does not fit sets ALLOWANCE_NO_MEMORY instead. */
void allowance_settle(struct allowance *allowance, size_t length, bool may_refuse);

/* Once the reply has been sent or dropped. */
void allowance_end(struct allowance *allowance);

#endif
