#include "diagnose/compare/tally.h"

static void count_cause(struct tally *tally, const struct cause *cause) {
    int index = 0;
    while (index < tally->cause_count && (strcmp(tally->causes[index].cause.kind, cause->kind) != 0 ||
                                          tally->causes[index].last_file == tally->files))
        index++;
    if (index == MAX_CAUSE_KINDS)
        return;
    if (index == tally->cause_count)
        tally->causes[tally->cause_count++].cause = *cause;
    tally->causes[index].varies |= strcmp(tally->causes[index].cause.text, cause->text) != 0;
    tally->causes[index].files++;
    tally->causes[index].last_file = tally->files;
}

static bool is_worse(const struct worst_file *a, const struct worst_file *b) {
    if (a->comparable != b->comparable)
        return b->comparable;
    if (a->difference.largest != b->difference.largest)
        return a->difference.largest > b->difference.largest;
    return difference_mean(&a->difference) > difference_mean(&b->difference);
}

static void rank_file(struct tally *tally, const struct worst_file *file, int kept) {
    int place = tally->worst_count;
    for (; place > 0 && is_worse(file, &tally->worst[place - 1]); place--)
        if (place < kept)
            tally->worst[place] = tally->worst[place - 1];
    if (place < kept)
        tally->worst[place] = *file;
    tally->worst_count = MIN(tally->worst_count + 1, kept);
}

void tally_add(struct tally *tally, size_t sample, const struct verdict *verdict, int worst_kept) {
    tally->files++;
    difference_merge(&tally->difference, &verdict->difference);
    for (int index = 0; index < verdict->causes.count; index++)
        count_cause(tally, &verdict->causes.at[index]);
    if (verdict_is_identical(verdict))
        return;
    tally->differing_files++;
    tally->incomparable_files += !verdict->comparable;
    rank_file(tally, &(struct worst_file){sample, verdict->comparable, verdict->difference}, worst_kept);
}

bool tally_exceeds(const struct tally *tally, double tolerance) {
    return tally->incomparable_files || tally->difference.largest > tolerance;
}
