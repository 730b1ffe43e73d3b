/* Which members of a table's rows are the class and the caption, if any. */
#ifndef DATASET_SAMPLES_TABLES_MEANING_H
#define DATASET_SAMPLES_TABLES_MEANING_H

#include "dataset/samples/tables/rows.h"

enum class_claim {
    CLAIMS_NO_CLASS,
    MAY_BE_CLASS, /* the file is named as labels, and nothing shows which column is the class */
    SEEMS_CLASS,  /* the only column of such a file, under no title */
    TITLED_AS_CLASS,
};

struct meaning {
    enum class_claim claim;
    char class_key[64], caption_key[64]; /* empty for none; with MAY_BE_CLASS, the first is a guess */
    size_t width;                        /* the members of the first row that has any */
    bool has_shapes;
    bool may_list_classes; /* it has one untitled column of short texts, which never repeat */
};

/* `file` is the table's path below its root. `named` is the class's title, if the user has given it; else
 * NULL. */
bool meaning_find(const struct rows *rows, const char *file, const char *named, struct meaning *meaning,
                  samepix_error *error);

#endif
