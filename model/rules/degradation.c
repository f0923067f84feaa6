/* Rules about a link that runs below its best data rate. It is degraded, unless it was never faster
 * and something explains its rate. Then it is only limited, which is a notice. */
#include "model/rules/planes.h"

#include "model/snapshot/reader.h"

#define USUAL_LANES 4

struct rate_finding {
	enum rate_standing standing;
	struct link wanted; /* the width and speed that the link falls short of */
	const char *reason; /* for the alarm's text */
};

/* The best width and speed that both ends support and have enabled; 0 where unknown. For this
 * host's own ports, only the near end is known. */
static struct link ablest_link(const struct port_record *port)
{
	const struct link_ability *near = &port->identity.ability;
	const struct link_ability *far = port->peer ? &port->peer->identity.ability : near;

	if (!port->peer && port->chip->ledger->kind != SOURCE_HOST)
		return (struct link){ 0 };
	return (struct link){
		/* A plane has a share of its cable's lanes, whatever widths its port offers. */
		.lanes = port->next_plane
				 ? 0
				 : link_set_best(near->widths_supported & near->widths_enabled &
						 far->widths_supported & far->widths_enabled),
		.speed = link_set_best(near->speeds_supported & near->speeds_enabled &
				       far->speeds_supported & far->speeds_enabled),
	};
}

/* The width and speed that the cabling plan gives this link; 0 if it gives none. */
static struct link planned_rate(const struct port_record *port)
{
	const struct port_record *ends[] = { port, port->peer };

	for (size_t i = 0; port->peer && i < ARRAY_SIZE(ends); i++) {
		const struct planned_link *plan = cabling_plan_at(
			port->chip->ledger->plan, ends[i]->chip->identity.guid, ends[i]->number);

		if (plan && plan->speed && plan->far.guid == ends[!i]->chip->identity.guid)
			return (struct link){ .lanes = plan->lanes, .speed = plan->speed };
	}
	return (struct link){ 0 };
}

/* The lower rating of the modules at the link's ends. */
static enum link_speed cable_rating(const struct port_record *port)
{
	const struct port_record *ends[] = { port, port->peer };
	enum link_speed rating = SPEED_UNKNOWN;

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		const struct cable *cable = ends[i]->status.slow->cable;

		if (cable && cable->rated_speed && (!rating || cable->rated_speed < rating))
			rating = cable->rated_speed;
	}
	return rating;
}

static bool awaits_cable(const struct port_record *port)
{
	return port && port->cable_awaited_until > port->chip->ledger->read_at;
}

/* HDR100 and NDR200 cards advertise the width and the speed of their full-rate sisters, but carry
 * half the data. */
static bool may_be_half_rate_card(const struct port_record *port, const struct link *link,
				  const struct link *ablest)
{
	return port->peer &&
	       (port->chip->identity.kind == CHIP_ADAPTER ||
		port->peer->chip->identity.kind == CHIP_ADAPTER) &&
	       ablest->speed >= SPEED_HDR && ablest->lanes == USUAL_LANES &&
	       2 * link_data_rate(link->lanes, link->speed) ==
		       link_data_rate(ablest->lanes, ablest->speed);
}

/* Why a link that was never faster may be meant to run below what its ends allow; or NULL. */
static const char *explanation(const struct port_record *port, const struct link *link,
			       const struct link *ablest)
{
	bool has_all_lanes = link->lanes >= ablest->lanes;
	enum link_speed rating = cable_rating(port);

	if (has_all_lanes && rating)
		return link->speed >= rating ? ": its cable is rated for no more" : NULL;
	return may_be_half_rate_card(port, link, ablest)
		       ? ": the adapter may be a model with half the rate"
		       : NULL;
}

/* The expect_rate that the link falls short of, in Gb/s; or 0. */
static unsigned missed_rate(const struct port_record *port)
{
	return port->missed_rate || !port->peer ? port->missed_rate : port->peer->missed_rate;
}

static struct rate_finding assess(const struct port_record *port)
{
	const struct link *link = link_of(port);
	const struct link fastest = { .lanes = port->best_lanes, .speed = port->best_speed };

	/* Until the link is active, the subnet manager may still retrain it. */
	if (!link || link->state != PORT_STATE_ACTIVE)
		return (struct rate_finding){ RATE_AS_MEANT, { 0 }, "" };
	if (missed_rate(port))
		return (struct rate_finding){ RATE_DEGRADED, { 0 }, "" };
	if (port->has_accepted_rate)
		return (struct rate_finding){ link_is_slower(link, &fastest) ? RATE_DEGRADED
									     : RATE_AS_MEANT,
					      fastest, "" };

	const struct link ablest = port->sister_link.speed ? port->sister_link : ablest_link(port);
	const struct link planned = planned_rate(port);

