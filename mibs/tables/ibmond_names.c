/* IBMOND-MIB: ibmondNameTable, through which check_ibmond reaches the resolver. */
#include <stdlib.h>

#include "mibs/tables/ibmond_mib.h"
#include "model/snapshot/resolver.h"
#include "util/bytes.h"

enum {
	COLUMN_GUIDS = 2,
	COLUMN_COUNT,
	COLUMN_ONE_HOST,
};

static struct mib_value guids_of(const struct matches *matches)
{
	uint8_t octets[MIB_OCTETS_MAX];
	size_t length = 0;

	for (size_t i = 0; i < matches->count && length < sizeof(octets); i++) {
		const struct match *match = &matches->items[i];
		bool is_chip = match->chip && match->chassis->kind != CHASSIS_SWITCH;

		put_be(octets + length, sizeof(uint64_t),
		       is_chip ? match->chip->identity.guid : match->chassis->guid);
		length += sizeof(uint64_t);
	}
	return mib_octets(octets, length);
}

static struct mib_value look_up(const struct mib_scope *scope, const uint32_t *index, size_t length,
				unsigned column)
{
	char word[MIB_OID_MAX + 1] = "";

	for (size_t i = 0; i < length; i++) {
		if (!index[i] || index[i] > UINT8_MAX)
			return mib_absent();
		word[i] = (char)index[i];
	}

	struct matches matches = resolve(&scope->reader, word, false);
	struct mib_value value = !matches.count           ? mib_absent()
				 : column == COLUMN_GUIDS ? guids_of(&matches)
				 : column == COLUMN_COUNT
					 ? mib_gauge(matches.count)
					 : mib_truth(matches_are_one_host(&matches));

	free(matches.items);
	return value;
}

static size_t no_items(const struct mib_scope *scope UNUSED)
{
	return 0;
}

static const struct mib_rows name_rows = { .count = no_items, .look_up = look_up };

static const struct mib_table table = { IBMOND_ENTRY(21), COLUMN_GUIDS, COLUMN_ONE_HOST, &name_rows,
					NULL };

const struct mib_module ibmond_name_mib = { &table, 1 };
