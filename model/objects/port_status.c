#include "model/objects/port_status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/shared.h"
#include "util/text.h"

#define MOST_SINGLE_CAGES 41

#define BLOCKS_OF(slow)                                                                            \
	{                                                                                          \
		(slow)->lanes, (slow)->driver_counters, (slow)->cable, (slow)->phy                 \
	}

static void release_slow_status(void *block)
{
	const void *blocks[] = BLOCKS_OF((const struct slow_status *)block);

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		shared_unref(blocks[i]);
}

const struct slow_status *slow_status_new(void)
{
	return shared_new(sizeof(struct slow_status), release_slow_status);
}

struct slow_status *port_status_edit(struct port_status *status)
{
	struct slow_status *own = shared_if_sole(status->slow);

	if (own)
		return own;

	const void *blocks[] = BLOCKS_OF(status->slow);

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		shared_ref(blocks[i]);
	own = shared_new(sizeof(*own), release_slow_status);
	*own = *status->slow;
	shared_unref(status->slow);
	status->slow = own;
	return own;
}

void port_status_add_plane(struct port_status *cable, const struct port_status *plane)
{
	cable->was_up |= plane->was_up;
	if (plane->slow->link_changed_at > cable->slow->link_changed_at)
		cable->slow = plane->slow;
	if (!plane->link_stamp.at)
		return;
	if (!cable->link_stamp.at || plane->link.state > cable->link.state) {
		cable->link = plane->link;
		cable->link_stamp = plane->link_stamp;
	} else if (plane->link.state == cable->link.state) {
		cable->link.lanes += plane->link.lanes;
		if (plane->link.speed < cable->link.speed)
			cable->link.speed = plane->link.speed;
	}
}

const char *port_title(const struct port *port, const struct port_status *status,
		       char title[PORT_NAME_SIZE])
{
	const char *label = status->slow->label;

	text_format(title, PORT_NAME_SIZE, "1/%u", port->number);
	if (label[0] && strcmp(label, title) != 0 && !port->is_internal &&
	    port->chip->identity.kind == CHIP_SWITCH && !port->chip->module->slot_kind)
		text_format(title, PORT_NAME_SIZE, "%s (%s)", port->name, label);
	else
		text_copy(title, PORT_NAME_SIZE, port->name);
	return title;
}

/* What follows name in text, or NULL if text does not begin with it. */
static const char *after_name(const char *text, const char *name)
{
	for (;; text++, name++) {
		text += strspn(text, " ,");
		name += strspn(name, " ,");
		if (!*name)
			return text;
		if (tolower((unsigned char)*text) != tolower((unsigned char)*name))
			return NULL;
	}
}

static bool is_name(const char *text, const char *name)
{
	const char *rest = name[0] ? after_name(text, name) : NULL;

	return rest && !*rest;
}

static bool is_number(const char *text, unsigned number)
{
	uint64_t given;

	return text && text_to_u64(text, 10, &given) && given == number;
}

static bool is_adapter_port_called(const struct port *port, const char *text)
{
	const struct chip *chip = port->chip;
	const char *space = strchr(chip->name, ' ');
	const char *device = chip->inventory ? chip->inventory->device : space ? space + 1 : "";
	const char *rest = device[0] ? after_name(text, device) : NULL;

	return rest && (!*rest || (strchr("/:", *rest) && is_number(rest + 1, port->number)));
}

bool port_is_called(const struct port *port, const struct port_status *status, const char *text,
		    bool or_number)
{
	const struct module *module = port->chip->module;
	const char *label = status->slow->label;
	const char *rest = after_name(text, port->name);

	if (text[strspn(text, "0123456789")] == '\0')
		return or_number && is_number(text, port->number);
	if (rest && (!*rest || *rest == '('))
		return true;
	if (port->chip->identity.kind == CHIP_ADAPTER)
		return is_adapter_port_called(port, text);
	if (module->slot_kind) {
		char *end;

		text += toupper((unsigned char)*text) == 'L';
		return port->faceplate && strtoul(text, &end, 10) == module->slot && *end == '/' &&
		       is_number(end + 1, port->faceplate);
	}
	if (after_name(text, "IB"))
		text = after_name(text, "IB");
	/* Without a label of its own, only a switch with one port to a cage can be trusted to count
	 * its cages as its ports. */
	if (!label[0])
		return port->chip->identity.port_count <= MOST_SINGLE_CAGES &&
		       is_number(after_name(text, "1/"), port->number);
	return is_name(text, label) ||
	       (!strncmp(label, "1/", 2) && strchr(label + 2, '/') && is_name(text, label + 2));
}
