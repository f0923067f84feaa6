/* The replies and timeouts that a device will deliver, in the order of their time. */
#ifndef LAB_INBOX_H
#define LAB_INBOX_H

#include <rdma/ib_user_mad.h>
#include <sys/types.h>

#include "record.h"
#include "subnet.h"

struct inbox {
	struct delivery *first;
};

/* Queues what the sender of request will see of outcome. Without report_timeout, a request that is
 * unanswered at its deadline just ends. */
void inbox_expect(struct inbox *inbox, const struct ib_user_mad_hdr *header, const uint8_t *request,
		  const struct outcome *outcome, uint64_t deadline_ns, bool report_timeout);

/* Copies out the first delivery that is due and returns its size, or a negative errno. */
ssize_t inbox_take(struct inbox *inbox, void *buffer, size_t size);

/* 0 if nothing will be delivered. */
uint64_t inbox_next_due(const struct inbox *inbox);

/* Whether a request of the same class and TID is still under way. */
bool inbox_awaits(const struct inbox *inbox, const uint8_t *request);

/* Adds this inbox's requests to the counts. */
void inbox_count(const struct inbox *inbox, uint64_t node_guid, struct outstanding *counts);

void inbox_clear(struct inbox *inbox);

#endif
