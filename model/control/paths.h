/* The route from one port to another. An operator asks for it, and the subnet's collector follows
 * the forwarding tables between two sweeps. There is one request at a time. Any thread. */
#ifndef IBMOND_MODEL_CONTROL_PATHS_H
#define IBMOND_MODEL_CONTROL_PATHS_H

#include "model/objects/cabling_plan.h"
#include "util/clock.h"

#define MAX_PATH_HOPS 64

enum path_state {
	PATH_ASKED,
	PATH_ARRIVES,
	/* These four are about the device at which the path stops. */
	PATH_NO_ENTRY,
	PATH_LOOP,         /* it has been passed before */
	PATH_UNRESPONSIVE, /* or it refuses; its GUID is 0 if the sweep could not identify it */
	PATH_WRONG_DEVICE,
	PATH_LINK_DOWN, /* the last hop's link is not active */
	PATH_TOO_LONG,
	PATH_NOT_TRACED, /* an end was lost, or the collector did not get to it in time */
	PATH_STATE_COUNT
};

struct path {
	uint64_t id;
	unsigned source;
	struct link_end from, to; /* a switch is its port 0 */
	enum path_state state;
	uint16_t lid;                        /* of the destination */
	struct link_end hops[MAX_PATH_HOPS]; /* the port by which it leaves each device */
	size_t hop_count;
	uint64_t stop; /* the GUID of the last device that it gets to */
};

struct paths;

struct paths *paths_new(void);
void paths_free(struct paths *paths);

/* Asks for the path with this source and these ends, and returns its id. If a request is under way,
 * returns that one's id if it is the same, and otherwise 0. */
uint64_t paths_ask(struct paths *paths, const struct path *wanted, msec_t now, msec_t patience);

/* False if there is no such path. Only the last few are kept. */
bool paths_read(struct paths *paths, uint64_t id, msec_t now, struct path *path);

/* For collectors: copies the request that awaits this source, if there is one. */
bool paths_poll(struct paths *paths, unsigned source, msec_t now, struct path *path);

/* Takes such a copy back, unless its time has run out. */
void paths_answer(struct paths *paths, const struct path *path);

#endif
