/* One register's bytes, through every decoder of registers. */
#include "tests/fuzz/fuzz.h"

#include "collectors/mad/mad.h"
#include "collectors/mlx/link_registers.h"
#include "collectors/mlx/registers.h"

/* What a vendor MAD has room for. */
#define REGISTER_SIZE (MAD_SIZE - 36)

static void check_nameplate(const struct nameplate *plate)
{
	MUST(is_clean(plate->name) && is_clean(plate->part_number) && is_clean(plate->serial));
	MUST(is_clean(plate->revision) && is_clean(plate->firmware) && is_clean(plate->psid));
}

static void check_inventory(const uint8_t *data)
{
	struct nameplate plate = { 0 };
	struct chip_info info;
	uint8_t mask[REGISTER_MASK_SIZE];

	general_info_decode(data, &info, &plate);
	mgir_decode(data, &info, &plate);
	msgi_decode(data, &plate);
	check_nameplate(&plate);
	mcam_decode(data, mask);
	mcam_denies(mask, REG_MCAM);
	MUST(!mcam_denies(mask, REG_PMLP));
}

static void check_health(const uint8_t *data)
{
	struct equipment *equipment = equipment_new();
	struct sensor sensor;
	char name[MTMP_NAME_SIZE];
	bool has_supplies = msps_decode(data, equipment);

	MUST(equipment->part_count == (has_supplies ? MSPS_SUPPLIES : 0));
	for (size_t i = 0; i < equipment->part_count; i++)
		check_nameplate(&equipment->parts[i].product);
	shared_unref(equipment);
	mtmp_name(data, name);
	mtmp_decode(data, &sensor);
	MUST(is_clean(name));
	MUST(isnan(sensor.value) || (sensor.value != 0 && fabsf(sensor.value) <= 4096));
}

static void check_cage(const uint8_t *data)
{
	struct cable cable = cable_unknown();
	struct bit_error_rates rates;
	unsigned module;
	uint8_t lanes;
	bool absent;

	pmaos_decode(data, &cable);
	MUST(cable.state <= CAGE_PLUGGED && cable.fault < CAGE_FAULT_COUNT);
	MUST(!cable.fault || cable.state == CAGE_PLUGGED);
	MUST(pmlp_decode(data, &module, &lanes) || !lanes);
	MUST(!(mini_decode(data) <= 0));
	MUST(!mcia_decode(data, &absent) || !absent);
	ppcnt_decode(data, &rates);
	for (enum error_rate rate = 0; rate < ERROR_RATE_COUNT; rate++)
		MUST(isnan(rates.values[rate]) ||
		     (rates.values[rate] >= 0 && rates.values[rate] <= 1));
}

static void check_link(const uint8_t *data)
{
	static const enum ppcnt_group groups[] = { PPCNT_STATISTICS, PPCNT_PHYSICAL,
						   PPCNT_RETRANSMISSION, PPCNT_HISTOGRAM };
	struct phy_sample sample = { 0 };
	char label[PORT_LABEL_SIZE];
	struct link_drop drop;

	pddr_decode_drop(data, &drop);
	MUST(drop.blame < BLAME_COUNT && drop_intent(&drop) < INTENT_COUNT);
	MUST(is_clean(drop_reason(&drop).words));
	MUST(pddr_decode_fec(data) < FEC_MODE_COUNT);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		ppcnt_decode_counters(groups[i], data, &sample);
	pphcr_decode(data, &sample.bins);
	MUST(sample.bins.count <= FEC_BINS);
	for (unsigned bin = 1; bin < sample.bins.count; bin++)
		MUST(sample.bins.least[bin] > sample.bins.most[bin - 1]);
	pllp_decode(data, label);
	MUST(is_clean(label));
}

void fuzz_one(struct input input)
{
	uint8_t data[REGISTER_SIZE];

	take_bytes(&input, data, sizeof(data));
	check_inventory(data);
	check_health(data);
	check_cage(data);
	check_link(data);
}
