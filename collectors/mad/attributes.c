#include "collectors/mad/attributes.h"

#include <infiniband/mad.h>

#include "collectors/mad/mad.h"
#include "util/bytes.h"
#include "util/macros.h"

#define PORT_HAS_EXTENDED_SPEEDS (1U << 14)
#define PORT_HAS_CAPABILITIES2 (1U << 15)
#define PORT2_HAS_EXTENDED_SPEEDS2 (1U << 11)
#define EXTENDED_SPEEDS_DISABLED 30

#define PERF_HAS_EXTENDED (1U << 9)
#define PERF_HAS_EXTENDED_NO_IETF (1U << 10)
#define PERF_HAS_XMIT_WAIT (1U << 12)
#define PERF_HAS_QP1_DROPPED (1U << 15)
#define PERF2_HAS_EXTENDED_ERRORS (1U << 1)

/* What each bit of a width or speed field stands for, lowest first. */
struct bit_meanings {
	size_t count;
	uint8_t values[5];
};

static const struct bit_meanings widths = { 5, { 1, 4, 8, 12, 2 } };
static const struct bit_meanings base_speeds = { 3, { SPEED_SDR, SPEED_DDR, SPEED_QDR } };
static const struct bit_meanings extended_speeds = {
	4, { SPEED_FDR, SPEED_EDR, SPEED_HDR, SPEED_NDR }
};
static const struct bit_meanings extended_speeds2 = { 1, { SPEED_XDR } };

/* libibmad only reads the buffer, but does not declare it const. */
static uint32_t field(const uint8_t *data, enum MAD_FIELDS name)
{
	return mad_get_field((void *)data, 0, name);
}

static uint64_t field64(const uint8_t *data, enum MAD_FIELDS name)
{
	return mad_get_field64((void *)data, 0, name);
}

/* An unknown code gives 0, never the nearest known value. */
static uint8_t active_value(const struct bit_meanings *meanings, uint32_t code)
{
	for (size_t bit = 0; bit < meanings->count; bit++)
		if (code == 1U << bit)
			return meanings->values[bit];
	return 0;
}

static uint16_t value_set(const struct bit_meanings *meanings, uint32_t mask)
{
	uint16_t set = 0;

	for (size_t bit = 0; bit < meanings->count; bit++)
		if (mask & 1U << bit)
			set |= 1U << meanings->values[bit];
	return set;
}

bool node_info_is_plausible(const uint8_t *data)
{
	struct node_info info;

	node_info_decode(data, &info);
	return info.identity.guid && info.identity.kind >= CHIP_ADAPTER &&
	       info.identity.kind <= CHIP_ROUTER && info.identity.port_count >= 1 &&
	       info.entry_port <= info.identity.port_count &&
	       (info.entry_port || info.identity.kind == CHIP_SWITCH);
}

bool port_info_is_plausible(const uint8_t *data)
{
	return field(data, IB_PORT_STATE_F) < PORT_STATE_COUNT;
}

bool sm_info_is_plausible(const uint8_t *data)
{
	return field(data, IB_SMINFO_STATE_F) < MANAGER_STATE_COUNT;
}

void node_info_decode(const uint8_t *data, struct node_info *info)
{
	*info = (struct node_info){
		.identity = {
			.guid = field64(data, IB_NODE_GUID_F),
			.system_guid = field64(data, IB_NODE_SYSTEM_GUID_F),
			.vendor_id = field(data, IB_NODE_VENDORID_F),
			.device_id = field(data, IB_NODE_DEVID_F),
			.kind = field(data, IB_NODE_TYPE_F),
			.port_count = field(data, IB_NODE_NPORTS_F),
		},
		.port_guid = field64(data, IB_NODE_PORT_GUID_F),
		.entry_port = field(data, IB_NODE_LOCAL_PORT_F),
	};
}

void endport_info_decode(const uint8_t *port_info, struct endport_info *info)
{
	*info = (struct endport_info){
		.subnet_prefix = field64(port_info, IB_PORT_GID_PREFIX_F),
		.capabilities = field(port_info, IB_PORT_CAPMASK_F),
		.lid = field(port_info, IB_PORT_LID_F),
		.sm_lid = field(port_info, IB_PORT_SMLID_F),
		.lmc = field(port_info, IB_PORT_LMC_F),
	};
	if (info->capabilities & PORT_HAS_CAPABILITIES2)
		info->capabilities2 = field(port_info, IB_PORT_CAPMASK2_F);
	/* A port that no subnet manager has configured may show the permissive LID. */
	if (!lid_is_unicast(info->lid))
		info->lid = 0;
}

