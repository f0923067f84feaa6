/* The reply to Ibmond.ReadDump. */
#ifndef IBMOND_REDFISH_DOCUMENTS_DUMPS_H
#define IBMOND_REDFISH_DOCUMENTS_DUMPS_H

#include <jansson.h>

#include "model/control/dump.h"

/* NULL if there is no dump with that id. */
json_t *dump_payload(struct dump *dump, uint64_t id, msec_t now);

#endif
