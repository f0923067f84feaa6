/* Ends a sweep: marks the chips that were not seen, drops forgotten ones, and builds the view. */
#include "model/commit.h"

#include <stdlib.h>
#include <string.h>

#include "model/assemble/assemble.h"
#include "model/assemble/chassis_changes.h"
#include "model/assemble/resolve_plan.h"
#include "model/rules/condition.h"
#include "model/rules/congestion.h"
#include "model/rules/diagnose.h"
#include "model/rules/evaluate.h"
#include "model/rules/succession.h"
#include "model/snapshot/dump_text.h"
#include "util/shared.h"
#include "util/text.h"

bool ledger_chassis_equipment(struct ledger *ledger, uint64_t guid,
			      const struct equipment *equipment, const char *failure)
{
	const struct topology *topology = ledger_topology(ledger);

	for (const struct chassis *chassis = topology->chassis;
	     chassis < topology->chassis + topology->chassis_count; chassis++) {
		if (guid ? !chassis_has_guid(chassis, guid) : chassis->kind != CHASSIS_HOST)
			continue;

		struct chassis_record *record = ledger_chassis_record(ledger, chassis->guid);

		record->changed |= !failure != !record->failure;
		free(record->failure);
		record->failure = failure ? xstrdup(failure) : NULL;
		record->reported = true;
		if (equipment && equipment != record->equipment) {
			shared_unref(record->equipment);
			record->equipment = shared_ref(equipment);
			record->changed = true;
		}
		return true;
	}
	return false;
}

static bool overdue(const struct ledger *ledger, msec_t since, msec_t now)
{
	return since && ledger->settings.forget_after &&
	       now - since >= ledger->settings.forget_after;
}

static void settle_presence(struct chip_record *chip, msec_t now)
{
	msec_t lost_at = chip->seen ? 0 : chip->status.lost_at ? chip->status.lost_at : now;

	if (lost_at != chip->status.lost_at) {
		chip->unsaved = true;
		chip->hardware_changed = true;
		/* When two chips claim one slot, the reachable one gets it. */
		if (chip->placement.slot_kind || chip->placement.is_displaced)
			ledger_topology_changed(chip->ledger);
	}
	chip->status.lost_at = lost_at;
	chip->forget |= overdue(chip->ledger, lost_at, now);
	FOR_EACH_PORT(port, chip) {
		if (lost_at)
			port->status.link_stamp.at = 0;
		if (overdue(chip->ledger, port->down_since, now))
			port_record_retire_link(port);
	}
}

/* If one end of a link is down, mark the other end down too, even if that end cannot be read. */
static void mirror_lost_links(struct chip_record *chip)
{
	FOR_EACH_PORT(port, chip) {
		const struct port_status *near = &port->status;

		if (!port->peer || !near->link_stamp.at || link_is_up(&near->link))
			continue;

		const struct port_status *far = &port->peer->status;
		bool has_own_reading =
			far->link.phys_state != PHYS_UNKNOWN && !link_is_up(&far->link);

		if (!far->link_stamp.at ||
		    (!has_own_reading && far->link_stamp.at < near->link_stamp.at))
			ledger_port_link(port->peer, &(struct link){ .state = PORT_STATE_DOWN },
					 near->link_stamp);
	}
}

static void retire_links(struct chip_record *chip)
{
	FOR_EACH_PORT(port, chip)
		port_record_retire_link(port);
}

/* A blocked sweep sees no chips, so it cannot tell that a director's board was replaced. */
static bool is_to_be_dropped(const struct chip_record *chip)
{
	return !chip->holds &&
	       (chip->forget || (chip->placement.is_replaced && !chip->ledger->blocked[0]));
}

/* The only place that frees a record while the ledger is in use. */
static void drop_forgotten(struct ledger *ledger)
{
	size_t kept = 0;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		if (!is_to_be_dropped(chip)) {
			ledger->chips[kept++] = chip;
			continue;
		}
		if (ledger->dead_local_port && ledger->dead_local_port->chip == chip)
			ledger->dead_local_port = NULL;
		retire_links(chip);
		*ARRAY_APPEND(ledger->forgotten, ledger->forgotten_count) = chip->identity.guid;
		map_remove(&ledger->chips_by_guid, chip->identity.guid);
		chip_record_free(chip);
		ledger_topology_changed(ledger);
	}
	ledger->chip_count = kept;
}

