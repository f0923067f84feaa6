/* Each cable is pulled before each MAD of a sweep in turn, for good or for a moment. The alarms
 * must be those of a cable that is pulled between sweeps, and must never blame a key or a GUID. The
 * links run at FDR10, which takes one more MAD to tell from QDR.
 *
 *     local -- leaf1 == spine -- leaf2 -- cn2
 *              |   |             |
 *            cn1   +---- cn3 ----+
 */
#include "tests/unit/unit.h"

#include <infiniband/mad.h>

#include "collectors/fabric/fabric.h"
#include "model/commit.h"
#include "tests/unit/pretend_channel.h"
#include "tests/unit/still_clock.h"
#include "util/shared.h"
#include "util/text.h"

#define INTERVAL SECONDS(10)
#define TIMEOUT 200
#define FOR_GOOD DAYS(1)
#define SWITCH_PORTS 5
#define HOP_COUNT 7 /* offsets in a directed SMP */
#define DATA 64
#define PATH 128
#define SUMMARY_SIZE 2048

enum id {
	LOCAL = 1,
	LEAF1,
	SPINE,
	LEAF2,
	CN1,
	CN2,
	CN3,
	ID_LIMIT
};

static const struct end {
	enum id id;
	uint8_t port;
} cables[][2] = {
	{ { LOCAL, 1 }, { LEAF1, 1 } }, { { LEAF1, 2 }, { SPINE, 1 } },
	{ { LEAF1, 3 }, { SPINE, 2 } }, { { SPINE, 3 }, { LEAF2, 1 } },
	{ { LEAF1, 4 }, { CN1, 1 } },   { { LEAF2, 2 }, { CN2, 1 } },
	{ { LEAF2, 3 }, { CN3, 1 } },   { { LEAF1, 5 }, { CN3, 2 } },
};

/* What the collector knows when the cable is pulled. */
enum occasion {
	STEADY,
	REREADING, /* it checks every name and neighbour, as once in each discovery_interval */
	RELOADED,  /* it is new, and only the ledger knows the subnet */
};

static struct trial {
	enum occasion occasion;
	size_t cable;
	unsigned mads_to_pull; /* counts down; 0 when no pull is due */
	msec_t duration, back_at;
	enum id mute;             /* answers nothing, as with a wrong M_Key */
	bool ignores_fdr10_query; /* every device */
	struct fabric_settings settings;
	struct ledger *ledger;
	struct collector *collector;
	char alarms[SUMMARY_SIZE]; /* the texts of the active alarms */
	char raised[SUMMARY_SIZE]; /* and of all that have been raised */
} trial;

static stop_flag stop;

static struct pretend_end peer_of(uint32_t id, unsigned port)
{
	for (size_t c = 0; c < ARRAY_SIZE(cables); c++) {
		for (int e = 0; e < 2; e++) {
			struct end far = cables[c][!e];

			if (cables[c][e].id != id || cables[c][e].port != port ||
			    (c == trial.cable && now < trial.back_at))
				continue;
			if (far.id >= LEAF1 && far.id <= LEAF2)
				return (struct pretend_end){ far.id, CHIP_SWITCH, SWITCH_PORTS,
							     far.port };
			return (struct pretend_end){ far.id, CHIP_ADAPTER, far.id == CN3 ? 2 : 1,
						     far.port };
		}
	}
	return (struct pretend_end){ 0 };
}

static void meddle(const struct mad_query *query, const uint8_t *request,
		   struct pretend_answer *answer)
{
	uint32_t id = LOCAL;

	now++;
	if (query->class == CLASS_DIRECTED) {
		for (unsigned hop = 1; hop <= request[HOP_COUNT]; hop++)
			id = peer_of(id, request[PATH + hop]).id;
		answer->copies &= id != trial.mute;
		if (query->attribute == ATTR_MLNX_PORT_INFO) {
			mad_set_field(answer->mad + DATA, 0, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F,
				      1);
			answer->copies &= !trial.ignores_fdr10_query;
		}
	} else if (query->address->lid >= SPINE && query->address->lid != CN1) {
		/* Routes by LID use the first cable to the spine, and take time to be mended. */
		answer->copies &= trial.cable != 1 || now >= trial.back_at ||
				  now >= trial.back_at - trial.duration + INTERVAL / 2 ||
				  trial.occasion == RELOADED;
	}
	if (trial.mads_to_pull && !--trial.mads_to_pull)
		trial.back_at = now + trial.duration;
}

static void add_text(char *summary, const struct alarm *alarm)
{
	text_format(summary, SUMMARY_SIZE, "%s[%s: %s] ", summary, alarm_descs[alarm->kind].name,
		    alarm->text);
}

static void sweep(void)
{
	msec_t next = now + INTERVAL;
	size_t count;

	trial.collector->sweep(trial.collector, false);

	const struct view *view = ledger_commit(trial.ledger, NULL, clock_now());
	const struct event *events = ledger_events(trial.ledger, &count);

	trial.alarms[0] = '\0';
	for (size_t i = 0; i < view->alarm_count; i++)
		add_text(trial.alarms, &view->alarms[i]);
	for (size_t i = 0; i < count; i++)
		if (events[i].kind == EVENT_RAISED)
			add_text(trial.raised, &events[i].alarm);
	shared_unref(view);
	trial.collector->work_until(trial.collector, clock_now() + INTERVAL / 2);
	now = now > next ? now : next;
}

