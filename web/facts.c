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
