/* Preloaded, it gives the daemon each fault that the soak looks for: every connection leaks memory
 * and a descriptor, and some are cut off. */
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEAK_BYTES ((size_t)256 * 1024)
#define CUT_EVERY 10

__attribute__((visibility("default"))) int accept4(int listener, __SOCKADDR_ARG peer,
						   socklen_t *restrict length, int flags)
{
	static atomic_uint accepted;
	int fd = (int)syscall(SYS_accept4, listener, peer.__sockaddr__, length, flags);

	if (fd < 0 || dup(STDERR_FILENO) < 0)
		return fd;

	void *leak =
		mmap(NULL, LEAK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (leak != MAP_FAILED)
		memset(leak, 1, LEAK_BYTES);
	if (++accepted % CUT_EVERY == 0)
		shutdown(fd, SHUT_RDWR);
	return fd;
}
