/* The parsers of single values. Each gets the first line; the other lines are names of hosts. */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>

#include "collectors/chassis/address.h"
#include "http/login.h"
#include "http/server.h"
#include "mibs/directory.h"
#include "redfish/events/address.h"
#include "redfish/protocol/parameters.h"
#include "util/hostlist.h"
#include "util/moment.h"

#define MOST_NAMES 16
#define LONGEST_NAME 64

static void check_cleaning(struct input input)
{
	char text[24];

	text_clean(text, 1 + input.size % sizeof(text), input.bytes, input.size);
	MUST(is_clean(text) && strlen(text) <= input.size);
}

static void check_numbers(const char *word)
{
	char written[32];
	uint64_t number, again;
	msec_t duration;
	struct error error;

	if (text_to_u64(word, 10, &number))
		MUST(!word[strspn(word, "0123456789")]);
	if (text_to_guid(word, &number)) {
		text_format(written, sizeof(written), GUID_FORMAT, number);
		MUST(text_to_guid(written, &again) && again == number);
	}
	if (parse_duration(word, &duration))
		MUST(duration >= 0);
	if (duration_parse(word, &duration))
		MUST(duration >= 0);
	if (!moment_parse(word, DAYS(20000), &duration, &error))
		MUST(duration >= 0);
}

/* None of these looks a name up. */
static void check_addresses(const char *word)
{
	struct address addresses[MAX_ADDRESSES];
	struct allow_list list = { 0 };
	struct error error;
	int count = addresses_parse(word, addresses, &error);

	MUST(count && count <= MAX_ADDRESSES);
	for (int i = 0; i < count; i++)
		MUST(addresses[i].host[0] && addresses[i].port && addresses[i].port <= UINT16_MAX);
	host_refusal(&list, word);
	if (!allow_list_parse(&list, word, &error))
		for (size_t i = 0; i < list.count; i++)
			MUST(list.networks[i].bits <= 128);
	MUST(http_address_check(word, &error) || strchr(word, ':'));
}

static void check_credentials(const char *word, struct input line)
{
	struct login login = { .users = users_none(), .address = "" };
	struct octets context;

	login_by_basic(&login, word, fuzz_now);
	MUST(login.role == ROLE_NONE);
	login_reset(&login);
	shared_unref(login.users);
	MUST(community_matches("public", (struct octets){ (const char *)line.bytes, line.size },
			       &context) ==
	     (!strncmp(word, "public@", 7) || (line.size == 6 && !strcmp(word, "public"))));
}

static bool is_host_name(const char *name)
{
	size_t length = 0;

	while (isalnum((unsigned char)name[length]) || name[length] == '-')
		length++;
	return length && length <= LONGEST_NAME && !name[length];
}

/* A list that is written from names can be read, and holds those names. */
static void check_host_lists(const char *word, struct input rest)
{
	char *owned[MOST_NAMES];
	const char *names[MOST_NAMES];
	char list[2 * MOST_NAMES * LONGEST_NAME];
	struct error error;
	bool is_list = !hostlist_check(word, &error);
	size_t count = 0;

	while (rest.size && count < MOST_NAMES) {
		char *name = text_of(take_until(&rest, '\n'));

		if (is_list)
			hostlist_match(word, name);
		if (is_host_name(name)) {
			names[count] = owned[count] = name;
			count++;
		} else {
			free(name);
		}
	}
	hostlist_format(list, sizeof(list), names, count);
	MUST(!count || !hostlist_check(list, &error));
	for (size_t i = 0; i < count; i++) {
		MUST(hostlist_match(list, owned[i]));
		free(owned[i]);
	}
}

void fuzz_one(struct input input)
{
	struct input line = take_until(&input, '\n');
	char *word = text_of(line);

	check_cleaning(line);
	check_numbers(word);
	check_addresses(word);
	check_credentials(word, line);
	check_host_lists(word, input);
	free(word);
}
