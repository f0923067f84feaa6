/* Congestion, for outputs. The rules of model/snapshot/reader.h apply. */
#ifndef IBMOND_MODEL_SNAPSHOT_CONGESTION_READER_H
#define IBMOND_MODEL_SNAPSHOT_CONGESTION_READER_H

#include "model/snapshot/reader.h"

/* NULL unless the source is collecting. */
const struct congestion *reader_congestion(const struct reader *reader, const struct view *view);

/* The active alarm that stands for one of the view's roots, or NULL. */
const struct alarm *view_congestion_alarm(const struct view *view,
					  const struct congestion_root *root);

/* The bandwidth that the port loses by waiting, in bits per second; NAN if unknown. */
float reader_lost_bandwidth(const struct reader *reader, const struct port *port);

#endif
