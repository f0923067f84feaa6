#include "model/control/control.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model/control/dump.h"
#include "model/control/paths.h"
#include "model/control/policy.h"
#include "util/alloc.h"
#include "util/hostlist.h"
#include "util/text.h"

#define MAX_WAITING_REQUESTS 65536

struct control {
	pthread_mutex_t lock;
	struct silence *silences;
	size_t silence_count;
	uint64_t version; /* grows whenever a silence begins or ends */
	uint64_t last_id;
	silence_saver *save;
	void *context;
	struct dump *dump;
	struct paths *paths;
	struct waiting {
		struct operator_request *requests;
		size_t count;
	} waiting[MAX_SOURCES];
};

struct control *control_new(void)
{
	struct control *control = xcalloc(1, sizeof(*control));

	pthread_mutex_init(&control->lock, NULL);
	control->dump = dump_new();
	control->paths = paths_new();
	return control;
}

struct dump *control_dump(struct control *control)
{
	return control->dump;
}

struct paths *control_paths(struct control *control)
{
	return control->paths;
}

void control_free(struct control *control)
{
	for (unsigned source = 0; source < MAX_SOURCES; source++)
		free(control->waiting[source].requests);
	pthread_mutex_destroy(&control->lock);
	dump_free(control->dump);
	paths_free(control->paths);
	free(control->silences);
	free(control);
}

void control_set_saver(struct control *control, silence_saver *save, void *context)
{
	pthread_mutex_lock(&control->lock);
	control->save = save;
	control->context = context;
	pthread_mutex_unlock(&control->lock);
}

/* Drops the expired silences, and the one with this id. Returns whether that one was found. */
static bool prune(struct control *control, msec_t now, uint64_t id)
{
	size_t kept = 0;
	bool found = false;

	for (size_t i = 0; i < control->silence_count; i++) {
		if (control->silences[i].expires_at <= now)
			continue;
		if (control->silences[i].id == id)
			found = true;
		else if (kept++ != i)
			control->silences[kept - 1] = control->silences[i];
	}
	control->version += kept != control->silence_count;
	control->silence_count = kept;
	return found;
}

static void save(const struct control *control)
{
	if (control->save)
		control->save(control->context, control->silences, control->silence_count);
}

void control_save_silences(struct control *control)
{
	pthread_mutex_lock(&control->lock);
	save(control);
	pthread_mutex_unlock(&control->lock);
}

static int check_silence(struct silence *silence, msec_t now, struct error *error)
{
	const struct silence given = *silence;

#define CLEAN(member)                                                                              \
	text_clean(silence->member, sizeof(given.member), given.member, sizeof(given.member))
	CLEAN(devices);
	CLEAN(kinds);
	CLEAN(comment);
	CLEAN(author);
#undef CLEAN
	if (silence->expires_at <= now || silence->expires_at - now > LONGEST_SILENCE)
		return error_set(error, "a silence must end in the future, and within a year");
	if (hostlist_check(silence->devices, error) < 0)
		return -1;
	return silence->kinds[0] ? alarm_kinds_check(silence->kinds, error) : 0;
}

int control_add_silence(struct control *control, struct silence *silence, msec_t now,
			struct error *error)
{
	int rc = check_silence(silence, now, error);

	pthread_mutex_lock(&control->lock);
	prune(control, now, 0);
	if (!rc && control->silence_count == MAX_SILENCES)
		rc = error_set(error, "there are already %d silences", MAX_SILENCES);
	if (!rc) {
		/* Ids start from the time, so that none is reused after a restart. */
		uint64_t least = (uint64_t)clock_to_wall(now);

		if (!silence->id)
			silence->id = control->last_id < least ? least : control->last_id + 1;
		control->last_id = silence->id;
		*ARRAY_APPEND(control->silences, control->silence_count) = *silence;
		control->version++;
		save(control);
	}
	pthread_mutex_unlock(&control->lock);
	return rc;
}

bool control_remove_silence(struct control *control, uint64_t id, msec_t now)
{
	pthread_mutex_lock(&control->lock);

	bool found = prune(control, now, id);

	if (found)
		save(control);
	pthread_mutex_unlock(&control->lock);
	return found;
}

size_t control_silences(struct control *control, msec_t now, struct silence **silences)
{
	pthread_mutex_lock(&control->lock);
	prune(control, now, 0);

	size_t count = control->silence_count;

	*silences = xcalloc(count, sizeof(**silences));
	for (size_t i = 0; i < count; i++)
		(*silences)[i] = control->silences[i];
	pthread_mutex_unlock(&control->lock);
	return count;
}

static struct selector *select_silences(const struct silence *silences, size_t count)
{
	struct clause *clauses = xcalloc(count, sizeof(*clauses));

	for (size_t i = 0; i < count; i++) {
		clauses[i].devices = silences[i].devices;
		clauses[i].kinds = silences[i].kinds[0] ? silences[i].kinds : NULL;
		clauses[i].sets[0] = true;
		if (silences[i].port)
			port_set_add(&clauses[i].ports, silences[i].port);
	}

