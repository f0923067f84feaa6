#include "agent/namemap.h"

#include <string.h>

#include "util/alloc.h"
#include "util/log.h"
#include "util/text.h"
#include "util/textfile.h"

/* Returns what is wrong with the line, or NULL. */
static const char *read_entry(char *line, struct map *names)
{
	char *name = line + strcspn(line, " \t");
	uint64_t guid;

	if (*name)
		*name++ = '\0';
	if (!text_to_guid(line, &guid))
		return "it does not begin with a GUID";
	name = text_trim(name);
	if (*name == '"') {
		name++;
		name[strcspn(name, "\"")] = '\0';
	} else {
		name[strcspn(name, "#")] = '\0';
	}
	name = text_trim(name);
	if (!*name)
		return "it has no name";
	if (!map_get(names, guid))
		map_put(names, guid, xstrdup(name));
	return NULL;
}

int name_map_read(const char *path, struct map *names, struct error *error)
{
	struct textfile file;
	struct error first;
	unsigned skipped = 0;

	if (textfile_open(&file, path, error) < 0)
		return -1;
	for (char *line; (line = textfile_next(&file));) {
		const char *fault = *line && *line != '#' ? read_entry(line, names) : NULL;

		if (fault && !skipped++)
			error_format(&first, "%s:%u: line skipped: %s", path, file.line, fault);
	}
	if (skipped)
		log_warning("config", "%s (%u skipped in all, %zu names read)", first.text, skipped,
			    names->count);
	textfile_close(&file);
	return 0;
}
