/* The sections about firmware, temperatures, supplies, fans and cables. Parts and sensors get the
 * names that a sweep gives them, so that their ids are the same. */
#include "collectors/ibdiagnet/sections.h"

#include <stdlib.h>
#include <string.h>

#include "util/shared.h"
#include "util/text.h"

#define LAST_BOARD_SENSOR 62 /* those above are in cable modules */
#define LAST_BAY 63
#define COLDEST (-60)
#define HOTTEST 200

#define TAKE_TEXT(member, row, column)                                                             \
	PRODUCT_TEXT(member, row_text(row, column), strlen(row_text(row, column)))

/* NULL if the row's node is not listed. */
static struct equipment *equipment_of_row(const struct run *run, struct row *row)
{
	struct run_node *node = node_of_row(run, row);

	if (node && !node->equipment)
		node->equipment = equipment_new();
	return node ? node->equipment : NULL;
}

/* A number, which may be followed by its unit. NAN for anything else. */
static float measure_in(const struct row *row, unsigned column, const char *unit)
{
	const char *text = row_text(row, column);
	char *end;
	float value = strtof(text, &end);

	return end > text && isfinite(value) && (!*end || !strcmp(end + (*end == ' '), unit))
		       ? value
		       : NAN;
}

/* Firmware gives exactly zero for what it does not have. */
static float celsius_in(const struct row *row, unsigned column)
{
	float value = measure_in(row, column, "C");

	return value != 0 && value >= COLDEST && value <= HOTTEST ? value : NAN;
}

enum {
	FIRMWARE_EXTENDED = 1,
	FIRMWARE_SHORT = FIRMWARE_EXTENDED + 3,
	INFO_PSID = FIRMWARE_SHORT + 3,
	INFO_UPTIME
};

static const char *const info_columns[] = {
	NODE_COLUMN,
	"FWInfo_Extended_Major",
	"FWInfo_Extended_Minor",
	"FWInfo_Extended_SubMinor",
	"FWInfo_Major",
	"FWInfo_Minor",
	"FWInfo_SubMinor",
	"FWInfo_PSID",
	"HWInfo_UpTime",
};

static void take_version(struct nameplate *product, struct row *row, unsigned first)
{
	uint64_t major = row_code(row, first, UINT32_MAX);
	uint64_t minor = row_number(row, first + 1, UINT32_MAX);
	uint64_t sub_minor = row_number(row, first + 2, UINT32_MAX);

	if (major && minor != NO_VALUE && sub_minor != NO_VALUE)
		text_format(product->firmware, sizeof(product->firmware),
			    "%" PRIu64 ".%" PRIu64 ".%0*" PRIu64, major, minor,
			    first == FIRMWARE_EXTENDED ? 4 : 1, sub_minor);
}

static void take_info(struct run *run, struct row *row)
{
	struct equipment *equipment = equipment_of_row(run, row);
	msec_t uptime = SECONDS(row_code(row, INFO_UPTIME, UINT32_MAX));

	if (!equipment)
		return;
	if (!equipment->product->firmware[0])
		take_version(equipment->product, row, FIRMWARE_SHORT);
	take_version(equipment->product, row, FIRMWARE_EXTENDED);
	if (*row_text(row, INFO_PSID) && strcmp(row_text(row, INFO_PSID), "UNKNOWN") != 0)
		TAKE_TEXT(equipment->product->psid, row, INFO_PSID);
	if (uptime)
		node_of_row(run, row)->uptime = uptime;
}

const struct csv_section nodes_info_section = { SECTION("NODES_INFO", take_info, info_columns, 1) };
const struct csv_section firmware_section = { SECTION("GENERAL_INFO_SMP", take_info, info_columns,
						      1) };

static const char *const nameplate_columns[] = { NODE_COLUMN, "SerialNumber", "PartNumber",
						 "Revision", "ProductName" };

static void take_nameplate(struct run *run, struct row *row)
{
	struct equipment *equipment = equipment_of_row(run, row);

	if (!equipment)
		return;
	TAKE_TEXT(equipment->product->serial, row, 1);
	TAKE_TEXT(equipment->product->part_number, row, 2);
	TAKE_TEXT(equipment->product->revision, row, 3);
	TAKE_TEXT(equipment->product->name, row, 4);
}

const struct csv_section nameplates_section = { SECTION("SYSTEM_GENERAL_INFORMATION",
							take_nameplate, nameplate_columns, 1),
						.is_lenient = true };

