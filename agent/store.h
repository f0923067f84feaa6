/* What ibmond remembers across restarts, in SQLite: devices, links, counter totals, alarms, the
 * journal, silences and subscriptions. The format is in docs/state.md. Any thread may call, with a
 * ledger that it owns. */
#ifndef IBMOND_AGENT_STORE_H
#define IBMOND_AGENT_STORE_H

#include <jansson.h>

#include "model/ledger.h"
#include "util/error.h"

#define STORE_FORMAT 1
#define STORE_FILE "state.db"

struct store;

/* Creates the folder and the file if need be, and keeps other daemons out. A corrupt file is set
 * aside under another name; a newer format is refused. */
struct store *store_open(const char *directory, struct error *error);
void store_close(struct store *store);

/* Restores the model's journal and silences, and saves silences from then on. */
int store_attach(struct store *store, struct model *model, struct error *error);

/* Fills a new ledger with what was saved under its name. */
int store_restore(struct store *store, struct ledger *ledger, struct error *error);

/* Redfish's push subscriptions, as a new array. NULL on failure. */
json_t *store_subscriptions(struct store *store, struct error *error);

/* A subscription_saver_fn, whose context is the store. */
void store_save_subscriptions(void *context, json_t *subscriptions);

enum save_depth {
	SAVE_URGENT,  /* what must be on disk before it is published; often nothing */
	SAVE_TRAFFIC, /* traffic totals too */
	SAVE_FINAL,   /* and a mark that nothing was lost */
};

/* After a failure the changes stay marked, so a later save makes up for it. */
void store_save(struct store *store, struct ledger *ledger, enum save_depth depth);

/* Whether anything is waiting for such a later save, and why. */
bool store_is_failing(struct store *store, struct error *why);

#endif
