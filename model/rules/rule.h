/* A rule decides whether one kind of alarm holds, and writes the alarm's text. Each file of rules
 * has one subject and ends in tables. evaluate.c applies the tables, and announce.c makes
 * events. */
#ifndef IBMOND_MODEL_RULES_RULE_H
#define IBMOND_MODEL_RULES_RULE_H

#include "model/assemble/assemble.h"
#include "model/rules/condition.h"
#include "util/text.h"

enum verdict {
	UNCHANGED, /* no evidence either way, or another alarm covers the fault */
	FAULTY,
	SOUND,
	GONE,       /* the rule no longer applies; its alarm is withdrawn, not cleared */
	SUPERSEDED, /* the same, but the rule writes the text of the withdrawal */
};

/* The chips of one model, for comparing their firmware. */
struct chip_model {
	const struct chip_record *first; /* a reachable one, if there is any */
	const struct chip_record *odd;   /* a reachable one with other firmware, or NULL */
	size_t count, like_first;
	bool has_odd_lost_chip; /* an unreachable chip's firmware differed from the first's */
};

/* What a rule looks at. With only the first three members set, it is the source as a whole. */
struct subject {
	struct ledger *ledger;
	const struct snapshot *others;
	msec_t now;
	struct chip_record *chip;
	struct port_record *port; /* of that chip */
	struct chassis_record *chassis;
	const struct part *part; /* at most one of these three, of that chassis */
	const struct sensor *sensor;
	const struct redundancy *group;
	const struct chip_model *model;
	const struct host_tally *host;
	const struct view *watched; /* another source, in the daemon's own ledger */
	uint64_t key;               /* identifies that model, host or source, in the alarm's id */
	const struct mass_failure *mass; /* see unanswered.h */
	uint64_t outline;                /* changes when a chip or a link is lost or returns */

	const struct condition *condition; /* what this rule found in earlier sweeps, or NULL */
};

struct rule {
	enum alarm_kind kind;
	enum verdict (*judge)(const struct subject *subject, enum alarm_kind kind);
	/* Writes the alarm's text and figures, in each sweep that finds the fault and in the one
	 * that clears it. alarm->at and alarm->peer are already set to the subject and its peer,
	 * and may be changed. */
	void (*describe)(const struct subject *subject, bool faulty, struct alarm *alarm);
};

/* Each ends with a row of zeroes. */
extern const struct rule source_rules[], model_rules[], watch_rules[], chip_rules[];
extern const struct rule link_rules[], quality_rules[], cabling_rules[], cable_rules[];
extern const struct rule degradation_rules[], flapping_rules[], signal_rules[], plan_rules[];
extern const struct rule pcie_rules[], transport_rules[];
extern const struct rule chassis_rules[], part_rules[], sensor_rules[], group_rules[];

/* An alarm clears once its reading falls to this share of the threshold. */
#define RECOVERY 0.5

#define SAY(alarm, ...) text_format((alarm)->text, sizeof((alarm)->text), __VA_ARGS__)

static inline enum verdict verdict_of(bool faulty)
{
	return faulty ? FAULTY : SOUND;
}

/* Whether this rule's fault has already lasted for its hold time. */
static inline bool subject_has_alarm(const struct subject *subject)
{
	return subject->condition && subject->condition->hold_elapsed;
}

/* Describes a chip, or one of its ports unless port is NULL. */
void alarm_place_set(struct alarm_place *place, const struct chip_record *chip,
		     const struct port_record *port);

/* Describes the subject in at, and the far end of its link, if any, in peer. */
void subject_places(const struct subject *subject, struct alarm_place *at,
		    struct alarm_place *peer);

/* The kind's defaults, with the overrides that select this subject or these places. Where there is
 * a threshold argument, it replaces the kind's default; counter may be NULL. */
struct policy subject_policy(const struct subject *subject, enum alarm_kind kind);
struct policy counter_policy(const struct subject *subject, enum alarm_kind kind,
			     const char *counter, double threshold);
struct policy policy_at(const struct ledger *ledger, enum alarm_kind kind,
			const struct alarm_place *at, const struct alarm_place *peer,
			const char *counter, double threshold);

/* A policy that counts within a window, as this source can apply it. Dumps may be further apart
 * than the window. The window is then their distance, and the threshold is the least count that
 * cannot be spread so as to stay below the configured one. */
struct policy policy_for_source(const struct ledger *ledger, struct policy policy);

/* What the port has counted in the window that ends at until; see window_count.h for "what". */
double count_in_window(struct port_record *port, unsigned what, msec_t window, msec_t until);

/* False if neither end has counted anything lately, as on most links. */
bool link_has_window_counts(const struct port_record *port);

/* Whether the subject's alarm was restored from saved state less than window ago. Most readings
 * behind an alarm are not saved, so their absence after a restart must not clear the alarm. */
bool rests_on_lost_history(const struct subject *subject, msec_t window);

/* The same for the alarm of a one-off event, whose window runs from its raise. */
bool restored_event_is_recent(const struct subject *subject, msec_t window);

/* The same, but only if an end of the link may have errors or drops that are in no window, such as
 * those from while ibmond was stopped. */
bool link_lacks_history(const struct subject *subject, msec_t window);

/* Ids are saved and shown to users, so neither result may ever change. */
uint64_t alarm_id(const struct ledger *ledger, enum alarm_kind kind, uint64_t guid, uint64_t item);
uint64_t id_mix(uint64_t hash, uint64_t value);

/* Whether a master subnet manager has answered recently. */
bool ledger_has_master(const struct ledger *ledger, msec_t now);

/* Sets the alarm's text to "The link between A and B", followed by the formatted text. */
void say_of_link(struct alarm *alarm, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends the hosts of these adapters to the alarm's text, as ": cn[001-032]". Frees names. */
void say_hosts(struct alarm *alarm, const char **names, size_t count);

/* These two are in degradation.c. The first sets status.rate_standing and status.degraded. The
 * second says whether the link is active, but slower than it could be; port may be NULL. */
void port_record_judge_rate(struct port_record *port);
bool port_record_is_slow(const struct port_record *port);

/* The rest is in link.c. */

/* The link as this end last read it, or else as the far end did. NULL if neither has a reading. */
const struct link *link_of(const struct port_record *port);

/* Whether this end carries the link's alarms: the switch end does, or else the lower GUID. The port
 * must have a peer. */
bool port_record_speaks_for_link(const struct port_record *port);

/* A link gets one alarm, not one for each end: turns FAULTY into UNCHANGED at the second end. */
enum verdict for_whole_link(const struct subject *subject, enum verdict verdict);

/* Whether this is a port of this host whose link a subnet's source also sees. That source knows
 * both ends, so it raises the alarms. */
bool is_left_to_fabric(const struct subject *subject);

#endif
