/* Decoders for the replies of Mellanox's access registers. No I/O. */
#ifndef IBMOND_COLLECTORS_MLX_REGISTERS_H
#define IBMOND_COLLECTORS_MLX_REGISTERS_H

#include "collectors/mad/register_requests.h"

struct chip_info {
	bool has_registers;
	uint32_t uptime; /* seconds */
	unsigned local_ports;
};

/* Both set the firmware and the PSID. */
void general_info_decode(const uint8_t *data, struct chip_info *info, struct nameplate *nameplate);
void mgir_decode(const uint8_t *data, struct chip_info *info, struct nameplate *nameplate);
void msgi_decode(const uint8_t *data, struct nameplate *nameplate);

#define REGISTER_MASK_SIZE 16
void mcam_decode(const uint8_t *data, uint8_t mask[REGISTER_MASK_SIZE]);

/* Whether MCAM says that the chip lacks the register. False for an empty mask, and for a register
 * that MCAM does not cover. */
bool mcam_denies(const uint8_t mask[REGISTER_MASK_SIZE], enum register_id id);

/* Bit n is sensor n, or tachometer n. */
uint64_t mtcap_decode(const uint8_t *data);
uint16_t mfcr_decode(const uint8_t *data);
uint16_t fore_decode(const uint8_t *data);

#define MTMP_NAME_SIZE 9
void mtmp_name(const uint8_t *data, char name[MTMP_NAME_SIZE]);
void mtmp_decode(const uint8_t *data, struct sensor *sensor);

unsigned mfsm_decode(const uint8_t *data);
void mfsl_decode(const uint8_t *data, uint16_t limits[2]);

#define MSPS_SUPPLIES 2

/* Adds both supplies and their watts. False, adding nothing, if the device reports none. */
bool msps_decode(const uint8_t *data, struct equipment *equipment);

/* Adds the same supplies and sensors without values, for when MSPS cannot be read. */
void msps_add_unknown(struct equipment *equipment);

unsigned plib_decode(const uint8_t *data);

/* False if the port has no module. */
bool pmlp_decode(const uint8_t *data, unsigned *module, uint8_t *lane_mask);

void pmaos_decode(const uint8_t *data, struct cable *cable);
float mini_decode(const uint8_t *data);

/* The bytes that were asked for, or NULL; then *absent says whether the cage is empty. */
const uint8_t *mcia_decode(const uint8_t *data, bool *absent);
const uint8_t *cable_smp_decode(const uint8_t *data, uint16_t status, bool *absent);

#endif
