#include "util/host_name.h"

#include <ctype.h>
#include <string.h>

#include "util/text.h"

#define LONGEST_WORD 255

/* These are in the descriptions of adapters that no host has named yet. */
static const char *const factory_words[] = { "Mellanox Technologies", "QLogic ", "localhost" };

bool is_factory_name(const char *adapter_name)
{
	for (size_t i = 0; i < ARRAY_SIZE(factory_words); i++)
		if (strstr(adapter_name, factory_words[i]))
			return true;
	return false;
}

size_t short_names(const char *name, char names[MOST_SHORT_NAMES][SHORT_NAME_SIZE])
{
	static const char managed[] = "MF0;";
	size_t whole = strlen(name);
	size_t word = strcspn(name, " ");
	size_t host = strcspn(name, " .");
	size_t count = 0;

	if (!strncmp(name, managed, strlen(managed)) && strchr(name, ':')) {
		const char *own = name + strlen(managed);

		text_clean(names[count++], SHORT_NAME_SIZE, own, strcspn(own, ":"));
	} else if (host && host < word) {
		text_clean(names[count++], SHORT_NAME_SIZE, name, host);
	}
	if (word && word < whole)
		text_clean(names[count++], SHORT_NAME_SIZE, name, word);
	return count;
}

uint64_t host_key(const char *adapter_name, uint64_t guid)
{
	char word[LONGEST_WORD];
	size_t length = 0;

	if (is_factory_name(adapter_name))
		return guid;
	for (; length < sizeof(word) && adapter_name[length] && adapter_name[length] != ' ';
	     length++)
		word[length] = (char)tolower((unsigned char)adapter_name[length]);
	return length ? bytes_hash(word, length) : guid;
}
