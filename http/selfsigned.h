/* The certificate that ibmond makes for itself when none is configured. */
#ifndef IBMOND_HTTP_SELFSIGNED_H
#define IBMOND_HTTP_SELFSIGNED_H

#include "http/certificate.h"

#define SELFSIGNED_DAYS 3650

/* Loads redfish.crt and redfish.key from folder. Clients pin them, so they are made anew only if
 * they are unusable, are not current, or do not name the IP address. NULL on failure. */
const struct certificate *selfsigned_obtain(const char *folder, const char *address, time_t now,
					    struct error *error);

#endif
