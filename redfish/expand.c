#include "redfish/expand.h"

#include <string.h>

#include "http/limits.h"
#include "redfish/protocol/select.h"

#define QUICK_MEMBERS 32
#define NEXT_LINK "Members@odata.nextLink"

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
				 .reader = origin->reader,
				 .is_followed = true };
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

struct walk {
	const struct expand_job *job;
	struct json_writer *writer;
	size_t count;    /* of the resources written so far */
	size_t reserved; /* bytes of the text that the request's allowance knows of */
};

/* What applies to a value, by where in the reply it is. */
struct place {
	unsigned levels;
	bool in_links;
	const json_t *selection; /* NULL for all */
};

static bool is_too_large(const struct walk *walk)
{
	return walk->count > MAX_EXPANDED ||
	       walk->writer->text.length > MEBIBYTES(MAX_EXPANDED_MEBIBYTES);
}

static bool may_go_on(struct walk *walk)
{
	size_t length = walk->writer->text.length;
	size_t more = length > walk->reserved ? length - walk->reserved : 0;

	walk->reserved += more;
	return !is_too_large(walk) && target_may_keep(walk->job->origin, more);
}

static struct place place_of_property(struct place object, const char *name)
{
	object.in_links |= !strcmp(name, "Links");
	object.selection = json_object_get(object.selection, "*")
				   ? NULL
				   : json_object_get(object.selection, name);
	return object;
}

static void write_value(struct walk *walk, json_t *value, struct place place);

static void write_as_it_is(struct walk *walk, json_t *value, struct place place)
{
	struct json_writer *writer = walk->writer;
	const char *name;
	json_t *member;

	if (json_is_array(value)) {
		writer_open(writer, '[');
		for (size_t i = 0; i < json_array_size(value) && may_go_on(walk); i++) {
			writer_next(writer, NULL);
			write_value(walk, json_array_get(value, i), place);
		}
		writer_close(writer, ']');
	} else if (json_is_object(value)) {
		/* A log's inline entries count towards the limit too. */
		if (json_object_get(value, "@odata.id") && json_object_get(value, "@odata.type")) {
			walk->count++;
			place.levels -= !!place.levels;
			place.in_links = false;
		}
		writer_open(writer, '{');
		json_object_foreach(value, name, member) {
			writer_next(writer, name);
			write_value(walk, member, place_of_property(place, name));
		}
		writer_close(writer, '}');
	} else {
		writer_value(writer, value);
	}
}

static void write_value(struct walk *walk, json_t *value, struct place place)
{
	const struct expansion *expansion = &walk->job->expansion;
	bool is_wanted =
		place.levels && (place.in_links ? expansion->in_links : expansion->elsewhere);
	const char *uri = is_wanted ? link_uri(value) : NULL;
	json_t *resource = uri && may_go_on(walk) ? follow(walk->job->origin, uri) : NULL;

	if (resource && place.selection) {
		json_t *whole = resource;

		resource = selection_apply(place.selection, whole);
		json_decref(whole);
	}
	/* A document that is no resource has no @odata.id of its own, and keeps the link's. */
	if (resource && !json_object_get(resource, "@odata.id"))
		put(resource, "@odata.id", json_string(uri));
	write_as_it_is(walk, resource ? resource : value, place);
	json_decref(resource);
}

/* Writes as many members as fit, and drops the others from the page. False if not even one fits. */
static bool write_page(struct walk *walk, json_t *members, struct place place)
{
	struct json_writer *writer = walk->writer;
	json_t *listed = walk->job->page->members;
	size_t taken = 0;

	/* Go to a worker at once, rather than after building what would be discarded. */
	if (json_array_size(members) > QUICK_MEMBERS)
		target_may_block(walk->job->origin);
	writer_open(writer, '[');
	while (taken < json_array_size(members) && may_go_on(walk) &&
	       writer->text.length < MEBIBYTES(FULL_PAGE_MEBIBYTES)) {
		size_t length = writer->text.length, count = walk->count;

		writer_next(writer, NULL);
		write_value(walk, json_array_get(members, taken), place);
		if (is_too_large(walk) && !taken)
			return false;
		if (is_too_large(walk)) {
			writer->text.length = length;
			walk->count = count;
			break;
		}
		taken++;
	}
	writer_close(writer, ']');
	while (json_array_size(listed) > taken)
		json_array_remove(listed, json_array_size(listed) - 1);
	return true;
}

bool expand_write(const struct expand_job *job, json_t *body, struct json_writer *writer)
{
	struct walk walk = { .job = job, .writer = writer };
	const struct place root = { .levels = job->expansion.levels, .selection = job->selection };
	const char *name;
	json_t *member;

	writer_open(writer, '{');
	json_object_foreach(body, name, member) {
		if (job->page && !strcmp(name, NEXT_LINK))
			continue;
		writer_next(writer, name);
		if (!job->page || strcmp(name, "Members") != 0)
			write_value(&walk, member, place_of_property(root, name));
		else if (!write_page(&walk, member, place_of_property(root, name)))
			return false;
	}

	json_t *next = job->page ? page_next_link(job->page, job->options) : NULL;

	if (next) {
		writer_next(writer, NEXT_LINK);
		writer_value(writer, next);
		json_decref(next);
	}
	writer_close(writer, '}');
	return !is_too_large(&walk);
}
