#include "dataset/samples/pairing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static size_t name_sample(const void *context, size_t index, struct path *path) {
    const struct dataset *dataset = context;
    const struct input *input = dataset_input(dataset, index);
    if (dataset->samples[index].kind != ENTRY_FILE) {
        *path = dataset_mirrored_name(dataset, index);
        return 0;
    }
    *path = path_of("%s", input->path);
    return MIN((size_t)(input->name - input->path), strlen(path->text));
}

static struct sample_names names_of(const struct dataset *dataset) {
    return (struct sample_names){dataset->count, dataset, name_sample,
                                 dataset->count && dataset_input(dataset, 0)->shard};
}

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat status;
    return path && !stat(path, &status) && is_same_inode(&status, other);
}

bool pairing_excludes(const struct whole_options *options, const struct stat *folder) {
    return is_same_file(options->masks, folder) || is_same_file(options->masks_output, folder);
}

bool is_coco_path(const char *path) {
    return !is_folder(path) && strcasecmp(extension_of(path), ".txt") != 0 &&
           (is_stream(path) || !is_container_file(path));
}

static const char *coco_file_name(const void *context, size_t image) {
    return coco_name(context, coco_image(context, image)->name);
}

static bool open_coco(struct pairing *pairing, const struct sample_names *samples, samepix_error *error) {
    const char *path = pairing->options->annotations;
    if (!read_whole_file(path, &pairing->coco_text, error) ||
        !coco_parse(&pairing->coco, bytes_of_buffer(&pairing->coco_text), error))
        return fail_in(error, path);
    snprintf(pairing->orphans_cause, sizeof pairing->orphans_cause,
             "%" PRId64 " of its annotations belong to none of its images", pairing->coco.orphans);
    const struct entry_names images = {coco_image_count(&pairing->coco), &pairing->coco, coco_file_name,
                                       .may_differ_in_folders = true, .is_exclusive = true};
    return match_names(samples, &images, &pairing->coco_images, error);
}

/* The same for every path that leads to the file; 0 if there is none. */
static uint64_t identity_of(const struct input *file) {
    struct stat status;
    if (stat(input_file(file), &status))
        return 0;
    return hash_text(file->member ? input_member(file) : "", hash_inode(&status));
}

static bool is_among(const struct hash_map *identities, const struct input *file) {
    const uint64_t identity = identity_of(file);
    return identity && hash_map_get(identities, identity) >= 0;
}

/* Annotations may lie among the images, and are then neither companions nor passed over. */
static bool claim_annotations(struct pairing *pairing, struct inputs *inputs, samepix_error *error) {
    struct companion *companions = (struct companion *)pairing->companions.found.data;
    const size_t count = pairing->companions.found.size / sizeof *companions;
    if (!inputs->other_count && !count)
        return true;
    struct hash_map files = {0};
    bool done =
        hash_map_set(&files, identity_of(&(struct input){(char *)pairing->options->annotations}), 0, error);
    for (size_t entry = 0; done && entry < part_folder_count(&pairing->yolo); entry++)
        done = hash_map_set(&files, identity_of(part_folder_file(&pairing->yolo, entry)), 0, error);
    for (size_t index = 0; index < inputs->other_count; index++)
        inputs->others[index].is_claimed |= is_among(&files, &inputs->others[index]);
    size_t kept = 0;
    for (size_t index = 0; index < count; index++)
        if (!is_among(&files, companions[index].file))
            companions[kept++] = companions[index];
    pairing->companions.found.size = kept * sizeof *companions;
    hash_map_free(&files);
    return done;
}

static bool name_classes(const struct label_table *labels, struct inputs *inputs, samepix_error *error) {
    inputs->names_labels = true;
    if (!(inputs->classes = calloc(labels->classes.size / sizeof(char *) + 1, sizeof(char *))))
        return fail_memory(error);
    for (const char *name; (name = label_table_class(labels, (int64_t)inputs->class_count));
         inputs->class_count++)
        if (!(inputs->classes[inputs->class_count] = strdup(name)))
            return fail_memory(error);
    return true;
}

static bool open_table(struct pairing *pairing, struct dataset *dataset, const struct sample_names *samples,
                       samepix_error *error) {
    const struct dataset_request *request = &dataset->request;
    /* Where shards are read or written, --label-key is the name of their field. */
    const bool key_is_taken = dataset->shard_count || request->writes_image_key;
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
        if (!label_table_get(&pairing->labels, index, &dataset->samples[index].label, &unread))
            dataset->samples[index].label = NO_LABEL;
    return name_classes(&pairing->labels, &dataset->inputs, error);
}

