/* Decoders for the registers about a port's link: PDDR, PPCNT, PPHCR and PLLP. No I/O. */
#ifndef IBMOND_COLLECTORS_MLX_LINK_REGISTERS_H
#define IBMOND_COLLECTORS_MLX_LINK_REGISTERS_H

#include "collectors/mad/register_requests.h"
#include "model/objects/port_status.h"

void pddr_decode_drop(const uint8_t *data, struct link_drop *drop);
uint16_t pddr_decode_obstacle(const uint8_t *data);

enum fec_mode pddr_decode_fec(const uint8_t *data);

/* The firmware's own rates, from the group PPCNT_STATISTICS. */
void ppcnt_decode(const uint8_t *data, struct bit_error_rates *rates);

/* Adds the group's counters to the sample. */
void ppcnt_decode_counters(enum ppcnt_group group, const uint8_t *data, struct phy_sample *sample);

/* Leaves bins->count at 0 if the port has no histogram, or one that cannot be true. */
void pphcr_decode(const uint8_t *data, struct fec_bins *bins);

/* As the switch's own commands write it: "1/32/2" for the second port of cage 32, and one more
 * number for a part of a split port. "" if the register holds no label that can be true. */
void pllp_decode(const uint8_t *data, char label[PORT_LABEL_SIZE]);

#endif
