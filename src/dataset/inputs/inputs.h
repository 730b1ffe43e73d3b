/* The files that operands, folders, archives and file lists name, in an order that does not depend on the
 * machine. */
#ifndef DATASET_INPUTS_INPUTS_H
#define DATASET_INPUTS_INPUTS_H

#include "dataset/common/names.h"
#include "dataset/inputs/shard.h"

struct input {
    char *path;          /* a member's is the one that it would have if its archive were unpacked */
    const char *name;    /* the end of `path` that a mirrored tree repeats */
    enum format format;  /* by the extension if that is a picture's, else by the content; may be unknown */
    int32_t label;       /* an index into `classes`, or -1 */
    struct shard *shard; /* NULL for a plain file */
    const struct entry *member; /* if `shard` is an archive that is read as a folder */
    uint64_t inode;             /* of a plain file, once a job has stamped it; else 0 */

    const char *unread; /* of a file that is no input: what it is, if it may hold images */
    bool is_named;      /* by the user, and not found in a folder */
    bool lacks_class;
    bool is_special;       /* a pipe or a device in a folder, which is never opened */
    bool is_closed_folder; /* it cannot be listed, and so stands for all that it may hold */
    bool is_claimed;       /* it travels with a sample or with the set, and is no sample itself */
    bool is_loose;         /* an array that is no image, and belongs to none */
};

struct input_request {
    char *const *operands; /* files, folders, patterns and "-" */
    int operand_count;
    const char *list; /* a file of names, or "-"; may be NULL */
    bool nul_separated;
    /* Gives labels, and a folder's order, as torchvision's ImageFolder does. */
    bool with_classes;
    int32_t class_level; /* 1 for the top folders; 0 to tell it from the tree */
    /* Whether the walk leaves out the file `name` of `folder`, or with no name the folder. May be NULL. */
    bool (*excludes)(const void *context, const struct stat *folder, const char *name);
    const void *context;

    bool opens_shards, opens_arrays; /* else each is one input, like an image */
    struct shard_options shards;
    struct source *opened; /* the first operand, if it has been peeked into and cannot be opened again */
    bool is_lone;          /* that is the only input, and is read just once, so it needs no copy */
    const char *output;    /* a folder that holds only this is no class; may be NULL */
    const char *listing;   /* a file through which runs share what shards hold; may be NULL */
    int threads;
};

struct inputs {
    struct input *at;
    size_t count;
    struct input *others; /* the rest of what folders hold, sorted by path */
    size_t other_count;
    char **classes; /* sorted */
    size_t class_count;
    bool names_labels; /* a sample's label, and not its input's, is the index into `classes` */
    struct shelf shelf;
    struct buffer class_folders; /* as a tree mirrors them, each with a NUL */
    struct buffer remarks;       /* on what was left out for a reason: a path and a text, each with a NUL */
};

/* A file or subfolder that cannot be read is listed all the same, and fails when it is opened. The message of
 * a failure starts with the file. Call inputs_free() either way. */
bool inputs_find(const struct input_request *request, struct inputs *inputs, samepix_error *error);
void inputs_free(struct inputs *inputs);

/* The file that holds it. */
static inline const char *input_file(const struct input *input) {
    return input->member ? input->shard->path : input->path;
}

/* Its name in that file, or NULL. */
static inline const char *input_member(const struct input *input) {
    return input->member ? contents_text(&input->shard->contents, input->member->name) : NULL;
}

static inline struct file_state input_state(const struct input *input) {
    return input->shard ? input->shard->state : file_state_of(input->path);
}

#define LABELS_IN_SHARD_MESSAGE                                                                              \
    "--labels dirs does not look inside shards; leave it out to keep their own labels, "                     \
    "or add --archive files"

/* Appends the names in a file list to `names`, each with a NUL after it. */
bool file_list_parse(const uint8_t *bytes, size_t size, bool nul_separated, struct buffer *names,
                     samepix_error *error);

#endif
