#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "http/allowance.h"
#include "model/control/control.h"
#include "model/snapshot/journal.h"
#include "redfish/actions.h"
#include "redfish/common/collection.h"
#include "redfish/common/conditions.h"
#include "redfish/common/alarm_event.h"
#include "redfish/protocol/parameters.h"
#include "redfish/service.h"
#include "tests/unit/fixture.h"
#include "util/json.h"
#include "util/log.h"
#include "util/shared.h"
#include "util/text.h"
#include "web/metrics.h"
#include "web/status.h"

#define FABRIC "/redfish/v1/Fabrics/IB"
#define LEAF FABRIC "/Switches/0002c90300000200"
#define SPINE FABRIC "/Switches/0002c90300000100"
#define BOX "/redfish/v1/Chassis/0002c90300000200"
#define CARD "/redfish/v1/Chassis/0002c90300000310"
#define ADAPTER CARD "/NetworkAdapters/0002c90300000310"
#define ENDPOINT FABRIC "/Endpoints/0002c90300000310-1"
#define CABLE "/redfish/v1/Cables/0002c90300000200-1"
#define POWER BOX "/PowerSubsystem"
#define COOLING BOX "/ThermalSubsystem"
#define INLET BOX "/Sensors/Temperature_inlet"

static struct fixture fixture;
static struct redfish_service *service;
static json_t *body; /* of the last reply */

/* The leaf gets a supply, a fan, a thermometer, and a module in port 1. */
static int set_up(void **state UNUSED)
{
	struct equipment *equipment = equipment_new();
	struct cable cable = cable_unknown();

	fixture_start(&fixture);
	fixture.now = clock_now();
	fixture_sweep(&fixture, NULL);
	equipment->stamp = cable.stamp = fixture_stamp(&fixture);
	equipment_part(equipment, PART_SUPPLY, 1)->state = PART_WORKING;
	equipment_part(equipment, PART_FAN, 1)->state = PART_WORKING;
	equipment_add_sensor(equipment, SENSOR_TEMPERATURE, "inlet")->value = 20;
	ledger_chip_equipment(fixture.leaf, equipment);
	shared_unref(equipment);
	cable.state = CAGE_PLUGGED;
	ledger_port_cable(ledger_port(fixture.leaf, 1), &cable);
	fixture_commit(&fixture);
	service = redfish_service_new(fixture.model);
	return 0;
}

static int tear_down(void **state UNUSED)
{
	json_decref(body);
	body = NULL;
	redfish_service_free(service);
	fixture_stop(&fixture);
	return 0;
}

static unsigned ask(struct http_request request)
{
	struct http_reply reply = { 0 };

	request.role = ROLE_OPERATOR;
	request.user = "tester";
	redfish_handle(service, &request, &reply);

	unsigned status = reply.status;

	json_decref(body);
	body = reply.body ? json_loadb(reply.body, reply.length, 0, NULL) : NULL;
	http_reply_release(&reply);
	return status;
}

static unsigned get(const char *path)
{
	return ask((struct http_request){ .method = "GET", .path = path });
}

static unsigned post(const char *path, const char *text)
{
	return ask((struct http_request){
		.method = "POST", .path = path, .body = text, .body_length = strlen(text) });
}

/* The member of the last reply at a path such as "Members/0/Id", or NULL. */
static json_t *member(const char *path)
{
	json_t *value = body;

	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
					     : json_member(value, path, length);
	}
	return value;
}

#define assert_text_member(path, text) assert_string_equal(json_string_value(member(path)), text)

enum site {
	HOST_LINK,
	SWITCH_LINK,
	LOST_ADAPTER,
	WHOLE_CHASSIS,
	SUPPLY,
	FAN,
	SENSOR,
	SUPPLIES,
	FANS,
	SUBNET,
	DAEMON,
	SITE_COUNT
};

