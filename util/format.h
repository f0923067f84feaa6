#ifndef IBMOND_UTIL_FORMAT_H
#define IBMOND_UTIL_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

#include "util/macros.h"

/* As vsnprintf(), which takes a tenth of a Redfish request just to set up its stream. It is left
 * whatever does not fit, or has more than %s, %.*s, %u and zero-padded hexadecimal. */
size_t format_into(char *text, size_t size, const char *format, va_list args) PRINTF_LIKE(3, 0);

#endif
