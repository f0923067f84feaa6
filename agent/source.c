#include "agent/source.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "agent/config/compare.h"
#include "model/commit.h"
#include "model/ledger/record.h"
#include "util/log.h"
#include "util/shared.h"
#include "util/text.h"
#include "util/wait.h"

#define TRAFFIC_SAVE_INTERVAL MINUTES(30)
#define STATISTICS_INTERVAL HOURS(1)
#define STOP_PATIENCE SECONDS(5)

struct source {
	struct source_services *services;
	pthread_t thread;
	bool has_thread;
	char name[ID_SIZE];
	const struct config *latest_config; /* only the main thread uses it */

	/* Once the thread has started, only it uses these. */
	struct ledger *ledger;
	struct collector *collector;
	const struct config *config;
	const struct config *collector_config; /* which the collector borrows from */
	struct fabric_settings fabric;
	msec_t traffic_saved_at;
	msec_t statistics_logged_at;
	bool announced;

	/* Held during deliver(), so that source_free() never abandons the thread halfway
	 * through. */
	pthread_mutex_t delivery_lock;
	bool is_left_behind; /* abandoned; another source may have its name and number now */

	pthread_mutex_t lock; /* guards the fields below */
	pthread_cond_t changed;
	const struct config *new_config;
	stop_flag interrupted; /* the collector must be replaced, or the thread must quit */
	bool quitting;
	bool finished;
};

static void replace_collector(struct source *source, const struct config *config)
{
	const struct fabric_config *fabric = config_fabric(config, source->name);

	if (source->collector)
		source->collector->destroy(source->collector);
	if (fabric) {
		source->fabric = fabric->settings;
		source->collector =
			fabric->ibdiagnet.path
				? ibdiagnet_collector_new(&fabric->ibdiagnet, source->ledger,
							  &source->interrupted)
				: fabric_collector_new(&source->fabric, source->ledger,
						       &source->interrupted);
	} else {
		source->collector = host_collector_new(&config->host.settings, source->ledger,
						       &source->interrupted);
	}
	shared_unref(source->collector_config);
	source->collector_config = shared_ref(config);
}

static void adopt_config(struct source *source, const struct config *config, bool keep_collector)
{
	struct ledger_settings settings = common_ledger_settings(source->services, config);
	const struct fabric_config *fabric = config_fabric(config, source->name);

	/* A new collector chooses its port again, which may be what a blocked one needs. */
	if (!keep_collector || source->ledger->blocked[0])
		replace_collector(source, config);
	else if (fabric)
		fabric_collector_reread_names(source->collector);
	if (fabric) {
		settings.dump_path = fabric->ibdiagnet.path;
		settings.dump_max_age = fabric->ibdiagnet.max_age;
		settings.interval = fabric->settings.interval;
		settings.names = &fabric->names;
		settings.cabling_plan = fabric->expected_topology ? &fabric->cabling_plan : NULL;
		settings.cable_watts = fabric->cable_watts;
	} else {
		settings.interval = config->host.settings.interval;
		/* Use the subnets' name map for this host's adapters too, so that their names
		 * agree. */
		for (size_t i = config->fabric_count; i-- > 0;)
			if (config->fabrics[i].names.count)
				settings.names = &config->fabrics[i].names;
	}
	ledger_configure(source->ledger, &settings);
	shared_unref(source->config);
	source->config = config;
}

struct source *source_new(unsigned number, const char *name, const struct config *config,
			  struct source_services *services, struct error *error)
{
	struct source *source = xcalloc(1, sizeof(*source));

	pthread_mutex_init(&source->lock, NULL);
	pthread_mutex_init(&source->delivery_lock, NULL);
	wait_init(&source->changed);
	source->services = services;
	source->ledger =
		ledger_new(number == HOST_SOURCE ? SOURCE_HOST : SOURCE_FABRIC, name, number);
	memcpy(source->name, source->ledger->name, sizeof(source->name));
	source->traffic_saved_at = source->statistics_logged_at = clock_now();
	source->latest_config = shared_ref(config);
	adopt_config(source, shared_ref(config), false);
	if (services->store && store_restore(services->store, source->ledger, error) < 0) {
		source_free(source, false);
		return NULL;
	}

	const struct view *view = ledger_view(source->ledger, 0);

	model_publish(services->model, view);
	shared_unref(view);
	return source;
}

const char *source_name(const struct source *source)
{
	return source->name;
}

static void announce(struct source *source, const struct view *view)
{
	if (source->announced || view->kind != SOURCE_FABRIC || view_is_dump(view) ||
	    source->ledger->blocked[0])
		return;
	source->announced = true;
	log_info("fabric",
		 "%s: first sweep done through %s port %u in %" PRId64
		 " ms: %zu switches, %zu adapters, %zu links",
		 view->name, view->stats.device, view->stats.port, view->stats.sweep_duration,
		 view->topology->switch_count, view->topology->adapter_count, view->link_count);
}

/* Logs sweep statistics now and then, for sites that have only syslog. */
static void log_statistics(struct source *source, const struct view *view)
{
	bool is_due = view->swept_at - source->statistics_logged_at >= STATISTICS_INTERVAL;
	char age[sizeof(" data_age_ms=9223372036854775807")] = "";

	if (view->kind != SOURCE_FABRIC)
		return;
	if (is_due)
		source->statistics_logged_at = view->swept_at;
	if (view->read_at)
		text_format(age, sizeof(age), " data_age_ms=%" PRId64, clock_now() - view->read_at);
	log_message(is_due ? LOG_INFO : LOG_DEBUG, "fabric",
		    "source=%s sweeps=%" PRIu64 " sweep_ms=%" PRId64 " mads_sent=%" PRIu64
		    " mad_timeouts=%" PRIu64 "%s",
		    view->name, view->stats.sweeps, view->stats.sweep_duration,
		    view->stats.mads_sent, view->stats.mad_timeouts, age);
}

