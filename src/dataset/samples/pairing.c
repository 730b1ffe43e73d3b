#include "dataset/samples/pairing.h"

#include <stdlib.h>

#include "dataset/samples/row_tables.h"

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat status;
    return path && !stat(path, &status) && is_same_inode(&status, other);
}

bool pairing_excludes(const struct whole_options *options, const struct stat *folder) {
    return is_same_file(options->masks, folder) || is_same_file(options->masks_output, folder);
}

/* The same for every path that leads to the file; 0 if there is none. */
static uint64_t identity_of(const struct input *file) {
    struct stat status;
    if (stat(input_file(file), &status))
        return 0;
    return hash_text(file->member ? input_member(file) : "", hash_inode(&status));
}

/* Annotations may lie among the images, and are then neither companions nor passed over. */
static bool claim_named_annotations(const struct pairing *pairing, struct inputs *inputs,
                                    samepix_error *error) {
    struct hash_map files = {0};
    const struct part_folder *folder = &pairing->annotations;
    bool done =
        hash_map_set(&files, identity_of(&(struct input){(char *)pairing->options->annotations}), 0, error);
    for (size_t entry = 0; done && inputs->other_count && entry < part_folder_count(folder); entry++)
        done = hash_map_set(&files, identity_of(part_folder_file(folder, entry)), 0, error);
    for (size_t index = 0; done && index < inputs->other_count; index++) {
        const uint64_t identity = identity_of(&inputs->others[index]);
        inputs->others[index].is_claimed |= identity && hash_map_get(&files, identity) >= 0;
    }
    hash_map_free(&files);
    return done;
}

bool name_classes(const struct class_names *classes, struct inputs *inputs, samepix_error *error) {
    inputs->names_labels = true;
    if (!(inputs->classes = calloc(class_names_count(classes) + 1, sizeof(char *))))
        return fail_memory(error);
    for (const char *name; (name = class_name(classes, inputs->class_count)); inputs->class_count++)
        if (!(inputs->classes[inputs->class_count] = strdup(name)))
            return fail_memory(error);
    return true;
}

static bool open_table(struct pairing *pairing, struct dataset *dataset, const struct sample_names *samples,
                       samepix_error *error) {
    const struct dataset_request *request = &dataset->request;
    /* Where shards are read or written, --label-key is the name of their field. */
    const bool key_is_taken = dataset->shard_count || request->writes_keys;
    const char *title = request->inputs.shards.label_key;
    const struct bytes text = bytes_of_buffer(&dataset->label_table);
    bool done = label_table_parse(text, samples, title, &pairing->labels, error);
    if (!done && title && key_is_taken && error->status == SAMEPIX_BAD_INPUT)
        done = label_table_parse(text, samples, NULL, &pairing->labels, error);
    if (!done)
        return fail_in(error, request->labels_file);
    pairing->has_table = true;
    samepix_error unread;
    for (size_t index = 0; index < dataset->count; index++)
        if (!label_table_get(&pairing->labels, index, &dataset->items[index].label, &unread))
            dataset->items[index].label = NO_LABEL;
    return name_classes(&pairing->labels.classes, &dataset->inputs, error);
}

static bool open_annotations(struct pairing *pairing, struct dataset *dataset, samepix_error *error) {
    const char *path = pairing->options->annotations;
    const struct sample_names samples = names_of_samples(dataset);
    struct buffer text = {0};
    const bool is_file = !is_folder(path) && (is_stream(path) || !is_container_file(path));
    bool done = !is_file || read_whole_file(path, &text, error) || fail_in(error, path);
    const struct annotation_type *type = is_file ? annotation_type_named(path, bytes_of_buffer(&text)) : NULL;
    if (done && type && type->way_ahead)
        done = fail(error, SAMEPIX_BAD_INPUT, "%.200s: samepix cannot move %s; %s", path, type->title,
                    type->way_ahead);
    done = done &&
           (type && type->scope == SCOPE_IMAGES
                ? set_files_add_named(&pairing->set_files, dataset, path, type, &text, error)
                : part_folder_open(&pairing->annotations, path, true,
                                   pairing->dataset->request.inputs.shards.zip_encoding, &samples, error));
    pairing->catalog = done && pairing->set_files.count ? pairing->set_files.at->catalog : NULL;
    buffer_free(&text);
    return done && claim_named_annotations(pairing, &dataset->inputs, error);
}

