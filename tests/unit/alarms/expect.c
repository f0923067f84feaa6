#include "tests/unit/alarms/expect.h"

#include <stdlib.h>

#include "util/map.h"
#include "util/shared.h"
#include "util/text.h"

#define EVENT_TEXT_SIZE 256
#define SWEEPS_WHILE_QUIET 10

static struct map raised; /* ids that have not ended yet; the values mean nothing */
static bool cleared[ALARM_KIND_COUNT];

int alarm_setup(void **state UNUSED)
{
	rig_build();
	expect("");
	return 0;
}

int alarm_teardown(void **state UNUSED)
{
	map_clear(&raised, NULL);
	rig_free();
	return 0;
}

void next_row(void)
{
	alarm_teardown(NULL);
	alarm_setup(NULL);
}

void start_afresh(void)
{
	map_clear(&raised, NULL);
	rig_start_afresh();
}

static void append_place(char *text, const struct alarm_place *place)
{
	if (place->name[0])
		text_format(text, EVENT_TEXT_SIZE, "%s %s", text, place->name);
	if (place->port)
		text_format(text, EVENT_TEXT_SIZE, "%s:%u", text, place->port);
}

static void format_event(char *text, const struct event *event)
{
	static const char *const severities[HEALTH_COUNT] = { "unknown", "notice", "warning",
							      "critical" };
	const struct alarm *alarm = &event->alarm;

	text_copy(text, EVENT_TEXT_SIZE, event_name(event));
	if (event->kind != EVENT_RAISED) {
		append_place(text, &alarm->at);
		return;
	}
	text_format(text, EVENT_TEXT_SIZE, "%s %s", text, severities[alarm->severity]);
	append_place(text, &alarm->at);
	append_place(text, &alarm->peer);
	if (alarm->item_name[0])
		text_format(text, EVENT_TEXT_SIZE, "%s [%s]", text, alarm->item_name);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void format_events(char *text, size_t size)
{
	char each[ARRAY_SIZE(rig.events)][EVENT_TEXT_SIZE];

	for (size_t i = 0; i < rig.event_count; i++)
		format_event(each[i], &rig.events[i]);
	qsort(each, rig.event_count, sizeof(*each), compare_texts);
	text[0] = '\0';
	for (size_t i = 0; i < rig.event_count; i++)
		text_format(text, size, "%s%s%s", text, i ? "; " : "", each[i]);
}

static void check_ids(void)
{
	for (const struct event *event = rig.events; event < rig.events + rig.event_count;
	     event++) {
		if (event->kind == EVENT_RAISED)
			assert_null(map_put(&raised, event->alarm.id, &raised));
		else
			assert_non_null(map_remove(&raised, event->alarm.id));
		cleared[event->alarm.kind] |= event->kind == EVENT_CLEARED;
	}
}

static void check_active_alarms(void)
{
	const struct snapshot *snapshot = model_acquire(rig.model);
	enum health health = HEALTH_OK;
	size_t announced = 0;

	for (size_t i = 0; i < snapshot->alarm_count; i++) {
		const struct alarm *alarm = snapshot->alarms[i];

		assert_true(alarm->silenced || map_get(&raised, alarm->id));
		announced += map_get(&raised, alarm->id) != NULL;
		if (!alarm->silenced)
			health = health_worse(health, alarm->severity);
	}
	assert_int_equal(announced, raised.count);
	assert_int_equal(snapshot->health, health);
	shared_unref(snapshot);
}

void expect_at(msec_t elapsed, const char *events, const char *file, int line)
{
	char announced[2048];

	rig_sweep(elapsed);
	format_events(announced, sizeof(announced));
	if (strcmp(announced, events) != 0)
		fail_msg("%s:%d: expected \"%s\", but got \"%s\"", file, line, events, announced);
	check_ids();
	check_active_alarms();
}

void expect_quiet_at(msec_t time, const char *file, int line)
{
	assert_int_equal(time % SWEEPS_WHILE_QUIET, 0);
	for (int sweep = 0; sweep < SWEEPS_WHILE_QUIET; sweep++)
		expect_at(time / SWEEPS_WHILE_QUIET, "", file, line);
}

void sweep_until_quiet(void)
{
	for (int minute = 0; minute < 30; minute++) {
		rig_sweep(MINUTES(1));
		check_ids();
		check_active_alarms();
	}
}

const char *active_alarms(void)
{
	static char text[2048];
	const struct snapshot *snapshot = model_acquire(rig.model);

	text[0] = '\0';
	for (size_t i = 0; i < snapshot->alarm_count; i++) {
		char one[EVENT_TEXT_SIZE];

		format_event(one, &(struct event){ .kind = EVENT_RAISED,
						   .alarm = *snapshot->alarms[i] });
		text_format(text, sizeof(text), "%s%s%s", text, i ? "; " : "", one);
	}
	shared_unref(snapshot);
	return text;
}

void expect_words_at(const char *words, const char *file, int line)
{
	for (size_t i = 0; i < rig.event_count; i++)
		if (strstr(rig.events[i].alarm.text, words))
			return;
	fail_msg("%s:%d: no event says \"%s\"; the first says \"%s\"", file, line, words,
		 rig.event_count ? rig.events[0].alarm.text : "");
}

const char *events_of(const char *format, ...)
{
	static char text[EVENT_TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return text;
}

bool kind_was_cleared(enum alarm_kind kind)
{
	return cleared[kind];
}

void submit(const struct operator_request *asked)
{
	struct reader reader = { model_acquire(rig.model), rig.now };
	struct error error;

	if (control_request(rig.settings.control, &reader, asked, &error) < 0)
		fail_msg("%s", error.text);
	reader_close(&reader);
}

void request(enum request_kind kind, const struct rig_device *device, unsigned port)
{
	submit(&(struct operator_request){
		.kind = kind, .guid = device->identity.guid, .port = port });
}
