#include "collectors/mlx/registers.h"

#include <string.h>

#include "util/bytes.h"
#include "util/text.h"

#define FIRST_MANAGEMENT_REGISTER 0x9000
#define CAN_ACCESS_REGISTERS (1U << 20)
#define MODULE_BYTES 16 /* where both ways of reading a module put them */
#define SUPPLY_BLOCK 80

/* Newer firmware has outgrown the 8-bit fields, and leaves them at zero. */
static void decode_firmware(const uint8_t *data, struct chip_info *info,
			    struct nameplate *nameplate)
{
	unsigned major = get_be(data + 0x44, 4);

	info->uptime = get_be(data + 0x1c, 4);
	PRODUCT_TEXT(nameplate->psid, data + 0x30, 16);
	if (data[0x21])
		text_format(nameplate->firmware, sizeof(nameplate->firmware), "%u.%u.%u",
			    data[0x21], data[0x22], data[0x23]);
	if (major && major <= UINT8_MAX)
		text_format(nameplate->firmware, sizeof(nameplate->firmware), "%u.%u.%04u", major,
			    (unsigned)get_be(data + 0x48, 4), (unsigned)get_be(data + 0x4c, 4));
}

void general_info_decode(const uint8_t *data, struct chip_info *info, struct nameplate *nameplate)
{
	decode_firmware(data, info, nameplate);
	info->has_registers = get_be(data + 0x80, 4) & CAN_ACCESS_REGISTERS;
}

void mgir_decode(const uint8_t *data, struct chip_info *info, struct nameplate *nameplate)
{
	decode_firmware(data, info, nameplate);
	info->local_ports = dword_bits(data, 0x4, 27, 16);
}

void msgi_decode(const uint8_t *data, struct nameplate *nameplate)
{
	PRODUCT_TEXT(nameplate->serial, data, 24);
	PRODUCT_TEXT(nameplate->part_number, data + 0x20, 20);
	PRODUCT_TEXT(nameplate->revision, data + 0x38, 4);
	PRODUCT_TEXT(nameplate->name, data + 0x40, 64);
}

void mcam_decode(const uint8_t *data, uint8_t mask[REGISTER_MASK_SIZE])
{
	memcpy(mask, data + 0x8, REGISTER_MASK_SIZE);
}

static bool mcam_omits(const uint8_t mask[REGISTER_MASK_SIZE], enum register_id id)
{
	unsigned bit = (unsigned)id - FIRST_MANAGEMENT_REGISTER;

	return bit < 8 * REGISTER_MASK_SIZE && !get_bits(mask, 8 * REGISTER_MASK_SIZE - 1 - bit, 1);
}

/* Every chip that has registers has MGIR, so a mask without it was not filled in. */
bool mcam_denies(const uint8_t mask[REGISTER_MASK_SIZE], enum register_id id)
{
	return mcam_omits(mask, id) && !mcam_omits(mask, REG_MGIR);
}

uint64_t mtcap_decode(const uint8_t *data)
{
	return get_be(data + 0x8, 8);
}

uint16_t mfcr_decode(const uint8_t *data)
{
	return dword_bits(data, 0x4, 31, 16);
}

uint16_t fore_decode(const uint8_t *data)
{
	return dword_bits(data, 0x0, 31, 16) | dword_bits(data, 0x4, 31, 16);
}

void mtmp_name(const uint8_t *data, char name[MTMP_NAME_SIZE])
{
	product_text(name, MTMP_NAME_SIZE, data + 0x18, 8);
}

/* Firmware gives exactly zero for what it does not have. */
static float celsius_at(const uint8_t *data, size_t byte)
{
	int16_t eighths = (int16_t)dword_bits(data, byte, 15, 0);

	return eighths ? (float)eighths / 8 : NAN;
}

void mtmp_decode(const uint8_t *data, struct sensor *sensor)
{
	sensor->value = celsius_at(data, 0x4);
	sensor->peak = celsius_at(data, 0x8);
	sensor->limits[LIMIT_HIGH_WARNING] = celsius_at(data, 0xc);
	sensor->recovery = celsius_at(data, 0x10);
}

unsigned mfsm_decode(const uint8_t *data)
{
	return dword_bits(data, 0x4, 15, 0);
}

void mfsl_decode(const uint8_t *data, uint16_t limits[2])
{
	limits[0] = dword_bits(data, 0x4, 15, 0);
	limits[1] = dword_bits(data, 0x8, 15, 0);
}

