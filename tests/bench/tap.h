/* The file in which libtap.so lists the MADs that a program sends. tap.py has the same layout. */
#ifndef BENCH_TAP_H
#define BENCH_TAP_H

#include <stdint.h>

#define MAD_SIZE 256

struct tapped {
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint64_t lid;
	uint8_t mad[MAD_SIZE];
};

struct tap {
	_Atomic uint64_t count; /* goes on counting when the file is full */
	struct tapped mads[];
};

#endif
