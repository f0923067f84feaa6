#include "web/metrics.h"

#include <pthread.h>
#include <string.h>
#include <zlib.h>

#include "http/limits.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"
#include "web/families.h"

#define PIECE_SIZE 65536
#define GROUP_PARAMETER "collect[]"
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define ZLIB_DEFAULT_MEMORY 8
#define MOST_OUTDATED_BYTES MEBIBYTES(12)
#define RETRY_SECONDS 5

static const char *const group_names[METRIC_GROUP_COUNT] = {
	[METRICS_AGENT] = "agent",     [METRICS_ALARMS] = "alarms",
	[METRICS_DEVICES] = "devices", [METRICS_HARDWARE] = "hardware",
	[METRICS_LINKS] = "links",     [METRICS_TRAFFIC] = "traffic",
	[METRICS_ERRORS] = "errors",   [METRICS_DETAILS] = "details",
	[METRICS_CABLES] = "cables",   [METRICS_DRIVERS] = "drivers",
};

/* The format requires all samples of a family together, so each family visits every subject. */
struct scrape {
	struct reader reader;
	unsigned groups; /* bit n is enum metric_group n */
	struct family *families;
	const struct family *family; /* being written; it has no name when all is written */
	char help[512];
	size_t position; /* of the family's next subject */
	struct exposition out;
	size_t taken; /* of out.text */
	bool is_compressed;
	z_stream gzip;
	struct scrape *next;
};

/* The scrapes in progress, newest first. */
static pthread_mutex_t scrapes_lock = PTHREAD_MUTEX_INITIALIZER;
static struct scrape *scrapes;

/* About the memory of the views that only this scrape, and older ones, keep from being freed. */
static size_t outdated_bytes(const struct scrape *scrape, const struct snapshot *newer)
{
	const struct snapshot *snapshot = scrape->reader.snapshot;
	size_t bytes = 0;

	for (unsigned source = HOST_SOURCE + 1; source < MAX_SOURCES; source++) {
		const struct view *view = snapshot->views[source];

		if (view && view != newer->views[source])
			bytes += view->topology->port_count * sizeof(*view->ports) +
				 view->alarm_count * sizeof(*view->alarms);
	}
	return bytes;
}

/* Slow readers that began in different sweeps would each keep a copy of the fabric's readings. One
 * outdated copy is always allowed, however large the fabric is. */
static bool admit(struct scrape *scrape)
{
	const struct snapshot *newer = scrape->reader.snapshot;
	size_t total = 0, copies = 0;

	pthread_mutex_lock(&scrapes_lock);
	for (const struct scrape *each = scrapes; each; each = each->next) {
		size_t bytes = outdated_bytes(each, newer);

		total += bytes;
		copies += !!bytes;
		newer = each->reader.snapshot;
	}

	bool has_room = copies < 2 || total < MOST_OUTDATED_BYTES;

	if (has_room) {
		scrape->next = scrapes;
		scrapes = scrape;
	}
	pthread_mutex_unlock(&scrapes_lock);
	return has_room;
}

static void dismiss(const struct scrape *scrape)
{
	struct scrape **link = &scrapes;

	pthread_mutex_lock(&scrapes_lock);
	while (*link != scrape)
		link = &(*link)->next;
	*link = scrape->next;
	pthread_mutex_unlock(&scrapes_lock);
}

static size_t count_subjects(const struct snapshot *snapshot, enum subject_kind subject)
{
	const size_t counts[] = {
		[EACH_DAEMON] = 1,
		[EACH_SOURCE] = MAX_SOURCES,
		[EACH_ALARM] = snapshot->alarm_count,
		[EACH_CHASSIS] = snapshot->fleet->chassis_count,
		[EACH_CHIP] = snapshot->fleet->chip_count,
		[EACH_PORT] = snapshot->fleet->port_count,
		[EACH_CABLE] = snapshot->fleet->port_count,
	};

	return counts[subject];
}

static void label_chip(struct exposition *out, const struct chip *chip)
{
	label_text(out, "guid", chip->id);
	label_text(out, "device", chip->name);
}

/* Finds the subject and writes the labels that identify it. False if there is none. */
static bool select_subject(struct visit *visit, enum subject_kind subject, size_t position)
{
	const struct snapshot *snapshot = visit->reader->snapshot;
	struct exposition *out = visit->out;

	out->labels.length = 0;
	switch (subject) {
	case EACH_DAEMON:
		break;
	case EACH_SOURCE:
		visit->view = snapshot->views[position];
		if (!visit->view)
			return false;
		label_text(out, "source", visit->view->name);
		break;
	case EACH_ALARM:
		visit->alarm = snapshot->alarms[position];
		label_hex(out, "id", visit->alarm->id);
		break;
	case EACH_CHASSIS:
		visit->chassis = snapshot->fleet->chassis[position];
		if (visit->chassis->guid)
			label_hex(out, "guid", visit->chassis->guid);
		label_text(out, "device", visit->chassis->name);
		break;
	case EACH_CHIP:
		visit->chip = snapshot->fleet->chips[position];
		label_chip(out, visit->chip);
		break;
	case EACH_PORT:
	case EACH_CABLE:
		visit->port = snapshot->fleet->ports[position];
		if (subject == EACH_CABLE && !reader_module(visit->reader, visit->port))
			return false;
		label_chip(out, visit->port->chip);
		label_number(out, "port", visit->port->number);
		break;
	}
	return true;
}

