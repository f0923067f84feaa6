/* Sends the log to the local syslog socket from a thread of its own, so that a stuck receiver
 * delays nobody. Lines that do not fit the queue meanwhile are counted and announced. Only the
 * main thread starts and stops it. */
#ifndef IBMOND_AGENT_SYSLOG_H
#define IBMOND_AGENT_SYSLOG_H

/* Call it again to change the socket or the facility. */
void syslog_start(const char *socket_path, int facility);

/* Sends what is queued, unless the receiver is stuck, and returns the log to standard error. */
void syslog_stop(void);

#endif
