/* Decides which round is due, and runs its stages. */
#include "collectors/mlx/inspection.h"

#include <stdlib.h>
#include <string.h>

#include "model/ledger/drops.h"
#include "util/alloc.h"
#include "util/shared.h"

#define TIMEOUTS_TO_END_ROUND 3
#define LONGEST_BACKOFF_SHIFT 6
#define LONGEST_REASON_SHIFT 8
/* A refused register is asked for again after this long, in case the refusal was temporary. */
#define REFUSAL_MEMORY HOURS(1)
/* The longest that rules wait for a cable to be read after its link has changed. */
#define CABLE_WAIT MINUTES(5)
/* Firmware reads sensors and modules over a slow bus before it answers. mstflint waits as long. */
#define REGISTER_TIMEOUT SECONDS(1)
#define SWEEPS_TO_SPREAD_OVER 32
#define EVERY_INDEX 0xffff
#define STATUS_CODE(status) ((status)&0x1c)
#define STATUS_BAD_PARAMETER 0x1c

static void go_on(struct inspector *inspector);

bool inspector_knows_vendor(uint32_t vendor_id)
{
	const char *vendor = vendor_name(vendor_id);

	/* Vendors share the class numbers, so another vendor's chip could take these for anything.
	 */
	return vendor && (!strcmp(vendor, "Mellanox") || !strcmp(vendor, "Bull") ||
			  !strcmp(vendor, "Voltaire"));
}

struct inspector *inspector_new(const struct inspector_config *config)
{
	struct inspector *inspector = xcalloc(1, sizeof(*inspector));

	inspector->config = *config;
	inspector->ports = xcalloc(config->port_count + 1, sizeof(*inspector->ports));
	return inspector;
}

void inspector_free(struct inspector *inspector)
{
	if (!inspector)
		return;
	while (inspector->cages) {
		struct cage *cage = inspector->cages;

		inspector->cages = cage->next;
		shared_unref(cage->cable);
		free(cage);
	}
	shared_unref(inspector->equipment);
	shared_unref(inspector->product);
	free(inspector->reading);
	free(inspector->phy);
	free(inspector->inventory.fan_limits);
	free(inspector->refusals);
	free(inspector->thermometers);
	free(inspector->ports);
	free(inspector);
}

static void make_due(struct inspected_port *port)
{
	port->is_due = port->record != NULL;
	if (port->cage)
		port->cage->is_due = true;
}

static uint64_t refusal_of(uint16_t id, uint8_t page, uint16_t number)
{
	return (uint64_t)id << 24 | (uint64_t)page << 16 | number;
}

/* What the firmware refused for one module, it may give for the next. */
static void doubt_module(struct inspector *inspector, struct cage *cage)
{
	size_t kept = 0;

	cage->in_doubt = true;
	for (size_t i = 0; i < inspector->refusal_count; i++)
		if (inspector->refusals[i] != refusal_of(REG_PMAOS, 0, cage->module))
			inspector->refusals[kept++] = inspector->refusals[i];
	inspector->refusal_count = kept;
}

void inspector_port_changed(struct inspector *inspector, unsigned number,
			    struct port_record *record, bool is_up)
{
	struct inspected_port *port = &inspector->ports[number];

	inspector->needs_mapping |= !port->is_mapped;
	port->record = record;
	port->is_up = is_up;
	port->changed_at = clock_now();
	port->obstacle_due = 0;
	port->has_fec = port->has_bins = false;
	make_due(port);
	if (record)
		ledger_port_await_cable(record, clock_now() + CABLE_WAIT);
	if (port->cage)
		doubt_module(inspector, port->cage);
}

void inspector_distrust(struct inspector *inspector)
{
	inspector->distrusted = true;
}

bool inspector_is_distrusted(const struct inspector *inspector)
{
	return inspector->distrusted;
}

bool inspector_is_in_round(const struct inspector *inspector)
{
	return inspector->round;
}

bool inspector_is_busy(const struct inspector *inspector)
{
	return inspector->round && !inspector->is_paused;
}

bool inspector_reads_registers(const struct inspector *inspector)
{
	return inspector->inventory.chip.has_registers && !inspector->failed_rounds;
}

static void start_afresh(struct inspector *inspector)
{
	inspector->distrusted = false;
	free(inspector->inventory.fan_limits);
	inspector->inventory = (struct inventory){ 0 };
	shared_unref(inspector->product);
	inspector->product = NULL;
	inspector->refusal_count = 0;
	inspector->failed_rounds = inspector->lost_reasons = 0;
	inspector->reasons_due = 0;
	inspector->health_due = 0;
	inspector->cables_due = 0;
	for (struct cage *cage = inspector->cages; cage; cage = cage->next) {
		shared_unref(cage->cable);
		*cage = (struct cage){ .next = cage->next, .module = cage->module };
	}
	for (unsigned number = 1; number <= inspector->config.port_count; number++) {
		struct inspected_port *port = &inspector->ports[number];

		*port = (struct inspected_port){ .record = port->record,
						 .changed_at = port->changed_at,
						 .is_up = port->is_up };
	}
}

