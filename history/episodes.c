#include "history/episodes.h"

#include <string.h>

#include "history/link_history.h"
#include "util/alloc.h"

struct reading {
	struct map *episodes;
	struct period period;
};

static struct episode *note_alarm(const struct reading *reading, const struct alarm *alarm,
				  int64_t raised_at)
{
	struct episode *episode = map_get(reading->episodes, alarm->id);
	bool was_announced = episode && !episode->alarm.silenced;

	if (!episode) {
		episode = xcalloc(1, sizeof(*episode));
		episode->first_raised_at = raised_at;
		map_put(reading->episodes, alarm->id, episode);
	}
	if (!episode->alarm.id || raised_at != episode->last_raised_at)
		episode->raise_count += raised_at >= reading->period.since;
	episode->alarm = *alarm;
	episode->alarm.silenced &= !was_announced;
	episode->last_raised_at = raised_at;
	return episode;
}

static bool note_event(const struct history_event *record, void *context)
{
	const struct reading *reading = context;
	const struct event *event = &record->event;
	struct episode *episode = map_get(reading->episodes, event->alarm.id);

	/* An end stands in for its raise if that is older than the history. */
	if (event->kind == EVENT_RAISED || !episode)
		episode = note_alarm(reading, &event->alarm, record->raised_at);
	episode->ended_at = event->kind != EVENT_RAISED                ? record->at
			    : record->ended_at < reading->period.until ? record->ended_at
								       : 0;
	episode->was_withdrawn = event->kind == EVENT_WITHDRAWN;
	return true;
}

int episodes_read(struct history *history, const struct reader *reader, struct period period,
		  struct map *episodes, struct error *error)
{
	struct reading reading = { episodes, period };
	struct event_query query = { .period = period, .with_open = true };

	if (history_events(history, &query, note_event, &reading, error))
		return -1;
	/* An active alarm may be older than the history. */
	for (size_t i = 0; i < reader->snapshot->alarm_count; i++) {
		const struct alarm *alarm = reader->snapshot->alarms[i];

		if (!map_get(episodes, alarm->id) && clock_to_wall(alarm->raised_at) < period.until)
			note_alarm(&reading, alarm, clock_to_wall(alarm->raised_at));
	}
	return 0;
}

enum finding_kind episode_kind(const struct episode *episode)
{
	switch (episode->alarm.kind) {
	case ALARM_DEVICE_UNREACHABLE:
	case ALARM_DEVICE_RESTARTED:
	case ALARM_DUPLICATE_GUID:
	case ALARM_NO_MASTER_SM:
	case ALARM_MODULE_FAILED:
	case ALARM_INSUFFICIENT:
	case ALARM_TEMPERATURE_CRITICAL:
	case ALARM_CABLE_FAULT:
		return FINDING_FAULT;
	case ALARM_LINK_DOWN:
	case ALARM_HOST_LINKS_DOWN:
	case ALARM_LINK_STUCK:
	case ALARM_LINK_FLAPPING:
	case ALARM_LINK_MISSING:
	case ALARM_PORTS_MISSING:
		return FINDING_DROPS;
	case ALARM_LINK_DEGRADED:
	case ALARM_LINK_LIMITED:
	case ALARM_PCIE_DEGRADED:
	case ALARM_PCIE_SLOT_TOO_SLOW:
		return FINDING_SLOW;
	case ALARM_LINK_ERRORS:
		for (enum counter c = 0; c < COUNTER_COUNT; c++)
			if (!strcmp(episode->alarm.item_name, counter_descs[c].name))
				return counter_finding_kind(c);
		return FINDING_ERRORS;
	case ALARM_BIT_ERROR_RATE:
	case ALARM_CABLE_LIGHT:
	case ALARM_PCIE_ERRORS:
		return FINDING_ERRORS;
	case ALARM_CONGESTION:
	case ALARM_RECEIVER_NOT_READY:
		return FINDING_CONGESTION;
	case ALARM_TRANSPORT_ERRORS:
		return FINDING_DISCARDS;
	default:
		return FINDING_OTHER;
	}
}

static void set_end(struct finding_end *end, const struct alarm_place *place)
{
	end->guid = place->guid;
	end->port = place->port;
	memcpy(end->name, place->name, sizeof(end->name));
}

void finding_add_episode(struct finding *finding, const struct episode *episode)
{
	const struct alarm *alarm = &episode->alarm;
	enum finding_kind kind = episode_kind(episode);
	bool is_first = !finding->alarm_id;
	bool is_open = !episode->ended_at || (!is_first && !finding->last);
	bool is_worst = is_first || kind < finding->kind ||
			(kind == finding->kind && alarm->severity > finding->severity);

	finding->alarms[alarm->kind] = true;
	finding->severity = health_worse(finding->severity, alarm->severity);
	finding->silenced = alarm->silenced && (is_first || finding->silenced);
	finding_cover(finding, episode->first_raised_at, episode->ended_at);
	if (is_open)
		finding->last = 0;
	if (!is_worst)
		return;
	finding->kind = kind;
	finding->alarm_id = alarm->id;
	set_end(&finding->at, &alarm->at);
	set_end(&finding->peer, &alarm->peer);
	finding->text[0] = '\0';
	finding_say(finding, "%s", alarm->text);
}
