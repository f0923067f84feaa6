#include "redfish/protocol/parameters.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/objects/topology.h"
#include "redfish/protocol/reply.h"
#include "util/alloc.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define MOST_DIGITS 9

static const char *const kind_advice[] = {
	[PARAMETER_TEXT] = "takes a string",
	[PARAMETER_LIST] = "takes a string, or an array of one or more strings",
	[PARAMETER_PORT] = "takes a whole number from 1 to 254",
};

static int refuse_value(struct http_reply *reply, enum refusal refusal, const char *action,
			const struct parameter *parameter, const json_t *value)
{
	char *written = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
	const char *shown = json_is_string(value) ? json_string_value(value) : written;

	reply_explained(reply, refusal, REFUSAL_ARGUMENTS(shown, parameter->name, action), "%s %s.",
			parameter->name, kind_advice[parameter->kind]);
	free(written);
	return -1;
}

/* Joins an array of strings with commas. Returns NULL unless it has one or more strings and nothing
 * else. */
static json_t *join(const json_t *array)
{
	size_t size = 0;
	size_t index;
	json_t *item;

	json_array_foreach(array, index, item) {
		if (!json_is_string(item))
			return NULL;
		size += json_string_length(item) + 1;
	}
	if (!size)
		return NULL;

	char *text = xcalloc(size, 1);
	char *end = text;

	json_array_foreach(array, index, item) {
		if (index)
			*end++ = ',';
		end = stpcpy(end, json_string_value(item));
	}

	json_t *joined = json_string(text);

	free(text);
	return joined;
}

static int check_value(const char *action, const struct parameter *parameter, json_t *body,
		       struct http_reply *reply)
{
	json_t *value = json_object_get(body, parameter->name);
	json_t *joined = parameter->kind == PARAMETER_LIST ? join(value) : NULL;
	bool is_port = parameter->kind == PARAMETER_PORT;
	char most[sizeof("18446744073709551615")];

	if (!value || json_is_null(value))
		return !parameter->is_required
			       ? 0
			       : reply_explained(reply, REFUSE_MISSING,
						 REFUSAL_ARGUMENTS(action, parameter->name),
						 "%s needs %s.", action, parameter->name);
	if (joined) {
		json_object_set_new(body, parameter->name, joined);
		value = joined;
	}
	if (is_port ? !json_is_integer(value) : !json_is_string(value))
		return refuse_value(reply, REFUSE_TYPE, action, parameter, value);
	if (is_port && (json_integer_value(value) < 1 || json_integer_value(value) > MAX_PORTS))
		return refuse_value(reply, REFUSE_RANGE, action, parameter, value);
	if (is_port || json_string_length(value) < parameter->size)
		return 0;
	/* Refuse rather than truncate: a truncated host list would name other hosts. */
	text_format(most, sizeof(most), "%zu", parameter->size - 1);
	return reply_explained(reply, REFUSE_LENGTH,
			       REFUSAL_ARGUMENTS(json_string_value(value), most),
			       "%s takes at most %s bytes.", parameter->name, most);
}

static int check_body(const char *action, const struct parameter *table, json_t *body,
		      struct http_reply *reply)
{
	const char *name;
	json_t *value;

	if (!json_is_object(body))
		return reply_refusal(reply, REFUSE_BODY, NULL, NULL);
	/* Refuse unknown parameters. Ignoring a misspelt Port or Alarms would widen the action. */
	json_object_foreach(body, name, value) {
		const struct parameter *parameter = table;

		while (parameter->name && strcmp(parameter->name, name) != 0)
			parameter++;
		if (!parameter->name && name[0] != '@')
			return reply_explained(reply, REFUSE_UNKNOWN,
					       REFUSAL_ARGUMENTS(action, name),
					       "%s has no parameter \"%s\".", action, name);
	}
	for (const struct parameter *parameter = table; parameter->name; parameter++)
		if (check_value(action, parameter, body, reply))
			return -1;
	return 0;
}

json_t *parameters_read(const char *action, const struct parameter *table,
			const struct http_request *request, struct http_reply *reply)
{
	json_error_t error;
	json_t *body = json_loadb(request->body ? request->body : "", request->body_length,
				  JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);

	if (!body) {
		reply_explained(reply, REFUSE_JSON, REFUSAL_ARGUMENTS(NULL),
				"The body is not valid JSON: %s.", error.text);
		return NULL;
	}
	if (!check_body(action, table, body, reply))
		return body;
	json_decref(body);
	return NULL;
}

/* Adds "12H" or the like, if that comes next, and returns what follows. */
static const char *take_field(const char *text, char letter, msec_t unit, msec_t *sum)
{
	size_t whole = strspn(text, DIGITS);
	bool has_fraction =
		letter == 'S' && text[whole] == '.' && isdigit((uint8_t)text[whole + 1]);
	size_t length = has_fraction ? whole + 1 + strspn(text + whole + 1, DIGITS) : whole;

	if (!whole || whole > MOST_DIGITS || text[length] != letter)
		return text;
	*sum += unit * strtol(text, NULL, 10);
	for (size_t i = whole + 1; i < length; i++) {
		unit /= 10;
		*sum += unit * (text[i] - '0');
	}
	return text + length + 1;
}

bool parse_duration(const char *text, msec_t *duration)
{
	*duration = 0;
	if (*text != 'P')
		return false;
	text = take_field(text + 1, 'D', DAYS(1), duration);
	if (*text == 'T') {
		text = take_field(text + 1, 'H', HOURS(1), duration);
		text = take_field(text, 'M', MINUTES(1), duration);
		text = take_field(text, 'S', SECONDS(1), duration);
	}
	return !*text && text[-1] != 'P' && text[-1] != 'T';
}
