#include "dataset/samples/parts.h"

#include <stdio.h>

#include "codecs/scrub/scrub.h"
#include "dataset/samples/counterparts.h"
#include "dataset/samples/sheet.h"

/* A companion that is larger is copied from file to file. */
enum { MOST_HELD_BYTES = 1 << 20 };

struct work {
    struct parts *parts;
    const struct part_request *request;
    const struct pairing *pairing;
    struct fields *fields;
    bool is_aimed;
    struct path name;
    samepix_error *error;
};

void parts_init(struct parts *parts, const struct pairing *pairing, const struct recipe *recipe,
                const struct mask_recipes *mask_recipes) {
    follower_init(&parts->follower, mask_recipes, pairing);
    pipeline_bind(&parts->images, recipe, NULL);
}

void parts_free(struct parts *parts) {
    for (size_t index = 0; index < parts->storage.size / sizeof(struct part); index++)
        buffer_free(&parts_at(parts, index)->bytes);
    buffer_free(&parts->storage);
    buffer_free(&parts->input);
    looker_free(&parts->looker);
    follower_free(&parts->follower);
    pipeline_free(&parts->images);
    parts->count = 0;
}

static struct part *add_part(const struct work *work, struct part new) {
    struct parts *parts = work->parts;
    if (parts->count == parts->storage.size / sizeof new &&
        !buffer_append(&parts->storage, &(struct part){0}, sizeof new, work->error))
        return NULL;
    struct part *part = parts_at(parts, parts->count++);
    new.bytes = (struct buffer){part->bytes.data, 0, part->bytes.capacity};
    *part = new;
    return part;
}

static bool blame(const struct work *work, const struct part *part) {
    const struct side_file *side = part->side;
    if (side)
        return fail_in(work->error, side->catalog ? side->catalog->path
                                    : side->file  ? side->file->path
                                                  : work->pairing->options->annotations);
    error_prefix(work->error, "its field %.80s", part->field);
    return false;
}

/* `listed` is what the annotations in `part` call the image. Both may be NULL. */
static bool aim(struct work *work, const struct part *part, const char *listed) {
    const struct part_request *request = work->request;
    struct follower *follower = &work->parts->follower;
    if (!work->is_aimed && !follower_aim(follower, request->index, &request->framing, NULL, work->error))
        return false;
    work->is_aimed = true;
    work->name =
        request->name_image ? request->name_image(request->context, part, listed) : (struct path){""};
    follower->image.name = *work->name.text ? work->name.text : NULL;
    follower->image.peers =
        part && part->side && !part->side->catalog ? part->side->peers : (struct row_layout){0};
    /* A survey must get past boxes whose form it is still to find. */
    follower->image.peer_boxes = request->findings ? BOXES_BY_SIDES : work->pairing->boxes.format;
    follower->annotator.needs_boxes = request->boxes;
    follower->annotator.draws = request->sheet || request->boxes;
    return true;
}

static bool encode(const struct work *work, struct pipeline *pipeline, const struct result *result,
                   struct part *part) {
    part->format = result->format;
    notices_add_all(&work->parts->notices, &result->notices);
    notices_add(&work->parts->notices,
                result->warning ? "a further image is damaged, and was read through" : NULL);
    return work->request->sheet || pipeline_encode(pipeline, result, &part->bytes, work->error);
}

static bool convert_mask(struct work *work, struct source *source, struct part *part) {
    const struct part_request *request = work->request;
    struct follower *follower = &work->parts->follower;
    struct decoder *decoder = aim(work, NULL, NULL) ? follower_open(follower, source, work->error) : NULL;
    struct result result;
    if (!decoder)
        return false;
    if (codec_of(decoder->format)->is_lossy && !decoder->image.picture.is_lossless_by_choice)
        notices_add(&work->parts->notices,
                    "a mask is in a lossy format, which has blurred its labels; it is written without loss");
    const enum format own = part->side && part->format ? part->format : mask_format_for(decoder->format);
    const bool done = follower_run(follower, decoder, request->mask_format ? request->mask_format : own,
                                   &result, work->error);
    decoder_close(decoder);
    if (!done)
        return false;
    if (request->mask_format == FORMAT_RAW)
        result.image.rank = result.image.picture.shape.channels == 1 ? 2 : 3;
    part->tensor = image_tensor(&result.image);
    if (request->sheet)
        sheet_add_mask(request->sheet, &result.image);
    return encode(work, &follower->masks, &result, part);
}

