#include "util/format.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MOST_DIGITS 16

struct room {
	char *at;
	size_t left; /* with the terminator's byte */
};

static bool add(struct room *room, const char *text, size_t length)
{
	if (length >= room->left)
		return false;
	memcpy(room->at, text, length);
	room->at += length;
	room->left -= length;
	return true;
}

static bool add_string(struct room *room, const char *text, int most)
{
	return text && add(room, text, most < 0 ? strlen(text) : strnlen(text, most));
}

static inline bool add_number(struct room *room, uint64_t number, unsigned base, size_t width)
{
	char digits[MOST_DIGITS];
	size_t count = 0;

	for (; number || count < width; number /= base)
		digits[sizeof(digits) - ++count] = "0123456789abcdef"[number % base];
	return add(room, digits + sizeof(digits) - count, count);
}

static inline bool skip(const char **format, const char *conversion)
{
	bool matches = !strncmp(*format, conversion, strlen(conversion));

	*format += matches ? strlen(conversion) : 0;
	return matches;
}

static bool convert(struct room *room, const char **format, va_list *args)
{
	if (skip(format, "%s"))
		return add_string(room, va_arg(*args, const char *), -1);
	if (skip(format, "%u"))
		return add_number(room, va_arg(*args, unsigned), 10, 1);
	if (skip(format, "%04x"))
		return add_number(room, va_arg(*args, unsigned), 16, 4);
	if (skip(format, "%016" PRIx64))
		return add_number(room, va_arg(*args, uint64_t), 16, 16);
	if (!skip(format, "%.*s"))
		return false;

	int most = va_arg(*args, int);

	return add_string(room, va_arg(*args, const char *), most);
}

size_t format_into(char *text, size_t size, const char *format, va_list args)
{
	struct room room = { text, size };
	const char *next = format;
	bool done;
	va_list own;

	va_copy(own, args);
	do {
		const char *literal = next;

		next = strchrnul(literal, '%');
		done = add(&room, literal, next - literal) &&
		       (!*next || convert(&room, &next, &own));
	} while (done && *next);
	va_end(own);
	if (!done)
		return vsnprintf(text, size, format, args);
	*room.at = '\0';
	return room.at - text;
}
