#include "util/moment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/text.h"

#define DIGITS "0123456789"
#define LONGEST_DURATION DAYS(36500)
#define LAST_SECOND 253402300799 /* of the year 9999 */

static const struct {
	const char *names[4]; /* those of several letters may also end in s */
	msec_t size;
} units[] = {
	{ { "s", "sec", "second" }, SECONDS(1) },
	{ { "m", "min", "minute" }, MINUTES(1) },
	{ { "h", "hr", "hour" }, HOURS(1) },
	{ { "d", "day" }, DAYS(1) },
	{ { "w", "week" }, DAYS(7) },
};

/* Each take_ function moves *text past what it reads, and leaves it alone if it returns false. */
static bool take_word(const char **text, const char *word)
{
	const char *start = *text + strspn(*text, " ");
	size_t length = strlen(word);

	if (strncasecmp(start, word, length) != 0 ||
	    (isalpha((uint8_t)word[0]) && isalpha((uint8_t)start[length])))
		return false;
	*text = start + length;
	return true;
}

static bool is_end(const char *text)
{
	return !text[strspn(text, " ")];
}

static bool take_unit(const char **text, msec_t *size)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		for (const char *const *name = units[i].names; *name; name++) {
			char plural[sizeof("seconds")];

			text_format(plural, sizeof(plural), "%ss", *name);
			*size = units[i].size;
			if (take_word(text, *name) || ((*name)[1] && take_word(text, plural)))
				return true;
		}
	}
	return false;
}

static bool take_duration(const char **text, msec_t *duration)
{
	const char *next = *text;
	double sum = 0;

	do {
		const char *number = next + strspn(next, " ");
		msec_t unit;

		next = number + strspn(number, DIGITS);
		if (*next == '.' && isdigit((uint8_t)next[1]))
			next += 1 + strspn(next + 1, DIGITS);
		if (next == number || !take_unit(&next, &unit))
			return false;
		sum += strtod(number, NULL) * (double)unit;
	} while (isdigit((uint8_t)next[strspn(next, " ")]));
	if (sum > (double)LONGEST_DURATION)
		return false;
	*duration = (msec_t)sum;
	*text = next;
	return true;
}

bool duration_parse(const char *text, msec_t *duration)
{
	return take_duration(&text, duration) && is_end(text);
}

const char *duration_describe(msec_t duration, char text[DURATION_TEXT_SIZE])
{
	size_t unit = 0;

	if (duration && duration < SECONDS(1))
		return duration_format(duration, text);
	while (units[unit].size < DAYS(1) && duration >= units[unit + 1].size)
		unit++;

	msec_t rest = unit ? duration % units[unit].size / units[unit - 1].size : 0;

	text_format(text, DURATION_TEXT_SIZE, "%lld%s", (long long)(duration / units[unit].size),
		    units[unit].names[0]);
	if (rest)
		text_format(text, DURATION_TEXT_SIZE, "%s%d%s", text, (int)rest,
			    units[unit - 1].names[0]);
	return text;
}

bool moment_parse_age(const char *text, msec_t *age)
{
	*age = 0;
	if (take_word(&text, "now") && is_end(text))
		return true;
	take_word(&text, "-");
	if (!take_duration(&text, age))
		return false;
	take_word(&text, "ago");
	return is_end(text);
}

/* Reads from fewest to most digits, and then the separator unless that is '\0'. */
static bool take_number(const char **text, size_t fewest, size_t most, char separator, int *number)
{
	size_t length = 0;
	int value = 0;

	while (length < most && isdigit((uint8_t)(*text)[length]))
		value = 10 * value + (*text)[length++] - '0';
	if (length < fewest || (separator && (*text)[length] != separator))
		return false;
	*text += length + (separator != '\0');
	*number = value;
	return true;
}

