/* adapters and inventory. */
#include <string.h>

#include "cli/ctl/client.h"
#include "cli/ctl/names.h"
#include "cli/ctl/table.h"
#include "cli/ctl/value.h"
#include "util/map.h"
#include "util/text.h"

static const struct column item_columns[] = {
	{ "kind", "KIND", "Kind", STYLE_TEXT },
	{ "device", "DEVICE", "Device", STYLE_TEXT },
	{ "guid", NULL, "GUID", STYLE_GUID },
	{ "place", "PLACE", "Place", STYLE_TEXT },
	{ "model", "MODEL", "Model", STYLE_TEXT },
	{ "part_number", "PART", "PartNumber", STYLE_TEXT },
	{ "serial", "SERIAL", "SerialNumber", STYLE_TEXT },
	{ "revision", NULL, "Revision", STYLE_TEXT },
	{ "firmware", "FIRMWARE", "Firmware", STYLE_TEXT },
	{ "psid", NULL, "PSID", STYLE_TEXT },
	{ 0 },
};

static const struct column adapter_columns[] = {
	{ "device", "ADAPTER", "Device", STYLE_TEXT },
	{ "host", NULL, "Host", STYLE_TEXT },
	{ "guid", "GUID", "GUID", STYLE_GUID },
	{ "port", "PORT", "Port/PortNumber", STYLE_NUMBER },
	{ "lid", NULL, "Port/LID", STYLE_NUMBER },
	{ "state", "STATE", "Port/Condition", STYLE_STATE },
	{ "link", "LINK", "Port/Link", STYLE_TEXT },
	{ "health", "HEALTH", "Health", STYLE_STATE },
	{ "peer", "SWITCH", "Port/Peer", STYLE_TEXT },
	{ "peer_port", "PORT", "Port/PeerPort", STYLE_TEXT },
	{ "model", NULL, "Model", STYLE_TEXT },
	{ "serial", NULL, "SerialNumber", STYLE_TEXT },
	{ "firmware", "FIRMWARE", "Firmware", STYLE_TEXT },
	{ "psid", NULL, "PSID", STYLE_TEXT },
	{ 0 },
};

/* Adds the GUIDs of the chips and the chassis that the arguments name. */
static int select_devices(struct call *call, struct map *selected)
{
	for (size_t w = 0; w < call->word_count; w++) {
		json_t *answer = resolve_word(call, call->words[w]);
		json_t *match;
		size_t i;

		if (!answer)
			return -1;
		json_array_foreach(value_at(answer, "Matches"), i, match)
			map_put(selected,
				guid_at(match,
					value_at(match, "NodeGUID") ? "NodeGUID" : "ChassisId"),
				selected);
		json_decref(answer);
	}
	return 0;
}

/* An adapter gets a row for each of its ports. */
static void add_rows(json_t *rows, const struct column *columns, json_t *item)
{
	size_t ports = columns == adapter_columns ? json_array_size(value_at(item, "Ports")) : 0;

	for (size_t i = 0; i < ports || !i; i++) {
		row_set(item, "Port", json_incref(json_array_get(value_at(item, "Ports"), i)));
		row_add(rows, columns, item);
	}
}

static int by_device(const json_t *a, const json_t *b)
{
	return strverscmp(text_at(a, "device"), text_at(b, "device"));
}

static int list_items(struct call *call, const struct column *columns, const char *query,
		      const char *if_empty)
{
	struct map selected = { 0 };
	json_t *rows = json_array();
	char from[32] = "0";
	int rc = select_devices(call, &selected);

	while (!rc && from[0]) {
		json_t *page =
			client_get(call, MANAGER "/Oem/Ibmond/Inventory?From=%s%s", from, query);
		json_t *item;
		size_t i;

		json_array_foreach(value_at(page, "Items"), i, item)
			if (!call->word_count || map_get(&selected, guid_at(item, "GUID")) ||
			    map_get(&selected, guid_at(item, "ChassisGUID")))
				add_rows(rows, columns, item);
		text_copy(from, sizeof(from), text_at(page, "NextFrom"));
		rc = page ? 0 : -1;
		json_decref(page);
	}
	rows_sort(rows, by_device);
	if (!rc)
		table_print(call, columns, rows, if_empty);
	json_decref(rows);
	map_clear(&selected, NULL);
	return rc;
}

int run_adapters(struct call *call)
{
	return list_items(call, adapter_columns, "&Kind=Adapter", "No adapters.");
}

int run_inventory(struct call *call)
{
	return list_items(call, item_columns, "", "Nothing is known.");
}
