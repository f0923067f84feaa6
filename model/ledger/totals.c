/* Turns hardware counters into 64-bit totals that never go back. Hardware counters may be narrow,
 * stop at their maximum, and be cleared by other tools. */
#include "model/ledger/record.h"

#include <string.h>

#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

/* A reply can be held up between the device and its time stamp. */
#define STAMP_SLACK SECONDS(1)
#define WIDEST_LINK 12

/* What the readings of a port's counters are judged by. */
struct interval {
	msec_t end;
	double most_bits; /* that the link could have carried in it */
	bool relinked;    /* the link went down or came up, which causes errors on a healthy link */
};

static const unsigned fewest_bits_per_count[] = {
	[COUNTS_ERRORS] = 8,
	[COUNTS_DATA] = 4 * 8,
	[COUNTS_PACKETS] = SHORTEST_PACKET * 8,
	[COUNTS_TICKS] = 8,
};

static uint64_t all_ones(unsigned bits)
{
	return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* A value below the last means that the counter was cleared. That is decided for each counter
 * alone: assuming that all were cleared would count the others twice when a tool clears only
 * some. */
static uint64_t growth_since(uint64_t last, uint64_t raw)
{
	return raw >= last ? raw - last : raw;
}

static uint64_t advance(uint64_t total, uint64_t growth, enum counter_class class)
{
	if (__builtin_mul_overflow(growth, class == COUNTS_DATA ? 4 : 1, &growth) ||
	    __builtin_add_overflow(total, growth, &total))
		return UINT64_MAX;
	return total;
}

/* Traffic can be read again after a crash, so it need not be saved before it is published. */
static void mark_unsaved(struct port_record *port, counter_set urgent)
{
	if (port->unsaved == UNSAVED_NOTHING)
		port->unsaved = UNSAVED_TOTALS;
	port->unsaved_counters |= urgent;
}

static void add_to_window(struct port_record *port, enum counter c, uint64_t growth,
			  const struct interval *interval)
{
	if (growth &&
	    (c == COUNTER_LINK_DOWNED || (counter_descs[c].threshold && !interval->relinked)))
		window_count_add(&port->window_counts, c, interval->end, growth);
	if (growth && c == COUNTER_LINK_DOWNED) {
		window_count_add(&port->window_counts, WINDOW_DOWNED_IN_DAY, interval->end, growth);
		port_record_counted_drops(port, growth, interval->end);
	}
}

static void doubt(struct port_record *port, counter_set counters)
{
	port->doubted |= counters;
	port->status.known &= ~counters;
	port->status.saturated &= ~counters;
}

/* Makes the sample's value the one that the next is compared with. */
static void take_raw(struct port_record *port, enum counter c, const struct counter_sample *sample,
		     bool other_register, msec_t at)
{
	const struct counter_desc *desc = &counter_descs[c];
	struct port_status *status = &port->status;
	counter_set bit = COUNTER_BIT(c);
	uint64_t raw = sample->raw[c];
	uint64_t last = port->raw[c];
	bool first = !(port->ever_read & bit);
	bool fell = raw < last;

	/* After a crash, a clear is detected only if the counter is below its saved value. So save
	 * whenever the top bit moves up, which keeps the saved value above half of the last
	 * reading. */
	if (first || other_register || fell || (raw ^ last) > last)
		mark_unsaved(port, bit);
	else if (raw != last)
		mark_unsaved(port, desc->class == COUNTS_ERRORS ? bit : 0);
	if ((port->may_lag & bit) && (fell || other_register))
		port_status_edit(status)->discontinuity_at = at;
	if (port->may_lag & bit)
		mark_unsaved(port, 0);
	port->may_lag &= ~bit;
	port->raw[c] = raw;
	port->ever_read |= bit;
	port->wide = (port->wide & ~bit) | (sample->wide & bit);
}

/* Returns whether the total grew by exactly what happened since the last reading. */
static bool enter_counter(struct port_record *port, enum counter c,
			  const struct counter_sample *sample, const struct interval *interval)
{
	const struct counter_desc *desc = &counter_descs[c];
	struct port_status *status = &port->status;
	counter_set bit = COUNTER_BIT(c);
	uint64_t raw = sample->raw[c];

	if (raw >= IMPOSSIBLE_COUNT) {
		doubt(port, bit);
		return false;
	}

	/* The narrow and the wide counter are separate registers, so their values do not
	 * compare. */
	bool other_register = port->ever_read & (port->wide ^ sample->wide) & bit;
	bool fell = raw < port->raw[c];
	bool was_doubted = port->doubted & bit;
	bool continuous = !other_register && !fell && !was_doubted && (status->known & bit);
	/* A fall from an impossible value is no clear: the counter may have come right again. */
	uint64_t growth =
		other_register || (fell && was_doubted) ? 0 : growth_since(port->raw[c], raw);

	take_raw(port, c, sample, other_register, interval->end);
	if (((status->known | port->doubted) & bit) &&
	    (double)growth * fewest_bits_per_count[desc->class] > interval->most_bits) {
		mark_unsaved(port, bit);
		doubt(port, bit);
		return false;
	}
	if (port->narrow && (port->narrow->known & sample->wide & bit))
		growth = narrow_errors_count_once(port->narrow, c, FORM_WIDE, growth,
						  interval->end > port->narrow->stamp.at);
	if (continuous)
		add_to_window(port, c, growth, interval);
	else if (growth && (desc->threshold || c == COUNTER_LINK_DOWNED))
		port->has_untimed_counts = true;
	status->totals[c] = advance(status->totals[c], growth, desc->class);
	port->doubted &= ~bit;
	status->known |= bit;
	if (raw == all_ones(sample->wide & bit ? 64 : desc->narrow.bits) ||
	    status->totals[c] == UINT64_MAX)
		status->saturated |= bit;
	else
		status->saturated &= ~bit;
	return continuous && !(status->saturated & bit);
}

static double growth_of(const struct port_status *status, const uint64_t *before,
			enum counter counter)
{
	return (double)(status->totals[counter] - before[counter]);
}

static void set_rates(struct port_status *status, const uint64_t *before, counter_set exact,
		      msec_t elapsed)
{
	static const enum counter octets[] = { COUNTER_TX_OCTETS, COUNTER_RX_OCTETS };
	static const enum counter packets[] = { COUNTER_TX_PACKETS, COUNTER_RX_PACKETS };
	double seconds = (double)elapsed / 1000;

	for (enum direction d = 0; d < DIRECTION_COUNT; d++) {
		struct traffic_rate *rate = &status->rates[d];

		*rate = (struct traffic_rate){ UNKNOWN_RATE, UNKNOWN_RATE };
		if (elapsed <= 0)
			continue;
		if (exact & COUNTER_BIT(packets[d]))
			rate->packets_per_second =
				(float)(growth_of(status, before, packets[d]) / seconds);
		if (exact & COUNTER_BIT(octets[d]))
			rate->bits_per_second =
				(float)(8 * growth_of(status, before, octets[d]) / seconds);
	}
}

/* Twice the best rate that the link has had. A host's counters also count the traffic between an
 * adapter's functions, which never crosses the link, so only the fastest link bounds them. */
static double fastest_possible(const struct port_record *port)
{
	const struct link *link = &port->status.link;
	uint64_t present = link_data_rate(link->lanes, link->speed);
	uint64_t best = link_data_rate(port->best_lanes, port->best_speed);

	if (!present || port->chip->ledger->kind == SOURCE_HOST)
		best = link_data_rate(WIDEST_LINK, SPEED_COUNT - 1);
	return 2 * (double)(best > present ? best : present);
}

static bool was_relinked(const struct port_record *port, msec_t since)
{
	return !link_is_up(&port->status.link) || port->status.slow->link_changed_at > since;
}

/* Call it before the sample is entered. */
static struct interval interval_of(const struct port_record *port,
				   const struct counter_sample *sample, msec_t start, msec_t end)
{
	counter_set comparable =
		sample->known & port->status.known & ~port->doubted & ~(sample->wide ^ port->wide);
	bool went_down = (comparable & COUNTER_BIT(COUNTER_LINK_DOWNED)) &&
			 sample->raw[COUNTER_LINK_DOWNED] != port->raw[COUNTER_LINK_DOWNED];

	return (struct interval){
		.end = end,
		.most_bits = fastest_possible(port) * (double)(end - start + STAMP_SLACK) / 1000,
		.relinked = went_down || was_relinked(port, start),
	};
}

void ledger_port_narrow_errors(struct port_record *port, const struct counter_sample *sample,
			       struct stamp stamp)
{
	if (!port->narrow)
		port->narrow = xcalloc(1, sizeof(*port->narrow));

	struct narrow_errors *narrow = port->narrow;
	uint64_t *totals = port->status.totals;
	struct interval interval = {
		.end = stamp.at,
		.relinked = was_relinked(port, narrow->stamp.at) ||
			    sample->raw[COUNTER_LINK_DOWNED] != narrow->raw[COUNTER_LINK_DOWNED],
	};

	if (stamp.at < narrow->stamp.at)
		return;
	for (counter_set left = sample->known; left; left &= left - 1) {
		enum counter c = __builtin_ctzll(left);
		bool first = !(narrow->known & COUNTER_BIT(c));

		/* The total may already hold all that the narrow form shows. */
		if (first)
			narrow_errors_count_once(narrow, c, FORM_WIDE, totals[c], false);

		uint64_t growth = narrow_errors_count_once(
			narrow, c, FORM_NARROW, growth_since(narrow->raw[c], sample->raw[c]),
			stamp.at > port->status.main_stamp.at);

		narrow->raw[c] = sample->raw[c];
		totals[c] = advance(totals[c], growth, COUNTS_ERRORS);
		if (growth)
			mark_unsaved(port, COUNTER_BIT(c));
		if (!first)
			add_to_window(port, c, growth, &interval);
	}
	port->wide |= sample->known & ~port->ever_read;
	port->ever_read |= sample->known;
	narrow->known |= sample->known;
	narrow->stamp = stamp;
}

/* Where the 64-bit form shows nothing, the narrow form says whether the counter is known, and
 * whether it is full. */
static void fall_back_on_narrow(struct port_record *port, const struct counter_sample *sample,
				msec_t now)
{
	struct narrow_errors *narrow = port->narrow;

	narrow->alone = 0;
	for (counter_set left = narrow->known & sample->known & sample->wide; left;
	     left &= left - 1) {
		enum counter c = __builtin_ctzll(left);

		if (!sample->raw[c] || (port->doubted & COUNTER_BIT(c)))
			narrow->alone |= COUNTER_BIT(c);
	}
	if (stamp_is_fresh(narrow->stamp, port->chip->ledger->stats.sweep_duration, now))
		port->status.known |= narrow->alone;
	port->status.saturated |= narrow_errors_filled(narrow, 1);
}

counter_set ledger_port_narrow_filling(const struct port_record *port)
{
	return narrow_errors_filled(port->narrow, 0.75);
}

static void set_waiting(struct port_record *port, const struct counter_sample *sample,
			const uint64_t *before, counter_set exact, msec_t elapsed)
{
	port->status.lost_bits_per_second = UNKNOWN_RATE;
	port->has_wait_share = false;
	if (elapsed > 0 && (exact & WAITING_COUNTERS) == WAITING_COUNTERS &&
	    !sample->traffic_is_partial)
		port_record_waited(port, growth_of(&port->status, before, COUNTER_TX_WAIT),
				   growth_of(&port->status, before, COUNTER_TX_OCTETS), elapsed);
}

/* A port of this host can have had a link that no sweep saw, as before ibmond started. Only growth
 * counts, so that a port stays unused once an operator has accepted that. Received traffic counts
 * only at the first reading: later it may come from a link that is just coming up. */
static void note_unseen_link(struct port_record *port, const uint64_t *before, msec_t at)
{
	struct port_status *status = &port->status;

	if (port->chip->ledger->kind != SOURCE_HOST || status->was_up || !status->link_stamp.at)
		return;
	if (status->totals[COUNTER_LINK_DOWNED] > before[COUNTER_LINK_DOWNED] ||
	    (!before[COUNTER_RX_PACKETS] && !status->main_stamp.at &&
	     status->totals[COUNTER_RX_PACKETS])) {
		status->was_up = true;
		port->down_since = at;
		port->unsaved = UNSAVED_URGENT;
	}
}

const char *ledger_port_counters(struct port_record *port, enum counter_group group,
				 const struct counter_sample *sample, struct stamp stamp)
{
	struct port_status *status = &port->status;
	msec_t last_at = port_status_stamp(status, group).at;
	struct interval interval = interval_of(port, sample, last_at, stamp.at);
	uint64_t before[COUNTER_COUNT];
	counter_set exact = 0;

	memcpy(before, status->totals, sizeof(before));
	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		counter_set bit = COUNTER_BIT(c);

		if (counter_descs[c].group != group)
			continue;
		if (!(sample->known & bit))
			status->known &= ~bit;
		else if (enter_counter(port, c, sample, &interval))
			exact |= bit;
		if (!last_at)
			port->found_saturated |= bit;
	}
	if (group == COUNTERS_DETAIL) {
		port_status_edit(status)->detail_stamp = stamp;
	} else {
		note_unseen_link(port, before, stamp.at);
		status->main_stamp = stamp;
		port->counted_in = port->chip->ledger->stats.sweeps + 1;
		if (port->narrow)
			fall_back_on_narrow(port, sample, stamp.at);
		set_rates(status, before, exact, last_at ? stamp.at - last_at : 0);
		set_waiting(port, sample, before, exact, last_at ? stamp.at - last_at : 0);
	}
	port->found_saturated &= port_record_alarmingly_full(port);
	if (status->slow->impossible != port->doubted)
		port_status_edit(status)->impossible = port->doubted;
	if (!port->doubted || port->doubt_was_reported)
		return NULL;
	port->doubt_was_reported = true;
	return counter_descs[__builtin_ctzll(port->doubted)].name;
}

