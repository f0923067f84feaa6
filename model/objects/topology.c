#include "model/objects/topology.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

/* The IEEE never assigns the company id ffffff. */
#define STAND_IN_PREFIX 0xffffff0000000000
#define AGGREGATION_NODE_DEVICE 0xcf09

const char *const chip_kind_names[CHIP_ROUTER + 1] = { "Unknown", "Adapter", "Switch", "Router" };

const char *const slot_kind_names[] = {
	[SLOT_LEAF] = "leaf", [SLOT_SPINE] = "spine", [SLOT_ROUTER] = "router"
};

const char *const link_layer_names[LAYER_COUNT] = { "Unknown", "InfiniBand", "Ethernet",
						    "OmniPath" };

const char *const adapter_function_names[FUNCTION_COUNT] = { "Unknown", "Physical", "Virtual",
							     "Guest", "NVSwitchBridge" };

static int compare_guid_to_chip(const void *guid, const void *chip)
{
	return COMPARE(*(const uint64_t *)guid, ((const struct chip *)chip)->identity.guid);
}

const struct chip *topology_chip(const struct topology *topology, uint64_t guid)
{
	return bsearch(&guid, topology->chips, topology->chip_count, sizeof(*topology->chips),
		       compare_guid_to_chip);
}

static int compare_number_to_port(const void *number, const void *port)
{
	return COMPARE(*(const unsigned *)number, ((const struct port *)port)->number);
}

const struct port *chip_port(const struct chip *chip, unsigned number)
{
	return bsearch(&number, chip->ports, chip->port_count, sizeof(*chip->ports),
		       compare_number_to_port);
}

bool function_is_on_fabric(enum adapter_function function, enum link_layer layer)
{
	return layer != LAYER_ETHERNET && function != FUNCTION_VIRTUAL &&
	       function != FUNCTION_NVSWITCH;
}

bool port_is_on_fabric(const struct port *port)
{
	const struct adapter_inventory *inventory = port->chip->inventory;

	return function_is_on_fabric(inventory ? inventory->function : FUNCTION_UNKNOWN,
				     port->identity.layer);
}

bool chip_is_on_fabric(const struct chip *chip)
{
	if (!chip->inventory)
		return true;
	for (size_t i = 0; i < chip->port_count; i++)
		if (port_is_on_fabric(&chip->ports[i]))
			return true;
	return !chip->port_count && function_is_on_fabric(chip->inventory->function, LAYER_UNKNOWN);
}

bool chassis_has_planes(const struct chassis *chassis)
{
	return chassis->kind == CHASSIS_SWITCH && !chassis->whole &&
	       chassis->modules[0].chips[0]->plane;
}

uint32_t chassis_if_index(const struct chassis *chassis, const struct port *port)
{
	return chassis && chassis->whole ? port->number : port->if_index;
}

bool port_is_first_plane(const struct port *port)
{
	FOR_EACH_PLANE(other, port)
		if (other->plane < port->plane)
			return false;
	return true;
}

uint64_t guid_stand_in(const char *device)
{
	return STAND_IN_PREFIX | (text_hash(device) & ~STAND_IN_PREFIX);
}

bool guid_is_stand_in(uint64_t guid)
{
	return (guid & STAND_IN_PREFIX) == STAND_IN_PREFIX;
}

bool chip_is_aggregation_node(const struct chip_identity *identity)
{
	return identity->kind == CHIP_ADAPTER &&
	       (identity->device_id == AGGREGATION_NODE_DEVICE ||
		strstr(identity->description, "Technologies Aggregation Node"));
}

bool system_guid_is_placeholder(uint64_t guid)
{
	return guid == 0 || guid == 0x0102030405;
}

const char *vendor_name(uint32_t vendor_id)
{
	static const struct {
		uint32_t id;
		const char *name;
	} vendors[] = {
		{ 0x0002c9, "Mellanox" }, { 0x0005ad, "Cisco" }, { 0x00066a, "QLogic" },
		{ 0x0008f1, "Voltaire" }, { 0x001175, "Intel" }, { 0x00119f, "Bull" },
		{ 0x080038, "Bull" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		if (vendors[i].id == vendor_id)
			return vendors[i].name;
	return NULL;
}

bool chip_is_host_adapter(const struct chip *chip)
{
	return chip->identity.kind == CHIP_ADAPTER && !chip->is_aggregation_node &&
	       !chip->module->slot_kind;
}

bool chip_had_guid(const struct chip *chip, uint64_t guid)
{
	for (size_t i = 0; guid && i < MOST_FORMERS; i++)
		if (chip->formers[i] == guid)
			return true;
	return false;
}
