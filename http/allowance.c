#include "http/allowance.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "http/limits.h"
#include "util/alloc.h"

struct budget {
	pthread_mutex_t lock; /* guards these, and each allowance's held and next */
	size_t held;
	struct allowance *holders;
};

struct budget *budget_new(void)
{
	struct budget *budget = xcalloc(1, sizeof(*budget));

	pthread_mutex_init(&budget->lock, NULL);
	return budget;
}

void budget_free(struct budget *budget)
{
	pthread_mutex_destroy(&budget->lock);
	free(budget);
}

bool budget_is_spent(struct budget *budget)
{
	pthread_mutex_lock(&budget->lock);

	bool is_spent = budget->held >= HTTP_REPLY_MEMORY;

	pthread_mutex_unlock(&budget->lock);
	return is_spent;
}

/* One reply alone may exceed its account's share. */
static bool has_room(const struct allowance *allowance, size_t bytes)
{
	const struct budget *budget = allowance->budget;
	size_t of_account = 0;

	for (const struct allowance *each = budget->holders; each; each = each->next)
		if (each != allowance && each->held > HTTP_SMALL_REPLY &&
		    !strcmp(each->user, allowance->user))
			of_account += each->held;
	return budget->held - allowance->held + bytes <= HTTP_LARGE_REPLY_MEMORY &&
	       (!of_account || of_account + bytes <= HTTP_REPLY_MEMORY_PER_ACCOUNT);
}

static void hold(struct allowance *allowance, size_t bytes, bool may_refuse)
{
	struct budget *budget = allowance->budget;
	struct allowance **link = &budget->holders;

	pthread_mutex_lock(&budget->lock);
	if (may_refuse && bytes > allowance->held && !has_room(allowance, bytes)) {
		allowance->state = ALLOWANCE_NO_MEMORY;
		bytes = allowance->held;
	}
	if (bytes && !allowance->held) {
		allowance->next = *link;
		*link = allowance;
	} else if (!bytes && allowance->held) {
		while (*link != allowance)
			link = &(*link)->next;
		*link = allowance->next;
	}
	budget->held = budget->held - allowance->held + bytes;
	allowance->held = bytes;
	pthread_mutex_unlock(&budget->lock);
}

static bool is_open(struct allowance *allowance, bool needs_worker)
{
	if (needs_worker && !allowance->is_on_worker)
		allowance->state = ALLOWANCE_NEEDS_WORKER;
	return allowance->state == ALLOWANCE_OPEN;
}

bool allowance_spend(struct allowance *allowance, size_t steps)
{
	if (!allowance)
		return true;
	allowance->steps += steps;
	return is_open(allowance, allowance->steps > HTTP_QUICK_STEPS);
}

bool allowance_may_block(struct allowance *allowance)
{
	return !allowance || is_open(allowance, true);
}

/* The memory of quick requests is bounded by the number of listener threads. */
bool allowance_reserve(struct allowance *allowance, size_t bytes)
{
	if (!allowance)
		return true;
	allowance->reserved += bytes;
	if (is_open(allowance, allowance->reserved > HTTP_QUICK_MEMORY) &&
	    allowance->reserved > HTTP_QUICK_MEMORY && allowance->reserved > allowance->held)
		hold(allowance, allowance->reserved + HTTP_SMALL_REPLY, true);
	return allowance->state == ALLOWANCE_OPEN;
}

void allowance_begin(struct allowance *allowance, bool is_on_worker)
{
	allowance->state = ALLOWANCE_OPEN;
	allowance->is_on_worker = is_on_worker;
	allowance->steps = allowance->reserved = 0;
}

void allowance_settle(struct allowance *allowance, size_t length, bool may_refuse)
{
#ifdef M_TRIM_THRESHOLD
	/* glibc would keep what the handler has freed, and for each thread separately. */
	if (allowance->held > HTTP_QUICK_MEMORY)
		malloc_trim(0);
#endif
	if (allowance->state == ALLOWANCE_OPEN)
		hold(allowance, length, may_refuse && length > HTTP_SMALL_REPLY);
	if (allowance->state != ALLOWANCE_OPEN)
		allowance_end(allowance);
}

void allowance_end(struct allowance *allowance)
{
	if (allowance->held)
		hold(allowance, 0, false);
}
