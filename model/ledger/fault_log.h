/* Remembers which cables have had a fault in which ports, so that a fault can be followed when a
 * cable is moved or replaced. It is saved. Only the ledger's thread uses it. */
#ifndef IBMOND_MODEL_LEDGER_FAULT_LOG_H
#define IBMOND_MODEL_LEDGER_FAULT_LOG_H

#include "model/objects/cable.h"
#include "model/objects/cabling_plan.h"
#include "model/objects/diagnosis.h"
#include "util/map.h"

#define FAULT_MEMORY DAYS(90)

/* One link with one cable. The first end is the one that carries the link's alarms. */
struct faulty_link {
	struct link_end ends[2];
	char serials[2][sizeof(((struct cable *)0)->serial)]; /* "" if unknown */
	bool has_transceivers;
	msec_t at;             /* when it last had the fault, to within an hour */
	struct diagnosis last; /* from all the evidence */
	struct diagnosis
		by_past; /* from the earlier entries alone; of no kind if they do not tell */
	bool is_unsaved;
};

/* All zeroes is empty. */
struct fault_log {
	struct map links;
	msec_t pruned_at;
};

/* The entry with the same ends and serials, or NULL. */
struct faulty_link *fault_log_find(const struct fault_log *log, const struct faulty_link *like);

/* Adds a copy, and sets its by_past. NULL if the log is full. */
struct faulty_link *fault_log_add(struct fault_log *log, const struct faulty_link *link);

void fault_log_clear(struct fault_log *log);

#endif
