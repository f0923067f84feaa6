#include "redfish/actions.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/control/control.h"
#include "model/control/policy.h"
#include "model/snapshot/resolver.h"
#include "redfish/documents/dumps.h"
#include "redfish/documents/paths.h"
#include "redfish/protocol/parameters.h"
#include "redfish/protocol/reply.h"
#include "redfish/resources/resources.h"
#include "util/hostlist.h"
#include "util/log.h"
#include "util/text.h"

#define SILENCE_SIZE(member) sizeof(((struct silence *)NULL)->member)
#define DUMP_PATIENCE MINUTES(1)
#define DUMP_SWEEPS 6

struct call {
	const char *action;
	const char *user;
	const json_t *parameters;
	const struct reader *reader;
	struct control *control;
	struct http_reply *reply;
};

struct action {
	const char *name;
	const struct parameter *parameters;
	int (*run)(const struct call *call);
};

/* Returns "" if the parameter was left out. */
static const char *text_of(const struct call *call, const char *name)
{
	const char *text = json_string_value(json_object_get(call->parameters, name));

	return text ? text : "";
}

static uint8_t port_of(const struct call *call)
{
	return json_integer_value(json_object_get(call->parameters, "Port"));
}

static int refuse_value(const struct call *call, enum refusal refusal, const char *name,
			const char *why)
{
	return reply_explained(call->reply, refusal,
			       REFUSAL_ARGUMENTS(text_of(call, name), name, call->action),
			       "%s: %s.", name, why);
}

/* A silence follows names and GUIDs. A word that stands for one device in another way, such as a
 * LID or a cable's serial, is replaced with that device's GUID. Returns how many devices match now.
 */
static size_t resolve_silence(const struct reader *reader, struct silence *silence)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	size_t count = silence_count_devices(silence, fleet);

	if (count)
		return count;

	struct matches matches = resolve(reader, silence->devices, false);
	const struct chip *chip = matches.count == 1 ? match_chip(matches.items) : NULL;

	if (chip) {
		text_copy(silence->devices, sizeof(silence->devices), chip->id);
		if (matches.items->port && !silence->port)
			silence->port = matches.items->port->number;
	}
	free(matches.items);
	return chip != NULL;
}

static int run_silence(const struct call *call)
{
	struct silence silence = { .port = port_of(call) };
	struct error error;
	msec_t duration;

	text_copy(silence.devices, sizeof(silence.devices), text_of(call, "Devices"));
	text_copy(silence.kinds, sizeof(silence.kinds), text_of(call, "Alarms"));
	text_copy(silence.comment, sizeof(silence.comment), text_of(call, "Comment"));
	text_copy(silence.author, sizeof(silence.author), call->user);
	/* The model checks these too, but does not say which parameter is at fault. */
	if (hostlist_check(silence.devices, &error))
		return refuse_value(call, REFUSE_FORMAT, "Devices", error.text);
	if (silence.kinds[0] && alarm_kinds_check(silence.kinds, &error))
		return refuse_value(call, REFUSE_CHOICE, "Alarms", error.text);
	if (!parse_duration(text_of(call, "Duration"), &duration))
		return refuse_value(call, REFUSE_FORMAT, "Duration",
				    "write it as in PT30M, PT2H or P7DT12H");
	if (!duration || duration > LONGEST_SILENCE)
		return refuse_value(call, REFUSE_RANGE, "Duration",
				    "a silence must end in the future, and within a year");
	size_t matched = resolve_silence(call->reader, &silence);

	silence.expires_at = call->reader->now + duration;
	if (control_add_silence(call->control, &silence, call->reader->now, &error))
		return reply_explained(call->reply, REFUSE_FULL, REFUSAL_ARGUMENTS(NULL),
				       "No silence was added: %s.", error.text);
	log_notice("redfish", "%s added silence %" PRIu64 " for %s: devices %s, port %u, alarms %s",
		   call->user, silence.id, text_of(call, "Duration"), silence.devices, silence.port,
		   silence.kinds[0] ? silence.kinds : "*");
	/* An annotation, so that the reply can be sent back to Ibmond.Unsilence as it is. */
	reply_json(call->reply, 200,
		   json_pack("{s:o, s:o*}", "Id", json_sprintf("%" PRIu64, silence.id),
			     "@Ibmond.MatchesADevice", matched ? NULL : json_false()));
	return 0;
}

