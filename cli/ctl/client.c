#include "cli/ctl/client.h"

#include <ctype.h>
#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/ctl/password.h"
#include "cli/ctl/settings.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/clock.h"
#include "util/text.h"
#include "util/url.h"

#define DEFAULT_SOCKET "/run/ibmond/redfish.sock"
#define DEFAULT_PORT 8443
#define DEFAULT_TIMEOUT 30
#define DUMP_HEADER "Ibmond-Dump: "
#define LARGEST_REPLY (256 << 20)

struct client {
	CURL *curl;
	char *host; /* NULL with a socket */
	char *where;
	char problem[CURL_ERROR_SIZE];
	struct buffer body;
	bool is_naming_dumps, has_named_dumps;
	uint64_t timeout;     /* seconds */
	uint64_t retry_after; /* seconds, from the last reply; 0 if it did not say */
	/* Called whenever more of a stream's body arrives. Returns false to end the stream. */
	bool (*drain)(struct client *client);
	void *context;
};

void client_free(struct client *client)
{
	if (!client)
		return;
	curl_easy_cleanup(client->curl);
	curl_global_cleanup();
	free(client->host);
	free(client->where);
	free(client);
}

char *client_host(const struct call *call)
{
	return call->client->host ? xstrdup(call->client->host) : NULL;
}

static int aim_at_socket(struct call *call, struct client *client)
{
	const char *path = call->options[OPT_SOCKET];
	json_t *settings = path ? NULL : settings_read_if_any(call);

	if (!path && !settings)
		return -1;
	if (!path)
		path = json_string_value(value_at(settings, "redfish/socket"));
	client->where = xstrdup(path ? path : DEFAULT_SOCKET);
	json_decref(settings);
	curl_easy_setopt(client->curl, CURLOPT_UNIX_SOCKET_PATH, client->where);
	return 0;
}

static int parse_url(struct call *call, struct client *client)
{
	const char *text = call->options[OPT_URL];
	struct url url;

	if (strchr(text, '@'))
		return call_misuse(call, "a login cannot go in the URL, where others can see it; "
					 "use --user and --password-file");
	if (!url_parse(text, &url) || (url.scheme[0] && strcmp(url.scheme, "https") != 0))
		return call_misuse(call, "\"%s\" is not a URL such as https://HOST:8443", text);
	client->host = xstrdup(url.host);
	client->where =
		xasprintf("https://%s:%d", url.host, url.port < 0 ? DEFAULT_PORT : url.port);
	return 0;
}

