#include "model/ledger/phy.h"

#include "model/ledger/record.h"
#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

/* A window is the growth of two such spans, of which the second is still filling. */
#define SPAN MINUTES(10)

#define LIGHT_STEP_DB 0.5F
#define LEAST_LIGHT_STEPS 3
/* Light that has held its level for this long is no longer falling. */
#define LIGHT_SETTLED DAYS(7)

struct phy_window {
	uint64_t raw[PHY_COUNTER_COUNT];
	uint32_t known;      /* in the last sample */
	uint32_t ever_known; /* and so in raw */
	uint32_t measured;   /* those whose growth covers the window */
	bool is_standard;
	struct span {
		msec_t began_at;
		float growth[PHY_COUNTER_COUNT];
	} earlier, current;
};

bool ledger_port_has_phy_registers(const struct port_record *port)
{
	return port->phy && !port->phy->is_standard;
}

static void restart_window(struct phy_window *window, msec_t at)
{
	window->earlier = window->current = (struct span){ .began_at = at };
	window->measured = 0;
}

static bool has(uint32_t set, unsigned counter)
{
	return set >> counter & 1;
}

/* A link that comes up has errors while it trains, and may be another link than before. */
static bool has_relinked(const struct port_record *port, msec_t since)
{
	return port->status.slow->link_changed_at > since || port->drops.at > since;
}

static bool was_cleared(const struct phy_window *window, const struct phy_sample *sample)
{
	for (unsigned c = PHY_BITS; c < PHY_COUNTER_COUNT; c++)
		if (has(window->known & sample->known, c) && sample->raw[c] < window->raw[c])
			return true;
	return false;
}

static void add_to_window(struct phy_window *window, const struct phy_sample *sample,
			  const struct link *link, msec_t last_at, msec_t at)
{
	uint32_t both = window->known & sample->known;

	if (last_at - window->current.began_at >= SPAN) {
		window->earlier = window->current;
		window->current = (struct span){ .began_at = last_at };
	}
	for (unsigned c = PHY_BITS; c < PHY_COUNTER_COUNT; c++)
		if (has(both, c))
			window->current.growth[c] += (float)(sample->raw[c] - window->raw[c]);
	/* The standard attribute counts no bits. */
	if (sample->is_standard)
		window->current.growth[PHY_BITS] +=
			(float)link_signal_rate(link->lanes, link->speed) * (float)(at - last_at) /
			SECONDS(1);
	window->measured |= both;
}

/* A counter that fell was cleared. One from another source than before adds nothing yet. */
static void add_to_totals(struct phy_status *status, const struct phy_window *window,
			  const struct phy_sample *sample)
{
	status->known_totals = 0;
	for (unsigned c = 0; c < PHY_TOTAL_COUNT; c++) {
		bool continues = has(window->ever_known, c) && sample->raw[c] >= window->raw[c];

		if (!has(sample->known, c))
			continue;
		status->known_totals |= 1U << c;
		if (continues)
			status->totals[c] += sample->raw[c] - window->raw[c];
		else if (has(window->ever_known, c) || !status->totals[c])
			status->totals[c] += sample->raw[c];
	}
}

static float growth_of(const struct phy_window *window, unsigned counter)
{
	return has(window->measured, counter)
		       ? window->earlier.growth[counter] + window->current.growth[counter]
		       : NAN;
}

/* More errors than bits cannot be true. */
static float per_bit(float errors, float bits)
{
	return bits > 0 && errors <= bits ? errors / bits : NAN;
}