static int run_unsilence(const struct call *call)
{
	const char *written = text_of(call, "Id");
	uint64_t id;

	if (!text_to_u64(written, 10, &id) ||
	    !control_remove_silence(call->control, id, call->reader->now))
		return reply_explained(call->reply, REFUSE_NOT_FOUND,
				       REFUSAL_ARGUMENTS("Silence", written),
				       "No silence has this Id. It may have expired.");
	log_notice("redfish", "%s removed silence %" PRIu64, call->user, id);
	reply_done(call->reply);
	return 0;
}

static int refuse_missing(const struct call *call, const char *what, const char *why)
{
	return reply_explained(call->reply, REFUSE_NOT_FOUND,
			       REFUSAL_ARGUMENTS(what, text_of(call, "Device")),
			       "Nothing was done: %s.", why);
}

static int refuse_for_now(const struct call *call, const char *why)
{
	return reply_explained(call->reply, REFUSE_IN_USE, REFUSAL_ARGUMENTS(NULL),
			       "Nothing was done: %s.", why);
}

/* A replaced device and its successor may have one name. The lost one is the old one. */
static bool is_on_wrong_side(const struct call *call, const char *parameter,
			     const struct chip *chip)
{
	bool is_lost = reader_reachability(call->reader, chip) == REACH_UNREACHABLE;

	return text_of(call, "NewDevice")[0] && is_lost != !strcmp(parameter, "Device");
}

/* A GUID is accepted even if no known device has it. *end gets a port only if the word names one.
 */
static int find_named(const struct call *call, const char *parameter, struct link_end *end)
{
	const char *word = text_of(call, parameter);
	struct matches matches = resolve(call->reader, word, false);
	size_t count = 0;

	for (const struct match *match = matches.items; match < matches.items + matches.count;
	     match++) {
		const struct chip *chip = match_chip(match);

		if (!chip && (match->board || match->chassis->kind == CHASSIS_HOST))
			continue;
		if (chip && matches.count > 1 && is_on_wrong_side(call, parameter, chip))
			continue;
		*end = (struct link_end){ chip ? chip->identity.guid : match->chassis->guid,
					  match->port ? match->port->number : 0 };
		count++;
	}
	free(matches.items);
	if (count > 1)
		return reply_explained(call->reply, REFUSE_AMBIGUOUS,
				       REFUSAL_ARGUMENTS(parameter, word),
				       "%zu devices have this name. Give the GUID of one.", count);
	if (count || text_to_guid(word, &end->guid))
		return 0;
	return reply_explained(call->reply, REFUSE_NOT_FOUND, REFUSAL_ARGUMENTS(parameter, word),
			       "Nothing was done: there is no such device as \"%s\".", word);
}

static int find_device(const struct call *call, const char *parameter, uint64_t *guid)
{
	struct link_end end = { 0 };
	int rc = find_named(call, parameter, &end);

	*guid = end.guid;
	return rc;
}

static int submit(const struct call *call, enum request_kind kind, const char *verb)
{
	const char *device = text_of(call, "Device");
	struct operator_request request = { .kind = kind, .port = port_of(call) };
	struct error error;

	if (find_device(call, "Device", &request.guid) ||
	    (kind == REQUEST_REPLACE && find_device(call, "NewDevice", &request.successor)))
		return -1;

	int rc = control_request(call->control, call->reader, &request, &error);

	if (rc == -ENOENT)
		return refuse_missing(call, request.port ? "Port" : "Device", error.text);
	if (rc)
		return refuse_for_now(call, error.text);
	log_notice("redfish", "%s asked to %s %s: guid " GUID_FORMAT ", port %u", call->user, verb,
		   device, request.guid, request.port);
	reply_done(call->reply);
	return 0;
}

