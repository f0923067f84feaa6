/* Enters identity, cabling and link state into the records. Counters are in totals.c. */
#include "model/ledger/record.h"

#include <stdlib.h>
#include <string.h>

#include "util/hostlist.h"
#include "util/shared.h"
#include "util/text.h"

#define TEXT_MEMBER(to, from, member)                                                              \
	text_clean((to)->member, sizeof((to)->member), (from)->member, sizeof((from)->member) - 1)

struct ledger *ledger_new(enum source_kind kind, const char *name, unsigned source)
{
	struct ledger *ledger = xcalloc(1, sizeof(*ledger));

	ledger->kind = kind;
	ledger->source = source;
	text_copy(ledger->name, sizeof(ledger->name), name);
	ledger->name_hash = text_hash(ledger->name);
	return ledger;
}

void ledger_configure(struct ledger *ledger, const struct ledger_settings *settings)
{
	ledger->settings = *settings;
	if (!settings->dump_path) {
		ledger->dump_at = ledger->dump_gap = 0;
		ledger->manager_is_unread = false;
	}
	selector_free(ledger->overrides);
	ledger->overrides = overrides_select(&settings->overrides);
	ledger->plan_is_stale = true;
	prefix_index_clear(&ledger->host_groups);
	for (size_t i = 0; i < settings->host_groups.count; i++)
		hostlist_index(&ledger->host_groups, settings->host_groups.items[i].match, i);
	for (size_t i = 0; i < ledger->chip_count; i++) {
		ledger->chips[i]->host_key = 0;
		ledger->chips[i]->hardware_changed = true;
		/* Only a sweep queries counter agents. */
		if (settings->dump_path) {
			ledger->chips[i]->agent_state = AGENT_ANSWERS;
			ledger->chips[i]->counters_unresponsive = false;
		}
	}
	ledger_topology_changed(ledger);
}

void chip_record_free(struct chip_record *chip)
{
	for (size_t number = 0; number < chip->port_slots; number++) {
		struct port_record *port = chip->ports[number];

		if (!port)
			continue;
		shared_unref(port->status.slow);
		window_count_clear(&port->window_counts);
		free(port->narrow);
		free(port->phy);
		free(port->interfaces);
		free(port);
	}
	shared_unref(chip->status.driver_counters);
	shared_unref(chip->status.pcie);
	window_count_clear(&chip->pcie_errors);
	shared_unref(chip->equipment);
	free(chip->ports);
	free(chip->inventory);
	free(chip->inherited);
	free(chip);
}

void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->chip_count; i++)
		chip_record_free(ledger->chips[i]);
	map_clear(&ledger->chips_by_guid, NULL);
	map_clear(&ledger->chassis_by_guid, chassis_record_free);
	map_clear(&ledger->conditions, free);
	selector_free(ledger->silences.selector);
	selector_free(ledger->overrides);
	prefix_index_clear(&ledger->host_groups);
	map_clear(&ledger->lineages.by_guid, free);
	shared_unref(ledger->plan);
	fault_log_clear(&ledger->faults);
	shared_unref(ledger->congestion);
	shared_unref(ledger->topology);
	free(ledger->chips);
	free(ledger->events);
	free(ledger->quiet_ends);
	free(ledger->forgotten);
	free(ledger);
}

void ledger_topology_changed(struct ledger *ledger)
{
	shared_unref(ledger->topology);
	ledger->topology = NULL;
	ledger->plan_is_stale |=
		ledger->settings.cabling_plan && ledger->settings.cabling_plan->row_count;
}

struct source_stats *ledger_stats(struct ledger *ledger)
{
	return &ledger->stats;
}

unsigned ledger_source(const struct ledger *ledger)
{
	return ledger->source;
}

struct control *ledger_control(const struct ledger *ledger)
{
	return ledger->settings.control;
}

void ledger_set_blocked(struct ledger *ledger, const char *reason)
{
	text_copy(ledger->blocked, sizeof(ledger->blocked), reason ? reason : "");
	ledger->dead_local_port = NULL;
}

void ledger_set_local_port(const struct port_record *port)
{
	port->chip->ledger->local_port =
		(struct link_end){ port->chip->identity.guid, port->number };
}

void ledger_set_local_port_down(struct port_record *port)
{
	ledger_set_blocked(port->chip->ledger, "the local port is down");
	port->chip->ledger->dead_local_port = port;
}

