#include "history/baselines.h"

#include <stdlib.h>

#include "history/query.h"
#include "util/alloc.h"

enum traffic {
	TRAFFIC_WAIT = DIRECTION_COUNT,
	TRAFFIC_COUNT
};

static const enum counter traffic_counters[TRAFFIC_COUNT] = {
	[DIRECTION_TX] = COUNTER_TX_OCTETS,
	[DIRECTION_RX] = COUNTER_RX_OCTETS,
	[TRAFFIC_WAIT] = COUNTER_TX_WAIT,
};

#define TRAFFIC_COUNTERS (WAITING_COUNTERS | COUNTER_BIT(COUNTER_RX_OCTETS))

/* Saved in BASELINE_FLAGS. A drop can show in the link's state, in LinkDowned, or in both, and the
 * two need not show it in the same sweep. */
enum port_flag {
	WAS_UP = 1,
	DROP_SEEN = 2,    /* in the state, and not yet in LinkDowned */
	DROP_COUNTED = 4, /* in LinkDowned at the last sweep, while the state was still up */
};

struct port_baseline {
	counter_set known;
	uint64_t traffic[TRAFFIC_COUNT];
	uint64_t *errors; /* by enum counter; NULL while all are 0 */
	msec_t counters_at, cable_at, error_rates_at;
	uint64_t phy_totals[PHY_TOTAL_COUNT];
	uint8_t phy_known;
	uint8_t flags;
	bool is_unsaved;
};

struct chip_baseline {
	uint64_t guid;
	size_t port_count;
	struct port_baseline *ports; /* by number, from 1 */
};

/* One view on its way into the sheets. */
struct pass {
	const struct view *view;
	struct sheet *sheets;
	counter_set error_counters;
	msec_t elapsed;    /* since the last view; 0 after a gap */
	int64_t wall;      /* the date of this view */
	int64_t last_wall; /* and of the last */
};

static void free_chip(void *block)
{
	struct chip_baseline *chip = block;

	for (size_t i = 0; i < chip->port_count; i++)
		free(chip->ports[i].errors);
	free(chip->ports);
	free(chip);
}

void baselines_clear(struct baselines *baselines)
{
	map_clear(&baselines->chips, free_chip);
}

/* Finds or adds a chip, with room for ports up to this number. */
static struct chip_baseline *chip_baseline(struct baselines *baselines, uint64_t guid, size_t ports)
{
	struct chip_baseline *chip = map_get(&baselines->chips, guid);

	if (!chip) {
		chip = xcalloc(1, sizeof(*chip));
		chip->guid = guid;
		map_put(&baselines->chips, guid, chip);
	}
	if (chip->port_count < ports) {
		chip->ports = xreallocarray(chip->ports, ports, sizeof(*chip->ports));
		memset(chip->ports + chip->port_count, 0,
		       (ports - chip->port_count) * sizeof(*chip->ports));
		chip->port_count = ports;
	}
	return chip;
}

static counter_set error_counters(void)
{
	counter_set errors = 0;

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (counter_descs[c].class == COUNTS_ERRORS)
			errors |= COUNTER_BIT(c);
	return errors;
}

static void set_error_total(struct port_baseline *last, enum counter counter, uint64_t total)
{
	if (!last->errors)
		last->errors = xcalloc(COUNTER_COUNT, sizeof(*last->errors));
	last->errors[counter] = total;
}

/* A first total is what the hardware counted at any time before. A total falls only if state.db was
 * lost. */
static uint64_t growth_of(const struct port_baseline *last, enum counter counter, uint64_t before,
			  uint64_t total)
{
	return (last->known & COUNTER_BIT(counter)) && total > before ? total - before : 0;
}

/* Returns whether any total of errors has changed. */
static bool take_errors(const struct pass *pass, const struct port_status *status,
			struct port_baseline *last, uint64_t growth[COUNTER_COUNT])
{
	bool changed = false;

