/* The thread that posts events. Each subscription has one request under way at most, and all of
 * them go on side by side, so none waits for another's receiver. */
#include <curl/curl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "redfish/event_subscription.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/version.h"

#define RECORDS_PER_POST 50
#define POST_TIMEOUT SECONDS(30)
#define LONGEST_PAUSE MINUTES(1)

/* It holds copies, as its subscription may be deleted at any time. */
struct transfer {
	CURL *easy; /* NULL while the slot is free */
	uint64_t subscription;
	struct curl_slist *headers;
	struct allow_list allowed;
	const char *refusal; /* of the last address tried */
	char error[CURL_ERROR_SIZE];
};

struct pusher {
	struct event_hub *hub;
	pthread_t thread;
	_Atomic(CURLM *) multi; /* NULL until something is to be pushed */
	sem_t woken;            /* until then */
	atomic_bool is_stopping;
	struct transfer transfers[MAX_PUSH_SUBSCRIPTIONS];
};

/* Here, because a name can resolve to anything, and to something else each time. */
static curl_socket_t open_socket(void *context, curlsocktype purpose UNUSED,
				 struct curl_sockaddr *address)
{
	struct transfer *transfer = context;

	transfer->refusal = address_refusal(&transfer->allowed, &address->addr);
	if (transfer->refusal)
		return CURL_SOCKET_BAD;
	return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static size_t discard(char *bytes UNUSED, size_t size, size_t count, void *context UNUSED)
{
	return size * count;
}

static void add_header(struct transfer *transfer, const char *line)
{
	transfer->headers = curl_slist_append(transfer->headers, line);
	if (!transfer->headers)
		abort(); /* out of memory, as in util/alloc.h */
}

static bool set_options(struct transfer *transfer, const struct subscription *subscription,
			const char *ca_file)
{
	const struct {
		CURLoption option;
		long value;
	} numbers[] = {
		{ CURLOPT_NOSIGNAL, 1 },
		{ CURLOPT_FOLLOWLOCATION, 0 },
		{ CURLOPT_SSL_VERIFYPEER, 1 },
		{ CURLOPT_SSL_VERIFYHOST, 2 },
		{ CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2 },
		{ CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1 },
		{ CURLOPT_TIMEOUT_MS, POST_TIMEOUT },
		/* A kept connection would outlive a change to the allow-list. */
		{ CURLOPT_FORBID_REUSE, 1 },
		/* Giving up must not wait for a name server. */
		{ CURLOPT_QUICK_EXIT, 1 },
	};
	const struct {
		CURLoption option;
		const void *value;
	} pointers[] = {
		{ CURLOPT_URL, subscription_text(subscription, "Destination") },
		{ CURLOPT_PROTOCOLS_STR, "http,https" },
		{ CURLOPT_PROXY, "" }, /* not even the environment's */
		{ CURLOPT_USERAGENT, "ibmond/" IBMOND_VERSION },
		{ CURLOPT_COPYPOSTFIELDS, subscription->body },
		{ CURLOPT_HTTPHEADER, transfer->headers },
		{ CURLOPT_ERRORBUFFER, transfer->error },
		{ CURLOPT_OPENSOCKETDATA, transfer },
	};
	CURL *easy = transfer->easy;
	bool failed = curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket) ||
		      curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);

	for (size_t i = 0; !failed && i < ARRAY_SIZE(numbers); i++)
		failed = curl_easy_setopt(easy, numbers[i].option, numbers[i].value);
	for (size_t i = 0; !failed && i < ARRAY_SIZE(pointers); i++)
		failed = curl_easy_setopt(easy, pointers[i].option, pointers[i].value);
	if (!failed && ca_file)
		failed = curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) ||
			 curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
	return !failed;
}

static void release(struct pusher *pusher, struct transfer *transfer)
{
	curl_multi_remove_handle(pusher->multi, transfer->easy);
	curl_easy_cleanup(transfer->easy);
	curl_slist_free_all(transfer->headers);
	*transfer = (struct transfer){ 0 };
}

/* The log has the Id and not the URL, whose path may be a secret. */
static void note_failure(struct event_hub *hub, struct subscription *subscription, const char *why)
{
	if (!subscription->failures++)
		log_warning("redfish", "cannot deliver to subscription %" PRIu64 ": %s",
			    subscription->id, why);
	subscription->retry_at = clock_now() + hub->settings.retry_interval;
	if (subscription->failures <= hub->settings.retries)
		return;
	subscription->is_suspended = true;
	hub_save(hub);
	log_error("redfish", "subscription %" PRIu64 " is suspended after %u attempts: %s",
		  subscription->id, subscription->failures, why);
}

static void note_success(struct subscription *subscription)
{
	if (subscription->failures)
		log_info("redfish", "delivering to subscription %" PRIu64 " again",
			 subscription->id);
	subscription->failures = 0;
	free(subscription->body);
	subscription->body = NULL;
}

static void begin(struct pusher *pusher, struct subscription *subscription)
{
	const json_t *lines = json_object_get(subscription->definition, "Headers");
	struct transfer *transfer = pusher->transfers;

	/* There is a slot for each subscription, and those of deleted ones have been freed. */
	while (transfer->easy)
		transfer++;
	transfer->easy = curl_easy_init();
	transfer->subscription = subscription->id;
	transfer->allowed = pusher->hub->settings.allowed;
	add_header(transfer, "Content-Type: application/json");
	add_header(transfer, "Expect:");
	for (size_t i = 0; i < json_array_size(lines); i++)
		if (json_is_string(json_array_get(lines, i)))
			add_header(transfer, json_string_value(json_array_get(lines, i)));
	if (transfer->easy && set_options(transfer, subscription, pusher->hub->settings.ca_file) &&
	    !curl_multi_add_handle(pusher->multi, transfer->easy))
		return;
	release(pusher, transfer);
	note_failure(pusher->hub, subscription, "libcurl cannot set up the request");
}

