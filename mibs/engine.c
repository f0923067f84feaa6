#include "mibs/engine.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "mibs/tables/service.h"
#include "util/alloc.h"
#include "util/files/file.h"
#include "util/log.h"
#include "util/text.h"
#include "util/files/textfile.h"

/* net-snmp's enterprise number, then "octets, administratively assigned" (RFC 3411). */
static const uint8_t id_prefix[] = { 0x80, 0x00, 0x1f, 0x88, 0x05 };

/* The saved file has these two numbers, one on each line. */
struct saved {
	uint64_t serial; /* the rest of the id */
	uint64_t boots;
};

static bool load(const char *path, struct saved *saved)
{
	struct textfile file;
	struct error error;

	if (textfile_open(&file, path, &error)) {
		if (errno != ENOENT)
			log_warning(SNMP_TAG, "%s; the engine gets a new id", error.text);
		return false;
	}

	const char *serial = textfile_next(&file);
	const char *boots = serial ? textfile_next(&file) : NULL;
	/* An engine at the maximum boot count must refuse all messages, so treat that as
	 * unusable. */
	bool usable = boots && text_to_u64(serial, 16, &saved->serial) &&
		      text_to_u64(boots, 10, &saved->boots) && saved->boots < INT32_MAX - 1;

	textfile_close(&file);
	if (!usable)
		log_warning(SNMP_TAG, "%s is damaged; the engine gets a new id", path);
	return usable;
}

static bool sync_and_close(int fd)
{
	bool synced = fd >= 0 && !fsync(fd);

	if (fd >= 0)
		close(fd);
	return synced;
}

static bool save(const char *state_dir, const char *path, const struct saved *saved)
{
	char *draft = xasprintf("%s.new", path);
	char *text = xasprintf("%016" PRIx64 "\n%" PRIu64 "\n", saved->serial, saved->boots);
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	bool written = fd >= 0 && !file_write_text(fd, text);
	bool done = sync_and_close(fd) && written && !rename(draft, path) &&
		    sync_and_close(open(state_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	if (!done)
		log_warning(SNMP_TAG, "cannot save %s: %s; the engine gets a new id at each start",
			    path, strerror(errno));
	free(text);
	free(draft);
	return done;
}

int engine_boot(struct engine *engine, const char *state_dir, struct error *error)
{
	struct saved fresh = { .boots = 1 };
	struct saved saved;

	if (getrandom(&fresh.serial, sizeof(fresh.serial), 0) != sizeof(fresh.serial))
		return error_set(error, "cannot make an SNMP engine id: %s", strerror(errno));

	char *path = xasprintf("%s/" ENGINE_FILE, state_dir);

	if (load(path, &saved))
		saved.boots++;
	else
		saved = fresh;
	if (!save(state_dir, path, &saved))
		saved = fresh;
	free(path);

	uint64_t serial = htobe64(saved.serial);

	memcpy(engine->id, id_prefix, sizeof(id_prefix));
	memcpy(engine->id + sizeof(id_prefix), &serial, sizeof(serial));
	engine->boots = saved.boots;
	return 0;
}