	for (counter_set left = status->known & pass->error_counters; left; left &= left - 1) {
		enum counter c = __builtin_ctzll(left);
		uint64_t before = last->errors ? last->errors[c] : 0;

		if (status->totals[c] == before)
			continue;
		growth[c] = growth_of(last, c, before, status->totals[c]);
		set_error_total(last, c, status->totals[c]);
		changed = true;
	}
	return changed;
}

static uint64_t take_drops(const struct port_status *status, bool link_is_known, bool was_counted,
			   uint64_t link_downed, uint8_t *flags)
{
	bool is_up = link_is_known ? link_is_up(&status->link) : *flags & WAS_UP;
	bool went_down = (*flags & WAS_UP) && !is_up && !(*flags & DROP_COUNTED);
	uint64_t seen = went_down + !!(*flags & DROP_SEEN);
	uint64_t unseen = link_downed > seen ? link_downed - seen : 0;
	bool awaits_counter = seen && !link_downed && !(is_up && was_counted);

	*flags = (is_up ? WAS_UP : 0) | (awaits_counter ? DROP_SEEN : 0) |
		 (unseen && is_up ? DROP_COUNTED : 0);
	return went_down + unseen;
}

/* measured is the time since the last reading of the counters, or 0 after a gap. */
static void take_traffic(const struct port_status *status, struct port_baseline *last,
			 msec_t measured, uint64_t load[LOAD_FIELDS])
{
	uint64_t growth[TRAFFIC_COUNT] = { 0 };

	for (size_t i = 0; i < TRAFFIC_COUNT; i++) {
		enum counter c = traffic_counters[i];

		if (!(status->known & COUNTER_BIT(c)))
			continue;
		growth[i] = growth_of(last, c, last->traffic[i], status->totals[c]);
		last->traffic[i] = status->totals[c];
	}
	load[LOAD_MEASURED] = measured;
	load[LOAD_WAIT_TICKS] = growth[TRAFFIC_WAIT];
	for (enum direction d = 0; d < DIRECTION_COUNT; d++) {
		float rate = status->rates[d].bits_per_second;

		if (measured && rate >= 0) {
			load[LOAD_OCTETS + d] = growth[d];
			load[LOAD_PEAK + d] = pack_real(rate);
		} else {
			load[LOAD_OTHER_OCTETS + d] = growth[d];
			load[LOAD_RATE_MISSED + d] = measured;
		}
	}
	if (measured && status->lost_bits_per_second >= 0) {
		load[LOAD_LOST_KILOBITS] =
			(uint64_t)(status->lost_bits_per_second * (double)measured / 1e6 + 0.5);
		load[LOAD_LOST_PEAK] = pack_real(status->lost_bits_per_second);
	} else {
		load[LOAD_LOST_MISSED] = measured;
	}
}

static bool is_fresh(const struct view *view, struct stamp stamp)
{
	return stamp_is_fresh(stamp, view->stats.sweep_duration, view->read_at);
}

/* A dump's readings have no period, and a mean holds from one dump to the next. */
static msec_t time_measured(const struct view *view, struct stamp stamp, msec_t last_at)
{
	bool follows =
		last_at && (!stamp.period || stamp_is_fresh((struct stamp){ last_at, stamp.period },
							    view->stats.sweep_duration, stamp.at));

	return follows && stamp.at > last_at ? stamp.at - last_at : 0;
}

static uint64_t packed_light(const struct slow_status *slow, enum monitor monitor)
{
	return pack_real(
		cable_least_light(slow->cable, slow->cable_verdict.judged_lanes, monitor, NULL));
}

