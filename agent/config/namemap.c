#include "agent/config/namemap.h"

#include <string.h>

#include "util/alloc.h"
#include "util/log.h"
#include "util/text.h"
#include "util/files/textfile.h"

/* Returns what is wrong with the line, or NULL. */
static const char *read_entry(char *line, struct map *names, bool *is_garbled)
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
		if (!textfile_oddity(name, ODD_ENCODING) && textfile_oddity(name, ODD_ANY))
			return "its name is not in plain quotes";
	}
	name = text_trim(name);
	if (!*name)
		return "it has no name";
	*is_garbled = textfile_oddity(name, ODD_ENCODING);
	if (!map_get(names, guid))
		map_put(names, guid, xstrdup(name));
	return NULL;
}

int name_map_read(const char *path, struct map *names, struct error *error)
{
	struct textfile file;
	struct error first;
	unsigned skipped = 0;
	unsigned garbled = 0;

	if (textfile_open(&file, path, error) < 0)
		return -1;
	for (char *line; (line = textfile_next(&file));) {
		bool is_garbled = false;
		const char *fault =
			*line && *line != '#' ? read_entry(line, names, &is_garbled) : NULL;

		if (fault && !skipped++) {
			error_format(&first, "line skipped: %s", fault);
			textfile_blame(&file, &first);
		}
		if (is_garbled && !garbled++)
			log_warning("config",
				    "%s:%u: the name is not UTF-8, so it is shown with '?'; "
				    "save the file as UTF-8",
				    path, file.line);
	}
	if (skipped)
		log_warning("config", "%s (%u skipped in all, %zu names read)", first.text, skipped,
			    names->count);
	textfile_close(&file);
	return 0;
}
