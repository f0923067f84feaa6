#include "perf.h"

#include <string.h>

#include "clock.h"

enum perf_attribute {
	CLASS_PORT_INFO = 0x01,
	SAMPLES_CONTROL = 0x10,
	COUNTERS = 0x12,
	RCV_ERROR_DETAILS = 0x15,
	XMIT_DISCARD_DETAILS = 0x16,
	VL_OP_PACKETS = 0x19,
	VL_OP_DATA = 0x1a,
	VL_FLOW_ERRORS = 0x1b,
	VL_XMIT_WAIT = 0x1c,
	COUNTERS_EXTENDED = 0x1d,
	EXTENDED_SPEEDS = 0x1f,
	XMIT_DATA_SL = 0x36,
	RCV_DATA_SL = 0x37,
};

/* CapabilityMask in the low half, CapabilityMask2 in the high. */
enum capability {
	CAP_EXTENDED = 1 << 9,
	CAP_EXTENDED_NO_IETF = 1 << 10,
	CAP_XMIT_WAIT = 1 << 12,
	CAP_QP1_DROPPED = 1 << 15,
	CAP_WIDE_ERRORS = 1 << (16 + 1),
};

/* Neighbouring counters of one width. */
struct run {
	unsigned attribute;
	unsigned byte;
	unsigned bits;
	unsigned count;
	unsigned slot;
	unsigned select; /* first bit in CounterSelect; from 16 up, in CounterSelect2 */
	unsigned needs;  /* every one of these capabilities */
};

static const struct run runs[] = {
	{ COUNTERS, 4, 16, 1, SLOT_ERRORS, 0, 0 },
	{ COUNTERS, 6, 8, 2, SLOT_ERRORS + 1, 1, 0 },
	{ COUNTERS, 8, 16, 4, SLOT_ERRORS + 3, 3, 0 },
	{ COUNTERS, 16, 8, 2, SLOT_ERRORS + 7, 7, 0 },
	{ COUNTERS, 19, 4, 2, SLOT_ERRORS + 9, 9, 0 },
	{ COUNTERS, 20, 16, 1, SLOT_QP1_DROPPED, 17, CAP_QP1_DROPPED },
	{ COUNTERS, 22, 16, 1, SLOT_ERRORS + 11, 11, 0 },
	{ COUNTERS, 24, 32, 4, SLOT_TRAFFIC, 12, 0 },
	{ COUNTERS, 40, 32, 1, SLOT_XMIT_WAIT, 16, CAP_XMIT_WAIT },
	{ COUNTERS_EXTENDED, 8, 64, 4, SLOT_TRAFFIC, 0, 0 },
	{ COUNTERS_EXTENDED, 40, 64, 4, SLOT_CASTS, 4, CAP_EXTENDED },
	{ COUNTERS_EXTENDED, 72, 64, 12, SLOT_ERRORS, 16, CAP_WIDE_ERRORS },
	{ COUNTERS_EXTENDED, 168, 64, 1, SLOT_XMIT_WAIT, 28, CAP_WIDE_ERRORS | CAP_XMIT_WAIT },
	{ COUNTERS_EXTENDED, 176, 64, 1, SLOT_QP1_DROPPED, 29, CAP_WIDE_ERRORS | CAP_QP1_DROPPED },
	{ RCV_ERROR_DETAILS, 4, 16, 6, SLOT_RCV_DETAILS, 0, 0 },
	{ XMIT_DISCARD_DETAILS, 4, 16, 4, SLOT_DISCARD_DETAILS, 0, 0 },
	{ VL_OP_PACKETS, 4, 16, 16, SLOT_VL_PACKETS, 0, 0 },
	{ VL_OP_DATA, 4, 32, 16, SLOT_VL_DATA, 0, 0 },
	{ VL_FLOW_ERRORS, 4, 2, 16, SLOT_VL_FLOW_ERRORS, 0, 0 },
	{ VL_XMIT_WAIT, 4, 16, 16, SLOT_VL_XMIT_WAIT, 0, 0 },
	{ EXTENDED_SPEEDS, 44, 32, 24, SLOT_FEC_BLOCKS, 0, 0 },
	{ XMIT_DATA_SL, 4, 32, 16, SLOT_SL_XMIT_DATA, 0, 0 },
	{ RCV_DATA_SL, 4, 32, 16, SLOT_SL_RCV_DATA, 0, 0 },
};

static bool supports(const struct lab_node *node, unsigned attribute)
{
	if (attribute == COUNTERS)
		return true;
	if (attribute == COUNTERS_EXTENDED)
		return node->perf_cap_mask & (CAP_EXTENDED | CAP_EXTENDED_NO_IETF);
	return attribute < 64 && (node->optional_attributes >> attribute & 1);
}

static uint64_t reading(const struct lab_port *port, unsigned slot, uint64_t now)
{
	unsigned __int128 grown =
		(unsigned __int128)port->per_second[slot] * (now - port->since_ns);
	unsigned __int128 total = port->value[slot] + grown / NS_PER_S;
	return total > UINT64_MAX ? UINT64_MAX : (uint64_t)total;
}

/* Moves the port's starting time to now, so that one counter can be given a new value. */
static void settle(struct lab_port *port, uint64_t now)
{
	for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
		port->value[slot] = reading(port, slot, now);
	port->since_ns = now;
}

/* The field must be zero. A value that is too large sticks at all ones. */
static void put_counter(uint8_t *data, unsigned first_bit, unsigned bits, uint64_t value)
{
	uint64_t limit = UINT64_MAX >> (64 - bits);
	if (value > limit)
		value = limit;
	if (bits >= 8)
		put_be(data + first_bit / 8, bits / 8, value);
	else
		data[first_bit / 8] |= (uint8_t)(value << (8 - bits - first_bit % 8));
}

