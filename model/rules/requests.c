/* Carries out what operators have asked for. */
#include "model/rules/evaluate.h"

#include <stdlib.h>

#include "model/rules/planes.h"
#include "model/rules/succession.h"
#include "util/shared.h"

static void accept_link(struct port_record *port)
{
	struct port_record *ends[] = { port, port->peer };
	bool is_slow = port_record_is_slow(port) || port_record_is_slow(port->peer) ||
		       port_record_lacks_planes(port);

	if (port->down_since) {
		port_record_retire_link(port);
		return;
	}
	port_record_accept_peer(port);
	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		ends[i]->just_accepted = true;
		window_count_since(&ends[i]->window_counts, WINDOW_DOWNED_IN_DAY, INT64_MAX);
		ends[i]->unsaved = UNSAVED_URGENT;
		if (is_slow) {
			ends[i]->best_lanes = port->status.link.lanes;
			ends[i]->best_speed = port->status.link.speed;
			ends[i]->has_accepted_rate = true;
		}
	}
}

static void carry_out(struct chip_record *chip, const struct operator_request *request)
{
	/* It may have come back since the request was checked. */
	if (request->kind == REQUEST_FORGET && !request->port) {
		chip->forget |= chip->status.lost_at && !chip->seen;
		return;
	}
	FOR_EACH_PORT(port, chip)
		FOR_EACH_PLANE(plane, !request->port || request->port == port->number ? port : NULL)
			if (request->kind == REQUEST_ACCEPT || plane->down_since)
				accept_link(plane);
}

static void carry_out_in_chassis(struct ledger *ledger, uint64_t guid,
				 const struct operator_request *request)
{
	for (size_t i = 0; i < ledger->chip_count; i++)
		if (ledger->chips[i]->placement.chassis_guid == guid)
			carry_out(ledger->chips[i], request);
}

static void accept_chassis(struct ledger *ledger, struct chassis_record *record,
			   const struct operator_request *request)
{
	/* Forget which bays were filled, so that the empty ones count as never used. */
	shared_unref(record->hardware);
	record->hardware = NULL;
	record->bay_count = 0;
	record->accepted = record->bays_unsaved = ledger->alarms_unsaved = true;
	carry_out_in_chassis(ledger, record->guid, request);
}

/* The old one may have come back since the request was checked. */
static void replace(const struct ledger *ledger, struct chip_record *old, uint64_t successor)
{
	struct chip_record *chip = map_get(&ledger->chips_by_guid, successor);

	if (old && chip && old->status.lost_at && !old->seen && !old->forget)
		chip_record_replace(old, chip);
}

void ledger_apply_requests(struct ledger *ledger, msec_t now)
{
	struct control *control = ledger->settings.control;
	struct operator_request *requests = NULL;
	size_t count = control ? control_take_requests(control, ledger->source, &requests) : 0;

	for (const struct operator_request *request = requests;
	     request && request < requests + count; request++) {
		struct chip_record *chip = map_get(&ledger->chips_by_guid, request->guid);
		/* A chip of a switch with planes stands for the switch. */
		bool is_plane = chip && chip->placement.plane;
		uint64_t guid = is_plane ? chip->placement.chassis_guid : request->guid;
		struct chassis_record *chassis = map_get(&ledger->chassis_by_guid, guid);

		if (request->kind == REQUEST_REPLACE)
			replace(ledger, chip, request->successor);
		else if (chassis && request->kind == REQUEST_ACCEPT && !request->port)
			accept_chassis(ledger, chassis, request);
		else if (is_plane && !request->port)
			carry_out_in_chassis(ledger, guid, request);
		else if (chip)
			carry_out(chip, request);
	}
	free(requests);
	if (control)
		control_index_silences(control, now, &ledger->silences);
}
