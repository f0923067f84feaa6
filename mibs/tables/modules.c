#include "mibs/tables/modules.h"

#include "mibs/tables/ibmond_mib.h"

const struct mib_module *const chassis_modules[] = {
	&lldp_mib,
	&snmpv2_mib,
	&if_mib,
	&host_resources_mib,
	&ifx_mib,
	&entity_mib,
	&entity_sensor_mib,
	&entity_state_mib,
	&ib_if_mib,
	IBMOND_CHASSIS_MODULES,
	NULL,
};

const struct mib_module *const own_port_modules[] = {
	&snmpv2_mib, &ib_if_mib, IBMOND_MODULES, &framework_mib, NULL,
};

/* snmpd has a system group and an engine of its own. */
const struct mib_module *const subagent_modules[] = { &ib_if_mib, IBMOND_MODULES, NULL };
