/* The documents about the whole fabric. Their size does not grow with it. */
#include <stdlib.h>
#include <string.h>

#include "model/snapshot/chassis_summary.h"
#include "model/snapshot/dump_text.h"
#include "model/snapshot/findings.h"
#include "model/snapshot/resolver.h"
#include "util/alloc.h"
#include "util/text.h"
#include "util/version.h"
#include "web/status_parts.h"

#define FINDINGS_PER_CHECK 10

struct port_counts {
	size_t by_condition[PORT_CONDITION_COUNT];
	size_t degraded;
};

static void count_port(const struct reader *reader, const struct port *port, void *context)
{
	struct port_counts *counts = context;
	bool degraded;

	counts->by_condition[reader_port_condition(reader, port)]++;
	counts->degraded += reader_degraded(reader, port, &degraded) && degraded;
}

static void describe_port_counts(json_t *object, const struct port_counts *counts)
{
	json_t *ports = set_object(object, "ports");

	for (enum port_condition condition = 0; condition < PORT_CONDITION_COUNT; condition++)
		set_count(ports, port_condition_names[condition], counts->by_condition[condition]);
	set_count(ports, "Degraded", counts->degraded);
}

/* A host without adapters is no device. */
static bool is_shown(const struct chassis *chassis)
{
	return chassis->kind != CHASSIS_HOST || chassis->module_count;
}

static bool is_counted(const struct chassis *chassis)
{
	return is_shown(chassis) && (chassis->kind != CHASSIS_CARD ||
				     !chassis->modules[0].chips[0]->is_aggregation_node);
}

static void describe_device_counts(json_t *object, const struct reader *reader, bool of_switches)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	size_t counts[REACH_COUNT] = { 0 };

	for (size_t i = 0; i < fleet->chassis_count; i++)
		if (is_counted(fleet->chassis[i]) &&
		    chassis_is_switch(fleet->chassis[i]) == of_switches)
			counts[reader_chassis_reachability(reader, fleet->chassis[i])]++;
	for (enum reachability reachability = 0; reachability < REACH_COUNT; reachability++)
		set_count(object, reachability_names[reachability], counts[reachability]);
}

static void describe_source(json_t *object, const struct reader *reader, const struct view *view)
{
	msec_t read_at = view->read_at;
	char origin[DUMP_TEXT_SIZE];

	set_text(object, "name", view->name);
	set_flag(object, "isFabric", view->kind == SOURCE_FABRIC);
	set_flag(object, "isFresh", reader_view_is_fresh(reader, view));
	if (view_is_dump(view))
		set_text(object, "origin", dump_describe(&view->dump, origin));
	if (read_at)
		set_real(object, "age", (double)(reader->now - read_at) / SECONDS(1));
}

json_t *status_summary(const struct reader *reader, const struct http_request *request)
{
	const struct snapshot *snapshot = reader->snapshot;
	json_t *summary = json_object();
	json_t *sources = set_array(summary, "sources");
	struct port_counts counts = { 0 };

	set_text(summary, "version", IBMOND_VERSION);
	set_text(summary, "user", request->user);
	set_flag(summary, "mayAct", request->role >= ROLE_OPERATOR);
	set_text(summary, "health", health_names[reader_overall_health(reader)]);
	for (unsigned source = 0; source < MAX_SOURCES; source++)
		if (snapshot->views[source])
			describe_source(append_object(sources), reader, snapshot->views[source]);
	describe_device_counts(set_object(summary, "switches"), reader, true);
	describe_device_counts(set_object(summary, "adapters"), reader, false);
	for (size_t i = 0; i < snapshot->fleet->port_count; i++)
		count_port(reader, snapshot->fleet->ports[i], &counts);
	describe_port_counts(summary, &counts);
	describe_alarms(summary, reader, NULL);
	return summary;
}

json_t *status_findings(const struct reader *reader, const struct http_request *request UNUSED)
{
	const struct snapshot *snapshot = reader->snapshot;
	json_t *summaries = json_array();

	for (size_t i = 0; i < snapshot->fabric_count; i++)
		if (view_is_dump(snapshot->fabrics[i]))
			json_array_append_new(summaries, findings_json(reader, snapshot->fabrics[i],
								       FINDINGS_PER_CHECK));
	return summaries;
}

