/* A subnet's cabling against its plan or, without one, against its own pattern. It raises nothing.
 * docs/cabling.md describes the document. Any thread. */
#ifndef IBMOND_MODEL_SNAPSHOT_CABLING_H
#define IBMOND_MODEL_SNAPSHOT_CABLING_H

#include <jansson.h>

#include "model/snapshot/reader.h"

#define MOST_CABLING_LISTED 10000

/* Lists at most limit faults, and counts them all. A new reference. */
json_t *cabling_json(const struct reader *reader, const struct view *view, size_t limit);

/* The rest is for cabling.c and cabling_patterns.c. */

struct cabling_faults {
	const struct reader *reader;
	const struct view *view;
	json_t *list;
	size_t count, limit;
};

/* chip is NULL if the subnet has never shown the device, and port also for a whole device. */
void cabling_fault(struct cabling_faults *faults, const char *kind, const struct chip *chip,
		   const struct port *port, const char *format, ...) PRINTF_LIKE(5, 6);

#define PLACE_TEXT_SIZE (NAME_SIZE + PORT_NAME_SIZE)

/* "leaf1 port 3". Returns text. */
const char *cabling_place(const struct cabling_faults *faults, const struct port *port,
			  char text[PLACE_TEXT_SIZE]);
#define PLACE(faults, port) cabling_place(faults, port, (char[PLACE_TEXT_SIZE]){ "" })

/* Whether the port has a link to a known far end, and stands for its cable. */
bool cabling_is_joined(const struct cabling_faults *faults, const struct port *port);

void cabling_check_patterns(struct cabling_faults *faults);

#endif
