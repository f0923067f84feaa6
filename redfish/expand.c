#include "redfish/expand.h"

#include <string.h>

#include "http/limits.h"

#define QUICK_MEMBERS 32

struct walk {
	const struct target *origin;
	struct expansion expansion;
	size_t count;      /* of the resources put in so far */
	size_t weight;     /* of those */
	bool is_discarded; /* the request's allowance has run out */
};

static bool is_too_large(const struct walk *walk)
{
	return walk->count > MAX_EXPANDED || walk->weight > MEBIBYTES(MAX_EXPANDED_MEBIBYTES);
}

json_t *resource_build(const struct route *route, const struct target *target)
{
	if (route->list) {
		struct page page = page_fill(target, route->list, WHOLE_WINDOW, NULL);

		return collection_of(target, &page, "");
	}

	json_t *resource = route->build(target);

	if (resource && route->concerns)
		put_conditions(resource, target, route->concerns);
	return resource;
}

/* NULL for anything but a bare link. */
static const char *link_uri(const json_t *value)
{
	return json_object_size(value) == 1 ? json_string_value(json_object_get(value, "@odata.id"))
					    : NULL;
}

/* Builds with the client's own request, so that expansion shows no more than a GET would. */
static json_t *follow(const struct target *origin, const char *uri)
{
	struct target target = { .request = origin->request,
				 .service = origin->service,
				 .reader = origin->reader };
	const struct route *route = route_find(uri, &target);

	if (!route || !(route->build || route->list) || !target_may_build(origin, 1) ||
	    (route->may_block && !target_may_block(origin)))
		return NULL;
	return resource_build(route, &target);
}

json_t *resource_of_member(const struct target *origin, json_t *member)
{
	const char *uri = link_uri(member);

	return uri ? follow(origin, uri) : json_incref(member);
}

bool expansion_parse(const char *text, struct expansion *expansion)
{
	static const char option[] = "($levels=";

	*expansion = (struct expansion){ .levels = 1,
					 .in_links = text[0] == '*' || text[0] == '~',
					 .elsewhere = text[0] == '*' || text[0] == '.' };
	if (!expansion->in_links && !expansion->elsewhere)
		return false;
	if (!*++text)
		return true;
	if (strncmp(text, option, strlen(option)) != 0)
		return false;
	text += strlen(option);
	expansion->levels = text[0] - '0';
	return text[0] >= '1' && text[0] <= '0' + MAX_EXPAND_LEVELS && !strcmp(text + 1, ")");
}

static void replace_link(struct walk *walk, json_t *link, const char *uri)
{
	json_t *resource = follow(walk->origin, uri);
	size_t weight = value_weight(resource);

	walk->weight += weight;
	/* page_add() has reported the members of a collection. */
	if (!is_too_large(walk))
		walk->is_discarded = !target_may_keep(
			walk->origin, json_object_get(resource, "Members") ? 0 : weight);
	if (resource)
		json_object_update_new(link, resource);
}

static void visit(struct walk *walk, json_t *value, unsigned levels, bool in_links);

static void visit_properties(struct walk *walk, json_t *object, unsigned levels, bool in_links)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		visit(walk, value, levels, in_links || !strcmp(name, "Links"));
}

/* Recurses even when no level is left, since a log's inline entries count towards the limit. */
static void visit(struct walk *walk, json_t *value, unsigned levels, bool in_links)
{
	const char *uri = link_uri(value);
	bool wanted = in_links ? walk->expansion.in_links : walk->expansion.elsewhere;

	if (walk->is_discarded || is_too_large(walk))
		return;
	if (uri && wanted && levels)
		replace_link(walk, value, uri);
	for (size_t i = 0; i < json_array_size(value); i++)
		visit(walk, json_array_get(value, i), levels, in_links);

	bool is_resource =
		json_object_get(value, "@odata.id") && json_object_get(value, "@odata.type");

	walk->count += is_resource;
	visit_properties(walk, value, is_resource && levels ? levels - 1 : levels,
			 in_links && !is_resource);
}

bool expand_resource(const struct target *origin, json_t *resource, struct expansion expansion)
{
	struct walk walk = { .origin = origin, .expansion = expansion };

	visit_properties(&walk, resource, expansion.levels, false);
	return !is_too_large(&walk);
}

bool expand_members(const struct target *origin, json_t *members, struct expansion expansion)
{
	struct walk walk = { .origin = origin, .expansion = expansion };

	/* Go to a worker at once, rather than after building what would be discarded. */
	if (json_array_size(members) > QUICK_MEMBERS && !target_may_block(origin))
		return true;
	for (size_t i = 0; i < json_array_size(members); i++) {
		if (walk.weight < MEBIBYTES(FULL_PAGE_MEBIBYTES)) {
			visit(&walk, json_array_get(members, i), expansion.levels, false);
			if (!is_too_large(&walk))
				continue;
		}
		while (json_array_size(members) > i)
			json_array_remove(members, json_array_size(members) - 1);
		return i > 0;
	}
	return true;
}
