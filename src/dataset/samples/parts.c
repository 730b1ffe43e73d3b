#include "dataset/samples/parts.h"

#include <stdio.h>

#include "base/bytes.h"
#include "dataset/annotations/json_scan.h"
#include "dataset/annotations/yolo.h"
#include "dataset/samples/sheet.h"

struct work {
    struct parts *parts;
    const struct part_request *request;
    const struct whole_options *options;
    struct fields *fields;
    samepix_error *error;
};

/* The bytes of a part as they came. */
struct given {
    struct bytes bytes, field;
    const char *path; /* NULL for a field of a shard */
};

void parts_init(struct parts *parts, const struct pairing *pairing, const struct recipe *recipe,
                const struct mask_recipes *mask_recipes) {
    *parts = (struct parts){pairing};
    follower_init(&parts->follower, mask_recipes);
    pipeline_init(&parts->images, recipe, NULL);
}

void parts_free(struct parts *parts) {
    for (size_t index = 0; index < parts->storage.size / sizeof(struct sample_part); index++)
        buffer_free(&parts_at(parts, index)->bytes);
    buffer_free(&parts->storage);
    buffer_free(&parts->input);
    follower_free(&parts->follower);
    pipeline_free(&parts->images);
}

static struct sample_part *add_part(const struct work *work, enum part_kind kind, struct bytes field) {
    struct parts *parts = work->parts;
    if (parts->count == parts->storage.size / sizeof(struct sample_part) &&
        !buffer_append(&parts->storage, &(struct sample_part){0}, sizeof(struct sample_part), work->error))
        return NULL;
    struct sample_part *part = parts_at(parts, parts->count++);
    *part = (struct sample_part){kind, .bytes = {part->bytes.data, 0, part->bytes.capacity}};
    snprintf(part->field, sizeof part->field, "%.*s", (int)MIN(field.size, NAME_MAX),
             field.size ? (const char *)field.data : "");
    return part;
}

static bool blame(const struct work *work, const struct given *given) {
    if (given->path)
        return fail_in(work->error, given->path);
    error_prefix(work->error, "its field %.*s", (int)MIN(given->field.size, 80), given->field.data);
    return false;
}

static bool read_file(const struct work *work, const struct input *file, struct given *given) {
    struct buffer *input = &work->parts->input;
    input->size = 0;
    const bool done = pairing_read(work->parts->pairing, file, input, work->error);
    *given = (struct given){bytes_of_buffer(input), .path = file->path};
    return done;
}

static struct field *find_field(const struct fields *fields, struct bytes key) {
    size_t count;
    struct field *found = fields_find(fields, key), *others = fields_others(fields, &count);
    for (size_t index = 0; !found && index < count; index++)
        found = key_names_field(key, others[index].name) ? &others[index] : NULL;
    return found;
}

static bool take_keyed(const struct work *work, struct bytes key, const char *option, struct given *given) {
    size_t count;
    for (const struct companion *companion =
             companions_of(&work->parts->pairing->companions, work->request->sample, &count);
         count--; companion++) {
        if (key_names_field(key, bytes_of_text(companion->field))) {
            const bool done = read_file(work, companion->file, given);
            given->field = bytes_of_text(companion->field);
            return done;
        }
    }
    struct field *field = find_field(work->fields, key);
    work->parts->lacks_keyed_part = !field;
    if (!field)
        return fail(work->error, SAMEPIX_BAD_INPUT, "beside its image it has no '%.*s', which %s names",
                    (int)MIN(key.size, 80), key.data, option);
    *given = (struct given){.field = field->name};
    const bool is_string = field_only_piece(*field, FIELD_BYTES, &given->bytes);
    fields_remove(work->fields, field);
    if (!is_string)
        error_set(work->error, SAMEPIX_BAD_INPUT, "it is not one string of bytes");
    return is_string || blame(work, given);
}

enum format mask_format_for(enum format format) {
    return format_is_image(format) && !codec_of(format)->is_lossy ? format : FORMAT_PNG;
}

static bool aim(const struct work *work, struct vertex size, enum drawn_on drawn_on, const char *subject) {
    bool is_upright;
    if (framing_is_upright(&work->request->framing, size, drawn_on, &is_upright, &work->parts->notices,
                           work->error))
        return follower_aim(&work->parts->follower, &work->request->framing, is_upright, work->error);
    const samepix_error cause = *work->error;
    return fail(work->error, cause.status, "%s %.200s", subject, cause.message);
}

static bool encode(const struct work *work, struct pipeline *pipeline, const struct result *result,
                   struct sample_part *part) {
    part->format = result->format;
    notices_add_all(&work->parts->notices, &result->notices);
    notices_add(&work->parts->notices,
                result->warning ? "a mask or further image is damaged, and was read through" : NULL);
    return work->request->sheet || pipeline_encode(pipeline, result, &part->bytes, work->error);
}

