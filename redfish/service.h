/* The Redfish service: a tree of resources, built for each request from one snapshot, and the
 * manager's actions. */
#ifndef IBMOND_REDFISH_SERVICE_H
#define IBMOND_REDFISH_SERVICE_H

#include "http/message.h"
#include "model/model.h"

/* The model must outlive the service, and the service must outlive the HTTP server. */
struct redfish_service *redfish_service_new(struct model *model);
void redfish_service_free(struct redfish_service *service);

struct event_hub;

/* Call it before the first request. Without a hub the EventService is disabled. */
void redfish_service_set_events(struct redfish_service *service, struct event_hub *events);

struct history;

/* Likewise. Without a history the TelemetryService is disabled. */
void redfish_service_set_history(struct redfish_service *service, struct history *history);

/* An http_handler for every path. Any thread. */
void redfish_handle(void *service, const struct http_request *request, struct http_reply *reply);

#endif
