#include "util/hostlist.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

#define DIGITS "0123456789"
#define SEPARATORS ", \t"
#define MOST_DIGITS 9
#define LONGEST_NAME 255

struct range {
	unsigned long first, last;
	size_t width; /* digits that its numbers are padded to */
};

/* Reads "7" or "001-500", and returns what follows, or NULL. */
static const char *take_range(const char *text, struct range *range)
{
	char *end;

	range->width = strspn(text, DIGITS);
	if (!range->width || range->width > MOST_DIGITS)
		return NULL;
	range->first = range->last = strtoul(text, &end, 10);
	if (*end == '-' && isdigit((unsigned char)end[1]))
		range->last = strtoul(end + 1, &end, 10);
	return range->first <= range->last && (*end == ',' || *end == ']') ? end : NULL;
}

int hostlist_check(const char *list, struct error *error)
{
	struct range range;

	if (!list[strspn(list, SEPARATORS)])
		return error_set(error, "no device is named; write * for all");
	for (const char *next = list; (next = strpbrk(next, "[]")); next++) {
		bool opened = *next == '[';

		while (opened && next && *next != ']')
			next = take_range(next + 1, &range);
		if (!opened || !next)
			return error_set(error, "\"%s\" is not a host list such as cn[001-500,600]",
					 list);
	}
	return 0;
}

static bool has_number(const char *ranges, const char *digits, size_t length)
{
	unsigned long number = 0;
	struct range range;

	for (size_t i = 0; i < length; i++)
		number = 10 * number + (unsigned long)(digits[i] - '0');
	while (*ranges != ']' && (ranges = take_range(ranges + 1, &range)))
		if (number >= range.first && number <= range.last &&
		    (length == range.width || (length > range.width && digits[0] != '0')))
			return true;
	return false;
}

/* Advances the match by one element of the pattern. reached marks every position in the name that
 * the pattern so far can reach. This avoids backtracking, so no pattern is slow. */
static void step(const char *element, const char *name, size_t length,
		 bool reached[LONGEST_NAME + 1])
{
	bool next[LONGEST_NAME + 1] = { 0 };

	for (size_t at = 0; at <= length; at++) {
		if (*element == '*')
			next[at] = reached[at] || (at && next[at - 1]);
		else if (!reached[at] || at == length)
			continue;
		else if (*element != '[')
			next[at + 1] = *element == '?' || tolower((unsigned char)*element) ==
								  tolower((unsigned char)name[at]);
		else
			for (size_t n = 1;
			     n <= MOST_DIGITS && isdigit((unsigned char)name[at + n - 1]); n++)
				next[at + n] |= has_number(element, name + at, n);
	}
	memcpy(reached, next, sizeof(next));
}

bool hostlist_match(const char *list, const char *name)
{
	size_t length = strnlen(name, LONGEST_NAME);

	while (*(list += strspn(list, SEPARATORS))) {
		bool reached[LONGEST_NAME + 1] = { true };

		for (; *list && !strchr(SEPARATORS, *list); list++) {
			step(list, name, length, reached);
			if (*list == '[' && !(list = strchr(list, ']')))
				return false;
		}
		if (reached[length])
			return true;
	}
	return false;
}

/* The digits that a range's numbers all begin with are part of the prefix, so that the lists of
 * many racks, such as cn[001-008] and cn[011-018], are filed apart. */
static void index_pattern(struct prefix_index *index, const char *pattern, size_t number)
{
	size_t stem = strcspn(pattern, "*?[");
	const char *ranges = pattern + stem;
	struct range range;

	if (*ranges != '[') {
		prefix_index_add(index, pattern, stem, pattern, number);
		return;
	}
	while (*ranges != ']' && (ranges = take_range(ranges + 1, &range))) {
		char *first =
			xasprintf("%.*s%0*lu", (int)stem, pattern, (int)range.width, range.first);
		char *last =
			xasprintf("%.*s%0*lu", (int)stem, pattern, (int)range.width, range.last);
		bool same_length = strlen(first) == strlen(last);
		size_t shared = stem;

		while (same_length && first[shared] && first[shared] == last[shared])
			shared++;
		prefix_index_add(index, first, shared, pattern, number);
		free(first);
		free(last);
	}
}

void hostlist_index(struct prefix_index *index, const char *list, size_t number)
{
	while (*(list += strspn(list, SEPARATORS))) {
		const char *end = list;

		while (*(end += strcspn(end, "[" SEPARATORS)) == '[')
			end += strcspn(end, "]");

		char *pattern = xasprintf("%.*s", (int)(end - list), list);

		index_pattern(index, pattern, number);
		free(pattern);
		list = end;
	}
}

