/* Limits on clients. docs/redfish-access.md lists them for operators. */
#ifndef IBMOND_HTTP_LIMITS_H
#define IBMOND_HTTP_LIMITS_H

#include "util/clock.h"

#define HTTP_MAX_BODY 65536
#define HTTP_MAX_URL 8192

/* For each listener. Spare connections are used only to send a refusal. Both listeners together
 * stay under the usual limit of 1024 descriptors. */
#define HTTP_MAX_CONNECTIONS 256
#define HTTP_MAX_CONNECTIONS_PER_ADDRESS 64
#define HTTP_SPARE_CONNECTIONS 16
#define HTTP_WAIT_FOR_ROOM SECONDS(1)

#define MEBIBYTES(count) ((size_t)(count) << 20)

/* A request that needs more is a slow one, and runs on a worker. See http/allowance.h. */
#define HTTP_QUICK_STEPS 256
#define HTTP_QUICK_MEMORY MEBIBYTES(1)
#define HTTP_WORKERS 3

/* For the replies of both listeners that are being built or sent. Large replies leave the last
 * part to small ones, such as those of health checks. */
#define HTTP_REPLY_MEBIBYTES 52
#define HTTP_REPLY_MEMORY MEBIBYTES(HTTP_REPLY_MEBIBYTES)
#define HTTP_LARGE_REPLY_MEMORY MEBIBYTES(48)
#define HTTP_REPLY_MEMORY_PER_ACCOUNT MEBIBYTES(32)
#define HTTP_SMALL_REPLY (MEBIBYTES(1) / 4)

#define HTTP_IDLE_SECONDS 30
/* For a new connection's first line, and again for the rest of each request. It does not run while
 * the request is handled. */
#define HTTP_REQUEST_TIME SECONDS(10)
/* Time for the client to read a whole reply, other than a stream. */
#define HTTP_REPLY_TIME MINUTES(5)

#endif
