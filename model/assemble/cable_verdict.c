/* Checks a cable module against its own limits and against the power that its cage can give. */
#include "model/assemble/assemble.h"

#include <string.h>

/* Whether to check this monitor. Light is checked only on fibre whose link was up at the reading.
 * Some copper cables report optical thresholds that mean nothing. */
static bool is_worth_judging(const struct port_status *status, enum monitor monitor)
{
	const struct cable *cable = status->slow->cable;

	if (monitor < MONITOR_RX_POWER)
		return cable->medium != MEDIUM_PASSIVE_COPPER;
	return cable->medium >= MEDIUM_ACTIVE_OPTICAL && link_is_up(&status->link) &&
	       cable->stamp.at >= status->slow->link_changed_at;
}

/* A dump's cables may be from another run. They are served with their time, but give no verdict. */
static bool is_of_other_run(const struct port_record *port)
{
	msec_t dump_at = port->chip->ledger->dump_at;

	return dump_at && port->status.slow->cable->stamp.at != dump_at;
}

/* A link that is narrower than its port uses the first lanes, and the others may be dark by design.
 * Lanes that the link has lost still count, since their light may be the cause. */
static uint8_t lanes_to_judge(const struct port_record *port)
{
	const struct link *link = &port->status.link;
	const struct link best = { .lanes = port->best_lanes, .speed = port->best_speed };
	unsigned width =
		best.lanes > link->lanes && link_is_slower(link, &best) ? best.lanes : link->lanes;
	unsigned mapped = port->status.slow->cable->lane_mask;
	unsigned unused = width ? mapped : 0;

	for (; width; width--)
		unused &= unused - 1;
	return mapped & ~unused;
}

static void judge_budget(struct cable_verdict *verdict, const struct cable *cable,
			 float model_watts, float configured_watts)
{
	const float budgets[BUDGET_SOURCE_COUNT] = { NAN, cable->device_budget_watts, model_watts,
						     configured_watts };

	verdict->budget_source = BUDGET_NONE;
	for (enum budget_source source = BUDGET_SOURCE_COUNT - 1; source > BUDGET_NONE; source--)
		if (budgets[source] > 0)
			verdict->budget_source = source;
	verdict->budget_watts = budgets[verdict->budget_source];
	/* A passive cable reports the lowest power class, but draws almost nothing. */
	verdict->over_budget = cable->fault == FAULT_POWER_BUDGET ||
			       (cable->medium != MEDIUM_PASSIVE_COPPER &&
				cable->max_watts > verdict->budget_watts + 0.01F);
}

static bool same_verdict(const struct cable_verdict *a, const struct cable_verdict *b)
{
	return a->budget_source == b->budget_source &&
	       (a->budget_source == BUDGET_NONE ? isnan(a->budget_watts) && isnan(b->budget_watts)
						: a->budget_watts == b->budget_watts) &&
	       a->over_budget == b->over_budget && a->health == b->health &&
	       a->judged_lanes == b->judged_lanes &&
	       !memcmp(a->monitor_healths, b->monitor_healths, sizeof(a->monitor_healths));
}

void port_record_judge_cable(struct port_record *port, const struct profile *profile)
{
	struct port_status *status = &port->status;
	const struct cable *cable = status->slow->cable;
	struct cable_verdict verdict = status->slow->cable_verdict;
	unsigned lane;

	judge_budget(&verdict, cable, profile->cable_watts,
		     port->chip->ledger->settings.cable_watts);
	verdict.health = cable->state != CAGE_PLUGGED || is_of_other_run(port) ? HEALTH_UNKNOWN
			 : cable->fault                                        ? HEALTH_CRITICAL
			 : verdict.over_budget                                 ? HEALTH_WARNING
									       : HEALTH_OK;
	verdict.judged_lanes = lanes_to_judge(port);
	for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
		uint8_t *health = &verdict.monitor_healths[monitor];

		*health = !is_of_other_run(port) && is_worth_judging(status, monitor)
				  ? cable_worst_lane(cable, verdict.judged_lanes, monitor, *health,
						     &lane)
				  : HEALTH_UNKNOWN;
		verdict.health = health_worse(verdict.health, *health);
	}
	if (!same_verdict(&verdict, &status->slow->cable_verdict))
		port_status_edit(status)->cable_verdict = verdict;
}
