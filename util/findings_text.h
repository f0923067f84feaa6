/* Prints a summary of findings (model/snapshot/findings.h) for a person, as ibmond --once and
 * ibmonctl both do. */
#ifndef IBMOND_UTIL_FINDINGS_TEXT_H
#define IBMOND_UTIL_FINDINGS_TEXT_H

#include <jansson.h>
#include <stdio.h>

#define USUAL_FINDINGS_SHOWN 5

/* Shows at most limit findings of each check. The document's text must be clean. */
void findings_print(FILE *stream, const json_t *summary, size_t limit);

#endif
