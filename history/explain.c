#include "history/explain.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "history/episodes.h"
#include "history/link_history.h"
#include "history/paths.h"
#include "util/alloc.h"
#include "util/moment.h"

/* A link that the job may have used. */
struct used_link {
	const struct port *port; /* its first end, in the fleet */
	size_t finding;          /* its position among the findings, plus 1; or 0 */
};

struct inquiry {
	struct history *history;
	const struct reader *reader;
	const struct job *job;
	struct period period;
	struct findings *findings;
	struct map episodes;
	struct port_histories incidents;
	struct map links;   /* struct used_link, by the address of its port */
	struct map devices; /* a chip, by the GUID of each chip and chassis on those links */
	bool is_source_used[MAX_SOURCES];
};

/* The fleet's copy of the port that stands for the link, or NULL. */
static const struct port *link_at(const struct inquiry *inquiry, uint64_t guid, unsigned number)
{
	const struct fleet *fleet = inquiry->reader->snapshot->fleet;
	const struct port *port = fleet_port(fleet, guid, number);

	port = port ? link_first_end(inquiry->reader, port) : NULL;
	return port ? fleet_port(fleet, port->chip->identity.guid, port->number) : NULL;
}

static void use_device(struct inquiry *inquiry, const struct chip *chip)
{
	map_put(&inquiry->devices, chip->identity.guid, (void *)chip);
	if (chip->module->chassis->guid && !map_get(&inquiry->devices, chip->module->chassis->guid))
		map_put(&inquiry->devices, chip->module->chassis->guid, (void *)chip);
}

static void use_link(struct inquiry *inquiry, const struct port *port)
{
	const struct port *first = link_at(inquiry, port->chip->identity.guid, port->number);

	use_device(inquiry, port->chip);
	if (port->peer)
		use_device(inquiry, port->peer->chip);
	inquiry->is_source_used[port->chip->source] = true;
	if (!first || map_get(&inquiry->links, (uintptr_t)first))
		return;

	struct used_link *link = xcalloc(1, sizeof(*link));

	link->port = first;
	map_put(&inquiry->links, (uintptr_t)first, link);
}

static void cut_ports(const struct topology *topology, uint64_t guid, unsigned number, bool *cut)
{
	const struct chip *chip = topology_chip(topology, guid);

	for (size_t i = 0; chip && i < chip->port_count; i++)
		if (!number || chip->ports[i].number == number)
			FOR_EACH_PLANE(plane, &chip->ports[i])
				cut[plane - topology->ports] = true;
}

/* The ports that lacked their link at some time in the period. The caller frees them. */
static bool *find_cut_ports(const struct inquiry *inquiry, const struct topology *topology)
{
	bool *cut = xcalloc(topology->port_count + 1, sizeof(*cut));
	size_t cursor = 0;

	for (const struct episode *episode; (episode = map_next(&inquiry->episodes, &cursor));) {
		const struct alarm *alarm = &episode->alarm;

		if (alarm->kind == ALARM_LINK_DOWN || alarm->kind == ALARM_LINK_STUCK ||
		    alarm->kind == ALARM_DEVICE_UNREACHABLE)
			cut_ports(topology, alarm->at.guid, alarm->at.port, cut);
	}
	for (size_t i = 0; i < inquiry->incidents.count; i++) {
		const struct port_history *record = &inquiry->incidents.items[i];

		if (record->drops)
			cut_ports(topology, record->guid, record->port, cut);
	}
	return cut;
}

static bool is_cabled(const struct inquiry *inquiry, const struct port *port)
{
	return port->peer ||
	       (port_is_on_fabric(port) && reader_port_status(inquiry->reader, port)->was_up);
}

/* The topology remembers links that are down. So the first search finds the paths of the sound
 * fabric, and the second the detours around what failed. */
static void find_links(struct inquiry *inquiry, const struct topology *topology)
{
	uint64_t *hosts = xcalloc(topology->chip_count + 1, sizeof(*hosts));
	bool *used = xcalloc(topology->port_count + 1, sizeof(*used));
	bool *cut = find_cut_ports(inquiry, topology);
	bool has_detour = false;

	for (size_t i = 0; i < topology->chip_count; i++)
		hosts[i] = job_host_key(inquiry->job, &topology->chips[i]);
	paths_mark(topology, hosts, NULL, used);
	for (size_t i = 0; i < topology->port_count; i++)
		has_detour |= used[i] && cut[i];
	if (has_detour)
		paths_mark(topology, hosts, cut, used);
	for (size_t i = 0; i < topology->port_count; i++) {
		const struct port *port = &topology->ports[i];

		if (used[i] || (hosts[port->chip - topology->chips] && is_cabled(inquiry, port)))
			use_link(inquiry, port);
	}
	free(hosts);
	free(used);
	free(cut);
}

static struct finding *finding_of(const struct inquiry *inquiry, struct used_link *link)
{
	if (!link->finding) {
		findings_add(inquiry->findings, SECTION_FOUND);
		link->finding = inquiry->findings->count;
	}
	return &inquiry->findings->items[link->finding - 1];
}

