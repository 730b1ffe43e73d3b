/* The files that operands, folders and file lists name, in an order that does not depend on the machine. */
#ifndef DATASET_INPUTS_INPUTS_H
#define DATASET_INPUTS_INPUTS_H

#include <sys/stat.h>

#include "codecs/codec.h"

struct input {
    char *path;
    const char *name;   /* the end of `path` that a mirrored tree repeats */
    enum format format; /* by the extension if that is an image's, else by the content; may be unknown */
    int32_t label;      /* an index into `classes`, or -1 */
};

struct input_request {
    char *const *operands; /* files, folders and "-" */
    int operand_count;
    const char *list; /* a file of names, or "-"; may be NULL */
    bool nul_separated;
    /* Gives labels, and a folder's order, as torchvision's ImageFolder does. */
    bool with_classes;
    /* Whether the walk leaves out the file `name` of `folder` or, if `name` is NULL, the folder. May be NULL.
     */
    bool (*excludes)(const void *context, const struct stat *folder, const char *name);
    const void *context;
};

struct inputs {
    struct input *at;
    size_t count;
    char **classes; /* sorted */
    size_t class_count;
    int64_t passed_over; /* files in folders that are plainly not images */
};

/* A file or subfolder that cannot be read is listed all the same, and fails when it is opened. The message of
 * a failure starts with the file. Call inputs_free() either way. */
bool inputs_find(const struct input_request *request, struct inputs *inputs, samepix_error *error);
void inputs_free(struct inputs *inputs);

/* Appends the names in a file list to `names`, each with a NUL after it. */
bool file_list_parse(const uint8_t *bytes, size_t size, bool nul_separated, struct buffer *names,
                     samepix_error *error);

#endif
