/* What a port says about its link, and the rates that follow from it. */
#ifndef IBMOND_MODEL_OBJECTS_LINK_H
#define IBMOND_MODEL_OBJECTS_LINK_H

#include <stdbool.h>
#include <stdint.h>

/* An XDR cable carries up to this many planes, each a link of its own between two ports. */
#define MAX_PLANES 4

/* InfiniBand's own numbers. */
enum port_state {
	PORT_STATE_UNKNOWN,
	PORT_STATE_DOWN,
	PORT_STATE_INIT,
	PORT_STATE_ARMED,
	PORT_STATE_ACTIVE,
	PORT_STATE_COUNT
};

enum phys_state {
	PHYS_UNKNOWN,
	PHYS_SLEEP,
	PHYS_POLLING,
	PHYS_DISABLED,
	PHYS_TRAINING,
	PHYS_LINK_UP,
	PHYS_ERROR_RECOVERY,
	PHYS_TEST,
	PHYS_COUNT
};

/* Slowest first. IBMOND-MIB serves these numbers plus one: add at the end only. */
enum link_speed {
	SPEED_UNKNOWN,
	SPEED_SDR,
	SPEED_DDR,
	SPEED_QDR,
	SPEED_FDR10,
	SPEED_FDR,
	SPEED_EDR,
	SPEED_HDR,
	SPEED_NDR,
	SPEED_XDR,
	SPEED_COUNT
};

/* Forward error correction. IBMOND-MIB serves these numbers plus one: add at the end only. */
enum fec_mode {
	FEC_UNKNOWN,
	FEC_NONE,
	FEC_FIRECODE,
	FEC_RS_528,
	FEC_RS_271, /* low latency */
	FEC_RS_544,
	FEC_RS_544_PLR, /* PLR: the link retransmits what it cannot correct */
	FEC_RS_271_PLR,
	FEC_MODE_COUNT
};

struct speed_desc {
	uint32_t signal_kbps; /* of one lane, with line coding */
	uint32_t data_kbps;   /* of one lane, without it */
};

extern const struct speed_desc speed_descs[SPEED_COUNT];
extern const char *const fec_mode_names[FEC_MODE_COUNT];
extern const char *const speed_names[SPEED_COUNT];
extern const char *const port_state_names[PORT_STATE_COUNT];
extern const char *const phys_state_names[PHYS_COUNT];

/* Zero is "unknown" in every field. */
struct link {
	uint8_t state;      /* enum port_state */
	uint8_t phys_state; /* enum phys_state */
	uint8_t lanes;      /* active width: 1, 2, 4, 8 or 12; only while up */
	uint8_t speed;      /* enum link_speed; only while up */
	uint8_t data_vls;   /* virtual lanes in operation, besides VL15; only while up */
	uint16_t mtu;       /* octets; only while up */
};

/* What one end can do and is allowed to do. Bit n of a width set is n lanes; bit n of a speed set
 * is enum link_speed n. An empty set is unknown. */
struct link_ability {
	uint16_t widths_supported;
	uint16_t widths_enabled;
	uint16_t speeds_supported;
	uint16_t speeds_enabled;
};

/* Physically up: Init, Armed or Active. */
bool link_is_up(const struct link *link);

/* Bits per second in one direction; 0 if the width or the speed is unknown. */
uint64_t link_data_rate(unsigned lanes, enum link_speed speed);
uint64_t link_signal_rate(unsigned lanes, enum link_speed speed);

/* Compares data rates, so 2X HDR is as fast as 4X EDR. Where a rate is unknown, it compares the
 * widths and the speeds that are known. */
bool link_is_slower(const struct link *link, const struct link *than);

/* The best member of a width set or a speed set; 0 for an empty one. */
unsigned link_set_best(uint16_t set);

#endif
