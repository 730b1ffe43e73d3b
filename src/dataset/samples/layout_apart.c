/* Pairing files with images in other folders. A folder is judged as a whole, since one of its files may have
 * lost its image, and must not go to a namesake elsewhere. */
#include "dataset/annotations/lines.h"
#include "dataset/samples/layout.h"

enum { WITNESSES = 64 };

/* The files of one extension in one folder. Those that are not apart have their images already. */
struct bunch {
    struct proposal *files;
    size_t count;
    size_t witness_count;
    struct witness {
        const struct proposal *pair;
        int distance;
    } witnesses[WITNESSES];
};

static uint64_t hash_bunch(const char *path) {
    return hash_text(extension_of(path), hash_folder_of(path));
}

static bool add_settled_files(struct recogniser *layout, const struct hash_map *bunches) {
    size_t count;
    for (const struct side_file *side = dataset_all_sides(layout->dataset, &count); count--; side++) {
        const int64_t bunch =
            side->file && !side->is_apart ? hash_map_get(bunches, hash_bunch(side->file->path)) : -1;
        if (bunch >= 0 &&
            !layout_propose(layout,
                            (struct proposal){(uint64_t)bunch, (struct input *)side->file, {side->number}}))
            return false;
    }
    return true;
}

/* The nearest pair among a few shows the way for the rest. */
static void find_owners(struct recogniser *layout, const struct bunch *bunch) {
    const struct proposal *probes[PROBES];
    int least = INT_MAX;
    const struct input *example = NULL;
    const char *image = NULL;
    for (size_t index = 0, picked = pick_probes(bunch->files, bunch->count, probes); index < picked;
         index++) {
        const struct input *file = probes[index]->file;
        const struct owner owner =
            probes[index]->is_apart ? namesakes_apart(&layout->namesakes, file) : (struct owner){NO_OWNER};
        const int distance =
            owner.item == NO_OWNER ? INT_MAX : folder_distance(file->path, image_of(layout, owner)->path);
        if (distance < least)
            least = distance, example = file, image = image_of(layout, owner)->path;
    }
    if (example)
        namesakes_expect(&layout->namesakes, example, image);
    for (struct proposal *at = bunch->files; at < bunch->files + bunch->count; at++)
        at->owner = at->is_apart ? namesakes_apart(&layout->namesakes, at->file) : at->owner;
}

static void pick_witnesses(const struct recogniser *layout, struct bunch *bunch) {
    for (size_t index = 0, picked = MIN(bunch->count, WITNESSES); index < picked; index++) {
        const struct proposal *pair = &bunch->files[index * bunch->count / picked];
        if (pair->owner.item != NO_OWNER)
            bunch->witnesses[bunch->witness_count++] = (struct witness){
                pair, folder_distance(pair->file->path, image_of(layout, pair->owner)->path)};
    }
}

/* Whether other files of the bunch have namesakes beside `image`, and nearer ones too. Previews beside a few
 * labels do not take them from a folder that is named for images. */
static bool is_passed_over(const struct recogniser *layout, const struct bunch *bunch, const char *image) {
    const char *path = bunch->files->file->path;
    const int distance = folder_distance(path, image);
    size_t beside = 0;
    bool is_so = false;
    for (const struct witness *at = bunch->witnesses; at < bunch->witnesses + bunch->witness_count; at++) {
        beside += !at->pair->is_apart;
        is_so = is_so || (at->distance < distance &&
                          namesakes_has_in(&layout->namesakes, folder_bytes(image),
                                           image_of(layout, at->pair->owner)->path, at->pair->file));
    }
    return is_so &&
           !(beside && 2 * beside < bunch->witness_count && has_image_word(differing_folders(image, path)));
}

