/* Preloaded, this makes the files whose names hold "mount/" behave as on a mount of an object store: one that
 * is open for writing cannot be read, sought in or cut, and one that exists can only be replaced. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { DESCRIPTORS = 1024 };
static _Atomic bool only_appends[DESCRIPTORS];

static int refuse(int cause) {
    errno = cause;
    return -1;
}

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    const bool writes = strstr(path, "mount/") && (flags & O_ACCMODE) != O_RDONLY;
    if (writes && !(flags & O_TRUNC) && !access(path, F_OK))
        return refuse(EPERM);
    const int descriptor = REAL(open)(path, flags, mode);
    if (descriptor >= 0 && descriptor < DESCRIPTORS)
        only_appends[descriptor] = writes;
    return descriptor;
}

int close(int descriptor) {
    if (descriptor >= 0 && descriptor < DESCRIPTORS)
        only_appends[descriptor] = false;
    return REAL(close)(descriptor);
}

off_t lseek(int descriptor, off_t offset, int whence) {
    return only_appends[descriptor] ? refuse(ESPIPE) : REAL(lseek)(descriptor, offset, whence);
}

int ftruncate(int descriptor, off_t size) {
    return only_appends[descriptor] ? refuse(EPERM) : REAL(ftruncate)(descriptor, size);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset) {
    return only_appends[descriptor] ? refuse(EPERM) : REAL(pread)(descriptor, bytes, size, offset);
}