static bool open_annotations(struct pairing *pairing, const struct sample_names *samples,
                             samepix_error *error) {
    const char *path = pairing->options->annotations;
    return is_coco_path(path) ? open_coco(pairing, samples, error)
                              : part_folder_open(&pairing->yolo, path, true, samples, error);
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

static bool looks_beside_images(const struct pairing *pairing) {
    const struct whole_options *options = pairing->options;
    return options->companions || options->mask_keys || options->annotations_key ||
           further_image_keys(pairing->dataset);
}

bool pairing_open(struct pairing *pairing, struct dataset *dataset, const struct whole_options *options,
                  samepix_error *error) {
    pairing->options = options;
    pairing->dataset = dataset;
    return check_masks_apart(dataset, options->masks, error) &&
           (!looks_beside_images(pairing) ||
            companions_take_out(&pairing->companions, dataset, options, error));
}

bool pairing_match(struct pairing *pairing, struct dataset *dataset, samepix_error *error) {
    const struct whole_options *options = pairing->options;
    if (looks_beside_images(pairing) && !companions_find(&pairing->companions, dataset, options, error))
        return false;
    const struct sample_names samples = names_of(dataset);
    if (!dataset->count)
        return true;
    if (options->annotations &&
        !(open_annotations(pairing, &samples, error) && claim_annotations(pairing, &dataset->inputs, error)))
        return false;
    return (!options->masks || part_folder_open(&pairing->masks, options->masks, false, &samples, error)) &&
           (!dataset->label_table.data || open_table(pairing, dataset, &samples, error));
}

void pairing_close(struct pairing *pairing) {
    part_folder_close(&pairing->masks);
    part_folder_close(&pairing->yolo);
    companions_free(&pairing->companions);
    label_table_free(&pairing->labels);
    coco_free(&pairing->coco);
    buffer_free(&pairing->coco_text);
    matches_free(&pairing->coco_images);
}

static bool check_folder(const struct pairing *pairing, const struct part_folder *folder, size_t sample,
                         samepix_error *error) {
    const bool is_mask = folder == &pairing->masks;
    const int64_t entry = folder->path ? folder->matches.entries[sample] : 0;
    /* To YOLO, an image with no label file is a background. */
    if (entry >= 0 || (entry == MATCH_NONE && !is_mask))
        return true;
    const struct path name = dataset_mirrored_name(pairing->dataset, sample);
    return fail(error, SAMEPIX_BAD_INPUT, "%s %.200s%s%.*s.%s",
                entry == MATCH_NONE ? "it has no mask; there is no"
                : is_mask           ? "it has several masks:"
                                    : "it has several label files:",
                folder->path, *base_name(folder->path) ? "/" : "", (int)MIN(stem_length(name.text), 200),
                name.text, entry == MATCH_NONE ? "png or the like" : "*");
}

bool pairing_check(const struct pairing *pairing, size_t sample, samepix_error *error) {
    const int64_t image = pairing_has_coco(pairing) ? pairing->coco_images.entries[sample] : 0;
    int64_t label;
    if (image < 0)
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: %s", pairing->options->annotations,
                    image == MATCH_NONE      ? "no image there has its name"
                    : image == MATCH_SEVERAL ? "several images there have its name"
                                             : "the image with its name fits other inputs too");
    return check_folder(pairing, &pairing->masks, sample, error) &&
           check_folder(pairing, &pairing->yolo, sample, error) &&
           (!pairing->has_table || label_table_get(&pairing->labels, sample, &label, error) ||
            fail_in(error, pairing->dataset->request.labels_file));
}

static uint64_t stamp_file(const struct input *file, uint64_t stamp) {
    const struct file_state state = input_state(file);
    const int64_t facts[] = {state.size, state.seconds, state.nanoseconds, state.mode};
    return hash_bytes(facts, sizeof facts, hash_text(file->path, stamp));
}

uint64_t pairing_stamp(const struct pairing *pairing, size_t sample, uint64_t stamp) {
    const struct input *files[] = {part_folder_find(&pairing->masks, sample),
                                   part_folder_find(&pairing->yolo, sample)};
    samepix_error fault;
    if (!pairing_check(pairing, sample, &fault))
        return hash_text(fault.message, stamp);
    for (size_t index = 0; index < COUNT_OF(files); index++)
        stamp = files[index] ? stamp_file(files[index], stamp) : stamp;
    size_t count;
    for (const struct companion *companion = companions_of(&pairing->companions, sample, &count); count--;
         companion++)
        stamp = stamp_file(companion->file, stamp);
    return pairing_has_coco(pairing)
               ? coco_image_hash(&pairing->coco, (size_t)pairing->coco_images.entries[sample], stamp)
               : stamp;
}

static bool holds_file(const struct inputs *inputs, const struct input *file) {
    for (const struct shard *shard = inputs->shelf.first; shard; shard = shard->next)
        if (shard == file->shard)
            return true;
    return false;
}

/* A link that leads nowhere, say. A name that has vanished since the listing may be the machine's fault. */
static bool is_bad_name(const char *path) {
    struct stat status;
    return is_lasting_fault(reading_fault(path)) && !lstat(path, &status);
}

bool pairing_read(const struct pairing *pairing, const struct input *file, struct buffer *output,
                  samepix_error *error) {
    static const struct dataset no_dataset;
    const bool is_foreign =
        holds_file(&pairing->masks.inputs, file) || holds_file(&pairing->yolo.inputs, file);
    if (dataset_read_file(is_foreign ? &no_dataset : pairing->dataset, file, output, error))
        return true;
    if (error->status == SAMEPIX_IO_ERROR && !file->member && is_bad_name(file->path))
        error->status = SAMEPIX_BAD_INPUT;
    return fail_in(error, file->path);
}
