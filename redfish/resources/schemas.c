/* The schema of Oem.Ibmond. DMTF's schemas are not served: clients have their own. */
#include "redfish/schema/csdl.h"
#include "redfish/resources/device.h"
#include "redfish/common/links.h"
#include "redfish/common/alarm_event.h"
#include "redfish/resources/parts.h"
#include "redfish/resources/resources.h"

static const struct oem_type *const types[] = {
	&oem_fabric,          &oem_device,  &oem_endpoint,  &oem_port,     &oem_port_metrics,
	&oem_adapter_metrics, &oem_chassis, &oem_subsystem, &oem_part,     &oem_cable,
	&oem_daemon,          &oem_alarm,   &oem_series,    &oem_findings, &oem_events,
};

void list_schemas(const struct target *target, struct page *page)
{
	PAGE_OFFER(page, link_to("%s/Ibmond", target->uri));
}

json_t *build_schema_file(const struct target *target)
{
	json_t *file = resource_new(target, "The schema of Oem.Ibmond");

	put(file, "Schema", json_string("#" OEM_SCHEMA));
	put(file, "Languages", json_pack("[s]", "en"));
	put(file, "Location",
	    json_pack("[{s:s, s:s+}]", "Language", "en", "Uri", target->uri,
		      "/" OEM_SCHEMA ".json"));
	return file;
}

/* For ibmonctl and the tests. It is not a stable interface, so nothing links to it. */
json_t *build_readings(const struct target *target UNUSED)
{
	return readings_describe();
}

json_t *build_schema(const struct target *target UNUSED)
{
	return oem_schema(types, ARRAY_SIZE(types));
}

char *oem_csdl_document(void)
{
	return csdl_of_oem(types, ARRAY_SIZE(types));
}
