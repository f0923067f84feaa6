#include "redfish/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "redfish/resources/device.h"
#include "redfish/expand.h"
#include "redfish/protocol/filter.h"
#include "redfish/protocol/reply.h"
#include "redfish/protocol/select.h"
#include "util/buffer.h"
#include "util/text.h"

#define SCHEMA_HOME "http://redfish.dmtf.org/schemas/v1/"

enum option {
	OPTION_SKIP,
	OPTION_TOP,
	OPTION_FILTER,
	OPTION_EXPAND,
	OPTION_SELECT,
	OPTION_ONLY,
	OPTION_COUNT
};

static const char *const option_names[OPTION_COUNT] = {
	[OPTION_SKIP] = "$skip",     [OPTION_TOP] = "$top",       [OPTION_FILTER] = "$filter",
	[OPTION_EXPAND] = "$expand", [OPTION_SELECT] = "$select", [OPTION_ONLY] = "only",
};

#define ALL_OPTIONS ((1U << OPTION_COUNT) - 1)
#define WINDOW_OPTIONS (1U << OPTION_SKIP | 1U << OPTION_TOP)
#define RESOURCE_OPTIONS (1U << OPTION_EXPAND | 1U << OPTION_SELECT)

struct query {
	const char *values[OPTION_COUNT]; /* NULL for those not given */
	unsigned given;
	struct window window;
	struct expansion expansion;
	struct filter *filter;
	json_t *selection;
};

static int refuse_value(const struct query *query, enum option option, const char *advice,
			struct http_reply *reply)
{
	return reply_explained(reply, REFUSE_QUERY_VALUE,
			       REFUSAL_ARGUMENTS(query->values[option], option_names[option]), "%s",
			       advice);
}

static int collect_options(const struct http_request *request, unsigned allowed,
			   struct query *query, struct http_reply *reply)
{
	for (size_t i = 0; i < request->query_count; i++) {
		const char *name = request->query[i].name;
		enum option option = 0;

		while (option < OPTION_COUNT && strcmp(name, option_names[option]) != 0)
			option++;
		/* Refuse unknown $ options: ignoring $orderby would look like an answer to it.
		 * Other names may be ignored. */
		if (option == OPTION_COUNT && name[0] != '$')
			continue;
		if (option == OPTION_COUNT)
			return reply_explained(reply, REFUSE_PARAMETER, REFUSAL_ARGUMENTS(name),
					       "The query options are $expand, $filter, $select, "
					       "$skip, $top and only.");
		if (!(allowed & 1U << option))
			return reply_explained(reply, REFUSE_QUERY_HERE, REFUSAL_ARGUMENTS(NULL),
					       "%s applies only to reading a %s.", name,
					       RESOURCE_OPTIONS & 1U << option ? "resource"
									       : "collection");
		if (query->values[option])
			return refuse_value(query, option, "An option may be given only once.",
					    reply);
		query->values[option] = request->query[i].value ? request->query[i].value : "";
		query->given |= 1U << option;
	}
	return 0;
}

static int parse_number(const struct query *query, enum option option, uint64_t *number,
			struct http_reply *reply)
{
	if (!query->values[option] || text_to_u64(query->values[option], 10, number))
		return 0;
	return refuse_value(query, option, "$skip and $top take a whole number, 0 or more.", reply);
}

/* The caller frees query->filter and query->selection, if it allows those options. */
static int parse(const struct http_request *request, unsigned allowed, struct query *query,
		 struct http_reply *reply)
{
	const char *const *values = query->values;
	struct error error;

	*query = (struct query){ .window = WHOLE_WINDOW };
	if (collect_options(request, allowed, query, reply) ||
	    parse_number(query, OPTION_SKIP, &query->window.skip, reply) ||
	    parse_number(query, OPTION_TOP, &query->window.top, reply))
		return -1;
	if (values[OPTION_ONLY] && (values[OPTION_ONLY][0] || query->given != 1U << OPTION_ONLY))
		return refuse_value(query, OPTION_ONLY,
				    "only takes no value, and no other option beside it.", reply);
	if (values[OPTION_EXPAND] && !expansion_parse(values[OPTION_EXPAND], &query->expansion)) {
		error_format(&error,
			     "$expand takes . or ~ or *, and may end in ($levels=N), 1 to %d.",
			     MAX_EXPAND_LEVELS);
		return refuse_value(query, OPTION_EXPAND, error.text, reply);
	}
	/* $expand needs a login: the root is public, but the resources that it links to are not. */
	if (values[OPTION_EXPAND] && request->role == ROLE_NONE)
		return reply_refusal(reply, REFUSE_LOGIN, NULL, NULL);
	if (values[OPTION_SELECT] &&
	    !(query->selection = selection_parse(values[OPTION_SELECT], &error)))
		return refuse_value(query, OPTION_SELECT, error.text, reply);
	if (!values[OPTION_FILTER])
		return 0;
	query->filter = filter_parse(values[OPTION_FILTER], &error);
	return query->filter ? 0 : refuse_value(query, OPTION_FILTER, error.text, reply);
}

int request_read_query(const struct http_request *request, bool is_collection,
		       struct window *window, struct http_reply *reply)
{
	struct query query;
	int result = parse(request, is_collection ? WINDOW_OPTIONS : 0, &query, reply);

	*window = query.window;
	return result;
}

