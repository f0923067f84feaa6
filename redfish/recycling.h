/* jansson makes some hundreds of small blocks for each reply, and frees them together. glibc keeps
 * only seven of a size at hand, and spent a fifth of a request on the rest. */
#ifndef IBMOND_REDFISH_RECYCLING_H
#define IBMOND_REDFISH_RECYCLING_H

/* From then on each thread keeps more of jansson's blocks for its next use. They stay ordinary
 * blocks of malloc(), which any thread may free in any way. Call it before there are threads. */
void recycling_start(void);

#endif
