#include "model/reader.h"

#include "util/shared.h"

#define PERIODS_UNTIL_STALE 3

const char *const port_condition_names[PORT_CONDITION_COUNT] = {
	"Unknown", "Up", "Starting", "Down", "Unused", "Disabled",
};

const char *const reachability_names[REACH_COUNT] = { "Unknown", "Reachable", "Unreachable" };

struct reader reader_open(struct model *model, msec_t now)
{
	return (struct reader){ model_acquire(model), now };
}

void reader_close(struct reader *reader)
{
	shared_unref(reader->snapshot);
	reader->snapshot = NULL;
}

static bool is_fresh(const struct reader *reader, const struct view *view, struct stamp stamp)
{
	/* Sweeps never overlap, so one that overruns its interval sets the pace. */
	msec_t period = stamp.period > view->stats.sweep_duration ? stamp.period
								  : view->stats.sweep_duration;

	return stamp.at && reader->now - stamp.at <= PERIODS_UNTIL_STALE * period;
}

static bool port_is_fresh(const struct reader *reader, const struct port *port, struct stamp stamp)
{
	return is_fresh(reader, reader_view_of(reader, port->chip), stamp);
}

/* Bad news stands until it is cleared; good news needs a current reading. */
static enum health unless_blind(enum health health, bool current)
{
	return health == HEALTH_OK && !current ? HEALTH_UNKNOWN : health;
}

bool reader_view_is_fresh(const struct reader *reader, const struct view *view)
{
	return is_fresh(reader, view, (struct stamp){ view->swept_at, view->interval });
}

enum health reader_view_health(const struct reader *reader, const struct view *view)
{
	return unless_blind(view->health, reader_view_is_fresh(reader, view));
}

enum health reader_overall_health(const struct reader *reader)
{
	bool current = true;

	for (unsigned source = 0; source < MAX_SOURCES; source++)
		if (reader->snapshot->views[source])
			current &= reader_view_is_fresh(reader, reader->snapshot->views[source]);
	return unless_blind(reader->snapshot->health, current);
}

const struct subnet_manager *reader_manager(const struct reader *reader, const struct view *view)
{
	return is_fresh(reader, view, view->manager.stamp) ? &view->manager : NULL;
}

const struct view *reader_view_of(const struct reader *reader, const struct chip *chip)
{
	return reader->snapshot->views[chip->source];
}

const struct chip_status *reader_chip_status(const struct reader *reader, const struct chip *chip)
{
	const struct view *view = reader_view_of(reader, chip);

	return &view->chips[chip - view->topology->chips];
}

const struct port_status *reader_port_status(const struct reader *reader, const struct port *port)
{
	const struct view *view = reader_view_of(reader, port->chip);

	return &view->ports[port - view->topology->ports];
}

enum reachability reader_reachability(const struct reader *reader, const struct chip *chip)
{
	const struct view *view = reader_view_of(reader, chip);
	const struct chip_status *status = reader_chip_status(reader, chip);

	if (status->lost_at)
		return REACH_UNREACHABLE;
	return is_fresh(reader, view, (struct stamp){ status->seen_at, view->interval })
		       ? REACH_REACHABLE
		       : REACH_UNKNOWN;
}

enum health reader_chip_health(const struct reader *reader, const struct chip *chip)
{
	return unless_blind(reader_chip_status(reader, chip)->health,
			    reader_reachability(reader, chip) == REACH_REACHABLE);
}

enum health reader_chip_health_rollup(const struct reader *reader, const struct chip *chip)
{
	return unless_blind(reader_chip_status(reader, chip)->health_rollup,
			    reader_reachability(reader, chip) == REACH_REACHABLE);
}

static const struct driver_counters *fresh_driver_counters(const struct reader *reader,
							   const struct chip *chip,
							   const struct driver_counters *counters)
{
	return counters && is_fresh(reader, reader_view_of(reader, chip), counters->stamp)
		       ? counters
		       : NULL;
}

const struct driver_counters *reader_chip_driver_counters(const struct reader *reader,
							  const struct chip *chip)
{
	return fresh_driver_counters(reader, chip,
				     reader_chip_status(reader, chip)->driver_counters);
}

const struct driver_counters *reader_port_driver_counters(const struct reader *reader,
							  const struct port *port)
{
	return fresh_driver_counters(reader, port->chip,
				     reader_port_status(reader, port)->driver_counters);
}

const struct port *reader_peer(const struct reader *reader, const struct port *port)
{
	if (port->chip->source != HOST_SOURCE)
		return port->peer;

	const struct port *twin =
		snapshot_fabric_port(reader->snapshot, port->chip->identity.guid, port->number);

	return twin ? twin->peer : NULL;
}

const struct link *reader_link(const struct reader *reader, const struct port *port)
{
	const struct port_status *status = reader_port_status(reader, port);

	return port_is_fresh(reader, port, status->link_stamp) ? &status->link : NULL;
}

enum port_condition reader_port_condition(const struct reader *reader, const struct port *port)
{
	const struct link *link = reader_link(reader, port);

	if (!link)
		return PORT_UNKNOWN;
	if (link_is_up(link))
		return link->state == PORT_STATE_ACTIVE ? PORT_UP : PORT_STARTING;
	if (link->phys_state == PHYS_DISABLED)
		return PORT_DISABLED;
	return reader_port_status(reader, port)->was_up ? PORT_DOWN : PORT_UNUSED;
}

enum health reader_port_health(const struct reader *reader, const struct port *port)
{
	return unless_blind(reader_port_status(reader, port)->health, reader_link(reader, port));
}

bool reader_counter(const struct reader *reader, const struct port *port, enum counter counter,
		    uint64_t *total)
{
	const struct port_status *status = reader_port_status(reader, port);

	if (!(status->known & COUNTER_BIT(counter)) ||
	    !port_is_fresh(reader, port, status->counter_stamps[counter_descs[counter].group]))
		return false;
	*total = status->totals[counter];
	return true;
}

counter_set reader_saturated(const struct reader *reader, const struct port *port)
{
	counter_set saturated = reader_port_status(reader, port)->saturated;
	uint64_t total;

	for (enum counter c = 0; c < COUNTER_COUNT && saturated; c++)
		if (!reader_counter(reader, port, c, &total))
			saturated &= ~COUNTER_BIT(c);
	return saturated;
}

const struct traffic_rate *reader_rate(const struct reader *reader, const struct port *port,
				       enum direction direction)
{
	const struct port_status *status = reader_port_status(reader, port);

	return port_is_fresh(reader, port, status->counter_stamps[COUNTERS_MAIN])
		       ? &status->rates[direction]
		       : NULL;
}

const struct lane_totals *reader_lanes(const struct reader *reader, const struct port *port)
{
	const struct lane_totals *lanes = reader_port_status(reader, port)->lanes;

	return lanes && port_is_fresh(reader, port, lanes->stamp) ? lanes : NULL;
}
