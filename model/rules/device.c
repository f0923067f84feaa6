/* Rules about a chip. */
#include "model/rules/hosts.h"

#include <stdlib.h>

#include "model/rules/succession.h"
#include "model/rules/unanswered.h"
#include "util/alloc.h"

#define TITLE_SIZE (NAME_SIZE + PORT_NAME_SIZE)

/* The boards of one chassis that share an alarm: one of them, or all. */
struct boards {
	const struct module *modules;
	size_t count;
};

static struct boards all_boards(const struct chip_record *chip)
{
	const struct chassis *chassis = chip->topo->module->chassis;

	return (struct boards){ chassis->modules, chassis->module_count };
}

static struct boards own_board(const struct chip_record *chip)
{
	return (struct boards){ chip->topo->module, 1 };
}

/* Whether a chip on these boards, other than the subject, has this kind of alarm. With lost_since,
 * only chips that were lost then or later count. */
static bool is_told_by_another(const struct subject *subject, enum alarm_kind kind,
			       struct boards boards, msec_t lost_since)
{
	const struct ledger *ledger = subject->ledger;

	for (size_t m = 0; !subject->condition && m < boards.count; m++) {
		for (size_t c = 0; c < boards.modules[m].chip_count; c++) {
			const struct chip *chip = boards.modules[m].chips[c];

			if (map_get(&ledger->conditions,
				    alarm_id(ledger, kind, chip->identity.guid, 0)) &&
			    ledger_chip_record(ledger, chip)->status.lost_at >= lost_since)
				return true;
		}
	}
	return false;
}

/* Whether every chip of a director is lost, and none was lost later than this one. */
static bool is_lost_with_director(const struct chip_record *chip)
{
	struct boards boards = all_boards(chip);

	for (size_t m = 0; m < boards.count; m++) {
		for (size_t c = 0; c < boards.modules[m].chip_count; c++) {
			msec_t lost_at =
				ledger_chip_record(chip->ledger, boards.modules[m].chips[c])
					->status.lost_at;

			if (!lost_at || lost_at > chip->status.lost_at)
				return false;
		}
	}
	return chip->placement.slot_kind || chip->placement.plane;
}

/* Whether the chips of this chip's board are all lost, or all reachable. */
static bool is_like_its_board(const struct chip_record *chip)
{
	const struct module *board = chip->topo->module;

	for (size_t c = 0; c < board->chip_count; c++)
		if (!ledger_chip_record(chip->ledger, board->chips[c])->status.lost_at !=
		    !chip->status.lost_at)
			return false;
	return true;
}

/* What an alarm's text calls the chip. In a director that is "core1 leaf 3, chip 2", or for its
 * whole board "core1 leaf 3", since a chip's description need not say where the chip is. */
static const char *title_of(const struct alarm *alarm, const struct chip_record *chip,
			    bool whole_board, char title[TITLE_SIZE])
{
	const struct module *board = chip->topo->module;

	if (chip->topo->plane && !whole_board) {
		text_format(title, TITLE_SIZE, "%s chip %u", alarm->at.name, chip->topo->plane);
		return title;
	}
	if (!board->slot_kind)
		return alarm->at.name;
	text_format(title, TITLE_SIZE, "%s %s %u", board->chassis->name,
		    slot_kind_names[board->slot_kind], board->slot);
	if (!whole_board && board->chip_count > 1)
		text_format(title, TITLE_SIZE, "%s, chip %u", title, chip->topo->position);
	return title;
}

/* Whether packets can go on through this port. Adapters do not forward, so the only adapter port
 * that counts is the local one. */
static bool leads_on(const struct port_record *port)
{
	struct link_end local = port->chip->ledger->local_port;

	return port->chip->identity.kind == CHIP_SWITCH || !local.guid ||
	       (local.guid == port->chip->identity.guid &&
		(local.number == port->number || port->next_plane));
}

/* The port through which the chip is, or was last, reached. Its peer must be reachable. A link that
 * is up is preferred, and then a switch. */
static const struct port_record *nearest_port(const struct chip_record *chip)
{
	const struct port_record *nearest = NULL;
	int best = -1;

	FOR_EACH_PORT(port, chip) {
		if (!port->peer || port->peer->chip->status.lost_at || port->peer->chip == chip)
			continue;
		if (chip->status.lost_at && !leads_on(port->peer))
			continue;

		int merit = 2 * link_is_up(&port->peer->status.link) +
			    (port->peer->chip->identity.kind == CHIP_SWITCH);

		if (merit > best) {
			best = merit;
			nearest = port;
		}
	}
	return nearest;
}

