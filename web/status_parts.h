/* What the documents of web/status.h are made of. */
#ifndef IBMOND_WEB_STATUS_PARTS_H
#define IBMOND_WEB_STATUS_PARTS_H

#include "model/snapshot/readings.h"
#include "web/status.h"

/* "" if the request has none of that name. */
const char *status_parameter(const struct http_request *request, const char *name);

/* 0 if it is missing or no number. */
uint64_t status_number(const struct http_request *request, const char *name);

/* The chassis with this id, or that holds the chip with this GUID; or NULL. */
const struct chassis *status_chassis(const struct reader *reader, const char *id);

bool chassis_is_switch(const struct chassis *chassis);

/* Adds count, first, page and lastPage for the page that the request asks for. Returns first. */
size_t describe_page(json_t *object, const struct http_request *request, size_t count);

#define ROWS_PER_PAGE 50

/* Each sets nothing if the value is unknown: "" or NAN. */
void set_text(json_t *object, const char *key, const char *text);
void set_real(json_t *object, const char *key, double value);
void set_count(json_t *object, const char *key, size_t count);
void set_hex(json_t *object, const char *key, uint64_t value);
void set_flag(json_t *object, const char *key, bool flag);

/* Each returns the new value, borrowed. */
json_t *set_array(json_t *object, const char *key);
json_t *set_object(json_t *object, const char *key);
json_t *append_object(json_t *array);

/* Adds an object with each known reading of the table: its value, title and unit, by name. */
void set_readings(json_t *object, const char *key, const struct reading_desc *table,
		  const struct reader *reader, const void *item);

/* The id under which the page shows a chassis. */
void set_device_id(json_t *object, const char *key, const struct chassis *chassis);

/* The chassis under which the fleet lists a chip. */
const struct chassis *listed_chassis(const struct reader *reader, const struct chip *chip);

/* The id, name, kind, model, health and reachability. */
void describe_device(json_t *object, const struct reader *reader, const struct chassis *chassis);

/* Adds the worst alarms and the count of all. If chassis is not NULL, only that chassis's. */
void describe_alarms(json_t *object, const struct reader *reader, const struct chassis *chassis);

/* What it takes to name a port and to link to it. */
void describe_place(json_t *object, const struct reader *reader, const struct port *port);

/* Calls visit for each of the chip's ports, as the fleet lists them. */
void each_listed_port(const struct reader *reader, const struct chip *chip,
		      void (*visit)(const struct reader *, const struct port *, void *context),
		      void *context);

#endif
