/* The report Events: those of a period, newest first, a page at a time. */
#include <stdlib.h>

#include "redfish/common/alarm_event.h"
#include "redfish/resources/question.h"
#include "redfish/resources/resources.h"
#include "util/alloc.h"
#include "util/text.h"

#define EVENT_BYTES 7000 /* as JSON values and as text */

static const struct oem_property event_properties[] = {
	{ OEM(TEXT, "Id", "That of its entry in the event log; null if it was never announced.") },
	{ OEM(TIME, "Created", "When it happened.") },
	{ OEM(TEXT, "Severity", "As in the event log.") },
	{ OEM(OBJECT, "Alarm", "As Oem.Ibmond in the event log."), .type = &oem_alarm },
};

static const struct oem_type oem_event = { OEM_TYPE("PastEvent", event_properties) };

static const struct oem_property events_properties[] = {
	PERIOD_PROPERTIES,
	{ OEM(OBJECT, "Events", "Newest first."), .type = &oem_event, .is_list = true },
	{ OEM(TEXT, "OlderEvents", "The URI of the next page; null on the last.") },
};

const struct oem_type oem_events = { OEM_TYPE("PastEvents", events_properties) };

/* The next page starts within a second: it ends after that second, and skips the events of that
 * second that have been given. */
struct event_page {
	json_t *events;
	uint64_t skip, limit;
	int64_t second;          /* of the last event that was skipped or taken */
	uint64_t seen_in_second; /* counting that event */
	bool has_more;
};

static json_t *event_object(const struct history_event *record)
{
	json_t *object = oem_object(&oem_event);
	json_t *entry = json_object();

	put_event(entry, &record->event);

	json_t *alarm = json_object_get(json_object_get(entry, "Oem"), "Ibmond");

	oem_set(alarm, "RaisedTime", value_wall_time(record->raised_at));
	if (record->event.sequence)
		oem_set(object, "Id", json_sprintf("%" PRIu64, record->event.sequence));
	oem_set(object, "Created", value_wall_time(record->at));
	oem_set(object, "Severity", json_incref(json_object_get(entry, "Severity")));
	oem_set(object, "Alarm", json_incref(alarm));
	json_decref(entry);
	return object;
}

static bool take_event(const struct history_event *record, void *context)
{
	struct event_page *page = context;

	page->has_more = json_array_size(page->events) == page->limit;
	if (page->has_more)
		return false;
	if (page->second != record->at / SECONDS(1))
		page->seen_in_second = 0;
	page->second = record->at / SECONDS(1);
	page->seen_in_second++;
	if (page->skip)
		page->skip--;
	else
		json_array_append_new(page->events, event_object(record));
	return true;
}

/* The caller frees *guids, also after a failure. */
static int read_devices(const struct question *question, uint64_t **guids, size_t *count)
{
	for (const char *next = question_text(question, "Devices"); next;) {
		size_t length = strcspn(next, ",");
		char word[32];

		text_clean(word, sizeof(word), next, length);
		if (!text_to_guid(word, ARRAY_APPEND(*guids, *count)))
			return question_refuse(question, "Devices",
					       "Devices takes GUIDs between commas.");
		next = next[length] ? next + length + 1 : NULL;
	}
	return 0;
}

static json_t *events_report(const struct question *question, const struct event_page *page)
{
	const char *devices = question_text(question, "Devices");
	json_t *oem;
	json_t *report = report_new(question, "The events of a period", &oem_events, &oem);

	target_may_keep(question->target, EVENT_BYTES * json_array_size(page->events));
	report_add_count(report, "Events", json_array_size(page->events),
			 json_object_get(oem, "Since"), NULL);
	oem_set(oem, "Events", json_incref(page->events));
	if (page->has_more)
		oem_set(oem, "OlderEvents",
			json_sprintf("%s?Since=@%" PRId64 "&Until=@%" PRId64 "&Skip=%" PRIu64
				     "&Limit=%" PRIu64 "%s%s",
				     question->target->uri, question->period.since / SECONDS(1),
				     page->second + 1, page->seen_in_second, page->limit,
				     devices ? "&Devices=" : "", devices ? devices : ""));
	return report;
}

json_t *answer_events(const struct question *question)
{
	struct event_query query = { .period = question->period, .newest_first = true };
	struct event_page page = { .events = json_array(), .limit = PAGE_MEMBERS };
	uint64_t *devices = NULL;
	struct error error;
	json_t *report = NULL;

	if (!question_number(question, "Limit", 1, PAGE_MEMBERS, &page.limit) &&
	    !question_number(question, "Skip", 0, INT32_MAX, &page.skip) &&
	    !read_devices(question, &devices, &query.device_count)) {
		query.devices = devices;
		report = history_events(question->history, &query, take_event, &page, &error)
				 ? question_failed(question, &error)
				 : events_report(question, &page);
	}
	json_decref(page.events);
	free(devices);
	return report;
}
