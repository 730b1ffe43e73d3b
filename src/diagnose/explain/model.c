#include "diagnose/explain/model.h"

#include "recipe/models/classes.h"

static void add_class(const struct model_class *class, struct text *text) {
    text_add(text, "%s%s", class->name, class == &open_clip_class ? "" : "ImageProcessor");
}

void model_add_title(const struct model *model, struct text *text) {
    add_class(model->class, text);
    text_add(text, ", with the %s back end", name_of(backend_names, (int)model->backend));
}

static void add_axis(const char *letters, size_t count, struct text *text) {
    static const char *const names[128] = {
        ['n'] = "view",      ['c'] = "channel",      ['H'] = "block row", ['W'] = "block column",
        ['h'] = "patch row", ['w'] = "patch column", ['y'] = "row",       ['x'] = "column",
        ['t'] = "copy",      ['k'] = "number",       ['1'] = "1"};
    for (size_t index = 0; index < count && letters[index] != '+'; index++)
        text_add(text, "%s%s", index ? " x " : "", names[(int)letters[index]]);
}

void model_add_output(const struct explanation *explanation, int index, struct text *text) {
    const struct recipe *recipe = explanation->resolved.recipe;
    const struct output *output = &recipe->outputs[index];
    const struct axes axes = axes_of(output, is_interleaved(recipe, explanation->format));
    text_add(text, "%s, %s", output->name, name_of(type_names, (int)output->type));
    if (explanation->plans)
        text_add(text, " %s", shape_text(&explanation->outputs[index]).text);
    if (output->kind != HOLDS_PIXELS)
        return;
    for (const char *at = axes.text; *at; at += strcspn(at, " "), at += *at == ' ') {
        text_add(text, at == axes.text ? ": " : ", ");
        add_axis(at, strcspn(at, " "), text);
    }
    if (output->patch)
        text_add(text, "; patches of %d pixels, %d across a block", output->patch, output->merge);
    text_add(text, "%s%s%s", output->slots ? "; filled up with zeros" : "",
             output->reversed ? "; channels reversed" : "",
             output->pads ? "; a batch is padded to its largest" : "");
}

static json_t *outputs_json(const struct explanation *explanation) {
    const struct recipe *recipe = explanation->resolved.recipe;
    json_t *outputs = json_array();
    for (int index = 0; index < recipe->output_count; index++) {
        json_t *shape = explanation->plans ? json_array() : json_null();
        for (int axis = 0; explanation->plans && axis < explanation->outputs[index].rank; axis++)
            json_push(&shape, json_integer(explanation->outputs[index].dims[axis]));
        json_push(&outputs, json_pack("{ss ss so}", "name", recipe->outputs[index].name, "dtype",
                                      name_of(type_names, (int)recipe->outputs[index].type), "shape", shape));
    }
    return outputs;
}

json_t *model_json(const struct model *model, const struct explanation *explanation) {
    struct text class = {0};
    add_class(model->class, &class);
    json_t *json =
        json_pack("{so ss so so}", "class", class.failed ? NULL : json_string(text_string(&class)), "backend",
                  name_of(backend_names, (int)model->backend), "settings",
                  json_loads(model->settings, JSON_ALLOW_NUL, NULL), "outputs", outputs_json(explanation));
    text_free(&class);
    return json;
}
