/* The only thread that writes to state.db, so that a full or stalled disk holds up nothing else.
 * Batches are written in order; after a failure they are kept and tried again. Every transaction
 * also brings the saved journal and its bookmarks up to date. Any thread may call. */
#ifndef IBMOND_AGENT_STORE_WRITER_H
#define IBMOND_AGENT_STORE_WRITER_H

#include "agent/store/file.h"
#include "model/snapshot/journal.h"

/* The longest that a sweep or a request waits for its transaction. */
#define WRITER_PATIENCE 1500

/* A transaction that takes longer counts as stalled. */
#define WRITER_STALL SECONDS(5)

struct writer;

/* Takes ownership of the open file. The journal must already be restored from that file, and must
 * outlive the writer. */
struct writer *writer_start(struct database *file, struct journal *journal, struct error *error);

/* Writes what is waiting, closes the file and frees the writer. False if the disk has stalled:
 * then the thread is left behind, and the file and the journal must never be freed. */
bool writer_stop(struct writer *writer);

/* Takes ownership of the batch. Returns a ticket, never 0, for the next two functions. */
uint64_t writer_submit(struct writer *writer, struct batch *batch);
bool writer_has_written(struct writer *writer, uint64_t ticket);

/* Waits until the ticket's transaction has ended, or until any transaction has been running for
 * WRITER_PATIENCE. */
void writer_await(struct writer *writer, uint64_t ticket);

/* Tries at once to write all that is waiting, and waits for the result or a stall. */
int writer_flush(struct writer *writer, struct error *error);

/* Whether the last transaction failed or the current one has stalled. why is set only if so. */
bool writer_is_failing(struct writer *writer, struct error *why);

/* Stops writing until writer_resume(), so that the caller can read the file. Fails if the disk has
 * stalled. */
int writer_pause(struct writer *writer, struct error *error);
void writer_resume(struct writer *writer);

#endif
