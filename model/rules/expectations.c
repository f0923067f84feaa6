/* Compares a host's ports with expect_ports and expect_rate, and with those of its other cards. */
#include "model/rules/hosts.h"

#include <string.h>

#include "model/rules/planes.h"
#include "model/snapshot/reader.h"
#include "util/alloc.h"
#include "util/host_name.h"
#include "util/hostlist.h"

#define THIS_HOST 1 /* its key in the ledger of this host */

static bool is_adapter(const struct chip *chip)
{
	return chip->identity.kind == CHIP_ADAPTER && !chip->is_aggregation_node;
}

static bool is_active(const struct port_status *status)
{
	return status->link_stamp.at && status->link.state == PORT_STATE_ACTIVE;
}

/* By the signalling rate, so that 40 means QDR and 56 means FDR, as on the card's label. */
static bool is_below(const struct link *link, unsigned gigabits)
{
	uint64_t rate = link_signal_rate(link->lanes, link->speed);

	return rate && rate < gigabits * UINT64_C(1000000000);
}

static void add_port(struct host_tally *host, const struct port *port,
		     const struct port_status *status, bool is_lost)
{
	if (!port_is_on_fabric(port) || !port_is_first_plane(port))
		return;
	if (is_active(status)) {
		host->active++;
		host->slow += is_below(&status->link, host->expected.rate);
	} else if (status->link_stamp.at && !link_is_up(&status->link)) {
		host->down += status->was_up;
	} else {
		host->unsettled += status->was_up || (!is_lost && port->chip->inventory);
	}
	if (host->changed_at < status->slow->link_changed_at)
		host->changed_at = status->slow->link_changed_at;
}

/* What is expected of a host, and the [hosts] sections that say so. */
struct group_match {
	const struct host_group *groups;
	struct expectation expected;
	size_t ports_from, rate_from;
};

static void consider_group(void *context, const char *name, const char *pattern, size_t number)
{
	struct group_match *match = context;
	struct expectation expected = match->groups[number].expected;

	if (!hostlist_match(pattern, name))
		return;
	if (expected.ports && number >= match->ports_from) {
		match->expected.ports = expected.ports;
		match->ports_from = number;
	}
	if (expected.rate && number >= match->rate_from) {
		match->expected.rate = expected.rate;
		match->rate_from = number;
	}
}

/* Matching is slow, so the result is kept until the adapter's name or the configuration changes. */
static void match_groups(struct chip_record *chip)
{
	struct group_match match = { .groups = chip->ledger->settings.host_groups.items };
	const char *name = chip->topo->name;
	uint64_t key = host_key(name, chip->identity.guid);
	char full[NAME_SIZE];
	char brief[NAME_SIZE];

	if (key == chip->host_key)
		return;
	chip->host_key = key;
	text_clean(full, sizeof(full), name, strcspn(name, " "));
	text_clean(brief, sizeof(brief), name, strcspn(name, " ."));
	if (key != chip->identity.guid) {
		prefix_index_find(&chip->ledger->host_groups, full, consider_group, &match);
		prefix_index_find(&chip->ledger->host_groups, brief, consider_group, &match);
	}
	chip->expected = match.expected;
}

static struct host_tally *add_host(struct map *hosts, uint64_t key, struct expectation expected)
{
	struct host_tally *host = xcalloc(1, sizeof(*host));

	*host = (struct host_tally){ .key = key, .expected = expected };
	map_put(hosts, key, host);
	return host;
}

/* Finds or adds the tally of an adapter's host. NULL if nothing is expected of that host. */
static struct host_tally *host_of(struct map *hosts, struct chip_record *chip)
{
	if (chip->ledger->kind == SOURCE_HOST)
		return map_get(hosts, THIS_HOST);
	if (!is_adapter(chip->topo) || !chip->ledger->settings.host_groups.count)
		return NULL;
	match_groups(chip);
	if (!chip->expected.ports && !chip->expected.rate)
		return NULL;

	struct host_tally *host = map_get(hosts, chip->host_key);

	if (!host)
		host = add_host(hosts, chip->host_key, chip->expected);
	if (!host->adapter || (host->adapter->status.lost_at && !chip->status.lost_at))
		host->adapter = chip;
	return host;
}

static void add_other_subnet(struct map *hosts, const struct subject *source,
			     const struct view *view)
{
	const struct topology *topology = view->topology;
	const struct reader reader = { source->others, source->now };
	bool is_collecting = reader_view_is_collecting(&reader, view);
	size_t cursor = 0;

	for (struct host_tally *host; !is_collecting && (host = map_next(hosts, &cursor));)
		host->is_partial = true;
	for (size_t i = 0; is_collecting && i < topology->chip_count; i++) {
		const struct chip *chip = &topology->chips[i];
		struct host_tally *host = map_get(hosts, host_key(chip->name, chip->identity.guid));

		if (!host || !is_adapter(chip))
			continue;
		host->is_on_earlier_subnet |= view->source < source->ledger->source;
		for (const struct port *port = chip->ports; port < chip->ports + chip->port_count;
		     port++) {
			struct port_status status = *reader_port_status(&reader, port);

			FOR_EACH_PLANE(plane, port)
				if (plane != port)
					port_status_add_plane(&status,
							      reader_port_status(&reader, plane));
			add_port(host, port, &status, view->chips[i].lost_at);
		}
	}
}

/* Once the expected number of ports have the rate, the others may be slower, as a storage link
 * often is. A port that is not active has a fault of its own, and is not made up for by them. */
static unsigned rate_required(const struct host_tally *host)
{
	unsigned others = host->active - host->slow + host->down + host->unsettled;

	return host->expected.ports && (host->is_partial || others >= host->expected.ports)
		       ? 0
		       : host->expected.rate;
}

