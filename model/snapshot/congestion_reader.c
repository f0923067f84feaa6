#include "model/snapshot/congestion_reader.h"

#include <stdlib.h>

#include "util/macros.h"

const struct congestion *reader_congestion(const struct reader *reader, const struct view *view)
{
	return reader_view_is_collecting(reader, view) ? view->congestion : NULL;
}

static int compare_id(const void *id, const void *alarm)
{
	return COMPARE(*(const uint64_t *)id, ((const struct alarm *)alarm)->id);
}

const struct alarm *view_congestion_alarm(const struct view *view,
					  const struct congestion_root *root)
{
	const struct alarm *alarm = NULL;

	for (size_t i = 0; !alarm && view->alarm_count && i < ARRAY_SIZE(root->alarm_ids); i++)
		alarm = bsearch(&root->alarm_ids[i], view->alarms, view->alarm_count,
				sizeof(*view->alarms), compare_id);
	return alarm;
}

float reader_lost_bandwidth(const struct reader *reader, const struct port *port)
{
	float lost = reader_port_status(reader, port)->lost_bits_per_second;

	return reader_rate(reader, port, DIRECTION_TX) && lost >= 0 ? lost : NAN;
}
