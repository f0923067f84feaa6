/* silence, unsilence, forget, accept and replace. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/devices.h"
#include "cli/ctl/names.h"
#include "cli/ctl/table.h"
#include "util/moment.h"
#include "util/text.h"

static const struct column silence_columns[] = {
	{ "id", "ID", "Id", STYLE_TEXT },
	{ "devices", "DEVICES", "Devices", STYLE_TEXT },
	{ "port", "PORT", "Port", STYLE_NUMBER },
	{ "alarms", "ALARMS", "Alarms", STYLE_TEXT },
	{ "until", "UNTIL", "ExpiryTime", STYLE_TIME },
	{ "author", "AUTHOR", "Author", STYLE_TEXT },
	{ "comment", "COMMENT", "Comment", STYLE_TEXT },
	{ 0 },
};

/* All silences, or the one with that id. */
static int print_silences(struct call *call, const char *id)
{
	json_t *manager = client_get(call, MANAGER);
	json_t *rows = json_array();
	json_t *silence;
	size_t i;

	json_array_foreach(value_at(manager, OEM "Silences"), i, silence)
		if (!id || text_is(silence, "Id", id))
			row_add(rows, silence_columns, silence);
	if (manager)
		table_print(call, silence_columns, rows, "Nothing is silenced.");
	json_decref(rows);
	json_decref(manager);
	return manager ? 0 : -1;
}

/* Runs an action, with --port added to its parameters. Takes ownership of parameters. */
static json_t *act_on_port(struct call *call, const char *action, json_t *parameters)
{
	uint64_t port = 0;

	if (call_number(call, OPT_PORT, 1, HIGHEST_PORT, &port)) {
		json_decref(parameters);
		return NULL;
	}
	if (port)
		json_object_set_new(parameters, "Port", json_integer((json_int_t)port));
	return client_act(call, action, parameters);
}

/* The daemon resolves the devices, but takes a port only by its number. */
static int resolve_label(struct call *call, char id[sizeof("0002c90300a00020")])
{
	const char *label = call->options[OPT_PORT];
	struct named_port port;

	if (!label || !label[strspn(label, "+-0123456789")])
		return 0;
	if (resolve_port(call, call->words[0], &port))
		return -1;
	text_format(id, sizeof("0002c90300a00020"), "%016" PRIx64, port.guid);
	text_format(call->resolved_port, sizeof(call->resolved_port), "%u", port.number);
	call->options[OPT_PORT] = call->resolved_port;
	return 0;
}

int run_silence(struct call *call)
{
	if (!call->word_count && !call->options[OPT_PORT] && !call->options[OPT_ALARMS] &&
	    !call->options[OPT_COMMENT])
		return print_silences(call, NULL);
	if (call->word_count != 2)
		return call_misuse(call,
				   "silence takes DEVICES and a DURATION, as in: cn[01-16] 2h");

	msec_t duration;
	char id[sizeof("0002c90300a00020")] = "";
	char iso[32];
	char devices[CELL_SIZE];

	if (!duration_parse(call->words[1], &duration) || duration < SECONDS(1))
		return call_misuse(call, "\"%s\" is not a duration such as 30m, 2h or 1d12h",
				   call->words[1]);
	if (resolve_label(call, id))
		return -1;
	text_copy(devices, sizeof(devices), call->words[0]);
	text_format(iso, sizeof(iso), "PT%" PRId64 "S", duration / SECONDS(1));

	json_t *reply = act_on_port(call, "Silence",
				    json_pack("{s:s, s:s, s:s*, s:s*}", "Devices",
					      id[0] ? id : call->words[0], "Duration", iso,
					      "Alarms", call->options[OPT_ALARMS], "Comment",
					      call->options[OPT_COMMENT]));
	int rc = reply ? print_silences(call, text_at(reply, "Id")) : -1;

	if (json_is_false(json_object_get(reply, "@Ibmond.MatchesADevice")))
		fprintf(stderr,
			"ibmonctl: no device matches \"%s\" now; the silence waits for one\n",
			devices);
	json_decref(reply);
	return rc;
}

int run_unsilence(struct call *call)
{
	json_t *reply = client_act(call, "Unsilence", json_pack("{s:s}", "Id", call->words[0]));

	json_decref(reply);
	return reply ? 0 : -1;
}

static int act_on_device(struct call *call, const struct devices *devices, const char *action)
{
	const struct device *device = devices_only(call, devices);

	if (!device)
		return -1;
	if (!device->guid)
		return call_fail(call, "%s is a %s; name one of its chips or adapters",
				 device->name, device_kind_names[device->kind]);

	json_t *reply = act_on_port(
		call, action,
		json_pack("{s:o}", "Device", json_sprintf("%016" PRIx64, device->guid)));

	if (reply)
		printf("Done for %s, from the end of the next sweep.\n", device->name);
	json_decref(reply);
	return reply ? 0 : -1;
}

static int forget(struct call *call, const struct devices *devices)
{
	return act_on_device(call, devices, "Forget");
}

static int accept_as_normal(struct call *call, const struct devices *devices)
{
	return act_on_device(call, devices, "Accept");
}

int run_forget(struct call *call)
{
	return with_devices(call, forget);
}

int run_accept(struct call *call)
{
	return with_devices(call, accept_as_normal);
}

int run_replace(struct call *call)
{
	json_t *reply = client_act(
		call, "Replace",
		json_pack("{s:s, s:s}", "Device", call->words[0], "NewDevice", call->words[1]));

	if (reply)
		puts("Done, from the end of the next sweep.");
	json_decref(reply);
	return reply ? 0 : -1;
}