static bool add_named_sides(struct dataset *dataset, struct part_folder *folder, samepix_error *error) {
    for (size_t item = 0; folder->path && item < dataset->count; item++) {
        const struct side_file side = {(uint32_t)item, folder->type ? ROLE_SHAPES : ROLE_MASK,
                                       part_folder_find(folder, item), .type = folder->type,
                                       .is_named = true};
        if (side.file)
            ((struct input *)side.file)->is_claimed = true;
        if ((side.file || (folder->type && folder->type->may_be_absent)) &&
            !buffer_append(&dataset->sides, &side, sizeof side, error))
            return false;
    }
    return true;
}

/* Otherwise each mask would be an image, with itself for a mask. */
static bool check_masks_apart(const struct dataset *dataset, const char *masks, samepix_error *error) {
    const struct input_request *request = &dataset->request.inputs;
    struct stat status;
    for (int index = 0; masks && index < request->operand_count; index++)
        if (!stat(request->operands[index], &status) && is_same_file(masks, &status))
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "%.300s: --masks is the input itself; for masks such as a.png beside a.jpg, give "
                        "--mask-key png%s",
                        masks, is_folder(masks) ? "" : ", or else unpack it and name its folders");
    return true;
}

static int rank_of(const struct side_file *side) {
    return side->catalog ? 3 : side->tail ? 2 : side->role == ROLE_SHAPES;
}

/* Stamps cover the sides in this order, and resume state holds those. */
static int compare_sides(const void *left, const void *right) {
    const struct side_file *a = left, *b = right;
    if (a->number != b->number || rank_of(a) != rank_of(b))
        return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                      : rank_of(a) - rank_of(b);
    const int order = a->tail ? strcmp(a->tail + 1, b->tail + 1) : 0;
    return order ? order : strcmp(a->file ? a->file->path : "", b->file ? b->file->path : "");
}

/* A file that is named as annotations is no companion too, however it was reached. */
static void drop_twice_taken(struct dataset *dataset) {
    size_t count, kept = 0;
    struct side_file *sides = dataset_all_sides(dataset, &count);
    for (size_t index = 0, named = SIZE_MAX; index < count; index++) {
        const struct side_file side = sides[index];
        const bool is_taken = side.tail && named != SIZE_MAX && sides[named].number == side.number &&
                              !strcmp(base_name(side.file->path), base_name(sides[named].file->path)) &&
                              identity_of(side.file) == identity_of(sides[named].file);
        named = rank_of(&side) == 1 && side.file ? kept : named;
        if (!is_taken)
            sides[kept++] = side;
    }
    dataset->sides.size = kept * sizeof *sides;
}

/* A folder that cannot be listed may hold the parts of any sample. */
static bool check_all_listed(const struct dataset *dataset, samepix_error *error) {
    for (size_t index = 0; index < dataset->inputs.count; index++) {
        const struct input *input = &dataset->inputs.at[index];
        if (input->is_closed_folder && (dataset->sides.size || count_label_words(bytes_of_text(input->name))))
            return fail(error, SAMEPIX_IO_ERROR,
                        "%.300s: cannot list: Permission denied; it may hold the labels of other images",
                        input->path);
    }
    return true;
}

