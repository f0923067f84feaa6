#include "mibs/modules.h"

const struct mib_module *const chassis_modules[] = { &snmpv2_mib, &if_mib, &ib_if_mib, NULL };

const struct mib_module *const own_port_modules[] = {
	&snmpv2_mib, &ib_if_mib, &ibmond_mib, &framework_mib, NULL,
};

/* snmpd has a system group and an engine of its own. */
const struct mib_module *const subagent_modules[] = { &ib_if_mib, &ibmond_mib, NULL };
