/* Mass failures on a fat tree of 8,192 ports, with the default interval, windows and retries. The
 * clock moves only while ibmond waits for a reply, so every duration is a count of timeouts. */
#include "tests/unit/unit.h"

#include <infiniband/mad.h>

#include "collectors/fabric/fabric.h"
#include "model/assemble/assemble.h"
#include "model/commit.h"
#include "model/model.h"
#include "tests/unit/pretend_channel.h"
#include "tests/unit/still_clock.h"
#include "util/shared.h"
#include "util/text.h"

#define INTERVAL SECONDS(10)
#define TIMEOUT 200
#define UNREPORTED_GRACE                                                                           \
	50 /* the engine waits this much longer for a channel that reports none                    \
	    */
#define SMP_WINDOW 4
#define GMP_WINDOW 64
#define HOP_COUNT 7 /* offsets in a directed SMP */
#define DATA 64
#define PATH 128

/* The ids of hosts begin at 1, with the local one. Each leaf has its hosts on its first ports. */
enum {
	SPINES = 32,
	LEAVES = 64,
	HOSTS_PER_LEAF = 32,
	HOSTS = LEAVES * HOSTS_PER_LEAF,
	FIRST_LEAF = HOSTS + 1,
	FIRST_SPINE = FIRST_LEAF + LEAVES,
	ID_LIMIT = FIRST_SPINE + SPINES,
	SWITCH_PORTS = 64,
};

enum state {
	HEALTHY,
	OFF,
	HUNG, /* its links stay up, and a switch goes on forwarding */
	IGNORES_COUNTER_QUERIES,
	STARTING, /* a host whose link is in Init, with no LID and the factory's description */
};

static struct site {
	enum state states[ID_LIMIT];
	bool is_rerouted;        /* no route by LID goes through a spine that is off */
	unsigned mads_to_outage; /* counts down; then half the switches take outage_state */
	enum state outage_state;
	unsigned one_lost_in; /* so many MADs; or 0 */
	unsigned mads, assemblies;
	struct fabric_settings settings;
	struct ledger *ledger;
	struct collector *collector;
	struct model *model;
} site;

static stop_flag stop;

static struct pretend_end cabled_to(uint32_t id, unsigned port)
{
	if (id >= FIRST_SPINE)
		return (struct pretend_end){ FIRST_LEAF + port - 1, CHIP_SWITCH, SWITCH_PORTS,
					     HOSTS_PER_LEAF + 1 + id - FIRST_SPINE };
	if (id < FIRST_LEAF)
		return (struct pretend_end){ FIRST_LEAF + (id - 1) / HOSTS_PER_LEAF, CHIP_SWITCH,
					     SWITCH_PORTS, (id - 1) % HOSTS_PER_LEAF + 1 };
	if (port > HOSTS_PER_LEAF)
		return (struct pretend_end){ FIRST_SPINE + port - HOSTS_PER_LEAF - 1, CHIP_SWITCH,
					     SWITCH_PORTS, id - FIRST_LEAF + 1 };
	return (struct pretend_end){ (id - FIRST_LEAF) * HOSTS_PER_LEAF + port, CHIP_ADAPTER, 1,
				     1 };
}

static struct pretend_end peer_of(uint32_t id, unsigned port)
{
	struct pretend_end far = id ? cabled_to(id, port) : (struct pretend_end){ 0 };

	return site.states[id] == OFF || site.states[far.id] == OFF ? (struct pretend_end){ 0 }
								    : far;
}

/* Every other leaf, but not the local host's, and every other spine. */
static void set_half_the_switches(enum state state)
{
	for (uint32_t id = FIRST_LEAF + 1; id < FIRST_SPINE; id += 2)
		site.states[id] = state;
	for (uint32_t id = FIRST_SPINE; id < ID_LIMIT; id += 2)
		site.states[id] = state;
}

static bool lid_is_routed(uint32_t id)
{
	return (id >= FIRST_LEAF || peer_of(id, 1).id) &&
	       (site.is_rerouted || id <= HOSTS_PER_LEAF ||
		site.states[FIRST_SPINE + id % SPINES] != OFF);
}