/* Only a tree has a place for a mask with no image, among images that have theirs. */
static bool set_lone_masks_aside(struct dataset *dataset, samepix_error *error) {
    bool has_images = false;
    for (size_t index = 0; index < dataset->count && !has_images; index++)
        has_images = !dataset->items[index].is_mask && !dataset_input(dataset, index)->is_claimed;
    for (size_t index = 0; has_images && index < dataset->count; index++) {
        struct input *input = &dataset->inputs.at[dataset->items[index].input];
        dataset->items[index].is_mask &= !input->is_named;
        input->is_claimed |= dataset->items[index].is_mask;
        if (dataset->items[index].is_mask &&
            !ledger_add(&dataset->ledger, LEDGER_UNREAD, input_file(input), input_member(input),
                        "it looks like a mask, and no image has its name; --no-mask takes it as a picture",
                        error))
            return false;
    }
    return true;
}

/* The masks among them have been told from the images, and are not wanted. */
static void drop_recognised(struct dataset *dataset, bool keeps_classes) {
    size_t count, kept = 0;
    struct side_file *sides = dataset_all_sides(dataset, &count);
    for (size_t index = 0; index < count; index++) {
        dataset->ledger.passed_over += !sides[index].is_named && !sides[index].is_repeat;
        dataset->ledger.companions += !sides[index].is_named && !sides[index].is_repeat;
        if (sides[index].is_named || (keeps_classes && side_may_hold_class(&sides[index])))
            sides[kept++] = sides[index];
    }
    dataset->sides.size = kept * sizeof *sides;
}

/* What the user names is matched once the masks and arrays are taken out of the samples. */
static bool find_parts(struct pairing *pairing, struct dataset *dataset, samepix_error *error) {
    const struct whole_options *options = pairing->options;
    struct recogniser *layout = &pairing->layout;
    if (!layout_find_pictures(layout) || !layout_find_others(layout) ||
        (!layout->wishes.mirrors && !set_lone_masks_aside(dataset, error)))
        return false;
    dataset_drop_claimed(dataset);
    size_t count;
    for (const struct side_file *side = dataset_all_sides(dataset, &count); count--; side++)
        pairing->is_annotated |= side->role != ROLE_OTHER;
    pairing->is_annotated |= whole_options_has_masks(options) || whole_options_has_annotations(options);
    if (options->companions == SAMEPIX_OFF)
        drop_recognised(dataset, layout->wishes.finds_classes);
    const struct sample_names samples = names_of_samples(dataset);
    if (!dataset->count)
        return true;
    if ((options->annotations && !open_annotations(pairing, dataset, error)) ||
        (options->masks &&
         !part_folder_open(&pairing->masks, options->masks, false,
                           pairing->dataset->request.inputs.shards.zip_encoding, &samples, error)))
        return false;
    const bool takes_set_files = layout->wishes.recognises && options->companions != SAMEPIX_OFF;
    return add_named_sides(dataset, &pairing->masks, error) &&
           add_named_sides(dataset, &pairing->annotations, error) &&
           (!pairing->annotations.path ||
            set_files_add_notes(&pairing->set_files, &pairing->annotations.inputs, error)) &&
           (!dataset->label_table.data || open_table(pairing, dataset, &samples, error)) &&
           (!(layout->wishes.takes_rows || layout->wishes.finds_classes) ||
            row_tables_take(pairing, dataset, error)) &&
           (!takes_set_files ||
            (set_files_recognise(&pairing->set_files, dataset, &options->reading,
                                 !layout->wishes.lacks_fields || options->annotations_output, error) &&
             check_all_listed(dataset, error)));
}

bool pairing_open(struct pairing *pairing, struct dataset *dataset, const struct whole_options *options,
                  struct layout_wishes wishes, samepix_error *error) {
    pairing->options = pairing->layout.options = options;
    pairing->dataset = pairing->layout.dataset = dataset;
    pairing->layout.wishes = wishes;
    pairing->layout.error = error;
    const bool done =
        check_masks_apart(dataset, options->masks, error) && find_parts(pairing, dataset, error);
    layout_free_work(&pairing->layout);
    if (done && dataset->sides.size)
        qsort(dataset->sides.data, dataset->sides.size / sizeof(struct side_file), sizeof(struct side_file),
              compare_sides);
    if (done && pairing->annotations.path)
        drop_twice_taken(dataset);
    return done && pairing_skip_closed_tables(pairing, &dataset->ledger, error) &&
           (!wishes.moves_pixels || pairing_survey_peers(pairing, error));
}

