/* The summary of findings: what stands out in a subnet at one moment. Alarms judge growth, which
 * one sweep or one dump does not have; findings judge totals and states. They raise nothing and
 * change no health. docs/findings.md describes each check and the document. Any thread. */
#ifndef IBMOND_MODEL_SNAPSHOT_FINDINGS_H
#define IBMOND_MODEL_SNAPSHOT_FINDINGS_H

#include <jansson.h>

#include "model/snapshot/reader.h"

/* The limit in --once and Redfish, so that the document's size does not grow with the fabric. */
#define MOST_FINDINGS_LISTED 1000

/* Lists at most limit findings of each check, and counts them all. A new reference. */
json_t *findings_json(const struct reader *reader, const struct view *view, size_t limit);

#endif
