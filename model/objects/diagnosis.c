#include "model/objects/diagnosis.h"

#include <math.h>

#include "util/text.h"

const char *const suspect_names[SUSPECT_COUNT] = {
	"Unknown", "Cable",   "Module",   "Fibre",  "Lane", "Port",
	"Switch",  "Cooling", "Settings", "Supply", "Fan",  "Board",
};

/* clang-format off */
const struct diagnosis_desc diagnosis_descs[DIAGNOSIS_KIND_COUNT] = {
	[DIAGNOSIS_INTENDED] = { SUSPECT_UNKNOWN, "If this was not meant, enable or start",
		"a command or a restart took the link down", NULL },
	[DIAGNOSIS_UNPLUGGED] = { SUSPECT_CABLE, "Plug the cable back into",
		"the firmware says that it was pulled", NULL },
	[DIAGNOSIS_MODULE_FAULT] = { SUSPECT_MODULE, "Reseat or replace the module in",
		"the module has a fault of its own", NULL },
	[DIAGNOSIS_WRONG_CABLE] = { SUSPECT_CABLE, "Use another kind of cable in",
		"the port does not support this one, or cannot power it", NULL },
	[DIAGNOSIS_MISMATCH] = { SUSPECT_SETTINGS,
		"Compare the speeds and FEC modes that are enabled at both ends of",
		"the firmware says that the ends do not agree", NULL },
	[DIAGNOSIS_DEVICE_FAULT] = { SUSPECT_PORT, "Move the link away from",
		"the firmware reports an internal error", NULL },
	[DIAGNOSIS_HOT_MODULE] = { SUSPECT_COOLING, "Check the fans and the airflow at",
		"the module is too hot", NULL },
	[DIAGNOSIS_LOW_LIGHT_SENT] = { SUSPECT_MODULE, "Replace the module in",
		"it sends too little light", "dBm" },
	[DIAGNOSIS_LIGHT_LOST] = { SUSPECT_FIBRE,
		"Clean the connectors, look for a tight bend, then replace the fibre to",
		"the far end sends enough light, but little arrives", "dBm" },
	[DIAGNOSIS_ONE_LANE] = { SUSPECT_LANE, "Clean the connectors, then replace the cable in",
		"one lane has nearly all the errors", NULL },
	[DIAGNOSIS_MANY_PORTS] = { SUSPECT_SWITCH, "Before any cable, check the switch that has",
		"many of its links are bad at once", "links" },
	[DIAGNOSIS_MANY_HOT_PORTS] = { SUSPECT_COOLING,
		"Before any cable, check the cooling of the switch that has",
		"it is too hot, and many of its links are bad at once", "links" },
	[DIAGNOSIS_MOVED_WITH_CABLE] = { SUSPECT_CABLE, "Replace the cable in",
		"the fault has moved here with it from other ports", NULL },
	[DIAGNOSIS_MOVED_WITH_MODULE] = { SUSPECT_MODULE, "Replace the module in",
		"the fault has moved here with it from another link", NULL },
	[DIAGNOSIS_STAYED_AT_PORT] = { SUSPECT_PORT, "Move the link away from",
		"the fault has outlasted a new cable and a new far end", NULL },
	[DIAGNOSIS_STAYED_AT_PORTS] = { SUSPECT_PORT,
		"Move one end of the link at a time to another port, starting with",
		"the fault has outlasted a new cable", NULL },
	[DIAGNOSIS_STAYED_WITH_FIBRE] = { SUSPECT_FIBRE, "Replace the fibre, then the port, at",
		"the fault has outlasted new modules at both ends", NULL },
};
/* clang-format on */

const char *diagnosis_evidence(const struct diagnosis *diagnosis, char text[EVIDENCE_SIZE])
{
	const struct diagnosis_desc *desc = &diagnosis_descs[diagnosis->kind];

	text_copy(text, EVIDENCE_SIZE, desc->evidence ? desc->evidence : "");
	if (desc->unit)
		text_format(text, EVIDENCE_SIZE, "%s, %g %s", text,
			    round(10.0 * diagnosis->value) / 10, desc->unit);
	if (diagnosis->lane)
		text_format(text, EVIDENCE_SIZE, "%s (lane %u)", text, diagnosis->lane);
	return text;
}

/* The value keeps tenths, in 16 bits. */
uint64_t diagnosis_pack(struct diagnosis diagnosis)
{
	return diagnosis.kind | diagnosis.is_at_peer << 8 | diagnosis.is_one_piece << 9 |
	       diagnosis.lane << 16 | (uint64_t)(uint16_t)lroundf(10 * diagnosis.value) << 24;
}

struct diagnosis diagnosis_unpack(uint64_t packed)
{
	uint8_t kind = packed;

	return (struct diagnosis){ .kind = kind < DIAGNOSIS_KIND_COUNT ? kind : DIAGNOSIS_UNKNOWN,
				   .is_at_peer = packed >> 8 & 1,
				   .is_one_piece = packed >> 9 & 1,
				   .lane = packed >> 16,
				   .value = (float)(int16_t)(packed >> 24) / 10 };
}
