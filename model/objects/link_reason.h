/* Why a link dropped, and why a port has none, as the firmware of one end reports it. The codes are
 * those of Mellanox's register PDDR. All text that these functions return is static. */
#ifndef IBMOND_MODEL_OBJECTS_LINK_REASON_H
#define IBMOND_MODEL_OBJECTS_LINK_REASON_H

#include <stdint.h>

#include "model/objects/stamp.h"

/* What a code points at. Saved and served: add at the end only. */
enum cause {
	CAUSE_UNKNOWN,
	CAUSE_NONE,       /* the firmware sees nothing wrong */
	CAUSE_COMMAND,    /* an operator or a manager closed or reset a port */
	CAUSE_UNPLUGGED,  /* the cage is empty, or the cable was pulled */
	CAUSE_NO_PARTNER, /* nothing is heard from the far end */
	CAUSE_PEER,       /* the far end began it, and may know more */
	CAUSE_SIGNAL,     /* too many errors, lost lock, or failed training */
	CAUSE_MISMATCH,   /* the ends do not agree on a speed or a protocol */
	CAUSE_CABLE,      /* the cable is of a kind that the port does not accept */
	CAUSE_MODULE,     /* the module is faulty or unreadable */
	CAUSE_HEAT,
	CAUSE_POWER,  /* the module needs more than it may draw */
	CAUSE_STALL,  /* flow control failed */
	CAUSE_DEVICE, /* the switch or the adapter itself */
	CAUSE_COUNT
};

/* Whose receiver caused a drop. This and the next are the firmware's own numbers. */
enum drop_blame {
	BLAME_UNKNOWN,
	BLAME_THIS_END,
	BLAME_FAR_END,
	BLAME_COUNT
};

enum drop_intent {
	INTENT_UNKNOWN,
	INTENT_INTENDED,
	INTENT_UNINTENDED,
	INTENT_COUNT
};

extern const char *const cause_names[CAUSE_COUNT];
extern const char *const drop_blame_names[BLAME_COUNT];
extern const char *const drop_intent_names[INTENT_COUNT];

struct reason {
	enum cause cause;
	const char *words; /* a clause, such as "the cable was pulled"; "" with CAUSE_UNKNOWN */
	bool is_far;       /* the far end reported it, so its cable, module or device is meant */
};

/* A port's last drop. The firmware learns the far end's part only when the link returns. */
struct link_drop {
	msec_t at;           /* when ibmond noticed the drop; 0 if it knows of none */
	uint32_t commit;     /* the low bits of the number of the sweep that published it last */
	uint8_t local_code;  /* this end's reason; 0 for none */
	uint8_t remote_code; /* the far end's */
	uint8_t blame;       /* enum drop_blame */
	uint8_t intent;      /* enum drop_intent, as stated: older firmware states none */
};

/* What keeps a port from having a link now. */
struct link_obstacle {
	struct stamp stamp; /* at is 0 while the link is up, and if the firmware gave none */
	uint16_t code;
};

/* The one of the drop's two codes that says more. */
uint8_t drop_code(const struct link_drop *drop);
struct reason drop_reason(const struct link_drop *drop);

/* As the firmware states it; failing that, as the reason implies it. */
enum drop_intent drop_intent(const struct link_drop *drop);

struct reason obstacle_reason(const struct link_obstacle *obstacle);

#endif