static bool run_image(struct work *work, struct decoder *decoder, struct result *result) {
    const struct framing *framing = &work->request->framing;
    const samepix_shape shape = decoder->image.picture.shape;
    const bool is_alike = shape.width == framing->stored.width && shape.height == framing->stored.height;
    struct course course = {work->request->image_format, framing->draws};
    /* A depth map, say, has no tag of its own, and must turn with its photograph. */
    course.draws.orientation =
        is_alike && decoder->image.picture.orientation <= 1 ? course.draws.orientation : 0;
    return pipeline_drive(&work->parts->images, decoder, &course, result, work->error) &&
           (is_alike || !result->mapping.region.width ||
            fail(work->error, SAMEPIX_BAD_INPUT,
                 "it is %dx%d, and cannot share a region with an image of %dx%d", shape.width, shape.height,
                 framing->stored.width, framing->stored.height));
}

static bool check_scale(const struct work *work, const struct part *part, const struct result *result) {
    const struct result *first = work->request->first;
    const struct dataset *dataset = work->pairing->dataset;
    const char *member = dataset_key_member(dataset, work->request->index);
    const samepix_shape own = result->image.picture.shape;
    samepix_error cause;
    if (!first || further_image_keys(&dataset->request.inputs.shards) ||
        !(names_a_scale(part->field) || (member && names_a_scale(strchr(base_name(member), '.')))))
        return true;
    return check_ratio_stays(
               &first->mapping,
               (struct extent){first->image.picture.shape.width, first->image.picture.shape.height},
               &result->mapping, (struct extent){own.width, own.height}, &cause) ||
           fail(work->error, cause.status,
                "%.200s, or name both with --image-key to give each the same steps", cause.message);
}

static bool convert_image(struct work *work, struct source *source, struct part *part) {
    const struct bytes file = {source->next, source->available};
    struct decoder *decoder =
        pipeline_open(&work->parts->images, source, work->request->image_format, work->error);
    struct result result;
    bool is_cut = false;
    const bool done = decoder && run_image(work, decoder, &result) && check_scale(work, part, &result);
    decoder_close(decoder);
    if (!done || (work->request->keeps_image_bytes && result.format == result.input_format &&
                  !image_scrub(file, false, &part->bytes, &is_cut, work->error)))
        return false;
    part->format = result.format;
    return is_cut || encode(work, &work->parts->images, &result, part);
}

static bool count_objects(const struct work *work) {
    struct parts *parts = work->parts;
    const struct annotator *annotator = &parts->follower.annotator;
    parts->objects.kept += annotator->counts.kept;
    parts->objects.clipped += annotator->counts.clipped;
    parts->objects.dropped += annotator->counts.dropped;
    if (work->request->sheet)
        sheet_add_marks(work->request->sheet, &annotator->marks);
    if (work->request->findings)
        return box_findings_add(work->request->findings, annotator, work->error);
    return !work->request->boxes ||
           boxes_append(work->request->boxes, annotator, &work->pairing->boxes, work->error);
}

