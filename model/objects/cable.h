/* The module in a port's cage: one end of a cable. Immutable and shared. Ports that share a cage
 * each have a copy, and the copies differ only in lane_mask. Unknown text is "", and an unknown
 * number is NAN. */
#ifndef IBMOND_MODEL_OBJECTS_CABLE_H
#define IBMOND_MODEL_OBJECTS_CABLE_H

#include "model/objects/equipment.h"

#define CABLE_LANES 8

enum cage_state {
	CAGE_UNKNOWN,
	CAGE_EMPTY,
	CAGE_PLUGGED,
};

/* What the firmware reports to be wrong with a module. */
enum cage_fault {
	FAULT_NONE,
	FAULT_POWER_BUDGET,
	FAULT_BAD_EEPROM,
	FAULT_UNSUPPORTED,
	FAULT_TOO_HOT,
	FAULT_SHORTED,
	FAULT_OTHER,
	CAGE_FAULT_COUNT
};

enum cable_form {
	FORM_UNKNOWN,
	FORM_QSFP,
	FORM_QSFP_PLUS,
	FORM_QSFP28,
	FORM_QSFP_DD,
	FORM_OSFP,
	FORM_QSFP_CMIS,
	FORM_CXP, /* of these two, nothing but the form is read */
	FORM_SFP,
	CABLE_FORM_COUNT
};

enum cable_medium {
	MEDIUM_UNKNOWN,
	MEDIUM_PASSIVE_COPPER,
	MEDIUM_ACTIVE_COPPER,
	MEDIUM_ACTIVE_OPTICAL, /* fibre that is fixed to its modules */
	MEDIUM_TRANSCEIVER,    /* fibre that can be unplugged */
	CABLE_MEDIUM_COUNT
};

/* The first two have one value, at lane 0. */
enum monitor {
	MONITOR_TEMPERATURE, /* degrees Celsius */
	MONITOR_VOLTAGE,     /* volts */
	MONITOR_RX_POWER,    /* milliwatts */
	MONITOR_TX_POWER,    /* milliwatts */
	MONITOR_BIAS,        /* milliamperes */
	MONITOR_COUNT
};

/* A module's own measurements. Shared (util/shared.h). */
struct cable_monitors {
	float values[MONITOR_COUNT][CABLE_LANES];
	float limits[MONITOR_COUNT][LIMIT_COUNT]; /* the module's own */
};

/* NAN for a lane that has no such value. */
float cable_monitor_value(const struct cable_monitors *monitors, enum monitor monitor,
			  unsigned lane);

struct cable {
	struct stamp stamp;
	uint8_t state;       /* enum cage_state; the rest is unknown unless it is plugged */
	uint8_t fault;       /* enum cage_fault */
	uint16_t cage;       /* from 1, on its chip */
	uint8_t lane_mask;   /* the module's lanes that this port uses */
	uint8_t form;        /* enum cable_form */
	uint8_t medium;      /* enum cable_medium */
	bool bad_checksum;   /* the fields that the checksum covers are then unknown */
	uint8_t power_class; /* 1 to 8, or 0; its watts depend on the form */
	uint8_t rated_speed; /* enum link_speed: the fastest that the module claims */
	float max_watts;
	float device_budget_watts; /* what the device says that the cage can give */
	float length_metres;       /* of a transceiver, its reach */
	uint16_t wavelength_nm;    /* 0 if unknown */
	uint32_t oui;              /* 0 if unknown */
	char vendor[17];
	char part_number[17];
	char revision[3];
	char serial[17];
	char date[7];                          /* YYMMDD */
	const struct cable_monitors *monitors; /* shared; NULL if it has none */
};

enum budget_source {
	BUDGET_NONE,
	BUDGET_DEVICE,
	BUDGET_MODEL,
	BUDGET_CONFIGURATION,
	BUDGET_SOURCE_COUNT
};

/* The result of checking a port's cable; see assemble/cable_verdict.c. */
struct cable_verdict {
	float budget_watts;
	uint8_t budget_source; /* enum budget_source */
	bool over_budget;      /* the firmware says so, or max_watts exceeds the budget */
	/* enum health: the worst of the judged lanes. Light is judged only on fibre whose link is
	 * up, and is otherwise unknown. */
	uint8_t monitor_healths[MONITOR_COUNT];
	uint8_t judged_lanes; /* those of the lane_mask whose light counts */
	uint8_t health;
};

enum error_rate {
	RATE_RAW,       /* before error correction */
	RATE_EFFECTIVE, /* after it */
	RATE_SYMBOL,
	ERROR_RATE_COUNT
};

/* Errors per bit, as the firmware works them out since its own counters were last cleared. */
struct bit_error_rates {
	struct stamp stamp;
	double values[ERROR_RATE_COUNT];
};

extern const char *const cage_fault_names[CAGE_FAULT_COUNT];
extern const char *const cable_form_names[CABLE_FORM_COUNT];
extern const char *const cable_medium_names[CABLE_MEDIUM_COUNT];
extern const char *const monitor_names[MONITOR_COUNT];
extern const char *const monitor_units[MONITOR_COUNT];
extern const char *const budget_source_names[BUDGET_SOURCE_COUNT];

/* The least light of these lanes, in milliwatts; NAN if none has a value. lane may be NULL. */
float cable_least_light(const struct cable *cable, unsigned lane_mask, enum monitor monitor,
			unsigned *lane);

/* No light at all is -40 dBm, the least that a module can report. */
float dbm_of(float milliwatts);

/* A cage about which nothing is known. */
struct cable cable_unknown(void);

/* The health of the worst of these lanes against the module's own limits, and that lane's number.
 * before is the last result, for hysteresis. */
enum health cable_worst_lane(const struct cable *cable, unsigned lane_mask, enum monitor monitor,
			     enum health before, unsigned *worst_lane);

#endif
