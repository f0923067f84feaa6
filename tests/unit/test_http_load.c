/* Slow requests and large replies. The program is linked with a clock that it can move. */
#include "tests/unit/unit.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "http/allowance.h"
#include "http/limits.h"
#include "http/server.h"
#include "http/socket.h"
#include "http/workers.h"
#include "util/alloc.h"
#include "util/wait.h"

#define PATIENCE 30
#define LARGE MEBIBYTES(10)

static _Atomic msec_t clock_step;

__typeof__(clock_now) __real_clock_now, __wrap_clock_now;
__typeof__(wait_until) __real_wait_until, __wrap_wait_until;

msec_t __wrap_clock_now(void)
{
	return __real_clock_now() + clock_step;
}

/* Wakes early, so that the thread sees the clock move. */
bool __wrap_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, msec_t deadline UNUSED)
{
	return __real_wait_until(condition, lock, __wrap_clock_now() + 10);
}

static struct http_server *server;
static sem_t begun, may_end;

static void await(sem_t *event)
{
	assert_int_equal(sem_timedwait(event, &(struct timespec){ time(NULL) + PATIENCE, 0 }), 0);
}

static void work_until_told(void)
{
	sem_post(&begun);
	sem_wait(&may_end);
}

static void handle(void *context UNUSED, const struct http_request *request,
		   struct http_reply *reply)
{
	const char *path = request->excess ? "" : request->path;

	reply->status = request->excess == EXCESS_MEMORY ? 503 : 200;
	if (!strcmp(path, "/stubborn") ||
	    (!strcmp(path, "/blocking") && allowance_may_block(request->allowance)) ||
	    (!strcmp(path, "/long") && allowance_spend(request->allowance, HTTP_QUICK_STEPS + 1)))
		work_until_told();
	if (!strcmp(path, "/unannounced") ||
	    (!strcmp(path, "/large") && allowance_reserve(request->allowance, LARGE))) {
		reply->body = xcalloc(LARGE, 1);
		reply->length = LARGE;
	}
}

static int set_up(void **state UNUSED)
{
	struct error error;

	sem_init(&begun, 0, 0);
	sem_init(&may_end, 0, 0);
	server = http_server_start(&(struct http_settings){ .socket = "api" },
				   (struct http_handler){ handle, NULL }, &error);
	return !server;
}

static int tear_down(void **state UNUSED)
{
	for (size_t i = 0; i < 2 * HTTP_WORKERS; i++)
		sem_post(&may_end);
	http_server_stop(server);
	return 0;
}

/* With path NULL, it only connects. */
static int ask(const char *path)
{
	union socket_address address = { .local = { AF_UNIX, "api" } };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ PATIENCE, 0 },
		   sizeof(struct timeval));
	assert_int_equal(connect(fd, &address.any, sizeof(address.local)), 0);
	if (path)
		assert_true(dprintf(fd, "GET %s HTTP/1.1\r\nHost: x\r\n\r\n", path) > 0);
	return fd;
}

/* Leaves the rest of the reply unread. */
static int status_of(int fd)
{
	char line[sizeof("HTTP/1.1 200")] = "";

	assert_int_equal(recv(fd, line, sizeof(line) - 1, MSG_WAITALL), sizeof(line) - 1);
	return (int)strtol(strchr(line, ' '), NULL, 10);
}

static int last_status_of(int fd)
{
	int status = status_of(fd);

	close(fd);
	return status;
}

TEST(slow_requests_hold_up_neither_a_quick_one_nor_each_other)
{
	int first = ask("/blocking"), second = ask("/long");

	await(&begun);
	await(&begun);

	int waiting = ask("/long");

	assert_int_equal(last_status_of(ask("/")), 200);
	for (size_t i = 0; i < 3; i++)
		sem_post(&may_end);
	assert_int_equal(last_status_of(first), 200);
	assert_int_equal(last_status_of(second), 200);
	assert_int_equal(last_status_of(waiting), 200);
}

