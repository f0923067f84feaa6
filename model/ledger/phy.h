/* Turns a port's physical-layer counters into totals and into rates over a window, and follows its
 * cable from reading to reading. Only the ledger's thread calls these. */
#ifndef IBMOND_MODEL_LEDGER_PHY_H
#define IBMOND_MODEL_LEDGER_PHY_H

#include "model/objects/phy.h"

struct port_record;
struct phy_window;

/* Part of a port's record. A step is a reading that is clearly weaker than the last step. */
struct light_trend {
	float peak_dbm, step_dbm;
	msec_t stepped_at; /* 0 before the first reading */
	uint8_t steps;
};

/* For collectors. */

void ledger_port_phy(struct port_record *port, const struct phy_sample *sample, struct stamp stamp);

/* Whether its registers give these counters, so that the standard attribute is not needed. */
bool ledger_port_has_phy_registers(const struct port_record *port);

/* For model/. */

/* Call it after each reading of the port's cage. */
void port_record_follow_cable(struct port_record *port);

/* By how many dB the received light has fallen in several steps; 0 if it has not. */
float port_record_light_loss(const struct port_record *port);

#endif