static bool convert_mask(const struct work *work, struct decoder *decoder, const struct given *given,
                         struct sample_part *part) {
    const struct part_request *request = work->request;
    struct follower *follower = &work->parts->follower;
    const samepix_shape shape = decoder->image.picture.shape;
    const enum format named =
        given->path && !given->field.size ? format_of_path(given->path) : decoder->format;
    struct result result;
    if (decoder->image.count > 1)
        return fail(work->error, SAMEPIX_BAD_INPUT, "it is a batch, and not one mask");
    if (codec_of(decoder->format)->is_lossy && !decoder->image.picture.is_lossless_by_choice)
        notices_add(&work->parts->notices,
                    "a mask is in a lossy format, which has blurred its labels; it is written without loss");
    if (!aim(work, (struct vertex){shape.width, shape.height}, work->options->drawn_on, "the mask is") ||
        !follower_run(follower, decoder, request->mask_format ? request->mask_format : mask_format_for(named),
                      &result, work->error))
        return false;
    if (request->mask_format == FORMAT_RAW)
        result.image.rank = result.image.picture.shape.channels == 1 ? 2 : 3;
    part->tensor = image_tensor(&result.image);
    if (request->sheet)
        sheet_add_mask(request->sheet, &result.image);
    return encode(work, &follower->masks, &result, part);
}

static bool convert_image(const struct work *work, struct decoder *decoder, const struct given *given,
                          struct sample_part *part) {
    const struct framing *framing = &work->request->framing;
    const samepix_shape shape = decoder->image.picture.shape;
    const bool is_alike = shape.width == framing->stored.width && shape.height == framing->stored.height;
    struct draws draws = framing_draws(framing);
    struct result result;
    /* A depth map, say, has no tag of its own, and must turn with its photograph. */
    draws.orientation = is_alike && decoder->image.picture.orientation <= 1 ? draws.orientation : 0;
    if (draws.region.width && !is_alike)
        return fail(work->error, SAMEPIX_BAD_INPUT,
                    "it is %dx%d, and cannot share a region with an image of %dx%d", shape.width,
                    shape.height, framing->stored.width, framing->stored.height);
    if (!pipeline_prepare(&work->parts->images, decoder, work->request->image_format, &draws, &result,
                          work->error) ||
        !pipeline_compute(&work->parts->images, decoder, &result, work->error))
        return false;
    part->format = decoder->format;
    return work->request->keeps_image_bytes && result.format == decoder->format
               ? buffer_append(&part->bytes, given->bytes.data, given->bytes.size, work->error)
               : encode(work, &work->parts->images, &result, part);
}

static bool add_picture(const struct work *work, enum part_kind kind, const struct given *given) {
    struct parts *parts = work->parts;
    struct sample_part *part = add_part(work, kind, given->field);
    struct source source = {0};
    source_open_memory(&source, given->bytes.data, given->bytes.size);
    struct pipeline *pipeline = kind == PART_MASK ? &parts->follower.masks : &parts->images;
    const enum format format = kind == PART_MASK ? FORMAT_UNKNOWN : work->request->image_format;
    struct decoder *decoder = part ? pipeline_open(pipeline, &source, format, work->error) : NULL;
    const bool done =
        decoder && (kind == PART_MASK ? convert_mask : convert_image)(work, decoder, given, part);
    decoder_close(decoder);
    source_free(&source);
    return done || blame(work, given);
}

static bool add_keyed_pictures(const struct work *work, enum part_kind kind, const char *keys) {
    struct given given;
    for (struct bytes key; next_key(&keys, &key);)
        if (!take_keyed(work, key, kind == PART_MASK ? "--mask-key" : "--image-key", &given) ||
            !add_picture(work, kind, &given))
            return false;
    return true;
}

static struct rewriter *begin_rewriting(const struct work *work) {
    struct rewriter *rewriter = &work->parts->follower.rewriter;
    rewriter_begin(rewriter, &rewriter->projection);
    rewriter->draws = work->request->sheet;
    return rewriter;
}

static bool add_rewritten(const struct work *work, enum part_kind kind, struct bytes field,
                          const struct coco *coco) {
    const struct rewriter *rewriter = &work->parts->follower.rewriter;
    struct sample_part *part = add_part(work, kind, field);
    work->parts->objects = rewriter->counts;
    notices_add_all(&work->parts->notices, &rewriter->notices);
    if (work->request->sheet)
        sheet_add_marks(work->request->sheet, &rewriter->marks, coco);
    return part && buffer_append(&part->bytes, rewriter->text.data, rewriter->text.size, work->error);
}

