/* The files that belong to a dataset as a whole: annotations of many images, descriptions such as data.yaml,
 * and plain ones such as a README. */
#ifndef DATASET_SAMPLES_CATALOGS_H
#define DATASET_SAMPLES_CATALOGS_H

#include "dataset/samples/looks.h"
#include "dataset/samples/scopes.h"

/* Annotations of many images. */
struct catalog {
    const char *path;
    const struct annotation_type *type;
    struct buffer text;
    struct annotation_set *set;
    const struct input **images; /* for each entry, the file that it pairs with; else NULL */
    struct buffer written;       /* a job's list of its samples that have outputs */
    struct matches matches;      /* of one that the user has named: for each item's number */
};

struct set_file {
    const struct input *file;             /* NULL for the catalog that the user has named */
    const struct annotation_type *type;   /* NULL for a plain file */
    struct catalog *catalog;              /* owned */
    struct annotation_options *described; /* owned: the user's options, with what a description adds */
    bool is_of_annotations;               /* it lies in the folder that --annotations names */
};

struct set_files {
    struct set_file *at;
    size_t count;
    struct buffer storage;
    bool has_descriptions;
};

/* Appends a pointer to each input that may describe the set, in the order in which they are read fastest. */
bool set_files_list(struct inputs *inputs, struct buffer *candidates, samepix_error *error);

/* These come before a shuffle, and add a side to each sample that a catalog lists. The message of a failure
 * starts with the file. */
/* `text` is the file's, and is taken over. */
bool set_files_add_named(struct set_files *files, struct dataset *dataset, const char *path,
                         const struct annotation_type *type, struct buffer *text, samepix_error *error);
/* Takes and claims those among the dataset's other files that describe it. Without `keeps_rows`, one with no
 * shapes counts as plain. */
bool set_files_recognise(struct set_files *files, struct dataset *dataset,
                         const struct annotation_options *options, bool keeps_rows, samepix_error *error);
/* Takes those in a folder of annotations that are none themselves, such as a list of classes. */
bool set_files_add_notes(struct set_files *files, struct inputs *folder, samepix_error *error);
/* Those among the inputs that only a tree has a place for. */
int64_t set_files_count_plain(const struct set_files *files);
void set_files_free(struct set_files *files);

/* The options by which the annotations of the image at `path` are read. */
const struct annotation_options *set_files_options(const struct set_files *files, const char *path,
                                                   const struct annotation_options *given);

#endif
