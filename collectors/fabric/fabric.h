/* The collector for one subnet. It opens its port when it can, and tries again at every sweep. */
#ifndef IBMOND_COLLECTORS_FABRIC_FABRIC_H
#define IBMOND_COLLECTORS_FABRIC_FABRIC_H

#include "collectors/mlx/inspector.h"

struct fabric_settings {
	struct channel_settings channel;
	struct engine_settings engine;
	struct inspector_settings inspection;
	char *key_dir;
	msec_t interval;
	msec_t uncabled_interval;  /* for ports that have never had a link */
	msec_t detail_interval;    /* error breakdowns and per-VL counters */
	msec_t discovery_interval; /* names, addresses and cabling that seem unchanged */
};

/* All three arguments must outlive the collector. */
struct collector *fabric_collector_new(const struct fabric_settings *settings,
				       struct ledger *ledger, const stop_flag *stop);

/* Has the next sweep read every node's description again. */
void fabric_collector_reread_names(struct collector *collector);

#endif
