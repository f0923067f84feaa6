/* The repair list, and both ends of one link side by side. DMTF has no schema for them, so they are
 * plain documents; docs/bad-links.md describes them. */
#ifndef IBMOND_REDFISH_DOCUMENTS_REPAIRS_H
#define IBMOND_REDFISH_DOCUMENTS_REPAIRS_H

#include "redfish/common/links.h"
#include "redfish/common/route.h"

#define REPAIRS_URI MANAGER_URI "/Oem/Ibmond/Repairs"
#define LINKS_URI MANAGER_URI "/Oem/Ibmond/Links"

asker_fn ask_repairs;
builder_fn build_link;

#endif