/* Each generation added fields, and leaves the older ones at their fastest value. */
static void decode_speeds(const uint8_t *data, const struct endport_info *endport,
			  struct link *link, struct link_ability *ability)
{
	bool extended = endport->capabilities & PORT_HAS_EXTENDED_SPEEDS;
	uint32_t extended_enabled = field(data, IB_PORT_LINK_SPEED_EXT_ENABLED_F);
	const struct {
		bool valid;
		const struct bit_meanings *meanings;
		uint32_t active, supported, enabled;
	} generations[] = {
		{ true, &base_speeds, field(data, IB_PORT_LINK_SPEED_ACTIVE_F),
		  field(data, IB_PORT_LINK_SPEED_SUPPORTED_F),
		  field(data, IB_PORT_LINK_SPEED_ENABLED_F) },
		{ extended, &extended_speeds, field(data, IB_PORT_LINK_SPEED_EXT_ACTIVE_F),
		  field(data, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F),
		  extended_enabled == EXTENDED_SPEEDS_DISABLED ? 0 : extended_enabled },
		/* libibmad has no names for these before its release 49. */
		{ extended && (endport->capabilities2 & PORT2_HAS_EXTENDED_SPEEDS2),
		  &extended_speeds2, get_bits(data, 56 * 8 + 1, 2), get_bits(data, 56 * 8 + 3, 2),
		  get_bits(data, 56 * 8 + 5, 3) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(generations); i++) {
		if (!generations[i].valid)
			continue;
		if (generations[i].active)
			link->speed = active_value(generations[i].meanings, generations[i].active);
		ability->speeds_supported |=
			value_set(generations[i].meanings, generations[i].supported);
		ability->speeds_enabled |=
			value_set(generations[i].meanings, generations[i].enabled);
	}
}

void port_info_decode(const uint8_t *data, const struct endport_info *endport, struct link *link,
		      struct link_ability *ability)
{
	static const uint8_t data_vls[] = { 0, 1, 2, 4, 8, 15 };
	static const uint16_t mtus[] = { 0, 256, 512, 1024, 2048, 4096 };
	uint32_t vls = field(data, IB_PORT_OPER_VLS_F);
	uint32_t mtu = field(data, IB_PORT_NEIGHBOR_MTU_F);
	uint32_t phys_state = field(data, IB_PORT_PHYS_STATE_F);

	*link = (struct link){
		.state = field(data, IB_PORT_STATE_F),
		.phys_state = phys_state < PHYS_COUNT ? phys_state : PHYS_UNKNOWN,
		.lanes = active_value(&widths, field(data, IB_PORT_LINK_WIDTH_ACTIVE_F)),
		.data_vls = vls < ARRAY_SIZE(data_vls) ? data_vls[vls] : 0,
		.mtu = mtu < ARRAY_SIZE(mtus) ? mtus[mtu] : 0,
	};
	*ability = (struct link_ability){
		.widths_supported = value_set(&widths, field(data, IB_PORT_LINK_WIDTH_SUPPORTED_F)),
		.widths_enabled = value_set(&widths, field(data, IB_PORT_LINK_WIDTH_ENABLED_F)),
	};
	decode_speeds(data, endport, link, ability);
}

bool mlnx_port_info_decode(const uint8_t *data, struct link_ability *ability)
{
	if (field(data, IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F) & 1)
		ability->speeds_supported |= 1U << SPEED_FDR10;
	if (field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F) & 1)
		ability->speeds_enabled |= 1U << SPEED_FDR10;
	return field(data, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & 1;
}

bool pkey_table_has_full(const uint8_t *data, uint16_t pkey)
{
	for (size_t byte = 0; byte < IB_SMP_DATA_SIZE; byte += 2)
		if (get_be(data + byte, 2) == (pkey | FULL_MEMBER))
			return true;
	return false;
}

void sm_info_decode(const uint8_t *data, struct subnet_manager *manager)
{
	manager->port_guid = field64(data, IB_SMINFO_GUID_F);
	manager->state = field(data, IB_SMINFO_STATE_F);
	manager->priority = field(data, IB_SMINFO_PRIO_F);
}

struct counter_plan counter_plan_decode(const uint8_t *class_port_info)
{
	uint32_t mask = class_port_info ? field(class_port_info, IB_CPI_CAPMASK_F) : 0;
	uint32_t mask2 = class_port_info ? field(class_port_info, IB_CPI_CAPMASK2_F) : 0;
	bool extended = mask & (PERF_HAS_EXTENDED | PERF_HAS_EXTENDED_NO_IETF);
	struct counter_plan plan = { 0 };

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		const struct counter_desc *desc = &counter_descs[c];
		bool traffic = desc->class == COUNTS_DATA || desc->class == COUNTS_PACKETS;

