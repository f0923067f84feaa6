#include "collectors/host/qib.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "collectors/eeprom.h"
#include "util/shared.h"
#include "util/text.h"

#define DUMP_SIZE 256
#define QSFP_LANES 0x0f

/* The driver's own summary comes first. The rows of hex after it hold the same, with checksums. */
static size_t parse_dump(char *text, uint8_t dump[DUMP_SIZE])
{
	size_t size = 0;

	for (char *line; (line = strsep(&text, "\n"));)
		for (; line[0] == ' ' && isxdigit((unsigned char)line[1]) && size < DUMP_SIZE;)
			dump[size++] = strtoul(line, &line, 16);
	return size;
}

void qib_read_cable(const struct sysfs_dir *port, const struct sysfs_dir *ipathfs,
		    const char *device, unsigned number, struct port_record *record,
		    struct stamp stamp)
{
	const struct sysfs_dir *dir = port;
	char file[64] = "linkcontrol/qsfp";
	char text[4096];
	uint8_t dump[DUMP_SIZE];
	struct eeprom eeprom;
	struct cable cable = cable_unknown();

	if (!sysfs_exists(dir, file) && !strncmp(device, "qib", 3)) {
		dir = ipathfs;
		text_format(file, sizeof(file), "%s/qsfp%u", device + 3, number);
	}
	if (!sysfs_exists(dir, file))
		return;
	sysfs_text(dir, file, text, sizeof(text));
	eeprom_load(&eeprom, dump, parse_dump(text, dump));
	/* The read fails alike for an empty cage and for a module that does not answer. */
	if (eeprom_is_readable(&eeprom))
		cable.state = CAGE_PLUGGED;
	cable.stamp = stamp;
	cable.cage = number;
	cable.lane_mask = QSFP_LANES;
	eeprom_decode(&eeprom, &cable);
	ledger_port_cable(record, &cable);
	shared_unref(cable.monitors);
}
