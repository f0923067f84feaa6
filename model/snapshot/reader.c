#include "model/snapshot/reader.h"

#include "util/shared.h"

const char *const port_condition_names[PORT_CONDITION_COUNT] = {
	"Unknown", "Up", "Starting", "Down", "Unused", "Disabled", "NoLink",
};

const char *const reachability_names[REACH_COUNT] = { "Unknown", "Reachable", "Unreachable" };

void reader_close(struct reader *reader)
{
	shared_unref(reader->snapshot);
	reader->snapshot = NULL;
}

static bool is_fresh(const struct reader *reader, const struct view *view, struct stamp stamp)
{
	const struct dump_origin *dump = &view->dump;

	if (view_is_dump(view) && !stamp.period)
		return stamp.at && stamp.at == dump->written_at &&
		       (!dump->max_age || reader->now - stamp.at <= dump->max_age);
	return stamp_is_fresh(stamp, view->stats.sweep_duration, reader->now);
}

/* The stamp of something that every sweep reads. */
static struct stamp sweep_stamp(const struct view *view, msec_t at)
{
	return (struct stamp){ at, view_is_dump(view) ? 0 : view->interval };
}

/* What was read from a chip holds only while the chip answers, however long its period is. */
static bool chip_is_fresh(const struct reader *reader, const struct chip *chip, struct stamp stamp)
{
	return is_fresh(reader, reader_view_of(reader, chip), stamp) &&
	       reader_reachability(reader, chip) == REACH_REACHABLE;
}

static bool port_is_fresh(const struct reader *reader, const struct port *port, struct stamp stamp)
{
	return chip_is_fresh(reader, port->chip, stamp);
}

bool reader_cables_are_fresh(const struct reader *reader, unsigned source, struct stamp stamp)
{
	const struct view *view = reader->snapshot->views[source];

	if (!stamp.at || stamp.at != view->dump.cables_at)
		return is_fresh(reader, view, stamp);
	return reader_view_is_fresh(reader, view) &&
	       (!view->dump.max_age || reader->now - stamp.at <= view->dump.max_age);
}

/* A warning or critical health stays until its alarm clears. OK needs a current reading. */
static enum health unless_blind(enum health health, bool current)
{
	return health == HEALTH_OK && !current ? HEALTH_UNKNOWN : health;
}

/* Whether counters have gone stale because their device does not answer. */
static bool lacks_counters(const struct reader *reader, const struct view *view,
			   struct stamp unanswered)
{
	return unanswered.at && !is_fresh(reader, view, unanswered);
}

static bool chip_lacks_counters(const struct reader *reader, const struct chip *chip)
{
	return lacks_counters(reader, reader_view_of(reader, chip),
			      reader_chip_status(reader, chip)->unanswered_stamp);
}

static bool view_is_complete(const struct reader *reader, const struct view *view)
{
	return reader_view_is_fresh(reader, view) &&
	       !lacks_counters(reader, view, view->unanswered_stamp);
}

bool reader_view_is_sweeping(const struct reader *reader, const struct view *view)
{
	return is_fresh(reader, view, (struct stamp){ view->swept_at, view->interval });
}

bool reader_view_is_fresh(const struct reader *reader, const struct view *view)
{
	return is_fresh(reader, view, sweep_stamp(view, view->read_at));
}

bool reader_view_is_collecting(const struct reader *reader, const struct view *view)
{
	/* The last good dump holds even while a newer file is refused. */
	return (view_is_dump(view) || view->read_at == view->swept_at) &&
	       reader_view_is_fresh(reader, view);
}

enum health reader_view_health(const struct reader *reader, const struct view *view)
{
	return unless_blind(view->health, view_is_complete(reader, view));
}

enum health reader_overall_health(const struct reader *reader)
{
	bool current = true;

	for (unsigned source = 0; source < MAX_SOURCES; source++)
		if (reader->snapshot->views[source])
			current &= view_is_complete(reader, reader->snapshot->views[source]);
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
	return is_fresh(reader, view, sweep_stamp(view, status->seen_at)) ? REACH_REACHABLE
									  : REACH_UNKNOWN;
}

