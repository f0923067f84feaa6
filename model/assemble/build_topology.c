/* Builds a topology of chassis, modules, chips and ports from a ledger's records. */
#include "model/assemble/assemble.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/assemble/own_chassis.h"
#include "model/assemble/planes.h"
#include "model/assemble/tiers.h"
#include "util/host_name.h"
#include "util/shared.h"
#include "util/text.h"

/* Far above what the kernel gives its own interfaces, and still a valid InterfaceIndex. */
#define COMPUTED_INDEX_BASE 0x40000000U
#define COMPUTED_INDEX_CHIPS (1U << 22)

static const char *mapped_name(const struct ledger *ledger, uint64_t guid)
{
	const struct chip_record *chip = map_get(&ledger->chips_by_guid, guid);
	const struct map *names = ledger->settings.names;
	const char *name = names ? map_get(names, guid) : NULL;

	for (size_t i = 0; names && !name && chip && chip->inherited && i < MOST_FORMERS; i++)
		name = map_get(names, chip->inherited->formers[i]);
	return name;
}

static const char *chip_name(struct pool *names, const struct chip_record *record)
{
	const char *mapped = mapped_name(record->ledger, record->identity.guid);
	const char *description = record->identity.description;
	char name[NAME_SIZE];

	if (mapped)
		text_copy(name, sizeof(name), mapped);
	else if (record->inherited && record->inherited->name[0] &&
		 !strcmp(record->inherited->description, description))
		text_copy(name, sizeof(name), record->inherited->name);
	else if (record->inventory && description[0] == '@' && record->inventory->host_name[0])
		/* Vendor drivers show '@' in sysfs, and send the host name in its place. */
		text_format(name, sizeof(name), "%s%s", record->inventory->host_name,
			    description + 1);
	else if (description[0])
		return record->topo->identity.description;
	else
		text_copy(name, sizeof(name),
			  record->inventory ? record->inventory->device : record->topo->id);
	return pool_keep(names, name);
}

static void release_topology(void *block)
{
	struct topology *topology = block;

	free(topology->chassis);
	free(topology->modules);
	free(topology->chips);
	free(topology->ports);
	free(topology->chip_chassis);
	free(topology->module_chips);
	free(topology->chassis_ports);
	free(topology->inventories);
	free(topology->interfaces);
	pool_clear(&topology->names);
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

static void copy_ports(struct topology *topology, struct chip_record *owner,
		       struct ipoib_interface **spare_interfaces)
{
	owner->topo->ports = &topology->ports[topology->port_count];
	FOR_EACH_PORT(record, owner) {
		struct port *port = &topology->ports[topology->port_count++];

		record->topo = port;
		record->next_plane = NULL;
		owner->topo->port_count++;
		port->chip = owner->topo;
		port->identity = record->identity;
		port->number = record->number;
		port->interfaces = *spare_interfaces;
		port->interface_count = record->interface_count;
		for (size_t i = 0; i < record->interface_count; i++)
			*(*spare_interfaces)++ = record->interfaces[i];
	}
}

static void copy_chips(struct topology *topology, const struct ledger *ledger)
{
	struct ipoib_interface *spare_interfaces = topology->interfaces;

	topology->chip_count = ledger->chip_count;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *record = ledger->chips[i];
		struct chip *chip = &topology->chips[i];

		record->topo = chip;
		chip->identity = record->identity;
		chip->source = ledger->source;
		if (record->inherited)
			memcpy(chip->formers, record->inherited->formers, sizeof(chip->formers));
		chip->position = record->placement.position;
		chip->plane = record->placement.plane;
		chip->is_aggregation_node = chip_is_aggregation_node(&chip->identity);
		snprintf(chip->id, sizeof(chip->id), GUID_FORMAT, record->identity.guid);
		chip->name = chip_name(&topology->names, record);
		if (ledger->kind == SOURCE_HOST) {
			if (record->inventory)
				topology->inventories[i] = *record->inventory;
			chip->inventory = &topology->inventories[i];
		}
		topology->switch_count += chip->identity.kind == CHIP_SWITCH;
		topology->adapter_count += chip->identity.kind == CHIP_ADAPTER &&
					   !chip->is_aggregation_node &&
					   !record->placement.slot_kind;
		copy_ports(topology, record, &spare_interfaces);
	}
	for (size_t i = 0; i < ledger->chip_count; i++)
		FOR_EACH_PORT(port, ledger->chips[i])
			port->topo->peer = port->peer ? port->peer->topo : NULL;
}