/* Appends the hosts that became unreachable with the lost chips of these boards. Hosts whose links
 * were already down do not count, nor do those behind a switch that has an alarm of its own. */
static void say_hosts_cut_off(const struct ledger *ledger, struct boards boards,
			      struct alarm *alarm)
{
	const struct chip_record **switches = NULL;
	const char **hosts = NULL;
	size_t switch_count = 0;
	size_t host_count = 0;
	struct map visited = { 0 };

	for (size_t m = 0; m < boards.count; m++) {
		for (size_t c = 0; c < boards.modules[m].chip_count; c++) {
			struct chip_record *chip =
				ledger_chip_record(ledger, boards.modules[m].chips[c]);

			map_put(&visited, chip->identity.guid, chip);
			if (chip->status.lost_at)
				*ARRAY_APPEND(switches, switch_count) = chip;
		}
	}
	for (size_t i = 0; i < switch_count; i++) {
		FOR_EACH_PORT(port, switches[i]) {
			struct chip_record *far =
				port->peer && !port->down_since ? port->peer->chip : NULL;

			if (!far || !far->status.lost_at || far->topo->is_aggregation_node ||
			    map_put(&visited, far->identity.guid, far))
				continue;
			if (!chip_record_is_lost_switch(far))
				*ARRAY_APPEND(hosts, host_count) = far->topo->name;
			else if (!nearest_port(far))
				*ARRAY_APPEND(switches, switch_count) = far;
		}
	}
	if (host_count) {
		alarm->value = (double)host_count;
		SAY(alarm, "%s. It cuts off %zu adapter%s", alarm->text, host_count,
		    host_count == 1 ? "" : "s");
		say_hosts(alarm, hosts, host_count);
	}
	map_clear(&visited, NULL);
	free(switches);
}

bool is_lost_with_link_up(const struct chip_record *chip)
{
	const struct port_record *port = chip->status.lost_at && chip->identity.kind == CHIP_ADAPTER
						 ? nearest_port(chip)
						 : NULL;

	return port && link_is_up(&port->peer->status.link);
}

/* For a chip that the collector has not given up, but may be about to. */
static enum verdict judge_suspect(const struct subject *subject)
{
	const struct chip_record *chip = subject->chip;

	if (hangs_with_others(subject))
		return FAULTY;
	if (!subject->condition || chip->agent_state == AGENT_ANSWERS ||
	    chip->agent_state == AGENT_ANSWERS_ONLY_SMPS)
		return SOUND;
	return UNCHANGED;
}

static enum verdict judge_reachability(const struct subject *subject, enum alarm_kind kind)
{
	const struct chip_record *chip = subject->chip;

	if (subject->ledger->kind == SOURCE_HOST)
		return judge_vanished(subject);
	if (!chip->status.lost_at)
		return judge_suspect(subject);
	if (chip->successor && is_succeeded(chip))
		return SUPERSEDED;
	/* The walk happens upon a few hung hosts one sweep before the others are suspected. */
	if (subject->mass->may_be_starting && chip->status.lost_at == subject->now &&
	    is_lost_with_link_up(chip))
		return UNCHANGED;

	const struct port_record *port = nearest_port(chip);

	/* A hung host that has been switched off is no longer one of those that its roll lists. */
	if (subject->condition && subject->condition->rolled_into && !is_lost_with_link_up(chip))
		return GONE;
	/* No alarm for a chip behind a lost switch, since its state is unknown. Nor for an adapter
	 * whose link is down, since link_down covers it. */
	if (!port || (chip->identity.kind == CHIP_ADAPTER && !chip->placement.slot_kind &&
		      !link_is_up(&port->peer->status.link)))
		return UNCHANGED;

	/* Raise one alarm for each lost board, or one in all if the whole director is lost. The
	 * alarm of a board that was lost earlier does not stand for the director. */
	bool is_told =
		is_lost_with_director(chip)
			? is_told_by_another(subject, kind, all_boards(chip), chip->status.lost_at)
			: is_told_by_another(subject, kind, own_board(chip), 0);

	return is_told ? UNCHANGED : FAULTY;
}

