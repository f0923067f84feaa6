/* The sections that say when the run was, what it found, and how that is cabled. */
#include "collectors/ibdiagnet/sections.h"

#include <string.h>
#include <time.h>

#include "util/alloc.h"
#include "util/text.h"

#define FIRST_YEAR 2000
#define LAST_UNICAST_LID 0xbfff

/* The zone's name is ambiguous, so only its offset counts. */
int64_t date_in(const char *text)
{
	struct tm date = { 0 };
	struct tm zone = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d %H:%M:%S", &date);
	const char *offset = rest ? strrchr(rest, ' ') : NULL;

	rest = offset ? strptime(offset, " %z", &zone) : NULL;
	if (!rest || *rest || date.tm_year + 1900 < FIRST_YEAR)
		return 0;
	return timegm(&date) - zone.tm_gmtoff;
}

/* The timestamp is for a file without RUN_INFO. ibdiagnet begins its other files with it. */
void take_comment(struct run *run, const char *line)
{
	static const char start[] = "# Running timestamp :";

	run->has_index |= !strncmp(line, INDEX_COMMENT, strlen(INDEX_COMMENT));
	if (!run->date && !strncmp(line, start, strlen(start)))
		run->date = date_in(line + strlen(start));
}

static void take_run_info(struct run *run, struct row *row)
{
	run->date = date_in(row_text(row, 0));
	if (!run->date)
		row_refuse(row, "Date is not " DATE_EXAMPLE);
}

static const char *const run_info_columns[] = { "Date" };
const struct csv_section run_info_section = { SECTION("RUN_INFO", take_run_info, run_info_columns,
						      1) };

enum {
	NODE_PORTS = 1,
	NODE_KIND,
	NODE_DESCRIPTION,
	NODE_SYSTEM,
	NODE_VENDOR,
	NODE_DEVICE
};

static const char *const node_columns[] = { NODE_COLUMN,       "NumPorts", "NodeType", "NodeDesc",
					    "SystemImageGUID", "VendorID", "DeviceID" };

static void take_node(struct run *run, struct row *row)
{
	struct chip_identity identity = { .guid = row_guid(row, COLUMN_NODE) };

	identity.port_count = row_needed(row, NODE_PORTS, 1, MAX_PORTS);
	identity.kind = row_needed(row, NODE_KIND, CHIP_ADAPTER, CHIP_ROUTER);
	identity.system_guid = row_code(row, NODE_SYSTEM, UINT64_MAX);
	identity.vendor_id = row_code(row, NODE_VENDOR, UINT32_MAX);
	identity.device_id = row_code(row, NODE_DEVICE, UINT16_MAX);
	text_copy(identity.description, sizeof(identity.description),
		  row_text(row, NODE_DESCRIPTION));
	run->port_count += identity.port_count;
	if (map_get(&run->nodes_by_guid, identity.guid))
		row_refuse(row, "an earlier row has the same NodeGUID");
	if (run->node_count == MAX_NODES || run->port_count > MAX_DUMP_PORTS)
		row_refuse(row, "the limit is %d nodes with %d ports", MAX_NODES, MAX_DUMP_PORTS);
	if (row_is_refused(row))
		return;

	struct run_node *node = xcalloc(1, sizeof(*node));

	node->identity = identity;
	node->slots = xcalloc(identity.port_count + 1U, sizeof(*node->slots));
	node->tick = -1;
	map_put(&run->nodes_by_guid, identity.guid, node);
	*ARRAY_APPEND(run->nodes, run->node_count) = node;
}

const struct csv_section nodes_section = {
	SECTION("NODES", take_node, node_columns, NODE_DESCRIPTION), .is_needed = true
};

/* What the bits of a width field or a speed field stand for. */
struct bit_meaning {
	uint32_t bit;
	uint8_t value;
};

static const struct bit_meaning widths[] = {
	{ 1, 1 }, { 2, 4 }, { 4, 8 }, { 8, 12 }, { 16, 2 }, { 0 },
};
static const struct bit_meaning speeds[] = {
	{ 1, SPEED_SDR },         { 2, SPEED_DDR },
	{ 4, SPEED_QDR },         { 0x100, SPEED_FDR },
	{ 0x200, SPEED_EDR },     { 0x400, SPEED_HDR },
	{ 0x800, SPEED_NDR },     { 0x10000, SPEED_FDR10 },
	{ 0x1000000, SPEED_XDR }, { 0 },
};

