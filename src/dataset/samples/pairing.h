/* Which masks, annotations, companions and row of labels belong to each sample of a dataset: those that the
 * user names, and those that its layout shows. */
#ifndef DATASET_SAMPLES_PAIRING_H
#define DATASET_SAMPLES_PAIRING_H

#include "base/io/text.h"
#include "dataset/samples/boxes.h"
#include "dataset/samples/catalogs.h"
#include "dataset/samples/layout.h"
#include "dataset/samples/own_class.h"
#include "dataset/samples/part_folder.h"
#include "dataset/samples/tables/label_table.h"

/* Starts as zeros. */
struct pairing {
    const struct whole_options *options;
    const struct dataset *dataset;
    struct recogniser layout;
    struct set_files set_files;
    /* What the user has named. */
    struct part_folder masks, annotations;
    const struct catalog *catalog;
    struct label_table labels;
    bool has_table;
    bool is_annotated; /* with masks or shapes for single images, of which its lists may then tell */
    struct box_survey boxes;
    struct classing classes;
    struct buffer made_texts; /* that sides point into */
};

/* For a listed dataset, before a shuffle. Its samples may become fewer. The message of a failure starts with
 * the file. Call pairing_close() either way. */
bool pairing_open(struct pairing *pairing, struct dataset *dataset, const struct whole_options *options,
                  struct layout_wishes wishes, samepix_error *error);
void pairing_close(struct pairing *pairing);

/* Lets the inputs name the labels by these classes. */
bool name_classes(const struct class_names *classes, struct inputs *inputs, samepix_error *error);

/* Whether a walk for images keeps out of this folder. */
bool pairing_excludes(const struct whole_options *options, const struct stat *folder);

/* Fails if a named part of the sample is missing or is not unique, which shows without reading anything. */
bool pairing_check(const struct pairing *pairing, size_t index, samepix_error *error);
/* Changes with any of the sample's parts, and is `stamp` itself if it has none. */
uint64_t pairing_stamp(const struct pairing *pairing, size_t index, uint64_t stamp);

static inline const struct annotation_options *pairing_annotation_options(const struct pairing *pairing,
                                                                          size_t index) {
    return set_files_options(&pairing->set_files, dataset_input(pairing->dataset, index)->path,
                             &pairing->options->reading);
}

/* peers.c: lets the label files of each folder show together what their rows hold. */
bool pairing_survey_peers(struct pairing *pairing, samepix_error *error);

/* unpaired.c: what belongs to no sample. */
struct unpaired {
    enum {
        UNPAIRED_MASK,
        UNPAIRED_LABEL_FILE,
        UNPAIRED_LISTED_IMAGE,
        UNPAIRED_ORPHANS,
        UNPAIRED_COMPANION,
        UNPAIRED_KINDS
    } kind;
    const char *path, *member; /* `member` may be NULL */
    const char *cause;
};

typedef bool unpaired_visitor(void *context, const struct unpaired *unpaired, samepix_error *error);
bool pairing_each_unpaired(const struct pairing *pairing, unpaired_visitor *visit, void *context,
                           samepix_error *error);
/* Enters those that are named as labels, such as train.xlsx. */
bool pairing_skip_closed_tables(const struct pairing *pairing, struct ledger *ledger, samepix_error *error);
/* Enters a warning for each kind of them. Fails if a folder or file of annotations pairs with nothing. */
bool pairing_tell_ledger(const struct pairing *pairing, struct ledger *ledger, samepix_error *error);

/* recognised.c: one line on the parts that no option named. It stays empty if there are none. */
void pairing_describe(const struct pairing *pairing, struct text *text);

#endif
