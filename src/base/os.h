/* The calls that go beyond POSIX, and so would differ on another operating system. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <sys/stat.h>

#include "base/common.h"

enum { MAX_THREADS = 1024, HUGE_PAGE_BYTES = 2 << 20 };

/* The CPUs that this process may use, by its affinity and its quota. */
int available_cpus(void);
/* Its control groups' quota in CPUs, rounded up, or INT64_MAX. `root` is "", or a folder that stands for /.
 */
int64_t os_cpu_quota(const char *root);
/* The bytes that it may use: the least of the machine's memory, its container's limit and its own limits. */
int64_t os_memory_limit(void);

/* In small pages, the first touch of a large block can take longer than the work done in it. */
void os_prefer_huge_pages(uint8_t *block, size_t bytes);
/* For a new block that is about to be written whole: one call costs less than a fault for each page. */
void os_fetch_pages(uint8_t *block, size_t bytes);
/* The system may take back the pages of this block if it runs short, until they are written again. */
void os_lend_pages(uint8_t *block, size_t bytes);

/* Puts on disk all that was written to the file system which holds this open file. Else see errno. */
bool os_sync_file_system(int descriptor);

struct timespec os_modified_time(const struct stat *status);
struct timespec os_changed_time(const struct stat *status); /* of the inode */
/* Returns once a file that is written would get a later time than one written before the call. */
void os_await_file_clock(void);
void os_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context);

#endif
