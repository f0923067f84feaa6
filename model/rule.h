/* A health rule says when one kind of alarm holds, and puts it into words. The tables of them are
 * in rules_*.c, and judge.c applies them. */
#ifndef IBMOND_MODEL_RULE_H
#define IBMOND_MODEL_RULE_H

#include "model/record.h"
#include "util/text.h"

enum verdict {
	UNCHANGED, /* no evidence either way */
	FAULTY,
	SOUND,
	GONE, /* there is nothing left to judge */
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
};

struct rule {
	enum alarm_kind kind;
	enum verdict (*judge)(const struct subject *subject, enum alarm_kind kind);
	/* Writes the text. The alarm's places are the subject and its peer, unless this sets
	 * others. */
	void (*describe)(const struct subject *subject, bool faulty, struct alarm *alarm);
};

/* Each ends with a row of zeroes. */
extern const struct rule source_rules[], chip_rules[], link_rules[], cable_rules[];
extern const struct rule chassis_rules[], part_rules[], sensor_rules[], group_rules[];

#define SAY(alarm, ...) text_format((alarm)->text, sizeof((alarm)->text), __VA_ARGS__)

/* "%s %s" of these names a port: "sw01 leaf 3, port 17". */
#define PORT_OF(place) (place).name, (place).port_name

/* port may be NULL. */
void alarm_place_set(struct alarm_place *place, const struct chip_record *chip,
		     const struct port_record *port);

static inline enum verdict verdict_of(bool faulty)
{
	return faulty ? FAULTY : SOUND;
}

/* A subnet's collector knows both ends of this host's links, so it is the one to report them. */
bool is_left_to_fabric(const struct subject *subject);

#endif
