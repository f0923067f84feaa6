/* The round that reads a chip's inventory, temperatures, supplies and fans. */
#include "collectors/mlx/inspection.h"

#include <string.h>

#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

#define CHIP_SENSOR 0
#define LAST_BOARD_SENSOR 62

/* Moves index->number to the next member of a set. */
static bool next_member(uint64_t set, struct register_index *index, unsigned times)
{
	unsigned from = times ? index->number + 1U : 0;
	uint64_t rest = from < 64 ? set >> from << from : 0;

	if (rest)
		index->number = __builtin_ctzll(rest);
	return rest;
}

static void take_uptime(struct inspector *inspector, uint32_t before)
{
	uint32_t uptime = inspector->inventory.chip.uptime;

	/* A lower uptime means that the chip has restarted, perhaps with other firmware. */
	inspector->distrusted |= uptime < before;
	if (uptime)
		inspector->equipment->booted_at = inspector->now - SECONDS(uptime);
}

static bool next_general_info(struct inspector *inspector, struct register_index *index UNUSED,
			      unsigned times)
{
	return !times && !inspector->inventory.chip.has_registers;
}

static void take_general_info(struct inspector *inspector, unsigned number UNUSED,
			      const uint8_t *data)
{
	struct inventory *inventory = &inspector->inventory;
	uint32_t before = inventory->chip.uptime;

	if (!data)
		return;
	general_info_decode(data, &inventory->chip, inspector->equipment->product);
	inventory->has_general_info = true;
	take_uptime(inspector, before);
}

static bool next_mcam(struct inspector *inspector, struct register_index *index UNUSED,
		      unsigned times)
{
	return !times && !inspector->inventory.has_register_mask;
}

static void take_mcam(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	inspector->inventory.has_register_mask = data;
	if (data)
		mcam_decode(data, inspector->inventory.register_mask);
}

static bool next_always(struct inspector *inspector UNUSED, struct register_index *index UNUSED,
			unsigned times)
{
	return !times;
}

static bool next_on_switch(struct inspector *inspector, struct register_index *index UNUSED,
			   unsigned times)
{
	return !times && inspector->config.is_switch;
}

static void take_mgir(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	uint32_t before = inspector->inventory.chip.uptime;

	if (!data)
		return;
	mgir_decode(data, &inspector->inventory.chip, inspector->equipment->product);
	take_uptime(inspector, before);
}

static bool next_msgi(struct inspector *inspector, struct register_index *index UNUSED,
		      unsigned times)
{
	return !times && !inspector->inventory.has_nameplate;
}

static void take_msgi(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	inspector->inventory.has_nameplate = data;
	if (data)
		msgi_decode(data, inspector->equipment->product);
}

static bool next_mtcap(struct inspector *inspector, struct register_index *index UNUSED,
		       unsigned times)
{
	return !times && !inspector->inventory.has_sensors;
}

static void take_mtcap(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	inspector->inventory.has_sensors = data;
	if (data)
		inspector->inventory.sensors =
			mtcap_decode(data) & (((uint64_t)2 << LAST_BOARD_SENSOR) - 1);
}

static bool next_sensor(struct inspector *inspector, struct register_index *index, unsigned times)
{
	return next_member(inspector->inventory.sensors | 1U << CHIP_SENSOR, index, times);
}

/* NULL if the sensor has never been read. */
static const struct thermometer *find_thermometer(struct inspector *inspector, unsigned number,
						  const uint8_t *data)
{
	for (size_t i = 0; i < inspector->thermometer_count; i++)
		if (inspector->thermometers[i].number == number)
			return &inspector->thermometers[i];
	if (!data)
		return NULL;

	struct thermometer *added =
		ARRAY_APPEND(inspector->thermometers, inspector->thermometer_count);

	added->number = number;
	mtmp_name(data, added->name);
	return added;
}

static void take_temperature(struct inspector *inspector, unsigned number, const uint8_t *data)
{
	const struct thermometer *known = find_thermometer(inspector, number, data);
	char name[32];

	if (!known)
		return;
	if (number == CHIP_SENSOR)
		text_copy(name, sizeof(name), known->name[0] ? known->name : "asic");
	else
		text_format(name, sizeof(name), "%s %u", known->name[0] ? known->name : "sensor",
			    number);

	struct sensor *sensor =
		equipment_add_sensor(inspector->equipment, SENSOR_TEMPERATURE, name);

	sensor->role = number == CHIP_SENSOR ? ROLE_CHIP : ROLE_OTHER;
	if (data)
		mtmp_decode(data, sensor);
}

static void take_supplies(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	if (data && msps_decode(data, inspector->equipment))
		inspector->had_supplies = true;
	else if (inspector->had_supplies)
		msps_add_unknown(inspector->equipment);
}

static void take_fan_set(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	if (data)
		inspector->fans = mfcr_decode(data);
	inspector->fans_ever |= inspector->fans;
}

