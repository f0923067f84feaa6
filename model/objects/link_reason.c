#include "model/objects/link_reason.h"

#include <stddef.h>

#include "util/macros.h"

const char *const cause_names[CAUSE_COUNT] = {
	"Unknown",  "None",  "Command", "Unplugged", "NoPartner", "Peer",  "Signal",
	"Mismatch", "Cable", "Module",  "Heat",      "Power",     "Stall", "Device",
};
const char *const drop_blame_names[BLAME_COUNT] = { "Unknown", "ThisEnd", "FarEnd" };
const char *const drop_intent_names[INTENT_COUNT] = { "Unknown", "Intended", "Unintended" };

struct code_range {
	uint16_t first, last;
	enum cause cause;
	const char *words;
};

static const struct code_range drop_codes[] = {
	{ 2, 2, CAUSE_SIGNAL, "the bit error rate was too high" },
	{ 3, 3, CAUSE_SIGNAL, "the receiver lost block lock" },
	{ 4, 4, CAUSE_SIGNAL, "the lanes lost alignment" },
	{ 5, 5, CAUSE_SIGNAL, "error correction lost synchronisation" },
	{ 6, 6, CAUSE_SIGNAL, "the receiver lost its clock" },
	{ 7, 7, CAUSE_DEVICE, "a FIFO overflowed" },
	{ 8, 8, CAUSE_SIGNAL, "a false SKIP was received" },
	{ 9, 9, CAUSE_SIGNAL, "there were too many minor errors" },
	{ 10, 10, CAUSE_SIGNAL, "retransmission timed out" },
	{ 11, 11, CAUSE_SIGNAL, "heartbeats failed" },
	{ 12, 12, CAUSE_STALL, "flow-control credits stopped arriving" },
	{ 13, 13, CAUSE_SIGNAL, "there were too many link integrity errors" },
	{ 14, 14, CAUSE_STALL, "the receive buffer overran" },
	{ 15, 15, CAUSE_COMMAND, "a local command closed the port" },
	{ 16, 16, CAUSE_SIGNAL, "a local command closed the port while its error rate was high" },
	{ 17, 17, CAUSE_COMMAND, "an in-band command closed the port" },
	{ 18, 18, CAUSE_SIGNAL,
	  "an in-band command closed the port while its error rate was high" },
	{ 20, 20, CAUSE_PEER, "the peer signalled a fault" },
	{ 21, 21, CAUSE_PEER, "the peer began retraining" },
	{ 22, 22, CAUSE_COMMAND, "a management command closed the port" },
	{ 23, 23, CAUSE_UNPLUGGED, "the cable was pulled" },
	{ 24, 24, CAUSE_MODULE, "the module could not be read" },
	{ 25, 25, CAUSE_HEAT, "the module was too hot" },
	{ 26, 26, CAUSE_MODULE, "the module drew too much current" },
	{ 27, 27, CAUSE_POWER, "the module was over the power budget" },
	{ 28, 28, CAUSE_SIGNAL, "the raw bit error rate was too high" },
	{ 29, 29, CAUSE_SIGNAL, "the effective bit error rate was too high" },
	{ 30, 30, CAUSE_SIGNAL, "the symbol error rate was too high" },
	{ 31, 31, CAUSE_STALL, "flow-control credits stopped arriving" },
	{ 32, 32, CAUSE_COMMAND, "the peer went to sleep" },
	{ 33, 33, CAUSE_COMMAND, "the peer was disabled" },
	{ 34, 34, CAUSE_COMMAND, "the peer was disabled and locked" },
	{ 35, 35, CAUSE_PEER, "the peer overheated" },
	{ 36, 36, CAUSE_COMMAND, "the peer was forced down" },
	{ 37, 37, CAUSE_COMMAND, "the peer was reset" },
	{ 38, 38, CAUSE_COMMAND, "the device was reset" },
	{ 39, 39, CAUSE_SIGNAL, "there were too many retransmissions" },
	{ 43, 43, CAUSE_SIGNAL, "the link had to recover too often" },
	{ 45, 45, CAUSE_SIGNAL, "errors cost too much bandwidth" },
	{ 47, 47, CAUSE_SIGNAL, "the symbol error rate was too high" },
	{ 60, 60, CAUSE_MODULE, "the module reset itself" },
};

#define NOT_NEGOTIATED CAUSE_NO_PARTNER, "negotiation with the far end fails"
#define NOT_TRAINED CAUSE_SIGNAL, "link training fails"
#define POOR_SIGNAL CAUSE_SIGNAL, "the signal is poor"
#define NOT_RATED CAUSE_CABLE, "the cable is not rated for the protocol"
#define INTERNAL_ERROR CAUSE_DEVICE, "the device has an internal error"
#define MODULE_STUCK CAUSE_MODULE, "the module's state machine failed"

