#include "base/os.h"

#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* The first two numbers in a file. "max" is no number, and so no limit; nor is -1. */
static bool read_limit(const char *folder, const char *name, int64_t numbers[2]) {
    char path[3 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    const bool is_set =
        file && fscanf(file, "%" SCNd64 " %" SCNd64, numbers, numbers + 1) >= 1 && *numbers > 0;
    if (file)
        fclose(file);
    return is_set;
}

static int64_t memory_of_group(const char *folder, bool is_unified) {
    int64_t bytes[2];
    return read_limit(folder, is_unified ? "memory.max" : "memory.limit_in_bytes", bytes) ? *bytes
                                                                                          : INT64_MAX;
}

static int64_t cpus_of_group(const char *folder, bool is_unified) {
    int64_t times[3] = {0}; /* the quota and its period */
    return read_limit(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", times) &&
                   (is_unified ? times[1] > 0 : read_limit(folder, "cpu.cfs_period_us", times + 1))
               ? (times[0] - 1) / times[1] + 1
               : INT64_MAX;
}

/* A line is NUMBER:CONTROLLER,...:GROUP, with no controllers for the unified hierarchy. A control group is
 * held by the limits of those above it too. */
static int64_t container_limit(const char *root, const char *controller,
                               int64_t (*limit_of)(const char *, bool)) {
    int64_t least = INT64_MAX;
    char line[PATH_MAX], folder[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(folder, "re");
    while (groups && fgets(line, sizeof line, groups)) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":"), *name;
        const bool is_unified = group && !*controllers;
        while ((name = strsep(&controllers, ",")) && strcmp(name, controller) != 0)
            continue;
        for (char *end = group && (name || is_unified) ? group + strcspn(group, "\n") : NULL; end;
             end = strrchr(group, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, is_unified ? "" : controller,
                     group);
            const int64_t limit = limit_of(folder, is_unified);
            least = MIN(least, limit);
        }
    }
    if (groups)
        fclose(groups);
    return least;
}

int64_t os_cpu_quota(const char *root) {
    return container_limit(root, "cpu", cpus_of_group);
}

int available_cpus(void) {
    /* Reading it takes longer than a small resize, and it seldom changes. */
    static atomic_int known_quota;
    if (!known_quota) {
        const int64_t quota = os_cpu_quota("");
        known_quota = (int)MIN(quota, MAX_THREADS);
    }
    /* The call fails with a mask that is shorter than the kernel's, which has up to 8192 CPUs. */
    cpu_set_t cpus[8192 / CPU_SETSIZE];
    const int count = sched_getaffinity(0, sizeof cpus, cpus) ? 1 : CPU_COUNT_S(sizeof cpus, cpus);
    return CLAMP(count, 1, known_quota);
}

int64_t os_memory_limit(void) {
    const int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                  container = container_limit("", "memory", memory_of_group);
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

void os_fetch_pages(uint8_t *block, size_t bytes) {
    enum { FEWEST_BYTES = 1 << 15 };
    const size_t skipped = -(uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= FEWEST_BYTES + skipped && bytes < HUGE_PAGE_BYTES)
        (void)madvise(block + skipped, bytes - skipped, MADV_POPULATE_WRITE);
}

void os_lend_pages(uint8_t *block, size_t bytes) {
    const size_t before = -(uintptr_t)block % HUGE_PAGE_BYTES;
    if (bytes > before)
        madvise(block + before, (bytes - before) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_FREE);
}

bool os_sync_file_system(int descriptor) {
    return !syncfs(descriptor);
}

struct timespec os_modified_time(const struct stat *status) {
    return status->st_mtim;
}

struct timespec os_changed_time(const struct stat *status) {
    return status->st_ctim;
}

/* A file's time may be finer than the clock that stamps the next. */
void os_await_file_clock(void) {
    enum { MOST_NAPS = 400 }; /* as the clock may be set back */
    struct timespec start, now;
    clock_gettime(CLOCK_REALTIME, &start);
    for (int naps = 0;
         naps < MOST_NAPS && !clock_gettime(CLOCK_REALTIME_COARSE, &now) &&
         (now.tv_sec != start.tv_sec ? now.tv_sec < start.tv_sec : now.tv_nsec <= start.tv_nsec);
         naps++)
        nanosleep(&(struct timespec){.tv_nsec = 250000}, NULL);
}

void os_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
             void *context) {
    qsort_r(items, count, size, compare, context);
}
