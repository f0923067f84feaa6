/* Asks the daemon's resolver what the user's words mean. */
#ifndef IBMOND_CLI_CTL_NAMES_H
#define IBMOND_CLI_CTL_NAMES_H

#include <jansson.h>

#include "cli/ctl/call.h"

/* The resolver's answer, with at least one match; the caller releases it. A --port that is a label
 * narrows the matches to ports. NULL, with the error set, if nothing matches. */
json_t *resolve_word(struct call *call, const char *word);

/* If the answer is one port, that becomes the value of --port. */
void take_port_of(struct call *call, const json_t *answer);

struct named_port {
	uint64_t guid;
	unsigned number;
};

/* The one port that the word names, with or without --port. */
int resolve_port(struct call *call, const char *word, struct named_port *port);

#endif