static void sweep(struct source *source, bool thorough)
{
	msec_t start = clock_now();

	source->collector->sweep(source->collector, thorough);
	/* Do not commit an interrupted sweep: the devices that it missed would look unreachable. */
	if (source->interrupted)
		return;

	msec_t now = clock_now();
	const struct snapshot *others = model_acquire(source->services->model);

	/* For the rules. deliver() adds the time that judging and saving take. */
	ledger_stats(source->ledger)->sweep_duration = now - start;
	managed_enter(&source->services->managed, source->ledger);

	struct view *view = ledger_commit(source->ledger, others, now);
	bool traffic_is_due = now - source->traffic_saved_at >= TRAFFIC_SAVE_INTERVAL;

	shared_unref(others);
	pthread_mutex_lock(&source->delivery_lock);
	if (!source->is_left_behind)
		deliver(source->services, source->ledger, view,
			traffic_is_due ? SAVE_TRAFFIC : SAVE_URGENT, start);
	pthread_mutex_unlock(&source->delivery_lock);
	if (traffic_is_due)
		source->traffic_saved_at = now;
	announce(source, view);
	log_statistics(source, view);
	shared_unref(view);
}

void source_collect_once(struct source *source)
{
	source->fabric.engine.may_clear = false;
	sweep(source, true);
}

/* Waits for the next sweep. Returns false if the thread must quit. */
static bool wait_for_turn(struct source *source, msec_t turn)
{
	pthread_mutex_lock(&source->lock);
	while (!source->interrupted && wait_until(&source->changed, &source->lock, turn))
		continue;

	const struct config *config = source->new_config;
	bool quitting = source->quitting;
	bool keep_collector = !source->interrupted;

	source->new_config = NULL;
	source->interrupted = quitting;
	pthread_mutex_unlock(&source->lock);
	if (config)
		adopt_config(source, config, keep_collector);
	return !quitting;
}

static void *run(void *argument)
{
	struct source *source = argument;

	for (msec_t turn = 0; wait_for_turn(source, turn);) {
		msec_t interval = source->ledger->settings.interval;

		turn = clock_now() + interval;
		sweep(source, false);

		/* Even after a sweep that overran, leave a tenth of the interval for work between
		 * sweeps. */
		msec_t soonest = clock_now() + interval / 10;

		turn = turn > soonest ? turn : soonest;
		if (!source->interrupted)
			source->collector->work_until(source->collector, turn);
	}
	pthread_mutex_lock(&source->lock);
	source->finished = true;
	pthread_cond_broadcast(&source->changed);
	pthread_mutex_unlock(&source->lock);
	return NULL;
}

int source_start(struct source *source, struct error *error)
{
	int rc = pthread_create(&source->thread, NULL, run, source);

	source->has_thread = rc == 0;
	return rc ? error_set(error, "cannot start a thread: %s", strerror(rc)) : 0;
}

/* Hands the thread a new config. With config NULL, tells it to quit. */
static void hand_over(struct source *source, const struct config *config, bool interrupt)
{
	pthread_mutex_lock(&source->lock);
	shared_unref(source->new_config);
	source->new_config = shared_ref(config);
	source->quitting = !config;
	if (interrupt)
		source->interrupted = true;
	pthread_cond_broadcast(&source->changed);
	pthread_mutex_unlock(&source->lock);
}

void source_reconfigure(struct source *source, const struct config *config)
{
	hand_over(source, config,
		  !config_keeps_collector(source->latest_config, config, source->name));
	shared_unref(source->latest_config);
	source->latest_config = shared_ref(config);
}

void source_interrupt(struct source *source)
{
	hand_over(source, NULL, true);
}

static bool join(struct source *source)
{
	msec_t deadline = clock_now() + STOP_PATIENCE;

	source_interrupt(source);
	pthread_mutex_lock(&source->lock);
	while (!source->finished && wait_until(&source->changed, &source->lock, deadline))
		continue;

	bool finished = source->finished;

	pthread_mutex_unlock(&source->lock);
	if (finished)
		pthread_join(source->thread, NULL);
	return finished;
}

static void retire(struct source *source)
{
	ledger_withdraw_alarms(source->ledger, clock_now());

	struct view *view = ledger_view(source->ledger, 0);

	deliver(source->services, source->ledger, view, SAVE_FINAL, 0);
	shared_unref(view);
}

bool source_free(struct source *source, bool for_good)
{
	if (source->has_thread && !join(source)) {
		pthread_mutex_lock(&source->delivery_lock);
		source->is_left_behind = true;
		pthread_mutex_unlock(&source->delivery_lock);
		log_error("agent",
			  "the collector of %s is stuck, probably in a driver; leaving it behind",
			  source->name);
		return false;
	}
	if (for_good)
		retire(source);
	else if (source->has_thread)
		store_save(source->services->store, source->ledger, SAVE_FINAL);
	source->collector->destroy(source->collector);
	ledger_free(source->ledger);
	shared_unref(source->config);
	shared_unref(source->collector_config);
	shared_unref(source->latest_config);
	pthread_cond_destroy(&source->changed);
	pthread_mutex_destroy(&source->lock);
	pthread_mutex_destroy(&source->delivery_lock);
	free(source);
	return true;
}