static int run_forget(const struct call *call)
{
	return submit(call, REQUEST_FORGET, "forget");
}

static int run_accept(const struct call *call)
{
	return submit(call, REQUEST_ACCEPT, "accept");
}

static int run_replace(const struct call *call)
{
	return submit(call, REQUEST_REPLACE, "replace");
}

static int run_dump(const struct call *call)
{
	const struct snapshot *snapshot = call->reader->snapshot;
	const struct view *reached_by = NULL;
	uint64_t guid = 0;

	if (find_device(call, "Device", &guid))
		return -1;
	if (!fleet_chip(snapshot->fleet, guid))
		return refuse_missing(call, "Device", "there is no such chip");
	for (size_t i = 0; i < snapshot->fabric_count; i++) {
		const struct chip *chip = topology_chip(snapshot->fabrics[i]->topology, guid);

		if (chip && !view_is_dump(snapshot->fabrics[i]) &&
		    reader_reachability(call->reader, chip) == REACH_REACHABLE)
			reached_by = snapshot->fabrics[i];
	}

	uint64_t id = reached_by ? dump_ask(control_dump(call->control), guid, call->reader->now,
					    DUMP_PATIENCE + DUMP_SWEEPS * reached_by->interval)
				 : 0;

	if (!id)
		return refuse_for_now(call, reached_by ? "another device's dump is under way"
						       : "no sweep reaches this device");
	log_notice("redfish", "%s asked to dump guid " GUID_FORMAT, call->user, guid);
	reply_json(call->reply, 200, json_pack("{s:o}", "Id", json_sprintf("%" PRIu64, id)));
	return 0;
}

static int run_read_dump(const struct call *call)
{
	const char *written = text_of(call, "Id");
	uint64_t id;
	json_t *dump = text_to_u64(written, 10, &id)
			       ? dump_payload(control_dump(call->control), id, call->reader->now)
			       : NULL;

	if (!dump)
		return reply_explained(call->reply, REFUSE_NOT_FOUND,
				       REFUSAL_ARGUMENTS("Dump", written),
				       "No dump has this Id. Only the latest is kept.");
	reply_json(call->reply, 200, dump);
	return 0;
}

static int find_path_end(const struct call *call, const char *parameter, struct link_end *end)
{
	const char *text = text_of(call, parameter);

	if (find_named(call, parameter, end))
		return -1;

	const struct chip *chip = fleet_chip(call->reader->snapshot->fleet, end->guid);

	if (!chip)
		return reply_explained(
			call->reply, REFUSE_NOT_FOUND, REFUSAL_ARGUMENTS(parameter, text),
			"No adapter or switch chip has the name, GUID or LID \"%s\".", text);
	if (chip->identity.kind == CHIP_SWITCH)
		end->number = 0;
	return 0;
}

static int run_trace_path(const struct call *call)
{
	struct path path = { 0 };
	struct error error;

	if (!call->reader->snapshot->fabric_count)
		return refuse_for_now(call,
				      "this ibmond sweeps no subnet, so it cannot read routes");
	if (find_path_end(call, "Source", &path.from) ||
	    find_path_end(call, "Destination", &path.to))
		return -1;

	const struct view *view = path_choose(call->reader, &path, &error);

	if (!view)
		return refuse_for_now(call, error.text);

	uint64_t id = paths_ask(control_paths(call->control), &path, call->reader->now,
				DUMP_PATIENCE + DUMP_SWEEPS * view->interval);

	if (!id)
		return refuse_for_now(call, "another path is being traced");
	log_notice("redfish",
		   "%s asked for the path from guid " GUID_FORMAT " to guid " GUID_FORMAT,
		   call->user, path.from.guid, path.to.guid);
	reply_json(call->reply, 200, json_pack("{s:o}", "Id", json_sprintf("%" PRIu64, id)));
	return 0;
}

