/* cabling. The daemon compares; this only prints. */
#include <string.h>

#include "cli/ctl/client.h"
#include "cli/ctl/table.h"
#include "cli/ctl/value.h"

static const struct column fault_columns[] = {
	{ "kind", "KIND", "kind", STYLE_TEXT },
	{ "text", "TEXT", "text", STYLE_TEXT },
	{ "device", NULL, "device", STYLE_TEXT },
	{ "guid", NULL, "guid", STYLE_GUID },
	{ "port", NULL, "port", STYLE_NUMBER },
	{ "fabric", NULL, NULL, STYLE_TEXT },
	{ 0 },
};

static int by_kind_and_text(const json_t *a, const json_t *b)
{
	int order = strcmp(text_at(a, "kind"), text_at(b, "kind"));

	return order ? order : strverscmp(text_at(a, "text"), text_at(b, "text"));
}

static int add_faults(struct call *call, const json_t *fabric, json_t *rows, bool *has_plans)
{
	json_t *cabling = client_get(call, "%s/" OEM "Cabling.json", text_at(fabric, URI));
	json_t *faults = value_at(cabling, "faults");
	json_t *fault;
	size_t i;
	int rc = cabling ? 0 : -1;

	if (cabling && !value_at(cabling, "count"))
		rc = call_fail(call, "there is no current sweep of %s; see ibmonctl doctor",
			       text_at(fabric, "Id"));
	json_array_foreach(faults, i, fault)
		row_set(row_add(rows, fault_columns, fault), "fabric",
			json_incref(value_at(fabric, "Id")));
	if ((size_t)integer_at(cabling, "count") > json_array_size(faults))
		fprintf(stderr, "ibmonctl: %s has %lld faults; not all are listed\n",
			text_at(fabric, "Id"), (long long)integer_at(cabling, "count"));
	*has_plans &= json_is_true(value_at(cabling, "has_plan"));
	json_decref(cabling);
	return rc;
}

int run_cabling(struct call *call)
{
	json_t *fabrics = client_list(call, (struct listing){ ROOT "/Fabrics", .levels = 1 });
	json_t *rows = json_array();
	bool has_plans = true;
	int rc = fabrics ? 0 : -1;

	if (fabrics && !json_array_size(fabrics))
		rc = call_fail(call, "this ibmond sweeps no subnet; see enabled under [fabric]");
	for (size_t i = 0; !rc && i < json_array_size(fabrics); i++)
		rc = add_faults(call, json_array_get(fabrics, i), rows, &has_plans);
	rows_sort(rows, by_kind_and_text);
	if (!rc)
		table_print(
			call, fault_columns, rows,
			has_plans
				? "The cabling is as planned."
				: "There is no plan in expected_topology, and nothing stands out.");
	json_decref(rows);
	json_decref(fabrics);
	return rc;
}