/* A port with nothing at its far end also reports that negotiation fails. */
static const struct code_range obstacle_codes[] = {
	{ 0, 0, CAUSE_NONE, "the firmware sees nothing wrong" },
	{ 1, 1, CAUSE_COMMAND, "the port is closed by command" },
	{ 2, 4, NOT_NEGOTIATED },
	{ 5, 8, NOT_TRAINED },
	{ 9, 13, CAUSE_MISMATCH, "the settings of the two ends do not match" },
	{ 14, 14, CAUSE_PEER, "the peer signals a fault" },
	{ 15, 15, POOR_SIGNAL },
	{ 16, 16, NOT_RATED },
	{ 17, 17, POOR_SIGNAL },
	{ 18, 19, INTERNAL_ERROR },
	{ 22, 23, INTERNAL_ERROR },
	{ 24, 32, NOT_RATED },
	{ 34, 35, CAUSE_MISMATCH, "the speed was lowered" },
	{ 38, 39, NOT_NEGOTIATED },
	{ 42, 42, POOR_SIGNAL },
	{ 48, 49, POOR_SIGNAL },
	{ 50, 50, INTERNAL_ERROR },
	{ 52, 52, POOR_SIGNAL },
	{ 55, 55, INTERNAL_ERROR },
	{ 56, 56, CAUSE_MODULE, "the clocks of the module's lanes differ" },
	{ 57, 57, CAUSE_NO_PARTNER, "no signal is received" },
	{ 60, 60, CAUSE_NO_PARTNER, "no partner has answered for a long time" },
	{ 62, 66, NOT_TRAINED },
	{ 69, 69, NOT_NEGOTIATED },
	{ 70, 70, CAUSE_SIGNAL, "the error rate is too high" },
	{ 1024, 1024, CAUSE_UNPLUGGED, "no cable is plugged in" },
	{ 1025, 1025, CAUSE_CABLE, "another maker's long-range module is not allowed" },
	{ 1026, 1026, CAUSE_MODULE, "the module's I2C bus is stuck" },
	{ 1027, 1027, CAUSE_MODULE, "the module's EEPROM is bad or not understood" },
	{ 1028, 1028, CAUSE_CABLE, "the cable's part number is not allowed" },
	{ 1029, 1029, CAUSE_CABLE, "the cable is not supported" },
	{ 1030, 1030, CAUSE_HEAT, "the module is too hot" },
	{ 1031, 1031, CAUSE_MODULE, "the module is shorted" },
	{ 1032, 1032, CAUSE_POWER, "the module is over the cage's power budget" },
	{ 1033, 1033, CAUSE_COMMAND, "management has forced the port down" },
	{ 1034, 1034, CAUSE_COMMAND, "the module is disabled by command" },
	{ 1035, 1035, CAUSE_POWER, "the module is over the system's power budget" },
	{ 1036, 1036, CAUSE_CABLE, "the module's media type is not enabled" },
	{ 1040, 1040, CAUSE_POWER, "the module is over the PCIe slot's power budget" },
	{ 1042, 1042, MODULE_STUCK },
	{ 1043, 1046, CAUSE_CABLE, "the module's stamping lowers the speed" },
	{ 1047, 1048, MODULE_STUCK },
	{ 1050, 1053, CAUSE_MODULE, "the module did not boot" },
	{ 1054, 1054, CAUSE_MODULE, "the module is held in low power" },
	{ 1055, 1063, CAUSE_MODULE, "the external laser has a fault" },
};

static const struct reason unknown_reason = { CAUSE_UNKNOWN, "", false };

static struct reason look_up(const struct code_range *table, size_t count, unsigned code)
{
	for (const struct code_range *row = table; row < table + count; row++)
		if (row->first <= code && code <= row->last)
			return (struct reason){ row->cause, row->words, false };
	return unknown_reason;
}

static struct reason reason_of_code(unsigned code)
{
	return look_up(drop_codes, ARRAY_SIZE(drop_codes), code);
}

/* When one end closes a link, the other sees only that its signal has gone. */
static bool far_end_says_more(const struct link_drop *drop)
{
	enum cause near = reason_of_code(drop->local_code).cause;
	enum cause far = reason_of_code(drop->remote_code).cause;

	if (far == CAUSE_UNKNOWN || near == CAUSE_UNKNOWN)
		return far != CAUSE_UNKNOWN;
	if (far == CAUSE_PEER || near == CAUSE_PEER)
		return far != CAUSE_PEER;
	return near == CAUSE_SIGNAL && (far != CAUSE_SIGNAL || drop->blame == BLAME_FAR_END);
}

uint8_t drop_code(const struct link_drop *drop)
{
	return far_end_says_more(drop) ? drop->remote_code : drop->local_code;
}

struct reason drop_reason(const struct link_drop *drop)
{
	struct reason reason = reason_of_code(drop_code(drop));

	reason.is_far = far_end_says_more(drop);
	return reason;
}

enum drop_intent drop_intent(const struct link_drop *drop)
{
	if (drop->intent)
		return drop->intent;
	return drop_reason(drop).cause == CAUSE_COMMAND ? INTENT_INTENDED : INTENT_UNKNOWN;
}

struct reason obstacle_reason(const struct link_obstacle *obstacle)
{
	return obstacle->stamp.at
		       ? look_up(obstacle_codes, ARRAY_SIZE(obstacle_codes), obstacle->code)
		       : unknown_reason;
}
