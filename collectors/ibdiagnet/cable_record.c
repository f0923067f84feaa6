#include "collectors/ibdiagnet/cable_record.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "model/objects/link.h"
#include "util/shared.h"
#include "util/text.h"

#define USUAL_LANES 0x0f
#define NO_LIGHT "0.000 mW"
#define BIAS_LIMIT_STEP 0.002F /* milliamperes */

/* The number that text begins with, if unit follows it and ends the text. Otherwise NAN. */
static float number_in(const char *text, const char *unit)
{
	char *end;
	float number = strtof(text, &end);

	return end != text && isfinite(number) && !strcmp(end + strspn(end, " "), unit) ? number
											: NAN;
}

static float within(float value, float least, float most)
{
	return value >= least && value <= most ? value : NAN;
}

static float celsius(const char *text)
{
	return within(number_in(text, "C"), -60, 125);
}

static float volts(const char *text)
{
	return within(number_in(text, "uV") / 1e6F, 1, 5);
}

static float milliamperes(const char *text)
{
	return within(number_in(text, "mA"), 0, 1000);
}

static float bias_limit(const char *text)
{
	return within(number_in(text, ""), 0, UINT16_MAX) * BIAS_LIMIT_STEP;
}

/* ibdiagnet prints the firmware's signed 16 bits as unsigned: 65496 is -40 dBm. */
static float milliwatts_of(float dbm)
{
	return powf(10, within(dbm > INT16_MAX ? dbm - (UINT16_MAX + 1) : dbm, -60, 30) / 10);
}

static float light_limit(const char *text)
{
	return milliwatts_of(number_in(text, ""));
}

/* "1.585 mW, 2.000 dBm". The first is "-999.999" for 0 dBm and "inf" below that, and where it is
 * right its rounding could put it past a limit. So it counts only if it says that there is none. */
static float light(const char *text)
{
	const char *comma = strstr(text, " mW, ");

	if (!strncmp(text, NO_LIGHT, strlen(NO_LIGHT)))
		return 0;
	return comma ? milliwatts_of(number_in(comma + strlen(" mW, "), "dBm")) : NAN;
}

/* In a key, '#' stands for a lane, and '*' for "High" or "Low". */
static const struct monitor_field {
	const char *key;
	float (*read)(const char *text);
	const char *alarm_key, *warning_key;
	float (*read_limit)(const char *text);
} monitor_fields[MONITOR_COUNT] = {
	[MONITOR_TEMPERATURE] = { "Temperature", celsius, "AlarmTemperature*Thresh",
				  "WarnTemperature*Thresh", celsius },
	[MONITOR_VOLTAGE] = { "Supply Voltage Reporting", volts, "AlarmVoltage*Thresh",
			      "WarnVoltage*Thresh", volts },
	[MONITOR_RX_POWER] = { "RX# Power", light, "RXPower*Thresh", NULL, light_limit },
	[MONITOR_TX_POWER] = { "TX# Power", light, "TXPower*Thresh", NULL, light_limit },
	[MONITOR_BIAS] = { "TX# Bias", milliamperes, "TXBias*Thresh", NULL, bias_limit },
};

/* Whether key is the pattern with this word in place of its '#' or '*'. */
static bool key_is(const char *key, const char *pattern, const char *word)
{
	size_t head = pattern ? strcspn(pattern, "#*") : 0;

	return pattern && pattern[head] && !strncmp(key, pattern, head) &&
	       !strncmp(key + head, word, strlen(word)) &&
	       !strcmp(key + head + strlen(word), pattern + head + 1);
}

static void set_monitor(struct cable_record *record, enum monitor monitor, const char *key,
			const char *value)
{
	const struct monitor_field *field = &monitor_fields[monitor];
	const char *const limit_keys[LIMIT_HIGH_FATAL] = { field->alarm_key, field->warning_key,
							   field->warning_key, field->alarm_key };

	if (monitor < MONITOR_RX_POWER && !strcmp(key, field->key))
		record->monitors.values[monitor][0] = field->read(value);
	for (unsigned lane = 0; lane < CABLE_LANES; lane++) {
		if (key_is(key, field->key, (char[]){ (char)('1' + lane), '\0' })) {
			record->monitors.values[monitor][lane] = field->read(value);
			record->cable.lane_mask |= 1U << lane;
		}
	}
	for (enum limit limit = 0; limit < LIMIT_HIGH_FATAL; limit++)
		if (key_is(key, limit_keys[limit], limit < LIMIT_HIGH_WARNING ? "Low" : "High"))
			record->monitors.limits[monitor][limit] = field->read_limit(value);
}

/* The index of the name that is the first length bytes of text; 0 if there is none. */
static uint8_t named(const char *const *names, size_t count, const char *text, size_t length)
{
	for (size_t i = 1; i < count; i++)
		if (strlen(names[i]) == length && !strncmp(names[i], text, length))
			return i;
	return 0;
}

/* "SDR/EDR/HDR/NDR" */
static uint8_t fastest_in(const char *list)
{
	uint8_t fastest = SPEED_UNKNOWN;

	for (size_t length; *list; list += length + (list[length] != '\0')) {
		length = strcspn(list, "/");

		uint8_t speed = named(speed_names, SPEED_COUNT, list, length);

		fastest = speed > fastest ? speed : fastest;
	}
	return fastest;
}

