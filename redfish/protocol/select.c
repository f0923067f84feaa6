/* A selection is a tree of objects with the shape of the payload. A leaf, true, stands for a whole
 * property. */
#include "redfish/protocol/select.h"

#include <stdbool.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define MOST_LEVELS 16
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_@#."

/* Modifies path. */
static bool add_path(json_t *tree, char *path)
{
	for (unsigned level = 0; level < MOST_LEVELS; level++) {
		const char *name = strsep(&path, "/");

		if (strcmp(name, "*") != 0 && (!name[0] || name[strspn(name, NAME_CHARACTERS)]))
			return false;
		/* Below a property that is selected whole, tree is no object and nothing is set. */
		if (!path || !json_object_get(tree, name))
			json_object_set_new(tree, name, path ? json_object() : json_true());
		if (!path)
			return true;
		tree = json_object_get(tree, name);
	}
	return false;
}

json_t *selection_parse(const char *text, struct error *error)
{
	json_t *tree = json_object();
	char *copy = xstrdup(text);
	bool is_valid = true;

	for (char *rest = copy; rest && is_valid;)
		is_valid = add_path(tree, text_trim(strsep(&rest, ",")));
	free(copy);
	if (is_valid)
		return tree;
	error_format(error,
		     "$select takes properties between commas, such as Name,Status/Health, with at "
		     "most %d levels in each.",
		     MOST_LEVELS);
	json_decref(tree);
	return NULL;
}

/* Without its nextLink, a page would look like the whole collection. */
static bool always_stays(const char *name)
{
	return !strncmp(name, "@odata.", strlen("@odata.")) ||
	       !strncmp(name, "Members@odata.", strlen("Members@odata."));
}

static json_t *select_members(const json_t *selection, json_t *object)
{
	json_t *kept = json_object();
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value) {
		const json_t *inner = json_object_get(selection, name);
		/* An annotation, such as Fans@odata.count, goes with its property. */
		bool is_wanted_note = !inner && json_member(selection, name, strcspn(name, "@"));

		if (is_wanted_note || always_stays(name))
			json_object_set(kept, name, value);
		else if (inner)
			json_object_set_new(kept, name, selection_apply(inner, value));
	}
	return kept;
}

json_t *selection_apply(const json_t *selection, json_t *payload)
{
	if (json_is_true(selection) || json_object_get(selection, "*"))
		return json_incref(payload);
	if (json_is_object(payload))
		return select_members(selection, payload);
	if (!json_is_array(payload))
		return json_incref(payload);

	json_t *kept = json_array();

	for (size_t i = 0; i < json_array_size(payload); i++)
		json_array_append_new(kept, selection_apply(selection, json_array_get(payload, i)));
	return kept;
}
