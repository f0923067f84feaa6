/* jansson makes some hundreds of small blocks for each reply, and frees them together. malloc()
 * would spend a fifth of a request on that, so they are cut from one block on the stack. */
#ifndef IBMOND_REDFISH_SCRATCH_H
#define IBMOND_REDFISH_SCRATCH_H

#include <stdalign.h>
#include <stddef.h>

#define SCRATCH_SIZE 65536 /* a port takes a third of it; what does not fit comes from malloc() */

struct scratch {
	size_t used;
	alignas(max_align_t) char bytes[SCRATCH_SIZE];
};

/* Until then the other two have no effect. Call it before there are threads. */
void scratch_enable(void);

/* Whatever jansson makes on this thread between these two, text included, must be released
 * between them too, and by jansson. They do not nest. */
void scratch_begin(struct scratch *scratch);
void scratch_end(void);

#endif
