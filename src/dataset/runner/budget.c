#include "dataset/runner/budget.h"

/* A progressive JPEG holds two bytes for each sample, and a rotated or planar image is held twice. */
enum { INPUT_COPIES = 3, OUTPUT_COPIES = 2, MAX_KEPT_BYTES = 128 << 20 };

static struct budget budget_of(size_t limit) {
    return (struct budget){
        .limit = limit, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

size_t budget_kept_bytes(size_t bytes, int threads) {
    return MIN(bytes / 4 / (size_t)threads, MAX_KEPT_BYTES);
}

void budgets_init(struct budgets *budgets, size_t bytes, int threads) {
    *budgets =
        (struct budgets){budget_of(bytes / 8), budget_of(bytes / 2), budget_kept_bytes(bytes, threads)};
}

static void free_budget(struct budget *budget) {
    pthread_mutex_destroy(&budget->mutex);
    pthread_cond_destroy(&budget->changed);
}

void budgets_free(struct budgets *budgets) {
    free_budget(&budgets->files);
    free_budget(&budgets->pixels);
}

static size_t take(struct budget *budget, size_t bytes) {
    pthread_mutex_lock(&budget->mutex);
    const unsigned long ticket = budget->next_ticket++;
    while (ticket != budget->serving || (budget->used && budget->used + bytes > budget->limit))
        pthread_cond_wait(&budget->changed, &budget->mutex);
    budget->serving++;
    budget->used += bytes;
    pthread_cond_broadcast(&budget->changed);
    pthread_mutex_unlock(&budget->mutex);
    return bytes;
}

void budgets_take_file(struct budgets *budgets, struct shares *shares, int64_t bytes) {
    shares->file_bytes = take(&budgets->files, (size_t)MAX(bytes, 0));
}

void budgets_take_pixels(struct budgets *budgets, struct shares *shares, const struct image *input,
                         size_t output_bytes) {
    const double bytes = INPUT_COPIES * (double)input->count * (double)image_bytes(input->picture.shape) +
                         OUTPUT_COPIES * (double)output_bytes;
    shares->pixel_bytes = take(&budgets->pixels, (size_t)fmin(bytes, 0x1p50));
}

static void give_back(struct budget *budget, size_t bytes) {
    pthread_mutex_lock(&budget->mutex);
    budget->used -= bytes;
    pthread_cond_broadcast(&budget->changed);
    pthread_mutex_unlock(&budget->mutex);
}

void budgets_give_back(struct budgets *budgets, struct shares *shares) {
    give_back(&budgets->pixels, shares->pixel_bytes);
    give_back(&budgets->files, shares->file_bytes);
    *shares = (struct shares){0};
}
