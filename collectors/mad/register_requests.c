#include "collectors/mad/register_requests.h"

#include "util/bytes.h"
#include "util/macros.h"

enum index_form {
	NO_INDEX,
	SENSOR_INDEX,
	TACHOMETER_INDEX,
	MODULE_INDEX,
	PORT_INDEX,
	WIDE_INDEX,
};

/* In the first dword of a port's register: its number is an InfiniBand port's, not a local one. */
#define BY_IB_PORT (1U << 14)

static const struct {
	enum register_id id;
	enum index_form form;
	uint8_t page;
	uint32_t constants[2]; /* fixed bits of the first two dwords */
} readable[] = {
	{ REG_PMLP, .form = PORT_INDEX },
	{ REG_PPCNT, PORT_INDEX, PPCNT_PHYSICAL, { BY_IB_PORT | PPCNT_PHYSICAL } },
	{ REG_PPCNT, PORT_INDEX, PPCNT_STATISTICS, { BY_IB_PORT | PPCNT_STATISTICS } },
	{ REG_PPCNT, PORT_INDEX, PPCNT_RETRANSMISSION, { BY_IB_PORT | PPCNT_RETRANSMISSION } },
	{ REG_PPCNT, PORT_INDEX, PPCNT_HISTOGRAM, { BY_IB_PORT | PPCNT_HISTOGRAM } },
	{ REG_PPHCR, PORT_INDEX, .constants = { BY_IB_PORT } },
	{ REG_PLIB, .form = PORT_INDEX },
	{ REG_PMAOS, .form = MODULE_INDEX },
	{ REG_PDDR, PORT_INDEX, PDDR_STATE, { BY_IB_PORT, PDDR_STATE } },
	{ REG_PDDR, PORT_INDEX, PDDR_OBSTACLE, { BY_IB_PORT, PDDR_OBSTACLE } },
	{ REG_PDDR, PORT_INDEX, PDDR_LAST_DROP, { BY_IB_PORT, PDDR_LAST_DROP } },
	{ REG_PLLP, .form = PORT_INDEX },
	{ REG_MFCR, .form = NO_INDEX },
	{ REG_MFSM, .form = TACHOMETER_INDEX },
	{ REG_MFSL, .form = TACHOMETER_INDEX },
	{ REG_FORE, .form = NO_INDEX },
	{ REG_MTCAP, .form = NO_INDEX },
	{ REG_MTMP, .form = SENSOR_INDEX },
	{ REG_MSPS, .form = NO_INDEX },
	{ REG_MCIA, .form = MODULE_INDEX },
	{ REG_MGIR, .form = NO_INDEX },
	{ REG_MSGI, .form = NO_INDEX },
	/* Information of type 4: module power. */
	{ REG_MINI, WIDE_INDEX, .constants = { 4 } },
	{ REG_MCAM, .form = NO_INDEX },
};

/* The number is masked, so that it cannot spill into a bit that resets or clears. */
static uint32_t index_dword(enum index_form form, uint32_t number)
{
	switch (form) {
	case SENSOR_INDEX:
		return number & 0xfff;
	case TACHOMETER_INDEX:
		return (number & 0xff) << 24;
	case MODULE_INDEX:
		return (number & 0xff) << 16;
	case PORT_INDEX:
		return (number & 0xff) << 16 | (number >> 8 & 3) << 12;
	case WIDE_INDEX:
		return (number & 0xffff) << 16;
	case NO_INDEX:
		break;
	}
	return 0;
}

void cable_smp_encode(const struct register_index *index, uint8_t *data)
{
	data[0] = EEPROM_I2C_ADDRESS;
	data[1] = index->range.page;
	put_be(data + 2, 2, index->range.offset);
	put_be(data + 6, 2, index->range.length);
}

bool register_encode(uint32_t id, const struct register_index *index, uint8_t *data)
{
	for (size_t i = 0; i < ARRAY_SIZE(readable); i++) {
		if (readable[i].id != id || readable[i].page != index->page)
			continue;
		put_be(data, 4,
		       index_dword(readable[i].form, index->number) | readable[i].constants[0]);
		put_be(data + 4, 4, readable[i].constants[1]);
		/* From its second dword on, MCIA is laid out like the cable SMP. */
		if (id == REG_MCIA)
			cable_smp_encode(index, data + 4);
		return true;
	}
	return false;
}
