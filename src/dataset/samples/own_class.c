#include "dataset/samples/own_class.h"

#include <strings.h>

#include "base/io/json_scan.h"
#include "dataset/annotations/annotations.h"
#include "dataset/annotations/lines.h"

static bool names_class(struct bytes field) {
    return is_word_among(field, " cls label class image/class/label image/class/text image/class/synset ");
}

static bool names_json(struct bytes field) {
    return is_word_among(field, " json row.json meta.json info.json ");
}

bool side_may_hold_class(const struct side_file *side) {
    return side->tail && !side->made && (side->type ? side->type->is_incidental : !side->role) &&
           (names_class(bytes_of_text(side->tail + 1)) || names_json(bytes_of_text(side->tail + 1)));
}

bool has_class_file(const struct dataset *dataset, size_t index) {
    size_t count;
    for (const struct side_file *side = dataset_sides(dataset, index, &count); count--; side++)
        if (side_may_hold_class(side))
            return true;
    return false;
}

bool fields_may_hold_class(const char *names) {
    return !names || strcasestr(names, "cls") || strcasestr(names, "label") || strcasestr(names, "class") ||
           strcasestr(names, "json");
}

/* `class->text` has the whole of a field or a file, and is left with the class. */
static bool take(struct own_class *class, bool is_json, samepix_error *error) {
    struct buffer whole = class->text;
    const struct bytes content = trim_spaces(without_byte_order_mark(bytes_of_buffer(&whole)));
    const struct bytes key = is_json ? class_key_in(content, USUAL_CLASS) : (struct bytes){0};
    bool done = true;
    class->text = (struct buffer){0};
    if (key.size && !annotation_row_has_shapes(content))
        done = class_of_json(scanned_member(content, path_of("%.*s", (int)key.size, key.data).text),
                             &class->text, error);
    else if (!is_json)
        done = buffer_append(&class->text, content.data, content.size, error) &&
               buffer_append(&class->text, "", 1, error);
    class->text.size =
        done && class->text.size && class_kind_of((const char *)class->text.data) ? class->text.size : 0;
    buffer_free(&whole);
    return done;
}

/* Two folders may each have a file for the image, as two people's answers do. */
static bool check_others_agree(const struct dataset *dataset, const struct side_file *side, size_t later,
                               bool is_json, struct bytes class, samepix_error *error) {
    struct own_class other = {0};
    bool done = true;
    for (const struct side_file *at = side + 1; done && class.size && later--; at++, other.text.size = 0)
        done = !side_may_hold_class(at) || strcasecmp(at->tail, side->tail) != 0 ||
               (dataset_read_side(dataset, at, &other.text, error) && take(&other, is_json, error) &&
                (!other.text.size || bytes_equal(bytes_of_buffer(&other.text), class) ||
                 fail(error, SAMEPIX_BAD_INPUT, "%.150s and %.150s give it different classes",
                      side->file->path, at->file->path)));
    buffer_free(&other.text);
    return done;
}

bool own_class_find(const struct dataset *dataset, size_t index, const struct fields *fields,
                    struct own_class *class, samepix_error *error) {
    size_t count;
    class->text.size = 0;
    for (int is_json = false; is_json <= true; is_json++) {
        bool (*const fits)(struct bytes) = is_json ? names_json : names_class;
        for (struct field *field = fields_others(fields, &count); !class->text.size && count--; field++) {
            class->place = is_json ? CLASS_IN_JSON : CLASS_IN_FIELD;
            class->field = field;
            if (fits(field->name) &&
                !(field_text(*field, &class->text, error) && take(class, is_json, error)))
                return false;
        }
        for (const struct side_file *side = dataset_sides(dataset, index, &count);
             !class->text.size && count--; side++) {
            class->place = is_json ? CLASS_IN_JSON : CLASS_IN_FILE;
            if (side_may_hold_class(side) && fits(bytes_of_text(side->tail + 1)) &&
                !(dataset_read_side(dataset, side, &class->text, error) && take(class, is_json, error) &&
                  check_others_agree(dataset, side, count, is_json, bytes_of_buffer(&class->text), error)))
                return false;
        }
    }
    return true;
}

bool fail_for_classes(const char *place, samepix_error *error) {
    const samepix_error cause = *error;
    return fail(error, SAMEPIX_BAD_REQUEST,
                "%.150s: %.250s; give --labels a table, or add --no-companions for the images alone", place,
                cause.message);
}