/* A failed supply or fan does not slow a job. Counters that cannot be read may hide what does. */
static bool may_matter(const struct episode *episode)
{
	enum alarm_category category = alarm_category(&episode->alarm);

	return episode_kind(episode) != FINDING_OTHER || category == CATEGORY_LINKS ||
	       category == CATEGORY_ERRORS;
}

static bool is_of_used_subnet(const struct inquiry *inquiry, const struct alarm *alarm)
{
	/* The last two stand for the alarms of many devices, and may cover the job's. */
	static const bool is_subnet_wide[ALARM_KIND_COUNT] = {
		[ALARM_NO_MASTER_SM] = true,
		[ALARM_SM_CHANGED] = true,
		[ALARM_LIMITED_MEMBERSHIP] = true,
		[ALARM_HOSTS_UNREACHABLE] = true,
		[ALARM_MANY_COUNTERS_UNAVAILABLE] = true,
	};

	if (!is_subnet_wide[alarm->kind])
		return false;
	for (size_t source = 0; source < MAX_SOURCES; source++)
		if (inquiry->is_source_used[source] &&
		    !strcmp(inquiry->reader->snapshot->views[source]->name, alarm->source))
			return true;
	return false;
}

static void add_alarm(const struct inquiry *inquiry, const struct episode *episode)
{
	const struct alarm *alarm = &episode->alarm;
	const struct alarm_place *at = &alarm->at;
	struct used_link *link =
		map_get(&inquiry->links, (uintptr_t)link_at(inquiry, at->guid, at->port));
	/* Its link may have been moved since, or may never have been there. */
	bool is_of_host = map_get(&inquiry->job->adapters, at->guid) ||
			  (at->port && map_get(&inquiry->job->adapters, alarm->peer.guid)) ||
			  map_get(&inquiry->job->hosts, alarm_missing_host(alarm));

	if (link)
		finding_add_episode(finding_of(inquiry, link), episode);
	else if (is_of_host || (!at->port && map_get(&inquiry->devices, at->guid)) ||
		 is_of_used_subnet(inquiry, alarm))
		finding_add_episode(findings_add(inquiry->findings, SECTION_FOUND), episode);
}

/* What history has about one link, on the way into its finding. */
struct account {
	const struct inquiry *inquiry;
	struct used_link *link;
	struct link_history history;
	struct finding *finding; /* NULL until the first fact */
};

/* Starts the next fact in the finding's text, and ranks the finding by the worst kind. */
static struct finding *add_fact(struct account *account, enum finding_kind kind, double weight)
{
	struct finding *finding = finding_of(account->inquiry, account->link);

	if (account->finding) {
		finding_say(finding, "; ");
	} else if (finding->alarm_id) {
		finding_say(finding, ". In the period: ");
	} else {
		finding_set_link(finding, &account->history);
		finding_say(finding, ": ");
	}
	if (kind < finding->kind) {
		finding->kind = kind;
		finding->weight = 0;
	}
	if (kind == finding->kind)
		finding->weight += weight;
	return account->finding = finding;
}

/* Records are whole minutes, hours or days, and the first sweep in them stands for the time since
 * the sweep before. Time in a state counts only if it cannot all have been outside the period. */
static msec_t time_within(const struct account *account, const struct port_history *end,
			  msec_t time)
{
	const struct inquiry *inquiry = account->inquiry;
	msec_t interval = reader_view_of(inquiry->reader, account->link->port->chip)->interval;
	msec_t before = MAX(0, inquiry->period.since - end->period.since) + interval;
	msec_t after = MAX(0, end->period.until - inquiry->period.until);

	return MAX(0, time - before - after);
}

static void add_link_state(struct account *account)
{
	char text[DURATION_TEXT_SIZE];
	uint64_t drops = 0;
	msec_t down = 0;
	msec_t degraded = 0;

	for (size_t i = 0; i < 2; i++) {
		const struct port_history *end = account->history.ends[i];

		drops = MAX(drops, end->drops);
		down = MAX(down, time_within(account, end, end->down));
		degraded = MAX(degraded, time_within(account, end, end->degraded));
	}
	if (drops)
		finding_say(add_fact(account, FINDING_DROPS, (double)drops), "%" PRIu64 " drop%s",
			    drops, drops == 1 ? "" : "s");
	if (down)
		finding_say(add_fact(account, FINDING_DROPS, (double)down / MINUTES(1)),
			    "down for at least %s", duration_describe(down, text));
	if (degraded)
		finding_say(add_fact(account, FINDING_SLOW, (double)degraded),
			    "slow for at least %s", duration_describe(degraded, text));
}

static void add_errors(struct account *account, enum finding_kind kind)
{
	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		double weight = counter_weight(c, link_growth(&account->history, c));

		if (weight > 0 && counter_finding_kind(c) == kind)
			finding_say_growth(add_fact(account, kind, weight), &account->history, c);
	}
}