		if (desc->group != COUNTERS_MAIN ||
		    (c == COUNTER_TX_WAIT && !(mask & PERF_HAS_XMIT_WAIT)) ||
		    (c == COUNTER_QP1_DROPPED && !(mask & PERF_HAS_QP1_DROPPED)))
			continue;
		if (!desc->narrow.attribute)
			plan.wide |= mask & PERF_HAS_EXTENDED ? COUNTER_BIT(c) : 0;
		else if (extended && (traffic || (mask2 & PERF2_HAS_EXTENDED_ERRORS)))
			plan.wide |= COUNTER_BIT(c);
		else
			plan.narrow |= COUNTER_BIT(c);
		if (desc->class == COUNTS_ERRORS)
			plan.wide_errors |= plan.wide & COUNTER_BIT(c);
	}
	return plan;
}

void counters_decode(uint16_t attribute, const uint8_t *data, counter_set wanted,
		     struct counter_sample *sample)
{
	for (; wanted; wanted &= wanted - 1) {
		enum counter c = __builtin_ctzll(wanted);
		const struct counter_desc *desc = &counter_descs[c];

		if (attribute == PERF_PORT_COUNTERS_EXTENDED && desc->wide_byte) {
			sample->raw[c] = get_be(data + desc->wide_byte, 8);
			sample->wide |= COUNTER_BIT(c);
		} else if (attribute == desc->narrow.attribute) {
			sample->raw[c] = get_bits(data, desc->narrow.offset, desc->narrow.bits);
		} else {
			continue;
		}
		sample->known |= COUNTER_BIT(c);
	}
}

bool wait_tick_decode(const uint8_t *data, uint8_t *tick)
{
	*tick = field(data, IB_PSC_TICK_F);
	/* Linux's mlx5 driver answers with PortCounters, and leaves the first four bytes zero. */
	return get_be(data, 4);
}

void lane_counters_decode(uint16_t attribute, const uint8_t *data, struct lane_sample *sample)
{
	for (enum lane_counter c = 0; c < LANE_COUNTER_COUNT; c++) {
		const struct counter_field *first = &lane_counter_descs[c].first;

		if (first->attribute != attribute)
			continue;
		for (size_t lane = 0; lane < LANE_COUNT; lane++)
			sample->raw[c][lane] =
				get_bits(data, first->offset + lane * first->bits, first->bits);
		sample->known |= 1U << c;
	}
}

/* A 32-bit counter that has stuck at its maximum makes the sum unknown. */
static uint64_t sum_of(const uint8_t *counters, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++) {
		if (get_be(counters + 4 * i, 4) == UINT32_MAX)
			return UINT64_MAX;
		sum += get_be(counters + 4 * i, 4);
	}
	return sum;
}

/* The attribute has one layout for RS-FEC and one for the other modes. Each leaves unused the bytes
 * in which the other counts its uncorrectable blocks, and only the first counts for the port. */
void extended_speeds_decode(const uint8_t *data, struct phy_sample *sample)
{
	enum {
		LANES = 12,
		CORRECTED_BY_LANE = 44,
		UNCORRECTABLE_BY_LANE = 92,
		CORRECTED = 140,
		UNCORRECTABLE = 144,
	};
	bool is_rs = get_be(data + CORRECTED, 8);
	uint64_t of_lanes = sum_of(data + CORRECTED_BY_LANE, LANES);
	uint64_t uncorrectable = is_rs ? sum_of(data + UNCORRECTABLE, 1)
				       : sum_of(data + UNCORRECTABLE_BY_LANE, LANES);

	*sample = (struct phy_sample){ .is_standard = true };
	phy_sample_set(sample, PHY_CORRECTED_BLOCKS,
		       is_rs ? sum_of(data + CORRECTED, 1) : of_lanes);
	phy_sample_set(sample, PHY_UNCORRECTABLE_BLOCKS, uncorrectable);
	/* Each symbol or block that needed correction had at least one wrong bit. */
	phy_sample_set(sample, PHY_ERRORS + RATE_RAW, of_lanes);
	phy_sample_set(sample, PHY_ERRORS + RATE_EFFECTIVE, uncorrectable);
	for (size_t lane = 0; lane < PHY_LANES; lane++)
		phy_sample_set(sample, PHY_LANE_ERRORS + lane,
			       sum_of(data + CORRECTED_BY_LANE + 4 * lane, 1));
}
