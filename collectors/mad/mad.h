/* Encodes requests and checks replies. mad.c has the allow-list of all that ibmond may send. No
 * I/O. */
#ifndef IBMOND_COLLECTORS_MAD_MAD_H
#define IBMOND_COLLECTORS_MAD_MAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collectors/mad/register_requests.h"

#define MAD_SIZE 256
#define MAD_HEADER_SIZE 24
#define MAX_HOPS 63
#define FULL_MEMBER 0x8000 /* in a P_Key */

enum mad_class {
	CLASS_PERFORMANCE = 0x04,
	CLASS_VENDOR = 0x0a,
	CLASS_DIRECTED = 0x81, /* subnet management by directed route */
};

/* Performance attributes that hold counters are in model/objects/counter.h. */
#define ATTR_CLASS_PORT_INFO 0x0001
#define ATTR_NODE_DESCRIPTION 0x0010
#define ATTR_NODE_INFO 0x0011
#define ATTR_SWITCH_INFO 0x0012
#define ATTR_PORT_INFO 0x0015
#define ATTR_PKEY_TABLE 0x0016
#define ATTR_FORWARDING_TABLE 0x0019 /* the linear one; the modifier is a block of LIDs */
#define ATTR_SM_INFO 0x0020
#define ATTR_MLNX_PORT_INFO 0xff90
#define ATTR_CABLE_INFO 0xff60
#define ATTR_GENERAL_INFO 0x0017
#define ATTR_ACCESS_REGISTER 0x0051 /* the modifier is an enum register_id */

/* The port to leave by at each hop, starting from the local port. */
struct route {
	uint8_t hops;
	uint8_t exits[MAX_HOPS];
};

static inline bool lid_is_unicast(unsigned lid)
{
	return lid >= 1 && lid <= 0xbfff;
}

/* Where a general management agent listens. A redirection rewrites all but lid. */
struct agent_address {
	uint16_t lid;
	uint16_t redirect_lid; /* 0 unless redirected */
	uint16_t redirect_pkey;
	uint8_t redirect_sl;
	uint32_t redirect_qp;
};

struct mad_query {
	uint8_t class;     /* enum mad_class */
	uint8_t port;      /* PortSelect, for counter attributes */
	uint8_t last_exit; /* one more hop after route, or 0 */
	uint16_t attribute;
	uint32_t modifier;
	uint32_t clear_bits;         /* if not 0, this is a Set that clears these counters */
	struct register_index index; /* for a register or a cable */
	uint64_t key;                /* M_Key, PM_Key or VS_Key */
	union {
		const struct route *route;     /* CLASS_DIRECTED */
		struct agent_address *address; /* the others */
	};
};

/* False for anything that is not on the allow-list, and for a route that is too long. */
bool mad_encode_query(const struct mad_query *query, uint32_t tid, uint8_t mad[MAD_SIZE]);

/* The half of the transaction id that the kernel leaves alone. mad has at least a header. */
uint32_t mad_tid(const uint8_t *mad);

uint16_t mad_status(const uint8_t *mad);

enum mad_verdict {
	MAD_GOOD,
	MAD_BUSY,
	MAD_REDIRECTED, /* query->address now says where to */
	MAD_REFUSED,
	MAD_MALFORMED,
};

/* Checks a reply whose transaction id is the query's. For MAD_GOOD, *data is its attribute. */
enum mad_verdict mad_check_reply(const struct mad_query *query, const uint8_t *mad, size_t length,
				 const uint8_t **data);

#endif
