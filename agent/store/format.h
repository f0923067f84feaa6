/* The tables of state.db, and the migration from each released format. See docs/state.md. */
#ifndef IBMOND_AGENT_STORE_FORMAT_H
#define IBMOND_AGENT_STORE_FORMAT_H

#include "util/files/database.h"

#define STORE_FORMAT 2

extern const struct database_format state_format;

#endif
