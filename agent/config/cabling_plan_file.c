#include "agent/config/cabling_plan_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/config/cabling_table.h"
#include "util/text.h"
#include "util/files/textfile.h"

#define MOST_LANES 12

/* Reads the first "S-0002c90300a00020" and returns what follows it, or NULL. */
static const char *take_node(const char *text, uint64_t *guid, bool *is_switch)
{
	const char *quote = strchr(text, '"');
	char *end;

	if (!quote || !quote[1] || quote[2] != '-')
		return NULL;
	*is_switch = quote[1] == 'S' || quote[1] == 's';
	*guid = strtoull(quote + 3, &end, 16);
	return *guid && *end == '"' ? end + 1 : NULL;
}

/* Parses "[17]". Returns 0 for anything else. */
static unsigned take_port(const char *text)
{
	char *end;
	unsigned long number = *text == '[' ? strtoul(text + 1, &end, 10) : 0;

	return number && number <= MAX_PORTS && *end == ']' ? number : 0;
}

/* Finds a word such as "4xEDR". Any other word, such as ibnetdiscover's "4x???", plans no rate. */
static void take_rate(const char *text, struct planned_link *link)
{
	for (; *text; text += strcspn(text, " \t"), text += strspn(text, " \t")) {
		char *end;
		unsigned long lanes = strtoul(text, &end, 10);

		if (*end != 'x' || !lanes || lanes > MOST_LANES)
			continue;

		size_t length = strcspn(++end, " \t\r");

		for (enum link_speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++) {
			if (strlen(speed_names[speed]) == length &&
			    !strncmp(end, speed_names[speed], length)) {
				link->lanes = lanes;
				link->speed = speed;
			}
		}
	}
}

/* [3] "H-0002c90300a00040"[1](2c90300a00041)  # "cn01 HCA-1" lid 4 4xEDR */
static bool parse_link(const char *line, struct planned_link *link)
{
	const char *rest = take_node(line, &link->far.guid, &link->far_is_switch);
	const char *name = rest ? strchr(rest, '"') : NULL;

	link->number = take_port(line);
	link->far.number = rest ? take_port(rest) : 0;
	if (rest)
		take_rate(strrchr(line, '"'), link);
	if (name)
		text_clean(link->far_name, sizeof(link->far_name), name + 1,
			   strcspn(name + 1, "\""));
	if (!link->far_name[0])
		text_format(link->far_name, sizeof(link->far_name), GUID_FORMAT, link->far.guid);
	return link->number && link->far.number;
}

static bool begins_node(const char *line)
{
	static const char *const words[] = { "Switch", "Ca", "Hca", "Rt" };
	size_t length = 0;

	while (isalpha((unsigned char)line[length]))
		length++;
	/* The keyword ends at any byte that is not visible ASCII, such as a no-break space. */
	if (isgraph((unsigned char)line[length]))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i]) == length && !strncasecmp(line, words[i], length))
			return true;
	return false;
}

static int read_topology(const char *path, struct cabling_plan *plan, struct error *error)
{
	struct textfile file;
	uint64_t node = 0;
	int rc = 0;

	if (textfile_open(&file, path, error) < 0)
		return -1;
	/* Lines that are neither nodes nor links are ignored: ids, comments, chassis headings and
	 * ibnetdiscover's warnings. */
	for (const char *line; !rc && (line = textfile_next(&file));) {
		struct planned_link link = { 0 };
		bool is_switch;

		if (begins_node(line) && !take_node(line, &node, &is_switch))
			rc = textfile_error(
				&file, error,
				"expected a node such as: Switch 36 \"S-0002c90300a00020\"");
		else if (*line != '[')
			continue;
		else if (!node || !parse_link(line, &link))
			rc = textfile_error(
				&file, error,
				"expected, under a Switch or Ca line, a link such as: "
				"[3] \"H-0002c90300a00040\"[1], with ports from 1 to %d",
				MAX_PORTS);
		else if (cabling_plan_at(plan, node, link.number))
			rc = textfile_error(&file, error, "port %u of this node is listed twice",
					    link.number);
		else
			cabling_plan_add(plan, node, &link);
		if (plan->nodes.count > MAX_NODES)
			rc = textfile_error(&file, error, "too many nodes: the limit is %d",
					    MAX_NODES);
	}
	textfile_close(&file);
	if (!rc && !plan->nodes.count)
		return error_set(error,
				 "%s lists no link; it should be what ibnetdiscover prints, "
				 "without -p or -l, or a table with the columns Device, Port, Peer "
				 "and Peer Port",
				 path);
	return rc;
}

int cabling_plan_read(const char *path, struct cabling_plan *plan, struct error *error)
{
	int rc = cabling_table_read(path, plan, error);

	return rc > 0 ? read_topology(path, plan, error) : rc;
}
