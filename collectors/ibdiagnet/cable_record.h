/* Decodes one port's record of ibdiagnet2.cables, a line at a time. ibdiagnet prints a value for
 * every field, also where the module has none; such values become unknown. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_CABLE_RECORD_H
#define IBMOND_COLLECTORS_IBDIAGNET_CABLE_RECORD_H

#include "model/objects/cable.h"

struct cable_record {
	struct cable cable;
	struct cable_monitors monitors;
	bool is_from_firmware; /* read from a PHY register, whose limits have known units */
};

void cable_record_begin(struct cable_record *record);

/* Skips a field that it does not know, and leaves a value that it cannot read unknown. */
void cable_record_set(struct cable_record *record, const char *key, const char *value);

/* The state is CAGE_UNKNOWN if the record names no module. The caller sets stamp and cage, and
 * releases monitors. */
struct cable cable_record_end(struct cable_record *record);

#endif
