/* Reads a plan of the cabling: the output of ibnetdiscover, or a spreadsheet's table. */
#ifndef IBMOND_AGENT_CONFIG_CABLING_PLAN_FILE_H
#define IBMOND_AGENT_CONFIG_CABLING_PLAN_FILE_H

#include "model/objects/cabling_plan.h"
#include "util/error.h"

/* Adds the file's links to plan. The caller clears plan, even after a failure. */
int cabling_plan_read(const char *path, struct cabling_plan *plan, struct error *error);

#endif
