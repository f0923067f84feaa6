#ifndef IBMOND_UTIL_MACROS_H
#define IBMOND_UTIL_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define UNUSED __attribute__((unused))

/* -1, 0 or 1, for qsort() and bsearch(); subtracting would overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
