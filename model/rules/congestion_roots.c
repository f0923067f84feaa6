/* Decides which roots are above their limit, sums up their trees, and carries each root over from
 * the last sweep. */
#include <stdlib.h>
#include <string.h>

#include "model/rules/congestion.h"
#include "model/rules/congestion_trees.h"
#include "util/shared.h"

struct loss {
	double bits_per_second;
	size_t known, unknown; /* ports */
};

/* Of some waiting ports, those furthest above their threshold. Either may be NULL. */
struct worst {
	const struct egress *general;    /* of those that have the general threshold */
	const struct egress *overridden; /* of those that have their own */
};

/* The victims of one tree. */
struct tally {
	struct loss loss;
	struct worst worst;
	/* Of the ports that feed a victim that always has data, whichever tree they are counted in.
	 */
	struct worst worst_feeder;
	struct congestion_root *root; /* one that is above its limit, or NULL */
};

struct survey {
	struct forest forest;
	struct congestion *found;
	struct tally *tallies;      /* parallel to found->trees */
	struct worst *worst_inputs; /* parallel to the topology's chips */
	float general_threshold;
	msec_t now;
};

static uint64_t key_of(struct link_end end)
{
	return id_mix(end.guid, 0) + end.number;
}

static struct link_end end_of(const struct port_record *port)
{
	return (struct link_end){ port->chip->identity.guid, port->number };
}

struct port_record *congestion_port(const struct ledger *ledger, struct link_end end)
{
	const struct chip_record *chip = map_get(&ledger->chips_by_guid, end.guid);

	return chip ? chip_record_port(chip, end.number) : NULL;
}

/* Either end may carry a link's alarm. */
static void alarm_ids_of(const struct port_record *port, uint64_t ids[2])
{
	const struct port_record *ends[] = { port, port->peer ? port->peer : port };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		ids[i] = alarm_id(port->chip->ledger, ALARM_CONGESTION,
				  ends[i]->chip->identity.guid, ends[i]->number);
}

bool link_has_congestion_alarm(const struct port_record *port)
{
	uint64_t ids[2];

	alarm_ids_of(port, ids);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		const struct condition *condition =
			map_get(&port->chip->ledger->conditions, ids[i]);

		if (condition && condition->hold_elapsed)
			return true;
	}
	return false;
}

static struct policy policy_of(struct port_record *port)
{
	return subject_policy(
		&(struct subject){ .ledger = port->chip->ledger, .chip = port->chip, .port = port },
		ALARM_CONGESTION);
}

/* Returns whether the port waits. */
static bool measure(struct survey *survey, struct port_record *port)
{
	struct egress *egress = forest_egress(&survey->forest, port);
	double share = port_record_wait_share(port);

	egress->port = port;
	if (!link_is_up(&port->status.link) || !port_is_on_fabric(port->topo))
		return false;
	if (port->status.link.state == PORT_STATE_ACTIVE)
		++*(isnan(share) ? &survey->found->unmeasured : &survey->found->measured);
	if (share > 0) {
		bool is_full_to_switch = port->peer &&
					 port->peer->chip->identity.kind == CHIP_SWITCH &&
					 port->chip->identity.kind == CHIP_SWITCH &&
					 port_record_is_full(port, false);

		egress->threshold = (float)policy_of(port).threshold;
		egress->waits =
			share > fmin(is_full_to_switch ? NOTABLE_WAIT_IF_FULL : NOTABLE_WAIT,
				     RECOVERY * egress->threshold);
	}
	if (egress->waits || port_record_is_full(port, true))
		egress->has_alarm = link_has_congestion_alarm(port);
	return egress->waits;
}

static struct congested_port congested(const struct egress *egress)
{
	return (struct congested_port){ end_of(egress->port),
					(float)port_record_wait_share(egress->port),
					egress->is_in_loop };
}

static void add_loss(struct loss *loss, const struct egress *egress)
{
	float lost = egress->port->status.lost_bits_per_second;

	if (!egress->waits)
		return;
	++*(lost < 0 ? &loss->unknown : &loss->known);
	loss->bits_per_second += fmaxf(lost, 0);
}

static void rank(const struct survey *survey, struct worst *worst, const struct egress *egress)
{
	if (!egress || !egress->waits)
		return;

	const struct egress **best = egress->threshold == survey->general_threshold
					     ? &worst->general
					     : &worst->overridden;

	if (!*best || egress->port->wait_share / egress->threshold >
			      (*best)->port->wait_share / (*best)->threshold)
		*best = egress;
}

static struct worst *worst_input_of(const struct survey *survey, const struct chip_record *chip)
{
	return &survey->worst_inputs[chip->topo - survey->forest.ledger->topology->chips];
}