static void describe_reachability(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct chip_record *chip = subject->chip;
	const struct port_record *port = nearest_port(chip);
	bool with_director = is_lost_with_director(chip);
	char title[TITLE_SIZE];
	const char *name = with_director ? chip->topo->module->chassis->name
					 : title_of(alarm, chip, is_like_its_board(chip), title);

	if (subject->ledger->kind == SOURCE_HOST) {
		describe_vanished(subject, faulty, alarm);
		return;
	}
	if (!faulty && chip->successor) {
		tell_succession(subject->chip, alarm);
		return;
	}
	if (!port) {
		SAY(alarm, "%s is back", name);
		return;
	}
	alarm_place_set(&alarm->peer, port->peer->chip, port->peer);
	if (!faulty)
		SAY(alarm, "%s is reachable again; its %s is joined to %s %s", name,
		    port->topo->name, PORT_OF(alarm->peer));
	else if (link_is_up(&port->peer->status.link))
		SAY(alarm,
		    "%s is unreachable although the link from its %s to %s %s is up. Likely cause: "
		    "a wrong or missing M_Key, or the device hangs",
		    name, port->topo->name, PORT_OF(alarm->peer));
	else
		SAY(alarm, "%s is unreachable, and the link from its %s to %s %s is down", name,
		    port->topo->name, PORT_OF(alarm->peer));
	if (faulty && chip->identity.kind == CHIP_SWITCH)
		say_hosts_cut_off(subject->ledger,
				  with_director ? all_boards(chip) : own_board(chip), alarm);
}

static enum verdict judge_counter_agent(const struct subject *subject, enum alarm_kind kind)
{
	const struct chip_record *chip = subject->chip;

	/* A roll lists only the devices that are still thought to have this fault. */
	if (subject->condition && subject->condition->rolled_into &&
	    (chip->status.lost_at || hangs_with_others(subject)))
		return GONE;
	if (chip->status.lost_at || subject->ledger->limited_pkey ||
	    (chip->placement.plane && is_told_by_another(subject, kind, own_board(chip), 0)))
		return UNCHANGED;
	if (chip->counters_unresponsive || agent_fails_with_others(subject))
		return FAULTY;
	if (!subject->condition)
		return SOUND;
	if (chip->agent_state != AGENT_ANSWERS)
		return UNCHANGED;
	/* Clear only once counters have been read. Just after a restart, the chip has not yet had
	 * time to be found unresponsive. */
	FOR_EACH_PORT(port, chip)
		if (port->status.main_stamp.at)
			return SOUND;
	return UNCHANGED;
}

static void describe_counter_agent(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	char title[TITLE_SIZE];
	const char *name = title_of(alarm, subject->chip, false, title);

	if (faulty)
		SAY(alarm,
		    "%s answers subnet management packets but not counter queries. Likely cause: "
		    "this host is not a full member of its partition (P_Key), a PM_Key is missing, "
		    "or there is no route to its LID",
		    name);
	else
		SAY(alarm, "%s answers counter queries", name);
}

static enum verdict judge_restart(const struct subject *subject, enum alarm_kind kind)
{
	msec_t restarted_at = subject->chip->restarted_at;

	if (!restarted_at && !subject->condition)
		return SOUND;

	msec_t window = subject_policy(subject, kind).window;

	if (is_told_by_another(subject, kind, all_boards(subject->chip), 0)) {
		subject->chip->restarted_at = 0;
		return UNCHANGED;
	}
	/* Uptime counts whole seconds, so a new reading may put the same start a second later. */
	bool is_known = subject->condition && subject->condition->hold_elapsed &&
			subject->chip->booted_at <= subject->condition->alarm.raised_at;

	if (restarted_at && subject->now - restarted_at < window)
		return is_known ? UNCHANGED : FAULTY;
	if (subject->chip->status.lost_at || restored_event_is_recent(subject, window))
		return UNCHANGED;

	const struct equipment *read = subject->chip->equipment;

	/* Only a current uptime shows that the chip has kept running. */
	return read && stamp_is_fresh(read->stamp, subject->ledger->stats.sweep_duration,
				      subject->now)
		       ? SOUND
		       : GONE;
}

static void describe_restart(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	char booted[CLOCK_TEXT_SIZE];
	char title[TITLE_SIZE];

	SAY(alarm, faulty ? "%s has restarted, at %s" : "%s has been running since %s",
	    title_of(alarm, subject->chip, true, title),
	    clock_format(subject->chip->booted_at, booted));
}

const struct rule chip_rules[] = {
	{ ALARM_DEVICE_RESTARTED, judge_restart, describe_restart },
	{ ALARM_DEVICE_UNREACHABLE, judge_reachability, describe_reachability },
	{ ALARM_COUNTERS_UNAVAILABLE, judge_counter_agent, describe_counter_agent },
	{ 0 },
};
