/* Memory that threads take turns with. */
#ifndef DATASET_JOB_BUDGET_H
#define DATASET_JOB_BUDGET_H

#include <pthread.h>
#include <stddef.h>

struct budget {
    size_t limit, used;
    unsigned long next_ticket, serving;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

/* Of the machine, or of the container if that has less. */
size_t available_memory(void);
/* glibc otherwise holds on to as much as 64 MiB of what each thread has freed. */
void limit_freed_memory(size_t bytes);

void budget_init(struct budget *budget, size_t limit);
void budget_free(struct budget *budget);
/* Waits, in order of arrival, until the bytes fit. More than the limit is granted when nothing else is. */
void budget_take(struct budget *budget, size_t bytes);
void budget_give_back(struct budget *budget, size_t bytes);

#endif
