/* Shared blocks (util/shared.h) of which the process keeps one for each content. Any thread. */
#ifndef IBMOND_UTIL_INTERN_H
#define IBMOND_UTIL_INTERN_H

#include "util/alloc.h"

/* A new reference to a block with these bytes. */
NEVER_NULL const void *intern(const void *bytes, size_t size);

#endif
