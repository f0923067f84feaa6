/* IF-MIB for the ports of a chassis. docs/snmp.md explains the choice of counters. */
#include "mibs/tables/modules.h"

#include <string.h>

#include "util/text.h"

enum {
	IF_INDEX = 1,
	IF_DESCR,
	IF_TYPE,
	IF_MTU,
	IF_SPEED,
	IF_PHYS_ADDRESS,
	IF_ADMIN_STATUS,
	IF_OPER_STATUS,
	IF_LAST_CHANGE,
	IF_IN_OCTETS,
	IF_IN_UCAST_PKTS,
	IF_IN_DISCARDS = 13,
	IF_IN_ERRORS,
	IF_OUT_OCTETS = 16,
	IF_OUT_UCAST_PKTS,
	IF_OUT_DISCARDS = 19,
	IF_OUT_ERRORS,
};

enum {
	IF_NAME = 1,
	IF_IN_MULTICAST_PKTS,
	IF_OUT_MULTICAST_PKTS = 4,
	IF_HC_IN_OCTETS = 6,
	IF_HC_IN_UCAST_PKTS,
	IF_HC_IN_MULTICAST_PKTS,
	IF_HC_OUT_OCTETS = 10,
	IF_HC_OUT_UCAST_PKTS,
	IF_HC_OUT_MULTICAST_PKTS,
	IF_LINK_UP_DOWN_TRAP_ENABLE = 14,
	IF_HIGH_SPEED,
	IF_CONNECTOR_PRESENT = 17,
	IF_ALIAS,
	IF_COUNTER_DISCONTINUITY_TIME,
};

enum {
	STATUS_UP = 1,
	STATUS_DOWN,
	STATUS_UNKNOWN = 4,
	STATUS_DORMANT,
	STATUS_NOT_PRESENT,
};

enum {
	TYPE_OTHER = 1,
	TYPE_ETHERNET = 6,
	TYPE_INFINIBAND = 199,
};

#define IF_ALIAS_MAX 64

/* Monitoring systems alarm on down(2) and pass over notPresent(6). */
static const uint8_t oper_statuses[PORT_CONDITION_COUNT] = {
	[PORT_UNKNOWN] = STATUS_UNKNOWN,    [PORT_UP] = STATUS_UP,
	[PORT_STARTING] = STATUS_DORMANT,   [PORT_DOWN] = STATUS_DOWN,
	[PORT_UNUSED] = STATUS_NOT_PRESENT, [PORT_DISABLED] = STATUS_DOWN,
	[PORT_NO_LINK] = STATUS_DOWN,
};

static const uint8_t types[LAYER_COUNT] = {
	[LAYER_UNKNOWN] = TYPE_OTHER,
	[LAYER_INFINIBAND] = TYPE_INFINIBAND,
	[LAYER_ETHERNET] = TYPE_ETHERNET,
	[LAYER_OMNI_PATH] = TYPE_OTHER,
};

/* The terms of each sum are all in PortCounters, which every port must have. */
static const counter_set if_sums[IF_OUT_ERRORS + 1] = {
	[IF_IN_OCTETS] = COUNTER_BIT(COUNTER_RX_OCTETS),
	[IF_IN_UCAST_PKTS] = COUNTER_BIT(COUNTER_RX_UNICAST),
	[IF_IN_DISCARDS] = COUNTER_BIT(COUNTER_RX_SWITCH_RELAY) | COUNTER_BIT(COUNTER_VL15_DROPPED),
	[IF_IN_ERRORS] = COUNTER_BIT(COUNTER_RX_ERRORS) | COUNTER_BIT(COUNTER_RX_REMOTE_PHYSICAL) |
			 COUNTER_BIT(COUNTER_RX_CONSTRAINT),
	[IF_OUT_OCTETS] = COUNTER_BIT(COUNTER_TX_OCTETS),
	[IF_OUT_UCAST_PKTS] = COUNTER_BIT(COUNTER_TX_UNICAST),
	[IF_OUT_DISCARDS] = COUNTER_BIT(COUNTER_TX_DISCARDS),
	[IF_OUT_ERRORS] = COUNTER_BIT(COUNTER_TX_CONSTRAINT),
};

static const counter_set ifx_sums[IF_COUNTER_DISCONTINUITY_TIME + 1] = {
	[IF_IN_MULTICAST_PKTS] = COUNTER_BIT(COUNTER_RX_MULTICAST),
	[IF_OUT_MULTICAST_PKTS] = COUNTER_BIT(COUNTER_TX_MULTICAST),
	[IF_HC_IN_OCTETS] = COUNTER_BIT(COUNTER_RX_OCTETS),
	[IF_HC_IN_UCAST_PKTS] = COUNTER_BIT(COUNTER_RX_UNICAST),
	[IF_HC_IN_MULTICAST_PKTS] = COUNTER_BIT(COUNTER_RX_MULTICAST),
	[IF_HC_OUT_OCTETS] = COUNTER_BIT(COUNTER_TX_OCTETS),
	[IF_HC_OUT_UCAST_PKTS] = COUNTER_BIT(COUNTER_TX_UNICAST),
	[IF_HC_OUT_MULTICAST_PKTS] = COUNTER_BIT(COUNTER_TX_MULTICAST),
};

