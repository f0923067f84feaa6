/* Each fixed switch and each adapter card is a chassis, under its chip's Id. */
#include "redfish/device.h"
#include "redfish/links.h"
#include "redfish/resources.h"

void list_chassis(const struct target *target, struct page *page)
{
	const struct fleet *fleet = target->reader->snapshot->fleet;

	for (size_t i = 0; i < fleet->chip_count; i++)
		PAGE_OFFER(page, link_chassis(fleet->chips[i]));
}

json_t *build_chassis(const struct target *target)
{
	json_t *chassis = device_resource(target);

	if (is_served_as_switch(target->chip)) {
		put(chassis, "ChassisType", json_string("RackMount"));
		put_path(chassis, "Links/Switches",
			 value_list(link_device(target->reader, target->chip)));
	} else {
		put(chassis, "ChassisType", json_string("Card"));
		put_subordinate(chassis, target, "NetworkAdapters");
	}
	return chassis;
}