/* Adapters of one host have no slot numbers to go by, so their indexes come from their GUIDs. */
static void index_host_ports(const struct ledger *ledger)
{
	struct map taken = { 0 };

	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];
		uint32_t place = text_hash(chip->topo->id) % COMPUTED_INDEX_CHIPS;

		while (map_put(&taken, place, chip))
			place = (place + 1) % COMPUTED_INDEX_CHIPS;
		FOR_EACH_PORT(record, chip) {
			struct port *port = record->topo;

			port->if_index = COMPUTED_INDEX_BASE | place << 8 | port->number;
			port->host_if_index = port->if_index;
			for (size_t k = port->interface_count; k-- > 0;)
				if (!port->interfaces[k].is_child && port->interfaces[k].if_index)
					port->host_if_index = port->interfaces[k].if_index;
		}
	}
	map_clear(&taken, NULL);
}

static bool shares_chassis(const struct placement *place)
{
	return place->slot_kind || place->plane;
}

/* Adds a chassis with count chips from placed[first]. placed is sorted by placement. */
static struct chassis *add_chassis(struct topology *topology, struct chip_record **placed,
				   size_t first, size_t count)
{
	struct chassis *chassis = &topology->chassis[topology->chassis_count++];
	struct module *module = NULL;

	chassis->modules = &topology->modules[topology->module_count];
	for (size_t i = first; i < first + count; i++) {
		const struct placement *place = &placed[i]->placement;

		if (!module || !shares_chassis(place) || place->slot_kind != module->slot_kind ||
		    place->slot != module->slot) {
			module = &topology->modules[topology->module_count++];
			*module = (struct module){ .chassis = chassis,
						   .slot_kind = place->slot_kind,
						   .slot = place->slot,
						   .chips = &topology->module_chips[i] };
			chassis->module_count++;
		}
		topology->module_chips[i] = placed[i]->topo;
		placed[i]->topo->module = module;
		module->chip_count++;
	}
	return chassis;
}

static const char *chassis_name(struct pool *names, const struct chassis *chassis,
				const struct chip_record *first, const struct profile *profile)
{
	const char *mapped = mapped_name(first->ledger, chassis->guid);
	char name[NAME_SIZE];

	/* A Voltaire chassis uses one chip's GUID, but must not get that chip's mapped name. */
	if (mapped && !first->placement.board_speed)
		text_copy(name, sizeof(name), mapped);
	else if (profile->name)
		text_copy(name, sizeof(name), profile->name);
	else if (!shares_chassis(&first->placement))
		return first->topo->name;
	else if (first->placement.name[0])
		text_copy(name, sizeof(name), first->placement.name);
	else
		text_format(name, sizeof(name), "%s %s", chassis->model, chassis->context);
	return pool_keep(names, name);
}

static void house_fabric_chips(struct topology *topology, const struct ledger *ledger,
			       struct chip_record **placed)
{
	for (size_t first = 0, count; first < ledger->chip_count; first += count) {
		const struct chip_record *chip = placed[first];

		for (count = 1;
		     shares_chassis(&chip->placement) && first + count < ledger->chip_count;
		     count++)
			if (placed[first + count]->placement.chassis_guid !=
			    chip->placement.chassis_guid)
				break;

		struct chassis *chassis = add_chassis(topology, placed, first, count);

		chassis->guid = chip->placement.chassis_guid;
		chassis->kind = chip->placement.slot_kind             ? CHASSIS_MODULAR
				: chip->identity.kind == CHIP_ADAPTER ? CHASSIS_CARD
								      : CHASSIS_SWITCH;
		memcpy(chassis->model, chip->placement.model, sizeof(chassis->model));
		if (chassis->kind != CHASSIS_CARD)
			snprintf(chassis->context, sizeof(chassis->context), GUID_FORMAT,
				 chassis->guid);
	}
}

static int compare_if_indexes(const void *a, const void *b)
{
	return COMPARE((*(const struct port *const *)a)->if_index,
		       (*(const struct port *const *)b)->if_index);
}

/* Names the chassis and its ports, and lists the ports. Its chips are at the start of chips;
 * returns how many there are. */
