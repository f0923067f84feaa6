/* Mellanox's own attributes, answered from a table that ../answers.py keeps for each node. */
#ifndef LAB_VENDOR_H
#define LAB_VENDOR_H

#include "mad.h"
#include "state.h"

bool vendor_handles(const uint8_t *mad);

/* The state must be locked. The tables lie beside its file, at state_path. */
void vendor_answer(const char *state_path, const struct lab_node *node, unsigned local_port,
		   const uint8_t *request, uint8_t reply[MAD_SIZE]);

#endif
