/* LLDP-MIB for a chassis. InfiniBand has no LLDP: the neighbours are derived from the links that
 * ibmond knows, so that a management system can draw its map. */
#include <string.h>

#include "mibs/tables/modules.h"
#include "util/host_name.h"

#define DERIVED "InfiniBand %s; derived by ibmond from the subnet's links, not from LLDP"

/* The local group and the remote table have these in one order, but at other columns. */
enum field {
	CHASSIS_ID_SUBTYPE,
	CHASSIS_ID,
	PORT_ID_SUBTYPE,
	PORT_ID,
	PORT_DESCRIPTION,
	SYSTEM_NAME,
	SYSTEM_DESCRIPTION,
	CAPABILITIES_SUPPORTED,
	CAPABILITIES_ENABLED,
};

#define FIRST_LOCAL_PORT_COLUMN 2
#define FIRST_REMOTE_COLUMN 4
#define SUBTYPE_INTERFACE_NAME 5
#define SUBTYPE_LOCAL 7
#define CAPABILITY_BRIDGE 2
#define CAPABILITY_STATION 7
#define CAPABILITY_COUNT 8

static bool is_switch(const struct chassis *chassis)
{
	return chassis->kind == CHASSIS_SWITCH || chassis->kind == CHASSIS_MODULAR;
}

/* Management systems know a host by its own name, and not by those of its adapters. */
static struct mib_value system_name(const struct chassis *chassis)
{
	if (chassis->kind != CHASSIS_CARD || is_factory_name(chassis->name))
		return mib_system_name(chassis);
	return mib_display("%.*s", (int)strcspn(chassis->name, " "), chassis->name);
}

static struct mib_value field_of(const struct chassis *chassis, const struct port *port,
				 enum field field)
{
	switch (field) {
	case CHASSIS_ID_SUBTYPE:
		return mib_integer(SUBTYPE_LOCAL);
	case CHASSIS_ID:
		return chassis->guid ? mib_display(GUID_FORMAT, chassis->guid)
				     : system_name(chassis);
	case PORT_ID_SUBTYPE:
		return mib_integer(SUBTYPE_INTERFACE_NAME);
	case PORT_ID:
	case PORT_DESCRIPTION:
		return port ? mib_display("%s", port->name) : mib_absent();
	case SYSTEM_NAME:
		return system_name(chassis);
	case SYSTEM_DESCRIPTION:
		return mib_display(DERIVED, is_switch(chassis) ? "switch" : "host");
	default:
		return mib_bits(1U << (is_switch(chassis) ? CAPABILITY_BRIDGE : CAPABILITY_STATION),
				CAPABILITY_COUNT);
	}
}

static struct mib_value local_cell(const struct mib_scope *scope, const struct mib_row *row UNUSED,
				   unsigned column)
{
	return field_of(scope->chassis, NULL, column <= 2 ? column - 1 : SYSTEM_NAME + column - 3);
}

/* A director's ifIndexes are too high for LldpPortNumber, so ports are numbered in their order. */
static void local_port_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	row->item = scope->chassis->ports[position];
	mib_oid_add(&row->index, position + 1);
}

static size_t port_count(const struct mib_scope *scope)
{
	return scope->chassis->port_count;
}

static const struct mib_rows local_port_rows = { .count = port_count, .item = local_port_item };

static struct mib_value local_port_cell(const struct mib_scope *scope, const struct mib_row *row,
					unsigned column)
{
	return field_of(scope->chassis, row->item,
			PORT_ID_SUBTYPE + column - FIRST_LOCAL_PORT_COLUMN);
}

/* The index is a time mark, the local port, and the neighbour's number on that port. */
static void remote_item(const struct mib_scope *scope, size_t position, struct mib_row *row)
{
	mib_oid_add(&row->index, 0);
	local_port_item(scope, position, row);
	mib_oid_add(&row->index, 1);
}

static const struct mib_rows remote_rows = { .count = port_count, .item = remote_item };

static struct mib_value remote_cell(const struct mib_scope *scope, const struct mib_row *row,
				    unsigned column)
{
	const struct port *port = row->item;
	const struct link *link = reader_link(&scope->reader, port);
	const struct port *peer =
		link && link_is_up(link) ? reader_peer(&scope->reader, port) : NULL;

	if (!peer || peer->chip->is_aggregation_node ||
	    (port->is_internal && peer->chip->module->chassis == port->chip->module->chassis))
		return mib_absent();
	/* This host's own adapter is named as its context names it. */
	peer = fleet_port(scope->reader.snapshot->fleet, peer->chip->identity.guid, peer->number);
	return field_of(peer->chip->module->chassis, peer, column - FIRST_REMOTE_COLUMN);
}

static const struct mib_table tables[] = {
	{ MIB_OID(LLDP_ROOT, 1, 3), 1, 6, &mib_scalar_rows, local_cell },
	{ MIB_OID(LLDP_ROOT, 1, 3, 7, 1), FIRST_LOCAL_PORT_COLUMN, 4, &local_port_rows,
	  local_port_cell },
	{ MIB_OID(LLDP_ROOT, 1, 4, 1, 1), FIRST_REMOTE_COLUMN,
	  FIRST_REMOTE_COLUMN + CAPABILITIES_ENABLED, &remote_rows, remote_cell },
};

const struct mib_module lldp_mib = { tables, ARRAY_SIZE(tables) };
