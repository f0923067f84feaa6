/* The daemon's devices, and the selection of those that the user named. */
#ifndef IBMOND_CLI_CTL_DEVICES_H
#define IBMOND_CLI_CTL_DEVICES_H

#include "cli/ctl/client.h"
#include "util/map.h"

/* In the order in which they are listed. */
enum device_kind {
	DEVICE_DIRECTOR,
	DEVICE_BOARD,
	DEVICE_CHIP, /* of a director */
	DEVICE_SWITCH,
	DEVICE_HOST, /* the one that ibmond runs on */
	DEVICE_ADAPTER,
	DEVICE_KIND_COUNT
};

struct device {
	enum device_kind kind;
	const char *name;
	uint64_t guid;   /* 0 for a board or the host */
	json_t *chassis; /* NULL for a chip */
	json_t *chip;    /* the Switch resource of a switch or a chip */
	char *node_uri;  /* the resource with the Ports; NULL if there is none */
	struct device *parent;
	bool named;    /* named on the command line */
	bool selected; /* named, or inside a named device, or nothing was named */
};

struct devices {
	struct device **all; /* by kind, then by name */
	size_t count;
	bool is_one_host; /* the last argument names the adapters of one host */
	struct map nodes; /* those with ports, by GUID */
};

#define FOR_EACH_DEVICE(each, devices)                                                             \
	for (struct device **at_##each = (devices)->all, *(each);                                  \
	     at_##each && ((each) = *at_##each); at_##each++)

/* Loads all devices and selects by the arguments, each of which must match one. Call devices_free()
 * even after a failure. */
int devices_load(struct call *call, struct devices *devices);
void devices_free(struct devices *devices);

/* Loads the devices, calls use(), frees them, and returns the result of use(). */
int with_devices(struct call *call, int (*use)(struct call *call, const struct devices *devices));

/* The one device that was named. NULL, with the error set, if there are several. */
struct device *devices_only(struct call *call, const struct devices *devices);

bool device_is_in(const struct device *device, const struct device *outer);

/* Returns the device's Chassis resource if it has one, or else its chip's resource. */
json_t *device_resource(const struct device *device);

/* Returns Reachable, Unreachable or Absent, which the caller releases, or NULL if unknown. */
json_t *device_state(const struct device *device);

extern const char *const device_kind_names[DEVICE_KIND_COUNT];

#endif
