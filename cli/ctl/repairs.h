/* The repair list, as report shows its head too. */
#ifndef IBMOND_CLI_CTL_REPAIRS_H
#define IBMOND_CLI_CTL_REPAIRS_H

#include "cli/ctl/call.h"

/* Prints the first few entries under a heading; nothing if there are none. Returns 0 or -1. */
int repairs_print_head(struct call *call);

#endif
