/* Where each part of a sample goes: to a field of a shard, or to a file. */
#include <inttypes.h>
#include <stdio.h>

#include "dataset/job/replacing.h"
#include "dataset/sinks/sink.h"

/* A field's name shows only once its sample is read, so its file cannot be checked with the other outputs. */
static bool add_file(const struct conversion *conversion, struct product *product, struct product_file file,
                     bool is_checked) {
    const struct job *job = conversion->job;
    if (strlen(base_name(file.path)) > NAME_MAX)
        return fail(&product->error, SAMEPIX_BAD_INPUT,
                    "the name of one of its parts is too long for a file");
    if (!is_checked && !strcmp(file.path, output_path(job, conversion->index).text))
        return fail_field_taken(bytes_of_text(extension_of(file.path) + 1), &product->error);
    if ((!is_checked || conversion->only_compares) &&
        !job_may_write(job, conversion->index, &file, &product->error)) {
        product->fate = FATE_FATAL;
        return false;
    }
    return product_add_file(product, &file, name_in_state(job, file.path).text, &product->error);
}

/* In a record, a class is a number under another name. */
static bool is_taken_as_label(const struct job *job, const struct part *part, struct fields *fields) {
    int64_t label;
    if (job_has_keys(job) || strcmp(part->field, "cls") != 0 ||
        !label_from_text(bytes_of_buffer(&part->bytes), &label))
        return false;
    fields->label = fields->label == NO_LABEL ? label : fields->label;
    return true;
}

static bool note_path(struct outcome *outcome, const struct part *part, const char *path,
                      samepix_error *error) {
    const char *key = part->role == ROLE_MASK                    ? "mask"
                      : part->type && !part->type->is_incidental ? "annotations"
                                                                 : NULL;
    return !key || json_object_get(outcome->more, key) ||
           (outcome_note(outcome, key, json_null(), error) &&
            (json_set_text(outcome->more, key, path) || fail_memory(error)));
}

static bool deliver(struct conversion *conversion, struct part *part, struct product *product) {
    const struct job *job = conversion->job;
    struct fields *fields = &conversion->reader.fields;
    const struct bytes content = bytes_of_buffer(&part->bytes);
    const struct path path = part_path(job, conversion->index, part);
    if (part->side && part->side->is_repeat && job_holds(job, MIRRORS))
        return true;
    if (*path.text)
        return add_file(conversion, product,
                        (struct product_file){
                            path.text, part->side && part->is_unread ? part->side->file->path : "", content},
                        part->side) &&
               note_path(&product->outcome, part, path.text, &product->error);
    if (part->role == ROLE_MASK && job->stacks_masks) {
        product->mask = part->tensor;
        return (!product->mask_row.size || fail(&product->error, SAMEPIX_BAD_INPUT,
                                                "it has several masks, and a stack of them takes one")) &&
               buffer_append(&product->mask_row, content.data, content.size, &product->error);
    }
    if (writes_whole_catalog(job, part->side))
        return outcome_note_framing(&product->outcome, &conversion->sample.result, &product->error);
    snprintf(part->field, sizeof part->field, "%.*s", NAME_MAX, part_field(job, part).text);
    return is_taken_as_label(job, part, fields) ||
           fields_add(fields,
                      (struct field){bytes_of_text(part->field), FIELD_BYTES, content, true, FIELD_HANDLED},
                      &product->error);
}

/* What a shard's sample holds becomes files beside its image. */
static bool unpack_fields(struct conversion *conversion, struct product *product) {
    const struct job *job = conversion->job;
    struct fields *fields = &conversion->reader.fields;
    struct buffer *text = &conversion->parts.input;
    size_t count;
    for (struct field *field = fields_others(fields, &count); count--; field++) {
        const struct path name = path_of("%.*s", (int)MIN(field->name.size, PATH_MAX),
                                         field->name.size ? (const char *)field->name.data : "");
        text->size = 0;
        field->role = FIELD_HANDLED;
        if (!field_text(*field, text, &product->error) ||
            !add_file(conversion, product,
                      (struct product_file){sibling_path(job, conversion->index, name.text).text, "",
                                            bytes_of_buffer(text)},
                      false))
            return false;
    }
    return fields->label == NO_LABEL || !item_has_fields(&job->dataset.items[conversion->index]) ||
           fields_find(fields, bytes_of_text("cls")) ||
           add_file(conversion, product,
                    (struct product_file){sibling_path(job, conversion->index, "cls").text, "",
                                          bytes_of_text(path_of("%" PRId64, fields->label).text)},
                    false);
}

