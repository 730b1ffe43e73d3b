/* Pairing annotations, captions, arrays and all else that is no picture with the images. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "dataset/samples/layout.h"

static bool is_stray_array(const struct recogniser *layout, const struct input *file) {
    return file->format == FORMAT_NPY && layout->has_pictures && !file->is_claimed &&
           !layout->dataset->request.inputs.shards.embedding &&
           (!file->is_named || layout->options->companions == SAMEPIX_ON) && layout->wishes.recognises;
}

static bool may_own(const void *context, size_t item, const struct input *file) {
    const struct recogniser *layout = context;
    return !is_stray_array(layout, dataset_input(layout->dataset, item)) &&
           !layout->dataset->items[item].is_mask;
}

static bool may_travel(const struct recogniser *layout, const struct input *file) {
    return !file->is_claimed &&
           (is_keyed(layout, file->path) ||
            (layout->wishes.recognises && !is_left_behind(file, layout->options->companions == SAMEPIX_ON)));
}

static bool add_if_companion(struct recogniser *layout, const struct input *image, const char *name,
                             const struct hash_map *known) {
    struct path path = path_of("%.*s%s", (int)folder_bytes(image->path).size, image->path, name);
    struct input file = {path.text, path.text + (image->name - image->path), format_of_path(name)};
    const bool is_picture = file.format != FORMAT_NPY && is_image_extension(extension_of(name));
    if (hash_map_get(known, hash_text(path.text, 0)) >= 0 || (is_picture && !is_keyed(layout, name)) ||
        !may_travel(layout, &file) || namesakes_beside(&layout->namesakes, &file, ".").item == NO_OWNER ||
        file_size(path.text) < 0)
        return true;
    if ((file.path = strdup(path.text))) {
        file.name = file.path + (image->name - image->path);
        if (buffer_append(&layout->unlisted, &file, sizeof file, layout->error))
            return true;
    }
    free(file.path);
    return fail_memory(layout->error);
}

static bool read_folder(struct recogniser *layout, const struct input *image, struct hash_map *known) {
    const struct path folder = folder_of(image->path);
    const uint64_t hash = hash_text(folder.text, 0);
    if (hash_map_get(known, hash) >= 0)
        return true;
    DIR *stream = opendir(folder.text);
    bool done = hash_map_set(known, hash, 0, layout->error) &&
                (stream || !is_folder(folder.text) || fail_file(layout->error, folder.text, "cannot list"));
    while (done && stream) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            done = !errno || fail_file(layout->error, folder.text, "cannot list");
            break;
        }
        /* Most names in a large folder are those of other images. */
        done = (format_is_picture(format_of_path(entry->d_name)) && !is_keyed(layout, entry->d_name)) ||
               add_if_companion(layout, image, entry->d_name, known);
    }
    if (stream)
        closedir(stream);
    return done;
}

/* Nothing has looked beside an image that was named, or was in a list. */
static bool find_unlisted(struct recogniser *layout) {
    const struct dataset *dataset = layout->dataset;
    const struct inputs *inputs = &dataset->inputs;
    struct hash_map known = {0};
    bool done = true;
    for (size_t index = 0; done && index < inputs->count + inputs->other_count; index++) {
        const struct input *input =
            index < inputs->count ? &inputs->at[index] : &inputs->others[index - inputs->count];
        done = (format_is_picture(input->format) && !is_keyed(layout, input->path)) ||
               hash_map_set(&known, hash_text(input->path, 0), 0, layout->error);
    }
    for (size_t item = 0; done && item < dataset->count; item++) {
        const struct input *image = dataset_input(dataset, item);
        done = !image->is_named || image->shard || is_standard_stream(image->path) ||
               read_folder(layout, image, &known);
    }
    hash_map_free(&known);
    return done;
}

/* Where nearly all show one type, so do the rest, which then fail as broken and are not copied as captions.
 */
static bool find_common_type(struct recogniser *layout, const struct proposal *group, size_t count,
                             const struct annotation_type **common) {
    const struct proposal *probes[PROBES];
    int filled = 0, agreeing = 0;
    *common = NULL;
    for (size_t index = 0, picked = pick_probes(group, count, probes); index < picked; index++) {
        const struct annotation_type *type;
        if (!look_for_annotations(&layout->looker, probes[index]->file, &type, layout->error))
            return false;
        *common = *common ? *common : type;
        filled += layout->looker.bytes.size > 0;
        agreeing += type && type == *common;
    }
    *common = *common && !(*common)->is_incidental && 2 * agreeing >= filled ? *common : NULL;
    return true;
}

static bool judge_arrays(struct recogniser *layout, const struct proposal *group, struct side_file *side) {
    struct look own, image;
    if (!look_at_file(&layout->looker, group->file, false, &own, layout->error) ||
        !look_at_file(&layout->looker, image_of(layout, group->owner), false, &image, layout->error))
        return false;
    side->is_map = own.rank <= 3 && looks_have_one_size(&own, &image);
    side->role = side->is_map && own.rank == 2 && type_is_integer(own.shape.type) ? ROLE_MASK : ROLE_OTHER;
    return true;
}