static uint64_t selected_counters(const uint8_t *mad)
{
	const uint8_t *data = mad + MAD_DATA;
	uint64_t select = get_be(data + 2, 2);
	if (mad_attribute(mad) == COUNTERS)
		return select | (uint64_t)data[18] << 16;
	if (mad_attribute(mad) == COUNTERS_EXTENDED)
		return select | get_be(data + 4, 4) << 16;
	return select;
}

static void answer_counters(const struct lab_node *node, struct lab_port *port,
			    const uint8_t *request, uint8_t *data)
{
	unsigned capabilities = node->perf_cap_mask | node->perf_cap_mask2 << 16;
	uint64_t clear = request[MAD_METHOD] == METHOD_SET ? selected_counters(request) : 0;
	uint64_t now = now_ns();
	if (clear)
		settle(port, now);

	for (const struct run *run = runs; run < runs + sizeof(runs) / sizeof(*runs); run++) {
		if (run->attribute != mad_attribute(request) || (run->needs & ~capabilities))
			continue;
		for (unsigned i = 0; i < run->count; i++) {
			unsigned slot = run->slot + i;
			uint64_t none = 0;
			uint64_t *more =
				run->attribute == COUNTERS ? &port->narrow_only[slot] : &none;
			if (clear >> (run->select + i) & 1)
				port->value[slot] = *more = 0;
			put_counter(data, run->byte * 8 + i * run->bits, run->bits,
				    reading(port, slot, now) + *more);
		}
	}
}

static void put_class_port_info(const struct lab_node *node, uint8_t *data)
{
	const unsigned response_time = 18; /* 4.096 us * 2^18, about a second */
	data[0] = 1;
	data[1] = 1;
	put_be(data + 2, 2, node->perf_cap_mask);
	put_be(data + 4, 4, node->perf_cap_mask2 << 5 | response_time);
}

static void put_redirection(const struct lab_node *node, uint8_t *data)
{
	put_class_port_info(node, data);
	if (!node->redirect_lid) {
		put_be(data + 8, 8, UINT64_C(0xfe80) << 48);
		put_be(data + 16, 8, node->guid);
	}
	put_be(data + 28, 2, node->redirect_lid);
	put_be(data + 30, 2, 0xffff);
	put_be(data + 33, 3, node->redirect_qp);
	put_be(data + 36, 4, GSI_QKEY);
}

/* As Linux's mlx5 driver does: whatever is not PortCountersExtended is taken for PortCounters, and
 * PortSelect stays zero. */
static void answer_as_driver(const struct lab_node *node, struct lab_port *port,
			     const uint8_t *request, uint8_t *data)
{
	uint8_t understood[MAD_SIZE];
	memcpy(understood, request, MAD_SIZE);
	if (mad_attribute(request) != COUNTERS_EXTENDED)
		put_be(understood + MAD_ATTRIBUTE, 2, COUNTERS);
	answer_counters(node, port, understood, data);
}

/* Returns the reply's status. */
static unsigned answer(struct state *state, const struct lab_node *node, unsigned local_port,
		       const struct packet *request, uint8_t *reply)
{
	const uint8_t *mad = request->mad;
	unsigned attribute = mad_attribute(mad);
	uint8_t *data = reply + MAD_DATA;

	if (mad[MAD_BASE_VERSION] != 1 || mad[MAD_CLASS_VERSION] != 1)
		return STATUS_BAD_VERSION;
	if (mad[MAD_METHOD] != METHOD_GET && mad[MAD_METHOD] != METHOD_SET)
		return STATUS_BAD_METHOD;
	if (node->redirect_qp &&
	    (request->qp != node->redirect_qp || request->lid != node->redirect_lid)) {
		put_be(reply + MAD_ATTRIBUTE, 2, CLASS_PORT_INFO);
		put_redirection(node, data);
		return STATUS_REDIRECT;
	}
	if (attribute == CLASS_PORT_INFO) {
		put_class_port_info(node, data);
		return 0;
	}
	if (node->perf_in_driver && mad[MAD_METHOD] == METHOD_GET) {
		answer_as_driver(node, state_port(state, node, local_port), mad, data);
		return 0;
	}

	memcpy(data, mad + MAD_DATA, 4);
	if (!supports(node, attribute))
		return STATUS_BAD_ATTRIBUTE;
	/* An adapter has an agent per port, and each knows only its own. */
	unsigned number = mad[MAD_PORT_SELECT];
	struct lab_port *port = state_port(state, node, number);
	if (!port || (!node->is_switch && number != local_port))
		return STATUS_BAD_VALUE;

	if (attribute == SAMPLES_CONTROL) {
		/* OpCode, PortSelect and Tick, as in the example in ibdiagnet's manual. */
		put_be(data, 3, 0xff0000 | node->tick);
		put_be(data + 12, 8, node->option_mask);
	} else {
		answer_counters(node, port, mad, data);
	}
	return 0;
}

void perf_answer(struct state *state, const struct lab_node *node, unsigned local_port,
		 const struct packet *request, uint8_t reply[MAD_SIZE])
{
	memset(reply, 0, MAD_SIZE);
	memcpy(reply, request->mad, MAD_HEADER_SIZE);
	reply[MAD_METHOD] = METHOD_GET_RESPONSE;
	put_be(reply + MAD_STATUS, 2, answer(state, node, local_port, request, reply));
}