static bool note_objects(const struct parts *parts, struct outcome *outcome, samepix_error *error) {
    return outcome_note(outcome, KEPT_OBJECTS, json_integer(parts->objects.kept), error) &&
           outcome_note(outcome, CLIPPED_OBJECTS, json_integer(parts->objects.clipped), error) &&
           outcome_note(outcome, DROPPED_OBJECTS, json_integer(parts->objects.dropped), error) &&
           (!parts->lacks_label_file || outcome_note(outcome, BACKGROUND, json_true(), error));
}

static bool account_for_fields(struct conversion *conversion, struct product *product) {
    const struct job *job = conversion->job;
    struct outcome *outcome = &product->outcome;
    struct fields *fields = &conversion->reader.fields;
    const bool keeps_label = job_holds(job, HOLDS_FIELDS) || job_carries(job) || job->request.manifest ||
                             job->dataset.items[conversion->index].label != NO_LABEL ||
                             (job_holds(job, HOLDS_ROWS) && !job->writes_stream);
    const struct carriage carriage = {job_carries(job), keeps_label, true,
                                      job->request.whole.companions == SAMEPIX_OFF};
    if (!dataset_note_fields(&job->dataset, conversion->index, fields, carriage, &outcome->more,
                             &product->error))
        return false;
    const json_int_t left =
        json_integer_value(json_object_get(outcome->more, LEFT_FIELDS)) + conversion->parts.left_files -
        (conversion->parts.left_files && product->class.text.size && product->class.place == CLASS_IN_FILE);
    for (size_t count, index = fields->others.size / sizeof(struct field); !carriage.fields && index--;)
        if (fields_others(fields, &count)[index].role == FIELD_LOOSE)
            fields_remove(fields, fields_others(fields, &count) + index);
    return (!left || outcome_note(outcome, LEFT_FIELDS, json_integer(left), &product->error)) &&
           (!json_object_get(outcome->more, SKIPPED_FIELDS) || job->request.on_error != ON_ERROR_STOP ||
            fail(&product->error, SAMEPIX_BAD_INPUT,
                 "it holds further images or annotations, for which the output has no place; --image-key "
                 "chooses an "
                 "image, and --no-companions leaves the rest out"));
}

static bool take_class(struct conversion *conversion, struct product *product) {
    const struct pairing *pairing = &conversion->job->pairing;
    struct own_class *class = &product->class;
    struct fields *fields = &conversion->reader.fields;
    if (!pairing->classes.is_sought)
        return true;
    if (!conversion_find_class(conversion, product))
        return false;
    if (class->text.size && !pairing->layout.wishes.needs_classes &&
        class_kind_of((const char *)class->text.data) == CLASS_UNFIT)
        class->text.size = 0;
    if (class->text.size && class->place == CLASS_IN_FIELD)
        fields_remove(fields, class->field);
    return !class->text.size || class_names_label(&pairing->classes.names, (const char *)class->text.data,
                                                  &fields->label, &product->error);
}

bool deliver_parts(struct conversion *conversion, struct product *product) {
    const struct job *job = conversion->job;
    struct parts *parts = &conversion->parts;
    if (!take_class(conversion, product) || !conversion_make_parts(conversion, NULL, product) ||
        (job_carries(job) && job_holds(job, HOLDS_FILES) && !unpack_fields(conversion, product)))
        return false;
    for (size_t part = 0; part < parts->count; part++)
        if (!deliver(conversion, parts_at(parts, part), product))
            return false;
    product->outcome.label = conversion->reader.fields.label;
    return (!job->stacks_masks || product->mask_row.size ||
            fail(&product->error, SAMEPIX_BAD_INPUT,
                 "it has no mask, and a stack of them needs one for each row")) &&
           (!parts->has_objects || note_objects(parts, &product->outcome, &product->error)) &&
           account_for_fields(conversion, product);
}
