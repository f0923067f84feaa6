/* The slower readings of one of this host's adapters: temperatures, inventory and cables. */
#ifndef IBMOND_COLLECTORS_HOST_HEALTH_H
#define IBMOND_COLLECTORS_HOST_HEALTH_H

#include "collectors/host/host.h"
#include "collectors/host/sysfs.h"

struct adapter_health;

/* One port, as this sweep has found it. */
struct health_port {
	const struct sysfs_dir *dir;
	struct port_record *record;
	const struct port_identity *identity;
	const struct link *link;
	unsigned number;
};

/* It holds on to the chip's record, so free it before that is forgotten. */
struct adapter_health *adapter_health_new(const struct host_settings *settings, const char *device,
					  struct chip_record *chip, unsigned port_count,
					  bool has_registers, const stop_flag *stop);
void adapter_health_free(struct adapter_health *health);

/* For a reading that is taken at the sweep nearest to its time: its stamp, having moved *due on, or
 * a stamp of "never" if it is too early. */
struct stamp host_take_turn(const struct host_settings *settings, msec_t interval, msec_t *due);

/* At every sweep: each port, then the adapter. Both read only what is due. */
void adapter_health_port(struct adapter_health *health, const struct health_port *port);
void adapter_health_read(struct adapter_health *health, const struct sysfs_dir *adapter);

/* Between sweeps: its registers. */
void adapter_health_work(struct adapter_health *health, msec_t deadline);

#endif
