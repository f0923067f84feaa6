#include "agent/store/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/format.h"
#include "util/alloc.h"

#define FILE_NAME "state.db"

int state_file_write(struct database *file, const struct batch *batches, struct error *error)
{
	if (database_make_ready(file, error) < 0)
		return -1;

	int rc = database_run(file, "BEGIN");

	for (const struct batch *batch = batches; !rc && batch; batch = batch->next)
		rc = batch_run(batch, file->db);
	return database_end(file, rc, error) ? -1 : 0;
}

int state_file_open(struct database *file, const char *directory, struct error *error)
{
	*file = (struct database){ 0 };
	if ((mkdir(directory, 0750) < 0 && errno != EEXIST) || access(directory, W_OK) < 0)
		return error_set(error, "cannot use state_dir %s: %s", directory, strerror(errno));

	char *path = xasprintf("%s/" FILE_NAME, directory);
	int rc = database_open(file, &state_format, path, error);

	free(path);
	return rc;
}

int state_file_check(const char *directory, struct error *error)
{
	char *path = xasprintf("%s/" FILE_NAME, directory);
	int rc = database_check(&state_format, path, error);

	free(path);
	return rc;
}
