#include "model/snapshot/cabling.h"
#include "model/snapshot/findings.h"
#include "redfish/common/links.h"
#include "redfish/resources/resources.h"
#include "redfish/common/status.h"

static const struct oem_type oem_manager = {
	.name = "SubnetManager", OEM_READINGS(source_readings, OEM_PATH "SubnetManager/")
};

static const struct oem_type oem_collector = {
	.name = "Collector", OEM_READINGS(source_readings, OEM_PATH "Collector/")
};

static const struct oem_type oem_dump = { .name = "Dump",
					  OEM_READINGS(source_readings, OEM_PATH "Dump/") };

static const struct oem_property fabric_properties[] = {
	{ OEM(OBJECT, "SubnetManager", "The subnet manager that the local port obeys."),
	  .type = &oem_manager },
	{ OEM(OBJECT, "Collector", "The work of ibmond on this subnet."), .type = &oem_collector },
	{ OEM(OBJECT, "Dump", "Where the data is from, if the subnet is not swept."),
	  .type = &oem_dump },
	{ OEM(TEXT, "FindingsURI", "The summary of findings, a JSON document.") },
};

const struct oem_type oem_fabric = { OEM_TYPE("Fabric", fabric_properties),
				     OEM_READINGS(source_readings, OEM_PATH) };

void list_fabrics(const struct target *target, struct page *page)
{
	const struct snapshot *snapshot = target->reader->snapshot;

	for (size_t i = 0; i < snapshot->fabric_count; i++)
		PAGE_OFFER(page, link_to("%s/%s", target->uri, snapshot->fabrics[i]->name));
}

json_t *build_fabric(const struct target *target)
{
	const struct view *view = target->view;
	bool collecting = reader_view_is_collecting(target->reader, view);
	json_t *fabric = resource_new(target, "InfiniBand subnet %s", view->name);

	put(fabric, "FabricType", json_string("InfiniBand"));
	put(fabric, "Status", status_of_fabric(target->reader, view, collecting));
	put_subordinate(fabric, target, "Switches");
	put_subordinate(fabric, target, "Endpoints");

	json_t *oem = oem_attach(fabric, &oem_fabric);

	oem_read(oem, &oem_fabric, target->reader, view);
	oem_set(oem, "Collector", oem_readings(&oem_collector, target->reader, view));
	oem_set(oem, "FindingsURI", json_sprintf("%s/" OEM_PATH "Findings.json", target->uri));
	if (view_is_dump(view))
		oem_set(oem, "Dump", oem_readings(&oem_dump, target->reader, view));
	if (reader_manager(target->reader, view))
		oem_set(oem, "SubnetManager", oem_readings(&oem_manager, target->reader, view));
	return fabric;
}

json_t *build_findings(const struct target *target)
{
	return findings_json(target->reader, target->view, MOST_FINDINGS_LISTED);
}

json_t *build_cabling(const struct target *target)
{
	return cabling_json(target->reader, target->view, MOST_CABLING_LISTED);
}
