/* Converts between the windows in which rules count errors and flaps, and their blobs. */
#include "agent/store/rows.h"

#include "util/bytes.h"

enum window_entry {
	ENTRY_WHAT = 0,
	ENTRY_TIME = 1,
	ENTRY_COUNT = 7,
	ENTRY_SIZE = 11,
};

static void put_entry(void *blob, unsigned what, msec_t at, uint32_t count)
{
	uint8_t entry[ENTRY_SIZE] = { [ENTRY_WHAT] = what };

	put_be(entry + ENTRY_TIME, ENTRY_COUNT - ENTRY_TIME, saved_time(at));
	put_be(entry + ENTRY_COUNT, ENTRY_SIZE - ENTRY_COUNT, count);
	strbuf_add(blob, (const char *)entry, sizeof(entry));
}

struct strbuf windows_to_blob(struct window_count *list, bool only_unsaved)
{
	struct strbuf blob = { 0 };

	window_count_save(list, only_unsaved, put_entry, &blob);
	return blob;
}

void windows_from_blob(struct window_count **list, struct blob blob)
{
	for (size_t at = 0; at + ENTRY_SIZE <= blob.size; at += ENTRY_SIZE) {
		const uint8_t *entry = blob.bytes + at;
		uint64_t time = get_be(entry + ENTRY_TIME, ENTRY_COUNT - ENTRY_TIME);

		window_count_restore(list, entry[ENTRY_WHAT], restored_time((int64_t)time),
				     get_be(entry + ENTRY_COUNT, ENTRY_SIZE - ENTRY_COUNT));
	}
}
