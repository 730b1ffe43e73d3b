/* Where each part of a sample goes: to a field of a shard, or to a file. */
#include <inttypes.h>
#include <stdio.h>

#include "dataset/job/mask_stack.h"
#include "dataset/job/whole.h"

/* The image's place in its output, without an extension. */
static struct path image_stem(const struct job *job, size_t index) {
    if (job_has_keys(job))
        return sample_key(job, index);
    const bool is_named = job->request->kind == OUTPUT_SINGLE && !job->writes_stream;
    struct path name = is_named ? path_of("%s", base_name(job->request->output))
                                : dataset_mirrored_name(&job->dataset, index);
    name.text[stem_length(name.text)] = '\0';
    return name;
}

/* Beside the image, under the key that it shares with its other fields. */
static struct path sibling_path(const struct job *job, size_t index, const char *field) {
    struct path path = output_path(job, index);
    const size_t name = (size_t)(base_name(path.text) - path.text);
    const bool is_member =
        job->request->kind == OUTPUT_TREE && job->dataset.samples[index].kind == ENTRY_MEMBERS;
    const size_t key =
        is_member ? name + strcspn(path.text + name, ".") : sample_stem_length(&job->dataset, path.text);
    path = path_of("%.*s.%s", (int)key, path.text, field);
    for (char *slash = path.text + name; (slash = strchr(slash, '/'));)
        *slash = '_';
    return path;
}

static struct path path_in(const struct job *job, const char *folder, size_t index, const char *field) {
    const bool is_file = job->request->kind == OUTPUT_SINGLE && format_of_path(folder) && !is_folder(folder);
    if (is_file)
        return path_of("%s", folder);
    const struct path stem =
        path_of("%s%s%s.", folder, *base_name(folder) ? "/" : "", image_stem(job, index).text);
    struct path path = path_of("%s%s", stem.text, field);
    for (char *slash = path.text + strlen(stem.text); (slash = strchr(slash, '/'));)
        *slash = '_';
    return path;
}

/* A picture's field ends in its extension, except in a record. */
static struct path field_with_format(const char *field, enum format format, bool needs_extension) {
    const struct path dotted = path_of(".%s", field);
    const char *extension = extension_of(dotted.text);
    if (format_of_path(extension) == format || (!is_image_extension(extension) && !needs_extension))
        return path_of("%s", field);
    const int kept =
        (int)(is_image_extension(extension) ? extension - dotted.text : (ptrdiff_t)strlen(dotted.text));
    return path_of("%s", path_of("%.*s.%s", kept, dotted.text, codec_of(format)->extension).text + 1);
}

static struct path field_name(const struct job *job, const struct sample_part *part) {
    const bool needs_extension = job->request->kind != OUTPUT_SHARDS || job_has_keys(job);
    const char *given = job->whole->options->mask_keys;
    if (part->kind == PART_MASK || part->kind == PART_IMAGE)
        return field_with_format(*part->field ? part->field
                                 : given      ? given
                                              : "mask",
                                 part->format, needs_extension);
    return path_of("%s", *part->field ? part->field : part->kind == PART_YOLO ? "yolo.txt" : "coco.json");
}

/* Empty for a part that is a field, or is in a file of many. */
static struct path part_path(const struct job *job, size_t index, const struct sample_part *part) {
    const struct whole *whole = job->whole;
    const struct whole_options *options = whole->options;
    const bool is_annotation = part->kind == PART_YOLO || part->kind == PART_COCO;
    if ((part->kind == PART_MASK && whole->stacks_masks) ||
        (part->kind == PART_COCO && *whole->coco_output.text))
        return path_of("%s", "");
    if (part->kind == PART_MASK && options->masks_output)
        return path_in(job, options->masks_output, index,
                       options->mask_keys && strchr(options->mask_keys, ',')
                           ? field_name(job, part).text
                           : codec_of(part->format)->extension);
    if (is_annotation && options->annotations_output)
        return path_in(job, options->annotations_output, index, part->kind == PART_YOLO ? "txt" : "json");
    return job_has_segments(job) ? path_of("%s", "") : sibling_path(job, index, field_name(job, part).text);
}

static enum format mask_format_asked(const struct job *job) {
    const char *output = job->whole->options->masks_output;
    return job->whole->stacks_masks                                              ? FORMAT_RAW
           : output && job->request->kind == OUTPUT_SINGLE && !is_folder(output) ? format_of_path(output)
                                                                                 : FORMAT_UNKNOWN;
}

