#include "model/snapshot/findings.h"

#include "model/snapshot/dump_text.h"
#include "model/snapshot/finding_checks.h"
#include "util/alloc.h"
#include "util/json.h"

/* A finding without its text. */
struct rank {
	size_t subject;
	enum health severity;
	double weight;
};

/* subject is an index into the topology's chips or ports. */
static bool examine(const struct finding_check *check, const struct census *census,
		    const struct topology *topology, size_t subject, struct finding *finding)
{
	finding->port = check->is_of_chips ? NULL : &topology->ports[subject];
	finding->chip = finding->port ? finding->port->chip : &topology->chips[subject];
	finding->severity = HEALTH_OK;
	finding->weight = 0;
	finding->text[0] = '\0';
	return check->examine(census, finding);
}

static int worst_first(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	if (a->severity != b->severity)
		return COMPARE(b->severity, a->severity);
	return a->weight != b->weight ? COMPARE(b->weight, a->weight)
				      : COMPARE(a->subject, b->subject);
}

static json_t *place_json(const struct chip *chip, const struct port *port)
{
	return json_pack("{ss ss so so}", "name", chip->name, "guid", chip->id, "chassis_guid",
			 json_sprintf(GUID_FORMAT, chip->module->chassis->guid), "port",
			 port ? json_integer(port->number) : json_null());
}

static json_t *finding_json(const struct finding *finding)
{
	const struct port *peer = finding->port ? finding->port->peer : NULL;
	json_t *object = place_json(finding->chip, finding->port);

	json_object_set_new(object, "peer", peer ? place_json(peer->chip, peer) : json_null());
	json_object_set_new(object, "severity",
			    json_string(finding->severity == HEALTH_OK
						? "Notice"
						: health_names[finding->severity]));
	json_object_set_new(object, "text", json_string(finding->text));
	return object;
}

static json_t *check_json(const struct finding_check *check, const struct census *census,
			  const struct topology *topology, size_t limit)
{
	size_t subjects = check->is_of_chips ? topology->chip_count : topology->port_count;
	size_t examined = 0, count = 0;
	struct rank *ranks = NULL;
	struct finding finding;
	json_t *listed = json_array();

	for (size_t i = 0; i < subjects; i++) {
		if (!examine(check, census, topology, i, &finding))
			continue;
		examined++;
		if (finding.text[0])
			*ARRAY_APPEND(ranks, count) =
				(struct rank){ i, finding.severity, finding.weight };
	}
	array_sort(ranks, count, sizeof(*ranks), worst_first);
	for (size_t i = 0; i < count && i < limit; i++) {
		examine(check, census, topology, ranks[i].subject, &finding);
		json_array_append_new(listed, finding_json(&finding));
	}
	free(ranks);
	return json_pack("{ss ss ss so so so}", "check", check->name, "title", check->title,
			 "advice", check->advice, "examined", json_count(examined), "count",
			 examined ? json_count(count) : json_null(), "worst", listed);
}

json_t *findings_json(const struct reader *reader, const struct view *view, size_t limit)
{
	json_t *checks = json_array();
	struct census census;
	char origin[DUMP_TEXT_SIZE];

	census_take(&census, reader, view);
	for (const struct finding_check *check = finding_checks; check->name; check++)
		json_array_append_new(checks, check_json(check, &census, view->topology, limit));
	census_free(&census);
	return json_pack("{ss so so so}", "fabric", view->name, "origin",
			 json_text(dump_describe(&view->dump, origin)), "alarm_count",
			 json_count(view->alarm_count), "checks", checks);
}
