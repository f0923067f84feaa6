/* Reads a cabling plan as a spreadsheet saves it; see docs/cabling.md. */
#ifndef IBMOND_AGENT_CONFIG_CABLING_TABLE_H
#define IBMOND_AGENT_CONFIG_CABLING_TABLE_H

#include "model/objects/cabling_plan.h"
#include "util/error.h"

/* Adds the file's rows to plan. Returns 0, -1 with the error set, or 1 if the file has no header
 * with the four columns, and so is no such table. The caller clears plan, even after a failure. */
int cabling_table_read(const char *path, struct cabling_plan *plan, struct error *error);

#endif
