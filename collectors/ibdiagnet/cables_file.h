/* ibdiagnet2.cables, which lies beside the db_csv. Only a run with --get_cable_info writes it, so
 * it may be from another run than the db_csv. Its readings keep the time of their own run. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_CABLES_FILE_H
#define IBMOND_COLLECTORS_IBDIAGNET_CABLES_FILE_H

#include "collectors/ibdiagnet/run.h"

struct cables_file {
	int64_t date; /* of its run, in seconds since 1970 */
	struct listed_cable {
		uint64_t port_guid;
		uint8_t number;
		struct cable cable; /* with a reference to its monitors */
	} * cables;
	size_t count;
};

/* Reads into a zeroed file. Call cables_file_clear() afterwards, also after a failure. */
int cables_file_read(struct cables_file *file, struct lines *lines, struct error *error);
void cables_file_clear(struct cables_file *file);

/* Call it after run_enter(). It skips ports that the run lacks. A file with the date 0 stands for
 * one that does not exist. */
void cables_file_enter(const struct cables_file *file, const struct run *run,
		       struct ledger *ledger);

#endif