static size_t furnish_chassis(const struct ledger *ledger, struct pool *names,
			      struct chassis *chassis, struct chip_record **chips,
			      const struct port **ports)
{
	struct profile profile = profile_for(&ledger->settings.profiles, chassis, "");
	size_t count = 0;

	for (size_t m = 0; m < chassis->module_count; m++)
		count += chassis->modules[m].chip_count;
	chassis->source = ledger->source;
	chassis->ports = ports;
	for (size_t i = 0; i < count; i++) {
		chip_record_label_ports(chips[i], &profile, names);
		FOR_EACH_PORT(port, chips[i]) {
			ports[chassis->port_count++] = port->topo;
			chassis->front_port_count += !port->topo->is_internal;
		}
	}
	if (chassis->kind == CHASSIS_HOST) {
		index_host_ports(ledger);
	} else {
		if (profile.model)
			text_copy(chassis->model, sizeof(chassis->model), profile.model);
		chassis->name = chassis_name(names, chassis, chips[0], &profile);
		chassis->location = profile.location ? pool_keep(names, profile.location) : NULL;
		chassis->contact = profile.contact ? pool_keep(names, profile.contact) : NULL;
	}
	/* A switch with planes has its ports in order already, by chip and number. */
	if (!chassis_has_planes(chassis))
		array_sort(ports, chassis->port_count, sizeof(*ports), compare_if_indexes);
	return count;
}

static void mark_shared_names(struct topology *topology)
{
	struct map by_name = { 0 };

	for (struct chassis *chassis = topology->chassis;
	     chassis < topology->chassis + topology->chassis_count; chassis++) {
		struct chassis *namesake =
			chassis->context[0] && chassis->kind != CHASSIS_CARD &&
					is_factory_name(chassis->name)
				? map_put(&by_name, text_hash(chassis->name), chassis)
				: NULL;

		if (namesake)
			namesake->shares_name = chassis->shares_name = true;
	}
	map_clear(&by_name, NULL);
}

static int compare_guids(const void *a, const void *b)
{
	return COMPARE((*(struct chip_record *const *)a)->identity.guid,
		       (*(struct chip_record *const *)b)->identity.guid);
}

static int compare_places(const void *a, const void *b)
{
	return placement_compare(&(*(struct chip_record *const *)a)->placement,
				 &(*(struct chip_record *const *)b)->placement);
}

static const struct topology *build_topology(struct ledger *ledger)
{
	struct topology *topology = allocate_topology(ledger);
	struct chip_record **placed = xcalloc(ledger->chip_count, sizeof(*placed));

	array_sort(ledger->chips, ledger->chip_count, sizeof(*ledger->chips), compare_guids);
	ledger_place_chips(ledger);
	ledger_place_planes(ledger);
	copy_chips(topology, ledger);
	for (size_t i = 0; i < ledger->chip_count; i++)
		placed[i] = ledger->chips[i];
	array_sort(placed, ledger->chip_count, sizeof(*placed), compare_places);

	if (ledger->kind == SOURCE_HOST) {
		struct chassis *host = add_chassis(topology, placed, 0, ledger->chip_count);
		const char *given = ledger->settings.host_name;
		char name[NAME_SIZE];

		host->kind = CHASSIS_HOST;
		text_copy(host->context, sizeof(host->context), HOST_CONTEXT);
		text_copy(name, sizeof(name), given ? given : HOST_CONTEXT);
		host->name = pool_keep(&topology->names, name);
	} else {
		house_fabric_chips(topology, ledger, placed);
	}

	size_t chips = 0;
	size_t ports = 0;

	for (struct chassis *chassis = topology->chassis;
	     chassis < topology->chassis + topology->chassis_count; chassis++) {
		chips += furnish_chassis(ledger, &topology->names, chassis, placed + chips,
					 topology->chassis_ports + ports);
		ports += chassis->port_count;
	}
	mark_shared_names(topology);
	topology_find_tiers(topology);
	ledger_join_planes(ledger, topology);
	ledger_add_own_chassis(ledger, topology);
	free(placed);
	return topology;
}

const struct topology *ledger_topology(struct ledger *ledger)
{
	if (!ledger->topology) {
		ledger->topology = build_topology(ledger);
		ledger->topology_is_new = true;
	}
	return ledger->topology;
}
