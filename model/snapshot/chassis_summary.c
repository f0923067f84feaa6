#include "model/snapshot/chassis_summary.h"

static void count(struct chassis_summary *summary, bool is_current, bool is_good)
{
	summary->is_stale |= !is_current;
	summary->value = (isnan(summary->value) ? 0 : summary->value) + (float)is_good;
}

static void add_ports(struct chassis_summary *summary, const struct reader *reader,
		      const struct chassis *chassis)
{
	for (size_t i = 0; i < chassis->port_count; i++) {
		const struct port *port = chassis->ports[i];
		enum port_condition condition = reader_port_condition(reader, port);

		if (port->is_internal ||
		    (chassis_has_planes(chassis) && !port_is_first_plane(port)))
			continue;
		FOR_EACH_PLANE(plane, chassis_has_planes(chassis) ? port : NULL)
			if (condition == PORT_UNKNOWN ||
			    reader_port_condition(reader, plane) == PORT_UP)
				condition = reader_port_condition(reader, plane);
		count(summary, condition != PORT_UNKNOWN, condition == PORT_UP);
	}
}

static void add_parts(struct chassis_summary *summary, const struct reader *reader,
		      const struct chassis *chassis, enum part_kind kind)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);

	for (size_t i = 0; i < hardware->part_count; i++) {
		const struct part *part = &hardware->parts[i];
		enum part_state state = reader_part_state(reader, chassis, part);

		/* A part whose state was never reported cannot be stale. */
		if (part->ref.kind == kind && part->state != PART_UNKNOWN)
			count(summary, state != PART_UNKNOWN,
			      state == PART_WORKING || state == PART_DEGRADED);
	}
}

static void add_temperatures(struct chassis_summary *summary, const struct reader *reader,
			     const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);

	for (size_t i = 0; i < hardware->sensor_count; i++) {
		const struct sensor *sensor = &hardware->sensors[i];

		/* A device may list a sensor that gives nothing, such as that of an empty bay. */
		if (sensor->kind != SENSOR_TEMPERATURE || isnan(sensor->value))
			continue;
		summary->is_stale |= isnan(reader_sensor_value(reader, chassis, sensor));
		summary->value = fmaxf(summary->value, sensor->value);
	}
}

static void add_cables(struct chassis_summary *summary, const struct reader *reader,
		       const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);

	if (!hardware->cable_stamp.at)
		return;
	summary->value = (float)hardware->cable_count;
	summary->is_stale =
		!reader_cables_are_fresh(reader, chassis->source, hardware->cable_stamp);
}

struct chassis_summary reader_chassis_summary(const struct reader *reader,
					      const struct chassis *chassis, enum summary_kind kind)
{
	struct chassis_summary summary = { .value = NAN };

	if (kind == SUMMARY_PORTS)
		add_ports(&summary, reader, chassis);
	else if (kind == SUMMARY_TEMPERATURE)
		add_temperatures(&summary, reader, chassis);
	else if (kind == SUMMARY_CABLES)
		add_cables(&summary, reader, chassis);
	else
		add_parts(&summary, reader, chassis, kind == SUMMARY_FANS ? PART_FAN : PART_SUPPLY);
	if (summary.is_stale)
		summary.value = NAN;
	return summary;
}