bool ledger_port_continues(const struct port_record *port, const struct counter_sample *sample,
			   msec_t at)
{
	const struct port_status *status = &port->status;
	counter_set comparable = sample->known & port->ever_read & ~(sample->wide ^ port->wide);
	msec_t last_at = status->main_stamp.at;
	uint64_t words_per_msec = link_data_rate(status->link.lanes, status->link.speed) / 32000;
	uint64_t most_words = last_at && words_per_msec
				      ? words_per_msec * (uint64_t)(at - last_at + STAMP_SLACK)
				      : UINT64_MAX;

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		if (!(comparable & COUNTER_BIT(c)) || sample->raw[c] >= IMPOSSIBLE_COUNT)
			continue;

		uint64_t last = port->raw[c];

		if (sample->raw[c] < last || (c == COUNTER_LINK_DOWNED && sample->raw[c] != last))
			return false;
		if (counter_descs[c].class == COUNTS_DATA && sample->raw[c] - last > most_words)
			return false;
	}
	return true;
}

void ledger_port_top_up(struct port_record *port, const struct counter_sample *sample)
{
	msec_t at = port->status.main_stamp.at;
	struct interval interval = interval_of(port, sample, at, at);

	/* The sample's own time is not known here, and a narrow counter cannot be far out. */
	interval.most_bits = INFINITY;
	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (sample->known & ~sample->wide & COUNTER_BIT(c))
			enter_counter(port, c, sample, &interval);
}

