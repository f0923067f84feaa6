#include "model/assemble/chassis_changes.h"

#include "util/text.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
	return (hash ^ value) * 0x100000001b3 + 1;
}

static uint64_t mix_product(uint64_t hash, const struct nameplate *product)
{
	return mix(mix(hash, text_hash(product->serial)), text_hash(product->firmware));
}

static void note(uint64_t *last, uint64_t hash, msec_t *changed_at, msec_t now)
{
	if (*last && *last != hash)
		*changed_at = now;
	*last = hash;
}

void chassis_record_note_changes(struct chassis_record *record, const struct ledger *ledger,
				 msec_t now)
{
	const struct chassis *chassis = record->topo;
	const struct hardware *hardware = record->hardware;
	uint64_t ports = 1;
	uint64_t entities = mix_product(text_hash(chassis->name), hardware->product);

	for (size_t i = 0; i < chassis->port_count; i++) {
		const struct port *port = chassis->ports[i];
		const struct port_record *own =
			chip_record_port(ledger_chip_record(ledger, port->chip), port->number);
		const struct cable *cable = own->status.slow->cable;

		ports = mix(ports, port->if_index);
		entities = mix(entities,
			       cable && cable->state == CAGE_PLUGGED ? own->last_serial + 1ULL : 0);
	}
	for (const struct part *part = hardware->parts;
	     part < hardware->parts + hardware->part_count; part++)
		entities = mix_product(mix(entities, part->state == PART_ABSENT ? 0 : part->index),
				       &part->product);
	for (size_t i = 0; i < hardware->sensor_count; i++)
		entities = mix(entities, hardware->sensors[i].index);
	note(&record->ports_hash, ports, &record->changes.ports_at, now);
	note(&record->entities_hash, mix(entities, ports), &record->changes.entities_at, now);
}
