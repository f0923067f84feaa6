/* What operators ask for: silences, and requests to forget or accept something. Each source applies
 * them at the end of its next sweep. Any thread. */
#ifndef IBMOND_MODEL_CONTROL_CONTROL_H
#define IBMOND_MODEL_CONTROL_CONTROL_H

#include "model/control/selector.h"
#include "model/snapshot/reader.h"
#include "util/error.h"

#define MAX_SILENCES 1024
#define LONGEST_SILENCE DAYS(366)

/* While a silence lasts, matching alarms are listed but not announced. An alarm that is still
 * active when the silence ends is announced then. */
struct silence {
	uint64_t id;
	/* Names, host lists such as cn[001-500], patterns or GUIDs. Either end of a link may
	 * match. */
	char devices[256];
	char kinds[256]; /* names or patterns of kinds of alarm; "" for all */
	uint8_t port;    /* of those devices; 0 for all */
	msec_t expires_at;
	char comment[NAME_SIZE];
	char author[NAME_SIZE];
};

enum request_kind {
	/* Stop listing an unreachable device or, if a port is given, a link that is down. */
	REQUEST_FORGET,
	/* Take a port's link as it is now to be normal: its width, speed and peer, or its absence.
	 * With port 0, accept all of the device's links and its empty bays. */
	REQUEST_ACCEPT,
	/* Hand what is known of an unreachable device over to its successor, and forget it. */
	REQUEST_REPLACE,
};

struct operator_request {
	enum request_kind kind;
	uint64_t guid; /* of a chip; to accept, also of a director */
	uint8_t port;
	uint64_t successor; /* of a chip */
};

struct control;

struct control *control_new(void);
void control_free(struct control *control);

/* Checks and cleans the silence, gives it an id unless it has one, and calls the saver. */
int control_add_silence(struct control *control, struct silence *silence, msec_t now,
			struct error *error);

/* False if there is none with that id. */
bool control_remove_silence(struct control *control, uint64_t id, msec_t now);

/* The silences that have not expired, sorted by id. The caller frees *silences. */
size_t control_silences(struct control *control, msec_t now, struct silence **silences);

/* How many of the fleet's chips the silence's devices match. */
size_t silence_count_devices(const struct silence *silence, const struct fleet *fleet);

/* One thread's index of the silences. All zeroes has none; the owner frees the selector. */
struct silence_index {
	struct selector *selector; /* NULL while there are no silences */
	uint64_t version;
};

/* Rebuilds the index if a silence has begun or ended since the last call. */
void control_index_silences(struct control *control, msec_t now, struct silence_index *index);

bool silence_index_covers(const struct silence_index *index, const struct alarm *alarm);

/* Queues a request for the sources that know the device. -ENOENT if there is no such device or
 * port; -EBUSY if asked to forget one that is still there. */
int control_request(struct control *control, const struct reader *reader,
		    const struct operator_request *request, struct error *error);

/* Removes and returns the requests queued for a source. The caller frees *requests. */
size_t control_take_requests(struct control *control, unsigned source,
			     struct operator_request **requests);

/* Borrowed; see model/control/dump.h and paths.h. */
struct dump *control_dump(struct control *control);
struct paths *control_paths(struct control *control);

/* save is called with all silences after each change, one call at a time. */
typedef void silence_saver(void *context, const struct silence *silences, size_t count);
void control_set_saver(struct control *control, silence_saver *save, void *context);

/* Calls the saver even though no silence has changed. */
void control_save_silences(struct control *control);

#endif
