#include "history/events.h"

#include <stdlib.h>

#include "history/query_input.h"
#include "model/objects/alarm_text.h"
#include "util/alloc.h"

/* take_event() reads the columns in this order. */
#define SELECT_EVENTS                                                                              \
	"SELECT at, raised_at, ended_at, kind, sequence, is_silenced, alarm, guid, chassis,"       \
	" peer_guid, peer_chassis, id FROM events "
#define FIRST_GUID_COLUMN 7
#define PLACE_GUIDS 4

#define IN_PERIOD "WHERE at >= ?1 AND at < ?2 "
#define OPEN_BEFORE(end) "INDEXED BY raises_by_end WHERE kind = 0 AND at < ?1 AND ended_at " end
#define ALREADY_OPEN SELECT_EVENTS OPEN_BEFORE("= 0") " UNION " SELECT_EVENTS OPEN_BEFORE(">= ?1")

void event_insert(struct history_file *file, const struct history_event *event)
{
	const struct alarm *alarm = &event->event.alarm;
	char *text = alarm_to_text(alarm);

	FILE_RUN(file,
		 "UPDATE events SET ended_at = ? WHERE kind = 0 AND ended_at = 0 AND alarm_id = ?",
		 event->at, (int64_t)alarm->id);

	sqlite3_stmt *insert = FILE_START(
		file, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		event->at, event->raised_at, event->ended_at, event->event.kind,
		(int64_t)event->event.sequence, alarm->silenced, (int64_t)alarm->id,
		(int64_t)alarm->at.guid, (int64_t)alarm->at.chassis_guid, (int64_t)alarm->peer.guid,
		(int64_t)alarm->peer.chassis_guid);

	sqlite3_bind_text(insert, 12, text, -1, SQLITE_STATIC);
	file_number(file, insert);
	free(text);
}

static void set_moments(struct history_event *event)
{
	event->event.at = clock_from_wall(event->at);
	event->event.alarm.raised_at = clock_from_wall(event->raised_at);
	event->event.followers = 0;
}

static int64_t time_at(sqlite3_stmt *row, int column)
{
	return sqlite3_column_int64(row, column) % END_OF_TIME;
}

/* False for a kind of alarm that this version does not know. */
static bool take_event(sqlite3_stmt *row, struct history_event *event)
{
	int64_t unused;

	*event = (struct history_event){
		.at = time_at(row, 0),
		.raised_at = time_at(row, 1),
		.ended_at = time_at(row, 2),
		.event.kind = (unsigned)sqlite3_column_int(row, 3) % (EVENT_WITHDRAWN + 1),
		.event.sequence = (uint64_t)sqlite3_column_int64(row, 4),
		.event.alarm.silenced = sqlite3_column_int(row, 5),
	};
	set_moments(event);
	return alarm_from_text(file_text(row, 6), &event->event.alarm, &unused);
}

void events_restore_open(struct history_file *file, struct recorder *recorder)
{
	sqlite3_stmt *row =
		file_start(file, SELECT_EVENTS "WHERE kind = 0 AND ended_at = 0", NULL, 0);

	while (file_next(file, row)) {
		struct history_event *raise = xcalloc(1, sizeof(*raise));
		const struct alarm *alarm = &raise->event.alarm;

		if (take_event(row, raise))
			raise = map_put(&recorder_source(recorder, alarm->source)->open_alarms,
					alarm->id, raise);
		free(raise);
	}
}

struct search {
	const struct event_query *query;
	struct map devices;
	bool (*visit)(const struct history_event *event, void *context);
	void *context;
	bool is_over;

	/* The wanted events that are not in the file yet, oldest first. */
	struct history_event *unwritten;
	size_t unwritten_count;
	size_t unwritten_visited;
	struct map first_ends; /* the earliest unwritten end of each alarm, by its id */
};

static bool names_a_device(const struct search *search, const uint64_t guids[PLACE_GUIDS])
{
	for (size_t i = 0; i < PLACE_GUIDS; i++)
		if (guids[i] && map_get(&search->devices, guids[i]))
			return true;
	return !search->query->devices;
}

