/* Events as log lines of key=value fields. The fields are an interface: see docs/alarms.md. */
#ifndef IBMOND_AGENT_ALERTS_H
#define IBMOND_AGENT_ALERTS_H

#include "model/alarm.h"

/* Any thread. */
void alert_log(const struct event *event);

#endif
