/* The metrics of the TelemetryService. One row gives a MetricDefinition, an entry in its report's
 * definition, and the values in the reports. */
#ifndef IBMOND_REDFISH_RESOURCES_METRICS_H
#define IBMOND_REDFISH_RESOURCES_METRICS_H

#include "history/query.h"
#include "model/objects/equipment.h"

/* The reports that have a metric. */
enum metric_family {
	OF_PORTS,    /* struct port_history */
	OF_SENSORS,  /* struct sensor_history */
	OF_FINDINGS, /* Report and Explain */
	OF_EVENTS,
};

enum metric_form {
	FORM_REAL,    /* a double; NAN has no value */
	FORM_COUNT,   /* a uint64_t; 0 has no value */
	FORM_SECONDS, /* an msec_t; likewise */
};

#define METRIC_PROPERTY_SIZE 96
#define MOST_METRICS 96

struct metric {
	const char *id;
	const char *help;
	const char *unit;     /* in UCUM; NULL for a plain number */
	const char *function; /* Redfish's CollectionFunction */
	enum metric_family family;
	enum metric_form form;
	size_t offset;    /* in the family's struct */
	unsigned subject; /* enum history_subject for a port, enum sensor_kind for a sensor */
	/* The property that it is worked out from, after the URI of the port or the sensor. */
	char property[METRIC_PROPERTY_SIZE];
};

/* Fills metrics with all of them, and returns their count. */
size_t metrics_list(struct metric metrics[MOST_METRICS]);

#endif
