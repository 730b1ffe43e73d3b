#include "dataset/samples/boxes.h"

#include "dataset/annotations/decimal.h"

/* -1 unless it is a whole number. */
static int64_t number_in(const char *name) {
    double number;
    return decimal_parse(bytes_of_text(name), &number) ? class_number(number) : -1;
}

bool box_classes_sort(struct box_survey *survey, samepix_error *error) {
    const char *name;
    for (size_t label = 0; (name = class_name(&survey->classes, label)); label++)
        if (number_in(name) < 0)
            return class_names_sort(&survey->classes, error);
    class_names_free(&survey->classes);
    return true;
}

bool box_findings_add(struct box_findings *findings, const struct annotator *annotator,
                      samepix_error *error) {
    box_signs_add(&findings->signs, annotator->signs);
    findings->has_objects |= annotator->counts.kept || annotator->counts.dropped;
    return buffer_append(&findings->names, annotator->names.data, annotator->names.size, error);
}

bool boxes_append(struct buffer *boxes, const struct annotator *annotator, const struct box_survey *survey,
                  samepix_error *error) {
    for (size_t index = 0; index < annotator->marks.size / sizeof(struct mark); index++) {
        const struct mark *mark = (const struct mark *)annotator->marks.data + index;
        if (mark->kind != MARK_CLASS || mark->is_part)
            continue;
        const char *name = mark->name ? (const char *)annotator->names.data + mark->name - 1 : NULL;
        const int64_t class = !name                                 ? mark->label
                              : class_names_count(&survey->classes) ? class_names_find(&survey->classes, name)
                                                                    : number_in(name);
        const float box[] = {(float)class, (float)mark->from.x, (float)mark->from.y, (float)mark->to.x,
                             (float)mark->to.y};
        if (name && class < 0)
            return fail(error, SAMEPIX_BAD_INPUT, "the class '%.80s' has no number; list it in box_classes",
                        name);
        if (!buffer_append(boxes, box, sizeof box, error))
            return false;
    }
    return true;
}
