#include "base/os.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

int available_cpus(void) {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : CLAMP(CPU_COUNT(&cpus), 1, MAX_THREADS);
}

/* A control group is held by the limits of those above it too. "max" is no number, and so no limit. */
static int64_t group_limit(const char *root, char *group, const char *name) {
    int64_t least = INT64_MAX, bytes;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        FILE *file = fopen(path, "re");
        if (file && fscanf(file, "%" SCNd64, &bytes) == 1 && bytes > 0)
            least = MIN(least, bytes);
        if (file)
            fclose(file);
    }
    return least;
}

static int64_t container_limit(void) {
    int64_t least = INT64_MAX;
    char line[PATH_MAX];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *old_kind = strstr(line, ":memory:");
        const int64_t limit = !strncmp(line, "0::", 3) ? group_limit("/sys/fs/cgroup", line + 3, "memory.max")
                              : old_kind ? group_limit("/sys/fs/cgroup/memory", strrchr(old_kind, ':') + 1,
                                                       "memory.limit_in_bytes")
                                         : INT64_MAX;
        least = MIN(least, limit);
    }
    if (groups)
        fclose(groups);
    return least;
}

int64_t os_memory_limit(void) {
    const int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                  container = container_limit();
    int64_t least = MIN(machine, container);
    const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
    struct rlimit limit;
    for (size_t index = 0; index < COUNT_OF(resources); index++)
        if (!getrlimit((unsigned)resources[index], &limit) && limit.rlim_cur < (rlim_t)least)
            least = (int64_t)limit.rlim_cur;
    return least;
}

void os_prefer_huge_pages(uint8_t *block, size_t bytes) {
    if (bytes < HUGE_PAGE_BYTES)
        return;
    /* From the start of the first page, because realloc() would have to copy a mapping that is split. */
    const size_t before = (uintptr_t)block % (size_t)getpagesize();
    madvise(block - before, before + bytes, MADV_HUGEPAGE);
}

struct timespec os_modified_time(const struct stat *status) {
    return status->st_mtim;
}

struct timespec os_changed_time(const struct stat *status) {
    return status->st_ctim;
}

void os_await_file_clock(void) {
    struct timespec before, now;
    if (clock_gettime(CLOCK_REALTIME_COARSE, &before))
        return;
    do
        nanosleep(&(struct timespec){.tv_nsec = 250000}, NULL);
    while (!clock_gettime(CLOCK_REALTIME_COARSE, &now) && now.tv_nsec == before.tv_nsec);
}

void os_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context) {
    qsort_r(items, count, size, compare, context);
}

struct segment {
    const char *address, *start;
    size_t size;
};

static int find_segment(struct dl_phdr_info *object, size_t size, void *context) {
    struct segment *segment = context;
    for (int index = 0; index < object->dlpi_phnum; index++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[index];
        const uintptr_t offset = (uintptr_t)segment->address - object->dlpi_addr - header->p_vaddr;
        if (header->p_type == PT_LOAD && offset < header->p_filesz) {
            segment->start = segment->address - offset;
            segment->size = header->p_filesz;
            return 1;
        }
    }
    return 0;
}

const char *os_segment_around(const char *address, size_t *size) {
    struct segment segment = {address};
    dl_iterate_phdr(find_segment, &segment);
    *size = segment.size;
    return segment.start;
}