/* Absent unless every term is known, because a sum without one of them would decrease. */
static struct mib_value sum(const struct reader *reader, const struct port *port, counter_set parts,
			    struct mib_value (*as)(uint64_t))
{
	uint64_t total = 0;

	if (!parts)
		return mib_absent();
	for (; parts; parts &= parts - 1) {
		uint64_t part;

		if (!reader_counter(reader, port, __builtin_ctzll(parts), &part))
			return mib_absent();
		total += part;
	}
	return as(total);
}

static uint64_t data_rate(const struct link *link)
{
	return link ? link_data_rate(link->lanes, link->speed) : 0;
}

static struct mib_value alias(const struct port *peer)
{
	char name[IF_ALIAS_MAX + 1];

	if (!peer)
		return mib_text("");

	/* Shorten the device's name so that the port's name fits. */
	text_copy(name, IF_ALIAS_MAX - strlen(peer->name), peer->chip->module->chassis->name);
	return mib_display("%s %s", name, peer->name);
}

static struct mib_value interfaces_cell(const struct mib_scope *scope,
					const struct mib_row *row UNUSED, unsigned column UNUSED)
{
	return mib_integer(mib_interface_count(scope));
}

static struct mib_value if_cell(const struct mib_scope *scope, const struct mib_row *row,
				unsigned column)
{
	const struct reader *reader = &scope->reader;
	const struct port *port = row->item;
	const struct link *link = reader_link(reader, port);

	switch (column) {
	case IF_INDEX:
		return mib_integer(chassis_if_index(scope->chassis, port));
	case IF_DESCR:
		return mib_display("%s", port->name);
	case IF_TYPE:
		return mib_integer(port->chip->source == HOST_SOURCE ? types[port->identity.layer]
								     : TYPE_INFINIBAND);
	case IF_MTU:
		return link && link->mtu ? mib_integer(link->mtu) : mib_absent();
	case IF_SPEED:
		return mib_known_gauge(data_rate(link));
	case IF_PHYS_ADDRESS:
		return port->identity.guid ? mib_known_guid(port->identity.guid) : mib_text("");
	case IF_ADMIN_STATUS:
		/* ifAdminStatus has no "unknown", and clients need it to discover the port. */
		return mib_integer(reader_was_disabled(reader, port) ? STATUS_DOWN : STATUS_UP);
	case IF_OPER_STATUS:
		return mib_integer(oper_statuses[reader_port_condition(reader, port)]);
	case IF_LAST_CHANGE:
		return mib_time_stamp(reader, reader_port_time(reader, port, LINK_CHANGED_AT));
	default:
		return sum(reader, port, if_sums[column], mib_counter32);
	}
}

static struct mib_value ifx_cell(const struct mib_scope *scope, const struct mib_row *row,
				 unsigned column)
{
	const struct reader *reader = &scope->reader;
	const struct port *port = row->item;

	switch (column) {
	case IF_NAME:
		return mib_display("%s", port->name);
	case IF_LINK_UP_DOWN_TRAP_ENABLE:
		return mib_truth(true);
	case IF_HIGH_SPEED:
		return mib_known_gauge((data_rate(reader_link(reader, port)) + 500000) / 1000000);
	case IF_CONNECTOR_PRESENT:
		return mib_truth(!port->is_internal);
	case IF_ALIAS:
		return alias(reader_peer(reader, port));
	case IF_COUNTER_DISCONTINUITY_TIME:
		return mib_time_stamp(reader, reader_port_time(reader, port, DISCONTINUITY_AT));
	default:
		return sum(reader, port, ifx_sums[column],
			   column >= IF_HC_IN_OCTETS ? mib_counter64 : mib_counter32);
	}
}

static const struct mib_table if_tables[] = {
	{ MIB_OID(MIB_2, 2), 1, 1, &mib_scalar_rows, interfaces_cell },
	{ MIB_OID(MIB_2, 2, 2, 1), IF_INDEX, IF_OUT_ERRORS, &mib_interface_rows, if_cell },
};

static struct mib_value last_change_cell(const struct mib_scope *scope,
					 const struct mib_row *row UNUSED, unsigned column UNUSED)
{
	return mib_time_stamp(&scope->reader,
			      reader_chassis_changes(&scope->reader, scope->chassis).ports_at);
}

static const struct mib_table ifx_tables[] = {
	{ MIB_OID(MIB_2, 31, 1, 1, 1), IF_NAME, IF_COUNTER_DISCONTINUITY_TIME, &mib_interface_rows,
	  ifx_cell },
	{ MIB_OID(MIB_2, 31, 1), 5, 5, &mib_scalar_rows, last_change_cell },
};

/* Two modules, because HOST-RESOURCES-MIB lies between them. */
const struct mib_module if_mib = { if_tables, ARRAY_SIZE(if_tables) };
const struct mib_module ifx_mib = { ifx_tables, ARRAY_SIZE(ifx_tables) };