void ledger_set_limited_pkey(struct ledger *ledger, uint16_t pkey)
{
	ledger->limited_pkey = pkey;
}

void ledger_set_history_failure(struct ledger *ledger, const char *reason)
{
	text_copy(ledger->history_failure, sizeof(ledger->history_failure), reason ? reason : "");
}

void ledger_set_save_failure(struct ledger *ledger, const char *reason)
{
	text_copy(ledger->save_failure, sizeof(ledger->save_failure), reason ? reason : "");
}

void ledger_set_manager(struct ledger *ledger, const struct subnet_manager *manager)
{
	ledger->manager = *manager;
	if (manager->state != MANAGER_MASTER || manager->port_guid == ledger->master)
		return;
	ledger->former_master = ledger->master;
	ledger->master_changed_at = ledger->master ? manager->stamp.at : 0;
	ledger->master = manager->port_guid;
	ledger->alarms_unsaved = true;
}

static void chip_changed(struct chip_record *chip)
{
	chip->unsaved = chip->hardware_changed = true;
	ledger_topology_changed(chip->ledger);
}

static void port_changed(struct port_record *port)
{
	port->unsaved = UNSAVED_URGENT;
	port->chip->hardware_changed = true;
	ledger_topology_changed(port->chip->ledger);
}

static bool same_chip(const struct chip_identity *a, const struct chip_identity *b)
{
	return a->guid == b->guid && a->system_guid == b->system_guid &&
	       a->vendor_id == b->vendor_id && a->device_id == b->device_id && a->kind == b->kind &&
	       a->port_count == b->port_count && !strcmp(a->description, b->description);
}

void ledger_chip_identity(struct chip_record *chip, const struct chip_identity *identity)
{
	struct chip_identity clean = *identity;
	char description[DESCRIPTION_SIZE];

	text_clean(description, sizeof(description), identity->description, DESCRIPTION_SIZE - 1);
	text_copy(clean.description, sizeof(clean.description), text_trim(description));
	if (!same_chip(&chip->identity, &clean)) {
		chip->identity = clean;
		chip_changed(chip);
	}
}

struct chip_record *ledger_chip(struct ledger *ledger, const struct chip_identity *identity)
{
	struct chip_record *chip = map_get(&ledger->chips_by_guid, identity->guid);

	if (!chip) {
		chip = xcalloc(1, sizeof(*chip));
		chip->ledger = ledger;
		map_put(&ledger->chips_by_guid, identity->guid, chip);
		*ARRAY_APPEND(ledger->chips, ledger->chip_count) = chip;
	}
	ledger_chip_identity(chip, identity);
	return chip;
}

struct chip_record *ledger_hold_chip(struct ledger *ledger, const struct chip_identity *identity)
{
	struct chip_record *chip = ledger_chip(ledger, identity);

	chip->holds++;
	return chip;
}

void ledger_release_chip(struct chip_record *chip)
{
	/* Otherwise an interrupted sweep would make the chip count as seen in the next sweep. */
	if (chip && --chip->holds == 0)
		chip->seen = false;
}

void ledger_recall_description(const struct ledger *ledger, struct chip_identity *identity)
{
	const struct chip_record *chip = map_get(&ledger->chips_by_guid, identity->guid);

	if (chip)
		memcpy(identity->description, chip->identity.description, DESCRIPTION_SIZE);
}

struct port_record *ledger_port(struct chip_record *chip, unsigned number)
{
	while (chip->port_slots <= number)
		*ARRAY_APPEND(chip->ports, chip->port_slots) = NULL;
	if (!chip->ports[number]) {
		struct port_record *port = xcalloc(1, sizeof(*port));

		port->chip = chip;
		port->number = number;
		port->wait_share = NAN;
		port->status.slow = slow_status_new();
		chip->ports[number] = port;
		port_changed(port);
	}
	return chip->ports[number];
}

struct port_record *chip_record_next_port(const struct chip_record *chip,
					  const struct port_record *port)
{
	for (size_t number = port ? port->number + 1U : 1; number < chip->port_slots; number++)
		if (chip->ports[number])
			return chip->ports[number];
	return NULL;
}

void ledger_chip_seen(struct chip_record *chip, msec_t now)
{
	chip->seen = true;
	chip->forget = false;
	chip->status.seen_at = now;
}