static struct alarm_place place(uint64_t guid, uint8_t chip_kind, uint8_t port)
{
	return (struct alarm_place){ .guid = guid,
				     .chassis_guid = guid,
				     .chip_kind = chip_kind,
				     .port = port,
				     .name = "a%2" };
}

static struct alarm alarm_at(enum site site, enum alarm_kind kind)
{
	const struct hardware *hardware = reader_hardware(
		&fixture.reader, fleet_chassis(fixture.reader.snapshot->fleet, LEAF_GUID));
	const struct alarm_place box = place(LEAF_GUID, 0, 0);
	const struct alarm sites[SITE_COUNT] = {
		[HOST_LINK] = { .at = place(LEAF_GUID, CHIP_SWITCH, 1),
				.peer = place(CN01_GUID, CHIP_ADAPTER, 1) },
		[SWITCH_LINK] = { .at = place(SPINE_GUID, CHIP_SWITCH, 1),
				  .peer = place(LEAF_GUID, CHIP_SWITCH, 4) },
		[LOST_ADAPTER] = { .at = place(CN01_GUID, CHIP_ADAPTER, 0) },
		[WHOLE_CHASSIS] = { .at = box },
		[SUPPLY] = { .at = box, .item = 1001, .item_name = "supply 1" },
		[FAN] = { .at = box, .item = 2001, .item_name = "fan 1" },
		[SENSOR] = { .at = box, .item = hardware->sensors[0].index, .item_name = "inlet" },
		[SUPPLIES] = { .at = box, .item = 1 + GROUP_SUPPLIES, .item_name = "supplies" },
		[FANS] = { .at = box, .item = 1 + GROUP_FANS, .item_name = "fans" },
	};
	struct alarm alarm = sites[site];

	alarm.id = 0xab00 + site;
	alarm.kind = kind;
	alarm.severity = alarm_descs[kind].severity;
	alarm.raised_at = fixture.now;
	alarm.value = 71;
	alarm.limit = 60;
	alarm.window = MINUTES(10);
	text_copy(alarm.source, sizeof(alarm.source), site == DAEMON ? "ibmond" : "IB");
	text_copy(alarm.text, sizeof(alarm.text), "100%1 of \"it\"");
	return alarm;
}

/* Returns the entry's URI, until the next call. */
static const char *record(struct alarm alarm, enum event_kind kind)
{
	static char uri[URI_SIZE];
	struct journal *journal = model_journal(fixture.model);
	struct event event = { journal_span(journal).next, fixture.now, kind, alarm, 0 };

	journal_add(journal, &event);
	text_format(uri, sizeof(uri), EVENTS_URI "/Entries/%" PRIu64, event.sequence);
	return uri;
}

static void release_nothing(void *view UNUSED)
{
}

/* Publishes the fixture's view with other alarms. It borrows the rest from fixture.reader. */
static void activate(struct alarm *alarms, size_t count)
{
	struct view *view = shared_new(sizeof(*view), release_nothing);

	*view = *fixture.reader.snapshot->fabrics[0];
	view->alarms = alarms;
	view->alarm_count = count;
	model_publish(fixture.model, view);
	shared_unref(view);
}

/* Publishes the daemon's own view, with this alarm or with none. */
static void activate_own(struct alarm *alarm)
{
	static const struct topology nothing;
	struct view *view = shared_new(sizeof(*view), release_nothing);

	*view = (struct view){ .kind = SOURCE_AGENT,
			       .source = AGENT_SOURCE,
			       .topology = &nothing,
			       .alarms = alarm,
			       .alarm_count = !!alarm };
	model_publish(fixture.model, view);
	shared_unref(view);
}