static bool convert_shapes(struct work *work, struct bytes content, struct part *part) {
    struct follower *follower = &work->parts->follower;
    struct annotator *annotator = &follower->annotator;
    const struct catalog *catalog = part->side ? part->side->catalog : NULL;
    const struct listed_image listed =
        catalog ? annotation_set_image(catalog->set, part->side->entry) : (struct listed_image){0};
    part->type = part->type ? part->type : annotation_type_named(part->field, content);
    follower->listed_mask = listed.mask;
    if (work->request->findings)
        work->request->findings->has_shapes |= !part->type->is_incidental;
    if (!aim(work, part, listed.name) ||
        !(catalog ? annotation_set_rewrite(annotator, catalog->set, part->side->entry, &follower->image,
                                           work->error)
                  : annotation_rewrite(annotator, part->type, content, &follower->image, work->error)))
        return false;
    work->parts->has_objects |= !part->type->is_incidental;
    return count_objects(work) &&
           buffer_append(&part->bytes, annotator->text.data, annotator->text.size, work->error);
}

static bool find_role(const struct work *work, struct bytes content, struct part *part) {
    return part_find_role(work->parts, &work->request->framing, content, part, work->error);
}

static bool convert(struct work *work, struct bytes content, struct part *part) {
    struct source source = {0};
    if (work->request->unwanted >> part->role & 1)
        return true;
    source_open_memory(&source, content.data, content.size);
    const bool done = part->role == ROLE_MASK    ? convert_mask(work, &source, part)
                      : part->role == ROLE_IMAGE ? convert_image(work, &source, part)
                      : part->role == ROLE_SHAPES
                          ? convert_shapes(work, content, part)
                          : buffer_append(&part->bytes, content.data, content.size, work->error);
    source_free(&source);
    return done || blame(work, part);
}

/* Its start shows whether it has geometry. */
static bool take_large_file(struct work *work, struct part *part, int64_t size) {
    struct buffer *start = &work->parts->input;
    if (!read_file_start(part->side->file->path, ANNOTATION_PROBE_BYTES, start, work->error) ||
        !find_role(work, bytes_of_buffer(start), part))
        return blame(work, part);
    start->size = 0;
    part->is_unread = !part->role && work->request->copies_files;
    if (!part->role && !part->is_unread && work->request->most_bytes &&
        (size_t)size > work->request->most_bytes) {
        error_set(work->error, SAMEPIX_TOO_LARGE,
                  "it is too large to be held as a field; raise --memory, or add --no-companions");
        return blame(work, part);
    }
    return true;
}

static bool add_side(struct work *work, const struct side_file *side) {
    struct buffer *input = &work->parts->input;
    if (work->request->unwanted >> side->role & 1)
        return true;
    if (!side->role && work->request->carrying != CARRIES_ALL) {
        work->parts->left_files += !side->is_repeat;
        return true;
    }
    struct part *part = add_part(work, part_of_side(work->pairing, work->request->index, side));
    const int64_t size = !side->role && !side->made && !side->file->member ? file_size(side->file->path) : 0;
    input->size = 0;
    work->parts->lacks_label_file |= !side->file && !side->catalog;
    if (!part || (size > MOST_HELD_BYTES && !take_large_file(work, part, size)))
        return false;
    return part->is_unread ||
           ((!side->file || side->catalog ||
             dataset_read_side(work->pairing->dataset, side, input, work->error)) &&
            (part->role || find_role(work, bytes_of_buffer(input), part) || blame(work, part)) &&
            convert(work, bytes_of_buffer(input), part));
}

static struct part part_of_field(const struct field *field, enum role role) {
    struct part part = {role};
    snprintf(part.field, sizeof part.field, "%.*s", (int)MIN(field->name.size, NAME_MAX),
             field->name.size ? (const char *)field->name.data : "");
    return part;
}

static struct field *find_field(const struct fields *fields, struct bytes key) {
    size_t count;
    struct field *found = fields_find(fields, key), *others = fields_others(fields, &count);
    for (size_t index = 0; !found && index < count; index++)
        found = key_names_field(key, others[index].name) ? &others[index] : NULL;
    return found;
}

static bool is_keyed_side(const struct side_file *side) {
    return side->is_named && side->tail;
}

