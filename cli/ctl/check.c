/* check: can jobs run on these hosts? Exit status 1 is reserved for a fault that was seen; no other
 * failure may use it. */
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/client.h"
#include "cli/ctl/table.h"
#include "util/alloc.h"
#include "util/hostlist.h"
#include "util/patterns.h"
#include "util/text.h"

#define HOST_CHASSIS ROOT "/Chassis/host"
#define PLAIN_NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* From the best to the worst. */
enum verdict {
	VERDICT_NONE,
	VERDICT_HEALTHY,
	VERDICT_UNKNOWN,
	VERDICT_UNHEALTHY,
};

static const struct {
	const char *word;
	int status;
} verdicts[] = {
	[VERDICT_HEALTHY] = { "healthy", 0 },
	[VERDICT_UNKNOWN] = { "unknown", EXIT_UNKNOWN },
	[VERDICT_UNHEALTHY] = { "unhealthy", 1 },
};

static const struct column check_columns[] = {
	{ "host", "HOST", NULL, STYLE_TEXT },
	{ "verdict", "VERDICT", NULL, STYLE_STATE },
	{ "reason", "REASON", NULL, STYLE_TEXT },
	{ 0 },
};

struct finding {
	enum verdict verdict;
	char reason[512];
	json_t *links_up; /* its keys are the ports, which this host and a subnet may both list */
	bool is_known;
};

struct check {
	struct call *call;
	json_t *hosts;  /* an array of endpoints under each host's name */
	json_t *system; /* the host that ibmond runs on */
	json_t *rows;
	enum verdict worst;
};

#define FIND(finding, its_verdict, ...)                                                            \
	do {                                                                                       \
		if ((its_verdict) > (finding)->verdict) {                                          \
			(finding)->verdict = (its_verdict);                                        \
			text_format((finding)->reason, sizeof((finding)->reason), __VA_ARGS__);    \
		}                                                                                  \
	} while (0)

/* Whether an alarm counts against the host. A switch with one failed supply still carries jobs, and
 * must not drain all its hosts. */
static bool counts(const struct call *call, const json_t *endpoint, const json_t *alarm)
{
	const char *kind = text_at(alarm, OEM "Alarm");
	/* An endpoint lists these two only if its own adapter is among the many. */
	const char *own_kind = !strcmp(kind, "many_counters_unavailable") ? "counters_unavailable"
			       : !strcmp(kind, "hosts_unreachable")       ? "device_unreachable"
									  : NULL;

	if (own_kind && !text_is(alarm, "Severity", "OK"))
		return !patterns_match(call->options[OPT_IGNORE], kind) &&
		       !patterns_match(call->options[OPT_IGNORE], own_kind);
	/* A host's missing link is only a notice for the fabric, since the host may be off. */
	if ((text_is(alarm, "Severity", "OK") && strcmp(kind, "link_missing") != 0) ||
	    patterns_match(call->options[OPT_IGNORE], kind))
		return false;
	return call->options[OPT_STRICT] || value_at(alarm, OEM "Place/PortNumber") ||
	       text_is(alarm, OEM "Source", "host") ||
	       guid_at(alarm, OEM "Place/GUID") == guid_at(endpoint, OEM "NodeGUID");
}

static void judge_alarms(const struct call *call, const json_t *endpoint, struct finding *finding)
{
	json_t *alarm;
	size_t i;

	json_array_foreach(value_at(endpoint, "Status/Conditions"), i, alarm)
		if (counts(call, endpoint, alarm))
			FIND(finding, VERDICT_UNHEALTHY, "%s", text_at(alarm, OEM "Text"));
}

/* If the host's switch is unreachable, the host may be fine and only ibmond cut off from it. */
static int judge_offline(struct call *call, const json_t *endpoint, struct finding *finding)
{
	const char *far_uri = text_at(endpoint, OEM "Peer/Port/" URI);
	const char *far_name = text_at(endpoint, OEM "Peer/Name");
	json_t *far = far_uri[0] ? client_get(call, "%s", far_uri) : json_object();

	if (!far)
		return -1;
	if (text_is(far, OEM "Condition", "Unknown") && !value_at(endpoint, "IsLocal"))
		FIND(finding, call->options[OPT_STRICT] ? VERDICT_UNHEALTHY : VERDICT_UNKNOWN,
		     "Its switch %s cannot be reached", far_name);
	else if (text_is(far, OEM "Condition", "Up"))
		FIND(finding, VERDICT_UNHEALTHY, "%s does not answer", text_at(endpoint, "Name"));
	else
		FIND(finding, VERDICT_UNHEALTHY, "The link of %s%s%s%s%s is down",
		     text_at(endpoint, "Name"), far_name[0] ? " to " : "", far_name,
		     far_name[0] ? " " : "", text_at(endpoint, OEM "Peer/PortName"));
	json_decref(far);
	return 0;
}