static bool is_remembered(const struct inspector *inspector, uint16_t id)
{
	const struct register_index *index = &inspector->index;

	for (size_t i = 0; i < inspector->refusal_count; i++)
		if (inspector->refusals[i] == refusal_of(id, index->page, index->number) ||
		    inspector->refusals[i] == refusal_of(id, index->page, EVERY_INDEX))
			return true;
	return false;
}

static void forget_refusals(struct inspector *inspector)
{
	inspector->refusal_count = 0;
	inspector->refusals_expire = inspector->now + REFUSAL_MEMORY;
	for (struct cage *cage = inspector->cages; cage; cage = cage->next)
		cage->in_doubt |= cage->memo.refused != 0;
}

bool inspector_was_refused_a_page(const struct inspector *inspector)
{
	uint16_t id = inspector->round->stages[inspector->stage].id;
	unsigned code = STATUS_CODE(inspector->status);

	return (id == REG_MCIA || id == CABLE_SMP) && code &&
	       (code == STATUS_BAD_PARAMETER || inspector->inventory.has_read_a_module);
}

static void on_reply(void *context, const struct reply *reply)
{
	struct inspector *inspector = context;
	const struct stage *stage = &inspector->round->stages[inspector->stage];

	inspector->now = reply->at;
	inspector->status = reply->kind == REPLY_REFUSED ? reply->status : 0;
	inspector->timeouts = reply->kind == REPLY_NONE ? inspector->timeouts + 1 : 0;
	inspector->lost_an_answer |= reply->kind == REPLY_NONE;
	/* Other status bits describe the module, which can be swapped, so they are not remembered.
	 */
	if (STATUS_CODE(inspector->status) && !inspector_was_refused_a_page(inspector))
		*ARRAY_APPEND(inspector->refusals, inspector->refusal_count) = refusal_of(
			stage->id, stage->page,
			STATUS_CODE(reply->status) == STATUS_BAD_PARAMETER ? inspector->index.number
									   : EVERY_INDEX);
	stage->take(inspector, inspector->index.number, reply->data);
	go_on(inspector);
	if (!inspector_is_busy(inspector))
		inspector->config.finished(inspector->config.owner);
}

static bool send_request(struct inspector *inspector, uint16_t id)
{
	const struct inspector_config *config = &inspector->config;
	struct request request = {
		.query = { .class = CLASS_VENDOR,
			   .attribute = ATTR_ACCESS_REGISTER,
			   .modifier = id,
			   .index = inspector->index },
		.target = config->target,
		.done = on_reply,
		.context = inspector,
		.least_timeout = id > CABLE_SMP ? REGISTER_TIMEOUT : 0,
		.background = true,
	};
	struct mad_query *query = &request.query;
	struct route route;
	uint16_t lid = 0;

	if (id == GENERAL_INFO)
		*query =
			(struct mad_query){ .class = CLASS_VENDOR, .attribute = ATTR_GENERAL_INFO };
	else if (id == CABLE_SMP)
		*query = (struct mad_query){ .class = CLASS_DIRECTED,
					     .attribute = ATTR_CABLE_INFO,
					     .modifier = inspector->port,
					     .index = inspector->index };
	if (!config->address(config->owner, id == CABLE_SMP ? inspector->port : 0, query, &route,
			     &lid))
		return false;
	if (id == CABLE_SMP) {
		inspector->reading->route = route;
		query->route = &inspector->reading->route;
	} else {
		if (inspector->address.lid != lid)
			inspector->address = (struct agent_address){ .lid = lid };
		query->address = &inspector->address;
	}
	engine_submit(config->engine, &request);
	return true;
}

static bool is_worth_asking(const struct inspector *inspector, uint16_t id)
{
	if (is_remembered(inspector, id))
		return false;
	return id <= CABLE_SMP || (inspector->inventory.chip.has_registers &&
				   !mcam_denies(inspector->inventory.register_mask, id));
}

enum progress {
	WAITING,
	PAUSED,
	COMPLETE,
	BROKEN_OFF,
};

static enum progress run_round(struct inspector *inspector)
{
	const struct round *round = inspector->round;