static bool next_fore(struct inspector *inspector, struct register_index *index UNUSED,
		      unsigned times)
{
	return !times && inspector->fans;
}

static void take_fore(struct inspector *inspector, unsigned number UNUSED, const uint8_t *data)
{
	inspector->fans_out_of_range = data ? fore_decode(data) : 0;
}

static bool next_fan_limits(struct inspector *inspector, struct register_index *index,
			    unsigned times)
{
	return next_member(inspector->fans & ~inspector->inventory.fans_with_limits, index, times);
}

static void take_fan_limits(struct inspector *inspector, unsigned number, const uint8_t *data)
{
	struct inventory *inventory = &inspector->inventory;

	if (!data)
		return;
	if (!inventory->fan_limits)
		inventory->fan_limits = xcalloc(TACHOMETERS, sizeof(*inventory->fan_limits));
	mfsl_decode(data, inventory->fan_limits[number]);
	inventory->fans_with_limits |= 1U << number;
}

static bool next_fan(struct inspector *inspector, struct register_index *index, unsigned times)
{
	return next_member(inspector->fans, index, times);
}

static void take_fan(struct inspector *inspector, unsigned number, const uint8_t *data)
{
	static const uint16_t none[2];
	const struct inventory *inventory = &inspector->inventory;
	const uint16_t *limits = inventory->fan_limits ? inventory->fan_limits[number] : none;
	char name[16];

	text_format(name, sizeof(name), "fan %u", number);
	equipment_part(inspector->equipment, PART_FAN, number);

	struct sensor *speed = equipment_add_sensor(inspector->equipment, SENSOR_FAN, name);

	speed->part_ref = (struct part_ref){ PART_FAN, number };
	speed->value = data ? (float)mfsm_decode(data) : NAN;
	speed->limits[LIMIT_LOW_WARNING] = limits[0] ? (float)limits[0] : NAN;
	speed->limits[LIMIT_HIGH_WARNING] = limits[1] ? (float)limits[1] : NAN;
	speed->in_alarm = speed->value == 0 || (inspector->fans_out_of_range & 1U << number);
}

/* The flags were read before the speeds. A fan that recovered in between would be out of range at a
 * good speed, so a flag counts only if it is still set afterwards. */
static bool next_fore_again(struct inspector *inspector, struct register_index *index UNUSED,
			    unsigned times)
{
	return !times && (inspector->fans & inspector->fans_out_of_range);
}

static void take_fore_again(struct inspector *inspector, unsigned number UNUSED,
			    const uint8_t *data)
{
	for (size_t i = 0; data && i < inspector->equipment->sensor_count; i++) {
		struct sensor *speed = &inspector->equipment->sensors[i];

		if (speed->part_ref.kind == PART_FAN && speed->value != 0 &&
		    !(fore_decode(data) & 1U << speed->part_ref.number))
			speed->in_alarm = false;
	}
}

static void begin(struct inspector *inspector)
{
	inspector->equipment = equipment_new();
	if (inspector->product)
		*inspector->equipment->product = *inspector->product;
}

static void end(struct inspector *inspector, bool complete)
{
	struct equipment *equipment = inspector->equipment;

	for (unsigned number = 0; number < TACHOMETERS; number++) {
		if (inspector->fans_ever & ~inspector->fans & 1U << number) {
			take_fan(inspector, number, NULL);
			equipment_part(equipment, PART_FAN, number)->state = PART_ABSENT;
		}
	}
	equipment_trim(equipment, inspector->product);
	equipment->stamp = inspector_stamp(inspector, inspector->config.settings->health_interval);
	if (complete && inspector->inventory.has_general_info)
		ledger_chip_equipment(inspector->config.chip, equipment);
	shared_unref(inspector->product);
	inspector->product = shared_ref(equipment->product);
	shared_unref(equipment);
	inspector->equipment = NULL;
}

static const struct stage stages[] = {
	{ GENERAL_INFO, 0, next_general_info, take_general_info },
	{ REG_MCAM, 0, next_mcam, take_mcam },
	{ REG_MGIR, 0, next_always, take_mgir },
	{ REG_MSGI, 0, next_msgi, take_msgi },
	{ REG_MTCAP, 0, next_mtcap, take_mtcap },
	{ REG_MTMP, 0, next_sensor, take_temperature },
	{ REG_MSPS, 0, next_on_switch, take_supplies },
	{ REG_MFCR, 0, next_on_switch, take_fan_set },
	{ REG_FORE, 0, next_fore, take_fore },
	{ REG_MFSL, 0, next_fan_limits, take_fan_limits },
	{ REG_MFSM, 0, next_fan, take_fan },
	{ REG_FORE, 0, next_fore_again, take_fore_again },
};

const struct round health_round = { stages, ARRAY_SIZE(stages), begin, end };
