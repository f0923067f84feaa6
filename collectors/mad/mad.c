#include "collectors/mad/mad.h"

#include <string.h>

#include "collectors/mad/attributes.h"
#include "model/objects/counter.h"
#include "util/bytes.h"
#include "util/macros.h"

enum header_byte {
	BASE_VERSION = 0,
	CLASS = 1,
	CLASS_VERSION = 2,
	METHOD = 3,
	STATUS = 4,
	HOP_COUNT = 7,
	TID_LOW = 12,
	ATTRIBUTE = 16,
	MODIFIER = 20,
	KEY = 24,
	DIRECTED_LIDS = 32,
	INITIAL_PATH = 128,
};

enum counter_attribute_byte {
	OPCODE = 0,
	PORT_SELECT = 1,
	COUNTER_SELECT = 2,
	COUNTER_SELECT2 = 18,
};

#define METHOD_GET 0x01
#define METHOD_SET 0x02
#define METHOD_RESPONSE 0x81
#define STATUS_BUSY 0x0001
#define STATUS_REDIRECT 0x0002
#define STATUS_DIRECTION 0x8000
#define ALL_OPCODES 0xff
#define MANAGEMENT_QKEY 0x80010000

enum attribute_flag {
	SELECTS_PORT = 1,
	SELECTS_OPCODE = 2,
	MAY_CLEAR = 4,
	SELECTS_CABLE_BYTES = 8,
	KNOWN_TO_DRIVERS = 16,
	NO_PORT_ECHO = 32, /* the reply's PortSelect need not be the request's */
};

static const struct allowed {
	uint8_t class;
	uint16_t attribute;
	unsigned flags;
	bool (*is_plausible)(const uint8_t *data);
} allow_list[] = {
	{ CLASS_DIRECTED, ATTR_PORT_INFO, 0, port_info_is_plausible },
	{ CLASS_DIRECTED, ATTR_NODE_INFO, 0, node_info_is_plausible },
	{ CLASS_DIRECTED, ATTR_NODE_DESCRIPTION, 0, NULL },
	{ CLASS_DIRECTED, ATTR_SM_INFO, 0, sm_info_is_plausible },
	{ CLASS_DIRECTED, ATTR_PKEY_TABLE, 0, NULL },
	{ CLASS_DIRECTED, ATTR_SWITCH_INFO, 0, NULL },
	{ CLASS_DIRECTED, ATTR_FORWARDING_TABLE, 0, NULL },
	{ CLASS_DIRECTED, ATTR_MLNX_PORT_INFO, 0, NULL },
	{ CLASS_PERFORMANCE, PERF_PORT_COUNTERS_EXTENDED, SELECTS_PORT | KNOWN_TO_DRIVERS, NULL },
	{ CLASS_PERFORMANCE, PERF_PORT_COUNTERS, SELECTS_PORT | KNOWN_TO_DRIVERS | MAY_CLEAR,
	  NULL },
	{ CLASS_PERFORMANCE, ATTR_CLASS_PORT_INFO, 0, NULL },
	{ CLASS_PERFORMANCE, PERF_SAMPLES_CONTROL, SELECTS_PORT | NO_PORT_ECHO, NULL },
	{ CLASS_PERFORMANCE, PERF_RCV_ERROR_DETAILS, SELECTS_PORT, NULL },
	{ CLASS_PERFORMANCE, PERF_XMIT_DISCARD_DETAILS, SELECTS_PORT, NULL },
	{ CLASS_PERFORMANCE, PERF_VL_PACKETS, SELECTS_PORT | SELECTS_OPCODE, NULL },
	{ CLASS_PERFORMANCE, PERF_VL_DATA, SELECTS_PORT | SELECTS_OPCODE, NULL },
	{ CLASS_PERFORMANCE, PERF_VL_FLOW_ERRORS, SELECTS_PORT, NULL },
	{ CLASS_PERFORMANCE, PERF_VL_XMIT_WAIT, SELECTS_PORT, NULL },
	{ CLASS_PERFORMANCE, PERF_EXTENDED_SPEEDS, SELECTS_PORT, NULL },
	{ CLASS_VENDOR, ATTR_GENERAL_INFO, 0, NULL },
	/* Of the three ways to reach a register, the only one that is a Get. */
	{ CLASS_VENDOR, ATTR_ACCESS_REGISTER, 0, NULL },
	{ CLASS_DIRECTED, ATTR_CABLE_INFO, SELECTS_CABLE_BYTES, NULL },
};

static const struct allowed *find_allowed(const struct mad_query *query)
{
	for (size_t i = 0; i < ARRAY_SIZE(allow_list); i++)
		if (allow_list[i].class == query->class &&
		    allow_list[i].attribute == query->attribute)
			return &allow_list[i];
	return NULL;
}

static size_t data_offset(const struct mad_query *query)
{
	if (query->class != CLASS_VENDOR)
		return 64;
	/* A register follows a block number, which stays 0. */
	return query->attribute == ATTR_ACCESS_REGISTER ? 36 : 32;
}

