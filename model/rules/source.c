/* Rules about a source as a whole, its subnet manager and its firmware, and about ibmond itself. */
#include "model/rules/rule.h"

#include "model/snapshot/reader.h"

/* After a restart, the firmware of a large subnet takes a while to be read again. */
#define FIRMWARE_REREAD MINUTES(10)

static enum verdict judge_collector(const struct subject *subject, enum alarm_kind kind)
{
	const struct ledger *ledger = subject->ledger;

	if (!ledger->blocked[0])
		return SOUND;
	return (kind == ALARM_LOCAL_PORT_DOWN) == (ledger->dead_local_port != NULL) ? FAULTY : GONE;
}

static void note_dump(const struct subject *subject, struct alarm *alarm)
{
	text_copy(alarm->item_name, sizeof(alarm->item_name),
		  subject->ledger->settings.dump_path ? DUMP_ITEM : "");
}

static void describe_collector(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct port_record *port = subject->ledger->dead_local_port;

	note_dump(subject, alarm);
	if (!faulty) {
		SAY(alarm, "%s",
		    alarm->at.port ? "This host's link is up, and collection is running"
				   : "Collection is running");
	} else if (!port) {
		SAY(alarm, "Nothing is being collected: %s", subject->ledger->blocked);
	} else {
		alarm_place_set(&alarm->at, port->chip, port);
		if (port->peer)
			alarm_place_set(&alarm->peer, port->peer->chip, port->peer);
		say_of_link(alarm,
			    "is down. It is this host's own, so nothing is known of the subnet");
	}
}

static size_t count_found_saturated(const struct ledger *ledger, const struct port_record **example)
{
	size_t count = 0;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			/* Skip a port that has its own counter_saturated alarm from before a
			 * restart. */
			if (port->found_saturated && port_is_on_fabric(port->topo) &&
			    !map_get(&ledger->conditions,
				     alarm_id(ledger, ALARM_COUNTER_SATURATED,
					      port->chip->identity.guid, port->number)) &&
			    count++ == 0)
				*example = port;
		}
	}
	return count;
}

static enum verdict judge_found_saturated(const struct subject *subject,
					  enum alarm_kind kind UNUSED)
{
	const struct port_record *example;

	return subject->ledger->blocked[0]
		       ? UNCHANGED
		       : verdict_of(count_found_saturated(subject->ledger, &example));
}

static void describe_found_saturated(const struct subject *subject, bool faulty UNUSED,
				     struct alarm *alarm)
{
	const struct port_record *example = NULL;
	size_t count = count_found_saturated(subject->ledger, &example);
	struct alarm_place place;

	note_dump(subject, alarm);
	alarm->value = (double)count;
	if (!example) {
		SAY(alarm, "None of the counters that were found full is full any longer");
		return;
	}
	alarm_place_set(&place, example->chip, example);
	SAY(alarm,
	    "Counters were found full, and so not counting, on %zu port%s, such as %s on %s %s",
	    count, count == 1 ? "" : "s",
	    counter_descs[__builtin_ctzll(example->found_saturated)].name, PORT_OF(place));
}

static enum verdict judge_master(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	if (subject->ledger->kind != SOURCE_FABRIC || subject->ledger->blocked[0] ||
	    subject->ledger->manager_is_unread)
		return UNCHANGED;
	return verdict_of(!ledger_has_master(subject->ledger, subject->now));
}

static void say_manager(const struct ledger *ledger, struct alarm *alarm, const char *before)
{
	const struct chip_record *home = map_get(&ledger->chips_by_guid, ledger->manager.node_guid);

	SAY(alarm, "%s %s (port GUID " GUID_FORMAT ")", before,
	    home ? home->topo->name : "an unlisted device", ledger->manager.port_guid);
}

static void describe_master(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	if (faulty && !subject->ledger->manager.port_guid)
		SAY(alarm, "No master subnet manager answers");
	else
		say_manager(subject->ledger, alarm,
			    faulty ? "No master subnet manager answers; the last to answer was on"
				   : "The master subnet manager is on");
}

static enum verdict judge_new_master(const struct subject *subject, enum alarm_kind kind)
{
	msec_t changed_at = subject->ledger->master_changed_at;

	if (!changed_at && !subject->condition)
		return SOUND;

	msec_t window = subject_policy(subject, kind).window;

	if (subject->ledger->blocked[0])
		return UNCHANGED;
	if (changed_at && subject->now - changed_at < window)
		return FAULTY;
	/* Only a master that answers has stayed. */
	return restored_event_is_recent(subject, window) ||
			       !ledger_has_master(subject->ledger, subject->now)
		       ? UNCHANGED
		       : SOUND;
}

