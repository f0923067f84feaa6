#include "model/rules/signal.h"

#include <string.h>

#include "util/moment.h"

/* One or two errors in a short window are chance, and no rate. */
#define LEAST_ERRORS 2.5F
/* A block is near the limit of FEC if it needed this share of what FEC can correct. */
#define NEAR_FEC_LIMIT 0.8F
/* After a restart, the trend of the light must be seen anew. */
#define LIGHT_RELEARNT DAYS(1)

enum sign {
	SIGN_RAW = RATE_RAW,
	SIGN_EFFECTIVE = RATE_EFFECTIVE,
	SIGN_SYMBOL = RATE_SYMBOL,
	SIGN_TAIL,
	SIGN_LIGHT,
	SIGN_COUNT
};

static const struct {
	const char *item, *before, *unit;
} sign_words[SIGN_COUNT] = {
	[SIGN_RAW] = { "RawBitErrorRate", "has a raw bit error rate of", "" },
	[SIGN_EFFECTIVE] = { "EffectiveBitErrorRate", "has an effective bit error rate of", "" },
	[SIGN_SYMBOL] = { "BitErrorRate", "has a bit error rate of", "" },
	[SIGN_TAIL] = { "FECHistogram", "has blocks that FEC can barely correct, at a rate of",
			" a bit" },
	[SIGN_LIGHT] = { "FallingLight", "keeps losing light, by now", " dB" },
};

/* The worst sign at either end. */
struct finding {
	const struct port_record *port; /* NULL if no end has a reading */
	enum sign sign;
	double value, limit;
	bool is_incomplete; /* an end has been read once, and so has no rates yet */
};

/* NULL unless it is of the present link. */
static const struct phy_status *phy_of(const struct port_record *port)
{
	const struct slow_status *slow = port->status.slow;

	return slow->phy && slow->phy->stamp.at >= slow->link_changed_at ? slow->phy : NULL;
}

static double counted_rate(const struct phy_status *phy, float rate)
{
	return rate * phy->bits < LEAST_ERRORS ? 0 : rate;
}

/* A dump has only the firmware's own figure, which runs from the last clear. */
static double error_rate(const struct port_record *port, enum error_rate rate)
{
	const struct bit_error_rates *lifetime = &port->status.slow->error_rates;
	const struct phy_status *phy = phy_of(port);

	if (port->chip->ledger->dump_at)
		return lifetime->stamp.at ? lifetime->values[rate] : NAN;
	return phy ? counted_rate(phy, phy->rates[rate]) : NAN;
}

static double tail_rate(const struct phy_status *phy)
{
	float blocks = 0;

	if (!phy || !phy->bins.count)
		return NAN;
	for (unsigned bin = 0; bin < phy->bins.count; bin++)
		if ((float)phy->bins.least[bin] >= NEAR_FEC_LIMIT * (float)phy->bins.correctable)
			blocks += phy->blocks[bin];
	return counted_rate(phy, blocks / phy->bits);
}

static struct finding measure(const struct port_record *port, enum sign sign)
{
	const struct slow_status *slow = port->status.slow;
	const struct cable *cable =
		slow->cable || !port->peer ? slow->cable : port->peer->status.slow->cable;
	const float *limits = phy_limits(port->status.link.speed, slow->fec, cable);
	struct finding found = { port, sign, .limit = limits[RATE_EFFECTIVE] };

	if (sign == SIGN_LIGHT) {
		found.value = port->light.stepped_at ? port_record_light_loss(port) : NAN;
		found.limit = FALLING_LIGHT_DB;
	} else if (sign == SIGN_TAIL) {
		found.value = tail_rate(phy_of(port));
	} else {
		found.value = error_rate(port, (enum error_rate)sign);
		found.limit = limits[sign];
	}
	/* Without retransmission, whatever FEC leaves gets through. */
	if (sign == SIGN_SYMBOL && isnan(found.value) && !fec_retransmits(slow->fec))
		found.value = error_rate(port, RATE_EFFECTIVE);
	return found;
}

/* Both are floats at heart, so a value that is its limit must not pass for rounding alone. */
static bool is_past(double value, double limit)
{
	return value > limit * (1 + 1e-6);
}

bool port_record_has_bad_rates(const struct port_record *port)
{
	for (enum sign sign = 0; sign < SIGN_LIGHT; sign++) {
		struct finding found = measure(port, sign);

		if (is_past(found.value, RECOVERY * found.limit))
			return true;
	}
	return false;
}

