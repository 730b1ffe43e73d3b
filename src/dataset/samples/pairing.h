/* Which mask, annotations, companions and row of labels belong to each sample of a dataset. */
#ifndef DATASET_SAMPLES_PAIRING_H
#define DATASET_SAMPLES_PAIRING_H

#include "dataset/annotations/coco.h"
#include "dataset/samples/companions.h"
#include "dataset/samples/label_table.h"
#include "dataset/samples/part_folder.h"

/* Starts as zeros. */
struct pairing {
    const struct whole_options *options;
    const struct dataset *dataset;
    struct part_folder masks, yolo;
    struct companions companions;
    struct label_table labels;
    bool has_table;

    struct buffer coco_text;
    struct coco coco;
    struct matches coco_images;
    char orphans_cause[80];
};

/* For a listed dataset, whose samples may become fewer. The message of a failure starts with the file. Call
 * pairing_close() either way. */
bool pairing_open(struct pairing *pairing, struct dataset *dataset, const struct whole_options *options,
                  samepix_error *error);
/* Once the samples are in their final order, and before they are accounted for. */
bool pairing_match(struct pairing *pairing, struct dataset *dataset, samepix_error *error);
void pairing_close(struct pairing *pairing);

/* Whether a walk for images keeps out of this folder. */
bool pairing_excludes(const struct whole_options *options, const struct stat *folder);
/* Whether --annotations names COCO, and not YOLO. */
bool is_coco_path(const char *path);

static inline bool pairing_has_coco(const struct pairing *pairing) {
    return pairing->coco_images.entries;
}

/* Fails if a part of the sample is missing or is not unique, which shows without reading anything. */
bool pairing_check(const struct pairing *pairing, size_t sample, samepix_error *error);
/* Changes with any of the sample's parts, and is `stamp` itself if it has none. */
uint64_t pairing_stamp(const struct pairing *pairing, size_t sample, uint64_t stamp);
/* Appends one of the files that belong to a sample. The message of a failure starts with the file. */
bool pairing_read(const struct pairing *pairing, const struct input *file, struct buffer *output,
                  samepix_error *error);

/* unpaired.c: what belongs to no sample. */
struct unpaired {
    enum {
        UNPAIRED_MASK,
        UNPAIRED_YOLO,
        UNPAIRED_COCO_IMAGE,
        UNPAIRED_COCO_ANNOTATIONS,
        UNPAIRED_COMPANION,
        UNPAIRED_KINDS
    } kind;
    const char *path, *member; /* `member` may be NULL */
    const char *cause;
};

typedef bool unpaired_visitor(void *context, const struct unpaired *unpaired, samepix_error *error);
bool pairing_each_unpaired(const struct pairing *pairing, unpaired_visitor *visit, void *context,
                           samepix_error *error);
/* Enters a warning for each kind of them, and for what was guessed. Fails if a folder or file pairs with
 * nothing. */
bool pairing_tell_ledger(const struct pairing *pairing, struct ledger *ledger, samepix_error *error);

#endif
