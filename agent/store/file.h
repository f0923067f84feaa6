/* Opens state.db safely, and runs transactions on it. Every function may wait for the disk. One
 * thread at a time uses a file. */
#ifndef IBMOND_AGENT_STORE_FILE_H
#define IBMOND_AGENT_STORE_FILE_H

#include "agent/store/batch.h"
#include "util/files/database.h"

/* Creates the folder and the file if need be, migrates the file, and keeps other daemons out. A
 * corrupt file is set aside under another name; a newer format is refused. Close the file even
 * after a failure. */
int state_file_open(struct database *file, const char *directory, struct error *error);

/* Runs a list of batches as one transaction. */
int state_file_write(struct database *file, const struct batch *batches, struct error *error);

/* Fails if state_file_open() would certainly fail. Changes nothing, and is safe while a daemon
 * runs. A file that the caller may not read passes. */
int state_file_check(const char *directory, struct error *error);

#endif
