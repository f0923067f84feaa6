#include "model/rules/succession.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/host_name.h"

/* A director's boards are told apart by their slots, and are replaced in assemble/directors.c. */
static bool is_whole_device(const struct chip_record *chip)
{
	return !chip->placement.slot_kind && !chip->placement.plane &&
	       !chip_is_aggregation_node(&chip->identity);
}

/* The one lost device that the chip's neighbours used to lead to, or NULL. */
static struct chip_record *former_occupant(const struct chip_record *chip)
{
	uint64_t former = 0;

	if (chip->status.lost_at)
		return NULL;
	FOR_EACH_PORT(port, chip) {
		if (!port->peer)
			continue;

		uint64_t usual = port->peer->usual_peer.guid;

		/* The chip was known elsewhere, or stands between the places of two others. */
		if (port->usual_peer.guid != port->peer->chip->identity.guid ||
		    (former && usual != former && usual != chip->identity.guid))
			return NULL;
		if (usual != chip->identity.guid)
			former = usual;
	}

	struct chip_record *old = former ? map_get(&chip->ledger->chips_by_guid, former) : NULL;

	return old && old->status.lost_at && !old->successor &&
			       old->identity.kind == chip->identity.kind && is_whole_device(old) &&
			       is_whole_device(chip)
		       ? old
		       : NULL;
}

/* Another host in that place has replaced nothing: a cable was moved. */
static bool may_succeed(const struct chip_record *old, const struct chip_record *chip)
{
	const char *description = chip->identity.description;

	return chip->identity.kind != CHIP_ADAPTER || is_factory_name(description) ||
	       host_key(description, 0) == host_key(old->identity.description, 0);
}

static void add_lineage(struct lineages *lineages, const struct chip_record *chip,
			const struct chip_record *former)
{
	const struct inheritance *inherited = former ? former->inherited : chip->inherited;
	struct lineage *lineage = xcalloc(1, sizeof(*lineage));

	if (inherited)
		memcpy(lineage->guids, inherited->formers, sizeof(inherited->formers));
	if (former) {
		lineage->guids[MOST_FORMERS] = former->identity.guid;
		text_copy(lineage->name, sizeof(lineage->name), former->topo->name);
	} else if (inherited) {
		text_copy(lineage->name, sizeof(lineage->name), inherited->name);
	}
	map_put(&lineages->by_guid, chip->identity.guid, lineage);
	lineages->hash =
		id_mix(lineages->hash ^ chip->identity.guid, bytes_hash(lineage, sizeof(*lineage)));
}

static void forget_successions(const struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->chip_count; i++)
		ledger->chips[i]->predecessor = ledger->chips[i]->successor = NULL;
}

void ledger_find_successions(struct ledger *ledger)
{
	forget_successions(ledger);
	map_clear(&ledger->lineages.by_guid, free);
	ledger->lineages.hash = 0;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];
		struct chip_record *former = former_occupant(chip);

		if (former || chip->inherited)
			add_lineage(&ledger->lineages, chip, former);
		if (former && may_succeed(former, chip)) {
			chip->predecessor = former;
			former->successor = chip;
		}
	}
	selector_follow(ledger->overrides, &ledger->lineages);
	selector_follow(ledger->silences.selector, &ledger->lineages);
}

bool link_awaits_replace(const struct port_record *port)
{
	return port->chip->predecessor || (port->peer && port->peer->chip->predecessor);
}

/* Hosts that were off before the switch was lost are not waited for. */
bool is_succeeded(const struct chip_record *chip)
{
	FOR_EACH_PORT(port, chip)
		if (port->peer && !port->peer->chip->topo->is_aggregation_node &&
		    (!port->down_since || port->down_since >= chip->status.lost_at))
			return false;
	return chip->successor;
}

static void inherit(const struct chip_record *old, struct chip_record *chip)
{
	struct inheritance *inherited = xcalloc(1, sizeof(*inherited));
	const char *name = old->identity.description;

	inherited->formers[0] = old->identity.guid;
	if (old->inherited) {
		memcpy(inherited->formers + 1, old->inherited->formers,
		       sizeof(inherited->formers) - sizeof(*inherited->formers));
		if (old->inherited->name[0] && !strcmp(old->inherited->description, name))
			name = old->inherited->name;
	}
	/* An adapter that its host has named keeps that name. */
	if (!is_factory_name(name) &&
	    (chip->identity.kind != CHIP_ADAPTER || is_factory_name(chip->identity.description)))
		text_copy(inherited->name, sizeof(inherited->name), name);
	memcpy(inherited->description, chip->identity.description, DESCRIPTION_SIZE);
	free(chip->inherited);
	chip->inherited = inherited;
	chip->unsaved = chip->hardware_changed = true;
}

/* A link that the successor lacks is then down, and has the alarm for that. */
static void hand_over_link(struct port_record *port, struct chip_record *chip, msec_t since)
{
	struct port_record *heir = chip_record_port(chip, port->number);
	struct port_record *far = port->peer;

	if (!far || !heir || heir->peer || link_is_up(&heir->status.link) ||
	    chip_is_aggregation_node(&far->chip->identity))
		return;
	ledger_connect(heir, far);
	heir->status.was_up = true;
	heir->down_since = since;
}

void chip_record_replace(struct chip_record *old, struct chip_record *chip)
{
	inherit(old, chip);
	FOR_EACH_PORT(port, old)
		hand_over_link(port, chip, old->status.lost_at);
	FOR_EACH_PORT(port, chip)
		port_record_accept_peer(port);
	old->forget = true;
	chip->ledger->plan_is_stale = true;
	ledger_topology_changed(chip->ledger);
}

void ledger_replace_adapters(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		if (chip->predecessor && chip->identity.kind == CHIP_ADAPTER &&
		    !chip->predecessor->seen && !chip->predecessor->forget)
			chip_record_replace(chip->predecessor, chip);
	}
	forget_successions(ledger);
}

static void say_succession(const struct chip_record *old, const struct chip_record *chip,
			   struct alarm *alarm)
{
	SAY(alarm, "A new device, %s (GUID %s), stands in the place of %s (GUID %s)",
	    chip->topo->name, chip->topo->id, old->topo->module->chassis->name, old->topo->id);
	if (chip->identity.kind != CHIP_ADAPTER)
		SAY(alarm, "%s. To hand over, run: ibmonctl replace %s %s", alarm->text,
		    old->topo->id, chip->topo->id);
}

void tell_succession(struct chip_record *old, struct alarm *alarm)
{
	say_succession(old, old->successor, alarm);
	old->successor->succession_was_told = true;
}

static bool has_announced_loss(const struct chip_record *chip)
{
	const struct condition *loss =
		map_get(&chip->ledger->conditions,
			alarm_id(chip->ledger, ALARM_DEVICE_UNREACHABLE, chip->identity.guid, 0));

	return loss && loss->announced;
}

static enum verdict judge_succession(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct chip_record *chip = subject->chip;

	if (!chip->predecessor)
		return chip->inherited ? SOUND : GONE;
	if (!subject->condition &&
	    (chip->succession_was_told || has_announced_loss(chip->predecessor)))
		return UNCHANGED;
	return FAULTY;
}

static void describe_succession(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct chip_record *chip = subject->chip;

	if (faulty)
		say_succession(chip->predecessor, chip, alarm);
	else
		SAY(alarm, "%s has taken over from GUID " GUID_FORMAT, alarm->at.name,
		    chip->inherited->formers[0]);
}

const struct rule succession_rules[] = {
	{ ALARM_DEVICE_REPLACED, judge_succession, describe_succession },
	{ 0 },
};
