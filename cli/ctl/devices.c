#include "cli/ctl/devices.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/names.h"
#include "util/alloc.h"
#include "util/text.h"

const char *const device_kind_names[DEVICE_KIND_COUNT] = {
	"director", "board", "chip", "switch", "host", "adapter",
};

static const char *const chassis_types[DEVICE_KIND_COUNT] = {
	[DEVICE_DIRECTOR] = "Enclosure", [DEVICE_BOARD] = "Module", [DEVICE_SWITCH] = "RackMount",
	[DEVICE_HOST] = "Other",         [DEVICE_ADAPTER] = "Card",
};

json_t *device_resource(const struct device *device)
{
	return device->chassis ? device->chassis : device->chip;
}

json_t *device_state(const struct device *device)
{
	json_t *resource = device_resource(device);

	if (text_is(resource, "Status/State", "Enabled"))
		return json_string("Reachable");
	if (text_is(resource, "Status/State", "UnavailableOffline"))
		return json_string("Unreachable");
	return json_incref(value_at(resource, "Status/State"));
}

bool device_is_in(const struct device *device, const struct device *outer)
{
	while (device && device != outer)
		device = device->parent;
	return device != NULL;
}

static struct device *add_device(struct devices *devices, enum device_kind kind, json_t *resource)
{
	struct device *device = xcalloc(1, sizeof(*device));

	*device = (struct device){ .kind = kind,
				   .name = text_at(resource, "Name"),
				   .guid = guid_at(resource, "Id") };
	*ARRAY_APPEND(devices->all, devices->count) = device;
	return device;
}

static struct device *chassis_at(const struct map *by_uri, const json_t *from, const char *link)
{
	return map_get(by_uri, text_hash(text_at(from, link)));
}

static int load_chassis(struct call *call, struct devices *devices, struct map *by_uri)
{
	json_t *list = client_list(call, (struct listing){ ROOT "/Chassis", .levels = 1 });
	json_t *chassis;
	size_t i;

	json_array_foreach(list, i, chassis) {
		enum device_kind kind = DEVICE_HOST;

		for (enum device_kind each = 0; each < DEVICE_KIND_COUNT; each++)
			if (chassis_types[each] &&
			    text_is(chassis, "ChassisType", chassis_types[each]))
				kind = each;

		struct device *device = add_device(devices, kind, chassis);

		device->chassis = json_incref(chassis);
		/* The daemon lists a chassis before those that it contains. */
		device->parent = chassis_at(by_uri, chassis, "Links/ContainedBy/" URI);
		map_put(by_uri, text_hash(text_at(chassis, URI)), device);
		if (kind == DEVICE_ADAPTER)
			device->node_uri = xasprintf("%s/NetworkAdapters/%s", text_at(chassis, URI),
						     text_at(chassis, "Id"));
	}
	json_decref(list);
	return list ? 0 : -1;
}

static int load_chips(struct call *call, struct devices *devices, const struct map *by_uri,
		      const char *fabric)
{
	json_t *list = client_list(call, (struct listing){ fabric, "Switches", .levels = 1 });
	json_t *chip;
	size_t i;

	json_array_foreach(list, i, chip) {
		struct device *holder = chassis_at(by_uri, chip, "Links/Chassis/" URI);
		struct device *device = holder;

		if (!holder || holder->kind != DEVICE_SWITCH) {
			device = add_device(devices, DEVICE_CHIP, chip);
			device->parent = holder;
		} else if (device->chip) {
			continue; /* already listed by another subnet */
		}
		device->chip = json_incref(chip);
		device->guid = guid_at(chip, "Id");
		device->node_uri = xstrdup(text_at(chip, URI));
	}
	json_decref(list);
	return list ? 0 : -1;
}

static int compare_devices(const void *left, const void *right)
{
	const struct device *a = *(struct device *const *)left;
	const struct device *b = *(struct device *const *)right;
	int order = a->kind != b->kind ? COMPARE(a->kind, b->kind) : strverscmp(a->name, b->name);

	return order ? order : COMPARE(a->guid, b->guid);
}

