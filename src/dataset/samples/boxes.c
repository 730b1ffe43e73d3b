#include "dataset/samples/boxes.h"

#include <stdlib.h>

#include "dataset/annotations/decimal.h"

bool box_class_add(struct box_survey *survey, const char *name, samepix_error *error) {
    if (hash_map_get(&survey->numbers, hash_text(name, 0)) >= 0)
        return true;
    if (!buffer_append(&survey->classes, &(char *){NULL}, sizeof(char *), error))
        return false;
    const size_t number = box_class_count(survey) - 1;
    return ((box_classes(survey)[number] = strdup(name)) || fail_memory(error)) &&
           hash_map_set(&survey->numbers, hash_text(name, 0), (int64_t)number, error);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* -1 unless it is a whole number. */
static int64_t number_in(const char *name) {
    double number;
    return decimal_parse(bytes_of_text(name), &number) ? class_number(number) : -1;
}

bool box_classes_sort(struct box_survey *survey, samepix_error *error) {
    const size_t count = box_class_count(survey);
    size_t numbers = 0;
    while (numbers < count && number_in(box_classes(survey)[numbers]) >= 0)
        numbers++;
    if (numbers == count) {
        box_survey_free(survey);
        return true;
    }
    qsort(survey->classes.data, count, sizeof(char *), compare_names);
    for (size_t index = 0; index < count; index++)
        if (!hash_map_set(&survey->numbers, hash_text(box_classes(survey)[index], 0), (int64_t)index, error))
            return false;
    return true;
}

void box_survey_free(struct box_survey *survey) {
    for (size_t index = 0; index < box_class_count(survey); index++)
        free(box_classes(survey)[index]);
    buffer_free(&survey->classes);
    hash_map_free(&survey->numbers);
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
        const int64_t class = !name                     ? mark->label
                              : box_class_count(survey) ? hash_map_get(&survey->numbers, hash_text(name, 0))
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