static int judge_endpoint(struct call *call, const json_t *endpoint, struct finding *finding)
{
	const char *state = text_at(endpoint, "Status/State");
	const char *name = text_at(endpoint, "Name");

	finding->is_known = true;
	/* An alarm can still be active when the readings are stale. */
	if (!state[0]) {
		FIND(finding, VERDICT_UNKNOWN, "There is no current reading of %s", name);
	} else if (!strcmp(state, "Enabled")) {
		json_object_set_new(finding->links_up,
				    text_at(endpoint, value_at(endpoint, "IsLocal")
							      ? URI
							      : "Links/LocalPorts/0/" URI),
				    json_true());
		judge_alarms(call, endpoint, finding);
	} else if (!strcmp(state, "Starting")) {
		judge_alarms(call, endpoint, finding);
		FIND(finding, VERDICT_UNKNOWN, "The link of %s is up, but not yet active", name);
	} else if (value_at(endpoint, "HasVanished")) {
		FIND(finding, VERDICT_UNHEALTHY, "%s has vanished from this host",
		     text_at(endpoint, "HasVanished"));
	} else if (value_at(endpoint, OEM "Peer") || text_is(endpoint, OEM "Condition", "Down")) {
		return judge_offline(call, endpoint, finding);
	} else {
		/* A port without a cable is no fault, but its adapter may have one. */
		judge_alarms(call, endpoint, finding);
	}
	return 0;
}

/* A node description may hold a host's full name where Slurm has the short one, or the reverse. */
static bool is_same_host(const char *a, const char *b)
{
	size_t length = strlen(a) < strlen(b) ? strlen(a) : strlen(b);

	return !strncasecmp(a, b, length) && (!a[length] || a[length] == '.') &&
	       (!b[length] || b[length] == '.');
}

static void add_row(struct check *check, const char *host, const struct finding *finding)
{
	json_t *row = row_add(check->rows, check_columns, NULL);
	char clean[256];

	text_copy(clean, sizeof(clean), host);
	row_set(row, "host", json_string(clean));
	row_set(row, "verdict", json_string(verdicts[finding->verdict].word));
	row_set(row, "reason", json_string(finding->reason));
	if (finding->verdict > check->worst)
		check->worst = finding->verdict;
}

/* The alarms of the host that ibmond runs on, as a whole. It may have no adapter at all. */
static void judge_system(const struct check *check, struct finding *finding)
{
	json_t *alarm;
	size_t i;

	json_array_foreach(value_at(check->system, "Status/Conditions"), i, alarm)
		if (text_is(alarm, OEM "Alarm", "ports_missing") &&
		    counts(check->call, NULL, alarm))
			FIND(finding, VERDICT_UNHEALTHY, "%s", text_at(alarm, OEM "Text"));
}

static int judge_host(struct check *check, const char *host)
{
	struct finding finding = { .links_up = json_object() };
	const char *name;
	json_t *endpoints;
	int rc = 0;

	json_object_foreach(check->hosts, name, endpoints)
		for (size_t i = 0;
		     !rc && is_same_host(name, host) && i < json_array_size(endpoints); i++)
			rc = judge_endpoint(check->call, json_array_get(endpoints, i), &finding);
	if (is_same_host(text_at(check->system, "HostName"), host))
		judge_system(check, &finding);

	size_t links_up = json_object_size(finding.links_up);

	if (!finding.is_known)
		FIND(&finding, VERDICT_UNKNOWN, "ibmond knows no adapter of this host");
	else if (links_up)
		FIND(&finding, VERDICT_HEALTHY, "%zu %s up", links_up,
		     links_up == 1 ? "link is" : "links are");
	else if (!finding.verdict)
		FIND(&finding, VERDICT_UNHEALTHY, "None of its links is up");
	add_row(check, host, &finding);
	json_decref(finding.links_up);
	return rc;
}

static int judge_pattern(struct check *check, const char *pattern)
{
	size_t before = json_array_size(check->rows);
	const char *name;
	json_t *endpoints;

	json_object_foreach(check->hosts, name, endpoints)
		if (hostlist_match(pattern, name) && judge_host(check, name))
			return -1;
	return json_array_size(check->rows) > before ? 0 : judge_host(check, pattern);
}

/* Expands every bracket range into names, so that a host which ibmond has never seen is noticed. */
static int expand_words(struct call *call, json_t *names)
{
	struct host_names list = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < call->word_count; i++)
		if (host_names_expand(&list, call->words[i], &call->error))
			rc = call_misuse(call, "%s", call->error.text);
	for (size_t i = 0; i < list.count; i++)
		json_array_append_new(names, json_string_nocheck(list.names[i]));
	host_names_free(&list);
	return rc;
}

static void file_under(json_t *hosts, const char *host, json_t *endpoint)
{
	if (!host[0])
		return;
	if (!json_object_get(hosts, host))
		json_object_set_new(hosts, host, json_array());
	json_array_append(json_object_get(hosts, host), endpoint);
}