/* An adapter can be seen by this host and by several subnets, and each has its own alarms. */
static enum health stored_health(const struct reader *reader, const struct chip *chip,
				 bool with_ports)
{
	const struct snapshot *snapshot = reader->snapshot;
	enum health health = HEALTH_UNKNOWN;

	for (unsigned source = 0; source < MAX_SOURCES; source++) {
		const struct chip *copy = source == chip->source ? chip : NULL;

		if (!copy && snapshot->views[source] && chip->identity.kind == CHIP_ADAPTER)
			copy = topology_chip(snapshot->views[source]->topology,
					     chip->identity.guid);
		if (!copy)
			continue;

		const struct chip_status *status = reader_chip_status(reader, copy);

		health = health_worse(health, with_ports ? status->health_rollup : status->health);
	}
	return health;
}

/* An adapter of this host stays in sysfs when its firmware hangs, but gives no port's state. */
static bool has_unread_port(const struct reader *reader, const struct chip *chip)
{
	for (size_t i = 0; chip->inventory && i < chip->port_count; i++)
		if (port_is_on_fabric(&chip->ports[i]) && !reader_link(reader, &chip->ports[i]))
			return true;
	return false;
}

enum health reader_chip_health(const struct reader *reader, const struct chip *chip)
{
	return unless_blind(stored_health(reader, chip, false),
			    reader_reachability(reader, chip) == REACH_REACHABLE &&
				    !chip_lacks_counters(reader, chip));
}

enum health reader_chip_health_rollup(const struct reader *reader, const struct chip *chip)
{
	return unless_blind(stored_health(reader, chip, true),
			    reader_reachability(reader, chip) == REACH_REACHABLE &&
				    !has_unread_port(reader, chip) &&
				    !chip_lacks_counters(reader, chip));
}

static const struct driver_counters *fresh_driver_counters(const struct reader *reader,
							   const struct chip *chip,
							   const struct driver_counters *counters)
{
	return counters && chip_is_fresh(reader, chip, counters->stamp) ? counters : NULL;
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
				     reader_port_status(reader, port)->slow->driver_counters);
}

/* For a port of this host, the same port as a subnet sees it, which has more than sysfs shows.
 * Otherwise, or if no subnet has it, the port itself. */
static const struct port *as_on_subnet(const struct reader *reader, const struct port *port)
{
	const struct port *twin =
		port->chip->source != HOST_SOURCE
			? NULL
			: snapshot_fabric_port(reader->snapshot, port->chip->identity.guid,
					       port->number);

	return twin ? twin : port;
}

const struct port *reader_peer(const struct reader *reader, const struct port *port)
{
	return as_on_subnet(reader, port)->peer;
}

const struct link *reader_link(const struct reader *reader, const struct port *port)
{
	const struct port_status *status = reader_port_status(reader, port);

	/* The link of an unreachable chip may be known from its far end. */
	return is_fresh(reader, reader_view_of(reader, port->chip), status->link_stamp)
		       ? &status->link
		       : NULL;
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
	if (reader_port_status(reader, port)->was_up)
		return PORT_DOWN;
	return reader_obstacle(reader, port) && reader_module(reader, port) ? PORT_NO_LINK
									    : PORT_UNUSED;
}

enum health reader_port_health(const struct reader *reader, const struct port *port)
{
	enum health health =
		health_worse(reader_port_status(reader, port)->health,
			     reader_port_status(reader, as_on_subnet(reader, port))->health);

	return unless_blind(health,
			    reader_link(reader, port) && !chip_lacks_counters(reader, port->chip));
}

bool reader_counter(const struct reader *reader, const struct port *port, enum counter counter,
		    uint64_t *total)
{
	if (counter_descs[counter].group == COUNTERS_DETAIL)
		port = as_on_subnet(reader, port);

	const struct port_status *status = reader_port_status(reader, port);

	if (!(status->known & COUNTER_BIT(counter)) ||
	    !port_is_fresh(reader, port, port_status_stamp(status, counter_descs[counter].group)))
		return false;
	*total = status->totals[counter];
	return true;
}

counter_set reader_saturated(const struct reader *reader, const struct port *port)
{
	const counter_set by_group[COUNTER_GROUP_COUNT] = {
		[COUNTERS_MAIN] = reader_port_status(reader, port)->saturated,
		[COUNTERS_DETAIL] =
			reader_port_status(reader, as_on_subnet(reader, port))->saturated,
	};
	counter_set saturated = 0;
	uint64_t total;

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if ((by_group[counter_descs[c].group] & COUNTER_BIT(c)) &&
		    reader_counter(reader, port, c, &total))
			saturated |= COUNTER_BIT(c);
	return saturated;
}

