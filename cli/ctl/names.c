#include "cli/ctl/names.h"

#include <stdlib.h>
#include <string.h>

#include "cli/ctl/client.h"
#include "cli/ctl/value.h"
#include "util/text.h"

static bool is_label(const char *port)
{
	return port && port[strspn(port, "0123456789")] && !strchr("+-", port[0]);
}

static json_t *ask(struct call *call, const char *word, const char *port)
{
	char *name = client_escape(word);
	char *label = client_escape(port ? port : "");
	json_t *answer = client_get(call, MANAGER "/Oem/Ibmond/Resolve?Name=%s%s%s", name,
				    port ? "&Port=" : "", label);

	free(label);
	free(name);
	if (!answer || value_at(answer, "Matches/0"))
		return answer;
	if (integer_at(answer, "DeviceCount"))
		error_format(&call->error, "%s has no port \"%s\"", word, port);
	else
		error_format(&call->error, "no device has the name, GUID or LID \"%s\"", word);
	json_decref(answer);
	return NULL;
}

json_t *resolve_word(struct call *call, const char *word)
{
	const char *port = call->options[OPT_PORT];

	return ask(call, word, is_label(port) ? port : NULL);
}

void take_port_of(struct call *call, const json_t *answer)
{
	if (value_at(answer, "Matches/1") || !value_at(answer, "Matches/0/PortNumber") ||
	    (call->options[OPT_PORT] && !is_label(call->options[OPT_PORT])))
		return;
	text_format(call->resolved_port, sizeof(call->resolved_port), "%d",
		    (int)integer_at(answer, "Matches/0/PortNumber"));
	call->options[OPT_PORT] = call->resolved_port;
}

static int refuse_choice(struct call *call, const char *word, const json_t *matches)
{
	char choices[300] = "";
	json_t *match;
	size_t i;

	json_array_foreach(matches, i, match)
		text_format(choices, sizeof(choices), "%s%s%s %s", choices, i ? ", " : "",
			    text_at(match, "Name"), text_at(match, "PortName"));
	return call_fail(call, "\"%s\" is %zu ports; name one of: %s", word,
			 json_array_size(matches), choices);
}

int resolve_port(struct call *call, const char *word, struct named_port *port)
{
	json_t *answer = ask(call, word, call->options[OPT_PORT]);

	/* Most adapters have one port. */
	if (answer && !value_at(answer, "Matches/0/PortNumber") &&
	    json_is_true(value_at(answer, "OneHost"))) {
		json_decref(answer);
		answer = ask(call, word, "1");
	}

	int rc = answer ? 0 : -1;

	*port = (struct named_port){ guid_at(answer, "Matches/0/NodeGUID"),
				     integer_at(answer, "Matches/0/PortNumber") };
	if (!rc && !port->number)
		rc = call_misuse(call, "name a port of %s with --port", word);
	else if (!rc && value_at(answer, "Matches/1"))
		rc = refuse_choice(call, word, value_at(answer, "Matches"));
	json_decref(answer);
	return rc;
}