/* Takes the known bits out of mask, and returns their meanings as a set. */
static uint16_t take_bits(const struct bit_meaning *meaning, uint64_t *mask)
{
	uint16_t set = 0;

	for (; meaning->bit; meaning++) {
		set |= *mask & meaning->bit ? 1U << meaning->value : 0;
		*mask &= ~(uint64_t)meaning->bit;
	}
	return set;
}

static uint16_t set_in(struct row *row, unsigned column, const struct bit_meaning *meanings)
{
	return take_bits(meanings, &(uint64_t){ row_code(row, column, UINT32_MAX) });
}

/* A fast port also sets the bit of QDR, so the best counts. An unknown bit may be better still. */
static uint8_t active_in(struct row *row, unsigned column, const struct bit_meaning *meanings)
{
	uint64_t mask = row_code(row, column, UINT32_MAX);
	uint16_t set = take_bits(meanings, &mask);

	return mask ? 0 : link_set_best(set);
}

/* Leaves the mode as it is if the row gives none. */
static void take_fec_from(struct run_port *port, struct row *row, unsigned column)
{
	static const uint8_t modes[] = {
		FEC_NONE,   FEC_FIRECODE,          FEC_RS_528,     FEC_RS_271,
		FEC_RS_544, [13] = FEC_RS_544_PLR, FEC_RS_271_PLR,
	};
	uint64_t code = row_number(row, column, UINT16_MAX);

	if (code != NO_VALUE)
		port->fec = code < ARRAY_SIZE(modes) ? modes[code] : FEC_UNKNOWN;
}

enum {
	PORT_STATE = 2,
	PORT_GUID,
	PORT_PREFIX,
	PORT_LID,
	PORT_LMC,
	PORT_PHYS_STATE,
	PORT_MTU,
	PORT_VLS,
	PORT_FEC,
	WIDTH_ACTIVE,
	WIDTH_SUPPORTED,
	WIDTH_ENABLED,
	SPEED_ACTIVE,
	SPEED_SUPPORTED,
	SPEED_ENABLED
};

static const char *const port_columns[] = {
	PORT_COLUMNS,  "PortState",     "PortGUID",      "GIDPrfx",
	"LID",         "LMC",           "PortPhyState",  "NMTU",
	"OpVLs",       "FECActv",       "LinkWidthActv", "LinkWidthSup",
	"LinkWidthEn", "LinkSpeedActv", "LinkSpeedSup",  "LinkSpeedEn",
};

static struct link link_in(struct row *row)
{
	static const uint8_t data_vls[16] = { 0, 1, 2, 4, 8, 15 };
	static const uint16_t mtus[16] = { 0, 256, 512, 1024, 2048, 4096 };
	uint64_t phys_state = row_code(row, PORT_PHYS_STATE, 15);

	return (struct link){
		.state = row_code(row, PORT_STATE, PORT_STATE_ACTIVE),
		.phys_state = phys_state < PHYS_COUNT ? phys_state : PHYS_UNKNOWN,
		.lanes = active_in(row, WIDTH_ACTIVE, widths),
		.speed = active_in(row, SPEED_ACTIVE, speeds),
		.data_vls = data_vls[row_code(row, PORT_VLS, 15)],
		.mtu = mtus[row_code(row, PORT_MTU, 15)],
	};
}

static void take_port(struct run *run, struct row *row)
{
	struct run_slot *slot = slot_of_row(run, row);

	if (!slot || slot->port) {
		row_refuse(row, slot ? "an earlier row has the same port"
				     : "NODES has no such node, or the node no such port");
		return;
	}

	struct run_port *port = slot->port = xcalloc(1, sizeof(*port));
	uint64_t lid = row_code(row, PORT_LID, UINT16_MAX);

	port->node = node_of_row(run, row);
	port->number = slot - port->node->slots;
	port->link = link_in(row);
	port->identity = (struct port_identity){
		.guid = row_code(row, PORT_GUID, UINT64_MAX),
		.subnet_prefix = row_code(row, PORT_PREFIX, UINT64_MAX),
		.lid = lid <= LAST_UNICAST_LID ? lid : 0,
		.lmc = row_code(row, PORT_LMC, 7),
		.ability = { set_in(row, WIDTH_SUPPORTED, widths),
			     set_in(row, WIDTH_ENABLED, widths),
			     set_in(row, SPEED_SUPPORTED, speeds),
			     set_in(row, SPEED_ENABLED, speeds) },
	};
	take_fec_from(port, row, PORT_FEC);
}

const struct csv_section ports_section = { SECTION("PORTS", take_port, port_columns, PORT_GUID),
					   .is_needed = true };

