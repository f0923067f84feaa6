/* Notices when a chassis's lists change, so that a management system knows to read them again. */
#ifndef IBMOND_MODEL_ASSEMBLE_CHASSIS_CHANGES_H
#define IBMOND_MODEL_ASSEMBLE_CHASSIS_CHANGES_H

#include "model/ledger/record.h"

/* Updates record->changes. The topology and the hardware must be current. */
void chassis_record_note_changes(struct chassis_record *record, const struct ledger *ledger,
				 msec_t now);

#endif