/* The rates of a window take the place of the firmware's own, which run from the last clear. */
static void take_phy(const struct phy_status *phy, struct port_baseline *last,
		     uint64_t signal[SIGNAL_FIELDS])
{
	float tail = phy_fec_tail(phy);
	float worst_lane = NAN;

	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
		signal[SIGNAL_ERROR_RATES + rate] = pack_real(phy->rates[rate]);
	for (unsigned lane = 0; lane < PHY_LANES; lane++)
		worst_lane = fmaxf(worst_lane, phy->lane_rates[lane]);
	signal[SIGNAL_WORST_LANE] = pack_real(worst_lane);
	signal[SIGNAL_FEC_TAIL] = isnan(tail) ? 0 : 1 + (uint64_t)tail;
	for (unsigned c = 0; c < PHY_TOTAL_COUNT; c++) {
		if ((last->phy_known >> c & 1) && phy->totals[c] > last->phy_totals[c])
			signal[SIGNAL_GROWTH + c] = phy->totals[c] - last->phy_totals[c];
		last->phy_totals[c] = phy->totals[c];
	}
	last->phy_known |= phy->known_totals;
	last->error_rates_at = phy->stamp.at;
}

/* Returns whether there is a new reading. */
static bool take_signal(const struct port_status *status, struct port_baseline *last,
			uint64_t signal[SIGNAL_FIELDS])
{
	const struct slow_status *slow = status->slow;
	const struct cable *cable = slow->cable;
	bool is_new = false;

	if (cable && cable->monitors && cable->stamp.at && cable->stamp.at != last->cable_at) {
		last->cable_at = cable->stamp.at;
		is_new = cable->medium != MEDIUM_PASSIVE_COPPER;
		if (is_new)
			signal[SIGNAL_CELSIUS] = pack_measure(
				cable_monitor_value(cable->monitors, MONITOR_TEMPERATURE, 0));
		if (cable->medium >= MEDIUM_ACTIVE_OPTICAL && link_is_up(&status->link) &&
		    cable->stamp.at >= slow->link_changed_at) {
			signal[SIGNAL_RX_LIGHT] = packed_light(slow, MONITOR_RX_POWER);
			signal[SIGNAL_TX_LIGHT] = packed_light(slow, MONITOR_TX_POWER);
		}
	}
	if (slow->phy && slow->phy->stamp.at != last->error_rates_at) {
		take_phy(slow->phy, last, signal);
		is_new = true;
	} else if (!slow->phy && slow->error_rates.stamp.at &&
		   slow->error_rates.stamp.at != last->error_rates_at) {
		last->error_rates_at = slow->error_rates.stamp.at;
		is_new = true;
		for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
			signal[SIGNAL_ERROR_RATES + rate] =
				pack_real(slow->error_rates.values[rate]);
	}
	return is_new;
}

static bool any_set(const uint64_t *fields, size_t count)
{
	uint64_t all = 0;

	for (size_t i = 0; i < count; i++)
		all |= fields[i];
	return all;
}

static int64_t date_of(const struct pass *pass, msec_t moment)
{
	return pass->wall + moment - pass->view->read_at;
}

