/* What the evidence of a link's two ends says about its fault. model/rules/diagnose.c decides. */
#ifndef IBMOND_MODEL_OBJECTS_DIAGNOSIS_H
#define IBMOND_MODEL_OBJECTS_DIAGNOSIS_H

#include <stdbool.h>
#include <stdint.h>

/* IBMOND-MIB serves these numbers plus one: add at the end only. */
enum suspect {
	SUSPECT_UNKNOWN,
	SUSPECT_CABLE,
	SUSPECT_MODULE,
	SUSPECT_FIBRE, /* or a connector */
	SUSPECT_LANE,
	SUSPECT_PORT,
	SUSPECT_SWITCH,
	SUSPECT_COOLING,
	SUSPECT_SETTINGS,
	SUSPECT_SUPPLY,
	SUSPECT_FAN,
	SUSPECT_BOARD,
	SUSPECT_COUNT
};

/* These numbers are saved: add at the end only. */
enum diagnosis_kind {
	DIAGNOSIS_NONE, /* the alarm is not about a link's signal or cable */
	DIAGNOSIS_UNKNOWN,
	DIAGNOSIS_INTENDED,
	DIAGNOSIS_UNPLUGGED,
	DIAGNOSIS_MODULE_FAULT,
	DIAGNOSIS_WRONG_CABLE,
	DIAGNOSIS_MISMATCH,
	DIAGNOSIS_DEVICE_FAULT,
	DIAGNOSIS_HOT_MODULE,
	DIAGNOSIS_LOW_LIGHT_SENT,
	DIAGNOSIS_LIGHT_LOST,
	DIAGNOSIS_ONE_LANE,
	DIAGNOSIS_MANY_PORTS,
	DIAGNOSIS_MANY_HOT_PORTS,
	DIAGNOSIS_MOVED_WITH_CABLE,
	DIAGNOSIS_MOVED_WITH_MODULE,
	DIAGNOSIS_STAYED_AT_PORT,
	DIAGNOSIS_STAYED_AT_PORTS,
	DIAGNOSIS_STAYED_WITH_FIBRE,
	DIAGNOSIS_KIND_COUNT
};

struct diagnosis {
	uint8_t kind;      /* enum diagnosis_kind */
	bool is_at_peer;   /* the end concerned is the alarm's peer */
	bool is_one_piece; /* the cable there cannot be parted from its modules */
	uint8_t lane;      /* from 1; 0 for none */
	float value;       /* in the unit of the kind, if that has one */
};

struct diagnosis_desc {
	enum suspect suspect;
	const char *action;   /* the place follows it */
	const char *evidence; /* a clause */
	const char *unit;     /* or NULL */
};

extern const char *const suspect_names[SUSPECT_COUNT];
extern const struct diagnosis_desc diagnosis_descs[DIAGNOSIS_KIND_COUNT];

#define EVIDENCE_SIZE 128

/* A clause with its figures; "" if there is no diagnosis. Returns text. */
const char *diagnosis_evidence(const struct diagnosis *diagnosis, char text[EVIDENCE_SIZE]);

/* As one number, for saving. Unpacking takes any number. */
uint64_t diagnosis_pack(struct diagnosis diagnosis);
struct diagnosis diagnosis_unpack(uint64_t packed);

#endif