/* test_redfish_alarms.py validates the file against the registries and the schemas. */
TEST(every_event_of_every_kind_has_an_entry)
{
	json_t *entries = json_array();

	for (enum alarm_kind kind = 0; kind < ALARM_KIND_COUNT; kind++) {
		for (enum site site = 0; site < SITE_COUNT; site++) {
			for (enum event_kind what = 0; what <= EVENT_WITHDRAWN; what++) {
				struct event event = { .kind = what,
						       .alarm = alarm_at(site, kind) };

				assert_int_equal(get(record(event.alarm, what)), 200);
				assert_text_member("Oem/Ibmond/Event", event_name(&event));
				assert_int_equal(!!member("Resolution"), what == EVENT_RAISED);
				json_array_append(entries, body);
			}
		}
	}
	assert_int_equal(json_dump_file(entries, "entries.json", 0), 0);
	json_decref(entries);
}

TEST(a_standard_message_is_used_only_where_it_is_true)
{
	struct alarm hot = alarm_at(SENSOR, ALARM_TEMPERATURE_WARNING);
	struct alarm down = alarm_at(HOST_LINK, ALARM_LINK_DOWN);

	get(record(hot, EVENT_RAISED));
	assert_text_member("Message", "Temperature 'a%2 inlet' reading of 71 degrees (C) is above "
				      "the 60 upper caution threshold.");
	hot.value = 3;
	get(record(hot, EVENT_RAISED));
	assert_text_member("MessageId", "Ibmond.1.0.TemperatureWarning");
	hot.value = NAN;
	get(record(hot, EVENT_CLEARED));
	assert_text_member("MessageId", "Ibmond.1.0.TemperatureNormal");

	down.severity = HEALTH_OK;
	get(record(down, EVENT_RAISED));
	assert_text_member("Message",
			   "Switch '0002c90300000200' upstream link has gone down on port '1'.");
	assert_text_member("Severity", "OK");
	get(record(alarm_at(SWITCH_LINK, ALARM_LINK_DOWN), EVENT_CLEARED));
	assert_text_member("MessageId", "Fabric.1.0.InterswitchLinkEstablished");
	down.at = down.peer;
	get(record(down, EVENT_RAISED));
	assert_text_member("MessageId", "Ibmond.1.0.LinkDown");
}

TEST(an_entry_outlives_its_subject)
{
	struct alarm gone[] = { alarm_at(HOST_LINK, ALARM_LINK_DOWN),
				alarm_at(HOST_LINK, ALARM_LINK_DOWN),
				alarm_at(FAN, ALARM_FAN_FAILED),
				alarm_at(SUBNET, ALARM_SM_CHANGED) };

	gone[0].at.guid++;
	gone[1].at.port = 99;
	gone[2].item++;
	text_copy(gone[3].source, sizeof(gone[3].source), "retired");
	for (size_t i = 0; i < ARRAY_SIZE(gone); i++) {
		assert_int_equal(get(record(gone[i], EVENT_RAISED)), 200);
		assert_null(member("Links/OriginOfCondition"));
	}
}

TEST(the_log_is_paged_and_wraps)
{
	struct alarm alarm = alarm_at(SUBNET, ALARM_SM_CHANGED);

	while (journal_span(model_journal(fixture.model)).first < 3)
		record(alarm, EVENT_RAISED);
	assert_int_equal(get(EVENTS_URI "/Entries"), 200);
	assert_int_equal(json_integer_value(member("Members@odata.count")), JOURNAL_CAPACITY);
	assert_int_equal(json_array_size(member("Members")), PAGE_MEMBERS);
	assert_text_member("Members/0/Id", "3");
	assert_text_member("Members@odata.nextLink", EVENTS_URI "/Entries?$skip=1000");
	assert_int_equal(get(EVENTS_URI "/Entries/2"), 404);
	assert_int_equal(get(EVENTS_URI "/Entries/03"), 404);
	assert_int_equal(get(EVENTS_URI), 200);
	assert_true(json_is_true(member("Overflow")));
}

#define AT(site) (1U << (site))
#define IN_BOX (AT(WHOLE_CHASSIS) | AT(SUPPLY) | AT(FAN) | AT(SENSOR) | AT(SUPPLIES) | AT(FANS))