/* As labels/b/ is for images/b/, where `path` lies in labels/a/. A name such as panoptic_b is about b too. */
static bool has_own_bunch(const struct hash_map *bunches, const char *path, const char *image) {
    const struct bytes own = differing_folders(path, image);
    struct bytes own_rest = own, their_rest = differing_folders(image, path), mine[2], theirs[2];
    for (int level = 0; level < 2; level++) {
        mine[level] = take_word(&own_rest, "/");
        theirs[level] = take_word(&their_rest, "/");
    }
    for (int level = 0; mine[1].size && theirs[1].size && level < 2; level++) {
        const struct path name = path_of("%.*s", (int)theirs[level].size, theirs[level].data);
        const char *start = (const char *)mine[level].data;
        const struct path sibling =
            path_of("%.*s%s%s", (int)(start - path), path, name.text, start + mine[level].size);
        if (!contains(mine[level], path_of("_%s", name.text).text) &&
            !contains(mine[level], path_of("%s_", name.text).text) &&
            hash_map_get(bunches, hash_bunch(sibling.text)) >= 0)
            return true;
    }
    return false;
}

/* In a mirrored tree a second set of labels keeps its own place, so it may stay with a lone namesake. */
static bool disown_strays(struct recogniser *layout, const struct hash_map *bunches, struct bunch *bunch) {
    struct hash_map verdicts = {0};
    bool done = true;
    pick_witnesses(layout, bunch);
    for (struct proposal *at = bunch->files; done && at < bunch->files + bunch->count; at++) {
        if (!at->is_apart || at->owner.item == NO_OWNER)
            continue;
        const char *image = image_of(layout, at->owner)->path;
        const uint64_t folder = hash_folder_of(image);
        int64_t is_stray = hash_map_get(&verdicts, folder);
        if (is_stray < 0) {
            is_stray = is_passed_over(layout, bunch, image) ||
                       ((!layout->wishes.mirrors || at->owner.rival != NO_OWNER) &&
                        has_own_bunch(bunches, at->file->path, image));
            done = hash_map_set(&verdicts, folder, is_stray, layout->error);
        }
        at->is_apart = !is_stray;
    }
    hash_map_free(&verdicts);
    return done;
}

bool layout_propose_apart(struct recogniser *layout, struct input *file, int64_t item) {
    return namesakes_want(&layout->namesakes, file, layout->error) &&
           layout_propose(layout, (struct proposal){.file = file, {NO_OWNER, NO_OWNER}, item, true});
}

bool layout_pair_apart(struct recogniser *layout, proposal_grouper *group_of) {
    struct hash_map bunches = {0};
    bool done = namesakes_index_wanted(&layout->namesakes, layout->error);
    size_t count = layout->namesakes.by_stem.count ? layout->proposals.size / sizeof(struct proposal) : 0,
           kept = 0;
    struct proposal *all = (struct proposal *)layout->proposals.data;
    /* Numbered in the inputs' order, as the search for a much-used name begins at the first input. */
    for (struct proposal *at = all; done && count && at < all + count; at++) {
        const uint64_t hash = hash_bunch(at->file->path);
        const int64_t known = hash_map_get(&bunches, hash);
        at->group = known < 0 ? bunches.count : (uint64_t)known;
        done = known >= 0 || hash_map_set(&bunches, hash, (int64_t)at->group, layout->error);
    }
    if (done && count && (done = add_settled_files(layout, &bunches)))
        all = layout_sort(layout, &count);
    for (size_t start = 0, end = 0; done && start < count; start = end) {
        while (end < count && all[end].group == all[start].group)
            end++;
        struct bunch bunch = {all + start, end - start};
        find_owners(layout, &bunch);
        done = disown_strays(layout, &bunches, &bunch);
        for (struct proposal *at = all + start; at < all + end; at++)
            if (at->is_apart && at->owner.item != NO_OWNER) {
                at->group = group_of(layout, at);
                all[kept++] = *at;
            }
    }
    layout->proposals.size = kept * sizeof *all;
    hash_map_free(&bunches);
    return done;
}