static void describe_new_master(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	say_manager(subject->ledger, alarm,
		    faulty ? "The master subnet manager is now on"
			   : "The master subnet manager has stayed on");
	if (faulty)
		SAY(alarm, "%s; it was " GUID_FORMAT, alarm->text, subject->ledger->former_master);
}

static enum verdict judge_membership(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return subject->ledger->blocked[0] ? UNCHANGED : verdict_of(subject->ledger->limited_pkey);
}

static void describe_membership(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	if (faulty)
		SAY(alarm,
		    "This host is only a limited member of partition 0x%04x, so counters, sensors "
		    "and cables are read only from devices that are full members",
		    subject->ledger->limited_pkey);
	else
		SAY(alarm, "This host is a full member of its partition");
}

static enum verdict judge_saving(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return verdict_of(subject->ledger->save_failure[0]);
}

static void describe_saving(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	SAY(alarm, "State is %s%s", faulty ? "not being saved: " : "being saved again",
	    subject->ledger->save_failure);
}

/* A disk that takes neither file gets one alarm, that of the state. */
static enum verdict judge_history(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return subject->ledger->save_failure[0] ? UNCHANGED
						: verdict_of(subject->ledger->history_failure[0]);
}

static void describe_history(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	SAY(alarm, "The history is %s%s", faulty ? "not being saved: " : "being saved again",
	    subject->ledger->history_failure);
}

const struct rule source_rules[] = {
	{ ALARM_COLLECTOR_BLOCKED, judge_collector, describe_collector },
	{ ALARM_LOCAL_PORT_DOWN, judge_collector, describe_collector },
	{ ALARM_FOUND_SATURATED, judge_found_saturated, describe_found_saturated },
	{ ALARM_NO_MASTER_SM, judge_master, describe_master },
	{ ALARM_SM_CHANGED, judge_new_master, describe_new_master },
	{ ALARM_LIMITED_MEMBERSHIP, judge_membership, describe_membership },
	{ ALARM_STATE_UNSAVED, judge_saving, describe_saving },
	{ ALARM_HISTORY_UNSAVED, judge_history, describe_history },
	{ 0 },
};

static enum verdict judge_firmware(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	if (subject->model->odd)
		return FAULTY;
	/* An unreachable chip may come back as it was, or with new firmware. */
	if (subject->model->has_odd_lost_chip)
		return UNCHANGED;
	if (!subject->condition || !subject->condition->restored_at ||
	    (double)subject->model->count >= subject->condition->alarm.limit)
		return SOUND;
	/* Firmware is not saved, so a chip that has not been read since the restart may be odd. */
	return rests_on_lost_history(subject, FIRMWARE_REREAD) ? UNCHANGED : GONE;
}

static void describe_firmware(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct chip_model *model = subject->model;
	const struct nameplate *first = model->first->status.product;

	alarm->value = (double)model->like_first;
	alarm->limit = (double)model->count;
	text_copy(alarm->item_name, sizeof(alarm->item_name),
		  first->part_number[0] ? first->part_number : first->psid);
	SAY(alarm, "%zu of the %zu devices of model %s run firmware %s, as %s does",
	    model->like_first, model->count, alarm->item_name, first->firmware,
	    model->first->topo->name);
	if (faulty && model->odd)
		SAY(alarm, "%s, but %s runs %s", alarm->text, model->odd->topo->name,
		    model->odd->status.product->firmware);
}

const struct rule model_rules[] = {
	{ ALARM_MIXED_FIRMWARE, judge_firmware, describe_firmware },
	{ 0 },
};

static enum verdict judge_freshness(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct reader reader = { subject->others, subject->now };

	/* A first sweep, with its discovery, may take far longer than an interval. */
	if (!subject->watched->swept_at && subject->now - subject->others->started_at < MINUTES(1))
		return UNCHANGED;
	return verdict_of(!reader_view_is_sweeping(&reader, subject->watched));
}

static void describe_freshness(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct view *view = subject->watched;
	char interval[DURATION_TEXT_SIZE];

	text_copy(alarm->item_name, sizeof(alarm->item_name), view->name);
	if (faulty)
		SAY(alarm,
		    "The collector of %s has not finished a sweep for %.1f s, though its interval "
		    "is %s",
		    view->name,
		    (double)(subject->now -
			     (view->swept_at ? view->swept_at : subject->others->started_at)) /
			    1000,
		    duration_format(view->interval, interval));
	else
		SAY(alarm, "The collector of %s is sweeping again", view->name);
}

const struct rule watch_rules[] = {
	{ ALARM_COLLECTOR_STALE, judge_freshness, describe_freshness },
	{ 0 },
};
