/* What the search for masks and that for other files share. */
#include "dataset/samples/layout.h"

#include <stdlib.h>

bool layout_propose(struct recogniser *layout, struct proposal proposal) {
    return buffer_append(&layout->proposals, &proposal, sizeof proposal, layout->error);
}

static int compare_proposals(const void *left, const void *right) {
    const struct proposal *a = left, *b = right;
    return a->group != b->group ? (a->group > b->group) - (a->group < b->group)
                                : strcmp(a->file->path, b->file->path);
}

static int compare_first_files(const void *left, const void *right) {
    return compare_by_place(&(*(const struct proposal *const *)left)->file,
                            &(*(const struct proposal *const *)right)->file);
}

struct proposal *layout_sort(struct recogniser *layout, size_t *count) {
    struct proposal *all = (struct proposal *)layout->proposals.data;
    if ((*count = layout->proposals.size / sizeof *all))
        qsort(all, *count, sizeof *all, compare_proposals);
    return all;
}

/* In the order of their files, as a compressed archive is read only forwards. */
bool layout_judge(struct recogniser *layout,
                  bool (*judge)(struct recogniser *layout, const struct proposal *group, size_t count)) {
    size_t count;
    const struct proposal *all = layout_sort(layout, &count);
    struct buffer firsts = {0};
    bool done = true;
    for (const struct proposal *at = all; done && count && at < all + count; at++)
        done = (at > all && at->group == at[-1].group) ||
               buffer_append(&firsts, &at, sizeof(struct proposal *), layout->error);
    const struct proposal **groups = (const struct proposal **)firsts.data;
    const size_t group_count = firsts.size / sizeof(struct proposal *);
    if (group_count)
        qsort(groups, group_count, sizeof(struct proposal *), compare_first_files);
    for (size_t index = 0; done && index < group_count; index++) {
        const struct proposal *end = groups[index];
        while (end < all + count && end->group == groups[index]->group)
            end++;
        done = judge(layout, groups[index], (size_t)(end - groups[index]));
    }
    buffer_free(&firsts);
    layout->proposals.size = 0;
    return done;
}

size_t pick_probes(const struct proposal *group, size_t count, const struct proposal *probes[PROBES]) {
    const size_t picked = MIN(count, PROBES);
    for (size_t index = 0; index < picked; index++)
        probes[index] = &group[index * count / picked];
    qsort(probes, picked, sizeof(struct proposal *), compare_first_files);
    return picked;
}

/* A file beside two images, such as a.jpg and a.png, belongs to both. */
bool layout_add_side(struct recogniser *layout, const struct proposal *proposal, struct side_file side) {
    const struct dataset *dataset = layout->dataset;
    const struct owner owner = proposal->owner;
    const bool is_shared = owner.rival != NO_OWNER && side.role != ROLE_MASK && side.role != ROLE_IMAGE;
    if (owner.rival != NO_OWNER && proposal->is_apart &&
        (side.role == ROLE_SHAPES || !layout->wishes.mirrors) &&
        differing_folders(dataset_input(dataset, (size_t)owner.item)->path,
                          dataset_input(dataset, (size_t)owner.rival)->path)
            .size)
        return side.role == ROLE_OTHER ||
               fail(layout->error, SAMEPIX_BAD_REQUEST,
                    "%.120s: it may belong to %.120s or to %.120s; give one folder of images as the input, "
                    "and "
                    "name this one with --%s",
                    proposal->file->path, dataset_input(dataset, (size_t)owner.item)->path,
                    dataset_input(dataset, (size_t)owner.rival)->path,
                    side.role == ROLE_SHAPES ? "annotations" : "masks");
    proposal->file->is_claimed = true;
    side.file = proposal->file;
    side.tail = owner.tail;
    side.is_apart = proposal->is_apart;
    for (int turn = 0; turn <= is_shared; turn++) {
        side.number = (uint32_t)(turn ? owner.rival : owner.item);
        side.is_repeat = turn;
        if (!buffer_append(&layout->dataset->sides, &side, sizeof side, layout->error))
            return false;
    }
    return true;
}

bool is_keyed(const struct recogniser *layout, const char *path) {
    const struct whole_options *options = layout->options;
    const struct shard_options *shards = &layout->dataset->request.inputs.shards;
    for (const char *dot = base_name(path);
         (options->mask_keys || options->annotations_key || shards->image_key) && (dot = strchr(dot, '.'));
         dot++)
        if (role_by_keys(options, shards, dot + 1))
            return true;
    return false;
}

bool is_left_behind(const struct input *file, bool is_asked_for) {
    static const char *const private[] = {".xmp", ".thm", ".aae", ".pp3", ".dop", NULL};
    for (const char *name = file->name; name; name = strchr(name, '/'), name = name ? name + 1 : NULL)
        if ((*name == '.' && strspn(name, ".") < strcspn(name, "/") && !is_asked_for) ||
            !strncmp(name, "__MACOSX/", strlen("__MACOSX/")))
            return true;
    return file->is_special || file->lacks_class || is_litter(file->name) ||
           !strcmp(extension_of(file->name), ".cache") ||
           (!is_asked_for && has_extension_among(file->name, private));
}

void layout_free_work(struct recogniser *layout) {
    namesakes_free(&layout->namesakes);
    looker_free(&layout->looker);
    buffer_free(&layout->proposals);
    hash_map_free(&layout->folders);
}