static void alter_reply(uint32_t id, const struct mad_query *query, uint8_t *data)
{
	bool is_starting = site.states[id] == STARTING;

	if (query->attribute == ATTR_NODE_DESCRIPTION)
		text_format((char *)data, DESCRIPTION_SIZE - 1,
			    is_starting ? "MT4123 ConnectX6" : "node%u mlx5_0", id);
	if (query->attribute != ATTR_PORT_INFO || !query->modifier)
		return;
	if (is_starting)
		mad_set_field(data, 0, IB_PORT_LID_F, 0);
	if (is_starting || site.states[peer_of(id, query->modifier).id] == STARTING)
		mad_set_field(data, 0, IB_PORT_STATE_F, PORT_STATE_INIT);
}

static void meddle(const struct mad_query *query, const uint8_t *request,
		   struct pretend_answer *answer)
{
	uint32_t id = 1;

	site.mads++;
	if (query->class == CLASS_DIRECTED) {
		for (unsigned hop = 1; hop <= request[HOP_COUNT]; hop++)
			id = peer_of(id, request[PATH + hop]).id;
		answer->copies &= site.states[id] != HUNG;
		alter_reply(id, query, answer->mad + DATA);
	} else {
		id = query->address->lid;
		answer->copies &= site.states[id] == HEALTHY && lid_is_routed(id);
	}
	/* Scattered, so that a retry is as likely to be lost as a first attempt. */
	if (site.one_lost_in && (site.mads * 0x9e3779b97f4a7c15 >> 40) % site.one_lost_in == 0)
		answer->copies = 0;
	if (site.mads_to_outage && !--site.mads_to_outage)
		set_half_the_switches(site.outage_state);
}

/* One turn of a source's thread. Returns how long the sweep took. */
static msec_t sweep(void)
{
	msec_t start = now;

	site.collector->sweep(site.collector, false);

	msec_t duration = now - start;
	msec_t next = duration < INTERVAL * 9 / 10 ? start + INTERVAL : now + INTERVAL / 10;

	const struct view *view = ledger_commit(site.ledger, NULL, clock_now());

	model_publish(site.model, view);
	shared_unref(view);
	site.collector->work_until(site.collector, clock_now() + next - now);
	now = now > next ? now : next;
	return duration;
}

static int begin(void **state UNUSED)
{
	pretend_subnet = (struct pretend_subnet){ peer_of, meddle, pass_time };
	site = (struct site){
		.settings = { .engine = { SMP_WINDOW, GMP_WINDOW, 2, .retries = 3,
					  .timeout = TIMEOUT - UNREPORTED_GRACE },
			      .interval = INTERVAL,
			      .uncabled_interval = INTERVAL,
			      .detail_interval = DAYS(1),
			      .discovery_interval = MINUTES(5) },
		.ledger = ledger_new(SOURCE_FABRIC, "IB", 1),
		.model = model_new(clock_now()),
	};
	ledger_configure(site.ledger, &(struct ledger_settings){ .interval = INTERVAL });
	site.collector = fabric_collector_new(&site.settings, site.ledger, &stop);
	sweep();
	return 0;
}

static int end(void **state UNUSED)
{
	site.collector->destroy(site.collector);
	ledger_free(site.ledger);
	model_free(site.model);
	return 0;
}

struct census {
	unsigned lost, without_counters, counted;
};

static struct census take_census(void)
{
	struct census census = { 0 };

	for (size_t i = 0; i < site.ledger->chip_count; i++) {
		const struct chip_record *chip = site.ledger->chips[i];

		census.lost += chip->status.lost_at != 0;
		census.without_counters += chip->counters_unresponsive;
		census.counted +=
			chip_record_port(chip, 1)->counted_in == site.ledger->stats.sweeps;
	}
	return census;
}

static void sweep_in_time(int count)
{
	while (count--) {
		msec_t duration = sweep();

		assert_in_range(duration, 0, INTERVAL * 9 / 10);
	}
}

#define DEVICES (HOSTS + LEAVES + SPINES)

static void lose_half_the_switches(enum state state, unsigned after_mads)
{
	site.outage_state = state;
	site.mads_to_outage = after_mads;
	site.is_rerouted = false;
	sweep_in_time(1);
	assert_int_equal(take_census().lost, DEVICES / 2);

	site.is_rerouted = true;
	sweep_in_time(2);
	assert_int_equal(take_census().counted, DEVICES / 2);
	assert_int_equal(take_census().without_counters, 0);

	set_half_the_switches(HEALTHY);
	sweep_in_time(2);
	assert_int_equal(take_census().counted, DEVICES);
}

TEST(half_the_switches_are_switched_off)
{
	lose_half_the_switches(OFF, 1);
}

TEST(half_the_switches_are_switched_off_during_a_walk)
{
	lose_half_the_switches(OFF, 2000);
}

