#include "dataset/job/outcome.h"

#include <stdio.h>

/* The stamp comes first, so that a journal can be indexed without parsing it. */
#define LINE_FORM "{s:I,s:b,s:I,s:I,s:I,s:s,s:i,s:[IIIII],s:[ii],s:[ii],s:[ffff],s:i}"

bool outcome_append(struct buffer *output, const struct outcome *outcome, samepix_error *error) {
    const struct mapping *mapping = &outcome->mapping;
    const int64_t *dims = outcome->tensor.dims;
    const char *type = name_of(type_names, (int)outcome->tensor.type);
    json_t *line =
        json_pack(LINE_FORM, "stamp", (json_int_t)outcome->stamp, "skipped", outcome->is_skipped, "end",
                  (json_int_t)outcome->end, "row", (json_int_t)outcome->row, "label",
                  (json_int_t)outcome->label, "type", type ? type : "", "rank", outcome->tensor.rank, "dims",
                  (json_int_t)dims[0], (json_int_t)dims[1], (json_int_t)dims[2], (json_int_t)dims[3],
                  (json_int_t)dims[4], "input", mapping->input.width, mapping->input.height, "size",
                  outcome->size.width, outcome->size.height, "mapping", mapping->scale_x, mapping->scale_y,
                  mapping->offset_x, mapping->offset_y, "orientation", outcome->orientation);
    if (*outcome->message)
        json_put(&line, "message", json_text(outcome->message));
    return json_append_line(output, line, error);
}

bool outcome_parse(struct bytes line, struct outcome *outcome) {
    json_t *object = json_loadb((const char *)line.data, line.size, 0, NULL);
    json_int_t stamp, end, row, label, dims[MAX_RANK];
    int is_skipped, type = 0;
    const char *type_name;
    size_t bytes;
    *outcome = (struct outcome){0};
    struct mapping *mapping = &outcome->mapping;
    const bool is_whole =
        object && !json_unpack(object, LINE_FORM, "stamp", &stamp, "skipped", &is_skipped, "end", &end, "row",
                               &row, "label", &label, "type", &type_name, "rank", &outcome->tensor.rank,
                               "dims", &dims[0], &dims[1], &dims[2], &dims[3], &dims[4], "input",
                               &mapping->input.width, &mapping->input.height, "size", &outcome->size.width,
                               &outcome->size.height, "mapping", &mapping->scale_x, &mapping->scale_y,
                               &mapping->offset_x, &mapping->offset_y, "orientation", &outcome->orientation);
    if (is_whole) {
        const char *message = json_string_value(json_object_get(object, "message"));
        snprintf(outcome->message, sizeof outcome->message, "%s", message ? message : "");
        name_find(type_names, type_name, &type);
        outcome->stamp = (uint64_t)stamp;
        outcome->is_skipped = is_skipped;
        outcome->end = end;
        outcome->row = row;
        outcome->label = label;
        outcome->tensor.type = (samepix_type)type;
        for (int axis = 0; axis < MAX_RANK; axis++)
            outcome->tensor.dims[axis] = dims[axis];
    }
    json_decref(object);
    return is_whole && end >= 0 && (type || !outcome->tensor.rank) && outcome->tensor.rank >= 0 &&
           outcome->tensor.rank < MAX_RANK && tensor_bytes(&outcome->tensor, &bytes);
}
