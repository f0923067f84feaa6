/* One run of ibmonctl: its parsed command line, and the commands. */
#ifndef IBMOND_CLI_CTL_CALL_H
#define IBMOND_CLI_CTL_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

#define EXIT_USAGE 2
#define EXIT_UNKNOWN 3
#define HIGHEST_PORT 254

enum option_id {
	OPT_SOCKET,
	OPT_URL,
	OPT_USER,
	OPT_PASSWORD_FILE,
	OPT_CACERT,
	OPT_CONFIG,
	OPT_TIMEOUT,
	OPT_JSON,
	OPT_CSV,
	OPT_HELP,
	OPT_VERSION,
	/* The options below apply to some commands only. */
	OPT_DOWN,
	OPT_DEGRADED,
	OPT_ERRORS,
	OPT_BUSIEST,
	OPT_LIMIT,
	OPT_FOLLOW,
	OPT_SINCE,
	OPT_UNTIL,
	OPT_STEP,
	OPT_PORT,
	OPT_ALARMS,
	OPT_COMMENT,
	OPT_IGNORE,
	OPT_STRICT,
	OPT_FABRIC,
	OPT_FORMAT,
	OPT_COMMUNITY,
	OPT_SOURCE,
	OPT_SNMP_USER,
	OPT_AGENT,
	OPT_ROLE,
	OPT_REPLACE,
	OPT_USERS_FILE,
	OPT_COUNT
};

struct call {
	const char *options[OPT_COUNT]; /* NULL if not given; "" for a flag that is set */
	char **words;                   /* the arguments after the command's name */
	size_t word_count;
	char resolved_port[sizeof("254")]; /* see take_port_of() */
	struct client *client;             /* made by the first request */
	struct error error;
	int failure; /* the exit status that goes with the error */
};

#define call_fail(call, ...) error_set(&(call)->error, __VA_ARGS__)
#define call_misuse(call, ...) ((call)->failure = EXIT_USAGE, call_fail(call, __VA_ARGS__))

/* Leaves *number alone if the option was not given. */
int call_number(struct call *call, enum option_id option, uint64_t least, uint64_t most,
		uint64_t *number);

/* Returns the exit status, or -1 having set the error. */
typedef int command_fn(struct call *call);

command_fn run_status, run_switches, run_ports, run_show, run_sensors, run_cables, run_alarms,
	run_events, run_silence, run_unsilence, run_forget, run_accept, run_check, run_topology,
	run_snmpd_config, run_nagios_config, run_dump, run_user, run_doctor, run_report,
	run_explain, run_history;

command_fn run_findings, run_congestion, run_path, run_link, run_repairs;
command_fn run_cabling, run_replace, run_adapters, run_inventory;

#endif