TEST(an_alarm_is_a_condition_of_what_it_concerns_and_nothing_else)
{
	static const struct {
		const char *uri;
		unsigned concerned_by;
		enum site origin_of; /* or SITE_COUNT */
	} resources[] = {
		{ LEAF "/Ports/1", AT(HOST_LINK), HOST_LINK },
		{ LEAF "/Ports/2", 0, SITE_COUNT },
		{ LEAF "/Ports/4", AT(SWITCH_LINK), SITE_COUNT },
		{ SPINE "/Ports/1", AT(SWITCH_LINK), SWITCH_LINK },
		{ LEAF, AT(HOST_LINK) | AT(SWITCH_LINK), SITE_COUNT },
		{ CABLE, AT(HOST_LINK), SITE_COUNT },
		{ ADAPTER "/Ports/1", AT(HOST_LINK), SITE_COUNT },
		{ ADAPTER, AT(HOST_LINK) | AT(LOST_ADAPTER), LOST_ADAPTER },
		{ ENDPOINT, AT(HOST_LINK) | AT(LOST_ADAPTER) | IN_BOX, SITE_COUNT },
		{ CARD, AT(HOST_LINK) | AT(LOST_ADAPTER), SITE_COUNT },
		{ BOX, AT(HOST_LINK) | AT(SWITCH_LINK) | IN_BOX, WHOLE_CHASSIS },
		{ POWER, AT(SUPPLY) | AT(SUPPLIES), SUPPLIES },
		{ POWER "/PowerSupplies/1", AT(SUPPLY), SUPPLY },
		{ COOLING, AT(FAN) | AT(FANS) | AT(SENSOR), FANS },
		{ COOLING "/Fans/1", AT(FAN), FAN },
		{ INLET, AT(SENSOR), SENSOR },
		{ FABRIC, ~AT(DAEMON), SUBNET },
		{ MANAGER_URI, AT(DAEMON), DAEMON },
	};
	static struct alarm alarm;

	for (enum site site = 0; site < SITE_COUNT; site++) {
		alarm = alarm_at(site, ALARM_CONGESTION);
		activate(&alarm, site != DAEMON);
		activate_own(site == DAEMON ? &alarm : NULL);
		for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
			size_t wanted = !!(resources[i].concerned_by & AT(site));
			char entry[URI_SIZE];

			assert_int_equal(get(resources[i].uri), 200);
			if (json_array_size(member("Status/Conditions")) != wanted)
				fail_msg("%s is wrong about site %d", resources[i].uri, site);
			if (resources[i].origin_of != site)
				continue;
			assert_text_member("Status/Conditions/0/OriginOfCondition/@odata.id",
					   resources[i].uri);
			text_copy(entry, sizeof(entry),
				  json_string_value(
					  member("Status/Conditions/0/LogEntry/@odata.id")));
			assert_int_equal(get(entry), 200);
			assert_int_equal(strtoull(json_string_value(member("Id")), NULL, 16),
					 alarm.id);
		}
	}
}

/* The alarms of other devices are made unreadable, so that a pass over them is a fault. */
TEST(describing_a_device_reads_no_alarm_of_another)
{
	static const char *const uris[] = { LEAF,    LEAF "/Ports/1", CABLE,
					    ADAPTER, ENDPOINT,        CARD,
					    BOX,     POWER,           COOLING "/Fans/1",
					    INLET,   MANAGER_URI };
	const size_t count = 4096, size = count * sizeof(struct alarm);
	struct alarm *alarms =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(alarms, MAP_FAILED);
	for (size_t i = 0; i < count; i++) {
		alarms[i] = alarm_at(SWITCH_LINK, ALARM_LINK_DEGRADED);
		alarms[i].id = 1 + i;
		alarms[i].peer = place(0x1000 + i, CHIP_SWITCH, 1);
	}
	activate(alarms, count);
	assert_int_equal(mprotect(alarms, size, PROT_NONE), 0);
	for (size_t i = 0; i < ARRAY_SIZE(uris); i++) {
		assert_int_equal(get(uris[i]), 200);
		assert_true(json_is_array(member("Status/Conditions")));
	}

	struct reader reader = reader_open(fixture.model);
	const struct http_field leaf = { "id", "0002c90300000200" };
	json_t *page =
		status_device(&reader, &(struct http_request){ .query = &leaf, .query_count = 1 });

	assert_true(json_is_array(json_object_get(page, "alarms")));
	json_decref(page);
	reader_close(&reader);
	munmap(alarms, size);
}