	for (; inspector->stage < round->stage_count; inspector->stage++, inspector->times = 0) {
		const struct stage *stage = &round->stages[inspector->stage];

		while (inspector->timeouts < TIMEOUTS_TO_END_ROUND && !inspector->distrusted) {
			if (!inspector->times)
				inspector->index = (struct register_index){ .page = stage->page };
			if (!stage->next(inspector, &inspector->index, inspector->times++))
				break;
			if (is_worth_asking(inspector, stage->id))
				return send_request(inspector, stage->id) ? WAITING : PAUSED;
			inspector->status = 0;
			stage->take(inspector, inspector->index.number, NULL);
		}
	}
	/* The round fails after three timeouts in a row, or after any final timeout while
	 * GeneralInfo is unread. */
	return inspector->distrusted || inspector->timeouts >= TIMEOUTS_TO_END_ROUND ||
			       (inspector->timeouts && !inspector->inventory.has_general_info)
		       ? BROKEN_OFF
		       : COMPLETE;
}

/* Rounds begin only after sweeps, so aim half a sweep early to begin at the nearest one. */
static msec_t next_turn(const struct inspector *inspector, msec_t interval)
{
	msec_t early = inspector->config.sweep_interval / 2;

	return inspector->now + (interval > early ? interval - early : interval);
}

/* All chips are read together at start-up. Each chip's first repeat is early by a different number
 * of sweeps. That spreads the later rounds, and so the load on the fabric and the memory for new
 * readings. */
static msec_t next_repeat(const struct inspector *inspector, msec_t interval, bool is_first)
{
	msec_t sweep = inspector->config.sweep_interval;
	msec_t turns =
		interval / sweep < SWEEPS_TO_SPREAD_OVER ? interval / sweep : SWEEPS_TO_SPREAD_OVER;

	return next_turn(inspector,
			 interval -
				 (is_first && turns ? inspector->config.turn % turns * sweep : 0));
}

static bool may_ask_reasons(const struct inspector *inspector)
{
	return !inspector->distrusted && !inspector->failed_rounds &&
	       inspector->inventory.has_general_info && inspector->now >= inspector->reasons_due;
}

static bool is_due(const struct inspector *inspector UNUSED, const struct inspected_port *port)
{
	return port->is_due;
}

static bool wants_phy(const struct inspector *inspector UNUSED, const struct inspected_port *port)
{
	return port->phy_is_due;
}

static bool wants_label(const struct inspector *inspector UNUSED, const struct inspected_port *port)
{
	return port->label_is_due && port->cage;
}

/* Makes the first port that is wanted the one to read. */
static bool find_port(struct inspector *inspector,
		      bool (*is_wanted)(const struct inspector *, const struct inspected_port *))
{
	for (inspector->port = 1; inspector->port <= inspector->config.port_count;
	     inspector->port++)
		if (is_wanted(inspector, &inspector->ports[inspector->port]))
			return true;
	return false;
}

static const struct round *choose_reason(struct inspector *inspector)
{
	return may_ask_reasons(inspector) && find_port(inspector, inspector_wants_reason)
		       ? &reason_round
		       : NULL;
}

static void begin_cables(struct inspector *inspector)
{
	inspector->may_begin_cables = false;
	inspector->repeats_cables = inspector->owes_cables;
	inspector->owes_cables = false;
	inspector->cables_due = next_repeat(inspector, inspector->config.settings->cable_interval,
					    !inspector->cables_due);
	inspector->suspects_due = next_turn(inspector, inspector_suspect_interval(inspector));
	for (unsigned number = 1; number <= inspector->config.port_count; number++) {
		struct inspected_port *port = &inspector->ports[number];

		make_due(port);
		port->label_is_due = inspector->config.is_switch && !port->has_label;
		inspector->needs_mapping |= !port->is_mapped;
	}
}

static void begin_suspects(struct inspector *inspector)
{
	inspector->may_begin_cables = false;
	inspector->suspects_due = next_turn(inspector, inspector_suspect_interval(inspector));
	for (unsigned number = 1; number <= inspector->config.port_count; number++) {
		struct inspected_port *port = &inspector->ports[number];

		if (port->is_up && ledger_port_is_suspect(port->record, inspector->now))
			make_due(port);
	}
}

