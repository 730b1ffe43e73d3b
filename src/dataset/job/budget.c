#include "dataset/job/budget.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"

size_t available_memory(void) {
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cap;
    char text[32];
    const char *cursor = text;
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (file && fgets(text, sizeof text, file) && scan_integer(&cursor, &cap))
        bytes = MIN(bytes, cap);
    if (file)
        fclose(file);
    return (size_t)bytes;
}

void limit_freed_memory(size_t bytes) {
#ifdef M_MMAP_THRESHOLD
    enum { LEAST = 1 << 20, MOST = 32 << 20 };
    mallopt(M_MMAP_THRESHOLD, (int)CLAMP(bytes / 2, LEAST, MOST));
    mallopt(M_TRIM_THRESHOLD, (int)CLAMP(bytes, 2 * LEAST, 2 * MOST));
#endif
}

void budget_init(struct budget *budget, size_t limit) {
    *budget = (struct budget){
        .limit = limit, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void budget_free(struct budget *budget) {
    pthread_mutex_destroy(&budget->mutex);
    pthread_cond_destroy(&budget->changed);
}

void budget_take(struct budget *budget, size_t bytes) {
    pthread_mutex_lock(&budget->mutex);
    const unsigned long ticket = budget->next_ticket++;
    while (ticket != budget->serving || (budget->used && budget->used + bytes > budget->limit))
        pthread_cond_wait(&budget->changed, &budget->mutex);
    budget->serving++;
    budget->used += bytes;
    pthread_cond_broadcast(&budget->changed);
    pthread_mutex_unlock(&budget->mutex);
}

void budget_give_back(struct budget *budget, size_t bytes) {
    pthread_mutex_lock(&budget->mutex);
    budget->used -= bytes;
    pthread_cond_broadcast(&budget->changed);
    pthread_mutex_unlock(&budget->mutex);
}
