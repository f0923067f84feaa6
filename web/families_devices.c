/* Metrics of chassis and chips, and of their parts and sensors. */
#include "web/families.h"
#include "web/facts.h"

static void label_product(struct exposition *out, const struct nameplate *product)
{
	label_text(out, "part_number", product->part_number);
	label_text(out, "serial", product->serial);
	label_text(out, "firmware", product->firmware);
}

static void sample_reachability(struct exposition *out, enum reachability reachability)
{
	if (reachability != REACH_UNKNOWN)
		sample_integer(out, reachability == REACH_REACHABLE);
}

static void write_device_info(const struct visit *visit)
{
	const struct chassis *chassis = visit->chassis;

	label_text(visit->out, "kind", chassis_kind_word(chassis));
	label_text(visit->out, "source", visit->reader->snapshot->views[chassis->source]->name);
	label_text(visit->out, "model", chassis->model);
	label_product(visit->out, reader_hardware(visit->reader, chassis)->product);
	sample_info(visit->out);
}

static void write_device_reachability(const struct visit *visit)
{
	sample_reachability(visit->out, reader_chassis_reachability(visit->reader, visit->chassis));
}

static void write_device_health(const struct visit *visit)
{
	sample_health(visit->out, reader_chassis_health_rollup(visit->reader, visit->chassis));
}

static void write_uptime(const struct visit *visit)
{
	msec_t uptime;

	if (reader_chassis_uptime(visit->reader, visit->chassis, &uptime))
		sample_seconds(visit->out, uptime);
}

static void write_chip_info(const struct visit *visit)
{
	const struct chip *chip = visit->chip;

	label_text(visit->out, "chassis", chip->module->chassis->name);
	label_text(visit->out, "description", chip->identity.description);
	label_text(visit->out, "adapter", chip->inventory ? chip->inventory->device : "");
	label_text(visit->out, "firmware", reader_chip_firmware(visit->reader, chip));
	sample_info(visit->out);
}

static void write_chip_reachability(const struct visit *visit)
{
	sample_reachability(visit->out, reader_reachability(visit->reader, visit->chip));
}

/* clang-format off */
const struct family device_families[] = {
	{ "ibmond_device_info", EACH_CHASSIS, write_device_info, 0,
	  "A switch, a director, an adapter on a subnet, or this host." },
	{ "ibmond_device_reachable", EACH_CHASSIS, write_device_reachability, 0,
	  "1 if any chip of the device answers." },
	{ "ibmond_device_health", EACH_CHASSIS, write_device_health, 0,
	  "The device with its ports and cables: " HEALTH_HELP },
	{ "ibmond_device_uptime_seconds", EACH_CHASSIS, write_uptime, 0,
	  "Time since the device started." },
	{ "ibmond_chip_info", EACH_CHIP, write_chip_info, 0,
	  "A node of the subnet, and the device that holds it." },
	{ "ibmond_chip_reachable", EACH_CHIP, write_chip_reachability, 0, "1 if the chip answers." },
	{ 0 },
};
/* clang-format on */

static void each_sensor(const struct visit *visit,
			void (*write)(const struct visit *, const struct sensor *))
{
	const struct hardware *hardware = reader_hardware(visit->reader, visit->chassis);
	size_t common = visit->out->labels.length;

	for (size_t i = 0; i < hardware->sensor_count; i++) {
		visit->out->labels.length = common;
		label_text(visit->out, "sensor", hardware->sensors[i].name);
		label_number(visit->out, "index", hardware->sensors[i].index);
		write(visit, &hardware->sensors[i]);
	}
}

static void write_reading(const struct visit *visit, const struct sensor *sensor)
{
	if (sensor->kind == visit->which)
		sample_real(visit->out, reader_sensor_value(visit->reader, visit->chassis, sensor));
}

static void write_readings(const struct visit *visit)
{
	each_sensor(visit, write_reading);
}

static void write_temperature_limit(const struct visit *visit, const struct sensor *sensor)
{
	if (sensor->kind == SENSOR_TEMPERATURE)
		sample_real(visit->out, sensor->limits[visit->which]);
}

