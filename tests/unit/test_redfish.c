#include "tests/unit/unit.h"

#include "redfish/collection.h"
#include "redfish/service.h"
#include "tests/unit/fixture.h"

#define FABRIC "/redfish/v1/Fabrics/IB"
#define LEAF FABRIC "/Switches/0002c90300000200"
#define CARD "/redfish/v1/Chassis/0002c90300000310"

static struct fixture fixture;
static struct redfish_service *service;
static json_t *body; /* of the last reply */

/* The service reads the real clock, so the fixture's is moved to it. */
static int set_up(void **state UNUSED)
{
	fixture_start(&fixture);
	fixture.now = clock_now();
	fixture_sweep(&fixture, NULL);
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

	request.method = "GET";
	request.role = ROLE_READ_ONLY;
	redfish_handle(service, &request, &reply);

	unsigned status = reply.status;

	json_decref(body);
	body = json_loadb(reply.body, reply.length, 0, NULL);
	assert_non_null(body);
	http_reply_release(&reply);
	return status;
}

static unsigned get(const char *path)
{
	return ask((struct http_request){ .path = path });
}

/* The member of the last reply at a path such as "Status/Health", or NULL. */
static json_t *member(const char *path)
{
	json_t *value = body;

	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		value = json_object_getn(value, path, length);
	}
	return value;
}

#define assert_null_member(path) assert_true(json_is_null(member(path)))
#define assert_text_member(path, text) assert_string_equal(json_string_value(member(path)), text)

static void count(enum counter counter, uint64_t raw, bool wide)
{
	struct counter_sample sample = { COUNTER_BIT(counter),
					 wide ? COUNTER_BIT(counter) : 0,
					 { 0 } };

	sample.raw[counter] = raw;
	fixture_sweep(&fixture, NULL);
	ledger_port_counters(ledger_port(fixture.leaf, 1), COUNTERS_MAIN, &sample,
			     fixture_stamp(&fixture));
	fixture_commit(&fixture);
	assert_int_equal(get(LEAF "/Ports/1/Metrics"), 200);
}

TEST(an_id_has_one_spelling)
{
	static const char *const found[] = {
		LEAF "/Ports/4/",
		FABRIC "/Endpoints/0002c90300000310-1",
		CARD "/NetworkAdapters/0002c90300000310/Ports/1/Metrics",
	};
	static const char *const missing[] = {
		"/",
		"/redfish/v1//",
		"/redfish/v1/Fabric",
		"/redfish/v1/Fabrics/I",
		"/redfish/v1/Fabrics/IBX",
		"/redfish/v1/Fabrics/{fabric}",
		"/redfish/v1/Chassis/0002c90300000200/NetworkAdapters",
		FABRIC "/Switches/2c90300000200",
		FABRIC "/Switches/0002C90300000200",
		FABRIC "/Switches/0002c903000002000",
		FABRIC "/Switches/0002c90300000310",
		FABRIC "/Endpoints/0002c90300000310",
		FABRIC "/Endpoints/0002c90300000310-",
		FABRIC "/Endpoints/0002c90300000310-11",
		FABRIC "/Endpoints/0002c90300000200-1",
		LEAF "/Ports/0",
		LEAF "/Ports/01",
		LEAF "/Ports/5",
		LEAF "/Ports/4294967297",
		LEAF "/Ports//Metrics",
		LEAF "/Ports/1/Metrics/x",
		CARD "/NetworkAdapters/0002c90300000320",
		CARD "/NetworkAdapters/0002c90300000310/Metrics",
		LEAF LEAF LEAF LEAF LEAF,
	};

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		assert_int_equal(get(found[i]), 200);
	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		if (get(missing[i]) != 404)
			fail_msg("%s was found", missing[i]);
}

TEST(a_large_total_does_not_turn_negative)
{
	count(COUNTER_TX_PACKETS, INT64_MAX, true);
	assert_int_equal(json_integer_value(member("Networking/TXFrames")), INT64_MAX);
	count(COUNTER_TX_PACKETS, (uint64_t)INT64_MAX + 1, true);
	assert_true(json_real_value(member("Networking/TXFrames")) >= 0x1p63);
}

TEST(zero_is_served_and_unknown_is_null)
{
	assert_int_equal(get(LEAF "/Ports/1/Metrics"), 200);
	assert_null_member("Oem/Ibmond/SaturatedCounters");
	assert_null_member("Oem/Ibmond/ReadingTime");
	count(COUNTER_TX_OCTETS, 0, true);
	assert_true(json_is_integer(member("TXBytes")));
	assert_null_member("RXBytes");
	assert_null_member("Oem/Ibmond/SymbolErrors");
	assert_null_member("Oem/Ibmond/TXRate/BitsPerSecond");

	/* 25 Gb/s for 10 s, on a link of 100 Gb/s. */
	count(COUNTER_TX_OCTETS, 7812500000, true);
	assert_float_equal(json_real_value(member("Oem/Ibmond/TXRate/UtilizationPercent")), 25, 0);
	assert_null_member("Oem/Ibmond/TXRate/FramesPerSecond");
}