const struct traffic_rate *reader_rate(const struct reader *reader, const struct port *port,
				       enum direction direction)
{
	const struct port_status *status = reader_port_status(reader, port);

	return port_is_fresh(reader, port, status->main_stamp) ? &status->rates[direction] : NULL;
}

float reader_utilization(const struct reader *reader, const struct port *port,
			 enum direction direction)
{
	const struct traffic_rate *rate = reader_rate(reader, port, direction);
	const struct link *link = &reader_port_status(reader, port)->link;
	uint64_t capacity = link_data_rate(link->lanes, link->speed);

	if (!rate || rate->bits_per_second < 0 || !capacity)
		return NAN;
	/* The time of a reading is uncertain by one round trip, so the result can exceed 100. */
	return (float)fmin(100, 100.0 * rate->bits_per_second / (double)capacity);
}

const struct lane_totals *reader_lanes(const struct reader *reader, const struct port *port)
{
	port = as_on_subnet(reader, port);

	const struct slow_status *slow = reader_port_status(reader, port)->slow;

	return port_is_fresh(reader, port, slow->detail_stamp) ? slow->lanes : NULL;
}

static const struct port *cable_reader(const struct reader *reader, const struct port *port)
{
	return reader_port_status(reader, port)->slow->cable ? port : as_on_subnet(reader, port);
}

const struct cable *reader_cable(const struct reader *reader, const struct port *port)
{
	port = cable_reader(reader, port);

	const struct cable *cable = reader_port_status(reader, port)->slow->cable;

	return cable && cable->state != CAGE_UNKNOWN &&
			       reader_cables_are_fresh(reader, port->chip->source, cable->stamp) &&
			       reader_reachability(reader, port->chip) == REACH_REACHABLE
		       ? cable
		       : NULL;
}

const struct cable *reader_module(const struct reader *reader, const struct port *port)
{
	const struct cable *cable = reader_cable(reader, port);

	return cable && cable->state == CAGE_PLUGGED ? cable : NULL;
}

const struct cable *reader_last_cable(const struct reader *reader, const struct port *port)
{
	return reader_port_status(reader, port)->slow->cable;
}

const struct cable_verdict *reader_cable_verdict(const struct reader *reader,
						 const struct port *port)
{
	return reader_cable(reader, port) ? &reader_port_status(reader, cable_reader(reader, port))
						     ->slow->cable_verdict
					  : NULL;
}

const struct bit_error_rates *reader_error_rates(const struct reader *reader,
						 const struct port *port)
{
	port = cable_reader(reader, port);

	const struct bit_error_rates *rates = &reader_port_status(reader, port)->slow->error_rates;
	const struct link *link = reader_link(reader, port);

	return link && link_is_up(link) && port_is_fresh(reader, port, rates->stamp) ? rates : NULL;
}

const struct phy_status *reader_phy(const struct reader *reader, const struct port *port)
{
	if (!reader_port_status(reader, port)->slow->phy)
		port = as_on_subnet(reader, port);

	const struct slow_status *slow = reader_port_status(reader, port)->slow;
	const struct link *link = reader_link(reader, port);

	return slow->phy && link && link_is_up(link) &&
			       slow->phy->stamp.at >= slow->link_changed_at &&
			       port_is_fresh(reader, port, slow->phy->stamp)
		       ? slow->phy
		       : NULL;
}

const float *reader_error_limits(const struct reader *reader, const struct port *port)
{
	const struct link *link = reader_link(reader, port);
	const struct port *peer = reader_peer(reader, port);
	const struct cable *cable = reader_last_cable(reader, port);

	if (!link || !link_is_up(link))
		return NULL;
	return phy_limits(link->speed, reader_port_status(reader, port)->slow->fec,
			  cable || !peer ? cable : reader_last_cable(reader, peer));
}

const char *reader_port_title(const struct reader *reader, const struct port *port,
			      char title[PORT_NAME_SIZE])
{
	return port_title(port, reader_port_status(reader, port), title);
}

const struct link_drop *reader_drop(const struct reader *reader, const struct port *port)
{
	const struct link_drop *own = &reader_port_status(reader, port)->slow->drop;
	const struct link_drop *drop =
		own->at ? own : &reader_port_status(reader, as_on_subnet(reader, port))->slow->drop;

	return drop->at ? drop : NULL;
}

