/* What one simulated subnet knows beyond ibsim: a file that the test and every process under test
 * map at once. ../state.py declares the same structures and creates the file. */
#ifndef LAB_STATE_H
#define LAB_STATE_H

#include <stdint.h>

#define SMP_DATA_SIZE 64

enum mad_kinds {
	KIND_SMP = 1 << 0,
	KIND_PERF = 1 << 1,
	KIND_VENDOR = 1 << 2,
	KIND_OTHER = 1 << 3,
};

enum fault {
	FAULT_NONE,
	FAULT_SHORT,
	FAULT_WRONG_ATTRIBUTE,
	FAULT_WRONG_PORT,
	FAULT_BAD_VERSION,
	FAULT_DUPLICATE,
	FAULT_LATE,
	FAULT_WRONG_TID,
	FAULT_BUSY,
	FAULT_REFUSED,
};

/* A counter has one store, whichever attributes show it. The order is that of ../counters.py. */
enum slot {
	SLOT_ERRORS = 0,
	SLOT_TRAFFIC = 12,
	SLOT_XMIT_WAIT = 16,
	SLOT_QP1_DROPPED = 17,
	SLOT_CASTS = 18,
	SLOT_RCV_DETAILS = 22,
	SLOT_DISCARD_DETAILS = 28,
	SLOT_VL_PACKETS = 32,
	SLOT_VL_DATA = 48,
	SLOT_VL_FLOW_ERRORS = 64,
	SLOT_VL_XMIT_WAIT = 80,
	SLOT_SL_XMIT_DATA = 96,
	SLOT_SL_RCV_DATA = 112,
	SLOT_FEC_BLOCKS = 128,
	SLOT_COUNT = 152,
};

/* Replaces the bits of an SMP attribute that are set in mask. */
struct patch {
	uint8_t mask[SMP_DATA_SIZE];
	uint8_t bits[SMP_DATA_SIZE];
};

/* A counter reads value + per_second * (now - since_ns). */
struct lab_port {
	uint64_t since_ns;
	uint64_t value[SLOT_COUNT];
	uint64_t per_second[SLOT_COUNT];
	uint64_t narrow_only[SLOT_CASTS]; /* what PortCounters shows on top of that */
	struct patch port_info;
	struct patch mlnx_port_info;
};

struct lab_node {
	uint64_t guid;
	uint64_t m_key;
	uint64_t pm_key;
	uint64_t vs_key;
	uint64_t latency_ns;
	uint64_t busy_until_ns;
	uint64_t optional_attributes; /* bit n: PerfMgt attribute n is answered */
	uint64_t option_mask;
	uint32_t first_port; /* index of its port 0 */
	uint32_t port_count;
	uint32_t is_switch;
	uint32_t perf_cap_mask;
	uint32_t perf_cap_mask2;
	uint32_t perf_in_driver;
	uint32_t tick;
	uint32_t is_limited; /* its membership of the default partition */
	uint32_t silent_kinds;
	uint32_t latency_kinds;
	uint32_t loss_ppm;
	uint32_t fault;
	uint32_t fault_kinds;
	uint32_t fault_attribute; /* 0 for any */
	int32_t faults_left;      /* negative for no end */
	uint32_t redirect_qp;     /* 0 for no redirection */
	uint32_t redirect_lid;    /* 0 for a redirection by GID alone */
	uint32_t home_lid;        /* where ibsim routes what is sent to redirect_lid */
	struct patch description;
};

/* The file holds this, then the nodes in order of GUID, then their ports. */
struct lab_header {
	uint32_t header_size;
	uint32_t node_size;
	uint32_t port_size;
	uint32_t node_count;
	uint32_t generation; /* changes when the adapter goes away */
	uint32_t drop_timeouts;
	uint32_t remembers_routes;
	uint32_t local_is_limited;
	uint64_t random;
	char socket_name[64];
	char sim_host[32];
};

struct state {
	int fd;
	struct lab_header *header;
	struct lab_node *nodes;
	struct lab_port *ports;
};

/* Returns 0 or a negative errno. The mapping lasts as long as the process. */
int state_open(struct state *state, const char *path);

/* Excludes other processes, but not other threads. */
void state_lock(struct state *state);
void state_unlock(struct state *state);

/* Both return NULL if there is no such thing. */
struct lab_node *state_node(struct state *state, uint64_t guid);
struct lab_port *state_port(struct state *state, const struct lab_node *node, unsigned number);

/* The next number of the sequence that the test seeded. */
uint32_t state_random(struct state *state);

#endif
