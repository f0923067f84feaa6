/* The collector that takes a subnet from the files of ibdiagnet. It sends no MAD. Each sweep looks
 * whether the file has been replaced, and enters the run in it if that is complete and new. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_IBDIAGNET_H
#define IBMOND_COLLECTORS_IBDIAGNET_IBDIAGNET_H

#include "collectors/collector.h"
#include "model/ledger/ledger.h"

struct ibdiagnet_settings {
	char *path;     /* a db_csv, or the folder that has it */
	msec_t max_age; /* 0 for no limit */
};

/* All three arguments must outlive the collector. The ledger's settings must name the dump. */
struct collector *ibdiagnet_collector_new(const struct ibdiagnet_settings *settings,
					  struct ledger *ledger, const stop_flag *stop);

#endif
