/* Times and durations as people type them. */
#ifndef IBMOND_UTIL_MOMENT_H
#define IBMOND_UTIL_MOMENT_H

#include <stdbool.h>

#include "util/clock.h"
#include "util/error.h"

/* "90s", "1d12h", "1.5h", "2 weeks". False unless all of text is such a duration. */
bool duration_parse(const char *text, msec_t *duration);

/* Rounded down to two units: "45s", "12m", "3h20m", "2d4h". Returns text. */
const char *duration_describe(msec_t duration, char text[DURATION_TEXT_SIZE]);

/* Whether text is "now", or a duration ago: "8h", "-8h", "8 hours ago". */
bool moment_parse_age(const char *text, msec_t *age);

/* Takes those forms, and:
 *
 *     2026-03-01T22:15:00Z   2026-03-01 22:15 +01:00   2026-03-01 22:15   2026-03-01
 *     yesterday 22:15        today                     22:15              @1772403300
 *
 * Without an offset, the time is local. A time of day alone is the latest one that is not after
 * now. now and *wall are milliseconds since 1970. */
int moment_parse(const char *text, int64_t now, int64_t *wall, struct error *error);

/* RFC 3339, in UTC. Returns text. */
const char *moment_format(int64_t wall, char text[CLOCK_TEXT_SIZE]);

#endif
