#include "cli/check/range.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Plain decimals only, since the text is repeated in the performance data. */
static bool parse_number(const char *text, size_t length, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return length && strspn(text, "-.0123456789") == length && end == text + length;
}

static bool parse_limits(struct range *range, const char *text)
{
	const char *colon = strchr(text, ':');

	if (!colon)
		return parse_number(text, strlen(text), &range->end);
	if (!strncmp(text, "~:", 2))
		range->start = -INFINITY;
	else if (colon > text && !parse_number(text, colon - text, &range->start))
		return false;
	return colon[1] ? parse_number(colon + 1, strlen(colon + 1), &range->end) : colon > text;
}

int range_parse(struct range *range, const char *text, struct error *error)
{
	*range = (struct range){ .text = text, .end = INFINITY, .alerts_inside = text[0] == '@' };
	if (!parse_limits(range, text + range->alerts_inside))
		return error_set(error, "'%s' is not a range such as 10, 10:, ~:10, 5:10 or @5:10",
				 text);
	if (range->start > range->end)
		return error_set(error, "The range '%s' ends before it starts", text);
	return 0;
}

bool range_alerts(const struct range *range, double value)
{
	return range->text &&
	       (value >= range->start && value <= range->end) == range->alerts_inside;
}
