/* A new device that stands in the place of a lost one is that one's successor. It is told once. The
 * operator then has the lost one replaced, which for a host's adapter happens by itself. */
#ifndef IBMOND_MODEL_RULES_SUCCESSION_H
#define IBMOND_MODEL_RULES_SUCCESSION_H

#include "model/rules/rule.h"

extern const struct rule succession_rules[];

/* Replaces the adapters whose succession the last commit has told. Call it before chips are
 * dropped. */
void ledger_replace_adapters(struct ledger *ledger);

/* Sets each chip's predecessor and successor, and the ledger's lineages. Call it after chips are
 * dropped, with the topology built. */
void ledger_find_successions(struct ledger *ledger);

/* Hands the old chip's name, GUIDs and links over, and has it forgotten. */
void chip_record_replace(struct chip_record *old, struct chip_record *chip);

/* Whether the link has changed only in that a successor is at one end. */
bool link_awaits_replace(const struct port_record *port);

/* Whether the lost chip's successor has all its links. The end of the chip's alarm then tells of
 * the succession, so that a swap has no second alarm. */
bool is_succeeded(const struct chip_record *chip);
void tell_succession(struct chip_record *old, struct alarm *alarm);

#endif
