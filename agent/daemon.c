#include "agent/daemon.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/once.h"
#include "agent/source.h"
#include "agent/sd_notify.h"
#include "agent/syslog.h"
#include "agent/self_check.h"
#include "redfish/service.h"
#include "util/log.h"
#include "util/shared.h"
#include "util/version.h"

/* A monitoring system takes an empty table to mean that every device was removed, so the listeners
 * wait for the first sweeps. The wait is limited, because a sweep may hang. */
#define FIRST_SWEEP_PATIENCE MINUTES(1)

static const struct timespec a_moment = { .tv_nsec = 10000000 };

struct daemon {
	const char *config_path;
	const struct config *config;
	const struct config *first_config; /* what the listeners and the store were opened with */
	struct source_services services;
	struct source *sources[MAX_SOURCES];
	struct ledger *self_check;
	bool has_stuck_collector;
	bool has_stuck_snmp;
	struct redfish_service *redfish;
	struct web_service *web;
	struct http_server *http;
	/* Guards the two outputs below, which sources notify at any time. */
	pthread_mutex_t outputs_lock;
	struct snmp_server *snmp;
	struct event_hub *events;
};

static void on_published(void *context)
{
	struct daemon *daemon = context;

	pthread_mutex_lock(&daemon->outputs_lock);
	if (daemon->snmp)
		snmp_server_model_changed(daemon->snmp);
	if (daemon->events)
		event_hub_journal_grew(daemon->events);
	pthread_mutex_unlock(&daemon->outputs_lock);
}

static struct snmp_server *swap_snmp(struct daemon *daemon, struct snmp_server *snmp)
{
	pthread_mutex_lock(&daemon->outputs_lock);

	struct snmp_server *old = daemon->snmp;

	daemon->snmp = snmp;
	pthread_mutex_unlock(&daemon->outputs_lock);
	return old;
}

static void replace_events(struct daemon *daemon, struct event_hub *events)
{
	struct event_hub *old = daemon->events;

	pthread_mutex_lock(&daemon->outputs_lock);
	daemon->events = events;
	pthread_mutex_unlock(&daemon->outputs_lock);
	event_hub_stop(old);
}

static int start_events(struct daemon *daemon, struct error *error)
{
	struct store *store = daemon->services.store;

	replace_events(daemon,
		       event_hub_start(daemon->services.model, &daemon->config->redfish.events,
				       store_subscriptions(store), store_save_subscriptions, store,
				       error));
	on_published(daemon);
	return daemon->events ? 0 : -1;
}

static void set_up_log(struct daemon *daemon)
{
	const struct agent_config *agent = &daemon->config->agent;

	log_set_level((int)agent->log_level);
	if (agent->log == LOG_TO_SYSLOG)
		syslog_start(agent->syslog_socket, (int)agent->syslog_facility,
			     daemon->services.alerts);
	else
		syslog_stop();
}

static void set_up_alerts(struct daemon *daemon)
{
	alerts_configure(daemon->services.alerts, daemon->config->agent.notify);
	log_alerts(&daemon->services);
}

static bool is_wanted(const struct config *config, const char *name)
{
	return strcmp(name, HOST_CONTEXT) == 0 ? config->host.enabled
					       : config_fabric(config, name) != NULL;
}

/* Returns the number of the running source with this name, or else a free number, or else -1. */
static int number_for(const struct daemon *daemon, const char *name)
{
	int free_number = -1;

	if (!strcmp(name, HOST_CONTEXT))
		return HOST_SOURCE;
	for (int number = MAX_SOURCES - 1; number > HOST_SOURCE; number--) {
		if (!daemon->sources[number])
			free_number = number;
		else if (!strcmp(source_name(daemon->sources[number]), name))
			return number;
	}
	return free_number;
}

