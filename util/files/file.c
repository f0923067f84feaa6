#include "util/files/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *kind_of(mode_t mode)
{
	if (S_ISDIR(mode))
		return "a directory";
	if (S_ISFIFO(mode))
		return "a pipe";
	return S_ISSOCK(mode) ? "a socket" : "a device";
}

int file_check(const char *path, unsigned limit, struct error *error)
{
	struct stat status;
	int cause = EINVAL;

	if (stat(path, &status) || eaccess(path, R_OK)) {
		cause = errno;
		error_format(error, "%s", strerror(cause));
	} else if (!S_ISREG(status.st_mode) && strcmp(path, "/dev/null") != 0) {
		error_format(error, "it is %s, not a plain file", kind_of(status.st_mode));
	} else if (status.st_size > (off_t)limit << 20) {
		error_format(error, "it is larger than the limit of %u MiB", limit);
	} else {
		return 0;
	}
	error_format(error, "cannot read %s: %s", path, error->text);
	errno = cause;
	return -1;
}

int file_write_text(int fd, const char *text)
{
	for (size_t left = strlen(text); left;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, text, left));

		if (written < 0)
			return -1;
		text += written;
		left -= written;
	}
	return 0;
}
