#include "collectors/mlx/link_registers.h"

#include "util/bytes.h"
#include "util/macros.h"
#include "util/text.h"

#define PAGE 0x8     /* where PDDR's page and PPCNT's counters begin */
#define MOST_SHIFT 3 /* a cage has at most 8 ports, and a port 8 parts */
#define STATE_ACTIVE 3
#define STATE_PHYSICALLY_UP 5
#define LAST_HISTOGRAM_KIND 3 /* the next is for test patterns */

void pddr_decode_drop(const uint8_t *data, struct link_drop *drop)
{
	unsigned blame = dword_bits(data, PAGE, 3, 0);
	unsigned intent = dword_bits(data, PAGE, 7, 4);

	*drop = (struct link_drop){
		.local_code = dword_bits(data, PAGE + 0x4, 7, 0),
		.remote_code = dword_bits(data, PAGE + 0x8, 7, 0),
		.blame = blame < BLAME_COUNT ? blame : BLAME_UNKNOWN,
		.intent = intent < INTENT_COUNT ? intent : INTENT_UNKNOWN,
	};
}

uint16_t pddr_decode_obstacle(const uint8_t *data)
{
	return dword_bits(data, PAGE + 0x4, 15, 0);
}

enum fec_mode pddr_decode_fec(const uint8_t *data)
{
	static const uint8_t modes[] = {
		FEC_NONE,       FEC_FIRECODE,     FEC_RS_528,     FEC_RS_271,     [6] = FEC_RS_544,
		FEC_RS_544,     [9] = FEC_RS_271, FEC_RS_271,     FEC_RS_544_PLR, FEC_RS_544_PLR,
		FEC_RS_271_PLR, FEC_RS_271_PLR,   FEC_RS_271_PLR,
	};
	unsigned state = dword_bits(data, PAGE + 0x4, 31, 24);
	unsigned code = dword_bits(data, PAGE + 0x1c, 31, 16);

	/* Firmware that does not fill this page gives zeroes, which would mean "no FEC". */
	return (state == STATE_ACTIVE || state == STATE_PHYSICALLY_UP) && code < ARRAY_SIZE(modes)
		       ? modes[code]
		       : FEC_UNKNOWN;
}

void ppcnt_decode(const uint8_t *data, struct bit_error_rates *rates)
{
	const size_t first = PAGE + 0x60;

	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++) {
		unsigned coefficient = dword_bits(data, first + 4 * (size_t)rate, 3, 0);
		unsigned magnitude = dword_bits(data, first + 4 * (size_t)rate, 15, 8);
		/* The largest magnitude is how the firmware says that it has seen no error. */
		double value = magnitude == UINT8_MAX ? 0 : coefficient / pow(10, magnitude);

		rates->values[rate] = magnitude && value <= 1 ? value : NAN;
	}
}

/* Neighbouring counters of one width. */
static const struct counter_run {
	uint8_t group, offset, size, count;
	uint8_t first; /* enum phy_counter */
} counter_runs[] = {
	{ PPCNT_PHYSICAL, 0x78, 8, 2, PHY_CORRECTED_BLOCKS },
	{ PPCNT_PHYSICAL, 0xc4, 4, 1, PHY_RECOVERIES },
	{ PPCNT_STATISTICS, 0x08, 8, 1, PHY_BITS },
	{ PPCNT_STATISTICS, 0x10, 8, 1, PHY_ERRORS + RATE_SYMBOL },
	{ PPCNT_STATISTICS, 0x18, 8, 1, PHY_ERRORS + RATE_RAW },
	{ PPCNT_STATISTICS, 0x20, 8, PHY_LANES, PHY_LANE_ERRORS },
	{ PPCNT_STATISTICS, 0x7c, 8, 1, PHY_ERRORS + RATE_EFFECTIVE },
	{ PPCNT_RETRANSMISSION, 0x28, 8, 1, PHY_RETRANSMISSIONS },
	{ PPCNT_HISTOGRAM, 0x00, 8, FEC_BINS, PHY_BIN_BLOCKS },
};

