/* What the metrics and the status page must state alike. */
#ifndef IBMOND_WEB_FACTS_H
#define IBMOND_WEB_FACTS_H

#include "model/reader.h"

extern const char *const redundancy_group_words[GROUP_COUNT];

/* "switch", "director", "adapter" or "host". */
const char *chassis_kind_word(const struct chassis *chassis);

/* From the driver or from a register; "" if neither tells. */
const char *chip_firmware(const struct reader *reader, const struct chip *chip);

/* When any device last answered a source; 0 if none has. A collector that has lost its port goes on
 * sweeping, so the time of its last sweep does not tell how old its data is. */
msec_t source_read_at(const struct view *view);
bool source_is_fresh(const struct reader *reader, const struct view *view);

/* Its moment is later than its snapshot, so that no age is negative. */
struct reader reader_open_now(struct model *model);

#endif
