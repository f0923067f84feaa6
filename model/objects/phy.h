/* The physical layer of a link's receiving end: what error correction has to do, and the limits
 * for that. */
#ifndef IBMOND_MODEL_OBJECTS_PHY_H
#define IBMOND_MODEL_OBJECTS_PHY_H

#include <stdint.h>

#include "model/objects/cable.h"
#include "model/objects/link.h"

#define PHY_LANES 8
#define FEC_BINS 16

enum phy_counter {
	PHY_CORRECTED_BLOCKS,
	PHY_UNCORRECTABLE_BLOCKS,
	PHY_RETRANSMISSIONS, /* times that this end had to send again */
	PHY_RECOVERIES,
	PHY_TOTAL_COUNT, /* those above are served as totals, and the rest as rates */
	PHY_BITS = PHY_TOTAL_COUNT,
	PHY_ERRORS, /* by enum error_rate */
	PHY_LANE_ERRORS = PHY_ERRORS + ERROR_RATE_COUNT,
	PHY_BIN_BLOCKS = PHY_LANE_ERRORS + PHY_LANES,
	PHY_COUNTER_COUNT = PHY_BIN_BLOCKS + FEC_BINS
};

/* A bin of the FEC histogram counts the blocks that had from least to most symbol errors. */
struct fec_bins {
	uint8_t count;       /* 0 if there is no histogram */
	uint8_t correctable; /* the most symbol errors that FEC can correct in a block */
	uint8_t least[FEC_BINS], most[FEC_BINS];
};

/* Raw values, which run from the last time that anybody cleared them. */
struct phy_sample {
	uint32_t known; /* bit n is enum phy_counter n */
	uint64_t raw[PHY_COUNTER_COUNT];
	struct fec_bins bins; /* with a count of 0, the last ones still hold */
	bool is_standard;     /* from PortExtendedSpeedsCounters, and not from registers */
};

/* Shared (util/shared.h). Rates and blocks are those of a window that ends at the stamp. They are
 * NAN if unknown, as they are until the link has been read twice. */
struct phy_status {
	struct stamp stamp;
	msec_t window;
	bool is_first;                    /* the link has been read only once */
	uint64_t totals[PHY_TOTAL_COUNT]; /* these do not go back while ibmond runs */
	uint8_t known_totals;             /* bit n is enum phy_counter n */
	struct fec_bins bins;
	float bits;
	float rates[ERROR_RATE_COUNT];
	float lane_rates[PHY_LANES]; /* before correction */
	float blocks[FEC_BINS];
};

/* Leaves the counter unknown if the value cannot be true. */
void phy_sample_set(struct phy_sample *sample, enum phy_counter counter, uint64_t value);

/* The most symbol errors that a block is known to have had in the window; NAN if unknown. */
float phy_fec_tail(const struct phy_status *phy);

/* The most errors per bit that a sound link has, by enum error_rate; NAN where no limit is known.
 * An unknown FEC mode or medium gets the most lenient limits of its speed. */
const float *phy_limits(enum link_speed speed, enum fec_mode fec, const struct cable *cable);

/* Whether the link sends again what it cannot correct. */
static inline bool fec_retransmits(enum fec_mode fec)
{
	return fec == FEC_RS_544_PLR || fec == FEC_RS_271_PLR;
}

#endif
