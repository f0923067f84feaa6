/* Reading Redfish payloads. A path is names joined by '/', with numbers for arrays. All results are
 * borrowed, and anything that is missing reads like null. */
#ifndef IBMOND_CLI_CTL_VALUE_H
#define IBMOND_CLI_CTL_VALUE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define OEM "Oem/Ibmond/"
#define URI "@odata.id"

/* NULL for null too. */
json_t *value_at(const json_t *object, const char *path);

/* "" if it is not text. */
const char *text_at(const json_t *object, const char *path);
bool text_is(const json_t *object, const char *path, const char *text);

/* 0 if there is none. */
json_int_t integer_at(const json_t *object, const char *path);
uint64_t guid_at(const json_t *object, const char *path);

/* Makes all text in a payload safe to print, in place. */
void value_clean(json_t *value);

#endif