static bool judge(struct recogniser *layout, const struct proposal *group, size_t count) {
    const struct shard_options *shards = &layout->dataset->request.inputs.shards;
    struct side_file side = {.role = *group->owner.tail == '.'
                                         ? role_by_keys(layout->options, shards, group->owner.tail + 1)
                                         : ROLE_OTHER};
    side.is_named = side.role;
    if (!side.is_named &&
        !(group->file->format == FORMAT_NPY ? judge_arrays(layout, group, &side)
                                            : find_common_type(layout, group, count, &side.type)))
        return false;
    /* A set's own file may happen to share an image's name. */
    if (side.type && side.type->scope != SCOPE_IMAGE && count == 1)
        return true;
    /* So may one note in a far folder. Geometry pairs all the same, lest it be copied stale. */
    if (count == 1 && !side.type && !side.is_map && !side.is_named &&
        folders_are_unrelated(group->file->path, image_of(layout, group->owner)->path))
        return true;
    side.role = side.type ? ROLE_SHAPES : side.role;
    for (size_t index = 0; index < count; index++)
        if (!layout_add_side(layout, &group[index], side))
            return false;
    return true;
}

static size_t count_files(const struct recogniser *layout) {
    const struct inputs *inputs = &layout->dataset->inputs;
    return inputs->count + inputs->other_count + layout->unlisted.size / sizeof(struct input);
}

/* NULL for one that is not to be paired. */
static struct input *file_at(const struct recogniser *layout, size_t index) {
    const struct inputs *inputs = &layout->dataset->inputs;
    if (index < inputs->count)
        return is_stray_array(layout, &inputs->at[index]) ? &inputs->at[index] : NULL;
    index -= inputs->count;
    struct input *file = index < inputs->other_count
                             ? &inputs->others[index]
                             : (struct input *)layout->unlisted.data + (index - inputs->other_count);
    return may_travel(layout, file) ? file : NULL;
}

static bool find_beside(struct recogniser *layout) {
    for (size_t index = 0; index < count_files(layout); index++) {
        struct input *file = file_at(layout, index);
        const struct owner owner =
            file ? namesakes_beside(&layout->namesakes, file,
                                    file->unread || is_keyed(layout, file->path) ? "." : "._-")
                 : (struct owner){NO_OWNER};
        if (owner.item != NO_OWNER &&
            !layout_propose(layout, (struct proposal){hash_text(owner.tail, 0), file, owner, NO_OWNER}))
            return false;
    }
    return layout_judge(layout, judge);
}

static uint64_t group_by_way(const struct recogniser *layout, const struct proposal *proposal) {
    const struct bytes folders =
        differing_folders(proposal->file->path, image_of(layout, proposal->owner)->path);
    return hash_bytes(folders.data, folders.size, hash_text(proposal->owner.tail, 0));
}

static bool find_apart(struct recogniser *layout) {
    for (size_t index = 0; index < count_files(layout); index++) {
        struct input *file = file_at(layout, index);
        if (file && !file->unread && !layout_propose_apart(layout, file, NO_OWNER))
            return false;
    }
    return layout_pair_apart(layout, group_by_way) && layout_judge(layout, judge);
}

/* Among pictures, an array is a sample only if it is shaped like one. */
static bool claim_other_arrays(struct recogniser *layout) {
    enum { LEAST_SIDE_OF_BANDS = 8 };
    const struct inputs *inputs = &layout->dataset->inputs;
    for (struct input *file = inputs->at; inputs->count && file < inputs->at + inputs->count; file++) {
        struct look look;
        if (!is_stray_array(layout, file) || file->is_named)
            continue;
        if (!look_at_file(&layout->looker, file, false, &look, layout->error))
            return false;
        const samepix_shape shape = look.shape;
        file->is_claimed = file->is_loose =
            look.rank == 2
                ? shape.type != SAMEPIX_U8 && shape.type != SAMEPIX_U16
                : !look.rank || (shape.channels > 4 && MIN(shape.width, shape.height) < LEAST_SIDE_OF_BANDS);
    }
    return true;
}

bool layout_find_others(struct recogniser *layout) {
    const struct inputs *inputs = &layout->dataset->inputs;
    const struct whole_options *options = layout->options;
    const bool looks_beside = (layout->wishes.recognises && options->companions != SAMEPIX_OFF) ||
                              options->mask_keys || options->annotations_key ||
                              layout->dataset->request.inputs.shards.image_key;
    bool has_named = false, has_files = false;
    for (size_t index = 0; index < count_files(layout); index++) {
        has_named |=
            looks_beside && index < inputs->count && inputs->at[index].is_named && !inputs->at[index].shard;
        has_files = has_files || file_at(layout, index);
    }
    layout->namesakes = (struct namesakes){layout->dataset, may_own, layout};
    return !(has_named || has_files) ||
           (namesakes_index(&layout->namesakes, layout->error) && (!has_named || find_unlisted(layout)) &&
            find_beside(layout) &&
            (!layout->wishes.recognises || (find_apart(layout) && claim_other_arrays(layout))));
}
