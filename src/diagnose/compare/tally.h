/* The verdicts on one contender, summed over files. */
#ifndef DIAGNOSE_COMPARE_TALLY_H
#define DIAGNOSE_COMPARE_TALLY_H

#include "diagnose/compare/comparison.h"

enum { MAX_WORST_FILES = 100, MAX_CAUSE_KINDS = 24 };

/* All zeros before the first file. */
struct tally {
    int64_t files, differing_files, incomparable_files;
    struct difference difference;

    /* Each kind once, in the words of the first file that had it. */
    int cause_count;
    struct counted_cause {
        struct cause cause;
        int64_t files, last_file;
        bool varies; /* other files had other words or numbers */
    } causes[MAX_CAUSE_KINDS];

    /* Files of another size come first, then those with the largest error. */
    int worst_count;
    struct worst_file {
        size_t sample;
        bool comparable;
        struct difference difference;
    } worst[MAX_WORST_FILES];
};

void tally_add(struct tally *tally, size_t sample, const struct verdict *verdict, int worst_kept);
bool tally_exceeds(const struct tally *tally, double tolerance);

#endif
