#include "web/facts.h"

const char *const redundancy_group_words[GROUP_COUNT] = { "supplies", "fans" };

const char *chassis_kind_word(const struct chassis *chassis)
{
	static const char *const words[] = {
		[CHASSIS_SWITCH] = "switch",
		[CHASSIS_MODULAR] = "director",
		[CHASSIS_CARD] = "adapter",
		[CHASSIS_HOST] = "host",
	};

	return words[chassis->kind];
}

const char *chip_firmware(const struct reader *reader, const struct chip *chip)
{
	return chip->inventory && chip->inventory->firmware[0]
		       ? chip->inventory->firmware
		       : reader_chip_product(reader, chip)->firmware;
}

msec_t source_read_at(const struct view *view)
{
	msec_t newest = 0;

	if (view->kind == SOURCE_HOST && !view->topology->chip_count)
		return view->swept_at;
	for (size_t i = 0; i < view->topology->chip_count; i++)
		if (view->chips[i].seen_at > newest)
			newest = view->chips[i].seen_at;
	return newest;
}

bool source_is_fresh(const struct reader *reader, const struct view *view)
{
	return stamp_is_fresh((struct stamp){ source_read_at(view), view->interval },
			      view->stats.sweep_duration, reader->now);
}

struct reader reader_open_now(struct model *model)
{
	struct reader reader = reader_open(model, 0);

	reader.now = clock_now();
	return reader;
}