static const char *const link_columns[] = { "NodeGuid1", "PortNum1", "NodeGuid2", "PortNum2" };

static struct run_port *link_end_in(const struct run *run, struct row *row, unsigned column)
{
	uint64_t guid = row_guid(row, column);
	struct run_slot *slot = run_slot(run, guid, row_needed(row, column + 1, 1, MAX_PORTS));

	if (!slot || !slot->port)
		row_refuse(row, "PORTS has no row for %s and %s", link_columns[column],
			   link_columns[column + 1]);
	return slot ? slot->port : NULL;
}

static void take_link(struct run *run, struct row *row)
{
	struct run_port *a = link_end_in(run, row, 0);
	struct run_port *b = link_end_in(run, row, 2);

	if (!a || !b)
		return;
	if ((a->peer || b->peer) && a->peer != b)
		row_refuse(row, "an earlier row links one of these ports elsewhere");
	a->peer = b;
	b->peer = a;
}

const struct csv_section links_section = { SECTION("LINKS", take_link, link_columns, 4),
					   .is_needed = true };

enum {
	EXTENDED_ACTIVE = 2,
	EXTENDED_SUPPORTED,
	EXTENDED_ENABLED,
	EXTENDED_FEC
};

static const char *const extended_columns[] = { PORT_COLUMNS, "LinkSpeedActive",
						"LinkSpeedSupported", "LinkSpeedEnabled",
						"FECModeActive" };

/* Mellanox's own PortInfo. Bit 0 of its speeds is FDR10, which the standard one shows as QDR. */
static void take_extended_port(struct run *run, struct row *row)
{
	struct run_port *port = port_of_row(run, row);

	if (!port)
		return;
	if ((row_code(row, EXTENDED_ACTIVE, UINT8_MAX) & 1) && port->link.speed == SPEED_QDR)
		port->link.speed = SPEED_FDR10;
	if (row_code(row, EXTENDED_SUPPORTED, UINT8_MAX) & 1)
		port->identity.ability.speeds_supported |= 1U << SPEED_FDR10;
	if (row_code(row, EXTENDED_ENABLED, UINT8_MAX) & 1)
		port->identity.ability.speeds_enabled |= 1U << SPEED_FDR10;
	/* 0 is also what a chip gives that does not report its mode here. */
	if (!port->fec && row_code(row, EXTENDED_FEC, UINT16_MAX))
		take_fec_from(port, row, EXTENDED_FEC);
}

const struct csv_section extended_ports_section = { SECTION(
	"EXTENDED_PORT_INFO", take_extended_port, extended_columns, 2) };

static void take_fec(struct run *run, struct row *row)
{
	struct run_port *port = port_of_row(run, row);

	if (port)
		take_fec_from(port, row, 2);
}

static const char *const fec_columns[] = { PORT_COLUMNS, "FECActv" };
const struct csv_section fec_section = { SECTION("FEC_MODE", take_fec, fec_columns, 2) };

static void take_label(struct run *run, struct row *row)
{
	struct run_slot *slot = slot_of_row(run, row);

	if (!slot)
		return;
	text_copy(slot->label, sizeof(slot->label), row_text(row, 2));
	slot->cage = row_code(row, 3, UINT8_MAX);
}

static const char *const label_columns[] = { PORT_COLUMNS, "Label", "Cage" };
const struct csv_section labels_section = { SECTION("PORT_HIERARCHY_INFO", take_label,
						    label_columns, 2) };

enum {
	MANAGER_GUID = 2,
	MANAGER_STATE,
	MANAGER_PRIORITY
};

static const char *const manager_columns[] = { PORT_COLUMNS, "GUID", "SmState", "Priority" };

static void take_manager(struct run *run, struct row *row)
{
	const struct run_port *port = port_of_row(run, row);
	struct subnet_manager manager = {
		.port_guid = row_guid(row, MANAGER_GUID),
		.node_guid = port ? port->node->identity.guid : 0,
		.lid = port ? port->identity.lid : 0,
		.state = row_needed(row, MANAGER_STATE, 0, MANAGER_MASTER),
		.priority = row_needed(row, MANAGER_PRIORITY, 0, 15),
	};

	if (!run->manager.port_guid || manager.state > run->manager.state)
		run->manager = manager;
}

static void begin_managers(struct run *run)
{
	run->lists_managers = true;
}

const struct csv_section managers_section = { SECTION("SM_INFO", take_manager, manager_columns, 5),
					      .begin = begin_managers };
