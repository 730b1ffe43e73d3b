/* Files that say where things lie in an image, and so must follow it. Only this folder knows their formats.
 * The messages of failures name no file. One that an option would mend is SAMEPIX_BAD_REQUEST. */
#ifndef DATASET_ANNOTATIONS_ANNOTATIONS_H
#define DATASET_ANNOTATIONS_ANNOTATIONS_H

#include "base/io/path.h"
#include "dataset/annotations/annotator.h"
#include "dataset/containers/fields.h"

enum annotation_scope {
    SCOPE_IMAGE,   /* of one image, with which it pairs by name */
    SCOPE_IMAGES,  /* of the images that it lists */
    SCOPE_DATASET, /* holds no shapes, but leads to the images, and may say how to read their annotations */
};

struct annotation_set;
struct annotation_format;

struct annotation_type {
    const char *title; /* such as "YOLO labels" */
    enum annotation_scope scope;
    const char *field;     /* its name in a shard, such as "yolo.txt". It ends with its usual extension */
    bool may_be_absent;    /* an image may lack one, or not be listed; a YOLO background gets an empty file */
    bool is_incidental;    /* a sample's own notes, which keep their name and need not be announced */
    bool leads_to_image;   /* it holds the way from its own folder */
    bool has_rows;         /* that may hold captions or classes */
    const char *way_ahead; /* set only if samepix cannot move it: what the user can do */
    const struct annotation_format *format;
};

/* Without its dot. */
const char *annotation_extension(const struct annotation_type *type);

/* Recognising. `name` is a file's path or the name of a shard's field. */
enum { ANNOTATION_PROBE_BYTES = 1 << 16 };
/* False if the name alone rules it out, so that nothing need be read. */
bool annotation_name_fits(const char *name);
/* By the first ANNOTATION_PROBE_BYTES bytes, or all. NULL for anything else, and for an empty file. */
const struct annotation_type *annotation_probe(const char *name, struct bytes start);
/* For what the user calls annotations. Never NULL, so that reading a broken file names its fault. */
const struct annotation_type *annotation_type_named(const char *name, struct bytes start);

/* False for sizes, captions and classes alone. */
bool annotation_holds_shapes(const struct annotation_type *type, struct bytes content);
/* Whether an object of JSON, or a row as one, tells of things in its image. */
bool annotation_row_has_shapes(struct bytes object);

/* SCOPE_IMAGE, or a file of SCOPE_IMAGES that lists one image, as in a shard. The result is in the annotator.
 * A type that cannot be moved is copied if nothing moves, and else fails. */
bool annotation_rewrite(struct annotator *annotator, const struct annotation_type *type, struct bytes content,
                        const struct annotated_image *image, samepix_error *error);

/* For a type whose rows do not say what they hold: what several files show, given one after another. */
bool annotation_needs_peers(const struct annotation_type *type);
bool annotation_survey(struct annotator *annotator, const struct annotation_type *type, struct bytes files,
                       const struct annotation_options *options, struct row_layout *layout,
                       samepix_error *error);

/* What a file of SCOPE_IMAGE must be called beside an image of that new name. Mostly its old `name`. */
struct path annotation_new_name(const struct annotation_type *type, const char *name, const char *image_name);

/* Moves the boxes and points that a record holds as fields of numbers. Call it while the fields still give
 * the old size. The new values lie in the annotator until this is next called. `annotator->counts` has the
 * objects. */
bool annotation_move_fields(struct annotator *annotator, struct fields *fields,
                            const struct annotated_image *image, samepix_error *error);

/* SCOPE_IMAGES. A set is read-only once it is open, and threads share it. */
struct listed_image {
    const char *name;   /* as the file spells it. Entries of one name count as one image */
    const char *mask;   /* the file of the mask that its annotations describe; mostly NULL */
    struct vertex size; /* zeros if it is not stated */
};

/* Whether shapes were drawn on the upright photos may show in other images than the one in hand. So the first
 * photo with an EXIF rotation has this called for each image, from its thread. False to pass one over. */
struct image_survey {
    void *context;
    bool (*measure)(void *context, size_t image, struct extent *stored, int32_t *tag);
};

/* `content` must outlive the set. `survey` may be NULL. Returns NULL on failure. */
struct annotation_set *annotation_set_open(const struct annotation_type *type, struct bytes content,
                                           const struct image_survey *survey, samepix_error *error);
void annotation_set_close(struct annotation_set *set);
size_t annotation_set_count(const struct annotation_set *set);
struct listed_image annotation_set_image(const struct annotation_set *set, size_t image);
/* Changes with all that the file says about the image. Resume state holds these, so they stay as they are. */
uint64_t annotation_set_stamp(const struct annotation_set *set, size_t image, uint64_t seed);
/* The annotations that belong to no image, which are left out. */
int64_t annotation_set_orphans(const struct annotation_set *set);

/* A file of the same type for one image alone, in the annotator. Call it for every sample, also where only
 * the whole file is wanted: it finds the sample's faults and counts its objects. */
bool annotation_set_rewrite(struct annotator *annotator, struct annotation_set *set, size_t image,
                            const struct annotated_image *annotated, samepix_error *error);

/* These two append the text that an image's row has under `key`, if any; a list of them as lines. For any
 * JSON object, `type` may be NULL. */
bool annotation_set_find_text(const struct annotation_set *set, size_t image, const char *key,
                              struct buffer *text, samepix_error *error);
bool annotation_find_text(const struct annotation_type *type, struct bytes content, const char *key,
                          struct buffer *text, samepix_error *error);

struct set_output {
    void *context;
    /* False to leave the image out. What it sets must last until the next call. Images come in any order. */
    bool (*find)(void *context, size_t image, struct annotated_image *annotated);
    bool (*write)(void *context, struct bytes piece, samepix_error *error);
};

/* The whole file, in its own order. */
bool annotation_set_write(struct annotator *annotator, struct annotation_set *set,
                          const struct set_output *output, samepix_error *error);

/* SCOPE_DATASET. Sets those options that the file gives and the user has not. */
bool annotation_describe(const struct annotation_type *type, struct bytes content,
                         struct annotation_options *options, samepix_error *error);

enum link_fate { LINK_UNKNOWN, LINK_LEFT_OUT, LINK_KEPT };

struct relocation {
    void *context;
    /* `path` is absolute, or starts from the describing file's folder. Unknown unless it is a file or folder
     * among the inputs. If that is kept, `moved` gets its new path from the new describing file's folder. */
    enum link_fate (*find)(void *context, const char *path, struct path *moved);
    /* The new name of any image that is called so, in whichever folder. */
    bool (*rename)(void *context, const char *name, struct path *renamed);
};

/* Appends the file, with its paths leading to the new images. */
bool annotation_relink(const struct annotation_type *type, struct bytes content,
                       const struct relocation *relocation, struct buffer *output, samepix_error *error);

#endif