static bool encode_route(const struct mad_query *query, uint8_t *mad)
{
	unsigned hops = query->route->hops;

	if (hops + (query->last_exit != 0) > MAX_HOPS)
		return false;
	/* Entry 0 of the path is not used. */
	memcpy(mad + INITIAL_PATH + 1, query->route->exits, hops);
	if (query->last_exit)
		mad[INITIAL_PATH + ++hops] = query->last_exit;
	mad[HOP_COUNT] = hops;
	/* Permissive LIDs at both ends: the whole path is directed, and no routing table is used.
	 */
	put_be(mad + DIRECTED_LIDS, 4, 0xffffffff);
	return true;
}

bool mad_encode_query(const struct mad_query *query, uint32_t tid, uint8_t mad[MAD_SIZE])
{
	const struct allowed *allowed = find_allowed(query);
	uint8_t *data = mad + data_offset(query);

	if (!allowed || (query->clear_bits && !(allowed->flags & MAY_CLEAR)))
		return false;
	memset(mad, 0, MAD_SIZE);
	mad[BASE_VERSION] = 1;
	mad[CLASS] = query->class;
	mad[CLASS_VERSION] = 1;
	mad[METHOD] = query->clear_bits ? METHOD_SET : METHOD_GET;
	put_be(mad + TID_LOW, 4, tid);
	put_be(mad + ATTRIBUTE, 2, query->attribute);
	put_be(mad + MODIFIER, 4, query->modifier);
	put_be(mad + KEY, 8, query->key);
	if (allowed->flags & SELECTS_PORT)
		data[PORT_SELECT] = query->port;
	if (allowed->flags & SELECTS_OPCODE)
		data[OPCODE] = ALL_OPCODES;
	if (query->clear_bits) {
		put_be(data + COUNTER_SELECT, 2, query->clear_bits);
		data[COUNTER_SELECT2] = query->clear_bits >> 16;
	}
	if (allowed->flags & SELECTS_CABLE_BYTES)
		cable_smp_encode(&query->index, data);
	if (query->class == CLASS_VENDOR && query->attribute == ATTR_ACCESS_REGISTER)
		return register_encode(query->modifier, &query->index, data);
	return query->class != CLASS_DIRECTED || encode_route(query, mad);
}

uint32_t mad_tid(const uint8_t *mad)
{
	return get_be(mad + TID_LOW, 4);
}

uint16_t mad_status(const uint8_t *mad)
{
	return get_be(mad + STATUS, 2) & ~(mad[CLASS] == CLASS_DIRECTED ? STATUS_DIRECTION : 0U);
}

/* Refuses a redirection to a GID alone, which would need a path from the subnet administrator. Also
 * refuses queue pair 0 and any other Q_Key, which cannot belong to a general management agent. */
static enum mad_verdict follow_redirect(struct agent_address *address, const uint8_t *info)
{
	struct agent_address redirected = {
		.lid = address->lid,
		.redirect_sl = get_bits(info, 24 * 8 + 8, 4),
		.redirect_lid = get_be(info + 28, 2),
		.redirect_pkey = get_be(info + 30, 2),
		.redirect_qp = get_be(info + 33, 3),
	};

	if (!lid_is_unicast(redirected.redirect_lid) || !redirected.redirect_qp ||
	    !redirected.redirect_pkey || get_be(info + 36, 4) != MANAGEMENT_QKEY)
		return MAD_REFUSED;
	*address = redirected;
	return MAD_REDIRECTED;
}

enum mad_verdict mad_check_reply(const struct mad_query *query, const uint8_t *mad, size_t length,
				 const uint8_t **data)
{
	const struct allowed *allowed = find_allowed(query);

	if (!allowed || length < MAD_SIZE || mad[BASE_VERSION] != 1 || mad[CLASS] != query->class ||
	    mad[METHOD] != METHOD_RESPONSE)
		return MAD_MALFORMED;

	bool directed = query->class == CLASS_DIRECTED;
	unsigned status = mad_status(mad);

	*data = mad + data_offset(query);
	if (status == STATUS_REDIRECT && !directed)
		return follow_redirect(query->address, *data);
	if (get_be(mad + ATTRIBUTE, 2) != query->attribute)
		return MAD_MALFORMED;
	if (status)
		return status == STATUS_BUSY ? MAD_BUSY : MAD_REFUSED;
	if (mad[CLASS_VERSION] != 1 || get_be(mad + MODIFIER, 4) != query->modifier)
		return MAD_MALFORMED;
	if ((allowed->flags & (SELECTS_PORT | NO_PORT_ECHO)) == SELECTS_PORT &&
	    (*data)[PORT_SELECT] != query->port) {
		if ((*data)[PORT_SELECT])
			return MAD_MALFORMED;
		/* The agent in Linux's mlx5 driver leaves PortSelect at zero, and answers every
		 * attribute that it does not know with the contents of PortCounters. */
		if (!(allowed->flags & KNOWN_TO_DRIVERS))
			return MAD_REFUSED;
	}
	return !allowed->is_plausible || allowed->is_plausible(*data) ? MAD_GOOD : MAD_MALFORMED;
}
