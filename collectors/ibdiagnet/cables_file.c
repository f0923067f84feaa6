#include "collectors/ibdiagnet/cables_file.h"

#include <stdlib.h>
#include <string.h>

#include "collectors/ibdiagnet/cable_record.h"
#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

struct parser {
	struct cables_file *file;
	struct lines *lines;
	struct cable_record record; /* of the file's last cable */
	unsigned cage;              /* of that cable */
	struct map ports;           /* a set of those that have had a record */
	bool is_closed;
};

/* The text after this prefix, or NULL. */
static char *after(char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

/* A name ends in the port's label: ASIC, cage and port on a Quantum-2 ("/P1/16/2"), and on other
 * switches the cage ("/P16") and any split. An adapter's port has a cage to itself. */
static unsigned cage_in(const char *name, unsigned port)
{
	const char *label = name ? strrchr(name, 'P') : NULL;
	unsigned long fields[3] = { 0 };
	size_t count = 0;

	if (!label || label == name || label[-1] != '/')
		return port;
	for (char *end; count < ARRAY_SIZE(fields) && *label; label = end)
		fields[count++] = strtoul(label + 1, &end, 10);

	unsigned long cage = fields[count == ARRAY_SIZE(fields)];

	return cage && cage <= MAX_PORTS ? cage : port;
}

static void end_record(struct parser *parser)
{
	if (!parser->file->count)
		return;

	struct cable *cable = &parser->file->cables[parser->file->count - 1].cable;

	*cable = cable_record_end(&parser->record);
	cable->cage = parser->cage;
}

/* "Port=1 Lid=0x0018 GUID=0xb0cf0e0300e5b940 Port Name=leaf1/U1/P1/1/1" */
static int begin_record(struct parser *parser, char *line, struct error *error)
{
	const char *number_text = after(strsep(&line, " "), "Port=");
	const char *lid_text = after(strsep(&line, " "), "Lid=");
	const char *guid_text = after(strsep(&line, " "), "GUID=");
	uint64_t key[2];

	if (!lid_text || !guid_text || !text_to_guid(guid_text, &key[0]) ||
	    !text_to_u64(number_text, 10, &key[1]) || !key[1] || key[1] > MAX_PORTS)
		return lines_error(parser->lines, error,
				   "expected a port from 1 to %d, a LID and a GUID", MAX_PORTS);
	if (map_put(&parser->ports, bytes_hash(key, sizeof(key)), parser))
		return lines_error(parser->lines, error, "this port is listed twice");
	if (parser->file->count == MAX_DUMP_PORTS)
		return lines_error(parser->lines, error, "it lists more than %d ports",
				   MAX_DUMP_PORTS);
	end_record(parser);
	*ARRAY_APPEND(parser->file->cables, parser->file->count) =
		(struct listed_cable){ .port_guid = key[0], .number = key[1] };
	cable_record_begin(&parser->record);
	parser->cage = cage_in(line, key[1]);
	return 0;
}

static int take_line(struct parser *parser, char *line, struct error *error)
{
	char *colon = strchr(line, ':');

	if (!line[strspn(line, "-")])
		return 0;
	if (parser->is_closed)
		return lines_error(parser->lines, error, "text follows the file's closing line");
	if (after(line, "# Running timestamp") && colon) {
		parser->file->date = date_in(text_trim(colon + 1));
		return parser->file->date ? 0
					  : lines_error(parser->lines, error,
							"the timestamp is not " DATE_EXAMPLE);
	}
	parser->is_closed = after(line, "# File closed at");
	if (line[0] == '#')
		return 0;
	if (!parser->file->date)
		return lines_error(parser->lines, error,
				   "no \"# Running timestamp\" comes first, so its age is unknown");
	if (after(line, "Port="))
		return begin_record(parser, line, error);
	if (!parser->file->count)
		return lines_error(parser->lines, error, "expected a line that begins with Port=");
	if (colon) {
		*colon = '\0';
		cable_record_set(&parser->record, line, text_trim(colon + 1));
	}
	return 0;
}

int cables_file_read(struct cables_file *file, struct lines *lines, struct error *error)
{
	struct parser parser = { .file = file, .lines = lines };
	char *line;
	int rc;

	while ((rc = lines_next(lines, &line, error)) > 0 &&
	       (rc = take_line(&parser, text_trim(line), error)) == 0)
		;
	end_record(&parser);
	map_clear(&parser.ports, NULL);
	if (rc == 0 && (!parser.is_closed || !file->date))
		return lines_error(lines, error, "the file is cut short: it lacks \"# %s\"",
				   file->date ? "File closed at" : "Running timestamp");
	return rc;
}

void cables_file_clear(struct cables_file *file)
{
	for (size_t i = 0; i < file->count; i++)
		shared_unref(file->cables[i].cable.monitors);
	free(file->cables);
	*file = (struct cables_file){ 0 };
}

static void index_port_guids(const struct run *run, struct map *nodes)
{
	for (size_t i = 0; i < run->node_count; i++) {
		struct run_node *node = run->nodes[i];

		for (unsigned number = 0; number <= node->identity.port_count; number++)
			if (node->slots[number].port)
				map_put(nodes, node->slots[number].port->identity.guid, node);
	}
}

void cables_file_enter(const struct cables_file *file, const struct run *run, struct ledger *ledger)
{
	bool is_same_run = file->date == run->date;
	msec_t at = is_same_run  ? ledger_dump_time(ledger)
		    : file->date ? dump_moment(file->date)
				 : 0;
	struct map nodes = { 0 };

	index_port_guids(run, &nodes);
	for (size_t i = 0; i < file->count; i++) {
		const struct listed_cable *listed = &file->cables[i];
		const struct run_node *node = map_get(&nodes, listed->port_guid);
		const struct run_slot *slot =
			node ? run_slot(run, node->identity.guid, listed->number) : NULL;
		struct cable cable = listed->cable;

		/* The db_csv's own CABLE_INFO has fewer fields, but is of its own run. */
		if (!slot || cable.state != CAGE_PLUGGED || (slot->cable && !is_same_run) ||
		    (!slot->port && node->identity.kind != CHIP_SWITCH))
			continue;

		struct chip_record *chip = ledger_hold_chip(ledger, &node->identity);

		cable.stamp = (struct stamp){ at, 0 };
		ledger_port_cable(ledger_port(chip, listed->number), &cable);
		ledger_release_chip(chip);
	}
	map_clear(&nodes, NULL);
	ledger_end_dump_cables(ledger, at);
}