static void new_collector(void)
{
	if (trial.collector)
		trial.collector->destroy(trial.collector);
	trial.collector = fabric_collector_new(&trial.settings, trial.ledger, &stop);
}

static void begin(enum occasion occasion)
{
	static const struct alarm_override no_manager = { .kinds = "no_master_sm",
							  .policy.severity = SEVERITY_OFF };

	pretend_subnet = (struct pretend_subnet){ peer_of, meddle, pass_time };
	now = 0;
	trial = (struct trial){
		.occasion = occasion,
		.settings = { .engine = { 4, 64, 2, .retries = 1, .timeout = TIMEOUT },
			      .interval = INTERVAL,
			      .uncabled_interval = INTERVAL,
			      .detail_interval = DAYS(1),
			      .discovery_interval = occasion == REREADING ? INTERVAL : DAYS(1) },
		.ledger = ledger_new(SOURCE_FABRIC, "IB", 1),
	};
	ledger_configure(
		trial.ledger,
		&(struct ledger_settings){ .interval = INTERVAL, .overrides = { &no_manager, 1 } });
	new_collector();
	sweep();
	sweep();
	assert_string_equal(trial.raised, "");
	if (occasion == RELOADED)
		new_collector();
}

static void end(void)
{
	trial.collector->destroy(trial.collector);
	ledger_free(trial.ledger);
}

/* Pulls the cable after that many MADs, or with 0 before the sweep. False if there are fewer. */
static bool pull(enum occasion occasion, size_t cable, unsigned mads, msec_t duration)
{
	begin(occasion);
	trial.cable = cable;
	trial.duration = duration;
	trial.mads_to_pull = mads;
	trial.back_at = mads ? 0 : now + duration;
	sweep();
	trial.mads_to_pull = 0;
	for (int more = 0; more < 4; more++)
		sweep();
	end();
	return trial.back_at;
}

static void fail_trial(enum occasion occasion, unsigned mads)
{
	fail_msg("Occasion %d, cable %zu, out for %" PRId64 " ms after %u MADs, raised:\n%s\n"
		 "and left:\n%s",
		 occasion, trial.cable, trial.duration, mads, trial.raised, trial.alarms);
}

TEST(a_cable_is_pulled)
{
	for (enum occasion occasion = STEADY; occasion <= RELOADED; occasion++) {
		for (size_t cable = 0; cable < ARRAY_SIZE(cables); cable++) {
			char expected[SUMMARY_SIZE];
			unsigned mads = 1;

			pull(occasion, cable, 0, FOR_GOOD);
			text_copy(expected, sizeof(expected), trial.raised);
			assert_contains(expected, " is down");
			assert_null(strstr(expected, "Key"));
			for (; pull(occasion, cable, mads, FOR_GOOD); mads++)
				if (strcmp(trial.raised, expected) ||
				    strcmp(trial.alarms, expected))
					fail_trial(occasion, mads);
			assert_true(mads > ARRAY_SIZE(cables));
		}
	}
}

/* The outage lasts from a few lost packets to several timeouts, so that the link comes back at each
 * step of the recovery. */
static msec_t drop_duration(unsigned mads)
{
	static const msec_t durations[] = { 20, 490, 800, 1600 };

	return durations[mads % ARRAY_SIZE(durations)];
}

TEST(a_link_drops_and_is_back)
{
	for (enum occasion occasion = STEADY; occasion <= RELOADED; occasion++)
		for (size_t cable = 0; cable < ARRAY_SIZE(cables); cable++)
			for (unsigned mads = 1; pull(occasion, cable, mads, drop_duration(mads));
			     mads++)
				if (strstr(trial.raised, "Key") || strstr(trial.raised, "GUID") ||
				    strstr(trial.raised, "degraded") || trial.alarms[0])
					fail_trial(occasion, mads);
}

TEST(a_device_that_does_not_answer_over_a_sound_link_is_still_blamed)
{
	for (enum occasion occasion = REREADING; occasion <= RELOADED; occasion++) {
		for (enum id id = LEAF1; id < ID_LIMIT; id++) {
			begin(occasion);
			trial.mute = id;
			sweep();
			sweep();
			assert_contains(trial.alarms, "a wrong or missing M_Key");
			assert_string_equal(trial.raised, trial.alarms);
			end();
		}
	}
}

TEST(a_device_that_ignores_the_fdr10_query_is_not_asked_for_ever)
{
	begin(RELOADED);
	trial.ignores_fdr10_query = true;
	sweep();
	assert_contains(trial.alarms, "runs at 4X QDR");
	assert_null(strstr(trial.raised, "Key"));

	uint64_t timeouts = ledger_stats(trial.ledger)->mad_timeouts;

	sweep();
	assert_int_equal(ledger_stats(trial.ledger)->mad_timeouts, timeouts);
	end();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cable_is_pulled),
		cmocka_unit_test(a_link_drops_and_is_back),
		cmocka_unit_test(a_device_that_does_not_answer_over_a_sound_link_is_still_blamed),
		cmocka_unit_test(a_device_that_ignores_the_fdr10_query_is_not_asked_for_ever),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
