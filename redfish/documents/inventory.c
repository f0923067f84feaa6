/* Every chassis, board, supply, fan, adapter and module, a page of chassis at a time. */
#include "redfish/documents/names.h"

#include <string.h>

#include "redfish/resources/question.h"
#include "util/host_name.h"

#define ITEMS_IN_PAGE 2000
#define ITEM_BYTES 1500 /* as JSON values and as text */

struct inventory {
	const struct reader *reader;
	const char *only_kind; /* or NULL */
	json_t *items;
	uint64_t chassis_guid; /* of the items that are being added */
};

static bool is_wanted(const struct inventory *inventory, const char *kind)
{
	return !inventory->only_kind || !strcasecmp(inventory->only_kind, kind);
}

/* The result is borrowed. */
static json_t *add_item(struct inventory *inventory, const char *kind, const char *device,
			uint64_t guid, const char *place, const struct nameplate *product)
{
	json_t *item = json_pack("{s:s, s:s, s:o, s:o}", "Kind", kind, "Device", device, "GUID",
				 value_guid(guid), "Place", json_text(place));

	put(item, "ChassisGUID", value_guid(inventory->chassis_guid));
	put(item, "Model", json_text(product->name));
	put(item, "PartNumber", json_text(product->part_number));
	put(item, "SerialNumber", json_text(product->serial));
	put(item, "Revision", json_text(product->revision));
	put(item, "Firmware", json_text(product->firmware));
	put(item, "PSID", json_text(product->psid));
	json_array_append_new(inventory->items, item);
	return item;
}

static json_t *link_object(const struct reader *reader, const struct port *port)
{
	const struct link *link = reader_link(reader, port);
	const struct port *peer = reader_peer(reader, port);
	json_t *object = json_object();

	put(object, "PortNumber", json_integer(port->number));
	put(object, "LID", value_positive(reader_lid(reader, port)));
	put(object, "Condition",
	    json_string(port_condition_names[reader_port_condition(reader, port)]));
	if (link && link->lanes && link->speed)
		put(object, "Link", json_sprintf("%ux%s", link->lanes, speed_names[link->speed]));
	if (peer) {
		put(object, "Peer", json_string(peer->chip->module->chassis->name));
		put(object, "PeerPort", json_string(peer->name));
	}
	return object;
}

static void add_adapter(struct inventory *inventory, const struct chip *chip)
{
	const struct reader *reader = inventory->reader;
	const struct fleet *fleet = reader->snapshot->fleet;
	uint64_t guid = chip->identity.guid;
	json_t *item = add_item(inventory, "Adapter", chip->name, guid, "",
				reader_chip_product(reader, chip));
	json_t *ports = json_array();

	put(item, "Model", json_text(reader_chip_text(reader, chip, CHIP_MODEL)));
	put(item, "SerialNumber", json_text(reader_chip_text(reader, chip, CHIP_SERIAL)));
	put(item, "Firmware", json_text(reader_chip_text(reader, chip, CHIP_FIRMWARE)));
	put(item, "PSID", json_text(reader_chip_text(reader, chip, CHIP_BOARD_ID)));
	put(item, "Host",
	    is_factory_name(chip->name) ? json_null()
					: json_stringn(chip->name, strcspn(chip->name, " ")));
	put(item, "Reachability",
	    json_string(reachability_names[reader_reachability(reader, chip)]));
	put(item, "Health", json_string(health_names[reader_chip_health_rollup(reader, chip)]));
	for (size_t i = fleet_port_position(fleet, guid, 0);
	     i < fleet->port_count && fleet->ports[i]->chip->identity.guid == guid; i++)
		json_array_append_new(ports, link_object(reader, fleet->ports[i]));
	put(item, "Ports", ports);
}

/* A module that holds several ports is listed at the first. */
static void add_modules(struct inventory *inventory, const struct chip *chip, const char *device)
{
	struct map cages = { 0 };

	for (const struct port *port = chip->ports; port < chip->ports + chip->port_count; port++) {
		const struct cable *cable = reader_last_cable(inventory->reader, port);
		struct nameplate product = { 0 };
		char title[PORT_NAME_SIZE];

		if (!cable || cable->state != CAGE_PLUGGED || !port_is_first_plane(port) ||
		    (cable->cage && map_put(&cages, cable->cage, inventory)))
			continue;
		memcpy(product.name, cable->vendor, sizeof(cable->vendor));
		memcpy(product.part_number, cable->part_number, sizeof(cable->part_number));
		memcpy(product.serial, cable->serial, sizeof(cable->serial));
		memcpy(product.revision, cable->revision, sizeof(cable->revision));
		add_item(inventory, "Module", device, chip->identity.guid,
			 reader_port_title(inventory->reader, port, title), &product);
	}
	map_clear(&cages, NULL);
}

static void add_chassis(struct inventory *inventory, const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(inventory->reader, chassis);
	bool holds_adapters = chassis->kind == CHASSIS_CARD || chassis->kind == CHASSIS_HOST;

	inventory->chassis_guid = chassis->guid;
	if (!holds_adapters && is_wanted(inventory, "Chassis")) {
		json_t *item = add_item(inventory, "Chassis", chassis->name, chassis->guid, "",
					hardware->product);

		if (chassis->model[0])
			put(item, "Model", json_string(chassis->model));
	}
	for (const struct part *part = hardware->parts;
	     part < hardware->parts + hardware->part_count; part++) {
		const char *kind = part->ref.kind == PART_SUPPLY ? "Supply"
				   : part->ref.kind == PART_FAN  ? "Fan"
								 : "Board";

		/* Most fans are only a tachometer, with nothing to list. */
		if (part->state != PART_ABSENT && is_wanted(inventory, kind) &&
		    (part->ref.kind != PART_FAN || part->product.serial[0]))
			add_item(inventory, kind, chassis->name, chassis->guid, part->name,
				 &part->product);
	}
	for (size_t m = 0; m < chassis->module_count; m++) {
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++) {
			const struct chip *chip = chassis->modules[m].chips[c];

			if (chip_is_host_adapter(chip) && is_wanted(inventory, "Adapter"))
				add_adapter(inventory, chip);
			if (is_wanted(inventory, "Module"))
				add_modules(inventory, chip,
					    holds_adapters ? chip->name : chassis->name);
		}
	}
}

/* Pages go by GUID, so that a device that comes or goes meanwhile shifts nothing. */
json_t *ask_inventory(const struct target *target, struct http_reply *reply)
{
	const struct question question = { .target = target, .reply = reply };
	const struct fleet *fleet = target->reader->snapshot->fleet;
	struct inventory inventory = { target->reader, question_text(&question, "Kind"), NULL, 0 };
	uint64_t from = 0;
	size_t next = 0;

	if (question_number(&question, "From", 0, UINT64_MAX, &from))
		return NULL;
	inventory.items = json_array();
	while (next < fleet->chassis_count && fleet->chassis[next]->guid < from)
		next++;
	for (size_t listed = 0; next < fleet->chassis_count && listed < ITEMS_IN_PAGE;) {
		add_chassis(&inventory, fleet->chassis[next++]);
		if (!target_may_keep(target,
				     (json_array_size(inventory.items) - listed) * ITEM_BYTES))
			break;
		listed = json_array_size(inventory.items);
	}
	return json_pack("{s:o, s:o}", "Items", inventory.items, "NextFrom",
			 next < fleet->chassis_count
				 ? json_sprintf("%" PRIu64, fleet->chassis[next]->guid)
				 : json_null());
}
