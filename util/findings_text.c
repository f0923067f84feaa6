#include "util/findings_text.h"

#include <stdbool.h>

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static size_t number_of(const json_t *object, const char *key)
{
	return (size_t)json_integer_value(json_object_get(object, key));
}

/* With the GUID, since unmanaged switches share one name. */
static void print_place(FILE *stream, const json_t *place)
{
	fprintf(stream, "%s (%s)", text_of(place, "name"), text_of(place, "guid"));
	if (number_of(place, "port"))
		fprintf(stream, " port %zu", number_of(place, "port"));
}

static void print_check(FILE *stream, const json_t *check, size_t limit)
{
	const json_t *worst = json_object_get(check, "worst");
	size_t count = number_of(check, "count");
	size_t shown = 0;

	fprintf(stream, "\n%s: %zu\n  %s\n", text_of(check, "title"), count,
		text_of(check, "advice"));
	for (; shown < limit && shown < json_array_size(worst); shown++) {
		const json_t *finding = json_array_get(worst, shown);
		const json_t *peer = json_object_get(finding, "peer");

		fprintf(stream, "  %-8s ", text_of(finding, "severity"));
		print_place(stream, finding);
		fprintf(stream, ": %s\n", text_of(finding, "text"));
		if (json_is_object(peer)) {
			fprintf(stream, "  %-8s   cabled to ", "");
			print_place(stream, peer);
			fputc('\n', stream);
		}
	}
	if (shown < count)
		fprintf(stream, "  and %zu more\n", count - shown);
}

/* Names the checks that found nothing: those that had readings, or those that had none. */
static void print_empty(FILE *stream, const json_t *checks, bool examined, const char *heading)
{
	const char *separator = heading;

	for (size_t i = 0; i < json_array_size(checks); i++) {
		const json_t *check = json_array_get(checks, i);

		if (!number_of(check, "count") && (number_of(check, "examined") > 0) == examined) {
			fprintf(stream, "%s%s", separator, text_of(check, "check"));
			separator = ", ";
		}
	}
	if (separator != heading)
		fputc('\n', stream);
}

void findings_print(FILE *stream, const json_t *summary, size_t limit)
{
	const json_t *checks = json_object_get(summary, "checks");
	const char *origin = text_of(summary, "origin");

	fprintf(stream, "Findings in subnet %s%s%s\n", text_of(summary, "fabric"),
		origin[0] ? ", " : "", origin);
	for (size_t i = 0; i < json_array_size(checks); i++)
		if (number_of(json_array_get(checks, i), "count"))
			print_check(stream, json_array_get(checks, i), limit);
	fputc('\n', stream);
	print_empty(stream, checks, true, "None found: ");
	print_empty(stream, checks, false, "Unknown, for lack of current readings: ");
	fprintf(stream, "Active alarms, which are listed apart: %zu\n",
		number_of(summary, "alarm_count"));
}