/* Alarms on the link between the switches, all but their ids alike. The caller frees them. */
static struct alarm *many_alarms(size_t count)
{
	struct alarm *alarms = calloc(count, sizeof(*alarms));

	for (size_t i = 0; i < count; i++) {
		alarms[i] = alarm_at(SWITCH_LINK, ALARM_LINK_DEGRADED);
		alarms[i].id = 1 + i;
	}
	return alarms;
}

TEST(a_large_expansion_needs_a_worker_and_announces_its_memory)
{
	const struct http_field expand = { "$expand", "." };
	struct allowance allowance = { budget_new(), .user = "tester" };
	struct http_request request = { "GET", FABRIC "/Switches",     &expand,
					1,     .role = ROLE_READ_ONLY, .allowance = &allowance };
	struct http_reply reply = { 0 };
	struct alarm *alarms = many_alarms(600);

	activate(alarms, 600);
	redfish_handle(service, &request, &reply);
	assert_int_equal(allowance.state, ALLOWANCE_NEEDS_WORKER);
	assert_null(reply.body);
	http_reply_release(&reply);

	allowance_begin(&allowance, true);
	redfish_handle(service, &request, &reply);
	assert_int_equal(reply.status, 200);
	assert_in_range(allowance.held, reply.length, reply.length * 5 / 4);

	/* Written piece by piece, the text is still the one that jansson writes. */
	body = json_loadb(reply.body, reply.length, 0, NULL);

	char *text = json_dumps(body, JSON_INDENT(2) | JSON_REAL_PRECISION(15));

	assert_int_equal(json_array_size(member("Members/1/Status/Conditions")), 600);
	assert_int_equal(strlen(text) + 1, reply.length);
	assert_memory_equal(text, reply.body, reply.length - 1);
	free(text);
	http_reply_release(&reply);
	allowance_end(&allowance);
	budget_free(allowance.budget);
	free(alarms);
}

static unsigned begin_scrape(struct http_reply *reply)
{
	metrics_answer(fixture.model, &(struct http_request){ .method = "GET" }, reply);
	return reply->status;
}

TEST(unread_scrapes_keep_only_a_few_sweeps)
{
	const size_t count = 8192;
	struct alarm *alarms = many_alarms(count);
	struct http_reply replies[3][2] = { 0 };

	for (size_t sweep = 0; sweep < 3; sweep++) {
		activate(alarms, count);
		assert_int_equal(begin_scrape(&replies[sweep][0]), sweep < 2 ? 200 : 503);
		if (sweep == 2) {
			http_reply_release(&replies[0][0]);
			http_reply_release(&replies[0][1]);
		}
		assert_int_equal(begin_scrape(&replies[sweep][1]), 200);
	}
	for (size_t i = 0; i < 6; i++)
		http_reply_release(&replies[i / 2][i % 2]);
	free(alarms);
}

