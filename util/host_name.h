#ifndef IBMOND_UTIL_HOST_NAME_H
#define IBMOND_UTIL_HOST_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A key that the adapters of one host share: a hash of the first word of the adapter's name, in any
 * letter case. An adapter with a factory name is a host of its own, and its GUID is the key. */
uint64_t host_key(const char *adapter_name, uint64_t guid);

/* Whether no host has named the adapter yet. */
bool is_factory_name(const char *adapter_name);

#define MOST_SHORT_NAMES 2
#define SHORT_NAME_SIZE 129

/* What else a device of this name is called: by its first word, by that word without a domain, and
 * "sw01" for "MF0;sw01:SX6036/U1". Returns how many there are. */
size_t short_names(const char *name, char names[MOST_SHORT_NAMES][SHORT_NAME_SIZE]);

#endif
