/* Lays a ledger's records out as a topology, and settles names and indexes. */
#include "model/record.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/shared.h"
#include "util/text.h"

/* Far above what the kernel gives its own interfaces, and still a valid InterfaceIndex. */
#define COMPUTED_INDEX_BASE 0x40000000U
#define COMPUTED_INDEX_CHIPS (1U << 22)

void chip_record_name(const struct chip_record *chip, char name[NAME_SIZE])
{
	const struct map *names = chip->ledger->settings.names;
	const char *mapped = names ? map_get(names, chip->identity.guid) : NULL;
	const char *description = chip->identity.description;

	if (mapped)
		text_copy(name, NAME_SIZE, mapped);
	else if (chip->inventory && description[0] == '@' && chip->inventory->host_name[0])
		/* Vendor drivers show this in sysfs, and send the host name in its place. */
		text_format(name, NAME_SIZE, "%s%s", chip->inventory->host_name, description + 1);
	else if (description[0])
		text_copy(name, NAME_SIZE, description);
	else if (chip->inventory)
		text_copy(name, NAME_SIZE, chip->inventory->device);
	else
		snprintf(name, NAME_SIZE, GUID_FORMAT, chip->identity.guid);
}

static void release_topology(void *block)
{
	struct topology *topology = block;

	free(topology->chassis);
	free(topology->modules);
	free(topology->chips);
	free(topology->ports);
	free(topology->module_chips);
	free(topology->chassis_ports);
	free(topology->inventories);
	free(topology->interfaces);
}

static struct topology *allocate_topology(const struct ledger *ledger)
{
	struct topology *topology = shared_new(sizeof(*topology), release_topology);
	size_t chips = ledger->chip_count;
	size_t ports = 0;
	size_t interfaces = 0;

	for (size_t i = 0; i < chips; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			ports++;
			interfaces += port->interface_count;
		}
	}
	topology->chassis = xcalloc(chips + 1, sizeof(*topology->chassis));
	topology->modules = xcalloc(chips, sizeof(*topology->modules));
	topology->chips = xcalloc(chips, sizeof(*topology->chips));
	topology->ports = xcalloc(ports, sizeof(*topology->ports));
	topology->module_chips = xcalloc(chips, sizeof(*topology->module_chips));
	topology->chassis_ports = xcalloc(ports, sizeof(*topology->chassis_ports));
	topology->inventories =
		xcalloc(ledger->kind == SOURCE_HOST ? chips : 0, sizeof(*topology->inventories));
	topology->interfaces = xcalloc(interfaces, sizeof(*topology->interfaces));
	return topology;
}

static void copy_port(struct port *port, const struct port_record *record,
		      struct ipoib_interface **spare_interfaces)
{
	port->identity = record->identity;
	port->number = record->number;
	port->if_index = record->number;
	if (port->chip->inventory)
		text_format(port->name, sizeof(port->name), "%.28s/%u",
			    port->chip->inventory->device, port->number);
	else
		snprintf(port->name, sizeof(port->name), "port %u", port->number);
	port->interfaces = *spare_interfaces;
	port->interface_count = record->interface_count;
	for (size_t i = 0; i < record->interface_count; i++)
		*(*spare_interfaces)++ = record->interfaces[i];
}

static void copy_chips(struct topology *topology, const struct ledger *ledger)
{
	struct ipoib_interface *spare_interfaces = topology->interfaces;

	topology->chip_count = ledger->chip_count;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		const struct chip_record *record = ledger->chips[i];
		struct chip *chip = &topology->chips[i];

		chip->identity = record->identity;
		chip->source = ledger->source;
		snprintf(chip->id, sizeof(chip->id), GUID_FORMAT, record->identity.guid);
		chip_record_name(record, chip->name);
		if (ledger->kind == SOURCE_HOST) {
			if (record->inventory)
				topology->inventories[i] = *record->inventory;
			chip->inventory = &topology->inventories[i];
		}
		topology->switch_count += chip->identity.kind == CHIP_SWITCH;
		topology->adapter_count += chip->identity.kind == CHIP_ADAPTER;

		chip->ports = &topology->ports[topology->port_count];
		FOR_EACH_PORT(port_record, record) {
			struct port *port = &topology->ports[topology->port_count++];

			port->chip = chip;
			copy_port(port, port_record, &spare_interfaces);
			chip->port_count++;
		}
	}
}