TEST(a_fabric_lists_only_its_worst_conditions)
{
	static struct alarm alarms[MAX_SOURCE_CONDITIONS + 1];

	for (size_t i = 0; i < ARRAY_SIZE(alarms); i++) {
		alarms[i] = alarm_at(HOST_LINK, ALARM_LINK_ERRORS);
		alarms[i].id = 1 + i;
	}
	alarms[0].silenced = true;
	alarms[0].severity = alarms[MAX_SOURCE_CONDITIONS].severity = HEALTH_CRITICAL;
	activate(alarms, ARRAY_SIZE(alarms));
	assert_int_equal(get(FABRIC), 200);
	assert_int_equal(json_array_size(member("Status/Conditions")), MAX_SOURCE_CONDITIONS);
	assert_int_equal(json_integer_value(member("Oem/Ibmond/AlarmCount")), ARRAY_SIZE(alarms));
	assert_text_member("Status/Conditions/0/Oem/Ibmond/AlarmId", "0000000000000065");
	assert_text_member("Status/Conditions/1/Oem/Ibmond/AlarmId", "0000000000000002");
	assert_int_equal(get(LEAF), 200);
	assert_true(json_is_true(member("Status/Conditions/100/Oem/Ibmond/Silenced")));
}

TEST(a_request_reaches_the_source)
{
	unsigned source = fixture.reader.snapshot->fabrics[0]->source;
	struct operator_request *requests;

	assert_int_equal(post(ACTIONS_URI "/Ibmond.Forget", "{\"Device\": \"cn01\"}"), 409);
	assert_int_equal(post(ACTIONS_URI "/Ibmond.Accept", "{\"Device\": \"CN01\", \"Port\": 1}"),
			 204);
	assert_int_equal(control_take_requests(model_control(fixture.model), source, &requests), 1);
	assert_int_equal(requests[0].kind, REQUEST_ACCEPT);
	assert_int_equal(requests[0].guid, CN01_GUID);
	assert_int_equal(requests[0].port, 1);
	free(requests);
}

TEST(silences_are_bounded)
{
	static const char silence[] = "{\"Devices\": \"*\", \"Duration\": \"PT1H\"}";

	for (size_t i = 0; i < MAX_SILENCES; i++)
		assert_int_equal(post(ACTIONS_URI "/Ibmond.Silence", silence), 200);
	assert_int_equal(post(ACTIONS_URI "/Ibmond.Silence", silence), 409);
	assert_text_member("error/code", "Base.1.22.CreateLimitReachedForResource");
}

TEST(durations_are_those_of_redfish)
{
	static const char *const bad[] = { "",       "P",     "PT",    "P1DT",         "2H",
					   "PT2",    "P1M",   "P1Y",   "PT-1H",        "PT1M1H",
					   "PT1.5H", "PT1.S", "PT1H ", "PT9999999999H" };
	msec_t duration;

	assert_true(parse_duration("P1DT2H30M4.2509S", &duration));
	assert_int_equal(duration, DAYS(1) + HOURS(2) + MINUTES(30) + 4250);
	assert_true(parse_duration("PT90M", &duration));
	assert_int_equal(duration, MINUTES(90));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		if (parse_duration(bad[i], &duration))
			fail_msg("\"%s\" was accepted", bad[i]);
}

#define WITH_SERVICE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SERVICE(every_event_of_every_kind_has_an_entry),
		WITH_SERVICE(a_standard_message_is_used_only_where_it_is_true),
		WITH_SERVICE(an_entry_outlives_its_subject),
		WITH_SERVICE(the_log_is_paged_and_wraps),
		WITH_SERVICE(an_alarm_is_a_condition_of_what_it_concerns_and_nothing_else),
		WITH_SERVICE(describing_a_device_reads_no_alarm_of_another),
		WITH_SERVICE(a_large_expansion_needs_a_worker_and_announces_its_memory),
		WITH_SERVICE(unread_scrapes_keep_only_a_few_sweeps),
		WITH_SERVICE(a_fabric_lists_only_its_worst_conditions),
		WITH_SERVICE(a_request_reaches_the_source),
		WITH_SERVICE(silences_are_bounded),
		cmocka_unit_test(durations_are_those_of_redfish),
	};

	log_set_level(LOG_WARNING);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
