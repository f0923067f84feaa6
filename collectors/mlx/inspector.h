/* Reads one Mellanox chip's inventory, sensors and cables, and enters them in the ledger. An
 * inspector has one background request outstanding at a time, so no sweep waits for it. Only the
 * engine's thread may call these. */
#ifndef IBMOND_COLLECTORS_MLX_INSPECTOR_H
#define IBMOND_COLLECTORS_MLX_INSPECTOR_H

#include "collectors/mad/engine.h"
#include "model/ledger/ledger.h"

struct inspector_settings {
	bool enabled;
	msec_t health_interval;
	msec_t cable_interval;
};

struct inspector_config {
	struct engine *engine;
	struct mad_target *target; /* its owner cancels this before it frees the inspector */
	const struct inspector_settings *settings;
	msec_t sweep_interval;    /* rounds begin, and are published, at most this often */
	struct chip_record *chip; /* its owner holds this until it has freed the inspector */
	bool is_switch;
	uint16_t turn; /* differs from chip to chip, to spread their rounds over the sweeps */
	unsigned port_count;
	/* Sets the key, and the route or the LID, for a query about that port (0 for the chip).
	 * False if the chip cannot be reached now. */
	bool (*address)(void *owner, unsigned port, struct mad_query *query, struct route *route,
			uint16_t *lid);
	void (*finished)(void *owner); /* called when all that was due has been read */
	void *owner;
};

struct inspector;

/* Whether chips with this NodeInfo vendor id may be sent Mellanox's vendor class. */
bool inspector_knows_vendor(uint32_t vendor_id);

struct inspector *inspector_new(const struct inspector_config *config);
void inspector_free(struct inspector *inspector);

/* Adds a port, or reports that its link has changed. Its cable is then read again soon. */
void inspector_port_changed(struct inspector *inspector, unsigned number,
			    struct port_record *record, bool is_up);

/* Begins whatever is due. If it returns true, finished is called later. */
bool inspector_start(struct inspector *inspector, msec_t now);

/* The same, but only asks why links have dropped. A busy inspector does that between its rounds
 * without being told. */
bool inspector_explain_drops(struct inspector *inspector, msec_t now);

/* Whether a request is outstanding. */
bool inspector_is_busy(const struct inspector *inspector);

/* Whether it is busy, or has paused a round because the chip cannot be reached. */
bool inspector_is_in_round(const struct inspector *inspector);

/* Whether the chip has access registers, and answered in the last round. */
bool inspector_reads_registers(const struct inspector *inspector);

/* Discards all that has been read, and starts again. For when replies may have come from another
 * device, or a key has changed. */
void inspector_distrust(struct inspector *inspector);

/* True from inspector_distrust() until the inspector has started again. */
bool inspector_is_distrusted(const struct inspector *inspector);

#endif
