#include "redfish/documents/names.h"

#include <stdlib.h>
#include <string.h>

#include "model/snapshot/resolver.h"
#include "redfish/resources/question.h"
#include "util/alloc.h"

#define MATCH_BYTES 700 /* as JSON values and as text */
#define LONGEST_WORD 4096

static json_t *match_object(const struct reader *reader, const struct match *match)
{
	const struct chip *chip = match->chip;
	struct chassis_ref ref = chassis_ref_of_chassis(reader, match->chassis);
	char id[CHASSIS_REF_ID_SIZE];
	char title[PORT_NAME_SIZE];

	ref.board = match->board;
	if (chip && chip->source == HOST_SOURCE)
		ref.card = chip;

	bool is_inner_chip = chip && match->chassis->kind == CHASSIS_MODULAR;
	json_t *object =
		json_pack("{s:s, s:s}", "Name", is_inner_chip ? chip->name : chassis_ref_name(&ref),
			  "ChassisId", chassis_ref_id(&ref, id));

	put(object, "NodeGUID", chip ? value_guid(chip->identity.guid) : json_null());
	if (match->port) {
		put(object, "PortNumber", json_integer(match->port->number));
		put(object, "PortName", json_string(reader_port_title(reader, match->port, title)));
	}
	return object;
}

/* A board's Id is Redfish's own name for it. */
static void add_by_chassis_id(const struct reader *reader, const char *word,
			      struct matches *matches)
{
	struct chassis_ref ref = chassis_ref_find(reader, word);

	if (ref.board)
		*ARRAY_APPEND(matches->items, matches->count) =
			(struct match){ ref.chassis, .board = ref.board };
}

json_t *ask_resolve(const struct target *target, struct http_reply *reply)
{
	const struct question question = { .target = target, .reply = reply };
	const char *word = question_text(&question, "Name");
	const char *port = question_text(&question, "Port");

	if (!word || strlen(word) > LONGEST_WORD) {
		question_refuse(&question, "Name", "Name takes a word of at most %d characters.",
				LONGEST_WORD);
		return NULL;
	}

	struct matches matches = resolve(target->reader, word, true);
	json_t *list = json_array();

	if (!matches.count)
		add_by_chassis_id(target->reader, word, &matches);

	size_t device_count = matches.count;

	if (port)
		resolve_ports(target->reader, &matches, port);
	for (size_t i = 0; i < matches.count && target_may_keep(target, MATCH_BYTES); i++)
		json_array_append_new(list, match_object(target->reader, &matches.items[i]));

	json_t *document = json_pack("{s:o, s:b, s:o}", "DeviceCount", json_count(device_count),
				     "OneHost", matches_are_one_host(&matches), "Matches", list);

	free(matches.items);
	return document;
}