TEST(half_the_switches_hang)
{
	lose_half_the_switches(HUNG, 1);
}

TEST(half_the_switches_hang_during_a_walk)
{
	lose_half_the_switches(HUNG, 2000);
}

TEST(every_counter_agent_stops_answering)
{
	for (uint32_t id = 1; id < ID_LIMIT; id++)
		site.states[id] = IGNORES_COUNTER_QUERIES;
	sweep_in_time(3);
	assert_in_range(take_census().without_counters, DEVICES / 2, DEVICES);
	sweep_in_time(1);
	assert_int_equal(take_census().without_counters, DEVICES);
	assert_int_equal(take_census().lost, 0);
}

TEST(hosts_hang_with_their_links_up)
{
	const unsigned hung = 199;

	for (uint32_t n = 1; n <= hung; n++)
		site.states[n * 10] = HUNG;
	sweep_in_time(4);
	assert_int_equal(take_census().lost, hung);
	assert_int_equal(take_census().counted, DEVICES - hung);
	assert_int_equal(take_census().without_counters, 0);
}

TEST(lost_mads_are_still_retried_in_an_outage)
{
	site.one_lost_in = 20;
	set_half_the_switches(HUNG);
	sweep();
	assert_int_equal(take_census().lost, DEVICES / 2);
}

/* In each round one host in a hundred goes down, another starts, and a third is up again. */
static void reboot_hosts(unsigned round)
{
	static const enum state stages[] = { OFF, STARTING, HEALTHY };

	for (unsigned stage = 0; stage < ARRAY_SIZE(stages) && stage <= round; stage++)
		for (uint32_t id = 2 + round - stage; id <= HOSTS; id += 100)
			site.states[id] = stages[stage];
}

/* The linker puts this in place of hardware_assemble(); see unit.mk. */
__typeof__(hardware_assemble) __wrap_hardware_assemble, __real_hardware_assemble;

struct hardware *__wrap_hardware_assemble(struct ledger *ledger, const struct chassis *chassis,
					  const struct chassis_record *record)
{
	site.assemblies++;
	return __real_hardware_assemble(ledger, chassis, record);
}

static void give_fan(struct chip_record *chip)
{
	struct equipment *equipment = equipment_new();
	struct part *fan = equipment_part(equipment, PART_FAN, 1);
	struct sensor *speed = equipment_add_sensor(equipment, SENSOR_FAN, "fan 1");

	equipment->stamp = (struct stamp){ clock_now(), DAYS(1) };
	fan->state = PART_WORKING;
	speed->part_ref = fan->ref;
	speed->value = 9000;
	ledger_chip_equipment(chip, equipment);
	shared_unref(equipment);
}

TEST(rebooting_hosts_cost_only_their_own_work)
{
	const unsigned rebooting = 3 * (HOSTS / 100 + 1);
	struct chip_record *leaf = map_get(&site.ledger->chips_by_guid, FIRST_LEAF << 8);

	give_fan(leaf);
	/* Until the detail counters have been read. */
	for (int i = 0; i < 9; i++)
		sweep();
	site.mads = 0;
	sweep();

	unsigned steady_mads = site.mads;

	for (unsigned round = 0; round < 4; round++) {
		reboot_hosts(round);
		site.mads = site.assemblies = 0;
		sweep();
		assert_in_range(site.assemblies, 1, rebooting);
		assert_in_range(site.mads, 0, steady_mads + 8 * rebooting);
	}

	const struct hardware *hardware =
		ledger_chassis_record(site.ledger, FIRST_LEAF << 8)->hardware;

	assert_ptr_equal(hardware->sensors[0].chip, leaf->topo);
	assert_ptr_equal(hardware->sensors[0].part, hardware->parts);
	assert_ptr_equal(hardware->parts[0].speed, hardware->sensors);
}

#define ON_A_FAT_TREE(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_FAT_TREE(half_the_switches_are_switched_off),
		ON_A_FAT_TREE(half_the_switches_are_switched_off_during_a_walk),
		ON_A_FAT_TREE(half_the_switches_hang),
		ON_A_FAT_TREE(half_the_switches_hang_during_a_walk),
		ON_A_FAT_TREE(every_counter_agent_stops_answering),
		ON_A_FAT_TREE(hosts_hang_with_their_links_up),
		ON_A_FAT_TREE(lost_mads_are_still_retried_in_an_outage),
		ON_A_FAT_TREE(rebooting_hosts_cost_only_their_own_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