static void add_congestion(struct account *account)
{
	char text[DURATION_TEXT_SIZE];

	for (size_t i = 0; i < 2; i++) {
		const struct port_history *end = account->history.ends[i];

		if (end->congested)
			finding_say(add_fact(account, FINDING_CONGESTION,
					     end->congested_peak * (double)end->congested),
				    "%s waited to send for %s and lost up to %.3g Gb/s",
				    link_end_name(account->history.ports[i]),
				    duration_describe(end->congested, text),
				    end->congested_peak / 1e9);
	}
}

/* As after a gap, or where only a record of a whole hour or day is left. */
static bool reaches_out(struct period period, int64_t first, int64_t last)
{
	return first && (first < period.since - MINUTES(1) || last > period.until + MINUTES(1));
}

static void add_facts(const struct inquiry *inquiry, struct used_link *link,
		      const struct port_histories *histories)
{
	struct account account = { inquiry, link,
				   link_history_of(inquiry->reader, link->port, histories), NULL };
	bool is_uncertain = false;

	add_link_state(&account);
	add_errors(&account, FINDING_ERRORS);
	add_congestion(&account);
	add_errors(&account, FINDING_DISCARDS);
	if (!account.finding)
		return;

	bool is_open = account.finding->alarm_id && !account.finding->last;

	for (size_t i = 0; i < 2; i++) {
		const struct port_history *end = account.history.ends[i];

		finding_cover(account.finding, end->errors_first, end->errors_last);
		finding_cover(account.finding, end->congested_first, end->congested_last);
		is_uncertain |=
			reaches_out(inquiry->period, end->errors_after, end->errors_last) ||
			reaches_out(inquiry->period, end->congested_first, end->congested_last);
	}
	if (is_open)
		account.finding->last = 0;
	if (is_uncertain)
		finding_say(account.finding, "; some may be from outside the period");
}

static int add_links(const struct inquiry *inquiry, struct error *error)
{
	uint64_t *chips = xcalloc(inquiry->devices.count + 1, sizeof(*chips));
	struct port_histories histories = { 0 };
	size_t count = 0;
	size_t cursor = 0;

	for (const struct chip *chip; (chip = map_next(&inquiry->devices, &cursor));)
		chips[count++] = chip->identity.guid;

	int rc = history_ports(inquiry->history, inquiry->period, HISTORY_LOAD | HISTORY_INCIDENTS,
			       chips, count, &histories.items, &histories.count, error);

	cursor = 0;
	for (struct used_link *link; !rc && (link = map_next(&inquiry->links, &cursor));)
		add_facts(inquiry, link, &histories);
	free(histories.items);
	free(chips);
	return rc;
}

/* The host's own view adds no gaps to those of a subnet that reads the same ports. */
static int add_gaps(const struct inquiry *inquiry, struct error *error)
{
	const struct view *const *views = inquiry->reader->snapshot->views;
	bool has_subnet = false;

	for (size_t source = HOST_SOURCE + 1; source < MAX_SOURCES; source++) {
		has_subnet |= inquiry->is_source_used[source];
		if (inquiry->is_source_used[source] &&
		    findings_add_gaps(inquiry->findings, inquiry->history, inquiry->reader,
				      views[source], inquiry->period, error))
			return -1;
	}
	return has_subnet ? 0
			  : findings_add_gaps(inquiry->findings, inquiry->history, inquiry->reader,
					      views[HOST_SOURCE], inquiry->period, error);
}

static int inquire(struct inquiry *inquiry, struct error *error)
{
	const struct view *const *views = inquiry->reader->snapshot->views;
	size_t cursor = 0;

	if (episodes_read(inquiry->history, inquiry->reader, inquiry->period, &inquiry->episodes,
			  error) ||
	    history_ports(inquiry->history, inquiry->period, HISTORY_INCIDENTS, NULL, 0,
			  &inquiry->incidents.items, &inquiry->incidents.count, error))
		return -1;
	for (size_t source = 0; source < MAX_SOURCES; source++)
		if (views[source])
			find_links(inquiry, views[source]->topology);
	for (const struct episode *episode; (episode = map_next(&inquiry->episodes, &cursor));)
		if (may_matter(episode))
			add_alarm(inquiry, episode);
	return add_links(inquiry, error) || add_gaps(inquiry, error) ? -1 : 0;
}

int history_explain(struct history *history, const struct reader *reader, const struct job *job,
		    struct period period, struct findings *findings, size_t *link_count,
		    struct error *error)
{
	struct inquiry inquiry = { .history = history,
				   .reader = reader,
				   .job = job,
				   .period = period,
				   .findings = findings };
	int rc = inquire(&inquiry, error);

	findings_sort(findings, false);
	*link_count = inquiry.links.count;
	map_clear(&inquiry.episodes, free);
	map_clear(&inquiry.links, free);
	map_clear(&inquiry.devices, NULL);
	free(inquiry.incidents.items);
	return rc;
}