static struct sensor *add_supply(struct equipment *equipment, unsigned number)
{
	char name[32];

	text_format(name, sizeof(name), "supply %u", number);

	struct sensor *watts = equipment_add_sensor(equipment, SENSOR_POWER, name);

	watts->part_ref = equipment_part(equipment, PART_SUPPLY, number)->ref;
	return watts;
}

void msps_add_unknown(struct equipment *equipment)
{
	for (unsigned number = 1; number <= MSPS_SUPPLIES; number++)
		add_supply(equipment, number);
}

/* No layout of this register is published. What the first three words mean is a guess that fits
 * the dumps of healthy switches and one report of a dead supply. */
static void decode_supply(const uint8_t *block, unsigned number, struct equipment *equipment)
{
	struct part *supply = equipment_part(equipment, PART_SUPPLY, number);
	struct sensor *watts = add_supply(equipment, number);
	unsigned fan = dword_bits(block, 0x4, 3, 0);

	supply->has_raw = true;
	for (size_t i = 0; i < SUPPLY_RAW_WORDS; i++)
		supply->raw[i] = get_be(block + 4 * i, 4);
	PRODUCT_TEXT(supply->product.serial, block + 16, 24);
	PRODUCT_TEXT(supply->product.part_number, block + 48, 20);
	if (dword_bits(block, 0x0, 31, 28) != 5)
		supply->state = supply->product.serial[0] ? PART_UNKNOWN : PART_ABSENT;
	else if (dword_bits(block, 0x0, 7, 4) != 1)
		supply->state = PART_FAILED;
	else /* Some managed switches give 3, which is taken to mean "not known". */
		supply->state = fan == 2 || fan == 3 ? PART_WORKING : PART_DEGRADED;
	if (dword_bits(block, 0x8, 31, 31))
		watts->value = (float)dword_bits(block, 0x8, 15, 0);
}

bool msps_decode(const uint8_t *data, struct equipment *equipment)
{
	static const uint8_t nothing[MSPS_SUPPLIES * SUPPLY_BLOCK];

	if (!memcmp(data, nothing, sizeof(nothing)))
		return false;
	for (unsigned i = 0; i < MSPS_SUPPLIES; i++)
		decode_supply(data + (size_t)i * SUPPLY_BLOCK, i + 1, equipment);
	return true;
}

unsigned plib_decode(const uint8_t *data)
{
	return dword_bits(data, 0x0, 9, 0);
}

bool pmlp_decode(const uint8_t *data, unsigned *module, uint8_t *lane_mask)
{
	unsigned lanes = dword_bits(data, 0x0, 7, 0);

	*module = dword_bits(data, 0x4, 7, 0);
	*lane_mask = 0;
	for (size_t lane = 0; lane < lanes && lane < CABLE_LANES; lane++)
		*lane_mask |= 1U << dword_bits(data, 0x4 + 4 * lane, 19, 16);
	return lanes;
}

void pmaos_decode(const uint8_t *data, struct cable *cable)
{
	static const uint8_t states[] = { CAGE_UNKNOWN, CAGE_PLUGGED, CAGE_EMPTY, CAGE_PLUGGED };
	static const uint8_t faults[] = { [0] = FAULT_POWER_BUDGET,
					  [3] = FAULT_BAD_EEPROM,
					  [5] = FAULT_UNSUPPORTED,
					  [6] = FAULT_TOO_HOT,
					  [7] = FAULT_SHORTED };
	unsigned status = dword_bits(data, 0x0, 3, 0);
	unsigned error = dword_bits(data, 0x4, 12, 8);

	cable->state = status < ARRAY_SIZE(states) ? states[status] : CAGE_UNKNOWN;
	if (status == 3)
		cable->fault =
			error < ARRAY_SIZE(faults) && faults[error] ? faults[error] : FAULT_OTHER;
}

float mini_decode(const uint8_t *data)
{
	unsigned quarters = dword_bits(data, 0x10, 7, 0);

	return dword_bits(data, 0x4, 0, 0) && quarters ? (float)quarters / 4 : NAN;
}

const uint8_t *mcia_decode(const uint8_t *data, bool *absent)
{
	unsigned status = dword_bits(data, 0x0, 7, 0);

	*absent = status == 3;
	return status ? NULL : data + MODULE_BYTES;
}

const uint8_t *cable_smp_decode(const uint8_t *data, uint16_t status, bool *absent)
{
	*absent = (status >> 8 & 0x7f) == 3;
	return data ? data + MODULE_BYTES : NULL;
}