static void release_view(void *block)
{
	struct view *view = block;

	for (size_t i = 0; i < view->topology->chassis_count; i++)
		shared_unref(view->hardware[i]);
	for (size_t i = 0; i < view->topology->chip_count; i++) {
		shared_unref(view->chips[i].driver_counters);
		shared_unref(view->chips[i].product);
		shared_unref(view->chips[i].pcie);
	}
	for (size_t i = 0; i < view->topology->port_count; i++)
		shared_unref(view->ports[i].slow);
	shared_unref(view->congestion);
	shared_unref(view->plan);
	shared_unref(view->topology);
	free(view->hardware);
	free(view->chassis_healths);
	free(view->chassis_changes);
	free(view->chips);
	free(view->ports);
	free(view->alarms);
}

static bool is_identified_link(const struct port_record *port)
{
	return port->peer && port->status.link_stamp.at && link_is_up(&port->status.link) &&
	       !port->neighbor_unresponsive && !port->peer->neighbor_unresponsive;
}

/* Of a cable's planes, the first that is up counts. */
static bool counts_as_link(const struct port_record *port)
{
	FOR_EACH_PLANE(plane, port)
		if (plane->plane < port->plane && is_identified_link(plane))
			return false;
	return is_identified_link(port);
}

static void copy_status(struct view *view, const struct ledger *ledger)
{
	size_t link_ends = 0;

	view->chips = xcalloc(view->topology->chip_count, sizeof(*view->chips));
	view->ports = xreallocarray(NULL, view->topology->port_count, sizeof(*view->ports));

	struct port_status *status = view->ports;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		view->chips[i] = ledger->chips[i]->status;
		view->unreachable_count += view->chips[i].lost_at != 0;
		shared_ref(view->chips[i].driver_counters);
		shared_ref(view->chips[i].product);
		shared_ref(view->chips[i].pcie);
		FOR_EACH_PORT(port, ledger->chips[i]) {
			*status++ = port->status;
			shared_ref(port->status.slow);
			if (counts_as_link(port))
				link_ends += port->peer == port ? 2 : 1;
		}
	}
	view->link_count = link_ends / 2;
}

static void copy_hardware(struct view *view, const struct ledger *ledger)
{
	const struct topology *topology = view->topology;

	view->hardware = xcalloc(topology->chassis_count, sizeof(*view->hardware));
	view->chassis_healths = xcalloc(topology->chassis_count, sizeof(*view->chassis_healths));
	view->chassis_changes = xcalloc(topology->chassis_count, sizeof(*view->chassis_changes));
	for (size_t i = 0; i < topology->chassis_count; i++) {
		struct chassis_record *record =
			map_get(&ledger->chassis_by_guid, topology->chassis[i].guid);

		view->hardware[i] = shared_ref(record->hardware);
		view->chassis_healths[i] = record->health;
		if (view->swept_at && topology->chassis[i].context[0])
			chassis_record_note_changes(record, ledger, view->swept_at);
		view->chassis_changes[i] = record->changes;
	}
}

static int compare_alarms(const void *a, const void *b)
{
	return COMPARE(((const struct alarm *)a)->id, ((const struct alarm *)b)->id);
}

static void copy_alarms(struct view *view, const struct ledger *ledger)
{
	size_t cursor = 0;

	view->health = HEALTH_OK;
	view->alarms = xcalloc(ledger->conditions.count, sizeof(*view->alarms));
	for (const struct condition *condition;
	     (condition = map_next(&ledger->conditions, &cursor));) {
		if (!condition_is_listed(condition))
			continue;
		view->alarms[view->alarm_count++] = condition->alarm;
		if (!condition->alarm.silenced)
			view->health = health_worse(view->health, condition->alarm.severity);
	}
	array_sort(view->alarms, view->alarm_count, sizeof(*view->alarms), compare_alarms);
}

