#include "model/objects/phy.h"

#include "model/objects/counter.h"
#include "util/macros.h"

_Static_assert(PHY_COUNTER_COUNT <= 32, "widen phy_sample.known");

#define ANY 0

/* The error limits of NVIDIA's table V06; see docs/bad-links.md. The first row that fits applies.
 * Where the table differs by chip, this has the more lenient figure. */
static const struct limit_row {
	uint8_t speed, fec;
	bool is_copper;
	float limits[ERROR_RATE_COUNT];
} limit_rows[] = {
	{ SPEED_NDR, FEC_RS_544, true, { 1e-7F, 1e-13F, 1e-13F } },
	{ SPEED_NDR, FEC_RS_544, ANY, { 1e-5F, 1e-13F, 1e-13F } },
	{ SPEED_NDR, FEC_RS_544_PLR, true, { 1e-6F, 1e-11F, 1e-14F } },
	{ SPEED_NDR, FEC_RS_544_PLR, ANY, { 1e-5F, 1e-11F, 1e-14F } },
	{ SPEED_NDR, FEC_RS_271_PLR, true, { 1e-6F, 1e-11F, 1e-14F } },
	{ SPEED_NDR, FEC_RS_271_PLR, ANY, { 1e-5F, 1e-11F, 1e-14F } },
	{ SPEED_NDR, ANY, ANY, { 1e-5F, 1e-11F, 1e-13F } },
	{ SPEED_HDR, ANY, ANY, { 1e-5F, 1e-13F, 1e-13F } },
	{ SPEED_EDR, FEC_NONE, ANY, { 1e-13F, 1e-13F, 1e-13F } },
	{ SPEED_EDR, FEC_RS_271, ANY, { 1e-12F, 1e-13F, 1e-13F } },
	{ SPEED_EDR, ANY, ANY, { 1e-9F, 1e-13F, 1e-13F } },
};

/* InfiniBand's own bound, for the speeds that the table lacks. */
static const float other_limits[ERROR_RATE_COUNT] = { NAN, NAN, 1e-12F };

const float *phy_limits(enum link_speed speed, enum fec_mode fec, const struct cable *cable)
{
	bool is_copper = cable && (cable->medium == MEDIUM_PASSIVE_COPPER ||
				   cable->medium == MEDIUM_ACTIVE_COPPER);

	for (const struct limit_row *row = limit_rows; row < limit_rows + ARRAY_SIZE(limit_rows);
	     row++)
		if (row->speed == speed && (!row->fec || row->fec == fec) &&
		    (!row->is_copper || is_copper))
			return row->limits;
	return other_limits;
}

void phy_sample_set(struct phy_sample *sample, enum phy_counter counter, uint64_t value)
{
	/* Only the count of bits gets that far, within months. */
	if (value >= IMPOSSIBLE_COUNT && (counter != PHY_BITS || value == UINT64_MAX))
		return;
	sample->raw[counter] = value;
	sample->known |= 1U << counter;
}

float phy_fec_tail(const struct phy_status *phy)
{
	float tail = NAN;

	for (unsigned bin = 0; bin < phy->bins.count; bin++)
		if (phy->blocks[bin] > 0)
			tail = fmaxf(tail, phy->bins.least[bin]);
	return tail;
}