TEST(saturation_is_flagged)
{
	count(COUNTER_SYMBOL_ERRORS, 0xffff, false);

	json_t *saturated = member("Oem/Ibmond/SaturatedCounters");

	assert_int_equal(json_array_size(saturated), 1);
	assert_string_equal(json_string_value(json_array_get(saturated, 0)), "SymbolErrors");
}

TEST(nothing_stale_is_served)
{
	assert_int_equal(get(LEAF "/Ports/1"), 200);
	assert_text_member("Status/Health", "OK");
	fixture.now = clock_now() - MINUTES(10);
	count(COUNTER_TX_OCTETS, 5, true);
	assert_null_member("TXBytes");
	assert_true(json_is_string(member("Oem/Ibmond/ReadingTime")));

	static const char *const resources[] = { FABRIC, LEAF, CARD,
						 FABRIC "/Endpoints/0002c90300000310-1",
						 LEAF "/Ports/1" };

	for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
		assert_int_equal(get(resources[i]), 200);
		assert_null_member("Status/State");
		assert_null_member("Status/Health");
		assert_null(member("Links/ConnectedPorts"));
	}
	assert_null(member("LinkStatus"));
	assert_null_member("CurrentSpeedGbps");
}

TEST(link_states_have_their_redfish_names)
{
	static const struct {
		struct link link;
		const char *status, *enabled, *state;
	} cases[] = {
		{ { .state = PORT_STATE_DOWN, PHYS_DISABLED }, "LinkDown", "Disabled", "Disabled" },
		{ { .state = PORT_STATE_DOWN, PHYS_POLLING },
		  "NoLink",
		  "Enabled",
		  "StandbyOffline" },
		{ { .state = PORT_STATE_INIT, PHYS_LINK_UP }, "Starting", "Enabled", "Starting" },
		{ { .state = PORT_STATE_ACTIVE, PHYS_LINK_UP }, "LinkUp", "Enabled", "Enabled" },
		{ { .state = PORT_STATE_DOWN, PHYS_TRAINING },
		  "Training",
		  "Enabled",
		  "UnavailableOffline" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		fixture_sweep(&fixture, NULL);
		ledger_port_link(ledger_port(fixture.leaf, 3), &cases[i].link,
				 fixture_stamp(&fixture));
		fixture_commit(&fixture);
		assert_int_equal(get(LEAF "/Ports/3"), 200);
		assert_text_member("LinkStatus", cases[i].status);
		assert_text_member("LinkState", cases[i].enabled);
		assert_text_member("Status/State", cases[i].state);
	}
}

static size_t get_page(const char *skip, const char *top)
{
	struct http_field query[] = { { "ignored", NULL }, { "$skip", skip }, { "$top", top } };

	assert_int_equal(ask((struct http_request){ .path = FABRIC "/Switches",
						    .query = query,
						    .query_count = top ? 3 : 2 }),
			 200);
	assert_int_equal(json_integer_value(member("Members@odata.count")), 2002);
	return json_array_size(member("Members"));
}

TEST(a_large_collection_is_paged)
{
	for (uint64_t guid = 1; guid <= 2000; guid++)
		ledger_chip_seen(
			ledger_chip(fixture.ledger,
				    &(struct chip_identity){ .guid = guid, .kind = CHIP_SWITCH }),
			fixture.now);
	fixture_sweep(&fixture, NULL);
	fixture_commit(&fixture);

	assert_int_equal(get_page("0", NULL), PAGE_MEMBERS);
	assert_text_member("Members@odata.nextLink", FABRIC "/Switches?$skip=1000");
	assert_int_equal(get_page("1000", "1001"), PAGE_MEMBERS);
	assert_text_member("Members@odata.nextLink", FABRIC "/Switches?$skip=2000&$top=1");
	assert_int_equal(get_page("2001", NULL), 1);
	assert_null(member("Members@odata.nextLink"));
	assert_string_equal(json_string_value(json_object_get(json_array_get(member("Members"), 0),
							      "@odata.id")),
			    LEAF);
	assert_int_equal(get_page("0", "5"), 5);
	assert_null(member("Members@odata.nextLink"));
	assert_int_equal(get_page("18446744073709551615", NULL), 0);
	assert_null(member("Members@odata.nextLink"));
}

TEST(json_must_be_acceptable)
{
	static const struct {
		const char *accept;
		unsigned status;
	} cases[] = {
		{ "application/json;charset=utf-8", 200 },
		{ "Application/*", 200 },
		{ "text/html, */* ; q=0.8", 200 },
		{ "application/jsonp", 406 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct http_field header = { "accept", cases[i].accept };

		assert_int_equal(ask((struct http_request){
					 .path = FABRIC, .headers = &header, .header_count = 1 }),
				 cases[i].status);
	}
}

#define WITH_SERVICE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SERVICE(an_id_has_one_spelling),
		WITH_SERVICE(a_large_total_does_not_turn_negative),
		WITH_SERVICE(zero_is_served_and_unknown_is_null),
		WITH_SERVICE(saturation_is_flagged),
		WITH_SERVICE(nothing_stale_is_served),
		WITH_SERVICE(link_states_have_their_redfish_names),
		WITH_SERVICE(a_large_collection_is_paged),
		WITH_SERVICE(json_must_be_acceptable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
