#include "vendor.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define VENDOR_DATA 32
#define REGISTER_DATA 36
#define BLOCK_SIZE (MAD_SIZE - REGISTER_DATA)
#define ACCESS_REGISTER 0x51
#define MCIA 0x9014
#define DIRECTION_BIT 0x8000
#define CABLE_BAD_RANGE 0x0600

#define INDEX_SIZE 12
/* Both ways to read a module put its bytes behind a header of this size. */
#define WINDOW_START 16
#define WINDOW_SIZE 48
#define HALF_PAGE 128

/* Of the rows that match a request, the one of highest rank answers it. */
struct row {
	uint16_t attribute; /* 0 for an unused row */
	uint16_t status;
	uint32_t modifier;
	uint32_t modifier_mask;
	uint32_t rank;
	uint8_t index[INDEX_SIZE];
	uint8_t index_mask[INDEX_SIZE];
	uint8_t data[2 * BLOCK_SIZE];
};

_Static_assert(sizeof(struct row) == 480, "answers.py has the same layout");

struct question {
	unsigned attribute;
	uint32_t modifier;
	const uint8_t *data;
};

bool vendor_handles(const uint8_t *mad)
{
	return mad[MAD_CLASS] == CLASS_VENDOR ||
	       (mad_is_smp(mad) && mad_attribute(mad) == SMP_MLNX_CABLE_INFO);
}

static bool matches(const struct row *row, const struct question *question)
{
	if (!row->attribute || row->attribute != question->attribute ||
	    ((row->modifier ^ question->modifier) & row->modifier_mask))
		return false;
	for (unsigned i = 0; i < INDEX_SIZE; i++)
		if ((row->index[i] ^ question->data[i]) & row->index_mask[i])
			return false;
	return true;
}

static struct row look_up(const char *state_path, uint64_t guid, const struct question *question)
{
	struct row best = { .status = STATUS_BAD_ATTRIBUTE };
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s.%016" PRIx64, state_path, guid);
	FILE *table = fopen(path, "rbe");
	if (!table)
		return best;
	struct row row;
	while (fread(&row, sizeof(row), 1, table) == 1)
		if (row.rank >= best.rank && matches(&row, question))
			best = row;
	fclose(table);
	return best;
}

/* The row holds a whole page. Returns false if the range is not one that a module may be asked. */
static bool put_window(const struct row *row, uint64_t offset, uint64_t size, uint8_t *data)
{
	if (size == 0 || size > WINDOW_SIZE || offset + size > HALF_PAGE + HALF_PAGE)
		return false;
	memcpy(data + WINDOW_START, row->data + WINDOW_START + offset, size);
	return true;
}

static unsigned put_cable_info(const struct row *row, const uint8_t *asked, uint8_t *data)
{
	memcpy(data, asked, WINDOW_START);
	bool fits = put_window(row, get_be(asked + 2, 2), get_be(asked + 6, 2), data);
	return fits ? 0 : CABLE_BAD_RANGE;
}

static unsigned put_mcia(const struct row *row, const uint8_t *asked, uint8_t *data)
{
	const unsigned status_byte = 3;
	uint64_t offset = get_be(asked + 6, 2);
	uint64_t size = get_be(asked + 10, 2);
	if ((offset < HALF_PAGE && offset + size > HALF_PAGE) ||
	    !put_window(row, offset, size, data))
		return STATUS_BAD_VALUE;
	memcpy(data, asked, INDEX_SIZE);
	data[status_byte] = row->data[status_byte];
	return 0;
}

static unsigned put_register(const struct row *row, const uint8_t *request, uint8_t *reply)
{
	uint64_t block = get_be(request + VENDOR_DATA, 2);
	if (block >= sizeof(row->data) / BLOCK_SIZE)
		return STATUS_BAD_VALUE;
	memcpy(reply + VENDOR_DATA, request + VENDOR_DATA, REGISTER_DATA - VENDOR_DATA);
	if (row->modifier == MCIA)
		return put_mcia(row, request + REGISTER_DATA, reply + REGISTER_DATA);
	memcpy(reply + REGISTER_DATA, row->data + block * BLOCK_SIZE, BLOCK_SIZE);
	return 0;
}

/* Returns the reply's status. */
static unsigned answer(const char *state_path, const struct lab_node *node, unsigned local_port,
		       const uint8_t *request, uint8_t *reply)
{
	if (request[MAD_BASE_VERSION] != 1 || request[MAD_CLASS_VERSION] != 1)
		return STATUS_BAD_VERSION;
	if (request[MAD_METHOD] != METHOD_GET)
		return STATUS_BAD_ATTRIBUTE;

	bool is_smp = mad_is_smp(request);
	struct question question = {
		.attribute = mad_attribute(request),
		.modifier = (uint32_t)get_be(request + MAD_MODIFIER, 4),
		.data = request + (is_smp ? MAD_DATA : REGISTER_DATA),
	};
	if (is_smp && !question.modifier)
		question.modifier = local_port;

	struct row row = look_up(state_path, node->guid, &question);
	if (row.status)
		return row.status;
	if (is_smp)
		return put_cable_info(&row, question.data, reply + MAD_DATA);
	if (question.attribute == ACCESS_REGISTER)
		return put_register(&row, request, reply);
	memcpy(reply + VENDOR_DATA, row.data, MAD_SIZE - VENDOR_DATA);
	return 0;
}

void vendor_answer(const char *state_path, const struct lab_node *node, unsigned local_port,
		   const uint8_t *request, uint8_t reply[MAD_SIZE])
{
	/* A directed reply keeps its route. */
	memcpy(reply, request, MAD_SIZE);
	if (mad_is_smp(request))
		memset(reply + MAD_DATA, 0, SMP_DATA_SIZE);
	else
		memset(reply + VENDOR_DATA, 0, MAD_SIZE - VENDOR_DATA);
	reply[MAD_METHOD] = METHOD_GET_RESPONSE;
	unsigned status = answer(state_path, node, local_port, request, reply);
	if (request[MAD_CLASS] == CLASS_SMP_DIRECTED)
		status |= DIRECTION_BIT;
	put_be(reply + MAD_STATUS, 2, status);
}