struct search {
	const char *text;
	const char *digits; /* text without a leading 0x */
};

static bool chip_matches(const struct chip *chip, const struct search *search)
{
	/* A short number would be found in most GUIDs. */
	return strcasestr(chip->name, search->text) ||
	       strcasestr(chip->identity.description, search->text) ||
	       (strlen(search->digits) > 4 && strcasestr(chip->id, search->digits));
}

/* Whether the text is part of a name. The resolver finds what it names exactly. */
static bool matches(const struct chassis *chassis, const struct search *search)
{
	if (strcasestr(chassis->name, search->text) || strcasestr(chassis->model, search->text))
		return true;
	for (size_t m = 0; m < chassis->module_count; m++)
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++)
			if (chip_matches(chassis->modules[m].chips[c], search))
				return true;
	return false;
}

struct row {
	const struct chassis *chassis;
	const struct match *exact; /* or NULL */
	int rank;
};

/* Worst first, and within each health switches before adapters. */
static int rank_of(const struct reader *reader, const struct chassis *chassis)
{
	static const int ranks[HEALTH_COUNT] = {
		[HEALTH_CRITICAL] = 0, [HEALTH_WARNING] = 2, [HEALTH_UNKNOWN] = 4, [HEALTH_OK] = 6
	};

	return ranks[reader_chassis_health_rollup(reader, chassis)] + !chassis_is_switch(chassis);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (!a->exact != !b->exact)
		return a->exact ? -1 : 1;

	int order = a->rank != b->rank ? COMPARE(a->rank, b->rank)
				       : strverscmp(a->chassis->name, b->chassis->name);

	return order ? order : COMPARE(a->chassis->guid, b->chassis->guid);
}

/* The switch's end of a card's first link, or NULL. */
static const struct port *switch_port_of(const struct reader *reader, const struct chassis *chassis)
{
	return chassis->kind == CHASSIS_CARD && chassis->port_count
		       ? reader_peer(reader, chassis->ports[0])
		       : NULL;
}

static void describe_row(json_t *object, const struct reader *reader, const struct row *row)
{
	const struct chassis *chassis = row->chassis;
	const struct port *port =
		row->exact && row->exact->port ? row->exact->port : switch_port_of(reader, chassis);
	struct port_counts counts = { 0 };

	describe_device(object, reader, chassis);
	set_flag(object, "isExact", row->exact);
	if (port)
		describe_place(set_object(object, "port"), reader, port);
	for (size_t m = 0; m < chassis->module_count; m++)
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++)
			each_listed_port(reader, chassis->modules[m].chips[c], count_port, &counts);
	describe_port_counts(object, &counts);
	set_real(object, "hottest",
		 reader_chassis_summary(reader, chassis, SUMMARY_TEMPERATURE).value);
}

json_t *status_devices(const struct reader *reader, const struct http_request *request)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	const char *kind = status_parameter(request, "kind");
	struct search search = { .text = status_parameter(request, "search") };
	struct matches resolved = resolve(reader, search.text, true);
	struct map exact = { 0 };
	struct row *found = NULL;
	size_t count = 0;

	search.digits = search.text + (strncasecmp(search.text, "0x", 2) ? 0 : 2);
	for (size_t i = resolved.count; i-- > 0;)
		map_put(&exact, (uintptr_t)resolved.items[i].chassis, &resolved.items[i]);
	for (size_t i = 0; i < fleet->chassis_count; i++) {
		const struct chassis *chassis = fleet->chassis[i];
		const struct match *match = map_get(&exact, (uintptr_t)chassis);

		if (is_shown(chassis) && (match || matches(chassis, &search)) &&
		    (!kind[0] ||
		     !strcmp(kind, chassis_is_switch(chassis) ? "switches" : "adapters")))
			*ARRAY_APPEND(found, count) =
				(struct row){ chassis, match, rank_of(reader, chassis) };
	}
	array_sort(found, count, sizeof(*found), compare_rows);

	json_t *list = json_object();
	json_t *rows = set_array(list, "devices");
	size_t first = describe_page(list, request, count);

	for (size_t i = first; i < count && i < first + ROWS_PER_PAGE; i++)
		describe_row(append_object(rows), reader, &found[i]);
	map_clear(&exact, NULL);
	free(resolved.items);
	free(found);
	return list;
}
