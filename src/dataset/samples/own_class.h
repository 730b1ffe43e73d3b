/* The class that a sample has among its own fields and companions, where that is not a label already. */
#ifndef DATASET_SAMPLES_OWN_CLASS_H
#define DATASET_SAMPLES_OWN_CLASS_H

#include "dataset/inputs/dataset.h"
#include "dataset/samples/class_names.h"

/* How labels come about that no option gives. Starts as zeros. */
struct classing {
    struct class_names names;
    const struct input *table; /* the first that gave labels; else NULL */
    uint64_t stamp;            /* of the names that a survey found; else 0 */
    bool is_sought;            /* in each sample */
};

/* Starts as zeros. */
struct own_class {
    struct buffer text; /* with a NUL; empty if it has none */
    enum { CLASS_IN_FIELD, CLASS_IN_FILE, CLASS_IN_JSON } place;
    struct field *field;
};

bool side_may_hold_class(const struct side_file *side);
bool has_class_file(const struct dataset *dataset, size_t index);
/* Whether a shard whose fields have these names, or NULL for unknown ones, may. */
bool fields_may_hold_class(const char *names);
bool own_class_find(const struct dataset *dataset, size_t index, const struct fields *fields,
                    struct own_class *class, samepix_error *error);
/* Gives a message about classes its place and the way ahead. */
bool fail_for_classes(const char *place, samepix_error *error);

#endif