/* Creates the configured sources that do not exist yet, and marks them in added. */
static int add_sources(struct daemon *daemon, bool added[MAX_SOURCES], struct error *error)
{
	const struct config *config = daemon->config;

	for (size_t i = 0; i <= config->fabric_count; i++) {
		const char *name = i ? config->fabrics[i - 1].name : HOST_CONTEXT;
		int number = number_for(daemon, name);

		if (!is_wanted(config, name) || number < 0 || daemon->sources[number])
			continue;
		daemon->sources[number] =
			source_new(number, name, config, &daemon->services, error);
		if (!daemon->sources[number])
			return -1;
		added[number] = true;
	}
	return 0;
}

static int start_sources(struct daemon *daemon, struct error *error)
{
	bool added[MAX_SOURCES] = { 0 };
	int rc = add_sources(daemon, added, error);

	/* Start them after all are created, so that the first evaluation of each source's rules
	 * sees the saved state of the others. */
	for (unsigned number = 0; number < MAX_SOURCES; number++)
		if (added[number] && source_start(daemon->sources[number], error) < 0)
			rc = -1;
	return rc;
}

/* Stops the sources that are not in keep. With keep NULL, stops all. */
static void stop_sources(struct daemon *daemon, const struct config *keep)
{
	bool going[MAX_SOURCES] = { 0 };

	for (unsigned number = 0; number < MAX_SOURCES; number++) {
		struct source *source = daemon->sources[number];

		going[number] = source && !(keep && is_wanted(keep, source_name(source)));
		if (going[number])
			source_interrupt(source);
	}
	for (unsigned number = 0; number < MAX_SOURCES; number++) {
		if (!going[number])
			continue;
		daemon->has_stuck_collector |= !source_free(daemon->sources[number], keep != NULL);
		daemon->sources[number] = NULL;
		model_withdraw(daemon->services.model, number);
	}
	on_published(daemon);
}

static void handle_request(void *context, const struct http_request *request,
			   struct http_reply *reply)
{
	struct daemon *daemon = context;

	if (!web_handle(daemon->web, request, reply))
		redfish_handle(daemon->redfish, request, reply);
}

static int open_listeners(struct daemon *daemon, struct error *error)
{
	const struct config *config = daemon->first_config;
	struct model *model = daemon->services.model;

	if (config->redfish.enabled) {
		daemon->redfish = redfish_service_new(model);
		if (start_events(daemon, error) < 0)
			return -1;
		redfish_service_set_events(daemon->redfish, daemon->events);
		redfish_service_set_history(daemon->redfish, daemon->services.history);
		daemon->web = web_service_new(model);
		web_service_configure(daemon->web, &config->redfish.web);
		daemon->http =
			http_server_start(&config->redfish.settings,
					  (struct http_handler){ handle_request, daemon }, error);
		if (!daemon->http)
			return -1;
	}
	if (config->snmp.enabled) {
		struct snmp_server *snmp = snmp_server_start(&config->snmp.settings, model, error);

		if (!snmp)
			return -1;
		swap_snmp(daemon, snmp);
		on_published(daemon);
	}
	return 0;
}

static void close_listeners(struct daemon *daemon)
{
	struct snmp_server *snmp = swap_snmp(daemon, NULL);

	if (snmp)
		daemon->has_stuck_snmp = !snmp_server_stop(snmp);
	http_server_stop(daemon->http);
	web_service_free(daemon->web);
	replace_events(daemon, NULL);
	if (daemon->redfish)
		redfish_service_free(daemon->redfish);
}