static int run_read_path(const struct call *call)
{
	const char *written = text_of(call, "Id");
	struct path path;
	uint64_t id;

	if (!text_to_u64(written, 10, &id) ||
	    !paths_read(control_paths(call->control), id, call->reader->now, &path))
		return reply_explained(call->reply, REFUSE_NOT_FOUND,
				       REFUSAL_ARGUMENTS("Path", written),
				       "No path has this Id. Only the last few are kept.");
	reply_json(call->reply, 200, path_payload(call->reader, &path));
	return 0;
}

static const struct parameter silence_parameters[] = {
	{ "Devices", PARAMETER_LIST, true, SILENCE_SIZE(devices) },
	{ "Duration", PARAMETER_TEXT, true, NAME_SIZE },
	{ "Alarms", PARAMETER_LIST, false, SILENCE_SIZE(kinds) },
	{ "Port", PARAMETER_PORT, false, 0 },
	{ "Comment", PARAMETER_TEXT, false, SILENCE_SIZE(comment) },
	{ 0 },
};

static const struct parameter id_parameters[] = {
	{ "Id", PARAMETER_TEXT, true, ID_SIZE },
	{ 0 },
};

static const struct parameter device_parameters[] = {
	{ "Device", PARAMETER_TEXT, true, NAME_SIZE },
	{ "Port", PARAMETER_PORT, false, 0 },
	{ 0 },
};

static const struct parameter replace_parameters[] = {
	{ "Device", PARAMETER_TEXT, true, NAME_SIZE },
	{ "NewDevice", PARAMETER_TEXT, true, NAME_SIZE },
	{ 0 },
};

static const struct parameter dump_parameters[] = {
	{ "Device", PARAMETER_TEXT, true, NAME_SIZE },
	{ 0 },
};

static const struct parameter path_parameters[] = {
	{ "Source", PARAMETER_TEXT, true, NAME_SIZE },
	{ "Destination", PARAMETER_TEXT, true, NAME_SIZE },
	{ 0 },
};

static const struct action actions[] = {
	{ "Ibmond.Silence", silence_parameters, run_silence },
	{ "Ibmond.Unsilence", id_parameters, run_unsilence },
	{ "Ibmond.Forget", device_parameters, run_forget },
	{ "Ibmond.Accept", device_parameters, run_accept },
	{ "Ibmond.Replace", replace_parameters, run_replace },
	{ "Ibmond.Dump", dump_parameters, run_dump },
	{ "Ibmond.ReadDump", id_parameters, run_read_dump },
	{ "Ibmond.TracePath", path_parameters, run_trace_path },
	{ "Ibmond.ReadPath", id_parameters, run_read_path },
};

const struct action *action_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(actions[i].name, name))
			return &actions[i];
	return NULL;
}

json_t *build_manager(const struct target *target)
{
	json_t *offered = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		char key[NAME_SIZE];

		text_format(key, sizeof(key), "#%s", actions[i].name);
		put(offered, key, json_pack("{s:s+}", "target", ACTIONS_URI "/", actions[i].name));
	}
	return manager_resource(target, offered);
}

int action_run(const struct target *target, const struct http_request *request,
	       struct http_reply *reply)
{
	const struct action *action = target->action;

	if (request->role < ROLE_OPERATOR)
		return reply_refusal(reply, REFUSE_ROLE, NULL, NULL);

	json_t *parameters = parameters_read(action->name, action->parameters, request, reply);

	if (!parameters)
		return -1;

	int rc = action->run(&(struct call){
		.action = action->name,
		.user = request->user,
		.parameters = parameters,
		.reader = target->reader,
		.control = model_control(target->service->model),
		.reply = reply,
	});

	json_decref(parameters);
	return rc;
}