void ledger_forget(struct ledger *ledger, uint64_t guid)
{
	struct chip_record *chip = map_get(&ledger->chips_by_guid, guid);

	if (chip)
		chip->forget = true;
}

void ledger_forget_devices(struct ledger *ledger, bool (*unwanted)(void *context, const char *name),
			   void *context)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		if (chip->inventory && unwanted(context, chip->inventory->device))
			chip->forget = true;
	}
}

void ledger_chip_counters_unresponsive(struct chip_record *chip, bool unresponsive)
{
	chip->counters_unresponsive = unresponsive;
}

void ledger_chip_agent_state(struct chip_record *chip, enum agent_state state)
{
	chip->agent_state = state;
}

void ledger_chip_inventory(struct chip_record *chip, const struct adapter_inventory *inventory)
{
	struct adapter_inventory clean = { .function = inventory->function };

	TEXT_MEMBER(&clean, inventory, device);
	TEXT_MEMBER(&clean, inventory, driver);
	TEXT_MEMBER(&clean, inventory, model);
	TEXT_MEMBER(&clean, inventory, board_id);
	TEXT_MEMBER(&clean, inventory, firmware);
	TEXT_MEMBER(&clean, inventory, hardware_revision);
	TEXT_MEMBER(&clean, inventory, serial);
	TEXT_MEMBER(&clean, inventory, host_name);
	if (!chip->inventory)
		chip->inventory = xcalloc(1, sizeof(*chip->inventory));
	if (memcmp(chip->inventory, &clean, sizeof(clean)) != 0) {
		*chip->inventory = clean;
		chip_changed(chip);
	}
}

void ledger_port_identity(struct port_record *port, const struct port_identity *identity)
{
	const struct port_identity *old = &port->identity;

	if (old->guid == identity->guid && old->subnet_prefix == identity->subnet_prefix &&
	    old->lid == identity->lid && old->lmc == identity->lmc &&
	    old->layer == identity->layer &&
	    !memcmp(&old->ability, &identity->ability, sizeof(old->ability)))
		return;
	/* A port that is switched between InfiniBand and Ethernet begins another link. */
	if (old->layer && identity->layer && old->layer != identity->layer)
		port_record_retire_link(port);
	port->identity = *identity;
	port_changed(port);
}

static int compare_interfaces(const void *left, const void *right)
{
	const struct ipoib_interface *a = left;
	const struct ipoib_interface *b = right;

	return a->if_index != b->if_index ? COMPARE(a->if_index, b->if_index)
					  : strcmp(a->name, b->name);
}

static bool same_interface(const struct ipoib_interface *a, const struct ipoib_interface *b)
{
	return !compare_interfaces(a, b) && a->pkey == b->pkey && a->is_child == b->is_child &&
	       a->connected_mode == b->connected_mode &&
	       !memcmp(a->address, b->address, sizeof(a->address));
}

void ledger_port_interfaces(struct port_record *port, const struct ipoib_interface *interfaces,
			    size_t count)
{
	struct ipoib_interface *clean = xcalloc(count, sizeof(*clean));
	bool same = count == port->interface_count;

	for (size_t i = 0; i < count; i++) {
		clean[i] = interfaces[i];
		TEXT_MEMBER(&clean[i], &interfaces[i], name);
	}
	array_sort(clean, count, sizeof(*clean), compare_interfaces);
	for (size_t i = 0; same && i < count; i++)
		same = same_interface(&clean[i], &port->interfaces[i]);
	free(port->interfaces);
	port->interfaces = clean;
	port->interface_count = count;
	if (!same)
		ledger_topology_changed(port->chip->ledger);
}

static void note_best_rate(struct port_record *port)
{
	const struct link *link = &port->status.link;
	const struct link best = { .lanes = port->best_lanes, .speed = port->best_speed };
	bool tells_more = (link->lanes && !best.lanes) || (link->speed && !best.speed);

	if (link->state != PORT_STATE_ACTIVE || link_is_slower(link, &best) ||
	    !(tells_more || link_is_slower(&best, link)))
		return;
	if (link->lanes)
		port->best_lanes = link->lanes;
	if (link->speed)
		port->best_speed = link->speed;
	port->has_accepted_rate = false;
	port->unsaved = UNSAVED_URGENT;
}

