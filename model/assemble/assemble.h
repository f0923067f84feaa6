/* Builds a ledger's topology and each chassis's hardware from its records. Ledger's thread only. */
#ifndef IBMOND_MODEL_ASSEMBLE_ASSEMBLE_H
#define IBMOND_MODEL_ASSEMBLE_ASSEMBLE_H

#include "model/ledger/record.h"

/* The ledger's topology, rebuilt first if a record has changed. Borrowed until the next change. */
const struct topology *ledger_topology(struct ledger *ledger);

/* Brings the topology, and the hardware in every chassis record, up to date. */
void ledger_update_hardware(struct ledger *ledger);

/* The steps of ledger_topology(), in directors.c, voltaire.c and port_names.c. */
int placement_compare(const struct placement *a, const struct placement *b);
void ledger_place_chips(struct ledger *ledger);
void ledger_place_voltaire_chips(struct ledger *ledger);
bool chip_record_is_voltaire_board(const struct chip_record *chip);
unsigned voltaire_front_number(const struct chip_record *chip, unsigned number); /* 0 for none */
void chip_record_label_ports(const struct chip_record *chip, const struct profile *profile,
			     struct pool *names);

/* The steps of ledger_update_hardware(), in merge_hardware.c, sensor_ids.c, redundancy.c and
 * cable_verdict.c. */
struct hardware *hardware_assemble(struct ledger *ledger, const struct chassis *chassis,
				   const struct chassis_record *record);
/* For a chassis that is one chip, and has not changed: a copy that points to the chip in a new
 * topology. */
struct hardware *hardware_copy(const struct hardware *old, const struct chip *chip);
void hardware_index_sensors(struct hardware *hardware); /* and sorts them by that */
int sensor_compare_indexes(const void *a, const void *b);
void hardware_judge_redundancy(struct hardware *hardware, const struct chassis *chassis,
			       const struct profile *profile);
void port_record_judge_cable(struct port_record *port, const struct profile *profile);

#endif
