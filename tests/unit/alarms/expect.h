/* Sweeps the rig and checks what is announced. A test names all the events of a sweep, in
 * alphabetical order and joined by "; ". A raise and an end are written as:
 *
 *     "link_errors warning leaf2:2 cn04:1 [SymbolErrors]"    event, severity, place, peer, item
 *     "link_errors_ended leaf2:2"                            event, place
 *
 * Every sweep also checks that each end has the id of an earlier raise, and that the active alarms
 * and the overall health agree with what has been announced. */
#ifndef IBMOND_TESTS_ALARMS_EXPECT_H
#define IBMOND_TESTS_ALARMS_EXPECT_H

#include "tests/unit/unit.h"

#include "tests/unit/alarms/rig.h"

/* Such a test begins after one sweep of the healthy subnet. */
#define ALARM_TEST(name) cmocka_unit_test_setup_teardown(name, alarm_setup, alarm_teardown)
int alarm_setup(void **state);
int alarm_teardown(void **state);

/* Back to the beginning of a test, for the next row of a table. */
void next_row(void);

/* Keeps the devices as they are, but starts as a daemon without saved state. */
void start_afresh(void);

/* The next sweep, one interval later, announces exactly these events. "" is none. */
#define expect(events) expect_at(INTERVAL, events, __FILE__, __LINE__)

/* The sweeps of this whole time announce nothing. */
#define expect_quiet(time) expect_quiet_at(time, __FILE__, __LINE__)

/* These events come exactly this long after the last sweep, and not a second earlier. */
#define expect_after(time, events)                                                                 \
	(expect_quiet((time)-SECONDS(1)), expect_at(SECONDS(1), events, __FILE__, __LINE__))

/* The text of one of the last sweep's events holds these words. */
#define expect_words(words) expect_words_at(words, __FILE__, __LINE__)

void expect_at(msec_t elapsed, const char *events, const char *file, int line);
void expect_quiet_at(msec_t time, const char *file, int line);
void expect_words_at(const char *words, const char *file, int line);

/* Sweeps for half an hour, whatever is announced. The checks of every sweep still apply. */
void sweep_until_quiet(void);

/* The active alarms, written as their raises. The text lasts until the next call. */
const char *active_alarms(void);

/* Formats events for a row of a table. The text lasts until the next call. */
const char *events_of(const char *format, ...) PRINTF_LIKE(1, 2);

/* Whether any test so far has seen an alarm of this kind raised and then cleared. */
bool kind_was_cleared(enum alarm_kind kind);

/* What an operator asks for. The next sweep carries it out. */
void request(enum request_kind kind, const struct rig_device *device, unsigned port);
void submit(const struct operator_request *asked);

/* Each runs the tests of one file, and returns how many failed. */
int test_links(void);
int test_link_rates(void);
int test_link_quality(void);
int test_congestion(void);
int test_planes(void);
int test_cabling(void);
int test_devices(void);
int test_mass_failures(void);
int test_directors(void);
int test_hosts(void);
int test_hardware(void);
int test_cables(void);
int test_adapters(void);
int test_daemon(void);
int test_operators(void);
int test_evidence(void);
int test_verdicts(void);
int test_replacements(void);

#endif
