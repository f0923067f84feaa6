#include "model/control/policy.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/patterns.h"
#include "util/text.h"

enum policy_field {
	SEVERITY,
	THRESHOLD,
	WINDOW,
	HOLD,
};

struct selector *overrides_select(const struct override_list *overrides)
{
	struct clause *clauses = xcalloc(overrides->count, sizeof(*clauses));

	for (size_t i = 0; i < overrides->count; i++) {
		const struct alarm_override *override = &overrides->items[i];

		clauses[i] = (struct clause){ .devices = override->devices,
					      .kinds = override->kinds,
					      .counters = override->counters,
					      .ports = override->ports };
		clauses[i].sets[SEVERITY] = override->policy.severity != 0;
		clauses[i].sets[THRESHOLD] = override->policy.threshold > 0;
		clauses[i].sets[WINDOW] = override->policy.window != 0;
		clauses[i].sets[HOLD] = override->policy.hold >= 0;
	}

	struct selector *selector =
		overrides->count ? selector_new(clauses, overrides->count) : NULL;

	free(clauses);
	return selector;
}

void policy_override(struct policy *policy, const struct override_list *overrides,
		     struct last_clauses last)
{
	if (last.of[SEVERITY])
		policy->severity = overrides->items[last.of[SEVERITY] - 1].policy.severity;
	if (last.of[THRESHOLD])
		policy->threshold = overrides->items[last.of[THRESHOLD] - 1].policy.threshold;
	if (last.of[WINDOW])
		policy->window = overrides->items[last.of[WINDOW] - 1].policy.window;
	if (last.of[HOLD])
		policy->hold = overrides->items[last.of[HOLD] - 1].policy.hold;
}

static const char *nearest_kind(const char *word)
{
	const char *nearest = alarm_descs[0].name;

	for (enum alarm_kind kind = 1; kind < ALARM_KIND_COUNT; kind++)
		if (text_distance(word, alarm_descs[kind].name) < text_distance(word, nearest))
			nearest = alarm_descs[kind].name;
	return nearest;
}

int alarm_kinds_check(const char *kinds, struct error *error)
{
	char *copy = xstrdup(kinds);
	char *rest = copy;
	int rc = 0;

	for (const char *word; !rc && (word = strsep(&rest, ", \t"));) {
		bool known = !*word;

		for (enum alarm_kind kind = 0; !known && kind < ALARM_KIND_COUNT; kind++)
			known = patterns_match(word, alarm_descs[kind].name);
		if (!known)
			rc = error_set(error, "\"%s\" is no kind of alarm; did you mean \"%s\"?",
				       word, nearest_kind(word));
	}
	free(copy);
	return rc;
}
