/* The summary of findings: what stands out in a subnet at one moment. Alarms judge growth, which
 * one sweep or one dump does not have; findings judge totals and states. They raise nothing and
 * change no health. docs/findings.md describes each check and the document. Any thread. */
#ifndef IBMOND_MODEL_SNAPSHOT_FINDINGS_H
#define IBMOND_MODEL_SNAPSHOT_FINDINGS_H

#include <jansson.h>

#include "model/snapshot/reader.h"

/* The document that --once and Redfish serve, and util/findings_text.h prints. A new reference. */
json_t *findings_json(const struct reader *reader, const struct view *view);

#endif
