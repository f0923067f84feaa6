/* JSON as text, indented by two and ending in a line feed. json_dumps() would take longer than all
 * the rest of a request, since it looks for cycles and checks every string again. */
#ifndef IBMOND_REDFISH_PRINT_H
#define IBMOND_REDFISH_PRINT_H

#include <jansson.h>

/* The caller frees it. The value has no cycle, and its strings are UTF-8. */
char *print_json(json_t *value);

#endif
