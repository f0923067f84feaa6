#include "model/snapshot/resolver.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"
#include "util/hostlist.h"
#include "util/text.h"

#define HIGHEST_LID 0xbfff
#define MOST_SPLITS 8

struct search {
	const struct reader *reader;
	const struct fleet *fleet;
	const char *word;
	bool is_list;
	struct matches found;
};

static void add(struct matches *matches, struct match match)
{
	*ARRAY_APPEND(matches->items, matches->count) = match;
}

static struct match of_chip(const struct chip *chip)
{
	return (struct match){ chip->module->chassis, .chip = chip };
}

static struct match of_port(const struct port *port)
{
	return (struct match){ port->chip->module->chassis, .chip = port->chip, .port = port };
}

static struct match of_chassis(const struct chassis *chassis)
{
	bool is_one_chip = chassis->kind == CHASSIS_CARD ||
			   (chassis->kind == CHASSIS_SWITCH && !chassis_has_planes(chassis));

	return (struct match){ chassis, .chip = is_one_chip ? chassis->modules[0].chips[0] : NULL };
}

const struct chip *match_chip(const struct match *match)
{
	return match->chip || match->chassis->kind != CHASSIS_SWITCH
		       ? match->chip
		       : match->chassis->modules[0].chips[0];
}

static bool is_word(const struct search *search, const char *name)
{
	return name[0] && (!strcasecmp(name, search->word) ||
			   (search->is_list && hostlist_match(search->word, name)));
}

static bool is_called(const struct search *search, const char *name, bool by_short_names)
{
	char names[MOST_SHORT_NAMES][SHORT_NAME_SIZE];

	for (size_t i = by_short_names ? short_names(name, names) : 0; i-- > 0;)
		if (is_word(search, names[i]))
			return true;
	return is_word(search, name);
}

static void find_boards(struct search *search, const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(search->reader, chassis);

	for (const struct part *part = hardware->parts;
	     part < hardware->parts + hardware->part_count; part++) {
		char title[NAME_SIZE + ITEM_NAME_SIZE];

		text_format(title, sizeof(title), "%s %s", chassis->name, part->name);
		if (part->ref.kind >= PART_MANAGEMENT &&
		    (!strcasecmp(title, search->word) || !strcasecmp(part->name, search->word)))
			add(&search->found, (struct match){ chassis, .board = part });
	}
}

/* An adapter always answers to its host's name. A fixed switch answers to its chips' names too. */
static void find_in_chassis(struct search *search, const struct chassis *chassis, bool loosely)
{
	bool has_parts = chassis->kind == CHASSIS_MODULAR || chassis->kind == CHASSIS_HOST;
	bool is_named =
		(chassis->kind != CHASSIS_CARD && is_called(search, chassis->name, loosely)) ||
		!strcasecmp(chassis->context, search->word);

	if (is_named && has_parts)
		add(&search->found, of_chassis(chassis));
	if (chassis->kind == CHASSIS_MODULAR)
		find_boards(search, chassis);
	for (size_t m = 0; m < chassis->module_count; m++) {
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++) {
			const struct chip *chip = chassis->modules[m].chips[c];
			bool is_adapter = chip->identity.kind == CHIP_ADAPTER;

			if (chip->is_aggregation_node ||
			    !(is_called(search, chip->name, loosely || is_adapter) ||
			      (loosely && !strcasecmp(chip->identity.description, search->word))))
				continue;
			if (has_parts)
				add(&search->found, of_chip(chip));
			is_named = true;
		}
	}
	if (is_named && !has_parts)
		add(&search->found, of_chassis(chassis));
}

static void find_by_name(struct search *search, bool loosely)
{
	for (size_t i = 0; i < search->fleet->chassis_count; i++)
		if (search->fleet->chassis[i]->module_count)
			find_in_chassis(search, search->fleet->chassis[i], loosely);
}

static void by_name(struct search *search)
{
	find_by_name(search, false);
}

static void by_short_name(struct search *search)
{
	find_by_name(search, true);
}

/* A switch's ports share their LID and their GUID. An adapter's port is a match of its own. */
static void by_address(struct search *search)
{
	uint64_t number = 0;
	bool is_lid = strlen(search->word) <= strlen("0xbfff") &&
		      text_to_u64(search->word, 0, &number) && number <= HIGHEST_LID;
	const struct chip *last = NULL;

	if (!is_lid && !text_to_guid(search->word, &number))
		return;
	for (size_t i = 0; number && i < search->fleet->port_count; i++) {
		const struct port *port = search->fleet->ports[i];

		if ((is_lid ? reader_lid(search->reader, port) : port->identity.guid) != number ||
		    port->chip == last || port->chip->is_aggregation_node ||
		    (port->chip->identity.kind != CHIP_SWITCH && !port_is_first_plane(port)))
			continue;
		last = port->chip;
		add(&search->found, of_chip(last));
	}
}

