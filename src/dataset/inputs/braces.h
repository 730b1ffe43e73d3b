/* Patterns of names as WebDataset takes them: shard-{000..127}.tar, {a..c}.tar and {train-{0,1},val}.tar. */
#ifndef DATASET_INPUTS_BRACES_H
#define DATASET_INPUTS_BRACES_H

#include "base/buffer.h"

/* Appends the names that `pattern` stands for, each with a NUL. A file's own name stands for itself. */
bool braces_expand(const char *pattern, struct buffer *names, samepix_error *error);

/* A list of operands with its patterns expanded. */
struct expansion {
    char *const *at;
    int count;
    struct buffer names, pointers;
};

bool expansion_init(struct expansion *expansion, char *const *operands, int count, samepix_error *error);
void expansion_free(struct expansion *expansion);

#endif
