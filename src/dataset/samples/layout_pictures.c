/* Telling masks, and other maps of an image, from images in their own right. */
#include "dataset/samples/layout.h"

enum folder_look { FOLDER_OF_PHOTOS, FOLDER_IN_DOUBT, FOLDER_OF_MASKS };

static int label_words(const char *path) {
    return count_label_words(bytes_of_text(path)) + (strstr(base_name(path), "_parts_") != NULL);
}

/* Denied words count above, so that mask/ and no_mask/ stay equals. They are no sign of a map, though. */
static int hints(const char *path) {
    return label_words(path) - count_denied_label_words(bytes_of_text(path));
}

static int label_nouns(const char *path) {
    return label_words(path) - count_label_participles(bytes_of_text(path));
}

static bool is_lossless(const struct input *file) {
    return file->format && !codec_of(file->format)->is_lossy;
}

static bool is_candidate(const struct recogniser *layout, size_t item) {
    const struct input *input = dataset_input(layout->dataset, item);
    return dataset_is_file(layout->dataset, item) && !input->is_claimed && !is_standard_stream(input->path) &&
           (input->format != FORMAT_NPY || !layout->has_pictures);
}

static bool is_doubtful(const struct recogniser *layout, const struct input *file) {
    return hash_map_get(&layout->folders, hash_folder_of(file->path)) > FOLDER_OF_PHOTOS ||
           (is_lossless(file) && label_words(base_name(file->path)));
}

/* As a coloured mask does beside the others of its image. */
static bool lies_among_labels(const struct input *image) {
    return is_lossless(image) && label_words(base_name(image->path)) &&
           count_label_words(folder_bytes(image->path));
}

static bool may_own(const void *context, size_t item, const struct input *file) {
    const struct recogniser *layout = context;
    const struct input *image = dataset_input(layout->dataset, item);
    if (image == file || !is_candidate(layout, item) || is_keyed(layout, image->path))
        return false;
    const int lead = label_words(file->path) - label_words(image->path);
    const bool are_fellows =
        bytes_equal(folder_bytes(file->path), folder_bytes(image->path)) && lies_among_labels(image);
    return is_keyed(layout, file->path) || (lead > 0 && !are_fellows) ||
           (!lead && !is_doubtful(layout, image));
}

/* What some files of a group show. */
struct verdict {
    int read, many, like_labels, coloured, with_alpha, fitting;
    int owners_like_labels, plain_owners; /* the second have many values, and are lossy or in colour */
};

static bool look_at_owner(struct recogniser *layout, const struct proposal *proposal, const struct look *look,
                          struct verdict *verdict) {
    const struct input *image = image_of(layout, proposal->owner);
    struct look other;
    if (!look_at_file(&layout->looker, image, true, &other, layout->error))
        return false;
    verdict->fitting += looks_have_one_size(look, &other);
    verdict->owners_like_labels += other.values == VALUES_LIKE_LABELS;
    verdict->plain_owners += other.values == VALUES_MANY && (!is_lossless(image) || other.shape.channels > 1);
    return true;
}

/* With no name to say so, one file of many values settles it. */
static bool look_at_group(struct recogniser *layout, const struct proposal *group, size_t count,
                          bool is_hinted, struct verdict *verdict) {
    const struct proposal *probes[PROBES];
    struct look looks[PROBES];
    const size_t picked = pick_probes(group, count, probes);
    *verdict = (struct verdict){0};
    for (size_t index = 0; index < picked; index++) {
        const struct look *look = &looks[index];
        if (!look_at_file(&layout->looker, probes[index]->file, true, &looks[index], layout->error))
            return false;
        verdict->read += look->values != VALUES_UNKNOWN;
        verdict->many += look->values == VALUES_MANY;
        verdict->like_labels += look->values == VALUES_LIKE_LABELS;
        verdict->coloured += look->shape.channels > 1;
        verdict->with_alpha += model_has_alpha(look->model);
        if (verdict->many && !is_hinted)
            return true;
    }
    for (size_t index = 0; group->owner.item != NO_OWNER && (verdict->many || !is_hinted) && index < picked;
         index++)
        if (looks[index].values && !look_at_owner(layout, probes[index], &looks[index], verdict))
            return false;
    return true;
}

static enum role role_for(const struct recogniser *layout, const struct proposal *group, bool is_hinted,
                          const struct verdict *verdict) {
    /* Classes may be called mask and no-mask, or hold digits that share their names. */
    const bool may_be_class = layout->dataset->request.inputs.with_classes && group->is_apart;
    const bool fits = 2 * verdict->fitting > verdict->read;
    if (is_hinted && !verdict->many && is_lossless(group->file))
        return ROLE_MASK;
    if (is_hinted) {
        if (!fits || may_be_class)
            return ROLE_OTHER;
        if (is_lossless(group->file) && !verdict->coloured)
            return ROLE_MASK;
        const bool is_named_as_map =
            label_nouns(group->file->path) > label_nouns(image_of(layout, group->owner)->path);
        return verdict->many && !is_named_as_map ? ROLE_OTHER : ROLE_IMAGE;
    }
    if (verdict->many || !fits)
        return ROLE_OTHER;
    return !may_be_class &&
                   (verdict->like_labels ? !verdict->owners_like_labels
                                         : !verdict->coloured && verdict->plain_owners == verdict->read)
               ? ROLE_MASK
               : ROLE_OTHER;
}

