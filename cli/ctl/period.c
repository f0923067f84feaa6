#include "cli/ctl/period.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/table.h"
#include "util/json.h"
#include "util/text.h"

#define TIME_SIZE 32

bool call_has_period(const struct call *call)
{
	return call->options[OPT_SINCE] || call->options[OPT_UNTIL];
}

/* A duration ago counts from the daemon's clock. A date is in the zone of whoever types it. */
struct typed_time {
	int64_t wall; /* by this host's clock */
	bool is_age;
};

static int read_time(struct call *call, const char *option, const char *text, int64_t now,
		     struct typed_time *time)
{
	msec_t age;

	time->is_age = moment_parse_age(text, &age);
	return moment_parse(text, now, &time->wall, &call->error)
		       ? call_misuse(call, "--%s: %s", option, call->error.text)
		       : 0;
}

static const char *write_time(struct typed_time time, int64_t now, char text[TIME_SIZE])
{
	text_format(text, TIME_SIZE, time.is_age ? "%" PRId64 "s" : "@%" PRId64,
		    (time.is_age ? now - time.wall : time.wall) / SECONDS(1));
	return text;
}

int period_read(struct call *call, msec_t length, struct asked_period *period)
{
	const char *const *options = call->options;
	int64_t now = clock_to_wall(clock_now());
	struct typed_time until = { now, true };
	char texts[2][TIME_SIZE];

	if (options[OPT_UNTIL] && read_time(call, "until", options[OPT_UNTIL], now, &until))
		return -1;

	struct typed_time since = { until.wall > length ? until.wall - length : 0, until.is_age };

	if (options[OPT_SINCE] && read_time(call, "since", options[OPT_SINCE], now, &since))
		return -1;
	if (options[OPT_SINCE] && options[OPT_UNTIL] && since.is_age == until.is_age &&
	    since.wall >= until.wall)
		return call_misuse(call, "--since %s is not before --until %s", options[OPT_SINCE],
				   options[OPT_UNTIL]);
	text_format(period->query, sizeof(period->query), "Since=%s&Until=%s",
		    write_time(since, now, texts[0]), write_time(until, now, texts[1]));
	return 0;
}

int64_t wall_at(const json_t *object, const char *path)
{
	struct error ignored;
	int64_t wall;

	return moment_parse(text_at(object, path), 0, &wall, &ignored) ? 0 : wall;
}

json_t *period_get(struct call *call, struct asked_period *period, const char *report,
		   const char *more)
{
	json_t *reply = client_get(call, METRIC_REPORTS "/%s?%s%s", report, period->query, more);

	if (reply)
		text_format(period->query, sizeof(period->query),
			    "Since=@%" PRId64 "&Until=@%" PRId64,
			    wall_at(reply, OEM "Since") / SECONDS(1),
			    wall_at(reply, OEM "Until") / SECONDS(1));
	return reply;
}

void period_print(const json_t *object)
{
	char since[CELL_SIZE];
	char until[CELL_SIZE];
	char length[DURATION_TEXT_SIZE];

	printf("%s to %s (%s)", cell_format(since, STYLE_TIME, value_at(object, "Since")),
	       cell_format(until, STYLE_TIME, value_at(object, "Until")),
	       duration_describe(wall_at(object, "Until") - wall_at(object, "Since"), length));
}

unsigned port_in_uri(const char *uri)
{
	const char *ports = strstr(uri, "/Ports/");

	return ports ? strtoul(ports + strlen("/Ports/"), NULL, 10) : 0;
}

unsigned metric_port(const json_t *value)
{
	return port_in_uri(text_at(value, "MetricProperty"));
}

json_t *metric_number(const json_t *value)
{
	const char *text = text_at(value, "MetricValue");
	uint64_t whole;

	return text_to_u64(text, 10, &whole) ? json_count(whole) : json_real(strtod(text, NULL));
}