static void reload(struct daemon *daemon)
{
	notify_reloading();

	struct error error;
	const struct config *config = config_load(daemon->config_path, &error);

	if (!config || (daemon->http && config->redfish.enabled &&
			http_server_reload(daemon->http, &config->redfish.settings, &error) < 0)) {
		log_error("config", "%s; keeping the old configuration", error.text);
		error_format(&error, "Keeping the old configuration: %s", error.text);
		notify_ready(error.text);
		shared_unref(config);
		return;
	}
	shared_unref(daemon->config);
	daemon->config = config;
	set_up_log(daemon);
	set_up_alerts(daemon);
	if (daemon->events)
		event_hub_configure(daemon->events, &config->redfish.events);
	if (daemon->web)
		web_service_configure(daemon->web, &config->redfish.web);
	stop_sources(daemon, config);
	for (unsigned number = 0; number < MAX_SOURCES; number++)
		if (daemon->sources[number])
			source_reconfigure(daemon->sources[number], config);
	if (start_sources(daemon, &error) < 0)
		log_error("agent", "%s", error.text);
	if (managed_configure(&daemon->services.managed, config, &error) < 0)
		log_error("agent", "%s", error.text);
	managed_warn_of_strays(config, daemon->services.model);

	const char *pending = config_needs_restart(daemon->first_config, config);

	if (pending)
		log_warning("config", "the change to %s takes effect at the next restart", pending);
	log_info("config", "reloaded");
	notify_ready(pending ? "Reloaded; some changes need a restart" : "Reloaded");
}

static bool all_have_swept(const struct daemon *daemon)
{
	const struct snapshot *snapshot = model_acquire(daemon->services.model);
	bool all = true;

	for (unsigned number = 0; number < MAX_SOURCES; number++)
		all &= !snapshot->views[number] || snapshot->views[number]->swept_at;
	shared_unref(snapshot);
	return all;
}

/* Returns false if SIGTERM or SIGINT arrives meanwhile. SIGHUP stays pending. */
static bool await_first_sweeps(const struct daemon *daemon, sigset_t signals)
{
	msec_t deadline = clock_now() + FIRST_SWEEP_PATIENCE;

	sigdelset(&signals, SIGHUP);
	while (!all_have_swept(daemon) && clock_now() < deadline)
		if (sigtimedwait(&signals, NULL, &a_moment) > 0)
			return false;
	return true;
}

static void run_until_stopped(struct daemon *daemon, const sigset_t *signals)
{
	for (;;) {
		msec_t pause = notify_alive(
			self_check_run(daemon->self_check, &daemon->services, daemon->config));
		int signal_number = sigtimedwait(
			signals, NULL, &(struct timespec){ pause / 1000, pause % 1000 * 1000000 });

		if (signal_number == SIGHUP)
			reload(daemon);
		else if (signal_number > 0)
			return;
	}
}

static int serve(struct daemon *daemon, const sigset_t *signals, struct error *error)
{
	struct source_services *services = &daemon->services;

	services->store = store_open(daemon->config->agent.state_dir, services->model, error);
	if (!services->store)
		return -1;
	if (daemon->config->history.enabled) {
		services->history = history_open(daemon->config->agent.state_dir,
						 daemon->config->history.max_size, error);
		if (!services->history)
			return -1;
	}
	daemon->self_check = self_check_new(services, error);
	if (!daemon->self_check ||
	    managed_configure(&daemon->services.managed, daemon->config, error) < 0 ||
	    start_sources(daemon, error) < 0)
		return -1;
	/* After the sources are restored: sending alerts starts writes to the store, and restoring
	 * would have to wait for them. */
	set_up_alerts(daemon);
	if (!await_first_sweeps(daemon, *signals))
		return 0;
	managed_warn_of_strays(daemon->config, daemon->services.model);
	if (open_listeners(daemon, error) < 0)
		return -1;
	bookmarks_end_claims(journal_bookmarks(model_journal(services->model)));
	log_info("agent", "ibmond " IBMOND_VERSION " ready");
	notify_ready("Running");
	run_until_stopped(daemon, signals);
	return 0;
}

