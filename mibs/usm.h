/* Hands our engine and our users to net-snmp's SNMPv3 security. The server's thread only. */
#ifndef IBMOND_MIBS_USM_H
#define IBMOND_MIBS_USM_H

#include "mibs/engine.h"
#include "mibs/server.h"

/* Before library_start(). */
void usm_adopt_engine(const struct engine *engine);

/* After it. Names and passwords never pass through the library's parser, so any bytes will do. */
int usm_admit(const struct snmp_user *user, const struct engine *engine, struct error *error);

#endif