static int aim_at_url(struct call *call, struct client *client)
{
	const char *file = call->options[OPT_PASSWORD_FILE];
	const char *authority = call->options[OPT_CACERT];

	if (parse_url(call, client))
		return -1;
	if (!call->options[OPT_USER])
		return call_misuse(call, "--url needs --user");
	if (!file && !isatty(STDIN_FILENO))
		return call_misuse(call, "--url needs --password-file, or a terminal to ask on");
	if (authority && access(authority, R_OK))
		return call_fail(call, "cannot read %s: %s", authority, strerror(errno));

	char *password = file ? password_from_file(file, &call->error)
			      : password_ask("Password: ", &call->error);

	if (!password)
		return -1;
	curl_easy_setopt(client->curl, CURLOPT_USERNAME, call->options[OPT_USER]);
	curl_easy_setopt(client->curl, CURLOPT_PASSWORD, password);
	password_free(password);
	curl_easy_setopt(client->curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	if (authority) {
		curl_easy_setopt(client->curl, CURLOPT_CAINFO, authority);
		curl_easy_setopt(client->curl, CURLOPT_CAPATH, NULL);
	}
	return 0;
}

static long reply_status(const struct client *client)
{
	long status = 0;

	curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

static size_t receive(char *bytes, size_t size UNUSED, size_t count, void *context)
{
	struct client *client = context;

	fwrite(bytes, 1, count, client->body.stream);
	if (ftell(client->body.stream) > LARGEST_REPLY ||
	    (client->drain && reply_status(client) == 200 && !client->drain(client)))
		return 0;
	return count;
}

static void take_retry_after(struct client *client, const char *header, size_t length)
{
	static const char name[] = "Retry-After:";
	char *line = xasprintf("%.*s", (int)length, header);

	if (!strncasecmp(line, name, strlen(name)) &&
	    !text_to_u64(text_trim(line + strlen(name)), 10, &client->retry_after))
		client->retry_after = 0;
	free(line);
}

/* Says once, on standard error, which subnets are read from dumps. Every reply names them. */
static size_t receive_header(char *bytes, size_t size UNUSED, size_t count, void *context)
{
	struct client *client = context;
	size_t name = strlen(DUMP_HEADER);
	char text[256];

	take_retry_after(client, bytes, count);
	if (count < name + strlen("\r\n")) {
		client->has_named_dumps |= client->is_naming_dumps && bytes[0] == '\r';
	} else if (!client->has_named_dumps && !strncasecmp(bytes, DUMP_HEADER, name)) {
		text_clean(text, sizeof(text), bytes + name, count - name - strlen("\r\n"));
		fprintf(stderr, "ibmonctl: %s\n", text);
		client->is_naming_dumps = true;
	}
	return count;
}

static struct client *client_of(struct call *call)
{
	uint64_t timeout = DEFAULT_TIMEOUT;

	if (call->client || call_number(call, OPT_TIMEOUT, 1, 3600, &timeout))
		return call->client;

	struct client *client = xcalloc(1, sizeof(*client));

	if (curl_global_init(CURL_GLOBAL_DEFAULT) || !(client->curl = curl_easy_init()))
		error_format(&call->error, "libcurl does not start");
	else if (!(call->options[OPT_URL] ? aim_at_url : aim_at_socket)(call, client))
		call->client = client;
	if (!call->client) {
		client_free(client);
		return NULL;
	}
	client->timeout = timeout;
	curl_easy_setopt(client->curl, CURLOPT_PROXY, "");
	curl_easy_setopt(client->curl, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(client->curl, CURLOPT_CONNECTTIMEOUT, (long)timeout);
	curl_easy_setopt(client->curl, CURLOPT_ERRORBUFFER, client->problem);
	curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, client);
	curl_easy_setopt(client->curl, CURLOPT_HEADERFUNCTION, receive_header);
	curl_easy_setopt(client->curl, CURLOPT_HEADERDATA, client);
	return client;
}

static void explain_transfer(struct call *call, CURLcode code)
{
	const struct client *client = call->client;
	const char *cause = client->problem[0] ? client->problem : curl_easy_strerror(code);
	const char *advice = "";
	long number = 0;

	curl_easy_getinfo(client->curl, CURLINFO_OS_ERRNO, &number);
	if (code == CURLE_COULDNT_CONNECT) {
		cause = number ? strerror((int)number) : cause;
		advice = client->host ? ". Is it running, and listening on that address?"
				      : ". Is it running, with this socket under [redfish]?";
	} else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT ||
		   code == CURLE_SSL_CACERT_BADFILE) {
		/* The first two codes are equal from libcurl 7.62 on. The third means that no CA is
		 * installed. */
		advice = ". Give --cacert a copy of its redfish.crt, and use a name that it holds.";
	}
	error_format(&call->error, "no answer from ibmond at %s: %s%s", client->where, cause,
		     advice);
}

static void explain_refusal(struct call *call, long status, const json_t *reply)
{
	const char *message = text_at(reply, "error/message");

	if (status == 401 && call->client->host)
		error_format(&call->error, "%s does not take this password for %s",
			     call->client->where, call->options[OPT_USER]);
	else if (status == 401)
		error_format(&call->error,
			     "%s is for root and members of the group ibmond or ibmond-read",
			     call->client->where);
	else if (message[0] && call->client->retry_after)
		error_format(&call->error, "ibmond is busy. %s", message);
	else if (message[0])
		error_format(&call->error, "%s", message);
	else
		error_format(&call->error, "%s answers with status %ld, and not as ibmond would",
			     call->client->where, status);
}

/* Fills client->body. A busy daemon has not acted on the request, so it is asked again when it
 * says, as long as that is within the timeout. A stream has no timeout, and is asked for once. */
static CURLcode perform(struct client *client)
{
	msec_t end = clock_now() + SECONDS(client->timeout);

	for (msec_t left = SECONDS(client->timeout);;) {
		client->retry_after = 0;
		curl_easy_setopt(client->curl, CURLOPT_TIMEOUT_MS, client->drain ? 0 : (long)left);
		buffer_open(&client->body);

		CURLcode code = curl_easy_perform(client->curl);
		long status = reply_status(client);

		if (code || client->drain || (status != 503 && status != 429) ||
		    !client->retry_after || client->retry_after > client->timeout)
			return code;
		left = end - clock_now() - SECONDS(client->retry_after);
		if (left <= 0)
			return code;
		free(buffer_close(&client->body));
		sleep(client->retry_after);
	}
}

/* target is a path, with any query. header may be NULL. */
static json_t *exchange(struct call *call, const char *target, const char *body, const char *header)
{
	struct client *client = client_of(call);

	if (!client)
		return NULL;
	/* target may come from a reply. Accept only a path, so that the password cannot be sent to
	 * another host. */
	if (target[0] != '/') {
		error_format(&call->error, "%s sent a link that is not one of its own",
			     client->where);
		return NULL;
	}

	char *url = xasprintf("%s%s", client->host ? client->where : "http://localhost", target);
	struct curl_slist *headers = header ? curl_slist_append(NULL, header) : NULL;

	curl_easy_setopt(client->curl, CURLOPT_URL, url);
	curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
	if (body)
		curl_easy_setopt(client->curl, CURLOPT_COPYPOSTFIELDS, body);
	else
		curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);

	CURLcode code = perform(client);
	char *text = buffer_close(&client->body);
	long status = reply_status(client);
	json_t *reply = status == 204 ? json_object() : json_loads(text, 0, NULL);

	curl_slist_free_all(headers);
	free(text);
	free(url);
	value_clean(reply);
	if (code)
		explain_transfer(call, code);
	else if (status / 100 != 2 || !json_is_object(reply))
		explain_refusal(call, status, reply);
	else
		return reply;
	json_decref(reply);
	return NULL;
}