/* A file that owns others stays a sample, and one that is owned can own none. */
static bool accept(struct recogniser *layout, const struct proposal *group, size_t count, enum role role) {
    struct item *items = layout->dataset->items;
    const struct shard_options *shards = &layout->dataset->request.inputs.shards;
    for (const struct proposal *at = group; at < group + count; at++) {
        const enum role keyed =
            *at->owner.tail == '.' ? role_by_keys(layout->options, shards, at->owner.tail + 1) : ROLE_OTHER;
        if (!(keyed || role) || items[at->item].has_sides || image_of(layout, at->owner)->is_claimed)
            continue;
        items[at->owner.item].has_sides = true;
        if (!layout_add_side(layout, at,
                             (struct side_file){.role = keyed ? keyed : role, .is_named = keyed}) ||
            (role == ROLE_MASK && at->is_apart &&
             differing_folders(at->file->path, image_of(layout, at->owner)->path).size &&
             !hash_map_set(&layout->folders, hash_folder_of(at->file->path), FOLDER_OF_MASKS, layout->error)))
            return false;
    }
    return true;
}

/* Whether they are most of the pictures in the folder of this one. Inputs are sorted. */
static bool fill_folder(const struct dataset *dataset, size_t item, size_t count) {
    const struct bytes folder = folder_bytes(dataset_input(dataset, item)->path);
    size_t all = 1;
    for (int way = -1; way <= 1; way += 2)
        for (size_t at = item + (size_t)way;
             at < dataset->count && all <= 2 * count &&
             !strncmp(dataset_input(dataset, at)->path, (const char *)folder.data, folder.size);
             at += (size_t)way)
            all += bytes_equal(folder_bytes(dataset_input(dataset, at)->path), folder);
    return all < 2 * count;
}

/* With no name to say so, a few drawings that share their names with photos elsewhere are chance. */
static bool may_be_chance(const struct recogniser *layout, const struct proposal *group, size_t count) {
    return group->is_apart && count < PROBES &&
           !(fill_folder(layout->dataset, (size_t)group->item, count) &&
             fill_folder(layout->dataset, (size_t)group->owner.item, count));
}

/* Such as the emoji face_mask.png, or the icon label.png. */
static bool may_be_icons(const struct verdict *verdict, size_t count) {
    return count < PROBES && verdict->read && verdict->with_alpha == verdict->read;
}

static bool judge_pairs(struct recogniser *layout, const struct proposal *group, size_t count) {
    const char *image = image_of(layout, group->owner)->path;
    const bool is_hinted = hints(group->file->path) > hints(image);
    struct verdict verdict;
    if (is_keyed(layout, group->file->path))
        return accept(layout, group, count, ROLE_OTHER);
    if (!is_hinted && may_be_chance(layout, group, count))
        return true;
    struct look owner = {0};
    if (!look_at_group(layout, group, count, is_hinted, &verdict) ||
        (may_be_icons(&verdict, count) &&
         !look_at_file(&layout->looker, image_of(layout, group->owner), false, &owner, layout->error)))
        return false;
    return (owner.rank && model_has_alpha(owner.model)) ||
           accept(layout, group, count, role_for(layout, group, is_hinted, &verdict));
}

/* Its own name, or that of either folder above it. */
static bool is_named_as_labels(const char *path) {
    const char *start = base_name(path);
    for (int folders = 0; folders < 2 && start > path; folders++)
        for (start--; start > path && start[-1] != '/';)
            start--;
    return label_words(start);
}

static bool judge_lone(struct recogniser *layout, const struct proposal *group, size_t count) {
    struct verdict verdict = {.like_labels = 1};
    const bool is_among_masks =
        hash_map_get(&layout->folders, hash_folder_of(group->file->path)) == FOLDER_OF_MASKS;
    if (!is_among_masks && !(layout->wishes.finds_lone_masks && is_named_as_labels(group->file->path)))
        return true;
    if (!look_at_group(layout, group, count, false, &verdict))
        return false;
    if (!is_among_masks && may_be_icons(&verdict, count) && count < layout->dataset->count)
        return true;
    for (size_t index = 0; !verdict.many && (verdict.like_labels || is_among_masks) && index < count; index++)
        layout->dataset->items[group[index].item].is_mask = true;
    return true;
}

