/* The options that name a model. */
#include <stdio.h>

#include "base/io/text.h"
#include "recipe/models/classes.h"
#include "recipe/models/folder.h"
#include "recipe/models/settings.h"
#include "recipe/options.h"

const struct name backend_names[] = {
    {"torchvision", BACKEND_TORCHVISION}, {"pil", BACKEND_PIL}, {"pillow", BACKEND_PIL}, {NULL, 0}};

static bool parse_source(void *field, const char *text, samepix_error *error) {
    struct model *model = field;
    model->text = is_model_text(text) ? text : NULL;
    return (*text && snprintf(model->source, sizeof model->source, "%s", model->text ? "{...}" : text) <
                         (int)sizeof model->source) ||
           fail(error, SAMEPIX_BAD_REQUEST, "needs a folder, a file or a name");
}

/* Where its files lie changes no byte. What they say is in the steps. */
static void show_model(const void *field, struct text *text) {
    const struct model *model = field;
    if (model->class)
        text_add(text, "%s%s", model->class->name, model->follows_older_rule ? OLDER_MARK : "");
}

/* A value that is not JSON is a word, or one of Python's three. */
static json_t *value_of(const char *text) {
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value                                             ? value
           : !strcmp(text, "None")                           ? json_null()
           : !strcmp(text, "True") || !strcmp(text, "False") ? json_boolean(*text == 'T')
                                                             : json_text(text);
}

static bool parse_setting(void *field, const char *text, samepix_error *error) {
    struct model *model = field;
    const size_t length = strcspn(text, "=");
    if (!length || !text[length] || !is_utf8(text, length))
        return fail(error, SAMEPIX_BAD_REQUEST, "needs KEY=VALUE, such as max_pixels=200704");
    json_t *all = json_loads(model->overrides[0] ? model->overrides : "{}", 0, NULL);
    const size_t size = json_object_setn_new(all, text, length, value_of(text + length + 1))
                            ? 0
                            : json_dumpb(all, model->overrides, SETTINGS_SIZE, JSON_COMPACT);
    json_decref(all);
    model->overrides[size < SETTINGS_SIZE ? size : 0] = '\0';
    return size >= SETTINGS_SIZE
               ? fail(error, SAMEPIX_BAD_REQUEST, "takes %d bytes in all", SETTINGS_SIZE - 1)
               : size || fail_memory(error);
}

#define AT(field) offsetof(struct options, field)

// clang-format off
const struct option_group model_options = {"Models", (const struct option_spec[]){
    {"model", 0, "MODEL", "preprocess as this model does: a folder, a file, its JSON, or a name in the Hugging Face cache",
     OPTION_CUSTOM, AT(model), .parse = parse_source, .show = show_model, .one_of = "recipe"},
    {"model-backend", 0, "NAME", "transformers' back end", OPTION_CHOICE, AT(model.backend), backend_names},
    {"model-setting", 0, "KEY=VALUE", "in place of the model's own; may be repeated", OPTION_CUSTOM, AT(model),
     .parse = parse_setting, .is_unrecorded = true},
    {0},
}};
// clang-format on
