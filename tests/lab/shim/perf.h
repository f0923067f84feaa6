/* A node's performance management agent. It replaces ibsim's, which is of one kind only and counts
 * the very MADs that read it. */
#ifndef LAB_PERF_H
#define LAB_PERF_H

#include "mad.h"
#include "state.h"

/* Answers a request that reached node through its port local_port. The state must be locked. */
void perf_answer(struct state *state, const struct lab_node *node, unsigned local_port,
		 const struct packet *request, uint8_t reply[MAD_SIZE]);

#endif