/* Finds or adds a sensor. NULL if the device has too many. */
static struct sensor *sensor_named(struct equipment *equipment, enum sensor_kind kind,
				   const char *name)
{
	for (size_t i = 0; i < equipment->sensor_count; i++)
		if (equipment->sensors[i].kind == kind && !strcmp(equipment->sensors[i].name, name))
			return &equipment->sensors[i];
	return equipment->sensor_count <= LAST_BOARD_SENSOR + LAST_BAY + 1
		       ? equipment_add_sensor(equipment, kind, name)
		       : NULL;
}

static void add_temperature(struct equipment *equipment, const char *name, enum sensor_role role,
			    float value)
{
	struct sensor *sensor = equipment && !isnan(value)
					? sensor_named(equipment, SENSOR_TEMPERATURE, name)
					: NULL;

	if (sensor) {
		sensor->role = role;
		sensor->value = value;
	}
}

static void take_chip_temperature(struct run *run, struct row *row)
{
	add_temperature(equipment_of_row(run, row), "asic", ROLE_CHIP, celsius_in(row, 1));
}

static const char *const chip_temperature_columns[] = { NODE_COLUMN, "CurrentTemperature" };
const struct csv_section chip_temperatures_section = { SECTION(
	"TEMP_SENSING", take_chip_temperature, chip_temperature_columns, 1) };

static const char *const temperature_columns[] = { NODE_COLUMN, "SensorIndex", "Temperature",
						   "SensorName" };

static void take_temperature(struct run *run, struct row *row)
{
	uint64_t number = row_number(row, 1, LAST_BOARD_SENSOR);
	char name[32] = "asic";

	if (number == NO_VALUE)
		return;
	if (number)
		text_format(name, sizeof(name), "%.24s %" PRIu64,
			    *row_text(row, 3) ? row_text(row, 3) : "sensor", number);
	add_temperature(equipment_of_row(run, row), name, number ? ROLE_OTHER : ROLE_CHIP,
			celsius_in(row, 2));
}

const struct csv_section temperatures_section = {
	SECTION("TEMPERATURE_SENSORS", take_temperature, temperature_columns, 3), .is_lenient = true
};

enum {
	SUPPLY_INDEX = 1,
	SUPPLY_PRESENT,
	SUPPLY_DC,
	SUPPLY_ALERT,
	SUPPLY_FAN,
	SUPPLY_TEMPERATURE,
	SUPPLY_SERIAL
};

static const char *const supply_columns[] = { NODE_COLUMN,        "PSUIndex",    "IsPresent",
					      "DCState",          "AlertState",  "FanState",
					      "TemperatureState", "SerialNumber" };

static bool says(const struct row *row, unsigned column, const char *word)
{
	return !strcasecmp(row_text(row, column), word);
}

static bool says_fault(const struct row *row, unsigned column)
{
	return *row_text(row, column) && !says(row, column, "OK");
}

static enum part_state supply_state(const struct row *row)
{
	if (says(row, SUPPLY_PRESENT, "No"))
		return PART_ABSENT;
	if (!says(row, SUPPLY_PRESENT, "Yes") || !*row_text(row, SUPPLY_DC))
		return PART_UNKNOWN;
	if (says_fault(row, SUPPLY_DC))
		return PART_FAILED;
	return says(row, SUPPLY_ALERT, "Yes") || says_fault(row, SUPPLY_FAN) ||
			       says_fault(row, SUPPLY_TEMPERATURE)
		       ? PART_DEGRADED
		       : PART_WORKING;
}

/* ibdiagnet counts supplies from 0, and the model counts bays from 1. */
static void take_supply(struct run *run, struct row *row)
{
	struct equipment *equipment = equipment_of_row(run, row);
	uint64_t index = row_number(row, SUPPLY_INDEX, LAST_BAY);

	if (!equipment || index == NO_VALUE)
		return;

	struct part *supply = equipment_part(equipment, PART_SUPPLY, index + 1);

	supply->state = supply_state(row);
	TAKE_TEXT(supply->product.serial, row, SUPPLY_SERIAL);
}

const struct csv_section supplies_section = {
	SECTION("POWER_SUPPLIES", take_supply, supply_columns, SUPPLY_DC), .is_lenient = true
};

static struct sensor *fan_of_row(const struct run *run, struct row *row)
{
	struct equipment *equipment = equipment_of_row(run, row);
	uint64_t number = row_number(row, 1, LAST_BAY);
	char name[16];

	if (!equipment || number == NO_VALUE)
		return NULL;
	text_format(name, sizeof(name), "fan %" PRIu64, number);

