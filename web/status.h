/* The JSON that the status page's scripts read. It is not a public interface; Redfish is. What is
 * unknown or stale is left out or null. Each returns a new reference, or NULL for "not found". */
#ifndef IBMOND_WEB_STATUS_H
#define IBMOND_WEB_STATUS_H

#include <jansson.h>

#include "http/message.h"
#include "model/snapshot/reader.h"

/* Health, sources, counts and the worst alarms. */
json_t *status_summary(const struct reader *reader, const struct http_request *request);

/* The worst findings of each subnet that is read from dumps. */
json_t *status_findings(const struct reader *reader, const struct http_request *request);

/* ?search=TEXT&kind=switches|adapters&page=N: one page of the matches: those that the resolver
 * finds, and then the worst. */
json_t *status_devices(const struct reader *reader, const struct http_request *request);

/* ?group=N: the switches by tier, and the links between them. */
json_t *status_map(const struct reader *reader, const struct http_request *request);

/* ?search=TEXT&severity=WORD&device=ID&page=N: one page of the alarms that fit, worst first. */
json_t *status_alarms(const struct reader *reader, const struct http_request *request);

/* ?id=GUID|host */
json_t *status_device(const struct reader *reader, const struct http_request *request);

/* ?guid=GUID&port=N */
json_t *status_port(const struct reader *reader, const struct http_request *request);

#endif
