/* The identity of the SNMPv3 engine. A manager accepts a recorded message again if the same id
 * ever comes with the same boot count, so the count is on disk before it is used. */
#ifndef IBMOND_MIBS_ENGINE_H
#define IBMOND_MIBS_ENGINE_H

#include <stdint.h>

#include "util/error.h"

#define ENGINE_FILE "snmp-engine"
#define ENGINE_ID_SIZE 13

struct engine {
	uint8_t id[ENGINE_ID_SIZE];
	uint32_t boots; /* from 1 */
};

/* Counts one more boot of the engine saved in state_dir. If that is damaged or cannot be written,
 * the engine gets a new id and a warning is logged. */
int engine_boot(struct engine *engine, const char *state_dir, struct error *error);

#endif
