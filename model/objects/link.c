#include "model/objects/link.h"

const struct speed_desc speed_descs[SPEED_COUNT] = {
	[SPEED_UNKNOWN] = { 0, 0 },
	[SPEED_SDR] = { 2500000, 2000000 },
	[SPEED_DDR] = { 5000000, 4000000 },
	[SPEED_QDR] = { 10000000, 8000000 },
	[SPEED_FDR10] = { 10312500, 10000000 },
	[SPEED_FDR] = { 14062500, 13636364 },
	[SPEED_EDR] = { 25781250, 25000000 },
	[SPEED_HDR] = { 53125000, 50000000 },
	[SPEED_NDR] = { 106250000, 100000000 },
	[SPEED_XDR] = { 212500000, 200000000 },
};

const char *const speed_names[SPEED_COUNT] = {
	"Unknown", "SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR",
};

const char *const fec_mode_names[FEC_MODE_COUNT] = {
	"Unknown", "None", "Firecode", "RS528", "RS271", "RS544", "RS544PLR", "RS271PLR",
};

const char *const port_state_names[PORT_STATE_COUNT] = {
	"Unknown", "Down", "Init", "Armed", "Active",
};

const char *const phys_state_names[PHYS_COUNT] = {
	"Unknown", "Sleep", "Polling", "Disabled", "Training", "LinkUp", "ErrorRecovery", "PhyTest",
};

bool link_is_up(const struct link *link)
{
	return link->state >= PORT_STATE_INIT;
}

uint64_t link_data_rate(unsigned lanes, enum link_speed speed)
{
	return (uint64_t)lanes * speed_descs[speed].data_kbps * 1000;
}

uint64_t link_signal_rate(unsigned lanes, enum link_speed speed)
{
	return (uint64_t)lanes * speed_descs[speed].signal_kbps * 1000;
}

bool link_is_slower(const struct link *link, const struct link *than)
{
	uint64_t rate = link_data_rate(link->lanes, link->speed);
	uint64_t other = link_data_rate(than->lanes, than->speed);

	if (rate && other)
		return rate < other;
	return (link->lanes && link->lanes < than->lanes) ||
	       (link->speed && link->speed < than->speed);
}

unsigned link_set_best(uint16_t set)
{
	return set ? 31 - (unsigned)__builtin_clz(set) : 0;
}