static void set_rates(struct phy_status *status, const struct phy_window *window, unsigned lanes)
{
	float bits = window->earlier.growth[PHY_BITS] + window->current.growth[PHY_BITS];

	status->bits = bits > 0 ? bits : NAN;
	status->window = bits > 0 ? status->stamp.at - window->earlier.began_at : 0;
	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
		status->rates[rate] = per_bit(growth_of(window, PHY_ERRORS + rate), bits);
	for (unsigned lane = 0; lane < PHY_LANES; lane++)
		status->lane_rates[lane] =
			lane < lanes ? per_bit(growth_of(window, PHY_LANE_ERRORS + lane),
					       bits / (float)lanes)
				     : NAN;
	for (unsigned bin = 0; bin < FEC_BINS; bin++)
		status->blocks[bin] = bin < status->bins.count && bits > 0
					      ? growth_of(window, PHY_BIN_BLOCKS + bin)
					      : NAN;
}

void ledger_port_phy(struct port_record *port, const struct phy_sample *sample, struct stamp stamp)
{
	const struct phy_status *last = port->status.slow->phy;

	if (!sample->known || (sample->is_standard && ledger_port_has_phy_registers(port)))
		return;
	if (!port->phy)
		port->phy = xcalloc(1, sizeof(*port->phy));

	struct phy_window *window = port->phy;
	struct phy_status status = last ? *last : (struct phy_status){ 0 };

	if (window->is_standard != sample->is_standard)
		*window = (struct phy_window){ .is_standard = sample->is_standard };
	status.is_first = !window->known || has_relinked(port, status.stamp.at);
	if (status.is_first)
		restart_window(window, stamp.at);
	else if (!was_cleared(window, sample))
		add_to_window(window, sample, &port->status.link, status.stamp.at, stamp.at);
	add_to_totals(&status, window, sample);
	for (unsigned c = 0; c < PHY_COUNTER_COUNT; c++)
		if (has(sample->known, c))
			window->raw[c] = sample->raw[c];
	window->known = sample->known;
	window->ever_known |= sample->known;
	if (sample->bins.count)
		status.bins = sample->bins;
	status.stamp = stamp;
	set_rates(&status, window, port->status.link.lanes);

	struct slow_status *slow = port_status_edit(&port->status);

	shared_unref(slow->phy);
	slow->phy = shared_copy(&status, sizeof(status));
}

/* What the old cable did is not held against the new one. */
static void take_new_cable(struct port_record *port)
{
	struct port_record *ends[] = { port, port->peer };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		window_count_clear(&ends[i]->window_counts);
		ends[i]->light = (struct light_trend){ 0 };
		ends[i]->has_new_cable = true;
		ends[i]->unsaved = UNSAVED_URGENT;
	}
}

static void follow_light(struct light_trend *trend, float dbm, msec_t at)
{
	if (trend->stepped_at && dbm <= trend->step_dbm - LIGHT_STEP_DB) {
		trend->steps += trend->steps < UINT8_MAX;
		trend->step_dbm = dbm;
		trend->stepped_at = at;
	} else if (!trend->stepped_at || dbm >= trend->step_dbm + LIGHT_STEP_DB ||
		   at - trend->stepped_at > LIGHT_SETTLED) {
		*trend = (struct light_trend){ dbm, dbm, at, 0 };
	}
}

void port_record_follow_cable(struct port_record *port)
{
	const struct slow_status *slow = port->status.slow;
	const struct cable *cable = slow->cable;
	uint32_t serial = cable->serial[0] ? (uint32_t)text_hash(cable->serial) : port->last_serial;
	float light =
		cable_least_light(cable, slow->cable_verdict.judged_lanes, MONITOR_RX_POWER, NULL);

	if (port->last_serial && serial != port->last_serial)
		take_new_cable(port);
	port->last_serial = serial;
	if (cable->medium >= MEDIUM_ACTIVE_OPTICAL && link_is_up(&port->status.link) &&
	    cable->stamp.at >= slow->link_changed_at && light > 0)
		follow_light(&port->light, dbm_of(light), cable->stamp.at);
}

float port_record_light_loss(const struct port_record *port)
{
	const struct light_trend *trend = &port->light;

	return trend->steps >= LEAST_LIGHT_STEPS ? trend->peak_dbm - trend->step_dbm : 0;
}