static void set_expected_rates(struct chip_record *chip, const struct host_tally *host)
{
	FOR_EACH_PORT(port, chip) {
		port->missed_rate = 0;
		/* A link that lacks planes is degraded already. */
		if (!host || !port_is_on_fabric(port->topo) || port_record_lacks_planes(port))
			continue;

		struct link link = port_record_cable_status(port).link;

		if (is_below(&link, rate_required(host)))
			port->missed_rate = host->expected.rate;
	}
}

/* Sisters are the ports with one number on cards with one board id. 0 if the port has none. */
static uint64_t family_of(const struct port_record *port)
{
	const char *board = port->chip->topo->inventory->board_id;

	return board[0] && port_is_on_fabric(port->topo) ? id_mix(text_hash(board), port->number)
							 : 0;
}

static struct link best_of(const struct port_record *port)
{
	return (struct link){ .lanes = port->best_lanes, .speed = port->best_speed };
}

static uint64_t rate_of(struct link link)
{
	return link_data_rate(link.lanes, link.speed);
}

/* A quarter of the rate can be meant, as for EDR storage beside NDR rails. But not at SDR, which is
 * what a link falls back to. */
static bool is_far_slower(const struct link *link, struct link sister)
{
	uint64_t fourfold = 4 * rate_of(*link);

	return fourfold && (fourfold < rate_of(sister) ||
			    (fourfold == rate_of(sister) && link->speed == SPEED_SDR));
}

/* Functions of one card are no sisters: its two ports often lead to different networks. */
static bool is_same_card(const struct chip_identity *a, const struct chip_identity *b)
{
	return !system_guid_is_placeholder(a->system_guid) && a->system_guid == b->system_guid;
}

static void compare_sisters(const struct ledger *ledger)
{
	unsigned expected = ledger->settings.expected.rate;
	struct map fastest = { 0 };

	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			const struct port_record *rival = map_get(&fastest, family_of(port));

			if (family_of(port) &&
			    (!rival || rate_of(best_of(port)) > rate_of(best_of(rival))))
				map_put(&fastest, family_of(port), port);
		}
	}
	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			const struct link *link = &port->status.link;
			const struct port_record *sister = map_get(&fastest, family_of(port));

			port->sister_link = (struct link){ 0 };
			if (sister && (!expected || is_below(link, expected)) &&
			    !is_same_card(&port->chip->identity, &sister->chip->identity) &&
			    is_far_slower(link, best_of(sister)))
				port->sister_link = best_of(sister);
		}
	}
	map_clear(&fastest, NULL);
}

struct map tally_hosts(const struct subject *source)
{
	const struct ledger *ledger = source->ledger;
	struct map hosts = { 0 };

	if (ledger->kind == SOURCE_HOST) {
		add_host(&hosts, THIS_HOST, ledger->settings.expected);
		compare_sisters(ledger);
	}
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];
		struct host_tally *host = host_of(&hosts, chip);

		if (!host)
			continue;
		FOR_EACH_PORT(port, chip) {
			struct port_status status = port_record_cable_status(port);

			add_port(host, port->topo, &status, chip->status.lost_at);
		}
	}
	if (ledger->kind == SOURCE_FABRIC && hosts.count && source->others)
		for (size_t i = 0; i < source->others->fabric_count; i++)
			if (source->others->fabrics[i]->source != ledger->source)
				add_other_subnet(&hosts, source, source->others->fabrics[i]);
	for (size_t i = 0; i < ledger->chip_count; i++)
		set_expected_rates(ledger->chips[i], host_of(&hosts, ledger->chips[i]));
	return hosts;
}

/* On this host a lost link is a warning already. From the fabric it is a notice, which is enough
 * only while the host may be rebooting. */
static bool lost_links_are_told(const struct subject *subject, enum alarm_kind kind)
{
	const struct host_tally *host = subject->host;
	struct alarm_place at;

	if (!host->adapter)
		return true;
	alarm_place_set(&at, host->adapter, NULL);
	return host->changed_at &&
	       subject->now - host->changed_at <
		       policy_at(subject->ledger, kind, &at, &(struct alarm_place){ 0 }, NULL, 0)
			       .window;
}

static enum verdict judge_ports(const struct subject *subject, enum alarm_kind kind)
{
	const struct host_tally *host = subject->host;

	if (!host->expected.ports || host->is_on_earlier_subnet)
		return GONE;
	if (host->active >= host->expected.ports)
		return SOUND;
	/* A host without any link is switched off, for all that the fabric can tell. */
	if (host->is_partial || (host->adapter && !host->active))
		return UNCHANGED;

	unsigned told = host->unsettled + (lost_links_are_told(subject, kind) ? host->down : 0);

	return host->active + told >= host->expected.ports ? UNCHANGED : FAULTY;
}

static void describe_ports(const struct subject *subject, bool faulty UNUSED, struct alarm *alarm)
{
	const struct host_tally *host = subject->host;

	if (host->adapter) {
		alarm_place_set(&alarm->at, host->adapter, NULL);
	} else {
		struct subject whole = { .chassis = map_get(&subject->ledger->chassis_by_guid, 0) };

		subject_places(&whole, &alarm->at, &alarm->peer);
	}
	alarm->value = host->active;
	alarm->limit = host->expected.ports;
	SAY(alarm, "%.*s has %u active InfiniBand port%s, and should have %u",
	    (int)strcspn(alarm->at.name, " "), alarm->at.name, host->active,
	    host->active == 1 ? "" : "s", host->expected.ports);
}

const struct rule host_rules[] = {
	{ ALARM_PORTS_MISSING, judge_ports, describe_ports },
	{ 0 },
};
