/* The allow-list of Mellanox's access registers, and how each is requested. Some registers have
 * bits that act even on a Get, so a request holds nothing but an index. No I/O. */
#ifndef IBMOND_COLLECTORS_MAD_REGISTER_REQUESTS_H
#define IBMOND_COLLECTORS_MAD_REGISTER_REQUESTS_H

#include "collectors/eeprom.h"

enum register_id {
	REG_PMLP = 0x5002,  /* local port to module and lanes */
	REG_PPCNT = 0x5008, /* counters of the physical layer, by InfiniBand port */
	REG_PLIB = 0x500a,  /* local port to InfiniBand port */
	REG_PMAOS = 0x5012, /* a module's status */
	REG_PDDR = 0x5031,  /* why a link dropped or is missing, by InfiniBand port */
	REG_PPHCR = 0x503e, /* the bins of the FEC histogram, by InfiniBand port */
	REG_PLLP = 0x504a,  /* a local port's label on the faceplate */
	REG_MFCR = 0x9001,  /* which tachometers there are */
	REG_MFSM = 0x9003,  /* a tachometer's speed */
	REG_MFSL = 0x9004,  /* its limits */
	REG_FORE = 0x9007,  /* which are out of range */
	REG_MTCAP = 0x9009, /* which temperature sensors there are */
	REG_MTMP = 0x900a,  /* a sensor's reading */
	REG_MSPS = 0x900d,  /* power supplies */
	REG_MCIA = 0x9014,  /* a module's memory */
	REG_MGIR = 0x9020,  /* firmware and uptime */
	REG_MSGI = 0x9021,  /* part and serial number */
	REG_MINI = 0x905e,  /* what a cage can power */
	REG_MCAM = 0x907f,  /* which registers the chip has */
};

enum ppcnt_group {
	PPCNT_PHYSICAL = 0x12,
	PPCNT_STATISTICS = 0x16,
	PPCNT_RETRANSMISSION = 0x22,
	PPCNT_HISTOGRAM = 0x23,
};

enum pddr_page {
	PDDR_STATE = 0,
	PDDR_OBSTACLE = 1,
	PDDR_LAST_DROP = 6,
};

/* The arguments of a request, besides the register's id. */
struct register_index {
	uint16_t number; /* a sensor, tachometer, module or port */
	uint8_t page;    /* of a register that has several on the allow-list; otherwise 0 */
	struct eeprom_range range; /* for REG_MCIA and the cable SMP */
};

/* Writes the request into zeroed data. False if the register is not on the allow-list. */
bool register_encode(uint32_t id, const struct register_index *index, uint8_t *data);
void cable_smp_encode(const struct register_index *index, uint8_t *data);

#endif
