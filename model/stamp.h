#ifndef IBMOND_MODEL_STAMP_H
#define IBMOND_MODEL_STAMP_H

#include "util/clock.h"

/* When something was read, and how often it is meant to be. */
struct stamp {
	msec_t at; /* 0 if never, or if it is known to hold no longer */
	msec_t period;
};

#endif
