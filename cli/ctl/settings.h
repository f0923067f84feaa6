/* The daemon's configuration, as far as a client needs it. Only the daemon judges it. */
#ifndef IBMOND_CLI_CTL_SETTINGS_H
#define IBMOND_CLI_CTL_SETTINGS_H

#include "cli/ctl/call.h"
#include "cli/ctl/value.h"

/* As packaged. */
#define DAEMON_USER "ibmond"
#define DAEMON_GROUP "ibmond-daemon" /* of what only the daemon may open */

const char *settings_file(const struct call *call);

/* An object of sections, each an object of texts, with paths made absolute and no secrets. Names
 * are in lower case up to a colon, so text_at(settings, "redfish/socket") works. The caller drops
 * it. NULL if the file cannot be read, with the error set. */
json_t *settings_read(struct call *call);

/* The same, but empty if the file was not asked for by name and cannot be read. */
json_t *settings_read_if_any(struct call *call);

bool settings_flag(const json_t *section, const char *key, bool otherwise);

#endif
