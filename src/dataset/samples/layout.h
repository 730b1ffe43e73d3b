/* Recognising the parts of a dataset by their content, and by how their names pair. The names of folders only
 * tip the balance. */
#ifndef DATASET_SAMPLES_LAYOUT_H
#define DATASET_SAMPLES_LAYOUT_H

#include "dataset/samples/looks.h"
#include "dataset/samples/namesakes.h"
#include "dataset/samples/options.h"

struct layout_wishes {
    bool recognises;       /* else only keys name a part */
    bool finds_masks;      /* that pair with images */
    bool finds_lone_masks; /* and those that do not */
    bool mirrors;          /* each file keeps its own place in the output */
    bool moves_pixels;     /* so that it matters what a row of numbers holds */
    bool lacks_fields;     /* the output has no place for companions */
    bool misses_tables;    /* of labels that cannot be read */
    bool takes_rows;       /* of tables, as companions of their samples */
    bool finds_classes;    /* that no option names */
    bool needs_classes;    /* as labels, since the output has no other place for them */
};

/* A file that may be a part of a sample. Those of one group are judged together. */
struct proposal {
    uint64_t group;
    struct input *file;
    struct owner owner;
    int64_t item; /* if the file is listed as a sample; else NO_OWNER */
    bool is_apart;
};

/* Fill the first four fields, and leave the rest zeros. */
struct recogniser {
    struct dataset *dataset;
    const struct whole_options *options;
    struct layout_wishes wishes;
    samepix_error *error;

    struct buffer unlisted; /* an input for each file that lies beside a named image, and was not named */
    struct namesakes namesakes;
    struct looker looker;
    struct buffer proposals;
    bool has_pictures;       /* so that arrays are no images, unless they show it */
    struct hash_map folders; /* each with what its first file shows */
};

/* These two add to the dataset's sides, and claim their files. */
bool layout_find_pictures(struct recogniser *layout);
bool layout_find_others(struct recogniser *layout);
/* Leaves `unlisted`, which the sides point into. */
void layout_free_work(struct recogniser *layout);

/* For the two above. */
enum { PROBES = 6 };
static inline const struct input *image_of(const struct recogniser *layout, struct owner owner) {
    return dataset_input(layout->dataset, (size_t)owner.item);
}

static inline uint64_t hash_folder_of(const char *path) {
    return hash_bytes(path, folder_bytes(path).size, 0);
}

bool layout_propose(struct recogniser *layout, struct proposal proposal);
/* By group, and then by path. */
struct proposal *layout_sort(struct recogniser *layout, size_t *count);
typedef uint64_t proposal_grouper(const struct recogniser *layout, const struct proposal *proposal);
/* For a file whose image is yet to be found. */
bool layout_propose_apart(struct recogniser *layout, struct input *file, int64_t item);
/* Gives each of those its owner in another folder, and its group, or forgets it. */
bool layout_pair_apart(struct recogniser *layout, proposal_grouper *group_of);
/* Calls `judge` for each group, and forgets them. */
bool layout_judge(struct recogniser *layout,
                  bool (*judge)(struct recogniser *layout, const struct proposal *group, size_t count));
/* Picks a few, spread over the group, in the order that reads fastest. Returns how many. */
size_t pick_probes(const struct proposal *group, size_t count, const struct proposal *probes[PROBES]);
bool layout_add_side(struct recogniser *layout, const struct proposal *proposal, struct side_file side);
/* Whether a key names the file, by any end of its name. */
bool is_keyed(const struct recogniser *layout, const char *path);

/* Whether a file is one that neither travels nor is missed: hidden, a cache, or private metadata. */
bool is_left_behind(const struct input *file, bool is_asked_for);

#endif
