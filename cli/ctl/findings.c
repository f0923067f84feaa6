/* findings. */
#include "cli/ctl/client.h"
#include "cli/ctl/table.h"
#include "util/findings_text.h"

static const struct column finding_columns[] = {
	{ "fabric", NULL, NULL, STYLE_TEXT },
	{ "check", NULL, NULL, STYLE_TEXT },
	{ "severity", NULL, "severity", STYLE_STATE },
	{ "device", NULL, "name", STYLE_TEXT },
	{ "guid", NULL, "guid", STYLE_GUID },
	{ "port", NULL, "port", STYLE_NUMBER },
	{ "peer", NULL, "peer/name", STYLE_TEXT },
	{ "peer_guid", NULL, "peer/guid", STYLE_GUID },
	{ "peer_port", NULL, "peer/port", STYLE_NUMBER },
	{ "text", NULL, "text", STYLE_TEXT },
	{ 0 },
};

static json_t *add_row(json_t *rows, const json_t *summary, const json_t *check,
		       const json_t *finding)
{
	json_t *row = row_add(rows, finding_columns, finding);

	row_set(row, "fabric", json_incref(value_at(summary, "fabric")));
	row_set(row, "check", json_incref(value_at(check, "check")));
	return row;
}

/* A check that had no readings gets a row too, so that it does not look as if it had passed. */
static void add_rows(json_t *rows, const json_t *summary, size_t limit)
{
	json_t *check;
	size_t i;

	json_array_foreach(value_at(summary, "checks"), i, check) {
		const json_t *worst = value_at(check, "worst");

		if (!integer_at(check, "examined"))
			row_set(add_row(rows, summary, check, NULL), "severity",
				json_string("Unknown"));
		for (size_t n = 0; n < limit && n < json_array_size(worst); n++)
			add_row(rows, summary, check, json_array_get(worst, n));
	}
}

static void print_summaries(const struct call *call, const json_t *summaries, size_t limit)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < json_array_size(summaries); i++) {
		if (prints_text(call)) {
			fputs(i ? "\n" : "", stdout);
			findings_print(stdout, json_array_get(summaries, i), limit);
		} else {
			add_rows(rows, json_array_get(summaries, i), limit);
		}
	}
	if (!prints_text(call) || !json_array_size(summaries))
		table_print(call, finding_columns, rows, "No subnet is read from here.");
	json_decref(rows);
}

int run_findings(struct call *call)
{
	uint64_t limit = prints_text(call) ? USUAL_FINDINGS_SHOWN : INT32_MAX;

	if (call_number(call, OPT_LIMIT, 0, INT32_MAX, &limit))
		return -1;

	json_t *fabrics = client_list(call, (struct listing){ ROOT "/Fabrics", .levels = 1 });
	json_t *summaries = json_array();
	int rc = fabrics ? 0 : -1;

	for (size_t i = 0; !rc && i < json_array_size(fabrics); i++)
		rc = json_array_append_new(summaries, client_get(call, "%s",
								 text_at(json_array_get(fabrics, i),
									 OEM "FindingsURI")));
	if (!rc)
		print_summaries(call, summaries, limit);
	json_decref(summaries);
	json_decref(fabrics);
	return rc;
}
