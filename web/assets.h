/* The files of web/page/, as they were when the program was built. Any thread. */
#ifndef IBMOND_WEB_ASSETS_H
#define IBMOND_WEB_ASSETS_H

#include "http/message.h"

/* "/" is index.html, and "/status/NAME" any other. NULL if there is none. */
const struct asset *asset_find(const char *path);

void asset_send(const struct asset *asset, struct http_reply *reply);

#endif