	struct selector *selector = count ? selector_new(clauses, count) : NULL;

	free(clauses);
	return selector;
}

size_t silence_count_devices(const struct silence *silence, const struct fleet *fleet)
{
	struct selector *selector =
		selector_new(&(struct clause){ .devices = silence->devices, .sets = { true } }, 1);
	size_t count = 0;

	for (size_t i = 0; i < fleet->chip_count; i++) {
		const struct chip *chip = fleet->chips[i];
		const struct chassis *chassis = chip->module->chassis;
		const struct place_key names[2] = {
			{ chip->identity.guid, chassis->guid, chip->name, 0 },
			{ chip->identity.guid, chassis->guid, chassis->name, 1 },
		};

		count += selector_find(selector, ALARM_LINK_DOWN, NULL, names).of[0];
	}
	selector_free(selector);
	return count;
}

void control_index_silences(struct control *control, msec_t now, struct silence_index *index)
{
	pthread_mutex_lock(&control->lock);
	prune(control, now, 0);

	uint64_t version = control->version;

	pthread_mutex_unlock(&control->lock);
	if (version == index->version)
		return;

	/* A change from here on only causes one more rebuild. */
	struct silence *silences;
	size_t count = control_silences(control, now, &silences);

	selector_free(index->selector);
	*index = (struct silence_index){ select_silences(silences, count), version };
	free(silences);
}

bool silence_index_covers(const struct silence_index *index, const struct alarm *alarm)
{
	struct place_key ends[2] = { place_key_of(&alarm->at) };

	/* A lost switch's peer is only the port that it was last seen from. A silence on that peer
	 * does not cover the alarm. */
	if (alarm->peer.name[0] && alarm->at.port)
		ends[1] = place_key_of(&alarm->peer);
	return index->selector && selector_find(index->selector, alarm->kind, NULL, ends).of[0];
}

static int check_successor(const struct reader *reader, const struct chip *old, uint64_t guid,
			   struct error *error)
{
	const struct chip *chip = fleet_chip(reader->snapshot->fleet, guid);

	if (!chip || reader_reachability(reader, chip) != REACH_REACHABLE)
		error_format(error, "the new device must be reachable");
	else if (reader_reachability(reader, old) != REACH_UNREACHABLE)
		error_format(error, "%s is not unreachable, so it has not been replaced",
			     old->name);
	else if (chip->identity.kind != old->identity.kind)
		error_format(error, "%s and %s are not the same kind of device", old->name,
			     chip->name);
	else if (old->module->slot_kind || chip->module->slot_kind || old->plane || chip->plane)
		error_format(error, "only adapters and switches of one chip are replaced this way");
	else
		return 0;
	return -EBUSY;
}

static int check_request(const struct reader *reader, const struct operator_request *request,
			 struct error *error)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	const struct chip *chip = fleet_chip(fleet, request->guid);
	const struct port *port = fleet_port(fleet, request->guid, request->port);
	bool is_chassis = request->kind == REQUEST_ACCEPT && fleet_chassis(fleet, request->guid);

	if (request->port ? !port : !chip && !is_chassis) {
		error_format(error, "there is no such %s", request->port ? "port" : "device");
		return -ENOENT;
	}
	if (request->kind == REQUEST_ACCEPT)
		return 0;
	if (request->kind == REQUEST_REPLACE && chip)
		return check_successor(reader, chip, request->successor, error);
	if (port && reader_port_condition(reader, port) != PORT_DOWN &&
	    reader_port_condition(reader, port) != PORT_DISABLED)
		error_format(error, "the link on %s %s is not down", port->chip->name, port->name);
	else if (!port && chip && reader_reachability(reader, chip) != REACH_UNREACHABLE)
		error_format(error, "%s is not unreachable, so it would be found again at once",
			     chip->name);
	else
		return 0;
	return -EBUSY;
}

int control_request(struct control *control, const struct reader *reader,
		    const struct operator_request *request, struct error *error)
{
	int rc = check_request(reader, request, error);

	/* More than one source can know an adapter. */
	pthread_mutex_lock(&control->lock);
	for (unsigned source = 0; !rc && source < MAX_SOURCES; source++) {
		struct waiting *waiting = &control->waiting[source];

		if (reader->snapshot->views[source] && waiting->count < MAX_WAITING_REQUESTS)
			*ARRAY_APPEND(waiting->requests, waiting->count) = *request;
	}
	pthread_mutex_unlock(&control->lock);
	return rc;
}

size_t control_take_requests(struct control *control, unsigned source,
			     struct operator_request **requests)
{
	struct waiting taken = { 0 };

	pthread_mutex_lock(&control->lock);
	if (source < MAX_SOURCES) {
		taken = control->waiting[source];
		control->waiting[source] = (struct waiting){ 0 };
	}
	pthread_mutex_unlock(&control->lock);
	*requests = taken.requests;
	return taken.count;
}
