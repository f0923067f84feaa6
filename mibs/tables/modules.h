/* The MIBs that are served, and which context has which. */
#ifndef IBMOND_MIBS_TABLES_MODULES_H
#define IBMOND_MIBS_TABLES_MODULES_H

#include "mibs/tables/table.h"
#include "util/mib_root.h"

#define INTERNET 1, 3, 6, 1
#define MIB_2 INTERNET, 2, 1
#define LLDP_ROOT 1, 0, 8802, 1, 1, 2
#define IB_IF_ROOT INTERNET, 3, 117, 2

extern const struct mib_module lldp_mib;
extern const struct mib_module snmpv2_mib;
extern const struct mib_module if_mib;
extern const struct mib_module host_resources_mib;
extern const struct mib_module ifx_mib;
extern const struct mib_module entity_mib;
extern const struct mib_module entity_sensor_mib;
extern const struct mib_module entity_state_mib;
extern const struct mib_module ib_if_mib;
extern const struct mib_module framework_mib;

/* A chassis's sysName. That is its name, and its GUID too if another switch has the same name. */
struct mib_value mib_system_name(const struct chassis *chassis);

/* Lists for the walker. */
extern const struct mib_module *const chassis_modules[];
extern const struct mib_module *const own_port_modules[]; /* its default context */
extern const struct mib_module *const subagent_modules[]; /* likewise */

#endif
