/* Hands our engine and our users to net-snmp's SNMPv3 security. The server's thread only. */
#ifndef IBMOND_MIBS_USM_H
#define IBMOND_MIBS_USM_H

#include "mibs/engine.h"
#include "mibs/server.h"

/* Before library_start(). */
void usm_adopt_engine(const struct engine *engine);

/* After it. Names and passwords never pass through the library's parser, so any bytes will do. */
int usm_admit(const struct snmp_user *user, const uint8_t *engine_id, size_t length,
	      struct error *error);
void usm_dismiss(const char *name, const uint8_t *engine_id, size_t length);

/* Keys that the library does not know of yet. Free them with usm_free_user(). */
struct usmUser *usm_make_keys(const struct snmp_user *user, const uint8_t *engine_id, size_t length,
			      struct error *error);

/* The library has one list of users, for sending and receiving. A trap's keys are in it only while
 * the trap is sent, so they give no access to us, and may share their name with other keys.
 * usm_lend() returns the user whose place they take, or NULL. */
struct usmUser *usm_lend(struct usmUser *keys);
void usm_take_back(struct usmUser *keys, struct usmUser *displaced);

#endif
