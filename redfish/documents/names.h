/* The resolver, for ibmonctl and the page, and the inventory. DMTF has no schema for them, so they
 * are plain documents; docs/names.md describes them. */
#ifndef IBMOND_REDFISH_DOCUMENTS_NAMES_H
#define IBMOND_REDFISH_DOCUMENTS_NAMES_H

#include "redfish/common/links.h"
#include "redfish/common/route.h"

#define RESOLVE_URI MANAGER_URI "/Oem/Ibmond/Resolve"
#define INVENTORY_URI MANAGER_URI "/Oem/Ibmond/Inventory"

asker_fn ask_resolve;

/* In inventory.c. */
asker_fn ask_inventory;

#endif