/* A chip that is a device of its own here is found by its GUID, and anything else by its chassis.
 */
static int name_by_word(struct call *call, struct devices *devices, const struct map *by_uri,
			const char *word)
{
	json_t *answer = resolve_word(call, word);
	json_t *match;
	size_t i;

	json_array_foreach(value_at(answer, "Matches"), i, match) {
		char *uri = xasprintf(ROOT "/Chassis/%s", text_at(match, "ChassisId"));
		struct device *device = map_get(&devices->nodes, guid_at(match, "NodeGUID"));

		device = device ? device : map_get(by_uri, text_hash(uri));
		if (device)
			device->named = true;
		free(uri);
	}
	take_port_of(call, answer);
	devices->is_one_host = json_is_true(value_at(answer, "OneHost"));
	json_decref(answer);
	return answer ? 0 : -1;
}

/* Warn if the subnet is not being collected: an empty list of faults would look healthy. */
static void warn_if_stale(const json_t *fabric)
{
	if (!json_is_true(value_at(fabric, OEM "Collector/Collecting")))
		fprintf(stderr,
			"ibmonctl: %s has no current sweep, so its readings are unknown; see "
			"ibmonctl doctor\n",
			text_at(fabric, "Id"));
}

int devices_load(struct call *call, struct devices *devices)
{
	struct map by_uri = { 0 };
	json_t *fabrics = client_list(call, (struct listing){ ROOT "/Fabrics", .levels = 1 });

	*devices = (struct devices){ 0 };

	int rc = fabrics ? load_chassis(call, devices, &by_uri) : -1;

	for (size_t i = 0; !rc && i < json_array_size(fabrics); i++) {
		warn_if_stale(json_array_get(fabrics, i));
		rc = load_chips(call, devices, &by_uri, text_at(json_array_get(fabrics, i), URI));
	}
	array_sort(devices->all, devices->count, sizeof(*devices->all), compare_devices);
	/* The NULL that ends FOR_EACH_DEVICE. */
	devices->all = array_extend(devices->all, devices->count, sizeof(*devices->all));
	FOR_EACH_DEVICE(device, devices)
		if (device->node_uri)
			map_put(&devices->nodes, device->guid, device);
	for (size_t i = 0; !rc && i < call->word_count; i++)
		rc = name_by_word(call, devices, &by_uri, call->words[i]);
	FOR_EACH_DEVICE(device, devices) {
		device->selected = !call->word_count;
		for (const struct device *outer = device; outer; outer = outer->parent)
			device->selected |= outer->named;
	}
	map_clear(&by_uri, NULL);
	json_decref(fabrics);
	return rc;
}

void devices_free(struct devices *devices)
{
	FOR_EACH_DEVICE(device, devices) {
		json_decref(device->chassis);
		json_decref(device->chip);
		free(device->node_uri);
		free(device);
	}
	free(devices->all);
	map_clear(&devices->nodes, NULL);
}

int with_devices(struct call *call, int (*use)(struct call *call, const struct devices *devices))
{
	struct devices devices;
	int rc = devices_load(call, &devices) ? -1 : use(call, &devices);

	devices_free(&devices);
	return rc;
}

struct device *devices_only(struct call *call, const struct devices *devices)
{
	struct device *found = NULL;
	char choices[300] = "";
	size_t count = 0;

	FOR_EACH_DEVICE(device, devices) {
		if (!device->named)
			continue;
		found = device;
		text_format(choices, sizeof(choices), "%s%s%s (%s)", choices, count++ ? ", " : "",
			    text_at(device_resource(device), "Id"), device->name);
	}
	if (count == 1)
		return found;
	error_format(&call->error, "\"%s\" is %zu devices; name one of: %s", call->words[0], count,
		     choices);
	return NULL;
}
