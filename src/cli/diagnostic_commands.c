#include "cli/diagnostic_commands.h"

#include <math.h>
#include <stdio.h>

#include "diagnose/dataset.h"

const struct command *const diagnostic_commands[] = {&compare_command, &identify_command, &explain_command,
                                                     &check_command, NULL};

#define AT(field) offsetof(struct dataset, request.field)

// clang-format off
const struct option_group dataset_reading_options = {"Datasets", (const struct option_spec[]){
    {"files-from", 0, "FILE", "read names from FILE, or from - for standard input", OPTION_TEXT, AT(inputs.list)},
    {"null", '0', NULL, "those names end with NUL", OPTION_FLAG, AT(inputs.nul_separated)},
    {"image-key", 0, "NAME", "the field of a shard that holds the image", OPTION_TEXT, AT(image_key)},
    {0},
}};
// clang-format on

void json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item)) {
        json_decref(*array);
        *array = NULL;
    }
}

void json_put(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value)) {
        json_decref(*object);
        *object = NULL;
    }
}

json_t *json_with_path(json_t *object, const char *path) {
    if (object && json_set_text(object, "path", path))
        return object;
    json_decref(object);
    return NULL;
}

json_t *json_finite(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_words(const char *options) {
    json_t *words = json_array();
    for (const char *word = options; *(word += strspn(word, " \t\r\n")); word += strcspn(word, " \t\r\n"))
        json_push(&words, json_stringn(word, strcspn(word, " \t\r\n")));
    return words;
}

int print_text(struct text *text, int status) {
    samepix_error error;
    const bool made = text_check(text, &error);
    fputs(text_string(text), stdout);
    text_free(text);
    return made ? finish_output(status) : report_error(NULL, &error);
}

int print_json_line(json_t *value, int status) {
    struct text text = {0};
    samepix_error unread;
    text.failed = !json_append_line(&text.bytes, value, &unread);
    return print_text(&text, status);
}

bool parse_both_sides(void *field, const char *text, samepix_error *error) {
    return parse_extent(text, false, field, error);
}

const char *input_name(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}
