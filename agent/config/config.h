/* The configuration file, and the files that it names. Immutable and shared (util/shared.h). */
#ifndef IBMOND_AGENT_CONFIG_CONFIG_H
#define IBMOND_AGENT_CONFIG_CONFIG_H

#include <limits.h>

#include "collectors/chassis/management.h"
#include "collectors/fabric/fabric.h"
#include "collectors/host/host.h"
#include "collectors/ibdiagnet/ibdiagnet.h"
#include "http/server.h"
#include "mibs/server.h"
#include "model/control/policy.h"
#include "model/objects/cabling_plan.h"
#include "redfish/events/hub.h"
#include "web/service.h"

#define DEFAULT_CONFIG_PATH "/etc/ibmond/ibmond.conf"
#define MAX_CHASSIS_SECTIONS 1024
#define MAX_ALARM_SECTIONS 256
#define MAX_HOSTS_SECTIONS 256
#define DEFAULT_FABRIC_NAME "IB"

enum log_target {
	LOG_TO_SYSLOG,
	LOG_TO_STDERR,
};

struct agent_config {
	char *state_dir;
	unsigned log; /* enum log_target */
	unsigned log_level;
	unsigned syslog_facility;
	char *syslog_socket;
	msec_t forget_after;
	bool notify;
};

struct host_config {
	bool enabled;
	struct host_settings settings;
	struct expectation expected;
};

struct fabric_config {
	char name[ID_SIZE];
	bool enabled;
	struct fabric_settings settings;
	struct ibdiagnet_settings ibdiagnet; /* with a path, the subnet is not swept */
	float cable_watts;
	char *node_name_map;
	struct map names; /* contents of the node name map */
	char *expected_topology;
	struct cabling_plan cabling_plan; /* contents of expected_topology */
};

/* A [chassis:NAME] section, or a [model:NAME] one, which has only a profile and named tables. */
struct chassis_config {
	struct profile profile;
	struct management_settings management;
};

struct snmp_config {
	bool enabled;
	struct snmp_settings settings;
};

struct redfish_config {
	bool enabled;
	struct http_settings settings;
	char *event_destinations;
	struct event_settings events;
	struct web_settings web;
};

struct history_config {
	bool enabled;
	int64_t max_size;
};

struct config {
	struct agent_config agent;
	struct host_config host;
	struct fabric_config fabrics[MAX_FABRICS];
	size_t fabric_count;
	struct chassis_config **chassis;
	size_t chassis_count;
	struct profile *profiles; /* each chassis_config's profile, as one array */
	struct snmp_config snmp;
	struct snmp_user snmp_users[SNMP_MAX_USERS];
	struct snmp_receiver snmp_receivers[SNMP_MAX_RECEIVERS];
	struct alarm_override overrides[MAX_ALARM_SECTIONS];
	size_t override_count;
	struct host_group host_groups[MAX_HOSTS_SECTIONS];
	size_t host_group_count;
	struct redfish_config redfish;
	struct history_config history;
	char host_name[HOST_NAME_MAX + 1];
	char **strings; /* every string above, for freeing */
	size_t string_count;
};

/* With path NULL, returns the defaults. Returns NULL at the first error, without side effects. */
const struct config *config_load(const char *path, struct error *error);

/* The defaults, with one subnet that is read from this dump, and without this host's adapters. */
const struct config *config_for_dump(const char *dump, struct error *error);

/* Returns NULL if no enabled subnet has that name. */
const struct fabric_config *config_fabric(const struct config *config, const char *name);

/* Names a changed setting that needs a restart, or returns NULL if a reload is enough. */
const char *config_needs_restart(const struct config *running, const struct config *wanted);

#endif