const struct link_obstacle *reader_obstacle(const struct reader *reader, const struct port *port)
{
	const struct link_obstacle *obstacle = &reader_port_status(reader, port)->slow->obstacle;
	const struct link *link = reader_link(reader, port);

	return link && !link_is_up(link) && port_is_fresh(reader, port, obstacle->stamp) ? obstacle
											 : NULL;
}

bool reader_degraded(const struct reader *reader, const struct port *port, bool *degraded)
{
	/* Only this host knows what [host] expects, and what its other cards run at. */
	if (!reader_link(reader, port) || !reader_port_status(reader, port)->degraded)
		port = as_on_subnet(reader, port);

	bool known = reader_link(reader, port) &&
		     reader_port_status(reader, port)->rate_standing != RATE_AWAITS_CABLE;

	*degraded = known && reader_port_status(reader, port)->degraded;
	return known;
}

uint16_t reader_lid(const struct reader *reader, const struct port *port)
{
	return reader_link(reader, port) ? port->identity.lid : 0;
}

bool reader_was_disabled(const struct reader *reader, const struct port *port)
{
	return reader_port_status(reader, port)->link.phys_state == PHYS_DISABLED;
}

msec_t reader_port_time(const struct reader *reader, const struct port *port, enum port_time which)
{
	const struct port_status *status = reader_port_status(
		reader, which == DETAILS_READ_AT ? as_on_subnet(reader, port) : port);
	const msec_t times[] = {
		[LINK_CHANGED_AT] = status->slow->link_changed_at,
		[COUNTERS_READ_AT] = status->main_stamp.at,
		[DETAILS_READ_AT] = status->slow->detail_stamp.at,
		[DISCONTINUITY_AT] = status->slow->discontinuity_at,
	};

	return times[which];
}

const struct nameplate *reader_chip_product(const struct reader *reader, const struct chip *chip)
{
	static const struct nameplate blank;
	const struct nameplate *product = reader_chip_status(reader, chip)->product;

	return product ? product : &blank;
}

const char *reader_chip_text(const struct reader *reader, const struct chip *chip,
			     enum chip_text which)
{
	static const struct adapter_inventory none;
	const struct adapter_inventory *driver = chip->inventory ? chip->inventory : &none;
	const struct nameplate *product = reader_chip_product(reader, chip);
	const char *const texts[][2] = {
		[CHIP_MODEL] = { driver->model, product->name },
		[CHIP_BOARD_ID] = { driver->board_id, product->psid },
		[CHIP_FIRMWARE] = { driver->firmware, product->firmware },
		[CHIP_REVISION] = { driver->hardware_revision, product->revision },
		[CHIP_SERIAL] = { driver->serial, product->serial },
	};

	return texts[which][0][0] ? texts[which][0] : texts[which][1];
}

const struct hardware *reader_hardware(const struct reader *reader, const struct chassis *chassis)
{
	const struct view *view = reader->snapshot->views[chassis->source];

	if (chassis->whole)
		return view->hardware[chassis->whole - view->topology->chassis]
			->of_chips[chassis->rank];
	return view->hardware[chassis - view->topology->chassis];
}

static bool chassis_is_fresh(const struct reader *reader, const struct chassis *chassis,
			     struct stamp stamp)
{
	return is_fresh(reader, reader->snapshot->views[chassis->source], stamp);
}

static enum reachability module_reachability(const struct reader *reader,
					     const struct module *module)
{
	enum reachability found = REACH_UNKNOWN;

	for (size_t i = 0; i < module->chip_count && found != REACH_REACHABLE; i++)
		found = reader_reachability(reader, module->chips[i]);
	return found;
}

enum reachability reader_chassis_reachability(const struct reader *reader,
					      const struct chassis *chassis)
{
	enum reachability found = REACH_UNKNOWN;

	if (chassis->kind == CHASSIS_HOST)
		return reader_view_is_fresh(reader, reader->snapshot->views[HOST_SOURCE])
			       ? REACH_REACHABLE
			       : REACH_UNKNOWN;
	for (size_t i = 0; i < chassis->module_count && found != REACH_REACHABLE; i++)
		found = module_reachability(reader, &chassis->modules[i]);
	return found;
}