	if (link_is_slower(link, &fastest))
		return (struct rate_finding){ RATE_DEGRADED, fastest, "" };
	if (link->lanes == 1 && ablest.lanes > 1)
		return (struct rate_finding){ RATE_DEGRADED, ablest, "" };
	if (link_is_slower(link, &planned))
		return (struct rate_finding){ RATE_DEGRADED, planned,
					      ", which expected_topology lists" };
	if (!link_is_slower(link, &ablest))
		return (struct rate_finding){ RATE_AS_MEANT, ablest, "" };
	if (link->lanes >= ablest.lanes && (awaits_cable(port) || awaits_cable(port->peer)))
		return (struct rate_finding){ RATE_AWAITS_CABLE, ablest, "" };

	const char *reason = explanation(port, link, &ablest);

	if (reason)
		return (struct rate_finding){ planned.speed ? RATE_AS_MEANT : RATE_LIMITED, ablest,
					      reason };
	if (planned.speed)
		return (struct rate_finding){ RATE_LIMITED, ablest,
					      ": expected_topology lists no more" };
	return (struct rate_finding){ RATE_DEGRADED, ablest,
				      port->sister_link.speed
					      ? ", which a card of the same model runs at"
					      : "" };
}

bool port_record_is_slow(const struct port_record *port)
{
	return port && assess(port).standing != RATE_AS_MEANT;
}

void port_record_judge_rate(struct port_record *port)
{
	port->status.rate_standing =
		port_is_on_fabric(port->topo) ? assess(port).standing : RATE_AS_MEANT;
	port->status.degraded = port->status.rate_standing == RATE_DEGRADED;
}

/* A subnet knows neither [host] nor this host's other cards. So this host raises the alarm if the
 * subnet has seen the same rate, and found no fault in it. */
static bool is_unknown_to_fabric(const struct subject *subject)
{
	const struct port_record *port = subject->port;

	if ((!port->missed_rate && !port->sister_link.speed) || !is_left_to_fabric(subject))
		return false;

	const struct port_status *twin = reader_port_status(
		&(struct reader){ subject->others, subject->now },
		snapshot_fabric_port(subject->others, port->chip->identity.guid, port->number));

	return twin->link.state == PORT_STATE_ACTIVE &&
	       !link_is_slower(&port->status.link, &twin->link) &&
	       (twin->rate_standing == RATE_AS_MEANT ||
		(port->missed_rate && twin->rate_standing == RATE_LIMITED));
}

static enum verdict judge_rate(const struct subject *subject, enum alarm_kind kind)
{
	const struct link *link = link_of(subject->port);
	enum rate_standing standing = subject->port->status.rate_standing;

	if (link &&
	    (!link_is_up(link) || (subject->port->just_accepted && !missed_rate(subject->port))))
		return GONE;
	if (!link || link->state != PORT_STATE_ACTIVE || standing == RATE_AWAITS_CABLE)
		return UNCHANGED;
	if (standing == RATE_AS_MEANT)
		return link->speed ? SOUND : UNCHANGED;
	/* If the link now has the other alarm, withdraw this one instead of clearing it. */
	if ((standing == RATE_DEGRADED) != (kind == ALARM_LINK_DEGRADED))
		return GONE;
	return is_unknown_to_fabric(subject) ? FAULTY : for_whole_link(subject, FAULTY);
}

static void describe_rate(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	/* expect_rate is that of all a cable's planes together. */
	struct link whole = port_record_cable_status(subject->port).link;
	const struct link *link = subject->port->next_plane && missed_rate(subject->port)
					  ? &whole
					  : link_of(subject->port);
	struct rate_finding finding = assess(subject->port);
	unsigned lanes = finding.wanted.lanes ? finding.wanted.lanes : link->lanes;
	enum link_speed speed = finding.wanted.speed ? finding.wanted.speed : link->speed;

	alarm->value = (double)link_data_rate(link->lanes, link->speed) / 1e9;
	alarm->limit = (double)link_data_rate(lanes, speed) / 1e9;
	say_of_link(alarm, "runs at %uX %s", link->lanes, speed_names[link->speed]);
	if (faulty && missed_rate(subject->port)) {
		alarm->limit = missed_rate(subject->port);
		SAY(alarm, "%s, below the expected %g Gb/s", alarm->text, alarm->limit);
	} else if (faulty) {
		SAY(alarm, "%s instead of %uX %s%s", alarm->text, lanes, speed_names[speed],
		    finding.reason);
	}
}

const struct rule degradation_rules[] = {
	{ ALARM_LINK_DEGRADED, judge_rate, describe_rate },
	{ ALARM_LINK_LIMITED, judge_rate, describe_rate },
	{ 0 },
};