/* Completes the event, and returns whether its time is wanted. */
static bool settle(const struct search *search, struct history_event *event)
{
	const struct event_query *query = search->query;
	const struct history_event *end = map_get(&search->first_ends, event->event.alarm.id);

	if (!event->ended_at && end)
		event->ended_at = end->at;
	if (event->at >= query->period.since)
		return event->at < query->period.until;
	return query->with_open && event->event.kind == EVENT_RAISED &&
	       (!event->ended_at || event->ended_at >= query->period.since);
}

/* followers holds the order of arrival meanwhile, since qsort() is not stable. */
static int compare_events(const void *left, const void *right)
{
	const struct history_event *a = left;
	const struct history_event *b = right;

	return a->at != b->at ? COMPARE(a->at, b->at)
			      : COMPARE(b->event.followers, a->event.followers);
}

static void gather_unwritten(struct search *search, const struct query_input *input)
{
	for (size_t b = input->batch_count; b-- > 0;) {
		for (size_t i = input->batches[b]->event_count; i-- > 0;) {
			struct history_event *each = &input->batches[b]->events[i];
			struct history_event copy = *each;
			const struct alarm *alarm = &each->event.alarm;

			copy.event.followers = search->unwritten_count;
			if (settle(search, &copy) &&
			    names_a_device(search,
					   (uint64_t[]){ alarm->at.guid, alarm->at.chassis_guid,
							 alarm->peer.guid,
							 alarm->peer.chassis_guid }))
				*ARRAY_APPEND(search->unwritten, search->unwritten_count) = copy;
			if (each->ended_at)
				map_put(&search->first_ends, alarm->id, each);
		}
	}
	array_sort(search->unwritten, search->unwritten_count, sizeof(*search->unwritten),
		   compare_events);
}

static void offer(struct search *search, struct history_event *event)
{
	set_moments(event);
	search->is_over = search->is_over || !search->visit(event, search->context);
}

/* Visits the unwritten events that come before a written one of this time. */
static void offer_unwritten(struct search *search, int64_t at)
{
	bool is_backwards = search->query->newest_first;

	for (; search->unwritten_visited < search->unwritten_count; search->unwritten_visited++) {
		size_t i = search->unwritten_visited;
		struct history_event *next =
			&search->unwritten[is_backwards ? search->unwritten_count - 1 - i : i];

		if (is_backwards ? next->at < at : next->at >= at)
			return;
		offer(search, next);
	}
}

static void offer_rows(struct search *search, struct history_file *file, sqlite3_stmt *row)
{
	while (!search->is_over && file_next(file, row)) {
		uint64_t guids[PLACE_GUIDS];
		struct history_event event;

		for (int i = 0; i < PLACE_GUIDS; i++)
			guids[i] = (uint64_t)sqlite3_column_int64(row, FIRST_GUID_COLUMN + i);
		if (names_a_device(search, guids) && take_event(row, &event) &&
		    settle(search, &event)) {
			offer_unwritten(search, event.at);
			offer(search, &event);
		}
	}
}

int history_events(struct history *history, const struct event_query *query,
		   bool (*visit)(const struct history_event *event, void *context), void *context,
		   struct error *error)
{
	struct search search = { .query = query, .visit = visit, .context = context };
	struct period period = query->period;
	struct query_input input;
	struct history_file *file = &input.file;

	query_input_open(&input, history, 0);

	size_t count = query->device_count;
	uint64_t *devices = query_input_add_formers(&input, query->devices, &count);

	for (size_t i = 0; devices && i < count; i++)
		map_put(&search.devices, devices[i], &search);
	free(devices);
	gather_unwritten(&search, &input);
	if (query->with_open && !query->newest_first)
		offer_rows(&search, file,
			   FILE_START(file, ALREADY_OPEN " ORDER BY at, id", period.since));
	offer_rows(&search, file,
		   FILE_START(file,
			      query->newest_first ? SELECT_EVENTS IN_PERIOD
				      "ORDER BY at DESC, id DESC"
						  : SELECT_EVENTS IN_PERIOD "ORDER BY at, id",
			      period.since, period.until));
	if (query->with_open && query->newest_first)
		offer_rows(
			&search, file,
			FILE_START(file, ALREADY_OPEN " ORDER BY at DESC, id DESC", period.since));
	if (!file->rc)
		offer_unwritten(&search, query->newest_first ? INT64_MIN : INT64_MAX);
	free(search.unwritten);
	map_clear(&search.devices, NULL);
	map_clear(&search.first_ends, NULL);
	return query_input_close(&input, error);
}
