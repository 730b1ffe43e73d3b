/* The resolved steps in words. */
#include "diagnose/compare/response.h"
#include "diagnose/explain/model.h"
#include "steps/arguments.h"

static const struct extent no_size;

static struct text *add_step(struct step_list *list, const char *name, struct extent size) {
    struct listed_step *step = &list->at[list->count++];
    *step = (struct listed_step){.name = name, .size = size};
    return &step->text;
}

static void list_decoding(const struct explanation *explanation, struct step_list *list) {
    static const char *const models[] = {
        [MODEL_CHANNELS] = "channels", [MODEL_GRAY] = "grey", [MODEL_GRAY_ALPHA] = "grey and alpha",
        [MODEL_RGB] = "RGB",           [MODEL_RGBA] = "RGBA", [MODEL_BILEVEL] = "1-bit grey",
        [MODEL_PALETTE] = "palette",   [MODEL_CMYK] = "CMYK", [MODEL_BGR] = "BGR"};
    const struct recipe *recipe = explanation->resolved.recipe;
    const struct picture *picture = &explanation->input.picture;
    const samepix_shape shape = picture->shape;
    const int shrink = explanation->resolved.shrink;
    struct text *text = add_step(
        list, "decode", (struct extent){DIVIDE_UP(shape.width, shrink), DIVIDE_UP(shape.height, shrink)});
    if (explanation->input_format)
        text_add(text, "%s, %s, %s", name_of(format_names, (int)explanation->input_format),
                 models[picture->model], name_of(type_names, (int)shape.type));
    else
        text_add(text, "taken to be 8-bit RGB");
    if (explanation->input.rank == 4)
        text_add(text, ", a batch of %lld", (long long)explanation->input.count);
    if (explanation_has_dct(explanation))
        text_add(text, "%s with %s", explanation->input_format ? "," : "; JPEG",
                 recipe->decode.dct == DCT_FAST ? "the fast DCT, as TensorFlow"
                                                : "the accurate DCT, as Pillow");
    if (shrink > 1)
        text_add(text, ", at 1/%d of %dx%d", shrink, shape.width, shape.height);
    else if (recipe->draft && !explanation->plans)
        text_add(text, ", at 1/2, 1/4 or 1/8 where that is large enough");

    if (explanation->resolved.heeds_tag && !explanation->input_format) {
        text_add(add_step(list, "orient", no_size), "turn upright by the EXIF orientation");
    } else if (picture->orientation > 1) {
        const struct extent size = explanation->resolved.branches[0].mapping.input;
        text_add(add_step(list, "orient",
                          (struct extent){DIVIDE_UP(size.width, shrink), DIVIDE_UP(size.height, shrink)}),
                 "EXIF orientation %d is %s", picture->orientation,
                 explanation->resolved.heeds_tag ? "applied" : "ignored");
    }
}

static void list_step(const struct explanation *explanation, const struct resolved_step *step,
                      struct step_list *list) {
    const bool has_words = step->type->words && !step->is_as_given;
    const bool has_size = step->type->does & MOVES_PIXELS && !(step->type->does & IN_PLACE);
    struct text text = {0};
    struct wording wording = {&explanation->context, cubic_coefficient_measure,
                              has_words ? step->type->name : "step", &text};
    if (has_words)
        step->type->words(step, &wording);
    else
        resolved_step_show(step, &text);
    if (wording.name)
        *add_step(list, wording.name, has_size ? step->size : no_size) = text;
    else
        text_free(&text);
}

static void list_output(const struct explanation *explanation, int branch, struct step_list *list) {
    const struct recipe *recipe = explanation->resolved.recipe;
    const struct codec *codec = codec_of(explanation->format);
    const samepix_shape shape = explanation->plans ? route_last(&explanation->route)[branch].result.shape
                                                   : (samepix_shape){.type = recipe->branches[branch].dtype};
    struct text *text = add_step(list, "output", (struct extent){shape.width, shape.height});
    text_add(text, "%s", name_of(format_names, (int)explanation->format));
    if (shape.channels)
        text_add(text, ", %d channel%s", shape.channels, shape.channels > 1 ? "s" : "");
    if (shape.type)
        text_add(text, ", %s", name_of(type_names, (int)shape.type));
    if (codec->is_lossy)
        text_add(text, ", quality %d", recipe->encode.quality);
    else if (!codec->is_picture)
        text_add(text, ", channels %s", explanation_is_planar(explanation, branch) ? "first" : "last");
}

static void list_cells(const struct resolved *resolved, int index, struct step_list *list) {
    const struct resolved_branch *branch = &resolved->branches[index];
    const struct recipe *recipe = resolved->recipe;
    struct text *text = add_step(list, "cut", branch->input);
    text_add(text, "into ");
    sizing_add_text(&recipe->split_sizing, recipe->split->words, NULL, text);
    if (branch->input.width)
        text_add(text, ": %d across and %d down are of this size", branch->cells.width, branch->cells.height);
}

/* Whether the branch, or one that it feeds, makes something of this input. */
static bool is_shown(const struct resolved *resolved, int index) {
    const struct recipe *recipe = resolved->recipe;
    for (int child = index + 1; child < recipe->branch_count; child++)
        if (recipe->branches[child].parent == index && is_shown(resolved, child))
            return true;
    return recipe->branches[index].name && !resolved->branches[index].is_skipped;
}

void explanation_list_steps(const struct explanation *explanation, struct step_list *list) {
    const struct resolved *resolved = &explanation->resolved;
    const struct recipe *recipe = resolved->recipe;
    list_decoding(explanation, list);
    for (int index = 0, last = NO_BRANCH; index < recipe->branch_count; index++) {
        const struct resolved_branch *branch = &resolved->branches[index];
        const struct branch *own = &recipe->branches[index];
        if (!is_shown(resolved, index))
            continue;
        if (own->parent != last)
            text_add(add_step(list, "branch", resolved->branches[own->parent].placement.output),
                     "go back to the image %s", own->parent ? "before it was cut" : "that the views share");
        last = index;
        if (own->cells)
            list_cells(resolved, index, list);
        for (int step = 0; step < branch->step_count; step++)
            list_step(explanation, &resolved->steps[branch->first_step + step], list);
        if (own->name && recipe->branch_count > 1)
            text_add(add_step(list, "store", branch->placement.output), "in %s", own->name);
    }
    for (int index = 0; index < recipe->output_count; index++)
        model_add_output(explanation, index, add_step(list, "output", no_size));
    if (!recipe->output_count)
        list_output(explanation, 0, list);
}

void step_list_free(struct step_list *list) {
    while (list->count)
        text_free(&list->at[--list->count].text);
}