static bool add_keyed(struct work *work, struct bytes key, enum role role) {
    static const char *const options[] = {
        [ROLE_IMAGE] = "image-key", [ROLE_MASK] = "mask-key", [ROLE_SHAPES] = "annotations-key"};
    size_t count;
    for (const struct side_file *side = dataset_sides(work->pairing->dataset, work->request->index, &count);
         count--; side++)
        if (is_keyed_side(side) && key_names_field(key, bytes_of_text(side->tail + 1)))
            return add_side(work, side);
    struct field *field = find_field(work->fields, key);
    struct bytes content;
    work->parts->lacks_keyed_part = !field;
    if (!field)
        return fail(work->error, SAMEPIX_BAD_INPUT, "beside its image it has no '%.*s', which --%s names",
                    (int)MIN(key.size, 80), key.data, options[role]);
    struct part *part = add_part(work, part_of_field(field, role));
    const bool is_string = field_only_piece(*field, FIELD_BYTES, &content);
    fields_remove(work->fields, field);
    if (part && !is_string)
        error_set(work->error, SAMEPIX_BAD_INPUT, "it is not one string of bytes");
    return part && (is_string ? convert(work, content, part) : blame(work, part));
}

static bool add_all_keyed(struct work *work, const char *keys, enum role role) {
    for (struct bytes key; next_key(&keys, &key);)
        if (!add_keyed(work, key, role))
            return false;
    return true;
}

/* Those that have geometry become parts. With no place for them, the account names them. */
static bool add_fields(struct work *work) {
    struct fields *fields = work->fields;
    for (size_t index = 0, count; fields_others(fields, &count), index < count;) {
        struct field *field = fields_others(fields, &count) + index;
        struct part found = part_of_field(field, ROLE_OTHER), *part;
        struct bytes content = {0};
        const bool is_open = field->role == FIELD_LOOSE && field_only_piece(*field, FIELD_BYTES, &content);
        if (is_open && !find_role(work, content, &found))
            return blame(work, &found);
        if (!found.role) {
            index++;
            continue;
        }
        fields_remove(fields, field);
        if (!(part = add_part(work, found)) || !convert(work, content, part))
            return false;
    }
    return true;
}

static bool move_numbers(struct work *work) {
    struct follower *follower = &work->parts->follower;
    if (!work->fields->content_name.size || !work->fields->others.size ||
        work->request->unwanted >> ROLE_SHAPES & 1)
        return true;
    if (!aim(work, NULL, NULL) ||
        !annotation_move_fields(&follower->annotator, work->fields, &follower->image, work->error))
        return false;
    work->parts->has_objects |= follower->annotator.counts.kept || follower->annotator.counts.dropped;
    return count_objects(work);
}

bool parts_convert(struct parts *parts, const struct part_request *request, struct fields *fields,
                   samepix_error *error) {
    const struct pairing *pairing = parts->follower.pairing;
    const struct whole_options *options = pairing->options;
    struct work work = {parts, request, pairing, fields, .error = error};
    size_t count;
    const struct side_file *side = dataset_sides(pairing->dataset, request->index, &count);
    parts->count = 0;
    parts->objects = (struct object_counts){0};
    parts->has_objects = parts->lacks_label_file = parts->lacks_keyed_part = false;
    parts->left_files = parts->notices.count = 0;
    if (!pairing_check(pairing, request->index, error) ||
        !add_all_keyed(&work, options->masks ? NULL : options->mask_keys, ROLE_MASK) ||
        !add_all_keyed(&work, further_image_keys(&pairing->dataset->request.inputs.shards), ROLE_IMAGE) ||
        (options->annotations_key && !add_keyed(&work, bytes_of_text(options->annotations_key), ROLE_SHAPES)))
        return false;
    for (; count--; side++)
        if (!is_keyed_side(side) && !add_side(&work, side))
            return false;
    return request->carrying != CARRIES_ALL || (add_fields(&work) && move_numbers(&work));
}
