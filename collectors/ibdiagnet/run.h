/* One run of ibdiagnet, read whole and checked before any of it reaches the ledger. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_RUN_H
#define IBMOND_COLLECTORS_IBDIAGNET_RUN_H

#include "collectors/ibdiagnet/lines.h"
#include "model/ledger/ledger.h"

/* NODES may declare so many in all. Every port of a switch takes memory, even without a row. */
#define MAX_DUMP_PORTS 500000

/* A port that has a row in PORTS. */
struct run_port {
	struct run_node *node;
	struct run_port *peer;
	struct port_identity identity;
	struct link link;
	uint8_t number;
	uint8_t fec;                           /* enum fec_mode */
	struct counter_sample counters;        /* each in the widest form that the run has */
	uint16_t narrow_errors[COUNTER_COUNT]; /* the other form of those in has_narrow */
	counter_set has_narrow;
	bool has_error_rates;
	struct bit_error_rates error_rates;
};

/* What a run may say of a port whether or not it has a link. */
struct run_slot {
	struct run_port *port; /* NULL for a port that is down */
	struct cable *cable;   /* owned, with a reference to its monitors; or NULL */
	char label[PORT_LABEL_SIZE];
	uint8_t cage; /* 0 if unknown */
};

struct run_node {
	struct chip_identity identity;
	struct run_slot *slots;      /* by port number, from 0 to identity.port_count */
	struct equipment *equipment; /* or NULL */
	msec_t uptime;               /* 0 if unknown */
	int tick;                    /* -1 if unknown */
};

struct run {
	int64_t date; /* seconds since 1970; 0 if the file does not give it */
	struct run_node **nodes;
	size_t node_count;
	size_t port_count;
	struct map nodes_by_guid;
	bool has_index;
	bool lists_managers;
	struct subnet_manager manager; /* the master, or else the first; port_guid 0 for none */
};

#define DATE_EXAMPLE "a time such as 2025-03-31 23:43:18 UTC +0000"

/* In seconds since 1970; 0 if the text is not such a time. */
int64_t date_in(const char *text);

/* Reads a db_csv into a zeroed run. Call run_clear() afterwards, also after a failure. */
int run_read(struct run *run, struct lines *lines, struct error *error);
void run_clear(struct run *run);

/* NULL if the run has no such node, or the node no such port. */
struct run_slot *run_slot(const struct run *run, uint64_t guid, uint64_t number);

/* Replaces the slot's cable with one of which nothing is known, and returns that. */
struct cable *run_slot_new_cable(struct run_slot *slot);

/* Enters all of the run as the ledger's next sweep. It may be entered only once. */
void run_enter(struct run *run, struct ledger *ledger);

#endif