static bool has_readings(const struct port_record *port)
{
	return port && (port->status.slow->phy || port->status.slow->error_rates.stamp.at ||
			port->light.stepped_at);
}

/* A configured threshold replaces the limit of symbol errors, and multiplies the others. */
static struct finding find_worst(const struct subject *subject, enum alarm_kind kind)
{
	const struct port_record *ends[] = { subject->port, subject->port->peer };
	double threshold = subject_policy(subject, kind).threshold;
	struct finding worst = { 0 };
	bool is_incomplete = false;

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		const struct phy_status *phy = ends[i]->status.slow->phy;

		is_incomplete |= phy && (phy != phy_of(ends[i]) || phy->is_first);
		for (enum sign sign = 0; sign < SIGN_COUNT; sign++) {
			if ((sign == SIGN_SYMBOL) != (kind == ALARM_BIT_ERROR_RATE))
				continue;

			struct finding found = measure(ends[i], sign);

			if (threshold)
				found.limit =
					sign == SIGN_SYMBOL ? threshold : threshold * found.limit;
			if (!isnan(found.value / found.limit) &&
			    (!worst.port || found.value / found.limit > worst.value / worst.limit))
				worst = found;
		}
	}
	worst.is_incomplete = is_incomplete;
	return worst;
}

static bool has_alarm(const struct subject *subject, enum alarm_kind kind, const char *item)
{
	const struct condition *condition =
		map_get(&subject->ledger->conditions,
			alarm_id(subject->ledger, kind, subject->chip->identity.guid,
				 subject->port->number));

	return condition && (!item || !strcmp(condition->alarm.item_name, item));
}

/* The same errors may already have an alarm that says more. */
static bool is_told_already(const struct subject *subject, enum alarm_kind kind)
{
	return has_alarm(subject, ALARM_LINK_ERRORS, counter_descs[COUNTER_SYMBOL_ERRORS].name) ||
	       (kind == ALARM_SIGNAL_WEAK && has_alarm(subject, ALARM_BIT_ERROR_RATE, NULL));
}

static enum verdict judge_signal(const struct subject *subject, enum alarm_kind kind)
{
	const struct port_record *port = subject->port;
	const struct condition *condition = subject->condition;

	if (!condition && !has_readings(port) && !has_readings(port->peer))
		return UNCHANGED;

	const struct link *link = link_of(port);

	if (!link || !link_is_up(link) || port->has_new_cable)
		return link ? GONE : UNCHANGED;

	struct finding found = find_worst(subject, kind);

	if (found.port && is_past(found.value, found.limit * (condition ? RECOVERY : 1)))
		return !condition && is_told_already(subject, kind)
			       ? UNCHANGED
			       : for_whole_link(subject, FAULTY);
	if (!condition || !found.port || found.is_incomplete)
		return UNCHANGED;
	if (condition->restored_at &&
	    !strcmp(condition->alarm.item_name, sign_words[SIGN_LIGHT].item))
		return rests_on_lost_history(subject, LIGHT_RELEARNT) ? UNCHANGED : GONE;
	return SOUND;
}

static void describe_signal(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	struct finding found = find_worst(subject, alarm->kind);

	if (!found.port)
		return;

	const struct phy_status *phy = found.sign == SIGN_LIGHT ? NULL : phy_of(found.port);
	char window[DURATION_TEXT_SIZE];

	alarm->value = found.value;
	alarm->limit = found.limit;
	alarm->window = phy ? phy->window : 0;
	if (!faulty && alarm->kind == ALARM_SIGNAL_WEAK) {
		say_of_link(alarm, "has a sound signal again");
		return;
	}
	text_copy(alarm->item_name, sizeof(alarm->item_name), sign_words[found.sign].item);
	say_of_link(alarm, "%s %.2g%s at %s%s%s, against a limit of %.2g",
		    sign_words[found.sign].before, found.value, sign_words[found.sign].unit,
		    found.port == subject->port ? alarm->at.name : alarm->peer.name,
		    phy ? " within " : "", phy ? duration_describe(phy->window, window) : "",
		    found.limit);
}

const struct rule signal_rules[] = {
	{ ALARM_BIT_ERROR_RATE, judge_signal, describe_signal },
	{ ALARM_SIGNAL_WEAK, judge_signal, describe_signal },
	{ 0 },
};
