#include "agent/config/compare.h"

#include <string.h>

#include "agent/config/keys.h"

static bool same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool same_value(enum value_kind kind, const void *a, const void *b)
{
	switch (kind) {
	case VALUE_FLAG:
		return !memcmp(a, b, sizeof(bool));
	case VALUE_NUMBER:
		return !memcmp(a, b, sizeof(unsigned));
	case VALUE_DURATION:
		return !memcmp(a, b, sizeof(msec_t));
	case VALUE_PATH:
	case VALUE_TEXT:
		return same_text(*(char *const *)a, *(char *const *)b);
	default:
		/* Starting a collector again is always safe. */
		return false;
	}
}

/* Compares the keys of two sections that are stored in size bytes from offset on. */
static bool same_keys(enum section_kind kind, const void *a, const void *b, size_t offset,
		      size_t size)
{
	for (size_t i = 0; i < section_descs[kind].key_count; i++) {
		const struct key *key = &section_descs[kind].keys[i];

		if (key->offset >= offset && key->offset < offset + size &&
		    !same_value(key->kind, (const char *)a + key->offset,
				(const char *)b + key->offset))
			return false;
	}
	return true;
}

bool config_keeps_collector(const struct config *a, const struct config *b, const char *source)
{
	const struct fabric_config *x = config_fabric(a, source);
	const struct fabric_config *y = config_fabric(b, source);

	if (!x || !y)
		return !strcmp(a->host_name, b->host_name) &&
		       same_keys(SECTION_HOST, &a->host, &b->host,
				 offsetof(struct host_config, settings), sizeof(a->host.settings));
	return !x->ibdiagnet.path && !y->ibdiagnet.path &&
	       same_text(x->settings.channel.exclude, y->settings.channel.exclude) &&
	       same_keys(SECTION_FABRIC, x, y, offsetof(struct fabric_config, settings),
			 sizeof(x->settings));
}