void ledger_port_cleared(struct port_record *port, counter_set counters)
{
	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		if (!(counters & COUNTER_BIT(c)))
			continue;
		if (port->narrow && (port->wide & COUNTER_BIT(c)))
			port->narrow->raw[c] = 0;
		else
			port->raw[c] = 0;
		port->chip->ledger->stats.counters_cleared++;
		mark_unsaved(port, COUNTER_BIT(c));
	}
}

static void enter_lane(struct port_record *port, struct lane_total *lane,
		       const struct lane_sample *sample)
{
	lane->saturated = 0;
	for (enum lane_counter c = 0; c < LANE_COUNTER_COUNT; c++) {
		const struct lane_counter_desc *desc = &lane_counter_descs[c];
		uint32_t raw = sample->raw[c][lane->lane];

		if (!(sample->known & 1U << c))
			continue;
		if (raw == all_ones(desc->first.bits))
			lane->saturated |= 1U << c;
		if (raw != lane->raw[c]) {
			mark_unsaved(port, 0);
			port->lanes_unsaved = true;
		}
		lane->totals[c] =
			advance(lane->totals[c], growth_since(lane->raw[c], raw), desc->class);
		lane->raw[c] = raw;
	}
}

void ledger_port_lanes(struct port_record *port, const struct lane_sample *sample)
{
	const struct lane_totals *old = port->status.slow->lanes;
	unsigned data_lanes = port->status.link.data_vls ? port->status.link.data_vls : 1;
	/* A lane that goes out of operation stays listed, so that its totals can continue later. */
	unsigned listed =
		((1U << data_lanes) - 1) | 1U << MANAGEMENT_LANE | (old ? old->listed : 0);
	struct lane_total all[LANE_COUNT];

	if (!old && !sample->known)
		return;
	for (unsigned number = 0; number < LANE_COUNT; number++) {
		all[number] = lanes_by_number(old, number);
		if (listed & 1U << number)
			enter_lane(port, &all[number], sample);
	}
	port_status_edit(&port->status)->lanes = lanes_new(all, listed, sample->known);
	shared_unref(old);
}