void ledger_port_link(struct port_record *port, const struct link *link, struct stamp stamp)
{
	struct port_status *status = &port->status;
	bool up = link_is_up(link);

	if (link->state == PORT_STATE_UNKNOWN) {
		status->link_stamp.at = 0;
		return;
	}
	if (status->link.state != PORT_STATE_UNKNOWN && status->link.state != link->state) {
		port_status_edit(status)->link_changed_at = stamp.at;
		port->chip->hardware_changed |= status->slow->cable != NULL;
	}
	/* A port that is down still reports a width and a speed, which mean nothing. */
	status->link =
		up ? *link : (struct link){ .state = link->state, .phys_state = link->phys_state };
	status->link_stamp = stamp;
	note_best_rate(port);

	if (up && (!status->was_up || port->down_since)) {
		status->was_up = true;
		port->down_since = 0;
		port->unsaved = UNSAVED_URGENT;
		port_record_link_changed(port, true, stamp.at);
	} else if (!up && status->was_up && !port->down_since) {
		port->down_since = stamp.at;
		window_count_add(&port->window_counts, WINDOW_SEEN_DOWN, stamp.at, 1);
		port->unsaved = UNSAVED_URGENT;
		port_record_link_changed(port, false, stamp.at);
	} else if (port->down_since && !port->drops.at) {
		/* It has been down since before the daemon started. */
		port_record_link_changed(port, false, port->down_since);
	}
}

void ledger_port_neighbor_unresponsive(struct port_record *port, bool unresponsive)
{
	port->neighbor_unresponsive = unresponsive;
	port->duplicate_guid = 0;
	port->neighbor_excess = NULL;
}

void ledger_port_neighbor_excess(struct port_record *port, const char *limit)
{
	port->neighbor_unresponsive = true;
	port->neighbor_excess = limit;
}

void ledger_port_neighbor_duplicate(struct port_record *port, uint64_t guid)
{
	port->neighbor_unresponsive = true;
	port->duplicate_guid = guid;
}

bool ledger_port_was_up(const struct port_record *port)
{
	FOR_EACH_PLANE(plane, port)
		if (plane->status.was_up)
			return true;
	return false;
}

/* A new link must not inherit the best rate or the errors of the old one. */
static void forget_history(struct port_record *port)
{
	port->best_lanes = port->best_speed = 0;
	port->has_accepted_rate = false;
	window_count_clear(&port->window_counts);
	port_changed(port);
}

static void forget_link(struct port_record *port)
{
	port->peer = NULL;
	port->down_since = 0;
	/* If the port is up, the next reading sets this again. */
	port->status.was_up = false;
	forget_history(port);
}

void port_record_retire_link(struct port_record *port)
{
	struct port_record *ends[] = { port, port->peer };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		ends[i]->usual_peer = (struct link_end){ 0 };
		forget_link(ends[i]);
	}
}

static void take_peer_as_usual(struct port_record *port)
{
	port->usual_peer = (struct link_end){ port->peer->chip->identity.guid, port->peer->number };
	port->unsaved = UNSAVED_URGENT;
}

void port_record_accept_peer(struct port_record *port)
{
	if (port->peer) {
		take_peer_as_usual(port);
		take_peer_as_usual(port->peer);
	}
}

static void join(struct port_record *port, struct port_record *peer)
{
	if (port->peer && port->peer != port && port->peer != peer)
		forget_link(port->peer);
	port->peer = peer;
	if (!port->usual_peer.guid)
		take_peer_as_usual(port);
	forget_history(port);
}

void ledger_connect(struct port_record *a, struct port_record *b)
{
	if (a->peer == b)
		return;
	join(a, b);
	join(b, a);
	/* Only for a, which has just been read. b's reading may still be of its old link. */
	note_best_rate(a);
}

void ledger_number_events(struct ledger *ledger, uint64_t first)
{
	for (size_t i = 0; i < ledger->event_count; i++) {
		ledger->events[i].sequence = first + i;
		ledger->events[i].followers = ledger->event_count - 1 - i;
	}
}

const struct event *ledger_events(const struct ledger *ledger, size_t *count)
{
	*count = ledger->event_count;
	return ledger->events;
}

const struct event *ledger_quiet_ends(const struct ledger *ledger, size_t *count)
{
	*count = ledger->quiet_end_count;
	return ledger->quiet_ends;
}