static int load_endpoints(struct check *check, const json_t *fabrics, const char *filter)
{
	for (size_t f = 0; f < json_array_size(fabrics); f++) {
		json_t *endpoints = client_list(
			check->call, (struct listing){ text_at(json_array_get(fabrics, f), URI),
						       "Endpoints", filter, .levels = 1 });
		json_t *endpoint;
		size_t i;

		if (!endpoints)
			return -1;
		json_array_foreach(endpoints, i, endpoint)
			file_under(check->hosts, text_at(endpoint, OEM "HostName"), endpoint);
		json_decref(endpoints);
	}
	return 0;
}

/* Converts this host's ports to the form of endpoints, and adds their card's alarms. */
static void file_local_adapter(struct check *check, const json_t *card, const json_t *adapter)
{
	json_t *port;
	json_t *alarm;
	size_t i;
	size_t j;

	json_array_foreach(value_at(adapter, "Ports/Members"), i, port) {
		if (!text_is(port, OEM "LinkLayer", "InfiniBand") ||
		    json_is_false(value_at(port, OEM "OnFabric")))
			continue;
		json_object_set_new(port, "IsLocal", json_true());
		if (text_is(adapter, OEM "Reachability", "Unreachable"))
			json_object_set(port, "HasVanished", value_at(adapter, "Name"));
		json_object_set(value_at(port, "Oem/Ibmond"), "NodeGUID",
				value_at(adapter, OEM "NodeGUID"));
		json_array_foreach(value_at(card, "Status/Conditions"), j, alarm)
			if (!value_at(alarm, OEM "Place/PortNumber"))
				json_array_append(value_at(port, "Status/Conditions"), alarm);
		file_under(check->hosts, text_at(adapter, OEM "Local/HostName"), port);
	}
}

static int load_local_card(struct check *check, const char *uri)
{
	json_t *card = client_get(check->call, "%s", uri);
	json_t *adapters = card ? client_list(check->call, (struct listing){ uri, "NetworkAdapters",
									     .levels = 3 })
				: NULL;
	int rc = adapters ? 0 : -1;

	file_local_adapter(check, card, json_array_get(adapters, 0));
	json_decref(adapters);
	json_decref(card);
	return rc;
}

/* No subnet shows those of the daemon's own adapters that have vanished or never had a link. */
static int load_local_ports(struct check *check, const json_t *names)
{
	const char *own = text_at(check->system, "HostName");
	bool is_asked = false;

	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		is_asked |= is_same_host(name, own) || hostlist_match(name, own);
	}
	if (!is_asked || !text_is(check->system, "Links/Chassis/0/" URI, HOST_CHASSIS))
		return 0;

	json_t *host = client_get(check->call, HOST_CHASSIS);
	const json_t *cards = value_at(host, "Links/Contains");
	int rc = host ? 0 : -1;

	for (size_t i = 0; !rc && i < json_array_size(cards); i++)
		rc = load_local_card(check, text_at(json_array_get(cards, i), URI));
	json_decref(host);
	return rc;
}

static int load_subnets(struct check *check, const json_t *names)
{
	json_t *fabrics = client_list(check->call, (struct listing){ .uri = ROOT "/Fabrics" });
	const char *only = json_array_size(names) == 1 ? text_at(names, "0") : "";
	int rc = fabrics ? 0 : -1;

	/* For a single host, filter on the server. Every node of a cluster asks about itself, and
	 * should not download all the others. */
	if (!rc && only[0] && !only[strspn(only, PLAIN_NAME)]) {
		int stem = (int)strcspn(only, ".");
		char *filter = xasprintf(OEM "HostName ge '%.*s' and " OEM "HostName lt '%.*s/'",
					 stem, only, stem, only);

		rc = load_endpoints(check, fabrics, filter);
		free(filter);
	}

	bool found = false;
	const char *name;
	json_t *endpoints;

	json_object_foreach(check->hosts, name, endpoints)
		found |= is_same_host(name, only);
	if (!rc && !found && json_array_size(fabrics)) {
		json_object_clear(check->hosts);
		rc = load_endpoints(check, fabrics, NULL);
	}
	json_decref(fabrics);
	return rc;
}

static int load(struct check *check, const json_t *names)
{
	if (load_subnets(check, names))
		return -1;
	check->system = client_get(check->call, ROOT "/Systems/host");
	return check->system ? load_local_ports(check, names) : -1;
}

int run_check(struct call *call)
{
	struct check check = { .call = call, .hosts = json_object(), .rows = json_array() };
	json_t *names = json_array();

	call->failure = EXIT_UNKNOWN;

	int rc = expand_words(call, names) ? -1 : load(&check, names);

	for (size_t i = 0; !rc && i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		rc = (strpbrk(name, "*?") ? judge_pattern : judge_host)(&check, name);
	}
	if (!rc)
		table_print(call, check_columns, check.rows, "");
	json_decref(names);
	json_decref(check.hosts);
	json_decref(check.system);
	json_decref(check.rows);
	return rc ? -1 : verdicts[check.worst].status;
}
