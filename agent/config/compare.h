/* Tells a reload which collectors it can leave running. */
#ifndef IBMOND_AGENT_CONFIG_COMPARE_H
#define IBMOND_AGENT_CONFIG_COMPARE_H

#include "agent/config/config.h"

/* Whether the collector of that source has the same settings in both. source is HOST_CONTEXT or
 * the name of a subnet that both enable. False for a dump, which a reload always reads again. */
bool config_keeps_collector(const struct config *a, const struct config *b, const char *source);

#endif
