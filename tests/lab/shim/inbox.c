#include "inbox.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"

/* A short reply keeps its header and loses most of its data. */
#define SHORT_SIZE (MAD_DATA + 6)
#define LATENESS_NS (20 * NS_PER_MS)

struct delivery {
	struct delivery *next;
	uint64_t due_ns;
	uint64_t node_guid;
	bool ends_request;
	size_t size; /* of mad; 0 if the request ends unseen */
	struct ib_user_mad_hdr header;
	uint8_t mad[MAD_SIZE];
};

static void add(struct inbox *inbox, const struct delivery *delivery)
{
	struct delivery *copy = malloc(sizeof(*copy));
	if (!copy)
		abort();
	*copy = *delivery;
	copy->header.length = (uint32_t)(sizeof(copy->header) + copy->size);

	struct delivery **link = &inbox->first;
	while (*link && (*link)->due_ns <= copy->due_ns)
		link = &(*link)->next;
	copy->next = *link;
	*link = copy;
}

static void drop_first(struct inbox *inbox)
{
	struct delivery *first = inbox->first;
	inbox->first = first->next;
	free(first);
}

static void spoil(struct delivery *reply, enum fault fault, uint64_t deadline_ns)
{
	uint8_t *mad = reply->mad;
	switch (fault) {
	case FAULT_SHORT:
		reply->size = SHORT_SIZE;
		break;
	case FAULT_WRONG_ATTRIBUTE:
		mad[MAD_ATTRIBUTE + 1] ^= 0x40;
		break;
	case FAULT_WRONG_PORT:
		mad[mad[MAD_CLASS] == CLASS_PERF ? MAD_PORT_SELECT : MAD_MODIFIER + 3]++;
		break;
	case FAULT_BAD_VERSION:
		mad[MAD_BASE_VERSION] = mad[MAD_CLASS_VERSION] = 0x7f;
		break;
	case FAULT_BUSY:
	case FAULT_REFUSED:
		mad[MAD_STATUS + 1] = fault == FAULT_BUSY ? STATUS_BUSY : STATUS_BAD_ATTRIBUTE;
		memset(mad + MAD_DATA, 0, SMP_DATA_SIZE);
		break;
	case FAULT_LATE:
		reply->due_ns = deadline_ns + LATENESS_NS;
		reply->ends_request = false;
		break;
	case FAULT_WRONG_TID:
		mad[MAD_TID_LOW] ^= 0x80;
		reply->ends_request = false;
		break;
	case FAULT_DUPLICATE:
	case FAULT_NONE:
		break;
	}
}

void inbox_expect(struct inbox *inbox, const struct ib_user_mad_hdr *header, const uint8_t *request,
		  const struct outcome *outcome, uint64_t deadline_ns, bool report_timeout)
{
	if (outcome->answered && outcome->arrival_ns <= deadline_ns) {
		struct delivery reply = {
			.due_ns = outcome->arrival_ns,
			.node_guid = outcome->node_guid,
			.ends_request = true,
			.size = MAD_SIZE,
			.header = { .id = header->id, .qpn = header->qpn, .lid = header->lid },
		};
		memcpy(reply.mad, outcome->reply, MAD_SIZE);
		spoil(&reply, outcome->fault, deadline_ns);
		add(inbox, &reply);

		bool ended = reply.ends_request;
		if (outcome->fault == FAULT_DUPLICATE) {
			reply.ends_request = false;
			add(inbox, &reply);
		}
		if (ended)
			return;
	}

	struct delivery timeout = {
		.due_ns = deadline_ns,
		.node_guid = outcome->node_guid,
		.ends_request = true,
		.size = report_timeout ? MAD_HEADER_SIZE : 0,
		.header = *header,
	};
	timeout.header.status = ETIMEDOUT;
	memcpy(timeout.mad, request, MAD_HEADER_SIZE);
	add(inbox, &timeout);
}

ssize_t inbox_take(struct inbox *inbox, void *buffer, size_t size)
{
	uint64_t now = now_ns();
	while (inbox->first && inbox->first->due_ns <= now && !inbox->first->size)
		drop_first(inbox);

	const struct delivery *first = inbox->first;
	if (!first || first->due_ns > now)
		return -EAGAIN;
	size_t length = first->header.length;
	if (size < length)
		return -EINVAL;
	memcpy(buffer, &first->header, sizeof(first->header));
	memcpy((uint8_t *)buffer + sizeof(first->header), first->mad, first->size);
	drop_first(inbox);
	return (ssize_t)length;
}

uint64_t inbox_next_due(const struct inbox *inbox)
{
	for (const struct delivery *delivery = inbox->first; delivery; delivery = delivery->next)
		if (delivery->size)
			return delivery->due_ns;
	return 0;
}

bool inbox_awaits(const struct inbox *inbox, const uint8_t *request)
{
	uint64_t now = now_ns();
	for (const struct delivery *delivery = inbox->first; delivery; delivery = delivery->next)
		if (delivery->ends_request && delivery->due_ns > now &&
		    delivery->mad[MAD_CLASS] == request[MAD_CLASS] &&
		    memcmp(delivery->mad + MAD_TID_LOW, request + MAD_TID_LOW, 4) == 0)
			return true;
	return false;
}

void inbox_count(const struct inbox *inbox, uint64_t node_guid, struct outstanding *counts)
{
	uint64_t now = now_ns();
	for (const struct delivery *delivery = inbox->first; delivery; delivery = delivery->next) {
		if (!delivery->ends_request || (!delivery->size && delivery->due_ns <= now))
			continue;
		counts->total++;
		counts->smps += mad_is_smp(delivery->mad);
		counts->to_node += node_guid && delivery->node_guid == node_guid;
	}
}

void inbox_clear(struct inbox *inbox)
{
	while (inbox->first)
		drop_first(inbox);
}