static bool visit_part(const struct job *job, size_t index, struct sample_part part, path_visitor *visit,
                       void *context) {
    const struct path path = part_path(job, index, &part);
    return !*path.text || visit(context, index, path.text);
}

static bool visit_sample(const struct job *job, size_t index, path_visitor *visit, void *context) {
    const struct pairing *pairing = &job->whole->pairing;
    const struct input *mask = part_folder_find(&pairing->masks, index);
    const struct segment segment = segment_of(job, index);
    size_t count;
    for (const struct companion *companion = companions_of(&pairing->companions, index, &count); count--;
         companion++) {
        struct sample_part part = {companion_kind(pairing, companion),
                                   .format = format_of_path(companion->file->path)};
        part.format = part.kind == PART_MASK ? mask_format_for(part.format) : part.format;
        snprintf(part.field, sizeof part.field, "%s", companion->field);
        if (!visit_part(job, index, part, visit, context))
            return false;
    }
    return (!mask ||
            visit_part(job, index,
                       (struct sample_part){PART_MASK, .format = mask_format_for(format_of_path(mask->path))},
                       visit, context)) &&
           (!pairing->yolo.path || visit_part(job, index, (struct sample_part){PART_YOLO}, visit, context)) &&
           (!job->whole->stacks_masks || index != segment.first ||
            visit(context, index, mask_stack_path(job, segment).text));
}

bool whole_each_output(const struct job *job, path_visitor *visit, void *context) {
    for (size_t index = 0; job->whole && index < job->dataset.count; index++)
        if (!visit_sample(job, index, visit, context))
            return false;
    return !job->whole || !*job->whole->coco_output.text ||
           visit(context, job->first, job->whole->coco_output.text);
}

static bool ends_path(const char *path, const char *name) {
    const size_t start = strlen(path) - MIN(strlen(name), strlen(path));
    return !strcmp(path + start, name) && (!start || path[start - 1] == '/');
}

/* A name that lacks some of the input's folders still does. Any other would lead to the old image. */
struct path whole_image_name(const struct job *job, size_t index, const char *name, enum format format) {
    const enum output_kind kind = job->request->kind;
    if (job_has_keys(job))
        return path_of("%s.%s", sample_key(job, index).text,
                       member_extension(&job->dataset, index, format).text);
    if (kind >= OUTPUT_STACK || job->writes_stream)
        return path_of("%s", name);
    const struct path path = output_path(job, index), old = dataset_mirrored_name(&job->dataset, index);
    if (kind == OUTPUT_SINGLE)
        return path_of("%s", base_name(path.text));
    const size_t left_out = *name && ends_path(old.text, name) ? strlen(old.text) - strlen(name) : 0;
    return path_of("%s", path.text + MIN(strlen(job->prefix.text) + left_out, strlen(path.text)));
}

static bool add_file(struct product *product, const char *path, struct bytes content) {
    return (strlen(base_name(path)) <= NAME_MAX ||
            fail(&product->error, SAMEPIX_BAD_INPUT,
                 "the name of one of its parts is too long for a file")) &&
           product_add_file(product, path, content, &product->error);
}

/* In a record, a class is a number under another name. */
static bool is_taken_as_label(const struct job *job, const struct sample_part *part, struct fields *fields) {
    int64_t label;
    if (job_has_keys(job) || strcmp(part->field, "cls") != 0 ||
        !label_from_text(bytes_of_buffer(&part->bytes), &label))
        return false;
    fields->label = fields->label == NO_LABEL ? label : fields->label;
    return true;
}

static bool note_path(struct outcome *outcome, const char *key, const char *path, samepix_error *error) {
    return outcome_note(outcome, key, json_null(), error) &&
           (json_set_text(outcome->more, key, path) || fail_memory(error));
}

static bool deliver(const struct job *job, size_t index, struct sample_part *part, struct fields *fields,
                    struct product *product) {
    static const char *const keys[] = {
        [PART_MASK] = "mask", [PART_YOLO] = "annotations", [PART_COMPANION] = NULL};
    const struct path path = part_path(job, index, part), name = field_name(job, part);
    if (part->kind == PART_COMPANION)
        product_note_copy(product, bytes_of_buffer(&part->bytes));
    if (*path.text)
        return add_file(product, path.text, bytes_of_buffer(&part->bytes)) &&
               (!keys[part->kind] || json_object_get(product->outcome.more, keys[part->kind]) ||
                note_path(&product->outcome, keys[part->kind], path.text, &product->error));
    if (part->kind == PART_MASK && job->whole->stacks_masks)
        return mask_stack_pack(&part->tensor, bytes_of_buffer(&part->bytes), &product->mask_row,
                               &product->error);
    if ((part->kind == PART_COCO && *job->whole->coco_output.text) || is_taken_as_label(job, part, fields))
        return true;
    snprintf(part->field, sizeof part->field, "%.*s", NAME_MAX, name.text);
    return fields_add(fields,
                      (struct field){bytes_of_text(part->field), FIELD_BYTES, bytes_of_buffer(&part->bytes),
                                     true, FIELD_HANDLED},
                      &product->error);
}

