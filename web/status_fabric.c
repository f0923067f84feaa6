/* The documents about the whole fabric. Their size does not grow with it. */
#include <stdlib.h>
#include <string.h>

#include "model/snapshot/chassis_summary.h"
#include "model/snapshot/dump_text.h"
#include "model/snapshot/findings.h"
#include "util/alloc.h"
#include "util/text.h"
#include "util/version.h"
#include "web/status_parts.h"

#define DEVICES_PER_PAGE 50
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

static bool is_switch(const struct chassis *chassis)
{
	return chassis->kind == CHASSIS_SWITCH || chassis->kind == CHASSIS_MODULAR;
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
		if (is_counted(fleet->chassis[i]) && is_switch(fleet->chassis[i]) == of_switches)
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
	uint64_t lid;       /* 0 unless text is a number */
};

static bool chip_matches(const struct reader *reader, const struct chip *chip,
			 const struct search *search)
{
	for (size_t i = 0; search->lid && i < chip->port_count; i++)
		if (reader_lid(reader, &chip->ports[i]) == search->lid)
			return true;
	/* A short number would be found in most GUIDs. */
	return strcasestr(chip->name, search->text) ||
	       strcasestr(chip->identity.description, search->text) ||
	       (strlen(search->digits) > 4 && strcasestr(chip->id, search->digits));
}

static bool matches(const struct reader *reader, const struct chassis *chassis,
		    const struct search *search)
{
	if (strcasestr(chassis->name, search->text) || strcasestr(chassis->model, search->text) ||
	    !strcasecmp(chassis->context, search->digits) ||
	    !strcasecmp(reader_hardware(reader, chassis)->product->serial, search->text))
		return true;
	for (size_t m = 0; m < chassis->module_count; m++)
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++)
			if (chip_matches(reader, chassis->modules[m].chips[c], search))
				return true;
	return false;
}

struct match {
	const struct chassis *chassis;
	int rank;
};

/* Worst first, and within each health switches before adapters. */
static int rank_of(const struct reader *reader, const struct chassis *chassis)
{
	static const int ranks[HEALTH_COUNT] = {
		[HEALTH_CRITICAL] = 0, [HEALTH_WARNING] = 2, [HEALTH_UNKNOWN] = 4, [HEALTH_OK] = 6
	};

	return ranks[reader_chassis_health_rollup(reader, chassis)] + !is_switch(chassis);
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;
	int order = a->rank != b->rank ? COMPARE(a->rank, b->rank)
				       : strverscmp(a->chassis->name, b->chassis->name);

	return order ? order : COMPARE(a->chassis->guid, b->chassis->guid);
}

static void describe_row(json_t *row, const struct reader *reader, const struct chassis *chassis)
{
	struct port_counts counts = { 0 };

	describe_device(row, reader, chassis);
	for (size_t m = 0; m < chassis->module_count; m++)
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++)
			each_listed_port(reader, chassis->modules[m].chips[c], count_port, &counts);
	describe_port_counts(row, &counts);
	set_real(row, "hottest",
		 reader_chassis_summary(reader, chassis, SUMMARY_TEMPERATURE).value);
}

json_t *status_devices(const struct reader *reader, const struct http_request *request)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	const char *kind = status_parameter(request, "kind");
	struct search search = { .text = status_parameter(request, "search") };
	struct match *found = NULL;
	size_t count = 0;
	uint64_t page;

	search.digits = search.text + (strncasecmp(search.text, "0x", 2) ? 0 : 2);
	if (!search.digits[0])
		search.digits = search.text;
	if (!text_to_u64(search.text, 0, &search.lid))
		search.lid = 0;
	for (size_t i = 0; i < fleet->chassis_count; i++) {
		const struct chassis *chassis = fleet->chassis[i];

		if (is_shown(chassis) && matches(reader, chassis, &search) &&
		    (!kind[0] || !strcmp(kind, is_switch(chassis) ? "switches" : "adapters")))
			*ARRAY_APPEND(found, count) =
				(struct match){ chassis, rank_of(reader, chassis) };
	}
	array_sort(found, count, sizeof(*found), compare_matches);

	size_t last_page = count ? (count - 1) / DEVICES_PER_PAGE : 0;

	if (!text_to_u64(status_parameter(request, "page"), 10, &page))
		page = 0;
	if (page > last_page)
		page = last_page;

	json_t *list = json_object();
	json_t *rows = set_array(list, "devices");
	size_t first = page * DEVICES_PER_PAGE;

	set_count(list, "count", count);
	set_count(list, "first", first);
	set_count(list, "page", page);
	set_count(list, "lastPage", last_page);
	for (size_t i = first; i < count && i < first + DEVICES_PER_PAGE; i++)
		describe_row(append_object(rows), reader, found[i].chassis);
	free(found);
	return list;
}
