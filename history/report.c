#include "history/report.h"

#include <stdlib.h>

#include "history/episodes.h"
#include "history/link_history.h"

/* A steady rate of errors varies from one period to the next. */
#define WORSE_FACTOR 1.5

struct comparison {
	struct port_histories now, before;
	/* Scales the earlier counts if the history begins within their period. NAN if it begins
	 * after that period. */
	double scale;
};

static enum finding_section section_of(const struct episode *episode)
{
	if (episode->ended_at)
		return episode->was_withdrawn ? SECTION_WITHDRAWN : SECTION_RECOVERED;
	return episode->raise_count ? SECTION_BROKE : SECTION_STILL_OPEN;
}

static int add_alarms(struct history *history, const struct reader *reader, struct period period,
		      struct findings *findings, struct error *error)
{
	struct map episodes = { 0 };
	int rc = episodes_read(history, reader, period, &episodes, error);
	size_t cursor = 0;

	for (const struct episode *episode; (episode = map_next(&episodes, &cursor));) {
		struct finding *finding = findings_add(findings, section_of(episode));

		finding_add_episode(finding, episode);
		finding->weight = finding->count = episode->raise_count;
	}
	map_clear(&episodes, free);
	return rc;
}

/* A device that restarts loses its own count, so only what both ends counted is the link's. */
static uint64_t growth_of(const struct link_history *link, enum counter counter)
{
	uint64_t near = link->ends[0]->growth[counter];
	uint64_t far = link->ends[1]->growth[counter];

	if (counter != COUNTER_LINK_DOWNED || !link->ports[1])
		return near + far;
	return near < far ? near : far;
}

/* Adds the counter to the finding if it got worse. Drops rank among the physical errors, and one
 * drop weighs as much as a counter's alarm threshold. */
static void compare_counter(struct finding *finding, const struct link_history *link,
			    enum counter counter, double before)
{
	bool is_drops = counter == COUNTER_LINK_DOWNED;
	uint64_t now = growth_of(link, counter);
	double weight = is_drops ? (double)now : counter_weight(counter, now);
	enum finding_kind kind = is_drops ? FINDING_ERRORS : counter_finding_kind(counter);

	if (weight == 0 || (double)now <= WORSE_FACTOR * before)
		return;
	finding_say(finding, finding->kind == FINDING_OTHER ? ": " : "; ");
	if (is_drops)
		finding_say(finding, "%" PRIu64 " drop%s", now, now == 1 ? "" : "s");
	else
		finding_say_growth(finding, link, counter);
	if (!isnan(before))
		finding_say(finding, ", up from %.0f", before);
	if (kind < finding->kind) {
		finding->kind = kind;
		finding->weight = finding->count = finding->count_before = 0;
	}
	if (kind == finding->kind) {
		finding->weight += weight * (isnan(before) ? 1 : 1 - before / (double)now);
		finding->count += (double)now;
		finding->count_before += round(before);
	}
}

static void compare_link(const struct reader *reader, const struct comparison *comparison,
			 const struct port_history *record, struct findings *findings)
{
	const struct port *port = fleet_port(reader->snapshot->fleet, record->guid, record->port);

	if (!port)
		return;

	struct link_history link = link_history_of(reader, port, &comparison->now);

	/* With a record at both ends, the first end's stands for the link. */
	if (link.ends[0] != record && link.ends[0]->guid)
		return;

	struct link_history earlier = link_history_of(reader, port, &comparison->before);
	struct finding *finding = findings_add(findings, SECTION_WORSE);

	finding_set_link(finding, &link);
	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		compare_counter(finding, &link, c,
				(double)growth_of(&earlier, c) * comparison->scale);
	for (size_t i = 0; i < 2; i++)
		finding_cover(finding, link.ends[i]->errors_first, link.ends[i]->errors_last);
	if (finding->kind == FINDING_OTHER)
		findings->count--;
	else if (isnan(comparison->scale))
		finding_say(finding, "; the period before is not in the history");
}

/* Gaps need no scaling, since what a counter gains in one is counted at the next reading. */
static int find_scale(struct history *history, struct period before, double *scale,
		      struct error *error)
{
	struct period *parts;
	size_t count;

	if (history_observed(history, NULL, (struct period){ 0, before.until }, &parts, &count,
			     error))
		return -1;
	if (!count || parts[0].since >= before.until)
		*scale = NAN;
	else
		*scale = fmax(1, (double)(before.until - before.since) /
					 (double)(before.until - parts[0].since));
	free(parts);
	return 0;
}

static int read_incidents(struct history *history, struct period period,
			  struct port_histories *ports, struct error *error)
{
	return history_ports(history, period, HISTORY_INCIDENTS, NULL, 0, &ports->items,
			     &ports->count, error);
}

int history_report(struct history *history, const struct reader *reader, struct period period,
		   struct findings *findings, struct error *error)
{
	struct period before = { 2 * period.since - period.until, period.since };
	struct comparison comparison = { 0 };
	bool failed = findings_add_gaps(findings, history, reader, NULL, period, error) ||
		      add_alarms(history, reader, period, findings, error) ||
		      find_scale(history, before, &comparison.scale, error) ||
		      read_incidents(history, period, &comparison.now, error) ||
		      read_incidents(history, before, &comparison.before, error);

	for (size_t i = 0; !failed && i < comparison.now.count; i++)
		compare_link(reader, &comparison, &comparison.now.items[i], findings);
	findings_sort(findings, true);
	free(comparison.now.items);
	free(comparison.before.items);
	return failed ? -1 : 0;
}