static void join_peers(struct topology *topology, const struct ledger *ledger)
{
	struct port *port = topology->ports;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(record, ledger->chips[i]) {
			const struct port_record *peer = record->peer;

			if (peer)
				port->peer = chip_port(
					topology_chip(topology, peer->chip->identity.guid),
					peer->number);
			port++;
		}
	}
}

/* Adapters of one host have no slot numbers to go by, so their indexes come from their GUIDs. */
static void index_host_ports(struct topology *topology)
{
	struct map taken = { 0 };
	struct port *port = topology->ports;

	for (size_t i = 0; i < topology->chip_count; i++) {
		struct chip *chip = &topology->chips[i];
		uint32_t place = text_hash(chip->id) % COMPUTED_INDEX_CHIPS;

		while (map_put(&taken, place, chip))
			place = (place + 1) % COMPUTED_INDEX_CHIPS;
		for (size_t n = 0; n < chip->port_count; n++, port++) {
			port->if_index = COMPUTED_INDEX_BASE | place << 8 | port->number;
			port->host_if_index = port->if_index;
			for (size_t k = port->interface_count; k-- > 0;)
				if (!port->interfaces[k].is_child && port->interfaces[k].if_index)
					port->host_if_index = port->interfaces[k].if_index;
		}
	}
	map_clear(&taken, NULL);
}

static int compare_if_indexes(const void *a, const void *b)
{
	return COMPARE((*(const struct port *const *)a)->if_index,
		       (*(const struct port *const *)b)->if_index);
}

/* Adds a chassis that holds a run of chips, each on a module of its own. */
static struct chassis *add_chassis(struct topology *topology, size_t first, size_t count)
{
	struct chassis *chassis = &topology->chassis[topology->chassis_count++];
	const struct port **ports = topology->chassis_ports;

	if (count)
		ports += topology->chips[first].ports - topology->ports;
	chassis->modules = &topology->modules[topology->module_count];
	chassis->module_count = count;
	chassis->ports = ports;
	for (size_t i = first; i < first + count; i++) {
		struct chip *chip = &topology->chips[i];
		struct module *module = &topology->modules[topology->module_count++];

		topology->module_chips[i] = chip;
		*module = (struct module){ .chassis = chassis,
					   .chips = &topology->module_chips[i],
					   .chip_count = 1 };
		chip->module = module;
		for (size_t n = 0; n < chip->port_count; n++)
			ports[chassis->port_count++] = &chip->ports[n];
	}
	array_sort(ports, chassis->port_count, sizeof(*ports), compare_if_indexes);
	return chassis;
}

static void house_host_adapters(struct topology *topology, const char *host_name)
{
	index_host_ports(topology);

	struct chassis *chassis = add_chassis(topology, 0, topology->chip_count);

	chassis->kind = CHASSIS_HOST;
	text_copy(chassis->context, sizeof(chassis->context), HOST_CONTEXT);
	text_copy(chassis->name, sizeof(chassis->name), host_name ? host_name : HOST_CONTEXT);
}

static void house_fabric_chips(struct topology *topology)
{
	for (size_t i = 0; i < topology->chip_count; i++) {
		const struct chip *chip = &topology->chips[i];
		struct chassis *chassis = add_chassis(topology, i, 1);

		chassis->kind = chip->identity.kind == CHIP_ADAPTER ? CHASSIS_CARD : CHASSIS_SWITCH;
		chassis->guid = chip->identity.guid;
		text_copy(chassis->name, sizeof(chassis->name), chip->name);
		if (chassis->kind == CHASSIS_SWITCH)
			text_copy(chassis->context, sizeof(chassis->context), chip->id);
	}
}

static int compare_records(const void *a, const void *b)
{
	return COMPARE((*(struct chip_record *const *)a)->identity.guid,
		       (*(struct chip_record *const *)b)->identity.guid);
}

const struct topology *ledger_build_topology(struct ledger *ledger)
{
	struct topology *topology = allocate_topology(ledger);

	array_sort(ledger->chips, ledger->chip_count, sizeof(*ledger->chips), compare_records);
	copy_chips(topology, ledger);
	join_peers(topology, ledger);
	if (ledger->kind == SOURCE_HOST)
		house_host_adapters(topology, ledger->settings.host_name);
	else
		house_fabric_chips(topology);
	return topology;
}