struct view *ledger_view(struct ledger *ledger, msec_t swept_at)
{
	struct view *view = shared_new(sizeof(*view), release_view);

	ledger_update_hardware(ledger);
	view->kind = ledger->kind;
	memcpy(view->name, ledger->name, sizeof(view->name));
	view->source = ledger->source;
	view->interval = ledger->settings.interval;
	view->swept_at = swept_at;
	view->read_at = ledger->read_at;
	if (ledger->settings.dump_path) {
		text_copy(view->dump.path, sizeof(view->dump.path), ledger->settings.dump_path);
		view->dump.written_at = ledger->dump_at;
		view->dump.cables_at = ledger->dump_cables_at;
		view->dump.max_age = ledger->settings.dump_max_age;
	}
	view->unanswered_stamp = ledger->unanswered_stamp;
	view->stats = ledger->stats;
	view->manager = ledger->manager;
	view->topology = shared_ref(ledger->topology);
	view->congestion = shared_ref(ledger->congestion);
	view->plan = shared_ref(ledger->plan);
	copy_status(view, ledger);
	copy_hardware(view, ledger);
	copy_alarms(view, ledger);
	return view;
}

/* The rules of a dump count the time since the restart on the dumps' clock. */
static void backdate_restored_alarms(struct ledger *ledger)
{
	size_t cursor = 0;

	for (struct condition *condition; (condition = map_next(&ledger->conditions, &cursor));)
		if (condition->restored_at > ledger->dump_at)
			condition->restored_at = ledger->dump_at;
}

struct view *ledger_commit(struct ledger *ledger, const struct snapshot *others, msec_t now)
{
	/* The time of the readings: windows and hold times advance from one dump to the next. */
	msec_t read_at = ledger->dump_at && !ledger->blocked[0] ? ledger->dump_at : now;

	ledger->event_count = ledger->quiet_end_count = 0;
	if (ledger->dump_at) {
		ledger_repeat_dump(ledger);
		backdate_restored_alarms(ledger);
	} else if (!ledger->blocked[0]) {
		ledger->read_at = now;
		ledger->last_date = clock_to_wall(now) / SECONDS(1);
	}
	ledger->stats.sweeps++;
	ledger_apply_requests(ledger, now);
	ledger_replace_adapters(ledger);
	for (size_t i = 0; i < ledger->chip_count && !ledger->blocked[0]; i++)
		settle_presence(ledger->chips[i], read_at);
	/* Building the topology may find that a lost chip was replaced, and so must be dropped
	 * below. */
	ledger_topology(ledger);
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		if (chip->seen && !is_to_be_dropped(chip))
			mirror_lost_links(chip);
		chip->seen = false;
		/* Virtual functions and Ethernet bonds are removed routinely. */
		chip->forget |= chip->status.lost_at && !chip_is_on_fabric(chip->topo);
	}
	drop_forgotten(ledger);
	ledger_drop_unreported_equipment(ledger);
	ledger_update_hardware(ledger);
	ledger_find_successions(ledger);
	ledger_resolve_plan(ledger);
	ledger_find_congestion(ledger, now);
	ledger_evaluate(ledger, others, read_at);
	ledger_diagnose(ledger, read_at);
	ledger_announce(ledger, now);
	/* The journal is in the order in which things became known. */
	for (size_t i = 0; i < ledger->event_count; i++) {
		ledger->events[i].at = now;
		if (ledger->dump_at && !ledger->blocked[0])
			dump_note(ledger->events[i].alarm.text, ledger->dump_at);
	}
	return ledger_view(ledger, now);
}

void ledger_withdraw_alarms(struct ledger *ledger, msec_t now)
{
	ledger->event_count = ledger->quiet_end_count = 0;
	while (ledger->conditions.count)
		condition_end(ledger, map_next(&ledger->conditions, &(size_t){ 0 }),
			      EVENT_WITHDRAWN, now);
}
