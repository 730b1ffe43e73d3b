/* Memory that threads take turns with. */
#ifndef DATASET_RUNNER_BUDGET_H
#define DATASET_RUNNER_BUDGET_H

#include <pthread.h>

#include "codecs/picture.h"

struct budget {
    size_t limit, used;
    unsigned long next_ticket, serving;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

/* An image's size shows only once its file is in memory. Shares of one budget, taken in two steps, could
 * leave every thread waiting for another. */
struct budgets {
    struct budget files, pixels;
    size_t kept_bytes; /* a thread frees its buffers after an image that needed more */
};

/* What one thread has taken. It starts as zeros. */
struct shares {
    size_t file_bytes, pixel_bytes;
};

/* What each thread holds on to between samples. */
size_t budget_kept_bytes(size_t bytes, int threads);
/* An eighth of `bytes` is left for results that wait to be written. */
void budgets_init(struct budgets *budgets, size_t bytes, int threads);
void budgets_free(struct budgets *budgets);

/* These two wait, in order of arrival, until the bytes fit. More than the limit is granted when nothing else
 * is. The file comes first. */
void budgets_take_file(struct budgets *budgets, struct shares *shares, int64_t bytes);
void budgets_take_pixels(struct budgets *budgets, struct shares *shares, const struct image *input,
                         size_t output_bytes);

static inline bool shares_are_large(const struct budgets *budgets, const struct shares *shares) {
    return shares->file_bytes + shares->pixel_bytes > budgets->kept_bytes;
}

void budgets_give_back(struct budgets *budgets, struct shares *shares);

#endif
