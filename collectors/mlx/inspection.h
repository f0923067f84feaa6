/* Private to mlx/. An inspector works in rounds. A round is a list of stages, and a stage reads one
 * register at any number of indexes. inspector.c runs the rounds; inspect_*.c define them. */
#ifndef IBMOND_COLLECTORS_MLX_INSPECTION_H
#define IBMOND_COLLECTORS_MLX_INSPECTION_H

#include "collectors/mlx/inspector.h"
#include "collectors/mlx/registers.h"

#define TACHOMETERS 16
#define SUSPECT_PACE 4 /* times as often as a sound link */

/* Stage ids for the two queries that are not registers. */
#define GENERAL_INFO 1
#define CABLE_SMP 2

struct stage {
	uint16_t id;
	uint8_t page; /* see struct register_index; refusals are remembered for each page */
	/* Sets the index of the next request, or returns false to end the stage. On entry,
	 * index->number is that of the stage's last request, and times counts the stage's requests
	 * so far. */
	bool (*next)(struct inspector *inspector, struct register_index *index, unsigned times);
	/* data is NULL if the request was refused, now or earlier, or got no usable answer. */
	void (*take)(struct inspector *inspector, unsigned number, const uint8_t *data);
};

struct round {
	const struct stage *stages;
	size_t stage_count;
	void (*begin)(struct inspector *inspector); /* this and end may be NULL */
	/* complete is false if the device stopped answering. */
	void (*end)(struct inspector *inspector, bool complete);
};

/* Chip and sensors; which cage each port uses; one port's cable; its physical layer. */
extern const struct round health_round, mapping_round, port_round, phy_round;

/* Why one port's link dropped or is missing; one port's label. */
extern const struct round reason_round, label_round;

struct thermometer {
	uint8_t number;
	char name[MTMP_NAME_SIZE];
};

struct inspected_port {
	struct port_record *record; /* NULL until inspector_port_changed() */
	struct cage *cage;          /* NULL if it has none, or that is not known */
	uint16_t local_port;        /* 0 if not known */
	uint8_t lane_mask;
	msec_t changed_at; /* when its link last came or went, or the port was added */
	msec_t obstacle_due;
	bool has_obstacle; /* other than an empty cage */
	bool has_label, label_is_due;
	uint8_t fec; /* enum fec_mode. It and the bins are read once for each link */
	bool has_fec, has_bins, phy_is_due;
	bool is_mapped;
	bool is_up;
	bool is_due;
};

struct cage {
	struct cage *next;
	const struct cable *cable; /* as last entered; shared, or NULL */
	float budget_watts;
	struct eeprom_memo memo; /* goes with cable */
	uint16_t module;
	bool asked_budget;
	bool in_doubt; /* another module may have been plugged in */
	bool is_due;
};

/* Allocated only while a cage is being read, since there are thousands of cages. */
struct cage_reading {
	struct cage *cage;
	struct eeprom eeprom;
	struct cable status; /* its state and fault */
	struct route route;  /* of a cable SMP */
};

struct inspector {
	struct inspector_config config;
	struct agent_address address;

	const struct round *round; /* NULL when idle */
	size_t stage;
	unsigned times;
	struct register_index index;
	uint16_t status; /* of the reply being taken */
	uint8_t timeouts;
	uint8_t failed_rounds;
	bool distrusted;
	/* These keep a chip that is slower than its intervals from repeating health or cables for
	 * ever. */
	bool was_on_port, may_begin_cables;
	bool is_paused;      /* the chip could not be addressed, as during a walk */
	bool lost_an_answer; /* in this round */
	bool owes_cables;    /* this pass over the cables missed some, so the next is early */
	bool repeats_cables; /* this is such an early pass */
	msec_t now;
	msec_t started_at; /* of the last call of inspector_start(), even if that found it busy */
	msec_t health_due, cables_due, suspects_due;

	/* For reason_round, which backs off apart from the others. */
	bool only_drops;      /* started by inspector_explain_drops() */
	uint8_t lost_reasons; /* such rounds in a row that went unanswered */
	msec_t reasons_due;
	msec_t drop_noticed_at; /* of the drop that is being asked about; or 0 */

	uint64_t *refusals;
	size_t refusal_count;
	msec_t refusals_expire;

	/* Read once, and again after the chip has restarted. */
	struct inventory {
		struct chip_info chip;
		uint8_t register_mask[REGISTER_MASK_SIZE];
		uint64_t sensors;
		uint16_t (*fan_limits)[2]; /* for each tachometer; NULL until one has any */
		uint16_t fans_with_limits;
		bool has_general_info, has_register_mask, has_nameplate, has_sensors;
		bool has_read_a_module;
	} inventory;
	/* Sensors and fans that were seen once stay listed when they cannot be read. */
	struct thermometer *thermometers;
	size_t thermometer_count;
	uint16_t fans, fans_ever, fans_out_of_range;
	bool had_supplies;
	struct equipment *equipment;     /* of health_round, or NULL */
	const struct nameplate *product; /* shared; each round hands it on to the next */

	struct inspected_port *ports; /* by number */
	struct cage *cages;
	unsigned port;                /* the port that the round is reading */
	struct cage_reading *reading; /* of port_round, or NULL */
	struct phy_sample *phy;       /* of phy_round, or NULL */
	bool needs_mapping;
	bool mapping_has_gaps;
};

/* Whether the reply being taken refuses one page of one module, and not the whole register. */
bool inspector_was_refused_a_page(const struct inspector *inspector);

bool inspector_wants_reason(const struct inspector *inspector, const struct inspected_port *port);

/* How often a suspect link is read. */
static inline msec_t inspector_suspect_interval(const struct inspector *inspector)
{
	return inspector->config.settings->cable_interval / SUSPECT_PACE;
}

/* The stamp for a reading with this interval. Publishing can take one more sweep. */
static inline struct stamp inspector_stamp(const struct inspector *inspector, msec_t interval)
{
	return (struct stamp){ inspector->now, interval + inspector->config.sweep_interval };
}

#endif