json_t *query_features(void)
{
	return json_pack("{s:{s:b, s:b, s:b, s:b, s:i}, s:b, s:b, s:b, s:b, s:b}", "ExpandQuery",
			 "ExpandAll", true, "Links", true, "NoLinks", true, "Levels", true,
			 "MaxLevels", MAX_EXPAND_LEVELS, "FilterQuery", true, "OnlyMemberQuery",
			 true, "TopSkipQuery", true, "SelectQuery", true, "ExcerptQuery", false);
}

static void write_option(FILE *out, const struct query *query, enum option option)
{
	static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
				    "0123456789-._~*$()'/,";
	const char *value = query->values[option];

	if (!value)
		return;
	fprintf(out, "&%s=", option_names[option]);
	for (; *value; value++) {
		if (strchr(plain, *value))
			fputc(*value, out);
		else
			fprintf(out, "%%%02X", (unsigned char)*value);
	}
}

/* The options that the next page's link must repeat, besides $skip and $top. The caller frees
 * them. */
static char *lasting_options(const struct query *query)
{
	struct buffer buffer;
	FILE *out = buffer_open(&buffer);

	write_option(out, query, OPTION_FILTER);
	write_option(out, query, OPTION_EXPAND);
	write_option(out, query, OPTION_SELECT);
	return buffer_close(&buffer);
}

static bool passes_filter(const void *filter, const struct target *target, json_t *member)
{
	json_t *resource = resource_of_member(target, member);
	bool passes = resource && filter_matches(filter, resource);

	json_decref(resource);
	return passes;
}

/* Rejects by host name before a member is built, since a scheduler asks about thousands of hosts at
 * once. */
static bool filter_allows_host_of(const void *filter, const struct chip *adapter)
{
	size_t length = device_host_name_length(adapter);

	return !length || filter_allows(filter, "Oem/Ibmond/HostName", adapter->name, length);
}

/* Refuses an expansion that is too large. */
static int refuse_size(struct http_reply *reply)
{
	static const char id[] = "Base.1.22.InsufficientStorage";
	json_t *advice =
		json_sprintf("That expands to more than %d resources or %d MiB. Ask for fewer "
			     "levels, or expand a collection, which comes in pages.",
			     MAX_EXPANDED, MAX_EXPANDED_MEBIBYTES);

	reply_json(reply, 507,
		   json_pack("{s:{s:s, s:o, s:[{s:s, s:s, s:[], s:s}]}}", "error", "code", id,
			     "message", advice, "@Message.ExtendedInfo", "@odata.type",
			     "#Message.v1_3_0.Message", "MessageId", id, "MessageArgs",
			     "MessageSeverity", "Critical"));
	return -1;
}

/* Replies with whole, selected and expanded. job has the page, if whole is a collection. */
static int send_body(const struct route *route, const struct expand_job *job, json_t *whole,
		     struct http_reply *reply)
{
	json_t *body = job->selection ? selection_apply(job->selection, whole) : json_incref(whole);
	/* With "only", the body is not of the route's type. */
	const char *type = json_string_value(json_object_get(body, "@odata.type"));
	struct json_writer writer = { 0 };
	int result = 0;

	if (!job->expansion.levels)
		writer_value(&writer, body);
	else if (!expand_write(job, body, &writer))
		result = refuse_size(reply);
	/* If the allowance has run out, the text lacks parts. */
	if (!target_may_build(job->origin, 0))
		result = -1;
	if (!result && route->type && type)
		http_reply_header(reply, "Link", "<" SCHEMA_HOME "%.*s.json>; rel=describedby",
				  (int)(strrchr(type, '.') - type - 1), type + 1);
	if (!result)
		reply_written(reply, 200, &writer);
	free(writer.text.start);
	json_decref(body);
	json_decref(whole);
	return result;
}

static int read_collection(const struct route *route, const struct target *target,
			   const struct query *query, struct http_reply *reply)
{
	struct sieve sieve = { passes_filter, filter_allows_host_of, query->filter };
	struct page page =
		page_fill(target, route->list, query->window, query->filter ? &sieve : NULL);
	char *options = lasting_options(query);
	struct expand_job job = { target, query->expansion, query->selection, &page, options };
	json_t *body = NULL;

	/* No other option comes with "only". */
	if (query->values[OPTION_ONLY] && page.count == 1)
		body = resource_of_member(target, json_array_get(page.members, 0));
	if (body)
		json_decref(page.members);
	else
		body = collection_of(target, &page, options);

	int result = send_body(route, &job, body, reply);

	free(options);
	return result;
}

static int read_single(const struct route *route, const struct target *target,
		       const struct query *query, struct http_reply *reply)
{
	struct expand_job job = { target, query->expansion, .selection = query->selection };
	json_t *body = route->ask ? route->ask(target, reply) : resource_build(route, target);

	if (body)
		return send_body(route, &job, body, reply);
	return route->ask ? -1 : reply_refusal(reply, REFUSE_URI, target->request->path, NULL);
}

int query_read(const struct route *route, const struct target *target, struct http_reply *reply)
{
	unsigned allowed = route->list ? ALL_OPTIONS : route->type ? RESOURCE_OPTIONS : 0;
	struct query query;
	int result = parse(target->request, allowed, &query, reply);

	if (!result)
		result =
			(route->list ? read_collection : read_single)(route, target, &query, reply);
	json_decref(query.selection);
	filter_free(query.filter);
	return result;
}
