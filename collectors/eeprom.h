/* The memory of a cable module, by SFF-8436/8636 or CMIS: which bytes to read, and what they mean.
 * The latched flags are never asked for, since reading them would clear them for everybody. */
#ifndef IBMOND_COLLECTORS_EEPROM_H
#define IBMOND_COLLECTORS_EEPROM_H

#include "model/cable.h"

#define EEPROM_I2C_ADDRESS 0x50
#define EEPROM_LONGEST_READ 48

/* An offset below 128 is in the lower half, whatever the page. */
struct eeprom_range {
	uint8_t page;
	uint8_t offset;
	uint8_t length;
};

/* Only the ranges that matter. All zeroes is one of which nothing has been read. */
struct eeprom {
	uint8_t tried; /* a bit for each range */
	uint8_t known;
	uint8_t bytes[222];
};

/* The next range that has not been tried; false when there is none. */
bool eeprom_next(const struct eeprom *eeprom, struct eeprom_range *range);

/* The outcome for that range: its bytes, or NULL if they could not be had. */
void eeprom_store(struct eeprom *eeprom, const uint8_t *bytes);

/* Makes the readings, and whatever has failed or has a bad checksum, due again. */
void eeprom_refresh(struct eeprom *eeprom);

/* Reads from a dump: the lower half, then the upper halves of pages 0, 1 and so on. */
void eeprom_load(struct eeprom *eeprom, const uint8_t *dump, size_t size);

/* Whether the module has answered at all. */
bool eeprom_is_readable(const struct eeprom *eeprom);

/* Fills in what the module says. The caller must shared_unref() cable->monitors. */
void eeprom_decode(const struct eeprom *eeprom, struct cable *cable);

#endif
