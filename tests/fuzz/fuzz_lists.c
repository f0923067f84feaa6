/* Name maps, topology files, key files and users files: the first byte says which. Each must mean
 * the same when it is saved as Windows would save it. */
#include "tests/fuzz/fuzz.h"

#include <crypt.h>

#include "agent/config/namemap.h"
#include "agent/config/cabling_plan_file.h"
#include "collectors/mad/keys.h"
#include "http/users.h"
#include "util/buffer.h"

#define GUIDS_TO_PROBE 4

/* Replaces libcrypt's function, since a fuzzed hash could ask for hours of rounds. Every SHA-512
 * hash counts as valid. */
char *crypt_rn(const char *password UNUSED, const char *hash, void *work UNUSED, int size UNUSED)
{
	return strncmp(hash, "$6$", 3) ? NULL : (char *)hash;
}

/* Parses a file, and prints what it parsed to meaning. */
typedef int reader_fn(struct input content, FILE *meaning, struct error *error);

static int read_names(struct input content, FILE *meaning, struct error *error)
{
	struct map names = { 0 };
	int rc = name_map_read(scratch_write("list", content), &names, error);
	size_t cursor = 0;

	MUST(!map_get(&names, 0));
	for (const char *name; (name = map_next(&names, &cursor));) {
		MUST(name[0]);
		fprintf(meaning, "%s\n", name);
	}
	map_clear(&names, free);
	return rc;
}

static int read_topology(struct input content, FILE *meaning, struct error *error)
{
	struct cabling_plan plan = { 0 };
	int rc = cabling_plan_read(scratch_write("list", content), &plan, error);

	MUST(rc || plan.nodes.count || plan.row_count);
	for (const struct plan_row *row = plan.rows; !rc && row < plan.rows + plan.row_count; row++)
		fprintf(meaning, "%s %s %s %s %u %u\n", row->devices[0], row->ports[0],
			row->devices[1], row->ports[1], row->lanes, row->speed);
	for (uint64_t guid = 1; guid <= GUIDS_TO_PROBE; guid++) {
		for (unsigned number = 0; number <= UINT8_MAX; number++) {
			const struct planned_link *link = cabling_plan_at(&plan, guid, number);

			if (!link)
				continue;
			MUST(number >= 1 && number <= MAX_PORTS && link->far.guid);
			MUST(link->far.number >= 1 && link->far.number <= MAX_PORTS);
			MUST(link->far_name[0] && is_clean(link->far_name));
			fprintf(meaning, "%u %u %s\n", number, link->far.number, link->far_name);
		}
	}
	cabling_plan_clear(&plan);
	return rc;
}

static int read_key_file(const char *name, struct input content, FILE *meaning, struct error *error)
{
	char *directory = xstrdup(scratch_path(""));
	struct keys *keys = keys_new(directory);
	const char *path = scratch_write(name, content);
	bool changed = keys_refresh(keys, error);

	MUST(!changed || !error->text[0]);
	for (uint64_t guid = 0; guid <= GUIDS_TO_PROBE; guid++)
		fprintf(meaning, "%" PRIx64 " %" PRIx64 "\n", keys_for(keys, CLASS_DIRECTED, guid),
			keys_neighbor(keys, guid, 1));
	remove(path);
	keys_free(keys);
	free(directory);
	return error->text[0] ? -1 : 0;
}

static int read_keys(struct input content, FILE *meaning, struct error *error)
{
	return read_key_file("guid2mkey", content, meaning, error);
}

static int read_neighbors(struct input content, FILE *meaning, struct error *error)
{
	return read_key_file("neighbors", content, meaning, error);
}

static int read_users(struct input content, FILE *meaning, struct error *error)
{
	const struct users *users = users_load(scratch_write("list", content), error);

	if (!users)
		return -1;
	for (size_t i = 0; i < users_count(users); i++) {
		const char *name = users_name(users, i);

		MUST(name[0] && is_clean(name) && users_role(users, name) != ROLE_NONE);
		fprintf(meaning, "%s %d\n", name, users_role(users, name));
	}
	shared_unref(users);
	return 0;
}

/* NULL if it is refused. */
static char *meaning_of(reader_fn *read, struct input content)
{
	struct buffer buffer;
	struct error error = { "" };
	int rc = read(content, buffer_open(&buffer), &error);
	char *meaning = buffer_close(&buffer);

	if (!rc)
		return meaning;
	MUST(strstr(error.text, scratch_path("")) && is_clean(error.text));
	free(meaning);
	return NULL;
}

/* The same file as Windows would save it. The content has been accepted, so it holds no NUL. */
static char *as_windows_saves(struct input content)
{
	struct buffer buffer;
	FILE *out = buffer_open(&buffer);

	if (!content.size || content.bytes[0] != 0xef)
		fputs("\xef\xbb\xbf", out);
	for (size_t i = 0; i < content.size; i++) {
		if (content.bytes[i] == '\n')
			fputc('\r', out);
		fputc(content.bytes[i], out);
	}
	return buffer_close(&buffer);
}

void fuzz_one(struct input input)
{
	static reader_fn *const readers[] = { read_names, read_topology, read_keys, read_neighbors,
					      read_users };
	reader_fn *read = readers[take_number(&input, 1) % ARRAY_SIZE(readers)];
	char *meaning = meaning_of(read, input);

	if (!meaning)
		return;

	char *saved = as_windows_saves(input);
	char *again = meaning_of(read, (struct input){ (uint8_t *)saved, strlen(saved) });

	MUST(again && !strcmp(again, meaning));
	free(again);
	free(saved);
	free(meaning);
}