/* With sheets NULL, only the baseline moves. */
static void record_port(const struct pass *pass, struct sheet *sheets, struct chip_baseline *chip,
			unsigned number, const struct port_status *status)
{
	struct port_baseline *last = &chip->ports[number - 1];
	struct port_baseline before = *last;
	uint64_t load[LOAD_FIELDS] = { 0 };
	uint64_t incident[INCIDENT_FIELDS] = { 0 };
	uint64_t signal[SIGNAL_FIELDS] = { 0 };
	uint64_t link_rate = link_data_rate(status->link.lanes, status->link.speed);
	bool link_is_known = is_fresh(pass->view, status->link_stamp);
	bool was_counted = status->main_stamp.at && status->main_stamp.at != last->counters_at;
	msec_t measured = time_measured(pass->view, status->main_stamp, last->counters_at);
	bool errors_changed = take_errors(pass, status, last, &incident[INCIDENT_GROWTH]);
	bool has_signal = take_signal(status, last, signal);

	incident[INCIDENT_DROPS] =
		take_drops(status, link_is_known, was_counted,
			   incident[INCIDENT_GROWTH + COUNTER_LINK_DOWNED], &last->flags);
	if (was_counted) {
		take_traffic(status, last, measured, load);
		last->counters_at = status->main_stamp.at;
	}
	last->known |=
		status->known & (pass->error_counters | (was_counted ? TRAFFIC_COUNTERS : 0));
	last->is_unsaved |= errors_changed || last->flags != before.flags ||
			    ((last->known ^ before.known) & pass->error_counters);
	if (!sheets)
		return;

	if (link_is_known) {
		load[LOAD_OBSERVED] = pass->elapsed;
		load[LOAD_LINK_RATE] = link_rate / 1000000;
		load[LOAD_DOWN] = status->was_up && !link_is_up(&status->link) ? pass->elapsed : 0;
		load[LOAD_DEGRADED] = status->degraded ? pass->elapsed : 0;
	}
	if (incident[INCIDENT_DROPS] ||
	    (errors_changed && any_set(&incident[INCIDENT_GROWTH], COUNTER_COUNT))) {
		int64_t after =
			before.counters_at ? date_of(pass, before.counters_at) : pass->last_wall;

		incident[INCIDENT_ERRORS_AFTER] = after && after < pass->wall ? after : pass->wall;
		incident[INCIDENT_ERRORS_FIRST] = incident[INCIDENT_ERRORS_LAST] = pass->wall;
	}
	if (load[LOAD_LOST_PEAK] && link_rate &&
	    status->lost_bits_per_second >= HISTORY_CONGESTED_SHARE * (double)link_rate) {
		incident[INCIDENT_CONGESTED] = measured;
		incident[INCIDENT_CONGESTED_PEAK] = load[LOAD_LOST_PEAK];
		incident[INCIDENT_CONGESTED_FIRST] = incident[INCIDENT_CONGESTED_LAST] = pass->wall;
	}
	if (any_set(load, LOAD_FIELDS))
		sheet_add(&sheets[KIND_LOAD], chip->guid, number, load);
	if (incident[INCIDENT_ERRORS_FIRST] || incident[INCIDENT_CONGESTED])
		sheet_add(&sheets[KIND_INCIDENTS], chip->guid, number, incident);
	if (has_signal && any_set(signal, SIGNAL_FIELDS))
		sheet_add(&sheets[KIND_SIGNAL], chip->guid, number, signal);
}

bool readings_cover(const struct snapshot *snapshot, const struct port *port)
{
	unsigned source = port->chip->source;

	if (snapshot->fabric_count && snapshot->fabrics[0]->source == source)
		return true;

	const struct port *first =
		snapshot_fabric_port(snapshot, port->chip->identity.guid, port->number);

	return !first || (source != HOST_SOURCE && source <= first->chip->source);
}

/* A reading counts at each sweep until the next is due, so that a mean is one over time. */
static void record_sensors(const struct pass *pass, const struct chassis *chassis,
			   const struct hardware *hardware, msec_t last_view_at)
{
	for (size_t i = 0; i < hardware->sensor_count; i++) {
		const struct sensor *sensor = &hardware->sensors[i];

		if ((sensor->kind != SENSOR_TEMPERATURE && sensor->kind != SENSOR_POWER) ||
		    sensor->stamp.at + sensor->stamp.period <= last_view_at ||
		    !is_fresh(pass->view, sensor->stamp))
			continue;

		uint64_t value = pack_measure(sensor->value);

		if (value)
			sheet_add(&pass->sheets[KIND_SENSORS], chassis->guid, sensor->index,
				  (uint64_t[SENSOR_FIELDS]){ 1, value, value, value });
	}
}

static void drop_forgotten(struct baselines *baselines, const struct topology *topology)
{
	struct map kept = { 0 };

	for (size_t i = 0; i < topology->chip_count; i++) {
		uint64_t guid = topology->chips[i].identity.guid;

		map_put(&kept, guid, map_remove(&baselines->chips, guid));
	}
	baselines_clear(baselines);
	baselines->chips = kept;
}

bool baselines_continue(const struct baselines *baselines, const struct view *view)
{
	return view->read_at > baselines->read_at &&
	       is_fresh(view, (struct stamp){ baselines->read_at, view->interval });
}

