#include "redfish/links.h"
#include "redfish/resources.h"

json_t *build_versions(const struct target *target UNUSED)
{
	return json_pack("{s:s}", "v1", "/redfish/v1/");
}

json_t *build_root(const struct target *target)
{
	json_t *root = resource_new(target, "ibmond");

	/* The one resource whose URI ends in a slash, and whose Id is not its last segment. */
	put(root, "@odata.id", json_string("/redfish/v1/"));
	put(root, "Id", json_string("RootService"));
	put(root, "RedfishVersion", json_string("1.6.0"));
	put(root, "Product", json_string("ibmond"));
	put(root, "UUID", value_text(target->service->uuid));
	put_subordinate(root, target, "Cables");
	put_subordinate(root, target, "Chassis");
	put_subordinate(root, target, "Fabrics");
	put_subordinate(root, target, "JsonSchemas");
	put_subordinate(root, target, "Managers");
	put_subordinate(root, target, "Registries");
	put_path(root, "Links/ManagerProvidingService", link_to(MANAGER_URI));
	put_path(root, "Links/Sessions", link_to("/redfish/v1/SessionService/Sessions"));
	put_path(root, "ProtocolFeaturesSupported/TopSkipQuery", json_true());
	return root;
}
