/* An open /dev/infiniband/umadN, behaving as the kernel's ib_umad driver does. Its descriptor is a
 * timer that fires when a reply is due, so poll and epoll work on it. */
#ifndef LAB_DEVICE_H
#define LAB_DEVICE_H

#include <sys/types.h>

struct device;

/* path is the file that ../machine.py wrote for the device. Returns a descriptor. Like the
 * functions below, it fails with a negative errno. */
int device_open(const char *path);

/* NULL if fd is any other descriptor. Safe in a signal handler. */
struct device *device_find(int fd);

/* Frees the device. The caller closes the descriptor. */
void device_release(struct device *device);

int device_ioctl(struct device *device, unsigned long request, void *argument);
ssize_t device_write(struct device *device, const void *buffer, size_t size);
ssize_t device_read(struct device *device, void *buffer, size_t size);

#endif
