/* Random choices that are the same on every machine, so that a seed names a case. */
#ifndef IBMOND_TESTS_DICE_H
#define IBMOND_TESTS_DICE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/macros.h"

/* From 0 to sides - 1, by SplitMix64. */
static inline uint64_t roll(uint64_t *dice, uint64_t sides)
{
	uint64_t mixed = *dice += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return (mixed ^ mixed >> 31) % sides;
}

static inline bool one_in(uint64_t *dice, uint64_t times)
{
	return roll(dice, times) == 0;
}

#define PICK(dice, choices) ((choices)[roll(dice, ARRAY_SIZE(choices))])

#endif
