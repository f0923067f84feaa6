/* A client of ibsim. Its own client library serves one simulator per process, and ibmond needs one
 * per subnet. */
#ifndef LAB_IBSIM_H
#define LAB_IBSIM_H

#include "mad.h"

struct ibsim {
	int control;
	int data;
	uint32_t client;
	uint32_t last_tid;
};

/* Attaches at the node named host. Returns 0 or a negative errno. */
int ibsim_connect(struct ibsim *sim, const char *socket_name, const char *host);

/* Gives back one of the simulator's ten client slots. */
void ibsim_disconnect(struct ibsim *sim);

/* Sends a request and waits for the reply, which gets the request's TID. False if there is none. */
bool ibsim_exchange(struct ibsim *sim, const struct packet *request, uint8_t reply[MAD_SIZE]);

#endif