static void add_victim(struct survey *survey, const struct egress *victim)
{
	struct congestion_tree *tree = &survey->found->trees[victim->tree - 1];
	struct tally *tally = &survey->tallies[victim->tree - 1];
	const struct chip_record *chip = victim->port->chip;

	*ARRAY_APPEND(tree->victims, tree->victim_count) = congested(victim);
	add_loss(&tally->loss, victim);
	rank(survey, &tally->worst, victim);
	if (chip->identity.kind == CHIP_SWITCH && port_record_is_full(victim->port, false)) {
		rank(survey, &tally->worst_feeder, worst_input_of(survey, chip)->general);
		rank(survey, &tally->worst_feeder, worst_input_of(survey, chip)->overridden);
	}
}

static void consider(struct congestion_root *root, const struct egress *egress, double limit)
{
	if (egress && egress->waits &&
	    (!root->worst.end.guid ||
	     egress->port->wait_share / limit > root->worst.wait_percent / root->limit)) {
		root->worst = congested(egress);
		root->limit = limit;
	}
}

static double excess(const struct congestion_root *root)
{
	return root->worst.end.guid ? root->worst.wait_percent / root->limit : 0;
}

/* The root's threshold holds for its whole tree, except where a victim has one of its own. */
static void consider_worst(struct congestion_root *root, const struct worst *worst,
			   double threshold)
{
	consider(root, worst->general, threshold);
	if (worst->overridden)
		consider(root, worst->overridden, worst->overridden->threshold);
}

static void add_root(struct survey *survey, const struct egress *egress)
{
	struct congestion *found = survey->found;
	const struct tally *tally = &survey->tallies[egress->tree - 1];
	double threshold = policy_of(egress->port).threshold;
	struct congestion_root root = { .at = congested(egress),
					.cause = egress->cause,
					.tree = &found->trees[egress->tree - 1],
					.full_ports = egress->full_ports,
					.since = survey->now };
	struct loss loss = tally->loss;

	consider(&root, egress, threshold);
	consider_worst(&root, &tally->worst, threshold);
	/* A full port has no waiting of its own to be judged by, and a nearer root may have claimed
	 * the victims that wait most. */
	if (!egress->waits && excess(&root) <= 1)
		consider_worst(&root, &tally->worst_feeder, threshold);
	if (excess(&root) <= (egress->has_alarm ? RECOVERY : 1))
		return;
	loss.bits_per_second /= (double)root.tree->root_count;
	add_loss(&loss, egress);
	root.lost_bits_per_second = loss.known ? loss.bits_per_second : NAN;
	root.loss_is_partial = loss.unknown;
	alarm_ids_of(egress->port, root.alarm_ids);
	*ARRAY_APPEND(found->roots, found->root_count) = root;
}

static int compare_roots(const void *left, const void *right)
{
	const struct congestion_root *a = left;
	const struct congestion_root *b = right;
	int order = COMPARE(fmax(b->lost_bits_per_second, 0), fmax(a->lost_bits_per_second, 0));

	if (!order)
		order = COMPARE(a->at.end.guid, b->at.end.guid);
	return order ? order : COMPARE(a->at.end.number, b->at.end.number);
}

static char *list_hosts(const struct ledger *ledger, const struct congestion_tree *tree)
{
	const char **names = NULL;
	size_t count = 0;
	struct alarm scratch = { 0 };

	for (size_t i = 0; i < tree->victim_count; i++) {
		const struct chip *chip = congestion_port(ledger, tree->victims[i].end)->chip->topo;

		if (chip->identity.kind == CHIP_ADAPTER)
			*ARRAY_APPEND(names, count) = chip->name;
	}
	if (!count)
		return NULL;
	say_hosts(&scratch, names, count);
	return xstrdup(scratch.text + strlen(": "));
}

static void sum_up(struct survey *survey)
{
	const struct forest *forest = &survey->forest;
	struct congestion *found = survey->found;

	found->tree_count = forest->tree_count;
	found->trees = xcalloc(found->tree_count, sizeof(*found->trees));
	survey->tallies = xcalloc(found->tree_count, sizeof(*survey->tallies));
	survey->worst_inputs =
		xcalloc(forest->ledger->topology->chip_count, sizeof(*survey->worst_inputs));
	for (size_t i = 0; i < forest->member_count; i++)
		if (forest->members[i]->port->peer)
			rank(survey, worst_input_of(survey, forest->members[i]->port->peer->chip),
			     forest->members[i]);
	for (size_t i = 0; i < forest->member_count; i++) {
		if (forest->members[i]->is_root)
			found->trees[forest->members[i]->tree - 1].root_count++;
		else
			add_victim(survey, forest->members[i]);
	}
	for (size_t i = 0; i < forest->member_count; i++)
		if (forest->members[i]->is_root)
			add_root(survey, forest->members[i]);
	array_sort(found->roots, found->root_count, sizeof(*found->roots), compare_roots);
	for (struct congestion_root *root = found->roots; root < found->roots + found->root_count;
	     root++) {
		size_t tree = root->tree - found->trees;

		map_put(&found->roots_by_port, key_of(root->at.end), root);
		if (survey->tallies[tree].root)
			continue;
		survey->tallies[tree].root = root;
		found->trees[tree].hosts = list_hosts(forest->ledger, root->tree);
	}
}