/* Begins this family, or the next one that the scrape has asked for. */
static void begin_family(struct scrape *scrape, const struct family *family)
{
	while (family->name && !(scrape->groups & 1U << family->group))
		family++;
	scrape->family = family;
	scrape->position = 0;
	if (!family->name)
		return;

	const struct reading_desc *desc = family->reading;

	text_copy(scrape->help, sizeof(scrape->help), family->help);
	/* Say what each number of a choice stands for. */
	for (size_t i = 1; desc && i < desc->choice_count; i++)
		text_format(scrape->help, sizeof(scrape->help), "%s %d %s%s", scrape->help,
			    desc->metric_values ? desc->metric_values[i] : (int)i, desc->choices[i],
			    i + 1 < desc->choice_count ? "," : ".");
	exposition_begin_family(&scrape->out, family->name, scrape->help);
}

/* Returns how much text waits to be taken, which is 0 only at the end. */
static size_t refill(struct scrape *scrape)
{
	struct strbuf *text = &scrape->out.text;

	if (scrape->taken < text->length)
		return text->length - scrape->taken;
	scrape->taken = text->length = 0;
	while (scrape->family->name && text->length < PIECE_SIZE) {
		const struct family *family = scrape->family;
		struct visit visit = { &scrape->reader, &scrape->out, .family = family };

		if (scrape->position == count_subjects(scrape->reader.snapshot, family->subject))
			begin_family(scrape, family + 1);
		else if (select_subject(&visit, family->subject, scrape->position++))
			family->write(&visit);
	}
	return text->length;
}

static ssize_t read_plain(void *context, char *buffer, size_t size)
{
	struct scrape *scrape = context;
	size_t waiting = refill(scrape);
	size_t length = waiting < size ? waiting : size;

	if (!length)
		return -1;
	memcpy(buffer, scrape->out.text.start + scrape->taken, length);
	scrape->taken += length;
	return (ssize_t)length;
}

static ssize_t read_compressed(void *context, char *buffer, size_t size)
{
	struct scrape *scrape = context;
	z_stream *gzip = &scrape->gzip;
	int result = Z_OK;

	gzip->next_out = (Bytef *)buffer;
	gzip->avail_out = size;
	while (gzip->avail_out && result == Z_OK) {
		size_t waiting = refill(scrape);

		gzip->next_in = waiting ? (Bytef *)scrape->out.text.start + scrape->taken : NULL;
		gzip->avail_in = waiting;
		result = deflate(gzip, waiting ? Z_NO_FLUSH : Z_FINISH);
		scrape->taken += waiting - gzip->avail_in;
	}
	return gzip->avail_out == size ? -1 : (ssize_t)(size - gzip->avail_out);
}

static void release_scrape(void *context)
{
	struct scrape *scrape = context;

	dismiss(scrape);
	if (scrape->is_compressed)
		deflateEnd(&scrape->gzip);
	exposition_release(&scrape->out);
	reader_close(&scrape->reader);
	free(scrape->families);
	free(scrape);
}

static bool accepts_gzip(const struct http_request *request)
{
	const char *header = http_request_header(request, "Accept-Encoding");
	char *copy = xstrdup(header ? header : "");
	bool accepted = false;

	for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
		const char *coding = text_trim(strsep(&item, ";"));
		const char *weight = item ? strchr(item, '=') : NULL;

		accepted |=
			!strcasecmp(coding, "gzip") && (!weight || strtod(weight + 1, NULL) > 0);
	}
	free(copy);
	return accepted;
}

/* The groups that the query names, or all if it names none. 0 if the query is invalid. */
static unsigned choose_groups(const struct http_request *request)
{
	unsigned chosen = 0;

	for (size_t i = 0; i < request->query_count; i++) {
		const struct http_field *field = &request->query[i];
		size_t group = 0;

		if (strcmp(field->name, GROUP_PARAMETER) != 0 || !field->value)
			return 0;
		while (strcmp(field->value, group_names[group]) != 0)
			if (++group == METRIC_GROUP_COUNT)
				return 0;
		chosen |= 1U << group;
	}
	return chosen ? chosen : (1U << METRIC_GROUP_COUNT) - 1;
}

static void refuse_query(struct http_reply *reply)
{
	struct buffer buffer;
	FILE *text = buffer_open(&buffer);

	fputs("The only parameter is " GROUP_PARAMETER ", which takes one of:", text);
	for (size_t i = 0; i < METRIC_GROUP_COUNT; i++)
		fprintf(text, " %s", group_names[i]);
	fputc('\n', text);
	http_reply_text(reply, 400, "text/plain", buffer_close(&buffer));
}

void metrics_answer(struct model *model, const struct http_request *request,
		    struct http_reply *reply)
{
	unsigned chosen = choose_groups(request);

	if (!chosen) {
		refuse_query(reply);
		return;
	}

	struct scrape *scrape = xcalloc(1, sizeof(*scrape));

	scrape->reader = reader_open(model);
	if (!admit(scrape)) {
		reader_close(&scrape->reader);
		free(scrape);
		http_reply_header(reply, "Retry-After", "%d", RETRY_SECONDS);
		http_reply_text(
			reply, 503, "text/plain",
			xstrdup("Too many scrapes of earlier sweeps are still being read.\n"));
		return;
	}
	scrape->groups = chosen;
	scrape->families = families_new();
	scrape->is_compressed =
		accepts_gzip(request) &&
		deflateInit2(&scrape->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
			     ZLIB_DEFAULT_MEMORY, Z_DEFAULT_STRATEGY) == Z_OK;
	begin_family(scrape, scrape->families);

	reply->status = 200;
	reply->stream = (struct http_stream){ scrape->is_compressed ? read_compressed : read_plain,
					      release_scrape, scrape };
	http_reply_header(reply, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
	http_reply_header(reply, "Vary", "Accept-Encoding");
	if (scrape->is_compressed)
		http_reply_header(reply, "Content-Encoding", "gzip");
}