static enum health chassis_health(const struct reader *reader, const struct chassis *chassis,
				  bool with_ports)
{
	const struct view *view = reader->snapshot->views[chassis->source];
	bool is_current = reader_chassis_reachability(reader, chassis) == REACH_REACHABLE;
	const struct chassis *listed = chassis->whole ? chassis->whole : chassis;
	enum health health = view->chassis_healths[listed - view->topology->chassis];

	for (size_t m = 0; m < chassis->module_count; m++) {
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++) {
			const struct chip *chip = chassis->modules[m].chips[c];

			health = health_worse(health, stored_health(reader, chip, with_ports));
			is_current &= !chip_lacks_counters(reader, chip);
			is_current &= !with_ports || !has_unread_port(reader, chip);
		}
	}
	return unless_blind(health, is_current);
}

enum health reader_chassis_health(const struct reader *reader, const struct chassis *chassis)
{
	return chassis_health(reader, chassis, false);
}

enum health reader_chassis_health_rollup(const struct reader *reader, const struct chassis *chassis)
{
	return chassis_health(reader, chassis, true);
}

struct chassis_changes reader_chassis_changes(const struct reader *reader,
					      const struct chassis *chassis)
{
	const struct view *view = reader->snapshot->views[chassis->source];

	return view->chassis_changes[(chassis->whole ? chassis->whole : chassis) -
				     view->topology->chassis];
}

bool reader_chassis_uptime(const struct reader *reader, const struct chassis *chassis,
			   msec_t *uptime)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);

	/* A dump cannot tell whether the device has kept running since. */
	*uptime = (hardware->stamp.period ? reader->now : hardware->stamp.at) - hardware->booted_at;
	return hardware->booted_at && chassis_is_fresh(reader, chassis, hardware->stamp);
}

float reader_chassis_watts(const struct reader *reader, const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);
	float sum = 0;
	bool any = false;

	for (const struct part *part = hardware->parts;
	     part < hardware->parts + hardware->part_count; part++) {
		if (part->ref.kind != PART_SUPPLY ||
		    reader_part_state(reader, chassis, part) >= PART_UNPOWERED)
			continue;
		sum += part->power ? reader_sensor_value(reader, chassis, part->power) : NAN;
		any = true;
	}
	return any ? sum : NAN;
}

float reader_chassis_cable_watts(const struct reader *reader, const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);

	if (hardware->cable_count && hardware->unrated_cable_count == hardware->cable_count)
		return NAN;
	return reader_cables_are_fresh(reader, chassis->source, hardware->cable_stamp)
		       ? hardware->cable_watts
		       : NAN;
}

/* A board that no management module reports is fresh as long as its chips answer. */
bool reader_part_is_fresh(const struct reader *reader, const struct chassis *chassis,
			  const struct part *part)
{
	if (part->module && !part->stamp.at)
		return module_reachability(reader, part->module) == REACH_REACHABLE;
	return chassis_is_fresh(reader, chassis, part->stamp);
}

enum part_state reader_part_state(const struct reader *reader, const struct chassis *chassis,
				  const struct part *part)
{
	return reader_part_is_fresh(reader, chassis, part) ? part->state : PART_UNKNOWN;
}

enum health reader_part_health(const struct reader *reader, const struct chassis *chassis,
			       const struct part *part)
{
	return reader_part_is_fresh(reader, chassis, part) ? part->health : HEALTH_UNKNOWN;
}

float reader_sensor_value(const struct reader *reader, const struct chassis *chassis,
			  const struct sensor *sensor)
{
	return chassis_is_fresh(reader, chassis, sensor->stamp) ? sensor->value : NAN;
}

/* A dump gives most readings without the device's limits, and so cannot say that they are OK. */
static bool lacks_limits(const struct sensor *sensor)
{
	bool has_limit = false;

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		has_limit |= !isnan(sensor->limits[limit]);
	return !sensor->stamp.period && !has_limit;
}

enum health reader_sensor_health(const struct reader *reader, const struct chassis *chassis,
				 const struct sensor *sensor)
{
	if (!chassis_is_fresh(reader, chassis, sensor->stamp))
		return HEALTH_UNKNOWN;
	if (sensor_shows_part_health(sensor))
		return sensor->part->health;
	/* No rule judges the other sensors of a dead or absent part, so none of them is OK. */
	return unless_blind(sensor->health,
			    !sensor_is_told_by_part(sensor) && !lacks_limits(sensor));
}

enum redundancy_state reader_redundancy(const struct reader *reader, const struct chassis *chassis,
					enum redundancy_group group)
{
	const struct redundancy *redundancy = &reader_hardware(reader, chassis)->groups[group];

	return chassis_is_fresh(reader, chassis, redundancy->stamp) ? redundancy->state
								    : REDUNDANCY_UNKNOWN;
}