/* Returns false if a thread is stuck. What that thread uses is then not freed. */
static bool shut_down(struct daemon *daemon)
{
	struct source_services *services = &daemon->services;
	struct error error;

	close_listeners(daemon);
	stop_sources(daemon, NULL);
	managed_configure(&services->managed, NULL, &error);
	if (services->store && store_flush(services->store, &error) < 0)
		log_error("state", "cannot save to %s; totals may be set back at the next start",
			  error.text);

	bool is_history_stuck = !history_close(services->history);

	/* Before the store closes, so that it records how far syslog has got. */
	syslog_stop();
	if (!store_close(services->store) || daemon->has_stuck_collector || is_history_stuck)
		return false;
	if (daemon->self_check)
		ledger_free(daemon->self_check);
	alerts_free(services->alerts);
	model_free(services->model);
	shared_unref(daemon->config);
	return !daemon->has_stuck_snmp;
}

int daemon_run(const struct config *config, const char *config_path)
{
	/* Static, since a stuck thread may wake and use it while the process exits. */
	static struct daemon daemon = { .services = SOURCE_SERVICES_INITIALIZER,
					.outputs_lock = PTHREAD_MUTEX_INITIALIZER };
	struct error error;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	daemon.config_path = config_path;
	daemon.config = shared_ref(config);
	daemon.first_config = config;
	daemon.services.model = model_new(clock_now());
	daemon.services.alerts = alerts_new(model_journal(daemon.services.model));
	daemon.services.published = on_published;
	daemon.services.context = &daemon;
	set_up_log(&daemon);

	int rc = serve(&daemon, &signals, &error);

	if (rc < 0)
		log_error("agent", "%s", error.text);
	else
		log_info("agent", "stopping");
	/* Also print the error, for someone who started the daemon from a terminal. */
	if (rc < 0 && config->agent.log == LOG_TO_SYSLOG)
		log_to_stderr(LOG_ERR, error.text);
	notify_stopping();

	int status = rc < 0 ? EXIT_FAILURE : EXIT_SUCCESS;

	/* A stuck thread may wake at any moment. Use _exit(), so that neither our caller nor the
	 * libraries' exit handlers free what that thread uses. */
	if (!shut_down(&daemon))
		_exit(status);
	return status;
}

int daemon_collect_once(const struct config *config)
{
	struct daemon daemon = {
		.config = config,
		.services = SOURCE_SERVICES_INITIALIZER,
		.outputs_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	bool added[MAX_SOURCES] = { 0 };
	struct error error;
	bool complete = true;

	daemon.services.model = model_new(clock_now());
	daemon.services.alerts = alerts_new(model_journal(daemon.services.model));
	alerts_configure(daemon.services.alerts, config->agent.notify);
	log_set_level((int)config->agent.log_level);
	signal(SIGPIPE, SIG_IGN);
	if (managed_configure(&daemon.services.managed, config, &error) < 0) {
		log_error("agent", "%s", error.text);
		complete = false;
	}
	for (msec_t deadline = clock_now() + FIRST_SWEEP_PATIENCE;
	     !managed_all_polled(&daemon.services.managed) && clock_now() < deadline;)
		nanosleep(&a_moment, NULL);
	add_sources(&daemon, added, &error);
	for (unsigned number = 0; number < MAX_SOURCES; number++)
		if (added[number])
			source_collect_once(daemon.sources[number]);
	managed_warn_of_strays(config, daemon.services.model);
	managed_configure(&daemon.services.managed, NULL, &error);

	const struct snapshot *snapshot = model_acquire(daemon.services.model);

	for (size_t i = 0; i < snapshot->alarm_count; i++)
		complete &= snapshot->alarms[i]->kind != ALARM_COLLECTOR_BLOCKED &&
			    snapshot->alarms[i]->kind != ALARM_LOCAL_PORT_DOWN;
	if (once_write(snapshot, stdout) < 0) {
		log_error("agent", "cannot write to standard output");
		complete = false;
	}
	shared_unref(snapshot);
	stop_sources(&daemon, NULL);
	alerts_free(daemon.services.alerts);
	model_free(daemon.services.model);
	return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