static void write_temperature_limits(const struct visit *visit)
{
	each_sensor(visit, write_temperature_limit);
}

static void write_sensor_health(const struct visit *visit, const struct sensor *sensor)
{
	sample_health(visit->out, reader_sensor_health(visit->reader, visit->chassis, sensor));
}

static void write_sensor_healths(const struct visit *visit)
{
	each_sensor(visit, write_sensor_health);
}

enum {
	OF_STATE,
	OF_HEALTH
};

static void write_parts(const struct visit *visit)
{
	const struct hardware *hardware = reader_hardware(visit->reader, visit->chassis);
	size_t common = visit->out->labels.length;

	for (size_t i = 0; i < hardware->part_count; i++) {
		const struct part *part = &hardware->parts[i];
		enum part_state state = reader_part_state(visit->reader, visit->chassis, part);

		visit->out->labels.length = common;
		label_text(visit->out, "kind", part_kind_names[part->ref.kind]);
		label_text(visit->out, "part", part->name);
		label_number(visit->out, "index", part->index);
		if (visit->which == OF_HEALTH)
			sample_health(visit->out,
				      reader_part_health(visit->reader, visit->chassis, part));
		else if (state != PART_UNKNOWN)
			sample_integer(visit->out, state);
	}
}

static void write_redundancy(const struct visit *visit)
{
	const struct hardware *hardware = reader_hardware(visit->reader, visit->chassis);
	size_t common = visit->out->labels.length;

	for (enum redundancy_group group = 0; group < GROUP_COUNT; group++) {
		enum redundancy_state state =
			reader_redundancy(visit->reader, visit->chassis, group);

		if (!hardware->groups[group].needed || state == REDUNDANCY_UNKNOWN)
			continue;
		visit->out->labels.length = common;
		label_text(visit->out, "group", redundancy_group_words[group]);
		sample_integer(visit->out, state);
	}
}

static void write_watts(const struct visit *visit)
{
	sample_real(visit->out, reader_chassis_watts(visit->reader, visit->chassis));
}

/* clang-format off */
const struct family hardware_families[] = {
	{ "ibmond_sensor_temperature_celsius", EACH_CHASSIS, write_readings, SENSOR_TEMPERATURE,
	  "A temperature." },
	{ "ibmond_sensor_temperature_warning_celsius", EACH_CHASSIS, write_temperature_limits,
	  LIMIT_HIGH_WARNING, "The temperature at which a warning is raised." },
	{ "ibmond_sensor_temperature_critical_celsius", EACH_CHASSIS, write_temperature_limits,
	  LIMIT_HIGH_CRITICAL, "The temperature at which a critical alarm is raised." },
	{ "ibmond_sensor_fan_rpm", EACH_CHASSIS, write_readings, SENSOR_FAN, "A fan's speed." },
	{ "ibmond_sensor_power_watts", EACH_CHASSIS, write_readings, SENSOR_POWER, "A power." },
	{ "ibmond_sensor_current_amperes", EACH_CHASSIS, write_readings, SENSOR_CURRENT,
	  "A current." },
	{ "ibmond_sensor_voltage_volts", EACH_CHASSIS, write_readings, SENSOR_VOLTAGE,
	  "A voltage." },
	{ "ibmond_sensor_health", EACH_CHASSIS, write_sensor_healths, 0,
	  "A reading against its limits: " HEALTH_HELP },
	{ "ibmond_part_state", EACH_CHASSIS, write_parts, OF_STATE,
	  "1 working, 2 degraded, 3 unpowered, 4 failed, 5 absent." },
	{ "ibmond_part_health", EACH_CHASSIS, write_parts, OF_HEALTH,
	  "A supply, fan or board: " HEALTH_HELP },
	{ "ibmond_device_redundancy_state", EACH_CHASSIS, write_redundancy, 0,
	  "1 redundant, 2 never had a spare, 3 redundancy lost, 4 insufficient." },
	{ "ibmond_device_power_watts", EACH_CHASSIS, write_watts, 0, "The sum over its supplies." },
	{ 0 },
};
/* clang-format on */