/* The length of what comes before a name's last number. */
static size_t stem_length(const char *name)
{
	size_t length = strlen(name);
	size_t stem = length;

	while (stem && length - stem < MOST_DIGITS && isdigit((unsigned char)name[stem - 1]))
		stem--;
	return stem;
}

static bool same_stem(const char *a, const char *b)
{
	size_t stem = stem_length(a);

	return stem == stem_length(b) && !strncmp(a, b, stem) && a[stem] && b[stem];
}

static int compare_names(const void *left, const void *right)
{
	const char *a = *(const char *const *)left;
	const char *b = *(const char *const *)right;
	size_t stem_a = stem_length(a);
	size_t stem_b = stem_length(b);
	int order = strncmp(a, b, stem_a < stem_b ? stem_a : stem_b);

	if (order || stem_a != stem_b)
		return order ? order : COMPARE(stem_a, stem_b);
	return strlen(a) != strlen(b) ? COMPARE(strlen(a), strlen(b)) : strcmp(a, b);
}

static bool follows(const char *name, const char *before, size_t stem)
{
	char expected[16];

	snprintf(expected, sizeof(expected), "%0*lu", (int)strlen(before + stem),
		 strtoul(before + stem, NULL, 10) + 1);
	return !strcmp(name + stem, expected);
}

/* The names all have the same stem. */
static void put_group(FILE *out, const char **names, size_t count)
{
	size_t stem = stem_length(names[0]);

	if (count == 1) {
		fputs(names[0], out);
		return;
	}
	fprintf(out, "%.*s[", (int)stem, names[0]);
	for (size_t first = 0, last; first < count; first = last + 1) {
		for (last = first; last + 1 < count && follows(names[last + 1], names[last], stem);)
			last++;
		fprintf(out, "%s%s", first ? "," : "", names[first] + stem);
		if (last > first)
			fprintf(out, "-%s", names[last] + stem);
	}
	fputc(']', out);
}

void hostlist_format(char *text, size_t size, const char **names, size_t count)
{
	char *whole = NULL;
	size_t length = 0;
	size_t unique = 0;
	FILE *out = open_memstream(&whole, &length);

	text[0] = '\0';
	if (!out)
		return;
	array_sort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!unique || strcmp(names[unique - 1], names[i]) != 0)
			names[unique++] = names[i];
	for (size_t first = 0, end; first < unique; first = end) {
		for (end = first + 1; end < unique && same_stem(names[first], names[end]);)
			end++;
		fputs(first ? "," : "", out);
		put_group(out, names + first, end - first);
	}
	fclose(out);
	snprintf(text, size, length < size ? "%.*s" : "%.*s...",
		 (int)(length < size ? length : size - 4), whole);
	free(whole);
}

/* name holds the length bytes that are already expanded, and rest is what follows them. */
static int expand(struct host_names *names, char name[LONGEST_NAME + 1], size_t length,
		  const char *rest, struct error *error)
{
	size_t plain = strcspn(rest, "[" SEPARATORS);

	if (names->count == MOST_HOSTS)
		return error_set(error, "that is more than %d hosts", MOST_HOSTS);
	if (length + plain > LONGEST_NAME)
		return error_set(error, "a host's name has at most %d characters", LONGEST_NAME);
	memcpy(name + length, rest, plain);
	length += plain;
	rest += plain;
	if (*rest != '[') {
		*ARRAY_APPEND(names->names, names->count) = xasprintf("%.*s", (int)length, name);
		return 0;
	}

	const char *after = strchr(rest, ']') + 1;

	for (char *next = (char *)rest; *next != ']';) {
		int width = (int)strspn(next + 1, "0123456789");
		unsigned long number = strtoul(next + 1, &next, 10);
		unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : number;

		for (; number <= last; number++) {
			int digits = snprintf(name + length, LONGEST_NAME + 1 - length, "%0*lu",
					      width, number);

			if (expand(names, name, length + digits, after, error))
				return -1;
		}
	}
	return 0;
}

int host_names_expand(struct host_names *names, const char *list, struct error *error)
{
	char name[LONGEST_NAME + 1];

	if (hostlist_check(list, error))
		return -1;
	while (*(list += strspn(list, SEPARATORS))) {
		if (expand(names, name, 0, list, error))
			return -1;
		while (*(list += strcspn(list, "[" SEPARATORS)) == '[')
			list = strchr(list, ']');
	}
	return 0;
}

void host_names_free(struct host_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->names[i]);
	free(names->names);
	*names = (struct host_names){ 0 };
}