TEST(the_deadline_for_a_request_stops_while_it_is_handled)
{
	static const char *const paths[] = { "/stubborn", "/blocking" };
	char byte;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int silent = ask(NULL);

		/* By now the server has the silent connection, and its deadline runs. */
		assert_int_equal(last_status_of(ask("/")), 200);

		int served = ask(paths[i]);

		await(&begun);
		clock_step += 2 * HTTP_REQUEST_TIME;
		assert_int_equal(read(silent, &byte, 1), 0);
		sem_post(&may_end);
		assert_int_equal(last_status_of(served), 200);
		close(silent);
	}
}

TEST(unread_replies_are_limited_and_their_memory_comes_back)
{
	int unread[HTTP_REPLY_MEMORY_PER_ACCOUNT / LARGE];

	for (size_t i = 0; i < ARRAY_SIZE(unread); i++)
		assert_int_equal(status_of(unread[i] = ask(i ? "/large" : "/unannounced")), 200);
	assert_int_equal(last_status_of(ask("/large")), 503);
	assert_int_equal(last_status_of(ask("/unannounced")), 503);
	assert_int_equal(last_status_of(ask("/")), 200);
	for (size_t i = 0; i < ARRAY_SIZE(unread); i++)
		close(unread[i]);
	for (time_t end = time(NULL) + PATIENCE; last_status_of(ask("/large")) != 200;)
		assert_true(time(NULL) < end);
}

static bool holds(struct allowance *allowance, size_t bytes)
{
	allowance_begin(allowance, true);
	allowance_settle(allowance, bytes, true);
	return allowance->state == ALLOWANCE_OPEN;
}

TEST(one_account_leaves_memory_to_others_and_large_replies_to_small_ones)
{
	struct budget *budget = budget_new();
	struct allowance greedy = { budget, .user = "a" }, again = greedy;
	struct allowance other = { budget, .user = "b" }, third = { budget, .user = "c" };
	struct allowance small[(HTTP_REPLY_MEMORY - HTTP_LARGE_REPLY_MEMORY) / HTTP_SMALL_REPLY];

	assert_true(holds(&greedy, HTTP_LARGE_REPLY_MEMORY));
	assert_true(holds(&greedy, HTTP_REPLY_MEMORY_PER_ACCOUNT));
	assert_false(holds(&again, MEBIBYTES(1)));
	assert_true(holds(&other, HTTP_LARGE_REPLY_MEMORY - HTTP_REPLY_MEMORY_PER_ACCOUNT));
	assert_false(holds(&third, MEBIBYTES(1)));
	for (size_t i = 0; i < ARRAY_SIZE(small); i++) {
		small[i] = again;
		assert_false(budget_is_spent(budget));
		assert_true(holds(&small[i], HTTP_SMALL_REPLY));
	}
	assert_true(budget_is_spent(budget));
	allowance_end(&greedy);
	assert_true(holds(&third, MEBIBYTES(1)));
	budget_free(budget);
}

static void run_job(void *event)
{
	if (event)
		sem_post(event);
	else
		work_until_told();
}

static void do_nothing(void *context UNUSED)
{
}

TEST(one_account_leaves_a_worker_to_others)
{
	static sem_t served;
	static struct work jobs[HTTP_WORKERS + 1];
	struct workers *workers = workers_start();

	sem_init(&served, 0, 0);
	for (size_t i = 0; i <= HTTP_WORKERS; i++) {
		jobs[i] = i < HTTP_WORKERS
				  ? (struct work){ "a", run_job, do_nothing, NULL, NULL }
				  : (struct work){ "b", run_job, do_nothing, &served, NULL };
		workers_submit(workers, &jobs[i]);
		if (i + 1 < HTTP_WORKERS)
			await(&begun);
	}
	await(&served);
	assert_int_equal(sem_trywait(&begun), -1);
	for (size_t i = 0; i < HTTP_WORKERS; i++)
		sem_post(&may_end);
	await(&begun);
	workers_stop(workers);
	workers_free(workers);
}

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SERVER(slow_requests_hold_up_neither_a_quick_one_nor_each_other),
		WITH_SERVER(the_deadline_for_a_request_stops_while_it_is_handled),
		WITH_SERVER(unread_replies_are_limited_and_their_memory_comes_back),
		WITH_SERVER(one_account_leaves_a_worker_to_others),
		cmocka_unit_test(
			one_account_leaves_memory_to_others_and_large_replies_to_small_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
