/* Active alarms, as other commands show them too. */
#ifndef IBMOND_CLI_CTL_ALARMS_H
#define IBMOND_CLI_CTL_ALARMS_H

#include "cli/ctl/devices.h"
#include "cli/ctl/table.h"

#define ALARMS MANAGER "/LogServices/Alarms/Entries"

/* clang-format off */
#define PLACE_COLUMNS \
	{ "device", NULL, OEM "Place/Name", STYLE_TEXT }, \
	{ "guid", NULL, OEM "Place/GUID", STYLE_GUID }, \
	{ "port", NULL, OEM "Place/PortNumber", STYLE_NUMBER }, \
	{ "alarm_id", NULL, OEM "AlarmId", STYLE_TEXT }
#define PEER_COLUMNS \
	{ "peer", NULL, OEM "Peer/Name", STYLE_TEXT }, \
	{ "peer_guid", NULL, OEM "Peer/GUID", STYLE_GUID }, \
	{ "peer_port", NULL, OEM "Peer/PortNumber", STYLE_NUMBER }, \
	{ "host", NULL, OEM "Host", STYLE_TEXT }
/* clang-format on */

extern const struct column alarm_columns[];

/* Makes rows from log entries or from a resource's Conditions, worst first. The caller releases
 * them. */
json_t *alarm_rows(const json_t *entries);

/* The same for the selected devices, with each alarm once. */
json_t *alarm_rows_of(const struct devices *devices);

#endif
