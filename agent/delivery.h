/* The steps after a ledger's commit: save, publish the view, then announce the events. In this
 * order a crash cannot lose anything that a client has seen, unless the disk is failing. */
#ifndef IBMOND_AGENT_DELIVERY_H
#define IBMOND_AGENT_DELIVERY_H

#include "agent/alerts.h"
#include "agent/managed.h"
#include "agent/store/store.h"
#include "history/history.h"

/* What all sources share. It must outlive them. */
struct source_services {
	struct model *model;
	struct store *store;     /* NULL: nothing is restored or saved */
	struct history *history; /* NULL: none is kept */
	struct alerts *alerts;
	struct managed managed;
	/* Held from numbering events until they are in the journal. */
	pthread_mutex_t journal_lock;
	void (*published)(void *context); /* on the source's thread; may be NULL */
	void *context;
};

#define SOURCE_SERVICES_INITIALIZER                                                                \
	{                                                                                          \
		.managed = MANAGED_INITIALIZER, .journal_lock = PTHREAD_MUTEX_INITIALIZER          \
	}

/* Call it on the ledger's thread. Unless began_at is 0, the view's sweep counts as lasting from
 * then until it has been saved. */
void deliver(struct source_services *services, struct ledger *ledger, struct view *view,
	     enum save_depth depth, msec_t began_at);

/* Sends the journal's new events to the log. Any thread. */
void log_alerts(struct source_services *services);

/* The settings that are common to all ledgers. They point into config, which must outlive them. */
struct ledger_settings common_ledger_settings(struct source_services *services,
					      const struct config *config);

#endif
