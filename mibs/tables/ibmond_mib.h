/* IBMOND-MIB: the whole fleet, by GUID and port. What the files that serve its tables share. */
#ifndef IBMOND_MIBS_TABLES_IBMOND_MIB_H
#define IBMOND_MIBS_TABLES_IBMOND_MIB_H

#include "mibs/tables/modules.h"

#define IBMOND_ENTRY(table) MIB_OID(IBMOND_ROOT, 1, table, 1)

extern const struct mib_module ibmond_agent_mib;
extern const struct mib_module ibmond_device_mib;
extern const struct mib_module ibmond_port_mib;
extern const struct mib_module ibmond_driver_mib;
extern const struct mib_module ibmond_alarm_mib;
extern const struct mib_module ibmond_chassis_mib;
extern const struct mib_module ibmond_cable_mib;
extern const struct mib_module ibmond_phy_mib;
extern const struct mib_module ibmond_repair_mib;
extern const struct mib_module ibmond_name_mib;

/* Only the version and uptime. They let a client tell an empty table from a stopped agent. */
extern const struct mib_module ibmond_presence_mib;

/* The modules of a chassis's context, sorted by OID. They serve only that chassis's rows. */
#define IBMOND_CHASSIS_MODULES                                                                     \
	&ibmond_presence_mib, &ibmond_port_mib, &ibmond_alarm_mib, &ibmond_chassis_mib,            \
		&ibmond_cable_mib, &ibmond_phy_mib

/* By OID. */
#define IBMOND_MODULES                                                                             \
	&ibmond_agent_mib, &ibmond_device_mib, &ibmond_port_mib, &ibmond_driver_mib,               \
		&ibmond_alarm_mib, &ibmond_chassis_mib, &ibmond_cable_mib, &ibmond_phy_mib,        \
		&ibmond_repair_mib, &ibmond_name_mib

/* Notifications carry the alarm table's columns too. */
#define IBMOND_ALARM_TABLE 9

enum {
	ALARM_COLUMN_KIND = 2,
	ALARM_COLUMN_SEVERITY,
	ALARM_COLUMN_RAISED,
	ALARM_COLUMN_SOURCE,
	ALARM_COLUMN_DEVICE_GUID,
	ALARM_COLUMN_PORT,
	ALARM_COLUMN_DEVICE_NAME,
	ALARM_COLUMN_PEER_GUID,
	ALARM_COLUMN_PEER_PORT,
	ALARM_COLUMN_PEER_NAME,
	ALARM_COLUMN_TEXT,
	ALARM_COLUMN_REMEDY,
	ALARM_COLUMN_SILENCED,
	ALARM_COLUMN_CONTEXT,
	ALARM_COLUMN_PORT_NAME,
	ALARM_COLUMN_PEER_CONTEXT,
	ALARM_COLUMN_PEER_PORT_NAME,
	ALARM_COLUMN_VALUE,
	ALARM_COLUMN_LIMIT,
	ALARM_COLUMN_PARTS,
	ALARM_COLUMN_CATEGORY,
};

struct mib_value ibmond_alarm_value(const struct alarm *alarm, unsigned column);

/* Each item is a struct chip. */
size_t ibmond_device_count(const struct mib_scope *scope);
void ibmond_device_item(const struct mib_scope *scope, size_t position, struct mib_row *row);

/* Each item is a struct port. */
extern const struct mib_rows ibmond_port_rows;
size_t ibmond_port_count(const struct mib_scope *scope);
void ibmond_port_item(const struct mib_scope *scope, size_t position, struct mib_row *row);

/* For the tables whose last index is a position. That counts from 1, and the result from 0. */
void ibmond_numbered_part(const struct mib_scope *scope, size_t position, struct mib_row *row);
unsigned ibmond_part_position(const struct mib_row *row);

static inline const struct fleet *fleet_of(const struct mib_scope *scope)
{
	return scope->reader.snapshot->fleet;
}

#endif