static uint64_t sum_of(const uint8_t *counters, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += get_be(counters + 8 * i, 8);
	return sum;
}

/* Older firmware leaves some counters at zero, though its own rate shows that there were errors. */
static void drop_unfilled_errors(const uint8_t *data, struct phy_sample *sample)
{
	uint64_t of_lanes = sum_of(data + PAGE + 0x20, PHY_LANES);
	struct bit_error_rates lifetime;

	ppcnt_decode(data, &lifetime);
	if (of_lanes)
		phy_sample_set(sample, PHY_ERRORS + RATE_RAW, of_lanes);
	else if (sample->raw[PHY_ERRORS + RATE_RAW] || lifetime.values[RATE_RAW] > 0)
		sample->known &= ~(((1U << PHY_LANES) - 1) << PHY_LANE_ERRORS);
	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
		if (!sample->raw[PHY_ERRORS + rate] && lifetime.values[rate] != 0)
			sample->known &= ~(1U << (PHY_ERRORS + rate));
}

/* Fire code has counters of its own, for each of four lanes. A link uses only one kind of FEC. */
static void take_firecode_blocks(const uint8_t *data, struct phy_sample *sample)
{
	uint64_t corrected = sum_of(data + PAGE + 0x38, 4);
	uint64_t uncorrectable = sum_of(data + PAGE + 0x58, 4);

	if (corrected || uncorrectable) {
		phy_sample_set(sample, PHY_CORRECTED_BLOCKS, corrected);
		phy_sample_set(sample, PHY_UNCORRECTABLE_BLOCKS, uncorrectable);
	}
}

void ppcnt_decode_counters(enum ppcnt_group group, const uint8_t *data, struct phy_sample *sample)
{
	for (const struct counter_run *run = counter_runs;
	     run < counter_runs + ARRAY_SIZE(counter_runs); run++)
		for (size_t i = 0; run->group == group && i < run->count; i++)
			phy_sample_set(
				sample, run->first + i,
				get_be(data + PAGE + run->offset + i * run->size, run->size));
	if (group == PPCNT_STATISTICS)
		drop_unfilled_errors(data, sample);
	else if (group == PPCNT_PHYSICAL)
		take_firecode_blocks(data, sample);
}

void pphcr_decode(const uint8_t *data, struct fec_bins *bins)
{
	unsigned kind = dword_bits(data, 0x0, 31, 28);
	unsigned count = dword_bits(data, 0x4, 23, 16);

	*bins = (struct fec_bins){ .count = count < FEC_BINS ? count : FEC_BINS,
				   .correctable = dword_bits(data, 0x8, 23, 16) };
	for (size_t bin = 0; bin < bins->count; bin++) {
		bins->least[bin] = dword_bits(data, 0x10 + 4 * bin, 5, 0);
		bins->most[bin] = dword_bits(data, 0x10 + 4 * bin, 21, 16);
		if (bins->least[bin] > bins->most[bin] ||
		    (bin && bins->least[bin] <= bins->most[bin - 1]))
			bins->count = 0;
	}
	if (!kind || kind > LAST_HISTOGRAM_KIND || !bins->correctable)
		bins->count = 0;
}

void pllp_decode(const uint8_t *data, char label[PORT_LABEL_SIZE])
{
	unsigned cage = dword_bits(data, 0x0, 9, 0);
	unsigned port = dword_bits(data, 0x4, 11, 8);
	unsigned port_shift = dword_bits(data, 0x4, 27, 24);
	unsigned part = dword_bits(data, 0x4, 3, 0);
	unsigned part_shift = dword_bits(data, 0x4, 19, 16);

	label[0] = '\0';
	if (!cage || port_shift > MOST_SHIFT || part_shift > MOST_SHIFT || part >> part_shift ||
	    port > 1U << port_shift || (port_shift && !port))
		return;
	text_format(label, PORT_LABEL_SIZE, "1/%u", cage);
	if (port_shift)
		text_format(label, PORT_LABEL_SIZE, "%s/%u", label, port);
	if (part_shift)
		text_format(label, PORT_LABEL_SIZE, "%s/%u", label, part + 1);
}