static void by_guid(struct search *search)
{
	uint64_t guid;

	if (!text_to_guid(search->word, &guid))
		return;

	const struct chip *chip = fleet_chip(search->fleet, guid);
	const struct chassis *chassis = fleet_chassis(search->fleet, guid);

	if (chip || chassis)
		add(&search->found, chip ? of_chip(chip) : of_chassis(chassis));
	for (size_t i = 0; !search->found.count && i < search->fleet->chip_count; i++)
		if (chip_had_guid(search->fleet->chips[i], guid))
			add(&search->found, of_chip(search->fleet->chips[i]));
}

static bool has_serial(const struct search *search, const struct port *port)
{
	const struct cable *cable = port ? reader_last_cable(search->reader, port) : NULL;

	return cable && cable->serial[0] && !strcasecmp(cable->serial, search->word);
}

/* Of a cable's two ends, the one that is a switch's, or else has the lower GUID. */
static bool is_first_end(const struct port *port, const struct port *peer)
{
	const struct chip_identity *near = &port->chip->identity;
	const struct chip_identity *far = &peer->chip->identity;

	if (near->kind != far->kind)
		return near->kind == CHIP_SWITCH;
	return near->guid != far->guid ? near->guid < far->guid : port->number <= peer->number;
}

static void by_serial(struct search *search)
{
	for (size_t i = 0; i < search->fleet->port_count; i++) {
		const struct port *port = search->fleet->ports[i];

		if (!has_serial(search, port) || !port_is_first_plane(port))
			continue;

		const struct port *peer = reader_peer(search->reader, port);

		if (!has_serial(search, peer) || is_first_end(port, peer))
			add(&search->found, of_port(port));
	}
	for (size_t i = 0; i < search->fleet->chassis_count; i++) {
		const struct chassis *chassis = search->fleet->chassis[i];
		const char *serial = reader_hardware(search->reader, chassis)->product->serial;

		if (serial[0] && !strcasecmp(serial, search->word))
			add(&search->found, of_chassis(chassis));
	}
}

static struct matches resolve_device(const struct reader *reader, const char *word,
				     bool may_be_list)
{
	static void (*const ways[])(struct search *) = { by_name, by_short_name, by_guid,
							 by_address, by_serial };
	struct search search = { reader, reader->snapshot->fleet, word,
				 .is_list = may_be_list && strpbrk(word, "*?[,") &&
					    !strchr(word, ' ') };

	for (size_t i = 0; word[0] && !search.found.count && i < ARRAY_SIZE(ways); i++)
		ways[i](&search);
	return search.found;
}

static bool is_in_match(const struct port *port, const struct match *match)
{
	if (match->port || match->chip)
		return match->port ? port == match->port : port->chip == match->chip;
	return !match->board || port->chip->module == match->board->module;
}

void resolve_ports(const struct reader *reader, struct matches *matches, const char *text)
{
	struct matches ports = { 0 };
	struct map listed = { 0 };

	for (const struct match *match = matches->items; match < matches->items + matches->count;
	     match++) {
		for (size_t i = 0; i < match->chassis->port_count; i++) {
			const struct port *port = match->chassis->ports[i];
			const struct port *on_subnet = snapshot_fabric_port(
				reader->snapshot, port->chip->identity.guid, port->number);
			bool by_number = match->chip || match->chassis->kind != CHASSIS_MODULAR;

			if (is_in_match(port, match) && port_is_first_plane(port) &&
			    (port_is_called(port, reader_port_status(reader, port), text,
					    by_number) ||
			     (on_subnet && !strcasecmp(on_subnet->name, text))) &&
			    !map_put(&listed, (uintptr_t)port, &ports))
				add(&ports, of_port(port));
		}
	}
	map_clear(&listed, NULL);
	free(matches->items);
	*matches = ports;
}

struct matches resolve(const struct reader *reader, const char *word, bool may_be_list)
{
	struct matches found = resolve_device(reader, word, may_be_list);
	char device[NAME_SIZE];
	unsigned tries = 0;

	/* A device and then its port, as alarms write them. The longest name is tried first. */
	for (size_t length = strnlen(word, sizeof(device) - 1);
	     !found.count && length > 0 && tries < MOST_SPLITS; length--) {
		if (word[length] != ' ' && word[length] != ':')
			continue;
		tries++;
		text_clean(device, sizeof(device), word, length);
		free(found.items);
		found = resolve_device(reader, device, false);
		resolve_ports(reader, &found, word + length + 1);
	}
	return found;
}

bool matches_are_one_host(const struct matches *matches)
{
	uint64_t host = 0;

	for (const struct match *match = matches->items; match < matches->items + matches->count;
	     match++) {
		if (match->chassis->kind == CHASSIS_HOST)
			continue;

		uint64_t key = match->chassis->kind == CHASSIS_CARD
				       ? host_key(match->chip->name, match->chip->identity.guid)
				       : 0;

		if (!key || (host && key != host))
			return false;
		host = key;
	}
	return matches->count;
}
