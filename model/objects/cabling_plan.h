/* How a subnet is meant to be cabled. All zeroes is a plan that expects nothing. */
#ifndef IBMOND_MODEL_OBJECTS_CABLING_PLAN_H
#define IBMOND_MODEL_OBJECTS_CABLING_PLAN_H

#include "model/objects/topology.h"
#include "util/map.h"

struct link_end {
	uint64_t guid; /* 0 for none */
	uint8_t number;
};

struct planned_link {
	uint8_t number; /* at the near end */
	struct link_end far;
	uint8_t lanes, speed; /* both 0 if no rate is planned */
	bool far_is_switch;
	char far_port[PORT_NAME_SIZE]; /* as a row calls a port that has never been seen; or "" */
	char far_name[DESCRIPTION_SIZE];
};

struct planned_node {
	uint64_t guid; /* guid_stand_in() of its name, for a device that has never been seen */
	struct planned_link *links;
	size_t count;
};

/* A cable as a spreadsheet lists it. The plan owns the text. */
struct plan_row {
	unsigned line;
	char *devices[2], *ports[2];
	uint8_t lanes, speed; /* both 0 if no rate is planned */
};

/* A plan that is read from a file has either nodes or rows. assemble/resolve_plan.c makes of it a
 * plan that has only nodes and refusals. */
struct cabling_plan {
	struct map nodes; /* struct planned_node, by GUID */
	struct plan_row *rows;
	size_t row_count;
	char **refusals; /* each says which row does not fit the subnet, and why */
	size_t refusal_count;
};

void cabling_plan_add(struct cabling_plan *plan, uint64_t guid, const struct planned_link *link);

/* NULL if nothing is expected at that port. */
const struct planned_link *cabling_plan_at(const struct cabling_plan *plan, uint64_t guid,
					   unsigned number);

/* What the far port is called. Returns text. */
const char *planned_port_name(const struct planned_link *link, char text[PORT_NAME_SIZE]);

void cabling_plan_clear(struct cabling_plan *plan);

#endif
