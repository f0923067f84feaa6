#include "model/ledger/drops.h"

#include "model/ledger/record.h"

#define SUSPECT_FOR HOURS(1)

const struct link_drop *port_record_last_drop(const struct port_record *port)
{
	const struct link_drop *drop = &port->status.slow->drop;

	return drop->at && drop->at == port->drops.at ? drop : NULL;
}

void port_record_suspect(struct port_record *port, msec_t now)
{
	port->drops.watch_to = now + SUSPECT_FOR;
}

bool ledger_port_is_suspect(const struct port_record *port, msec_t now)
{
	return now < port->drops.watch_to || (port->peer && now < port->peer->drops.watch_to);
}

static void want(struct port_record *port)
{
	port->drops.is_wanted = port->chip->may_want_drops = true;
}

/* An intended drop is entered at the time that it is settled. That is no earlier than the counts
 * that it cancels, so it stays in a window for as long as they do. */
static void settle(struct port_record *port, msec_t now)
{
	const struct link_drop *drop = port_record_last_drop(port);

	if (!port->drops.is_open)
		return;
	port->drops.is_open = false;
	if (drop && drop_intent(drop) == INTENT_INTENDED) {
		window_count_add(&port->window_counts, WINDOW_INTENDED, now, 1);
		window_count_add(&port->window_counts, WINDOW_INTENDED_IN_DAY, now, 1);
		port->unsaved = UNSAVED_URGENT;
	} else if (drop && drop_reason(drop).cause != CAUSE_UNKNOWN) {
		port_record_suspect(port, now);
	}
}

static void notice(struct port_record *port, msec_t at)
{
	settle(port, at);
	port->drops.at = at;
	port->drops.is_open = true;
	want(port);
}

void port_record_link_changed(struct port_record *port, bool is_up, msec_t at)
{
	struct drop_watch *watch = &port->drops;

	if (is_up) {
		if (port->status.slow->obstacle.stamp.at)
			ledger_port_obstacle(port, &(struct link_obstacle){ 0 });
		if (watch->is_open)
			want(port);
	} else {
		notice(port, at);
		watch->is_uncounted = true;
	}
}

void port_record_counted_drops(struct port_record *port, uint64_t growth, msec_t at)
{
	const struct port_status *status = &port->status;
	/* LinkDowned misses some drops. It has missed this one if it was read since the return. */
	bool is_known =
		port->drops.is_uncounted &&
		(port->down_since || status->main_stamp.at <= status->slow->link_changed_at);

	if (growth > is_known)
		notice(port, at);
	port->drops.is_uncounted = false;
}

bool ledger_port_wants_drop(const struct port_record *port)
{
	return port->drops.is_wanted;
}

bool ledger_chip_wants_drops(struct chip_record *chip)
{
	if (!chip->may_want_drops)
		return false;
	FOR_EACH_PORT(port, chip)
		if (port->drops.is_wanted)
			return true;
	return chip->may_want_drops = false;
}

msec_t ledger_port_ask_drop(struct port_record *port)
{
	port->drops.is_wanted = false;
	return port->drops.at;
}

void ledger_port_drop_unanswered(struct port_record *port)
{
	port->chip->explains_drops = false;
	want(port);
}

void ledger_port_drop(struct port_record *port, msec_t noticed_at, const struct link_drop *drop)
{
	const struct port_status *status = &port->status;

	port->chip->explains_drops = drop;
	/* The link has dropped again meanwhile, and the answer may be about either drop. */
	if (noticed_at != port->drops.at)
		return;
	if (drop && (drop->local_code || drop->remote_code || drop->blame || drop->intent)) {
		struct link_drop *kept = &port_status_edit(&port->status)->drop;

		*kept = *drop;
		kept->at = noticed_at;
		kept->commit = port->chip->ledger->stats.sweeps + 1;
	}
	if (!drop || (link_is_up(&status->link) && !port->drops.is_wanted))
		settle(port, status->main_stamp.at > status->link_stamp.at ? status->main_stamp.at
									   : status->link_stamp.at);
}

void ledger_port_obstacle(struct port_record *port, const struct link_obstacle *obstacle)
{
	if (obstacle->stamp.at || port->status.slow->obstacle.stamp.at)
		port_status_edit(&port->status)->obstacle = *obstacle;
}

static uint64_t excused_at(struct port_record *end, unsigned what, msec_t since)
{
	const struct link_drop *drop = port_record_last_drop(end);
	bool may_be_intended =
		end->drops.is_open && end->drops.at > since && (drop || end->chip->explains_drops);

	return window_count_since(&end->window_counts, what, since) + may_be_intended;
}

uint64_t port_record_excused_drops(struct port_record *port, unsigned what, msec_t since)
{
	uint64_t near = excused_at(port, what, since);
	uint64_t far = port->peer ? excused_at(port->peer, what, since) : 0;

	return near > far ? near : far;
}