/* A field's name shows only once its sample is read, so its file cannot be checked with the other outputs. */
static bool add_unpacked(const struct job *job, struct product *product, const char *path,
                         struct bytes content) {
    if (job_check_late_output(job, path, &product->error))
        return add_file(product, path, content);
    product->fate = FATE_FATAL;
    return false;
}

/* What a shard's sample holds becomes files beside its image. */
static bool unpack_fields(const struct job *job, size_t index, struct fields *fields, struct buffer *text,
                          struct product *product) {
    size_t count;
    for (struct field *field = fields_others(fields, &count); count--; field++) {
        const struct path name = path_of("%.*s", (int)MIN(field->name.size, PATH_MAX),
                                         field->name.size ? (const char *)field->name.data : "");
        const struct path path = sibling_path(job, index, name.text);
        text->size = 0;
        if (field->role != FIELD_HANDLED && is_image_extension(extension_of(path.text)) &&
            format_of_path(path.text) != FORMAT_NPY)
            notices_add(&product->notices,
                        "other images share its key, and are copied as they are; --image-key or "
                        "--mask-key has them resized");
        field->role = FIELD_HANDLED;
        if (!strcmp(path.text, output_path(job, index).text))
            return fail_field_taken(field->name, &product->error);
        if (!field_text(*field, text, &product->error) ||
            !add_unpacked(job, product, path.text, bytes_of_buffer(text)))
            return false;
        product_note_copy(product, bytes_of_buffer(text));
    }
    const bool has_own_label = fields->label != NO_LABEL && job->dataset.samples[index].kind != ENTRY_FILE &&
                               !fields_find(fields, bytes_of_text("cls"));
    return !has_own_label || add_unpacked(job, product, sibling_path(job, index, "cls").text,
                                          bytes_of_text(path_of("%" PRId64, fields->label).text));
}

static bool note_objects(const struct parts *parts, struct outcome *outcome, samepix_error *error) {
    return outcome_note(outcome, KEPT_OBJECTS, json_integer(parts->objects.kept), error) &&
           outcome_note(outcome, CLIPPED_OBJECTS, json_integer(parts->objects.clipped), error) &&
           outcome_note(outcome, DROPPED_OBJECTS, json_integer(parts->objects.dropped), error) &&
           (!parts->lacks_label_file || outcome_note(outcome, BACKGROUND, json_true(), error));
}

bool whole_convert(const struct job *job, struct parts *parts, struct part_request request,
                   enum format format, struct fields *fields, struct product *product) {
    const struct whole *whole = job->whole;
    const struct pairing *pairing = &whole->pairing;
    const size_t index = request.sample;
    const int64_t image = pairing_has_coco(pairing) ? pairing->coco_images.entries[index] : MATCH_NONE;
    const char *old_name =
        image >= 0 ? coco_name(&pairing->coco, coco_image(&pairing->coco, (size_t)image)->name) : "";
    struct path name;
    if (whole_options_has_annotations(whole->options) &&
        *(name = whole_image_name(job, index, old_name, format)).text)
        request.image_name = name.text;
    request.image_format = job->request->image_format;

    request.mask_format = mask_format_asked(job);
    if (!parts_convert(parts, &request, fields, &product->error))
        return false;
    notices_add_all(&product->notices, &parts->notices);
    if (whole->options->companions && !job_has_segments(job) &&
        !unpack_fields(job, index, fields, &parts->input, product))
        return false;
    for (size_t part = 0; part < parts->count; part++)
        if (!deliver(job, index, parts_at(parts, part), fields, product))
            return false;
    product->outcome.label = fields->label;
    return !whole_options_has_annotations(whole->options) ||
           (note_objects(parts, &product->outcome, &product->error) &&
            (!*whole->coco_output.text ||
             coco_output_note(parts, format, &product->outcome, &product->error)));
}
