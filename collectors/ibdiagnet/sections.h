/* The sections of a db_csv that are read, and what their readers share. */
#ifndef IBMOND_COLLECTORS_IBDIAGNET_SECTIONS_H
#define IBMOND_COLLECTORS_IBDIAGNET_SECTIONS_H

#include "collectors/ibdiagnet/db_csv.h"
#include "collectors/ibdiagnet/run.h"

/* A section about nodes or ports wants these columns first. */
enum {
	COLUMN_NODE,
	COLUMN_PORT
};

#define NODE_COLUMN "NodeGUID"
#define PORT_COLUMNS NODE_COLUMN, "PortNum"

#define SECTION(its_name, its_take, its_columns, needed)                                           \
	.name = (its_name), .take = (its_take), .columns = (its_columns),                          \
	.column_count = ARRAY_SIZE(its_columns), .needed_columns = (needed)

/* What a row is about. NULL, for the row to be skipped, if NODES or PORTS did not list it. */
struct run_node *node_of_row(const struct run *run, struct row *row);
struct run_slot *slot_of_row(const struct run *run, struct row *row);
struct run_port *port_of_row(const struct run *run, struct row *row);

/* topology_sections.c */
void take_comment(struct run *run, const char *line);
extern const struct csv_section run_info_section, nodes_section, ports_section, links_section,
	extended_ports_section, fec_section, labels_section, managers_section;

/* counter_sections.c */
extern const struct csv_section counters_section, ticks_section, error_rates_section;

/* hardware_sections.c */
extern const struct csv_section nodes_info_section, firmware_section, nameplates_section,
	chip_temperatures_section, temperatures_section, supplies_section, fans_section,
	fan_limits_section, cables_section;

#endif
