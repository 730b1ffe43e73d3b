/* Memory that threads take turns with. */
#ifndef BATCH_BUDGET_H
#define BATCH_BUDGET_H

#include <pthread.h>
#include <stddef.h>

struct budget {
    size_t limit, used;
    unsigned long next_ticket, serving;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

/* A limit of 0 takes a quarter of the memory of the machine or container. */
void budget_init(struct budget *budget, size_t limit);
void budget_free(struct budget *budget);
/* Waits, in order of arrival, until the bytes fit. More than the limit is granted when nothing else is. */
void budget_take(struct budget *budget, size_t bytes);
void budget_give_back(struct budget *budget, size_t bytes);

#endif