void baselines_advance(struct baselines *baselines, const struct snapshot *snapshot,
		       const struct view *view, struct sheet *sheets)
{
	const struct topology *topology = view->topology;
	struct pass pass = {
		.view = view,
		.sheets = sheets,
		.error_counters = error_counters(),
		.elapsed = baselines_continue(baselines, view) ? view->read_at - baselines->read_at
							       : 0,
		.wall = clock_to_wall(view->read_at),
		.last_wall = baselines->read_until,
	};

	for (const struct chip *chip = topology->chips;
	     chip < topology->chips + topology->chip_count; chip++) {
		const struct port *end = chip->ports + chip->port_count;
		struct chip_baseline *last = chip_baseline(baselines, chip->identity.guid,
							   chip->port_count ? end[-1].number : 0);

		for (const struct port *port = chip->ports; port < end; port++)
			record_port(&pass, readings_cover(snapshot, port) ? sheets : NULL, last,
				    port->number, &view->ports[port - topology->ports]);
	}
	for (size_t i = 0; i < topology->chassis_count; i++)
		record_sensors(&pass, &topology->chassis[i], view->hardware[i], baselines->read_at);
	if (baselines->chips.count > topology->chip_count)
		drop_forgotten(baselines, topology);
	baselines->read_at = view->read_at;
	baselines->read_until = pass.wall;
}

static void save_port(struct sheet *sheet, uint64_t guid, unsigned number,
		      const struct port_baseline *port, bool with_traffic)
{
	uint64_t fields[BASELINE_FIELDS] = {
		[BASELINE_FLAGS] = port->flags,
		[BASELINE_KNOWN] = with_traffic ? port->known : port->known & ~TRAFFIC_COUNTERS,
	};

	if (port->errors)
		memcpy(&fields[BASELINE_TOTALS], port->errors, COUNTER_COUNT * sizeof(uint64_t));
	for (size_t i = 0; with_traffic && i < TRAFFIC_COUNT; i++)
		fields[BASELINE_TOTALS + traffic_counters[i]] = port->traffic[i];
	sheet_add(sheet, guid, number, fields);
}

struct encoded_sheet baselines_save(struct baselines *baselines, enum baseline_depth depth)
{
	struct sheet sheet = { .kind = KIND_BASELINES };
	size_t cursor = 0;

	for (struct chip_baseline *chip; (chip = map_next(&baselines->chips, &cursor));) {
		for (size_t i = 0; i < chip->port_count; i++) {
			if (depth != CHANGED_PORTS || chip->ports[i].is_unsaved)
				save_port(&sheet, chip->guid, i + 1, &chip->ports[i],
					  depth == ALL_WITH_TRAFFIC);
			chip->ports[i].is_unsaved = false;
		}
	}

	struct encoded_sheet encoded = sheet_encode(&sheet);

	sheet_clear(&sheet);
	return encoded;
}

void baselines_restore(void *context, uint64_t guid, uint32_t key, const uint64_t *fields)
{
	if (key > MAX_PORTS)
		return;

	struct port_baseline *port = &chip_baseline(context, guid, key)->ports[key - 1];

	port->flags = fields[BASELINE_FLAGS];
	port->known = fields[BASELINE_KNOWN];
	for (size_t i = 0; i < TRAFFIC_COUNT; i++)
		port->traffic[i] = fields[BASELINE_TOTALS + traffic_counters[i]];
	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if ((fields[BASELINE_TOTALS + c] || port->errors) &&
		    counter_descs[c].class == COUNTS_ERRORS)
			set_error_total(port, c, fields[BASELINE_TOTALS + c]);
}

void baselines_forget_traffic(struct baselines *baselines)
{
	size_t cursor = 0;

	for (struct chip_baseline *chip; (chip = map_next(&baselines->chips, &cursor));)
		for (size_t i = 0; i < chip->port_count; i++)
			chip->ports[i].known &= ~TRAFFIC_COUNTERS;
}
