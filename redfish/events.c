#include "redfish/routes.h"

const struct route event_routes[] = {
	{ 0 },
};
