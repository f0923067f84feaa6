/* Writes batches to history.db, and keeps the file and its write-ahead log within max_size. Every
 * function may wait for the disk. One thread at a time uses a writer. */
#ifndef IBMOND_HISTORY_WRITER_H
#define IBMOND_HISTORY_WRITER_H

#include "history/recorder.h"
#include "history/retention.h"

/* Set the first three members, and zero the rest. */
struct history_writer {
	const char *path;
	int64_t max_size;
	int64_t run; /* tells this run of the daemon from others */

	struct history_file file;
	struct trusted_date trusted;
	int64_t written;  /* the serial of the last batch that is in the file */
	bool is_log_full; /* a checkpoint is still due */
};

/* Opens the file, unless it is open. With a recorder, also gives that what the last run has left.
 */
int history_writer_open(struct history_writer *writer, struct recorder *recorder,
			struct error *error);

/* Writes the batches, oldest first. After a failure, written tells how far it came; it includes a
 * batch that can never fit. A file that turns out to be corrupt is set aside and closed. */
int history_writer_write(struct history_writer *writer, const struct history_batch *const *batches,
			 size_t count, struct error *error);

/* Sets the file aside and closes it. */
void history_writer_discard(struct history_writer *writer);

bool history_writer_is_open(const struct history_writer *writer);
void history_writer_close(struct history_writer *writer);

#endif
