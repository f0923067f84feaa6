/* A source: a collector, its ledger, and the thread that sweeps, evaluates the rules, saves,
 * publishes and announces. Only the main thread calls these functions. */
#ifndef IBMOND_AGENT_SOURCE_H
#define IBMOND_AGENT_SOURCE_H

#include "agent/delivery.h"

struct source;

/* number is HOST_SOURCE or an unused number; name is HOST_CONTEXT or a subnet's name. Publishes the
 * saved state, with every reading unknown. Does not start the thread. */
struct source *source_new(unsigned number, const char *name, const struct config *config,
			  struct source_services *services, struct error *error);

const char *source_name(const struct source *source);

/* Runs one full sweep on the calling thread, instead of source_start(). Never clears counters. */
void source_collect_once(struct source *source);

int source_start(struct source *source, struct error *error);

/* If the collector's own settings have changed, takes effect at once, with a new discovery.
 * Otherwise it takes effect at the next sweep. Totals and alarms are kept. */
void source_reconfigure(struct source *source, const struct config *config);

/* Asks the thread to stop, without waiting, so that several sources can stop in parallel. */
void source_interrupt(struct source *source);

/* Saves and frees the source. With for_good, also withdraws its alarms. Returns false if the thread
 * is stuck in a driver. The source is then abandoned: it never saves or publishes again, and the
 * services must never be freed. */
bool source_free(struct source *source, bool for_good);

#endif