json_t *client_get(struct call *call, const char *format, ...)
{
	struct buffer target;
	va_list arguments;

	va_start(arguments, format);
	vfprintf(buffer_open(&target), format, arguments);
	va_end(arguments);

	char *text = buffer_close(&target);
	json_t *reply = exchange(call, text, NULL, NULL);

	free(text);
	return reply;
}

static json_t *first_page(struct call *call, struct listing listing, const char *option)
{
	char *filter = listing.filter ? curl_easy_escape(NULL, listing.filter, 0) : NULL;
	json_t *page =
		client_get(call, "%s%s%s?$skip=%" PRIu64 "%s%s%s", listing.uri,
			   listing.child ? "/" : "", listing.child ? listing.child : "",
			   listing.skip, filter ? "&$filter=" : "", filter ? filter : "", option);

	curl_free(filter);
	return page;
}

json_t *client_list(struct call *call, struct listing listing)
{
	char expand[32] = "";
	json_t *members = json_array();

	if (listing.levels)
		text_format(expand, sizeof(expand), "&$expand=.($levels=%u)", listing.levels);
	for (json_t *page = first_page(call, listing, expand), *next; page; page = next) {
		const char *link = text_at(page, "Members@odata.nextLink");
		bool is_last = !link[0] || !value_at(page, "Members/0");

		json_array_extend(members, value_at(page, "Members"));
		next = is_last ? NULL : client_get(call, "%s", link);
		json_decref(page);
		if (is_last)
			return members;
	}
	json_decref(members);
	return NULL;
}

json_int_t client_count(struct call *call, struct listing listing)
{
	json_t *page = first_page(call, listing, "&$top=0");
	json_int_t count = page ? integer_at(page, "Members@odata.count") : -1;

	json_decref(page);
	return count;
}

json_t *client_act(struct call *call, const char *action, json_t *parameters)
{
	char *body = parameters ? json_dumps(parameters, JSON_COMPACT) : NULL;
	char *target = xasprintf(MANAGER "/Actions/Oem/Ibmond.%s", action);
	json_t *reply = NULL;

	if (body)
		reply = exchange(call, target, body, "Content-Type: application/json");
	else
		(void)call_misuse(call, "the arguments must be UTF-8");
	json_decref(parameters);
	free(target);
	free(body);
	return reply;
}

struct follower {
	char header[96]; /* Last-Event-ID, to resume the stream */
	record_fn *take;
	void *context;
	bool ended;
	bool heard; /* data has arrived since the last warning */
};

static void take_message(struct follower *follower, char *message)
{
	for (char *line; (line = strsep(&message, "\n"));) {
		if (!strncmp(line, "id: ", strlen("id: ")))
			text_format(follower->header, sizeof(follower->header), "Last-Event-ID:%s",
				    line + strlen("id:"));
		if (strncmp(line, "data:", strlen("data:")) != 0)
			continue;

		json_t *event = json_loads(line + strlen("data:"), 0, NULL);

		value_clean(event);
		if (value_at(event, "Events/0"))
			follower->ended |=
				!follower->take(follower->context, value_at(event, "Events/0"));
		json_decref(event);
	}
}

static bool drain_messages(struct client *client)
{
	struct follower *follower = client->context;
	char *text = buffer_close(&client->body);
	char *rest = text;

	for (char *end; (end = strstr(rest, "\n\n")); rest = end + 2) {
		*end = '\0';
		take_message(follower, rest);
	}
	fputs(rest, buffer_open(&client->body));
	free(text);
	follower->heard = true;
	return !follower->ended;
}

int client_follow(struct call *call, const char *last_id, record_fn *take, void *context)
{
	struct follower follower = { .take = take, .context = context, .heard = true };
	struct client *client = client_of(call);

	if (!client)
		return -1;
	text_format(follower.header, sizeof(follower.header), "Last-Event-ID: %s", last_id);
	client->drain = drain_messages;
	client->context = &follower;
	for (;; sleep(1)) {
		json_decref(exchange(call, ROOT "/EventService/SSE", NULL, follower.header));
		if (follower.ended || reply_status(client) >= 400)
			break;
		if (follower.heard)
			fputs("ibmonctl: lost the event stream; trying again every second\n",
			      stderr);
		follower.heard = false;
	}
	client->drain = NULL;
	client->context = NULL;
	return follower.ended ? 0 : -1;
}

char *client_escape(const char *text)
{
	struct buffer escaped;
	FILE *out = buffer_open(&escaped);

	for (; *text; text++)
		fprintf(out, isalnum((uint8_t)*text) || strchr(",-._*", *text) ? "%c" : "%%%02X",
			(uint8_t)*text);
	return buffer_close(&escaped);
}