static struct congestion_root *root_of_link(const struct congestion *found,
					    const struct port_record *port)
{
	if (!found || !found->root_count)
		return NULL;

	struct congestion_root *near = map_get(&found->roots_by_port, key_of(end_of(port)));
	struct congestion_root *far =
		port->peer ? map_get(&found->roots_by_port, key_of(end_of(port->peer))) : NULL;

	return !near || (far && excess(far) > excess(near)) ? far : near;
}

const struct congestion_root *congestion_root_of(const struct port_record *port)
{
	return root_of_link(port->chip->ledger->congestion, port);
}

/* The root that the ports of a former tree wait for now, or NULL. */
static struct congestion_root *successor_of(const struct survey *survey,
					    const struct congestion_root *former)
{
	for (size_t i = 0; i <= former->tree->victim_count; i++) {
		const struct port_record *port =
			congestion_port(survey->forest.ledger,
					i ? former->tree->victims[i - 1].end : former->at.end);
		const struct egress *egress = port ? forest_egress(&survey->forest, port) : NULL;

		if (egress && egress->waits && port->wait_share > RECOVERY * egress->threshold &&
		    survey->tallies[egress->tree - 1].root)
			return survey->tallies[egress->tree - 1].root;
	}
	return NULL;
}

/* When a root moves, its alarm stays until the new root has lasted long enough for its own. */
static void keep_alarm(struct survey *survey, const struct congestion_root *former,
		       struct link_end end)
{
	const struct ledger *ledger = survey->forest.ledger;
	const struct port_record *port = congestion_port(ledger, end);

	if (!port || port->counted_in != ledger->stats.sweeps || !link_has_congestion_alarm(port) ||
	    root_of_link(survey->found, port))
		return;

	struct congestion_root *root = successor_of(survey, former);
	struct port_record *moved_to = root ? congestion_port(ledger, root->at.end) : NULL;

	if (!moved_to || root->earlier.guid || link_has_congestion_alarm(moved_to) ||
	    policy_of(moved_to).severity == SEVERITY_OFF)
		return;
	root->earlier = end;
	alarm_ids_of(port, root->alarm_ids + 2);
	map_put(&survey->found->roots_by_port, key_of(end), root);
}

/* Until there is an alarm, the hold time goes with the root when it moves. Otherwise a root that
 * keeps moving would never be reported. */
static void keep_age(const struct survey *survey, const struct congestion_root *former)
{
	struct congestion_root *root =
		map_get(&survey->found->roots_by_port, key_of(former->at.end));

	if (!root)
		root = successor_of(survey, former);
	if (root && former->since < root->since &&
	    (!root->earlier.guid || key_of(root->at.end) == key_of(former->at.end)))
		root->since = former->since;
}

static void carry_over(struct survey *survey, const struct congestion *last)
{
	for (size_t i = 0; i < last->root_count; i++) {
		keep_alarm(survey, &last->roots[i], last->roots[i].earlier);
		keep_alarm(survey, &last->roots[i], last->roots[i].at.end);
	}
	for (size_t i = 0; i < last->root_count; i++)
		keep_age(survey, &last->roots[i]);
}

static void release(void *block)
{
	struct congestion *congestion = block;

	for (size_t i = 0; i < congestion->tree_count; i++) {
		free(congestion->trees[i].victims);
		free(congestion->trees[i].hosts);
	}
	map_clear(&congestion->roots_by_port, NULL);
	free(congestion->trees);
	free(congestion->roots);
}

static const struct congestion *survey_ledger(struct ledger *ledger, msec_t now)
{
	struct survey survey = {
		.forest = { ledger, xcalloc(ledger->topology->port_count, sizeof(struct egress)) },
		.found = shared_new(sizeof(struct congestion), release),
		.now = now,
	};
	bool some_wait = false;

	for (size_t i = 0; i < ledger->chip_count; i++)
		FOR_EACH_PORT(port, ledger->chips[i])
			some_wait |= measure(&survey, port);
	if (some_wait) {
		struct subject nowhere = { .ledger = ledger };

		survey.general_threshold =
			(float)subject_policy(&nowhere, ALARM_CONGESTION).threshold;
		forest_grow(&survey.forest);
		sum_up(&survey);
		if (ledger->congestion)
			carry_over(&survey, ledger->congestion);
	}
	free(survey.tallies);
	free(survey.worst_inputs);
	free(survey.forest.members);
	free(survey.forest.ports);
	return survey.found;
}

void ledger_find_congestion(struct ledger *ledger, msec_t now)
{
	const struct congestion *found = ledger->blocked[0] ? NULL : survey_ledger(ledger, now);

	shared_unref(ledger->congestion);
	ledger->congestion = found;
}