/* Ultralytics turns an image upright before it applies the labels. */
static bool add_yolo(const struct work *work, const struct given *given) {
    const enum drawn_on drawn_on = work->options->drawn_on;
    if (work->request->framing.tag && !drawn_on && given->bytes.size)
        notices_add(&work->parts->notices,
                    "an image has an EXIF rotation, and its YOLO labels were taken to fit it once "
                    "upright, as Ultralytics takes them; see --drawn-on");
    return (aim(work, (struct vertex){0}, drawn_on ? drawn_on : DRAWN_ON_UPRIGHT, "") &&
            yolo_rewrite(begin_rewriting(work), given->bytes, &work->options->keypoints, work->error) &&
            add_rewritten(work, PART_YOLO, given->field, NULL)) ||
           blame(work, given);
}

static bool add_coco(const struct work *work, const struct coco *coco, size_t image,
                     const struct given *given) {
    return (aim(work, coco_image(coco, image)->size, work->options->drawn_on, "the size there is") &&
            coco_rewrite_image(coco, image, work->request->image_name, &work->options->keypoints.mirrored,
                               begin_rewriting(work), work->error) &&
            add_rewritten(work, PART_COCO, given->field, coco)) ||
           blame(work, given);
}

static bool add_keyed_annotations(const struct work *work) {
    struct given given;
    if (!take_keyed(work, bytes_of_text(work->options->annotations_key), "--annotations-key", &given))
        return false;
    struct scanner scanner = scanner_of(without_byte_order_mark(given.bytes));
    if (scan_peek(&scanner) != '{')
        return add_yolo(work, &given);
    struct coco coco = {0};
    bool done =
        coco_parse(&coco, given.bytes, work->error) &&
        ((coco_image_count(&coco) == 1 && !coco.orphans) ||
         fail(work->error, SAMEPIX_BAD_INPUT, "it must list one image, and only the annotations of that"));
    done = done ? add_coco(work, &coco, 0, &given) : blame(work, &given);
    coco_free(&coco);
    return done;
}

static bool add_annotations(const struct work *work) {
    const struct pairing *pairing = work->parts->pairing;
    const size_t sample = work->request->sample;
    struct given given = {.path = work->options->annotations};
    if (pairing_has_coco(pairing))
        return add_coco(work, &pairing->coco, (size_t)pairing->coco_images.entries[sample], &given);
    if (!work->options->annotations)
        return !work->options->annotations_key || add_keyed_annotations(work);
    const struct input *file = part_folder_find(&pairing->yolo, sample);
    work->parts->lacks_label_file = !file;
    return (!file || read_file(work, file, &given)) && add_yolo(work, &given);
}

enum part_kind companion_kind(const struct pairing *pairing, const struct companion *companion) {
    const struct whole_options *options = pairing->options;
    if (!options->masks && keys_name_field(options->mask_keys, companion->field))
        return PART_MASK;
    if (keys_name_field(further_image_keys(pairing->dataset), companion->field))
        return PART_IMAGE;
    return keys_name_field(options->annotations_key, companion->field) ? PART_YOLO : PART_COMPANION;
}

static bool add_companions(const struct work *work) {
    const struct parts *parts = work->parts;
    const size_t converted = parts->count;
    size_t count;
    for (const struct companion *companion =
             companions_of(&parts->pairing->companions, work->request->sample, &count);
         count--; companion++) {
        size_t index = 0;
        while (index < converted && strcmp(parts_at(parts, index)->field, companion->field) != 0)
            index++;
        if (index < converted)
            continue;
        struct sample_part *part = add_part(work, PART_COMPANION, bytes_of_text(companion->field));
        if (!part || !pairing_read(parts->pairing, companion->file, &part->bytes, work->error))
            return false;
    }
    return true;
}

bool parts_convert(struct parts *parts, const struct part_request *request, struct fields *fields,
                   samepix_error *error) {
    const struct pairing *pairing = parts->pairing;
    const struct work work = {parts, request, pairing->options, fields, error};
    struct given given;
    parts->count = 0;
    parts->objects = (struct object_counts){0};
    parts->lacks_label_file = parts->lacks_keyed_part = false;
    parts->notices.count = 0;
    if (!pairing_check(pairing, request->sample, error))
        return false;
    const struct input *mask = part_folder_find(&pairing->masks, request->sample);
    return (mask ? read_file(&work, mask, &given) && add_picture(&work, PART_MASK, &given)
                 : add_keyed_pictures(&work, PART_MASK, work.options->mask_keys)) &&
           add_keyed_pictures(&work, PART_IMAGE, further_image_keys(pairing->dataset)) &&
           add_annotations(&work) && add_companions(&work);
}
