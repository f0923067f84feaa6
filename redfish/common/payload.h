/* The arguments of a resource builder, and helpers for JSON values. Functions that return a json_t
 * return a new reference, and functions that take a value take ownership of it. */
#ifndef IBMOND_REDFISH_COMMON_PAYLOAD_H
#define IBMOND_REDFISH_COMMON_PAYLOAD_H

#include <jansson.h>
#include <string.h>

#include "http/message.h"
#include "model/model.h"
#include "model/snapshot/reader.h"
#include "redfish/common/chassis_ref.h"
#include "util/json.h"
#include "util/macros.h"

#define URI_SIZE 192

/* What the builders have to work with besides the model. Immutable. */
struct redfish_service {
	struct model *model;
	struct event_hub *events; /* may be NULL; it has a lock of its own */
	struct history *history;  /* NULL if none is kept */
	char uuid[sizeof("01234567-0123-0123-0123-0123456789ab")];
};

/* The objects that a URI names; the others are NULL. Under /Fabrics, chip and port are from that
 * subnet's view. Elsewhere they are from the fleet. */
struct target {
	const struct http_request *request;
	char id[URI_SIZE]; /* the segment that matched {id} */
	const struct redfish_service *service;
	const struct reader *reader;
	const char *type; /* versioned, as in "Port.v1_18_0" */
	char uri[URI_SIZE];
	const struct view *view;
	const struct chip *chip;
	const struct port *port; /* of a cable, its upstream end */
	struct chassis_ref chassis_ref;
	const struct part *part;
	const struct sensor *sensor;
	const struct alarm *alarm;
	uint64_t sequence; /* of an event, which may have been dropped */
	const struct action *action;
	bool is_followed; /* reached by a link, and so built only for a moment */
};

/* These report to the request's allowance (http/allowance.h). After false the reply is discarded,
 * so the caller builds no more of it. */
bool target_may_build(const struct target *target, size_t resources);
bool target_may_keep(const struct target *target, size_t bytes);
bool target_may_block(const struct target *target);

/* The fleet's copy of the target's port: the one whose readings every output serves. */
const struct port *target_fleet_port(const struct target *target);

/* An object with @odata.id, @odata.type, Id and Name. */
json_t *resource_new(const struct target *target, const char *name_format, ...) PRINTF_LIKE(2, 3);

/* Sets a member. With value NULL the member is left out. */
static inline void put(json_t *object, const char *name, json_t *value)
{
	if (value)
		json_object_set_new_nocheck(object, name, value);
}

/* Like put(), but path may name nested objects, which are created as needed: "Links/Chassis". */
void put_path(json_t *object, const char *path, json_t *value);

/* Adds a link, under this name, to the resource of the same name below the target. */
void put_subordinate(json_t *resource, const struct target *target, const char *name);

/* An object with this one member. */
json_t *value_object(const char *name, json_t *value);

/* An array with this one value. Empty if value is NULL or null. */
json_t *value_list(json_t *value);

/* These return null for the model's unknown values: 0, or a negative decimal. */
json_t *value_positive(uint64_t number);
json_t *value_decimal(double number); /* to three places */
json_t *value_time(msec_t moment);
json_t *value_guid(uint64_t guid); /* also null for a stand-in GUID */

/* A measurement, which may be negative; null for NAN. */
json_t *value_reading(double number); /* to four places, since light is reported in 0.1 uW */
json_t *value_whole(double number);   /* as an integer */

/* A Location with a label, a LocationType and an ordinal number. A number of 0 means unknown. */
json_t *value_location(const char *label, const char *type, unsigned number);

#endif