	struct sensor *speed = sensor_named(equipment, SENSOR_FAN, name);

	if (speed)
		speed->part_ref = equipment_part(equipment, PART_FAN, number)->ref;
	return speed;
}

static float rpm_in(struct row *row, unsigned column)
{
	uint64_t rpm = row_number(row, column, UINT16_MAX);

	return rpm == NO_VALUE ? NAN : (float)rpm;
}

static void take_fan(struct run *run, struct row *row)
{
	struct sensor *speed = fan_of_row(run, row);

	if (speed) {
		speed->value = rpm_in(row, 2);
		speed->in_alarm = speed->value == 0;
	}
}

static const char *const fan_columns[] = { NODE_COLUMN, "SensorIndex", "FanSpeed" };
const struct csv_section fans_section = { SECTION("FANS_SPEED", take_fan, fan_columns, 3),
					  .is_lenient = true };

static void take_fan_limits(struct run *run, struct row *row)
{
	struct sensor *speed = fan_of_row(run, row);

	if (speed) {
		speed->limits[LIMIT_LOW_WARNING] = rpm_in(row, 2) > 0 ? rpm_in(row, 2) : NAN;
		speed->limits[LIMIT_HIGH_WARNING] = rpm_in(row, 3) > 0 ? rpm_in(row, 3) : NAN;
	}
}

static const char *const fan_limit_columns[] = { NODE_COLUMN, "SensorIndex", "MinSpeed",
						 "MaxSpeed" };
const struct csv_section fan_limits_section = {
	SECTION("FANS_THRESHOLDS", take_fan_limits, fan_limit_columns, 2), .is_lenient = true
};

enum {
	CABLE_VENDOR = 2,
	CABLE_PART,
	CABLE_SERIAL,
	CABLE_REVISION,
	CABLE_TYPE,
	CABLE_TEMPERATURE,
	CABLE_VOLTAGE
};

static const char *const cable_columns[] = { PORT_COLUMNS,  "Vendor",
					     "PN",          "SN",
					     "Rev",         "TypeDesc",
					     "Temperature", "SupplyVoltageReporting" };

/* The unit of this column is not documented: volts, millivolts, or the module's own 100 uV. Only
 * one of them can put the supply of a module, which is 3.3 V, between 1 and 10 V. */
static float volts_in(const struct row *row, unsigned column)
{
	static const float units[] = { 1, 1e-3F, 1e-4F };
	float value = measure_in(row, column, "V");

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (value * units[i] >= 1 && value * units[i] < 10)
			return value * units[i];
	return NAN;
}

static const struct cable_monitors *monitors_in(const struct row *row)
{
	float celsius = celsius_in(row, CABLE_TEMPERATURE);
	float volts = volts_in(row, CABLE_VOLTAGE);

	if (isnan(celsius) && isnan(volts))
		return NULL;

	struct cable_monitors *monitors = shared_new(sizeof(*monitors), NULL);

	for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
		for (unsigned lane = 0; lane < CABLE_LANES; lane++)
			monitors->values[monitor][lane] = NAN;
		for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
			monitors->limits[monitor][limit] = NAN;
	}
	monitors->values[MONITOR_TEMPERATURE][0] = celsius;
	monitors->values[MONITOR_VOLTAGE][0] = volts;
	return monitors;
}

static void take_cable(struct run *run, struct row *row)
{
	struct run_slot *slot = slot_of_row(run, row);

	if (!slot || !(*row_text(row, CABLE_VENDOR) || *row_text(row, CABLE_PART) ||
		       *row_text(row, CABLE_SERIAL)))
		return;

	struct cable *cable = run_slot_new_cable(slot);

	cable->state = CAGE_PLUGGED;
	TAKE_TEXT(cable->vendor, row, CABLE_VENDOR);
	TAKE_TEXT(cable->part_number, row, CABLE_PART);
	TAKE_TEXT(cable->serial, row, CABLE_SERIAL);
	TAKE_TEXT(cable->revision, row, CABLE_REVISION);
	if (strcasestr(row_text(row, CABLE_TYPE), "copper"))
		cable->medium = strcasestr(row_text(row, CABLE_TYPE), "active")
					? MEDIUM_ACTIVE_COPPER
					: MEDIUM_PASSIVE_COPPER;
	cable->monitors = monitors_in(row);
}

const struct csv_section cables_section = { SECTION("CABLE_INFO", take_cable, cable_columns, 2),
					    .is_lenient = true };
