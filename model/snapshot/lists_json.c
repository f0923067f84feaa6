#include "model/snapshot/lists_json.h"

#include "util/json.h"

#define PUT(key, value) json_object_set_new(object, key, value)

const char *const redundancy_group_names[GROUP_COUNT] = { "supplies", "fans" };

static json_t *limits_json(const float limits[LIMIT_COUNT])
{
	static const char *const names[LIMIT_COUNT] = { "low_critical", "low_warning",
							"high_warning", "high_critical",
							"high_fatal" };
	json_t *object = json_object();

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (!isnan(limits[limit]))
			PUT(names[limit], json_float(limits[limit]));
	return object;
}

static json_t *part_json(const struct reader *reader, const struct chassis *chassis,
			 const struct part *part)
{
	json_t *object = json_object();

	PUT("kind", json_string(part_kind_names[part->ref.kind]));
	PUT("number", json_count(part->ref.number));
	PUT("name", json_string(part->name));
	PUT("state", json_string(part_state_names[reader_part_state(reader, chassis, part)]));
	PUT("health", json_string(health_names[reader_part_health(reader, chassis, part)]));
	PUT("watts",
	    json_float(part->power ? reader_sensor_value(reader, chassis, part->power) : NAN));
	PUT("rpm",
	    json_float(part->speed ? reader_sensor_value(reader, chassis, part->speed) : NAN));
	PUT("product", json_text(part->product.name));
	PUT("part_number", json_text(part->product.part_number));
	PUT("serial", json_text(part->product.serial));
	PUT("revision", json_text(part->product.revision));
	PUT("firmware", json_text(part->product.firmware));
	PUT("psid", json_text(part->product.psid));
	return object;
}

static json_t *sensor_json(const struct reader *reader, const struct chassis *chassis,
			   const struct sensor *sensor)
{
	json_t *object = json_object();
	float value = reader_sensor_value(reader, chassis, sensor);

	PUT("name", json_string(sensor->name));
	PUT("kind", json_string(sensor_kind_names[sensor->kind]));
	PUT("value", json_float(value));
	PUT("unit", json_string(sensor_units[sensor->kind]));
	PUT("peak", json_float(isnan(value) ? NAN : sensor->peak));
	PUT("limits", limits_json(sensor->limits));
	PUT("health", json_string(health_names[reader_sensor_health(reader, chassis, sensor)]));
	return object;
}

static json_t *redundancy_json(const struct reader *reader, const struct chassis *chassis)
{
	json_t *object = json_object();

	for (enum redundancy_group which = 0; which < GROUP_COUNT; which++) {
		const struct redundancy *group = &reader_hardware(reader, chassis)->groups[which];
		enum redundancy_state state = reader_redundancy(reader, chassis, which);

		if (group->needed)
			PUT(redundancy_group_names[which],
			    json_pack("{ss ss ss si so si}", "state", redundancy_state_names[state],
				      "health", health_names[redundancy_healths[state]], "mode",
				      redundancy_mode_names[group->mode], "bays", group->bays,
				      "working",
				      state == REDUNDANCY_UNKNOWN ? json_null()
								  : json_integer(group->working),
				      "needed", group->needed));
	}
	return object;
}

void put_hardware_lists(json_t *object, const struct reader *reader, const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);
	json_t *parts = json_array();
	json_t *sensors = json_array();

	for (size_t i = 0; i < hardware->part_count; i++)
		json_array_append_new(parts, part_json(reader, chassis, &hardware->parts[i]));
	for (size_t i = 0; i < hardware->sensor_count; i++)
		json_array_append_new(sensors, sensor_json(reader, chassis, &hardware->sensors[i]));
	PUT("redundancy", redundancy_json(reader, chassis));
	PUT("parts", parts);
	PUT("sensors", sensors);
}

json_t *monitors_json(const struct reader *reader, const struct port *port)
{
	const struct cable *cable = reader_module(reader, port);
	const struct cable_verdict *verdict = reader_cable_verdict(reader, port);
	json_t *object = json_object();

	for (enum monitor monitor = 0; cable && cable->monitors && monitor < MONITOR_COUNT;
	     monitor++) {
		unsigned lanes = monitor < MONITOR_RX_POWER ? 1 : cable->lane_mask;
		json_t *values = json_array();

		for (unsigned lane = 0; lane < CABLE_LANES; lane++)
			if (lanes & 1U << lane)
				json_array_append_new(
					values, json_float(cable_monitor_value(cable->monitors,
									       monitor, lane)));
		PUT(monitor_names[monitor],
		    json_pack("{so ss so ss}", "values", values, "unit", monitor_units[monitor],
			      "limits", limits_json(cable->monitors->limits[monitor]), "health",
			      health_names[verdict->monitor_healths[monitor]]));
	}
	return object;
}

json_t *driver_counters_json(const struct driver_counters *counters)
{
	json_t *object = json_object();

	for (size_t i = 0; counters && i < counters->count; i++)
		json_object_set_new(object, counters->items[i].name,
				    json_count(counters->items[i].value));
	return object;
}

json_t *saturated_json(const struct reader *reader, const struct port *port)
{
	json_t *names = json_array();

	for (counter_set left = reader_saturated(reader, port); left; left &= left - 1)
		json_array_append_new(names,
				      json_string(counter_descs[__builtin_ctzll(left)].name));
	return names;
}

json_t *lane_rates_json(const struct phy_status *phy)
{
	json_t *rates = json_array();

	for (size_t lane = 0; lane < PHY_LANES && !isnan(phy->lane_rates[lane]); lane++)
		json_array_append_new(rates, json_float(phy->lane_rates[lane]));
	return rates;
}

json_t *fec_histogram_json(const struct phy_status *phy)
{
	json_t *bins = json_array();

	for (size_t bin = 0; bin < phy->bins.count && !isnan(phy->blocks[bin]); bin++)
		json_array_append_new(bins, json_pack("{si si so}", "From", phy->bins.least[bin],
						      "To", phy->bins.most[bin], "Blocks",
						      json_float(phy->blocks[bin])));
	return bins;
}
