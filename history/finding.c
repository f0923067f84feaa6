#include "history/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

const char *const finding_kind_names[FINDING_KIND_COUNT] = {
	"fault", "drops", "slow", "errors", "congestion", "discards", "other",
};

const char *const finding_section_names[SECTION_COUNT] = {
	"found", "broke", "recovered", "withdrawn", "still_open", "worse",
};

void findings_free(struct findings *findings)
{
	free(findings->items);
	free(findings->gaps);
	*findings = (struct findings){ 0 };
}

struct finding *findings_add(struct findings *findings, enum finding_section section)
{
	struct finding *finding = ARRAY_APPEND(findings->items, findings->count);

	finding->section = section;
	finding->kind = FINDING_OTHER;
	finding->count = finding->count_before = NAN;
	return finding;
}

static int compare_by_kind(const void *left, const void *right)
{
	const struct finding *a = left;
	const struct finding *b = right;
	const int orders[] = {
		COMPARE(a->section, b->section),   COMPARE(a->kind, b->kind),
		COMPARE(b->severity, a->severity), COMPARE(b->weight, a->weight),
		COMPARE(a->first, b->first),       COMPARE(a->at.guid, b->at.guid),
		COMPARE(a->at.port, b->at.port),
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i])
			return orders[i];
	return COMPARE(a->alarm_id, b->alarm_id);
}

static int compare_by_severity(const void *left, const void *right)
{
	const struct finding *a = left;
	const struct finding *b = right;

	if (a->section == b->section && a->silenced != b->silenced)
		return COMPARE(a->silenced, b->silenced);
	if (a->section == b->section && a->severity != b->severity)
		return COMPARE(b->severity, a->severity);
	return compare_by_kind(a, b);
}

void findings_sort(struct findings *findings, bool severity_first)
{
	array_sort(findings->items, findings->count, sizeof(*findings->items),
		   severity_first ? compare_by_severity : compare_by_kind);
}

static int compare_periods(const void *left, const void *right)
{
	return COMPARE(((const struct period *)left)->since, ((const struct period *)right)->since);
}

static void merge_gaps(struct findings *findings)
{
	struct period *gaps = findings->gaps;
	size_t kept = 0;

	array_sort(gaps, findings->gap_count, sizeof(*gaps), compare_periods);
	for (size_t i = 0; i < findings->gap_count; i++) {
		if (!kept || gaps[i].since > gaps[kept - 1].until)
			gaps[kept++] = gaps[i];
		else if (gaps[i].until > gaps[kept - 1].until)
			gaps[kept - 1].until = gaps[i].until;
	}
	findings->gap_count = kept;
}

static int add_view_gaps(struct findings *findings, struct history *history,
			 const struct reader *reader, const struct view *view, struct period period,
			 struct error *error)
{
	struct period *parts;
	size_t count;
	int64_t seen_until = period.since;

	if (history_observed(history, view->name, period, &parts, &count, error))
		return -1;
	for (size_t i = 0; i < count; seen_until = parts[i++].until)
		if (parts[i].since > seen_until)
			*ARRAY_APPEND(findings->gaps, findings->gap_count) =
				(struct period){ seen_until, parts[i].since };
	free(parts);

	/* The wait for the next sweep is no gap. */
	bool awaits_sweep = count && reader_view_is_collecting(reader, view) &&
			    seen_until + view->interval >= clock_to_wall(view->read_at);

	if (seen_until < period.until && !awaits_sweep)
		*ARRAY_APPEND(findings->gaps, findings->gap_count) =
			(struct period){ seen_until, period.until };
	merge_gaps(findings);
	return 0;
}

int findings_add_gaps(struct findings *findings, struct history *history,
		      const struct reader *reader, const struct view *view, struct period period,
		      struct error *error)
{
	const struct snapshot *snapshot = reader->snapshot;

	if (!view && !snapshot->fabric_count)
		view = snapshot->views[HOST_SOURCE];
	if (view)
		return add_view_gaps(findings, history, reader, view, period, error);
	if (!snapshot->fabric_count)
		*ARRAY_APPEND(findings->gaps, findings->gap_count) = period;
	for (size_t i = 0; i < snapshot->fabric_count; i++)
		if (add_view_gaps(findings, history, reader, snapshot->fabrics[i], period, error))
			return -1;
	return 0;
}

double findings_observed_percent(const struct findings *findings, struct period period)
{
	msec_t length = period.until - period.since;
	msec_t observed = length;

	for (size_t i = 0; i < findings->gap_count; i++)
		observed -= findings->gaps[i].until - findings->gaps[i].since;

	msec_t tenths = observed * 1000 / length;

	return (double)tenths / 10;
}

void finding_say(struct finding *finding, const char *format, ...)
{
	size_t length = strlen(finding->text);
	char more[sizeof(finding->text)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(more, sizeof(more), format, arguments);
	va_end(arguments);
	text_copy(finding->text + length, sizeof(finding->text) - length, more);
}

void finding_cover(struct finding *finding, int64_t first, int64_t last)
{
	if (first && (!finding->first || first < finding->first))
		finding->first = first;
	if (last > finding->last)
		finding->last = last;
}
