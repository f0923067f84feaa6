/* A net-snmp agent that does next to nothing: it serves COUNT Counter64 values in one column. */
#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

#include <err.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#define ROOT_LENGTH 11

/* As long as a column of ifXTable, so that the messages are too. */
static oid name[ROOT_LENGTH + 1] = { 1, 3, 6, 1, 2, 1, 117, 1, 1, 1, 6 };
static oid count;

static int serve(netsnmp_mib_handler *handler, netsnmp_handler_registration *registration,
		 netsnmp_agent_request_info *info, netsnmp_request_info *request)
{
	(void)handler, (void)registration;
	for (; request && info->mode == MODE_GETNEXT; request = request->next) {
		netsnmp_variable_list *varbind = request->requestvb;
		oid row = varbind->name_length > ROOT_LENGTH ? varbind->name[ROOT_LENGTH] + 1 : 1;
		struct counter64 value = { .low = row };

		if (row > count)
			continue;
		name[ROOT_LENGTH] = row;
		snmp_set_var_objid(varbind, name, OID_LENGTH(name));
		snmp_set_var_typed_value(varbind, ASN_COUNTER64, &value, sizeof(value));
	}
	return SNMP_ERR_NOERROR;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: trivial_snmp udp:127.0.0.1:PORT|unix:AGENTX_SOCKET COUNT");

	int is_subagent = !strncmp(argv[1], "unix:", strlen("unix:"));
	char community[] = "rocommunity public 127.0.0.1";
	char no_smux[] = "-smux";

	count = strtoul(argv[2], NULL, 10);
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_ROLE, is_subagent);
	netsnmp_ds_set_string(NETSNMP_DS_APPLICATION_ID,
			      is_subagent ? NETSNMP_DS_AGENT_X_SOCKET : NETSNMP_DS_AGENT_PORTS,
			      argv[1]);
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID,
			       NETSNMP_DS_AGENT_DONT_LOG_TCPWRAPPERS_CONNECTS, 1);
	/* SMUX would listen on port 199 of every interface. */
	add_to_init_list(no_smux);
	init_agent("trivial");
	netsnmp_register_handler(netsnmp_create_handler_registration(
		"trivial", serve, name, ROOT_LENGTH, HANDLER_CAN_RONLY));
	if (!is_subagent)
		netsnmp_config_remember(community);
	init_snmp("trivial");
	if (!is_subagent && init_master_agent())
		errx(1, "cannot listen on %s", argv[1]);
	warnx("ready");
	for (;;)
		agent_check_and_process(1);
}