/* "Copper cable- unequalized", or "850 nm VCSEL". */
static void set_type(struct cable *cable, const char *type)
{
	char *end;
	unsigned long wavelength = strtoul(type, &end, 10);

	if (strcasestr(type, "copper")) {
		cable->medium = strcasestr(type, "unequalized") || strcasestr(type, "passive")
					? MEDIUM_PASSIVE_COPPER
					: MEDIUM_ACTIVE_COPPER;
	} else if (wavelength <= UINT16_MAX && !strncmp(end, " nm", strlen(" nm"))) {
		cable->medium = MEDIUM_TRANSCEIVER;
		cable->wavelength_nm = wavelength;
	}
}

/* "24-01-18" */
static void set_date(struct cable *cable, const char *text)
{
	struct tm parts;
	const char *end = strptime(text, "%y-%m-%d", &parts);

	if (end && !*end)
		text_format(cable->date, sizeof(cable->date), "%02d%02d%02d", parts.tm_year % 100,
			    parts.tm_mon + 1, parts.tm_mday);
}

/* 0 unless it is a whole number up to most. */
static uint32_t whole(const char *text, uint32_t most)
{
	uint64_t number;

	return text_to_u64(text, 0, &number) && number <= most ? number : 0;
}

void cable_record_begin(struct cable_record *record)
{
	*record = (struct cable_record){ .cable = cable_unknown() };
	for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
		for (unsigned lane = 0; lane < CABLE_LANES; lane++)
			record->monitors.values[monitor][lane] = NAN;
		for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
			record->monitors.limits[monitor][limit] = NAN;
	}
}

void cable_record_set(struct cable_record *record, const char *key, const char *value)
{
	struct cable *cable = &record->cable;

	if (!strcmp(value, "N/A") || !strcmp(value, "NA"))
		return;
	if (!strcmp(key, "Source"))
		record->is_from_firmware = !strncmp(value, "PHY_", strlen("PHY_"));
	else if (!strcmp(key, "Identifier"))
		cable->form = named(cable_form_names, CABLE_FORM_COUNT, value, strcspn(value, " "));
	else if (!strcmp(key, "Vendor"))
		PRODUCT_TEXT(cable->vendor, value, strlen(value));
	else if (!strcmp(key, "PN"))
		PRODUCT_TEXT(cable->part_number, value, strlen(value));
	else if (!strcmp(key, "SN"))
		PRODUCT_TEXT(cable->serial, value, strlen(value));
	else if (!strcmp(key, "Rev"))
		PRODUCT_TEXT(cable->revision, value, strlen(value));
	else if (!strcmp(key, "OUI"))
		cable->oui = whole(value, 0xffffff);
	else if (!strcmp(key, "PowerClass"))
		cable->power_class = whole(value, 8);
	else if (!strcmp(key, "Length"))
		cable->length_metres = within(number_in(value, "m"), 0.1F, 1e6F);
	else if (!strcmp(key, "SupportedSpeed"))
		cable->rated_speed = fastest_in(value);
	else if (!strcmp(key, "Type"))
		set_type(cable, value);
	else if (!strcmp(key, "DateCode"))
		set_date(cable, value);
	else
		for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++)
			set_monitor(record, monitor, key, value);
}

/* Makes unknown what the module does not have. Returns whether any value is left. */
static bool settle_monitor(struct cable_record *record, enum monitor monitor)
{
	float *values = record->monitors.values[monitor];
	float *limits = record->monitors.limits[monitor];
	/* What ibdiagnet prints for a monitor that is not there: 0, which for light is 0 dBm. */
	float blank = monitor == MONITOR_RX_POWER || monitor == MONITOR_TX_POWER ? 1 : 0;
	bool is_there = limits[LIMIT_LOW_CRITICAL] < limits[LIMIT_HIGH_CRITICAL];

	for (enum limit low = 0; low < LIMIT_HIGH_WARNING; low++) {
		enum limit high = LIMIT_HIGH_CRITICAL - low;

		if (limits[low] >= limits[high] ||
		    (monitor >= MONITOR_RX_POWER && !record->is_from_firmware))
			limits[low] = limits[high] = NAN;
	}
	for (unsigned lane = 0; lane < CABLE_LANES; lane++)
		is_there |= !isnan(values[lane]) && values[lane] != blank;
	if (monitor >= MONITOR_RX_POWER && record->cable.medium == MEDIUM_ACTIVE_COPPER)
		is_there = false;
	for (unsigned lane = 0; !is_there && lane < CABLE_LANES; lane++)
		values[lane] = NAN;
	return is_there;
}

struct cable cable_record_end(struct cable_record *record)
{
	struct cable cable = record->cable;
	bool has_monitors = false;

	if (!cable.vendor[0] && !cable.part_number[0] && !cable.serial[0])
		return cable_unknown();
	cable.state = CAGE_PLUGGED;
	cable.lane_mask = cable.lane_mask ? cable.lane_mask : USUAL_LANES;
	/* The file lacks the connector, but only a cable with fixed fibre has a length. */
	if (cable.medium == MEDIUM_TRANSCEIVER && !isnan(cable.length_metres))
		cable.medium = MEDIUM_ACTIVE_OPTICAL;
	for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++)
		has_monitors |= settle_monitor(record, monitor);
	if (has_monitors && cable.medium != MEDIUM_PASSIVE_COPPER)
		cable.monitors = shared_copy(&record->monitors, sizeof(record->monitors));
	return cable;
}
