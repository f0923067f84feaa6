#include "collectors/ibdiagnet/sections.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/shared.h"

int run_read(struct run *run, struct lines *lines, struct error *error)
{
	static const struct csv_section *const sections[] = {
		&run_info_section,     &nodes_section,          &ports_section,
		&links_section,        &extended_ports_section, &fec_section,
		&labels_section,       &managers_section,       &counters_section,
		&ticks_section,        &error_rates_section,    &nodes_info_section,
		&firmware_section,     &nameplates_section,     &chip_temperatures_section,
		&temperatures_section, &supplies_section,       &fans_section,
		&fan_limits_section,   &cables_section,
	};
	static const struct csv_format format = { sections, ARRAY_SIZE(sections), take_comment };

	if (db_csv_read(lines, &format, run, error) < 0)
		return -1;
	return run->node_count ? 0 : lines_error(lines, error, "the run found no nodes");
}

static void free_cable(struct cable *cable)
{
	if (cable)
		shared_unref(cable->monitors);
	free(cable);
}

void run_clear(struct run *run)
{
	for (size_t i = 0; i < run->node_count; i++) {
		struct run_node *node = run->nodes[i];

		for (unsigned number = 0; number <= node->identity.port_count; number++) {
			free(node->slots[number].port);
			free_cable(node->slots[number].cable);
		}
		shared_unref(node->equipment);
		free(node->slots);
		free(node);
	}
	free(run->nodes);
	map_clear(&run->nodes_by_guid, NULL);
	*run = (struct run){ 0 };
}

struct run_slot *run_slot(const struct run *run, uint64_t guid, uint64_t number)
{
	struct run_node *node = map_get(&run->nodes_by_guid, guid);

	return node && number <= node->identity.port_count ? &node->slots[number] : NULL;
}

struct cable *run_slot_new_cable(struct run_slot *slot)
{
	free_cable(slot->cable);
	slot->cable = xcalloc(1, sizeof(*slot->cable));
	*slot->cable = cable_unknown();
	return slot->cable;
}

static uint64_t guid_of_row(const struct run *run, struct row *row)
{
	if (!run->node_count)
		row_refuse(row, "no NODES come before this section");
	return row_guid(row, COLUMN_NODE);
}

struct run_node *node_of_row(const struct run *run, struct row *row)
{
	return map_get(&run->nodes_by_guid, guid_of_row(run, row));
}

struct run_slot *slot_of_row(const struct run *run, struct row *row)
{
	uint64_t guid = guid_of_row(run, row);
	uint64_t number = row_needed(row, COLUMN_PORT, 0, UINT8_MAX);

	return row_is_refused(row) ? NULL : run_slot(run, guid, number);
}

struct run_port *port_of_row(const struct run *run, struct row *row)
{
	struct run_slot *slot = slot_of_row(run, row);

	return slot ? slot->port : NULL;
}