void pairing_close(struct pairing *pairing) {
    class_names_free(&pairing->boxes.classes);
    class_names_free(&pairing->classes.names);
    buffer_free(&pairing->made_texts);
    struct buffer *unlisted = &pairing->layout.unlisted;
    for (size_t index = 0; index < unlisted->size / sizeof(struct input); index++)
        free(((struct input *)unlisted->data)[index].path);
    buffer_free(unlisted);
    set_files_free(&pairing->set_files);
    part_folder_close(&pairing->masks);
    part_folder_close(&pairing->annotations);
    label_table_free(&pairing->labels);
}

static bool check_folder(const struct pairing *pairing, const struct part_folder *folder, size_t index,
                         samepix_error *error) {
    const int64_t entry = folder->path ? folder->matches.entries[pairing->dataset->items[index].number] : 0;
    const char *kind = folder->type ? "label file" : "mask";
    if (entry >= 0 || (entry == MATCH_NONE && folder->type && folder->type->may_be_absent))
        return true;
    const struct path name = dataset_mirrored_name(pairing->dataset, index);
    return fail(error, SAMEPIX_BAD_INPUT, "it has %s %s%s %.200s%s%.*s%s",
                entry == MATCH_NONE ? "no" : "several", kind,
                entry == MATCH_NONE ? "; there is no" : "s:", folder->path,
                *base_name(folder->path) ? "/" : "", (int)MIN(stem_length(name.text), 200), name.text,
                entry != MATCH_NONE ? ".*"
                : folder->type      ? path_of(".%s", annotation_extension(folder->type)).text
                                    : ".png or the like");
}

bool pairing_check(const struct pairing *pairing, size_t index, samepix_error *error) {
    const uint32_t number = pairing->dataset->items[index].number;
    const int64_t image = pairing->catalog ? pairing->catalog->matches.entries[number] : 0;
    int64_t label;
    if (image < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: %s", pairing->options->annotations,
                    image == MATCH_NONE      ? "no image there has its name"
                    : image == MATCH_SEVERAL ? "several images there have its name"
                                             : "the image with its name fits other inputs too");
    return check_folder(pairing, &pairing->masks, index, error) &&
           check_folder(pairing, &pairing->annotations, index, error) &&
           (!pairing->has_table || label_table_get(&pairing->labels, number, &label, error) ||
            fail_in(error, pairing->dataset->request.labels_file));
}

static uint64_t stamp_side(const struct side_file *side, uint64_t stamp) {
    if (side->catalog)
        return annotation_set_stamp(side->catalog->set, side->entry, stamp);
    if (!side->file || side->made)
        return side->made ? hash_text(side->made, stamp) : stamp;
    const struct file_state state = input_state(side->file);
    const int64_t facts[] = {state.size, state.seconds, state.nanoseconds, state.mode};
    return hash_bytes(facts, sizeof facts, hash_text(side->file->path, stamp));
}

uint64_t pairing_stamp(const struct pairing *pairing, size_t index, uint64_t stamp) {
    const struct annotation_options *described = pairing_annotation_options(pairing, index);
    samepix_error fault;
    size_t count;
    if (!pairing_check(pairing, index, &fault))
        return hash_text(fault.message, stamp);
    for (const struct side_file *side = dataset_sides(pairing->dataset, index, &count); count--; side++)
        stamp = stamp_side(side, stamp);
    if (dataset_shares_draws(pairing->dataset, index))
        stamp = hash_number((int64_t)dataset_sample_hash(pairing->dataset, index), stamp);
    if (pairing->classes.stamp)
        stamp = hash_number((int64_t)pairing->classes.stamp, stamp);
    if (pairing->dataset->items[index].is_mask)
        stamp = hash_text("mask", stamp);
    return described == &pairing->options->reading
               ? stamp
               : hash_bytes(&described->keypoints, sizeof described->keypoints, stamp);
}
