#include "collectors/mad/keys.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/alloc.h"
#include "util/text.h"
#include "util/files/textfile.h"

enum key_file {
	M_KEYS,
	PM_KEYS,
	VS_KEYS,
	NEIGHBORS,
	KEY_FILE_COUNT
};

static const struct {
	const char *name;
	const char *form;
} key_files[KEY_FILE_COUNT] = {
	[M_KEYS] = { "guid2mkey", "0xGUID 0xKEY" },
	[PM_KEYS] = { "guid2pmkey", "0xGUID 0xKEY" },
	[VS_KEYS] = { "guid2vskey", "0xGUID 0xKEY" },
	[NEIGHBORS] = { "neighbors", "0xGUID:PORT 0xGUID:PORT" },
};

struct entry {
	uint64_t guid;
	uint64_t port; /* 0 except in NEIGHBORS */
	uint64_t value;
};

struct table {
	struct entry *entries; /* sorted */
	size_t count;
	uint64_t common; /* the value that all entries have, or 0 */
};

struct keys {
	const char *directory;
	struct table tables[KEY_FILE_COUNT];
	struct version {
		int failure;
		ino_t inode;
		off_t size;
		struct timespec changed;
	} versions[KEY_FILE_COUNT];
	bool unread[KEY_FILE_COUNT]; /* reading failed; retry even if unchanged */
};

struct keys *keys_new(const char *directory)
{
	struct keys *keys = xcalloc(1, sizeof(*keys));

	keys->directory = directory;
	for (enum key_file file = 0; file < KEY_FILE_COUNT; file++)
		keys->versions[file].failure = ENOENT;
	return keys;
}

void keys_free(struct keys *keys)
{
	for (enum key_file file = 0; file < KEY_FILE_COUNT; file++)
		free(keys->tables[file].entries);
	free(keys);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left;
	const struct entry *b = right;

	return a->guid != b->guid ? COMPARE(a->guid, b->guid) : COMPARE(a->port, b->port);
}

static bool parse_word(char *word, bool has_port, uint64_t *number, uint64_t *port)
{
	const char *hex = strsep(&word, ":");

	return hex && text_to_u64(hex, 16, number) && has_port == (word != NULL) &&
	       (!word || text_to_u64(word, 10, port));
}

static bool parse_line(char *line, bool has_ports, struct entry *entry)
{
	char *rest;
	char *first = strtok_r(line, " \t", &rest);
	char *second = strtok_r(NULL, " \t", &rest);
	uint64_t far_port;

	return parse_word(first, has_ports, &entry->guid, &entry->port) &&
	       parse_word(second, has_ports, &entry->value, &far_port) &&
	       !strtok_r(NULL, " \t", &rest);
}

/* Returns 0, -EINVAL if the content is wrong, or another negative errno. */
static int read_table(struct table *table, enum key_file kind, const char *path,
		      struct error *error)
{
	struct textfile file;
	int rc = 0;

	if (textfile_open(&file, path, error) < 0)
		return errno == ENOENT ? 0 : -errno;
	for (char *line; rc == 0 && (line = textfile_next(&file));) {
		/* The message must not quote the line: it holds a key. */
		if (*line && *line != '#' &&
		    !parse_line(line, kind == NEIGHBORS,
				ARRAY_APPEND(table->entries, table->count)))
			rc = textfile_error(&file, error, "expected %s", key_files[kind].form);
	}
	textfile_close(&file);
	array_sort(table->entries, table->count, sizeof(*table->entries), compare_entries);
	table->common = table->count ? table->entries[0].value : 0;
	for (size_t i = 0; i < table->count; i++)
		if (table->entries[i].value != table->common)
			table->common = 0;
	return rc < 0 ? -EINVAL : 0;
}

static bool has_changed(struct version *known, const char *path)
{
	struct version old = *known;
	struct stat status;

	if (stat(path, &status) < 0)
		*known = (struct version){ .failure = errno };
	else
		*known = (struct version){ 0, status.st_ino, status.st_size, status.st_ctim };
	return known->failure != old.failure || known->inode != old.inode ||
	       known->size != old.size || known->changed.tv_sec != old.changed.tv_sec ||
	       known->changed.tv_nsec != old.changed.tv_nsec;
}

bool keys_refresh(struct keys *keys, struct error *problem)
{
	bool changed = false;

	problem->text[0] = '\0';
	for (enum key_file file = 0; keys->directory && file < KEY_FILE_COUNT; file++) {
		char *path = xasprintf("%s/%s", keys->directory, key_files[file].name);
		struct table table = { 0 };
		struct error error;
		bool is_new = has_changed(&keys->versions[file], path);

		if (is_new || keys->unread[file]) {
			struct table *current = &keys->tables[file];
			int rc = read_table(&table, file, path, &error);

			keys->unread[file] = rc < 0 && rc != -EINVAL;
			if (rc < 0) {
				if (is_new)
					*problem = error;
				free(table.entries);
			} else {
				/* OpenSM rewrites its files at every sweep of its own. */
				changed |= table.count != current->count ||
					   (table.count &&
					    memcmp(table.entries, current->entries,
						   table.count * sizeof(*table.entries)) != 0);
				free(current->entries);
				*current = table;
			}
		}
		free(path);
	}
	return changed;
}

static const struct entry *find_entry(const struct table *table, uint64_t guid, unsigned port)
{
	const struct entry wanted = { guid, port, 0 };

	return table->count ? bsearch(&wanted, table->entries, table->count, sizeof(wanted),
				      compare_entries)
			    : NULL;
}

uint64_t keys_for(const struct keys *keys, enum mad_class class, uint64_t port_guid)
{
	enum key_file file = class == CLASS_DIRECTED ? M_KEYS
			     : class == CLASS_VENDOR ? VS_KEYS
						     : PM_KEYS;
	const struct entry *entry = find_entry(&keys->tables[file], port_guid, 0);

	return entry ? entry->value : keys->tables[file].common;
}

uint64_t keys_neighbor(const struct keys *keys, uint64_t port_guid, unsigned number)
{
	const struct entry *entry = find_entry(&keys->tables[NEIGHBORS], port_guid, number);

	return entry ? entry->value : 0;
}