static void conclude(struct event_hub *hub, const struct transfer *transfer, CURLcode result)
{
	struct subscription *subscription = hub_find(hub, transfer->subscription);
	long status = 0;
	struct error why;

	if (!subscription)
		return;
	curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
	if (status / 100 == 2) {
		note_success(subscription);
		return;
	}
	if (!result)
		error_format(&why, "the receiver answered with status %ld", status);
	else if (result == CURLE_COULDNT_CONNECT && transfer->refusal)
		error_format(&why, "%s", transfer->refusal);
	else
		error_format(&why, "%s",
			     transfer->error[0] ? transfer->error : curl_easy_strerror(result));
	note_failure(hub, subscription, why.text);
}

static void end_transfers(struct pusher *pusher)
{
	int left;

	for (const CURLMsg *message; (message = curl_multi_info_read(pusher->multi, &left));) {
		struct transfer *transfer = pusher->transfers;

		while (transfer->easy != message->easy_handle)
			transfer++;
		conclude(pusher->hub, transfer, message->data.result);
		release(pusher, transfer);
	}
	for (size_t i = 0; i < ARRAY_SIZE(pusher->transfers); i++)
		if (pusher->transfers[i].easy &&
		    !hub_find(pusher->hub, pusher->transfers[i].subscription))
			release(pusher, &pusher->transfers[i]);
}

static bool is_under_way(const struct pusher *pusher, const struct subscription *subscription)
{
	for (size_t i = 0; i < ARRAY_SIZE(pusher->transfers); i++)
		if (pusher->transfers[i].easy &&
		    pusher->transfers[i].subscription == subscription->id)
			return true;
	return false;
}

/* Returns the time until the next retry. */
static msec_t begin_transfers(struct pusher *pusher)
{
	struct event_hub *hub = pusher->hub;
	msec_t now = clock_now();
	msec_t pause = LONGEST_PAUSE;
	char id[EVENT_ID_SIZE];

	for (size_t i = 0; i < hub->count; i++) {
		struct subscription *each = &hub->subscriptions[i];

		if (each->is_stream || each->is_suspended || is_under_way(pusher, each))
			continue;
		if (!each->body)
			each->body = feed_take(hub, each, RECORDS_PER_POST, id);
		if (each->body && each->retry_at <= now)
			begin(pusher, each);
		if (each->retry_at > now && each->retry_at - now < pause)
			pause = each->retry_at - now;
	}
	return pause;
}

static bool has_subscriber(struct event_hub *hub)
{
	bool found = false;

	pthread_mutex_lock(&hub->lock);
	for (size_t i = 0; i < hub->count; i++)
		found |= !hub->subscriptions[i].is_stream;
	pthread_mutex_unlock(&hub->lock);
	return found;
}

/* It starts all the libraries that it can speak through, which most daemons never need. */
static bool start_curl(struct pusher *pusher)
{
	CURLcode result = curl_global_init(CURL_GLOBAL_DEFAULT);

	if (result) {
		log_error("redfish", "cannot push events, as libcurl does not start: %s",
			  curl_easy_strerror(result));
		return false;
	}
	pusher->multi = curl_multi_init();
	if (!pusher->multi)
		abort(); /* out of memory, as in util/alloc.h */
	return true;
}

static void *run(void *context)
{
	struct pusher *pusher = context;
	int running;

	while (!pusher->is_stopping && !(has_subscriber(pusher->hub) && start_curl(pusher)))
		sem_wait(&pusher->woken);
	while (!pusher->is_stopping) {
		pthread_mutex_lock(&pusher->hub->lock);
		end_transfers(pusher);

		msec_t pause = begin_transfers(pusher);

		pthread_mutex_unlock(&pusher->hub->lock);
		curl_multi_poll(pusher->multi, NULL, 0, (int)pause, NULL);
		curl_multi_perform(pusher->multi, &running);
	}
	return NULL;
}

static void pusher_free(struct pusher *pusher)
{
	for (size_t i = 0; i < ARRAY_SIZE(pusher->transfers); i++)
		if (pusher->transfers[i].easy)
			release(pusher, &pusher->transfers[i]);
	if (pusher->multi) {
		curl_multi_cleanup(pusher->multi);
		curl_global_cleanup();
	}
	sem_destroy(&pusher->woken);
	pusher->hub->pusher = NULL;
	free(pusher);
}

int pusher_start(struct event_hub *hub, struct error *error)
{
	struct pusher *pusher = hub->pusher = xcalloc(1, sizeof(*pusher));

	pusher->hub = hub;
	sem_init(&pusher->woken, 0, 0);
	if (!pthread_create(&pusher->thread, NULL, run, pusher))
		return 0;
	pusher_free(pusher);
	return error_set(error, "cannot start the thread that pushes Redfish events");
}

void pusher_wake(struct pusher *pusher)
{
	CURLM *multi = pusher->multi;

	if (multi)
		curl_multi_wakeup(multi);
	else
		sem_post(&pusher->woken);
}

void pusher_stop(struct pusher *pusher)
{
	pusher->is_stopping = true;
	pusher_wake(pusher);
	pthread_join(pusher->thread, NULL);
	pusher_free(pusher);
}