static struct input *file_of(const struct recogniser *layout, size_t item) {
    return &layout->dataset->inputs.at[layout->dataset->items[item].input];
}

static uint64_t group_by_folder(const struct recogniser *layout, const struct proposal *proposal) {
    return hash_text(proposal->owner.tail ? proposal->owner.tail : "", hash_folder_of(proposal->file->path));
}

static bool propose(struct recogniser *layout, size_t item, struct owner owner) {
    struct proposal proposal = {.file = file_of(layout, item), owner, (int64_t)item};
    proposal.group = group_by_folder(layout, &proposal);
    return layout_propose(layout, proposal);
}

static bool find_beside(struct recogniser *layout) {
    for (size_t item = 0; item < layout->dataset->count; item++) {
        const struct input *file = dataset_input(layout->dataset, item);
        const bool has_key = is_keyed(layout, file->path);
        if (!(has_key ? dataset_is_file(layout->dataset, item)
                      : layout->wishes.finds_masks && is_lossless(file) && is_candidate(layout, item)))
            continue;
        if (!layout->namesakes.nodes.size && !namesakes_index(&layout->namesakes, layout->error))
            return false;
        const struct owner owner = namesakes_beside(&layout->namesakes, file, has_key ? "." : "._-");
        if (owner.item != NO_OWNER && !propose(layout, item, owner))
            return false;
    }
    return layout_judge(layout, judge_pairs);
}

static bool has_several_folders(const struct dataset *dataset) {
    const struct bytes first = folder_bytes(dataset_input(dataset, 0)->path);
    for (size_t item = 1; item < dataset->count; item++)
        if (!bytes_equal(first, folder_bytes(dataset_input(dataset, item)->path)))
            return true;
    return false;
}

static bool judge_folder(struct recogniser *layout, const struct proposal *first, size_t count) {
    struct look look;
    return look_at_file(&layout->looker, first->file, true, &look, layout->error) &&
           (look.values == VALUES_MANY ||
            hash_map_set(&layout->folders, first->group, FOLDER_IN_DOUBT, layout->error));
}

/* One file stands for each folder, so that photos cost next to nothing. */
static bool find_doubtful_folders(struct recogniser *layout) {
    const bool may_pair = has_several_folders(layout->dataset);
    for (size_t item = 0; item < layout->dataset->count; item++) {
        struct input *file = file_of(layout, item);
        const uint64_t folder = hash_folder_of(file->path);
        if (!is_candidate(layout, item) || hash_map_get(&layout->folders, folder) >= 0)
            continue;
        const bool is_hinted =
            is_named_as_labels(path_of("%.*s", (int)folder_bytes(file->path).size, file->path).text);
        if (!hash_map_set(&layout->folders, folder, is_hinted ? FOLDER_IN_DOUBT : FOLDER_OF_PHOTOS,
                          layout->error) ||
            (!is_hinted && may_pair && is_lossless(file) &&
             !layout_propose(layout, (struct proposal){folder, file})))
            return false;
    }
    return layout_judge(layout, judge_folder);
}

static bool is_in_doubt(const struct recogniser *layout, size_t item) {
    return is_candidate(layout, item) && !layout->dataset->items[item].has_sides &&
           is_doubtful(layout, dataset_input(layout->dataset, item));
}

static bool find_apart(struct recogniser *layout) {
    const struct dataset *dataset = layout->dataset;
    struct namesakes *namesakes = &layout->namesakes;
    bool done = find_doubtful_folders(layout), has_doubt = false;
    for (size_t item = 0; done && item < dataset->count; item++)
        if (is_in_doubt(layout, item)) {
            done = (namesakes->nodes.size || namesakes_index(namesakes, layout->error)) &&
                   layout_propose_apart(layout, file_of(layout, item), (int64_t)item);
            has_doubt = true;
        }
    if (!done || !has_doubt)
        return done;
    done = layout_pair_apart(layout, group_by_folder) && layout_judge(layout, judge_pairs);
    for (size_t item = 0; done && item < dataset->count; item++)
        done = !is_in_doubt(layout, item) || !is_lossless(dataset_input(dataset, item)) ||
               propose(layout, item, (struct owner){NO_OWNER, NO_OWNER});
    return done && layout_judge(layout, judge_lone);
}

bool layout_find_pictures(struct recogniser *layout) {
    struct dataset *dataset = layout->dataset;
    layout->namesakes = (struct namesakes){dataset, may_own, layout};
    for (size_t item = 0; item < dataset->count && !layout->has_pictures; item++)
        layout->has_pictures =
            dataset_is_file(dataset, item) && format_is_picture(dataset->items[item].format);
    const bool done =
        find_beside(layout) && (!layout->wishes.finds_masks || !dataset->count || find_apart(layout));
    namesakes_free(&layout->namesakes);
    return done;
}
