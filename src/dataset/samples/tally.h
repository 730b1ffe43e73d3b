/* What the summary and the manifest say of annotations and buckets. */
#ifndef DATASET_SAMPLES_TALLY_H
#define DATASET_SAMPLES_TALLY_H

#include "base/io/text.h"
#include "dataset/annotations/annotations.h"
#include "dataset/resume/outcome.h"

/* Among an outcome's `more`. */
#define KEPT_OBJECTS "objects"
#define CLIPPED_OBJECTS "clipped"
#define DROPPED_OBJECTS "dropped"
#define BACKGROUND "background"

struct sample_tally {
    bool has_objects;
    struct object_counts objects;
    int64_t backgrounds; /* images with no label file */
    int bucket_count;
    struct bucket {
        struct extent size;
        int64_t samples;
    } buckets[MAX_RULE_ARGUMENTS / 2];
};

void sample_tally_init(struct sample_tally *tally, const struct recipe *recipe);
void sample_tally_add(struct sample_tally *tally, const struct outcome *outcome);

/* Notes for the summary, each after a semicolon. */
void sample_tally_summarise(const struct sample_tally *tally, struct text *notes);
/* These two add members to an object, which is NULL after a failure: the totals, or a sample's line. */
void sample_tally_put_totals(const struct sample_tally *tally, json_t **totals);
void sample_tally_put_bucket(const struct sample_tally *tally, const struct outcome *outcome, json_t **line);

#endif
