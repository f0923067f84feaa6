/* The role of an AgentX subagent. snmpd checks credentials; the library reconnects to it, and then
 * registers everything again. */
#include "mibs/netsnmp.h"

#include <errno.h>
#include <net-snmp/agent/agent_callbacks.h>
#include <unistd.h>

#include "mibs/tables/modules.h"
#include "mibs/traps/sender.h"
#include "mibs/role.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/text.h"

/* Between pings, and between attempts to connect. */
#define RETRY_SECONDS 2

/* RFC 2741, section 6.1. The library does not install the header that has it. */
#define AGENTX_NOTIFY 12

/* Pings drop an unresponsive snmpd long before this, so net-snmp never retransmits. */
#define NOTIFY_TIMEOUT_SECONDS 1800

#define UNIX_PREFIX "unix:"

/* Register each context as few subtrees: every registration costs a round trip, and memory in
 * snmpd. */
static const struct mib_oid context_roots[] = { MIB_OID(LLDP_ROOT), MIB_OID(INTERNET) };
static const struct mib_oid default_roots[] = { MIB_OID(IB_IF_ROOT), MIB_OID(IBMOND_ROOT) };

struct context {
	char name[ID_SIZE];
};

static struct {
	struct service *service;
	char *address;
	bool started;
	netsnmp_session *session; /* NULL while not connected to snmpd */
	struct sender *sender;    /* NULL if notifications are off */
	bool said_connected;
	bool said_absent;
	bool said_refused;
	bool registering_placeholder;
	uint64_t generation;      /* of the fleet that the contexts were registered from */
	struct context *contexts; /* by name */
	size_t context_count;
} subagent;

static void complain(int priority, const char *line)
{
	/* net-snmp 5.8 says this of every AgentX session, and no harm follows. */
	if (!service_has_model(subagent.service) || strstr(line, "unknown snmp version 193"))
		return;
	if (!strstr(line, "registering pdu failed")) {
		log_message(priority <= LOG_ERR ? LOG_WARNING : LOG_DEBUG, SNMP_TAG, "net-snmp: %s",
			    line);
	} else if (!subagent.registering_placeholder && !subagent.said_refused) {
		log_warning(SNMP_TAG, "snmpd refuses to register our objects: is another ibmond "
				      "connected to it?");
		subagent.said_refused = true;
	}
}

/* The library fills each new context with placeholders at .0, .1 and .2, and snmpd, which has its
 * own, refuses those. */
static int on_register(int major UNUSED, int minor UNUSED, void *argument, void *context UNUSED)
{
	const struct register_parameters *registration = argument;

	subagent.registering_placeholder = registration->namelen == 1;
	return SNMPERR_SUCCESS;
}

static int on_session(int major UNUSED, int minor, void *session, void *context UNUSED)
{
	subagent.session = minor == SNMPD_CALLBACK_INDEX_START ? session : NULL;
	subagent.said_refused = false;
	/* If snmpd died during registration, net-snmp has marked the remaining subtrees as
	 * registered. Detach them, or they would never be registered again. */
	if (subagent.session)
		register_mib_detach();
	if (subagent.sender)
		sender_restart(subagent.sender);
	return SNMPERR_SUCCESS;
}

static int on_notify_answer(int operation, netsnmp_session *session UNUSED, int request_id,
			    netsnmp_pdu *answer, void *context UNUSED)
{
	if (operation != NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE)
		return 1;
	if (answer->errstat)
		sender_refuse(subagent.sender, request_id);
	else
		sender_confirm(subagent.sender, request_id);
	return 1;
}

/* send_v3trap() is not used because it hides snmpd's answer. The answer shows how far behind snmpd
 * is, and what it had not read when it died. snmpd adds its own sysUpTime. */
static enum delivery deliver(void *target UNUSED, const struct outgoing *outgoing)
{
	const char *context = notification_context(&outgoing->notification);
	struct mib_scope scope;

	if (!subagent.session || !service_open_scope(subagent.service, &scope))
		return DELIVERY_FAILED;

	netsnmp_pdu *pdu = pdu_new(AGENTX_NOTIFY);

	notification_bind(&outgoing->notification, &scope, pdu_add_binding, pdu);
	reader_close(&scope.reader);
	pdu->reqid = outgoing->request_id;
	pdu->sessid = subagent.session->sessid;
	pdu->flags |= UCD_MSG_FLAG_PDU_TIMEOUT;
	pdu->time = NOTIFY_TIMEOUT_SECONDS;
	if (context[0]) {
		pdu->contextName = xstrdup(context);
		pdu->contextNameLen = strlen(context);
	}
	if (snmp_async_send(subagent.session, pdu, on_notify_answer, NULL))
		return DELIVERY_QUEUED;
	snmp_free_pdu(pdu);
	return DELIVERY_FAILED;
}

static void answer(const struct mib_scope *scope, int mode, netsnmp_variable_list *varbind)
{
	const struct mib_module *const *modules =
		scope->chassis ? chassis_modules : subagent_modules;
	struct mib_oid name;

	varbind_get_name(varbind, &name);

	struct mib_value value =
		mode == MODE_GET ? walker_get(modules, scope, &name)
				 : walker_next(&subagent.service->walker, modules, scope, &name);

	/* If a GETNEXT's binding is left unset, the search continues in the next registration. */
	if (mode == MODE_GET || mib_exists(&value)) {
		varbind_set_name(varbind, &name);
		varbind_set_value(varbind, &value);
	}
}

