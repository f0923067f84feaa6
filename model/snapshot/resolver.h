/* Finds what a person means by a word. Whatever ibmond prints can be typed back; docs/names.md
 * lists the forms. Each call is a pass over the fleet. Any thread. */
#ifndef IBMOND_MODEL_SNAPSHOT_RESOLVER_H
#define IBMOND_MODEL_SNAPSHOT_RESOLVER_H

#include "model/snapshot/reader.h"

/* A chassis, or one thing in it. A fixed switch and an adapter have both a chassis and a chip. */
struct match {
	const struct chassis *chassis;
	const struct part *board; /* of a director; or NULL */
	const struct chip *chip;  /* or NULL */
	const struct port *port;  /* of that chip; or NULL */
};

/* The owner frees items. A chassis comes before its chips. */
struct matches {
	struct match *items;
	size_t count;
};

/* With may_be_list, the word may also be a pattern or a host list. */
struct matches resolve(const struct reader *reader, const char *word, bool may_be_list);

/* Replaces the matches with those of their ports that are so called. A cable counts once. */
void resolve_ports(const struct reader *reader, struct matches *matches, const char *text);

/* Whether the matches are one host: its adapters, and perhaps this host's chassis. */
bool matches_are_one_host(const struct matches *matches);

/* The chip that stands for a match; NULL for a director, a board or this host. */
const struct chip *match_chip(const struct match *match);

#endif
