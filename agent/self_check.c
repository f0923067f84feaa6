#include "agent/self_check.h"

#include "model/commit.h"
#include "util/shared.h"

#define LONGEST_PAUSE SECONDS(5)

struct ledger *self_check_new(struct source_services *services, struct error *error)
{
	struct ledger *ledger = ledger_new(SOURCE_AGENT, "ibmond", AGENT_SOURCE);

	if (store_restore(services->store, ledger, error) < 0) {
		ledger_free(ledger);
		return NULL;
	}
	return ledger;
}

msec_t self_check_run(struct ledger *ledger, struct source_services *services,
		      const struct config *config)
{
	const struct snapshot *others = model_acquire(services->model);
	const struct view *last = others->views[AGENT_SOURCE];
	struct ledger_settings settings = common_ledger_settings(services, config);
	msec_t pause = LONGEST_PAUSE;
	size_t event_count;
	struct error why;

	ledger_configure(ledger, &settings);
	ledger_set_save_failure(ledger, store_failure(services->store));
	ledger_set_history_failure(ledger,
				   history_is_failing(services->history, &why) ? why.text : NULL);

	struct view *view = ledger_commit(ledger, others, clock_now());

	ledger_events(ledger, &event_count);
	if (event_count || view->alarm_count || (last && last->alarm_count))
		deliver(services, ledger, view, SAVE_URGENT, 0);
	for (unsigned source = 0; source < MAX_SOURCES; source++)
		if (others->views[source] && others->views[source]->interval < pause)
			pause = others->views[source]->interval;
	shared_unref(view);
	shared_unref(others);
	return pause;
}