/* The library turns GETBULK into GETNEXT, and refuses SET. */
static int on_requests(netsnmp_mib_handler *handler UNUSED,
		       netsnmp_handler_registration *registration, netsnmp_agent_request_info *info,
		       netsnmp_request_info *requests)
{
	const char *context = registration->contextName;
	struct mib_scope scope;

	if (!service_open_scope(subagent.service, &scope))
		return SNMP_ERR_NOERROR;
	if (context)
		scope.chassis = fleet_context(scope.reader.snapshot->fleet, context);
	if (!context || scope.chassis)
		for (netsnmp_request_info *request = requests; request; request = request->next)
			answer(&scope, info->mode, request->requestvb);
	reader_close(&scope.reader);
	return SNMP_ERR_NOERROR;
}

static void add_subtree(const struct mib_oid *root, const char *context)
{
	oid ids[MIB_OID_MAX];
	netsnmp_handler_registration *registration = netsnmp_create_handler_registration(
		NETSNMP_APPLICATION, on_requests, ids, library_oid(root, ids), HANDLER_CAN_RONLY);

	if (registration && context)
		registration->contextName = xstrdup(context);
	if (netsnmp_register_handler(registration) != MIB_REGISTERED_OK)
		log_warning(SNMP_TAG, "cannot register the context \"%s\"", context ? context : "");
}

/* Not netsnmp_unregister_handler(), which reads the context's name after freeing it. */
static void remove_context(const struct context *context)
{
	oid ids[MIB_OID_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(context_roots); i++)
		unregister_mib_context(ids, library_oid(&context_roots[i], ids),
				       DEFAULT_MIB_PRIORITY, 0, 0, context->name);
}

/* Registers new contexts and removes old ones. Both lists are sorted, so one pass is enough. */
static void follow_fleet(const struct fleet *fleet)
{
	struct context *contexts = xcalloc(fleet->all_context_count, sizeof(*contexts));
	const struct context *old = subagent.contexts;
	size_t passed = 0;

	for (size_t i = 0; i < fleet->all_context_count; i++) {
		const char *name = fleet->all_contexts[i]->context;

		while (passed < subagent.context_count && strcmp(old[passed].name, name) < 0)
			remove_context(&old[passed++]);
		if (passed < subagent.context_count && !strcmp(old[passed].name, name))
			passed++;
		else
			for (size_t root = 0; root < ARRAY_SIZE(context_roots); root++)
				add_subtree(&context_roots[root], name);
		text_copy(contexts[i].name, sizeof(contexts[i].name), name);
	}
	while (passed < subagent.context_count)
		remove_context(&old[passed++]);
	free(subagent.contexts);
	subagent.contexts = contexts;
	subagent.context_count = fleet->all_context_count;
	subagent.generation = fleet->generation;
}

/* The library does not tell why it could not connect. */
static const char *likely_cause(void)
{
	if (!strncmp(subagent.address, UNIX_PREFIX, strlen(UNIX_PREFIX)) &&
	    access(subagent.address + strlen(UNIX_PREFIX), W_OK) && errno == EACCES)
		return "this user may not open the socket: see agentXPerms in snmpd.conf";
	return "is it running, with \"master agentx\" in snmpd.conf?";
}

static void report_connection(void)
{
	if (subagent.session && !subagent.said_connected)
		log_info(SNMP_TAG, "connected to snmpd at %s", subagent.address);
	if (!subagent.session && !subagent.said_absent)
		log_warning(SNMP_TAG, "waiting for snmpd at %s (%s)", subagent.address,
			    likely_cause());
	subagent.said_connected = subagent.session;
	subagent.said_absent = !subagent.session;
}

static int open_subagent(struct service *service, const struct snmp_settings *settings,
			 struct error *error)
{
	/* Add "unix:" to a path, or net-snmp would also try it as a host name. */
	bool is_path = settings->agentx[0] == '/' || !strchr(settings->agentx, ':');

	subagent.service = service;
	subagent.address = xasprintf("%s%s", is_path ? UNIX_PREFIX : "", settings->agentx);
	if (settings->notify)
		subagent.sender = sender_new(service, "snmpd", deliver, NULL);
	library_prepare(complain);
	netsnmp_enable_subagent();
	netsnmp_ds_set_string(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_X_SOCKET,
			      subagent.address);
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_NO_CONNECTION_WARNINGS,
			       1);
	netsnmp_ds_set_boolean(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_NO_ROOT_ACCESS, 1);
	if (init_agent(NETSNMP_APPLICATION))
		return error_set(error, "cannot set up net-snmp as a subagent");
	netsnmp_ds_set_int(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_AGENTX_PING_INTERVAL,
			   RETRY_SECONDS);
	snmp_register_callback(SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_REGISTER_OID, on_register,
			       NULL);
	snmp_register_callback(SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_INDEX_START, on_session,
			       NULL);
	snmp_register_callback(SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_INDEX_STOP, on_session,
			       NULL);
	for (size_t i = 0; i < ARRAY_SIZE(default_roots); i++)
		add_subtree(&default_roots[i], NULL);
	return 0;
}

static msec_t attend_subagent(void)
{
	struct mib_scope scope;

	if (!service_open_scope(subagent.service, &scope))
		return NEVER_DUE;
	if (scope.reader.snapshot->fleet->generation != subagent.generation)
		follow_fleet(scope.reader.snapshot->fleet);
	reader_close(&scope.reader);
	if (!subagent.started)
		library_start();
	subagent.started = true;
	if (service_has_model(subagent.service))
		report_connection();
	return subagent.sender ? sender_run(subagent.sender, subagent.session, clock_now())
			       : NEVER_DUE;
}

static void close_subagent(void)
{
	snmp_shutdown(NETSNMP_APPLICATION);
	shutdown_agent();
	sender_free(subagent.sender);
	free(subagent.contexts);
	free(subagent.address);
}

const struct service_role subagent_role = { open_subagent, attend_subagent, close_subagent };