static bool take_date(const char **text, struct tm *parts)
{
	const char *next = *text + strspn(*text, " ");
	int year, month, day;

	if (!take_number(&next, 4, 4, '-', &year) || !take_number(&next, 1, 2, '-', &month) ||
	    !take_number(&next, 1, 2, '\0', &day) || isdigit((uint8_t)*next))
		return false;
	*parts = (struct tm){ .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
	*text = next;
	return true;
}

/* A fraction of a second is dropped. */
static bool take_time_of_day(const char **text, struct tm *parts)
{
	const char *next = *text + strspn(*text, " ");

	next += toupper((uint8_t)*next) == 'T';
	if (!take_number(&next, 1, 2, ':', &parts->tm_hour) ||
	    !take_number(&next, 2, 2, '\0', &parts->tm_min))
		return false;
	if (take_word(&next, ":") && !take_number(&next, 2, 2, '\0', &parts->tm_sec))
		return false;
	if ((*next == '.' || *next == ',') && isdigit((uint8_t)next[1]))
		next += 1 + strspn(next + 1, DIGITS);
	*text = next;
	return true;
}

/* "Z", "UTC", "+01:00", "-0500" or "+01". */
static bool take_offset(const char **text, int *seconds)
{
	const char *next = *text;
	int hours, minutes = 0;

	*seconds = 0;
	if (take_word(text, "Z") || take_word(text, "UTC"))
		return true;

	int sign = take_word(&next, "+") ? 1 : take_word(&next, "-") ? -1 : 0;

	if (!sign || !take_number(&next, 2, 2, '\0', &hours) ||
	    ((take_word(&next, ":") || isdigit((uint8_t)*next)) &&
	     !take_number(&next, 2, 2, '\0', &minutes)) ||
	    hours > 23 || minutes > 59)
		return false;
	*seconds = sign * (hours * 3600 + minutes * 60);
	*text = next;
	return true;
}

/* timegm() would turn 30 February into a day of March. */
static bool exists(struct tm parts)
{
	struct tm tidied = parts;

	timegm(&tidied);
	return tidied.tm_mon == parts.tm_mon && tidied.tm_mday == parts.tm_mday &&
	       tidied.tm_hour == parts.tm_hour && tidied.tm_min == parts.tm_min;
}

/* offset is NULL for local time. */
static int64_t wall_of(struct tm parts, int days_before, const int *offset)
{
	parts.tm_mday -= days_before;
	parts.tm_isdst = -1;
	return SECONDS(offset ? timegm(&parts) - *offset : mktime(&parts));
}

static void set_date_of(struct tm *parts, int64_t wall, const int *offset)
{
	time_t seconds = (time_t)(wall / 1000) + (offset ? *offset : 0);
	struct tm day = { 0 };

	(offset ? gmtime_r : localtime_r)(&seconds, &day);
	parts->tm_year = day.tm_year;
	parts->tm_mon = day.tm_mon;
	parts->tm_mday = day.tm_mday;
}

static int parse_calendar(const char *text, int64_t now, int64_t *wall, struct error *error)
{
	const char *next = text;
	struct tm parts = { 0 };
	int seconds;
	bool has_date = take_date(&next, &parts);
	bool is_yesterday = !has_date && take_word(&next, "yesterday");
	bool has_day = has_date || is_yesterday || take_word(&next, "today");
	bool has_time = take_time_of_day(&next, &parts);
	const int *offset = take_offset(&next, &seconds) ? &seconds : NULL;

	if (!(has_day || has_time) || !is_end(next))
		return error_set(error,
				 "\"%s\" is not a time such as 8h, 22:15, \"yesterday 22:15\", "
				 "\"2026-03-01 22:15\" or 2026-03-01T22:15:00Z",
				 text);
	if (!has_date)
		set_date_of(&parts, now, offset);
	if (!exists(parts))
		return error_set(error, "there is no date or time \"%s\"", text);
	*wall = wall_of(parts, is_yesterday, offset);
	if (!has_day && *wall > now)
		*wall = wall_of(parts, 1, offset);
	return 0;
}

int moment_parse(const char *text, int64_t now, int64_t *wall, struct error *error)
{
	uint64_t number;
	msec_t age;

	if (moment_parse_age(text, &age))
		*wall = now - age;
	else if (text[0] == '@' && text_to_u64(text + 1, 10, &number) && number <= LAST_SECOND)
		*wall = SECONDS(number);
	else if (text_to_u64(text, 10, &number))
		return error_set(error,
				 "\"%s\" needs a unit, as in 30m, 8h or 2d; seconds since 1970 "
				 "start with @",
				 text);
	else if (parse_calendar(text, now, wall, error))
		return -1;
	return *wall < 0 ? error_set(error, "\"%s\" is before 1970", text) : 0;
}

const char *moment_format(int64_t wall, char text[CLOCK_TEXT_SIZE])
{
	time_t seconds = (time_t)(wall / 1000);
	struct tm parts;

	if (!gmtime_r(&seconds, &parts) ||
	    !strftime(text, CLOCK_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S+00:00", &parts))
		text[0] = '\0';
	return text;
}
