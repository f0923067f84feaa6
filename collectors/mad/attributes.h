/* Decoders for the attributes that ibmond reads. data points to the attribute inside a whole MAD.
 */
#ifndef IBMOND_COLLECTORS_MAD_ATTRIBUTES_H
#define IBMOND_COLLECTORS_MAD_ATTRIBUTES_H

#include "model/ledger/ledger.h"
#include "model/objects/phy.h"

/* A reply that fails these is dropped, so the decoders below never see one. */
bool node_info_is_plausible(const uint8_t *data);
bool port_info_is_plausible(const uint8_t *data);
bool sm_info_is_plausible(const uint8_t *data);

struct node_info {
	struct chip_identity identity; /* without its description */
	uint64_t port_guid;
	uint8_t entry_port; /* by which the request came in */
};

void node_info_decode(const uint8_t *data, struct node_info *info);

/* The part of PortInfo that a switch keeps in port 0 for all its ports. */
struct endport_info {
	uint64_t subnet_prefix;
	uint32_t capabilities;
	uint16_t capabilities2;
	uint16_t lid;
	uint16_t sm_lid;
	uint8_t lmc;
};

void endport_info_decode(const uint8_t *port_info, struct endport_info *info);

/* FDR10 comes out as QDR: only Mellanox's own attribute tells them apart. */
void port_info_decode(const uint8_t *data, const struct endport_info *endport, struct link *link,
		      struct link_ability *ability);

/* Returns whether the link runs at FDR10, and adds that speed to ability where it belongs. */
bool mlnx_port_info_decode(const uint8_t *data, struct link_ability *ability);

/* Whether this block of a P_KeyTable makes its port a full member of the partition. */
bool pkey_table_has_full(const uint8_t *data, uint16_t pkey);

/* Sets the GUID, state and priority. */
void sm_info_decode(const uint8_t *data, struct subnet_manager *manager);

/* Which counters to read from PortCounters (narrow) and from PortCountersExtended (wide). A counter
 * that is in both is read wide. */
struct counter_plan {
	counter_set narrow;
	counter_set wide;
	counter_set wide_errors; /* the error counters among the wide ones */
};

/* With NULL, returns the counters that every agent must have. */
struct counter_plan counter_plan_decode(const uint8_t *class_port_info);

/* Adds to sample the wanted counters that this attribute holds. */
void counters_decode(uint16_t attribute, const uint8_t *data, counter_set wanted,
		     struct counter_sample *sample);

/* From PortSamplesControl. False if the reply holds something else. */
bool wait_tick_decode(const uint8_t *data, uint8_t *tick);

/* From PortExtendedSpeedsCounters. */
void extended_speeds_decode(const uint8_t *data, struct phy_sample *sample);

void lane_counters_decode(uint16_t attribute, const uint8_t *data, struct lane_sample *sample);

#endif