/* A health round that is due goes first, even between the rounds of two ports. */
static const struct round *choose_round(struct inspector *inspector, bool may_repeat)
{
	if (inspector->only_drops)
		return choose_reason(inspector);
	if (inspector->distrusted)
		start_afresh(inspector);

	bool has_due_port = find_port(inspector, is_due);

	may_repeat |= inspector->round == &reason_round;
	if (inspector->now >= inspector->health_due &&
	    (may_repeat || (has_due_port && inspector->was_on_port))) {
		if (inspector->now >= inspector->refusals_expire)
			forget_refusals(inspector);
		return &health_round;
	}
	if (inspector->failed_rounds || !inspector->inventory.has_general_info)
		return NULL;
	if (choose_reason(inspector))
		return &reason_round;
	if (inspector->may_begin_cables && inspector->now >= inspector->cables_due)
		begin_cables(inspector);
	else if (inspector->may_begin_cables && !has_due_port &&
		 inspector->now >= inspector->suspects_due)
		begin_suspects(inspector);
	if (inspector->needs_mapping)
		return &mapping_round;
	if (find_port(inspector, wants_phy))
		return &phy_round;
	if (find_port(inspector, is_due))
		return &port_round;
	return find_port(inspector, wants_label) ? &label_round : NULL;
}

/* Every cable has now been read, or cannot be. */
static void end_cable_waits(const struct inspector *inspector)
{
	for (unsigned number = 1; number <= inspector->config.port_count; number++)
		if (inspector->ports[number].record)
			ledger_port_await_cable(inspector->ports[number].record, 0);
}

static void begin_round(struct inspector *inspector, bool may_repeat)
{
	inspector->round = choose_round(inspector, may_repeat);
	inspector->was_on_port = inspector->round == &port_round || inspector->round == &phy_round;
	inspector->stage = 0;
	inspector->times = 0;
	inspector->timeouts = 0;
	inspector->lost_an_answer = false;
	if (inspector->round && inspector->round->begin)
		inspector->round->begin(inspector);
	else if (!inspector->round && !inspector->only_drops)
		end_cable_waits(inspector);
}

/* After a failure, repeats the pass over the cables at the health interval. Only once, so that a
 * lasting fault does not have every cable read that often. */
static void repeat_cables_soon(struct inspector *inspector)
{
	msec_t soon = next_turn(inspector, inspector->config.settings->health_interval);

	if (!inspector->repeats_cables && soon < inspector->cables_due) {
		inspector->cables_due = soon;
		inspector->owes_cables = true;
	}
}

/* A lost answer is made up for after the next sweep. From then on, the pause doubles each time. */
static void pace_reasons(struct inspector *inspector)
{
	if (inspector->lost_an_answer) {
		inspector->reasons_due = next_turn(inspector, inspector->config.sweep_interval
								      << inspector->lost_reasons);
		inspector->lost_reasons += inspector->lost_reasons < LONGEST_REASON_SHIFT;
	} else {
		inspector->lost_reasons = 0;
	}
}

static void end_round(struct inspector *inspector, bool complete)
{
	const struct inspector_settings *settings = inspector->config.settings;
	bool was_health = inspector->round == &health_round;

	if (inspector->round->end)
		inspector->round->end(inspector, complete);
	if (inspector->round == &reason_round)
		pace_reasons(inspector);
	if (inspector->round == &reason_round || inspector->round == &label_round) {
		begin_round(inspector, false);
		return;
	}
	if (!complete && inspector->failed_rounds < LONGEST_BACKOFF_SHIFT)
		inspector->failed_rounds++;
	else if (complete && was_health)
		inspector->failed_rounds = 0;

	/* From the second failure in a row, the interval doubles each time. */
	unsigned shift = inspector->failed_rounds ? inspector->failed_rounds - 1 : 0;

	if (was_health)
		inspector->health_due = next_repeat(inspector, settings->health_interval << shift,
						    !inspector->health_due);
	else if (!complete || inspector->lost_an_answer)
		repeat_cables_soon(inspector);
	begin_round(inspector, false);
}

static void go_on(struct inspector *inspector)
{
	while (inspector->round) {
		enum progress progress = run_round(inspector);

		inspector->is_paused = progress == PAUSED;
		if (progress == WAITING || progress == PAUSED)
			return;
		end_round(inspector, progress == COMPLETE);
	}
}

static bool start(struct inspector *inspector)
{
	inspector->is_paused = false;
	if (!inspector->round)
		begin_round(inspector, true);
	else if (send_request(inspector, inspector->round->stages[inspector->stage].id))
		return true;
	else
		end_round(inspector, false);
	go_on(inspector);
	return inspector_is_busy(inspector);
}

bool inspector_start(struct inspector *inspector, msec_t now)
{
	bool is_busy = inspector_is_busy(inspector);

	inspector->started_at = now;
	inspector->may_begin_cables |= !is_busy || inspector->only_drops;
	inspector->only_drops = false;
	if (is_busy)
		return false;
	inspector->now = now;
	return start(inspector);
}

bool inspector_explain_drops(struct inspector *inspector, msec_t now)
{
	if (inspector_is_busy(inspector) || !ledger_chip_wants_drops(inspector->config.chip))
		return false;
	inspector->now = now;
	inspector->only_drops = true;
	return start(inspector);
}
