#include "redfish/routes.h"

/* The root's schema requires the collection. Basic authentication makes no sessions. */
static void list_sessions(const struct target *target UNUSED, struct page *page UNUSED)
{
}

const struct route access_routes[] = {
	{ "/redfish/v1/SessionService/Sessions", "SessionCollection", .list = list_sessions },
	{ 0 },
};
