#include "recipe/settings.h"

#include <inttypes.h>

#include "recipe/option_values.h"
#include "steps/frame.h"

bool options_describe(const struct options *options, json_t *settings, samepix_error *error) {
    struct options defaults;
    bool done = true;
    options_init(&defaults);
    for (const struct group_use *use = recipe_groups; use->group; use++) {
        for (const struct option_spec *option = use->group->options; option->name && done; option++) {
            struct text text = {0}, usual = {0};
            if (option->is_unrecorded)
                continue;
            option_show(option, options, &text);
            option_show(option, &defaults, &usual);
            done = !text.failed && !usual.failed &&
                   (!text.bytes.size || !strcmp(text_string(&text), text_string(&usual)) ||
                    json_set_text(settings, option->name, text_string(&text)));
            text_free(&text);
            text_free(&usual);
        }
    }
    return done || fail_memory(error);
}

static void show_sizing(const char *verb, const struct sizing *sizing, struct text *text) {
    text_add(text, "%s %s ", verb, sizing->rule ? sizing->rule->name : "same");
    show_reals(sizing->at, sizing->count, text);
}

/* Resume state of earlier releases holds these texts. */
static void show_step(const struct step *step, struct text *text) {
    switch (step->kind) {
    case STEP_COLOR: text_add(text, "color %d", (int)MAX(step->color.target, COLOR_KEEP)); break;
    case STEP_EIGHT_BITS: text_add(text, "eight-bits"); break;
    case STEP_REGION:
        text_add(text, "region ");
        show_region(&step->region.window, text);
        show_random_region(&step->region.random, text);
        break;
    case STEP_RESIZE:
        show_sizing("resize", &step->resize.sizing, text);
        text_add(text, " %d %s %s", step->resize.multiple, like_of(&step->resize.method).text,
                 name_of(mode_names, (int)step->resize.method.mode));
        break;
    case STEP_FRAME:
        show_sizing("frame", &step->frame.sizing, text);
        text_add(text, " %d ", (int)step->frame.anchor);
        show_values(&step->frame.fill, text);
        break;
    case STEP_FLIP: text_add(text, "flip %d %.17g", (int)step->flip.flip, step->flip.chance); break;
    case STEP_TURN: show_sizing("turn", &step->turn, text); break;
    case STEP_SCALE: text_add(text, "scale %.17g %d", step->scale.factor, step->scale.is_wide); break;
    case STEP_CLAMP: text_add(text, "clamp %.17g %.17g", step->clamp.low, step->clamp.high); break;
    case STEP_RANGE: text_add(text, "range %d %d", (int)step->range.to, step->range.by_reciprocal); break;
    case STEP_NORMALIZE:
        text_add(text, "normalize ");
        show_values(&step->normalize.mean, text);
        text_add(text, " ");
        show_values(&step->normalize.std, text);
        break;
    default: step->own_type ? text_add(text, "%s", step_name(step)) : step_show(step, text);
    }
}

static void show_output(const struct output *output, struct text *text) {
    text_add(text, "%s %s (%s) %d %d %d %" PRId64 " %d %d", output->name,
             name_of(type_names, (int)output->type), output->axes, output->patch, output->merge,
             output->copies, output->slots, output->reversed, output->pads);
    for (int index = 0; index < output->count; index++)
        text_add(text, " %.17g", output->numbers[index].constant);
    text_add(text, "; ");
}

json_t *recipe_describe(const struct recipe *recipe) {
    struct text text = {0};
    for (const struct branch *branch = recipe->branches; branch < recipe->branches + recipe->branch_count;
         branch++) {
        text_add(&text, "%s of %d: ", branch->name ? branch->name : "-", branch->parent);
        for (int index = 0; index < branch->step_count; index++) {
            const struct step *step = &recipe->steps[branch->first_step + index];
            if (step->kind == STEP_COMPOSE && step_is_idle(step))
                continue;
            show_step(step, &text);
            text_add(&text, "; ");
        }
    }
    if (recipe->split) {
        text_add(&text, "split %s ", recipe->split->name);
        show_reals(recipe->split_sizing.at, recipe->split_sizing.count, &text);
        text_add(&text, "; ");
    }
    for (int index = 0; index < recipe->output_count; index++)
        show_output(&recipe->outputs[index], &text);
    json_t *description = text.failed ? NULL : json_string(text_string(&text));
    text_free(&text);
    return description;
}