static int compare_driver_counters(const void *a, const void *b)
{
	return strcmp(((const struct driver_counter *)a)->name,
		      ((const struct driver_counter *)b)->name);
}

/* Not turned into totals: drivers mix gauges in with their counters, and do not say which. */
static void replace_driver_counters(const struct driver_counters **slot,
				    const struct driver_counter *counters, size_t count,
				    struct stamp stamp)
{
	shared_unref(*slot);
	*slot = NULL;
	if (!count)
		return;

	struct driver_counters *copy = shared_new(sizeof(*copy) + count * sizeof(*counters), NULL);

	copy->stamp = stamp;
	copy->count = count;
	for (size_t i = 0; i < count; i++) {
		text_clean(copy->items[i].name, sizeof(copy->items[i].name), counters[i].name,
			   sizeof(counters[i].name));
		copy->items[i].value = counters[i].value;
	}
	array_sort(copy->items, count, sizeof(*counters), compare_driver_counters);
	*slot = copy;
}

void ledger_chip_driver_counters(struct chip_record *chip, const struct driver_counter *counters,
				 size_t count, struct stamp stamp)
{
	replace_driver_counters(&chip->status.driver_counters, counters, count, stamp);
}

void ledger_port_driver_counters(struct port_record *port, const struct driver_counter *counters,
				 size_t count, struct stamp stamp)
{
	port_record_count_transport_errors(port, counters, count, stamp.at);
	replace_driver_counters(&port_status_edit(&port->status)->driver_counters, counters, count,
				stamp);
}
