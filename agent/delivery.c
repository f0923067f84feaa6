#include "agent/delivery.h"

#include "agent/syslog.h"
#include "model/snapshot/journal.h"
#include "util/shared.h"

void log_alerts(struct source_services *services)
{
	if (!syslog_send_alerts())
		alerts_send_to_stderr(services->alerts);
}

static void record(struct source_services *services, const struct ledger *ledger,
		   const struct view *view)
{
	struct history_delivery delivery = { .snapshot = model_acquire(services->model),
					     .view = view };

	delivery.events = ledger_events(ledger, &delivery.event_count);
	delivery.quiet_ends = ledger_quiet_ends(ledger, &delivery.quiet_end_count);
	history_record(services->history, &delivery);
	shared_unref(delivery.snapshot);
}

void deliver(struct source_services *services, struct ledger *ledger, struct view *view,
	     enum save_depth depth, msec_t began_at)
{
	struct journal *journal = model_journal(services->model);
	size_t count;
	const struct event *events = ledger_events(ledger, &count);

	if (count) {
		pthread_mutex_lock(&services->journal_lock);
		ledger_number_events(ledger, journal_span(journal).next);
	}
	/* Keep monitoring if the save fails. The store records the failure, which raises an
	 * alarm. */
	if (services->store)
		store_save(services->store, ledger, depth);
	if (services->history)
		record(services, ledger, view);
	if (began_at)
		view->stats.sweep_duration = clock_now() - began_at;
	model_publish(services->model, view);
	for (size_t i = 0; i < count; i++)
		journal_add(journal, &events[i]);
	if (count) {
		pthread_mutex_unlock(&services->journal_lock);
		log_alerts(services);
	}
	if (services->published)
		services->published(services->context);
}

struct ledger_settings common_ledger_settings(struct source_services *services,
					      const struct config *config)
{
	return (struct ledger_settings){
		.forget_after = config->agent.forget_after,
		.host_name = config->host_name,
		.profiles = { config->profiles, config->chassis_count },
		.overrides = { config->overrides, config->override_count },
		.expected = config->host.expected,
		.host_groups = { config->host_groups, config->host_group_count },
		.control = model_control(services->model),
	};
}
