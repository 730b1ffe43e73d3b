#include "recipe/given_steps.h"

#include <stdio.h>

#include "recipe/options.h"
#include "steps/arguments.h"

#define EACH_TEXT(text, steps)                                                                               \
    for (const char *(text) = (steps)->texts; (text) < (steps)->texts + (steps)->size;                       \
         (text) += strlen(text) + 1)

bool given_steps_add(struct given_steps *steps, const struct step *step, samepix_error *error) {
    struct text text = {0};
    step_show(step, &text);
    const size_t size = text.bytes.size + 1;
    const bool done =
        text_check(&text, error) &&
        ((steps->count < MAX_GIVEN_STEPS && steps->size + size <= sizeof steps->texts) ||
         fail(error, SAMEPIX_BAD_REQUEST, "a recipe has at most %d steps, of %zu characters in all",
              MAX_GIVEN_STEPS, sizeof steps->texts));
    if (done) {
        memcpy(steps->texts + steps->size, text_string(&text), size);
        steps->size += size;
        steps->count++;
    }
    text_free(&text);
    return done;
}

bool parse_step(void *field, const char *text, samepix_error *error) {
    struct step step;
    return step_parse(&step, text, error) && given_steps_add(field, &step, error);
}

void show_steps(const void *field, struct text *text) {
    const struct given_steps *steps = field;
    EACH_TEXT(step, steps)
    text_add(text, "%s%s", step == steps->texts ? "" : "; ", step);
}

bool given_steps_have(const struct given_steps *steps, const char *name) {
    EACH_TEXT(text, steps)
    if (name_is(name, text, strcspn(text, ":")))
        return true;
    return false;
}

/* A resize that names no library takes that of the options, and what they say of all that it leaves open. */
static bool settle_method(struct options *options, const samepix_spec *asked, struct resize_step *resize,
                          samepix_error *error) {
    samepix_spec *method = &resize->method;
    struct release_notice warning = {""};
    if (*resize->like && !like_parse(method, resize->like, error))
        return false;
    for (const struct option_spec *option = resampling_options.options; option->name && !*resize->like;
         option++) {
        const size_t offset = option->offset - offsetof(struct options, method);
        if ((option->kind == OPTION_SWITCH || option->kind == OPTION_CHOICE) &&
            !*(int *)((char *)method + offset))
            memcpy((char *)method + offset, (const char *)asked + offset, sizeof(int));
    }
    if (!*resize->like) {
        method->library = asked->library;
        method->release = asked->release;
        method->torch_release = asked->torch_release;
    }
    method->struct_size = sizeof *method;
    method->mode = method->mode ? method->mode : SAMEPIX_BILINEAR;
    if (!releases_resolve(&options->releases, method, &warning, error))
        return false;
    options->release_warning = *warning.text ? warning : options->release_warning;
    snprintf(resize->like, sizeof resize->like, "%.63s", like_of(method).text);
    return true;
}

/* What the steps so far still lack, or have just had. */
struct walk {
    int lacking; /* members of groups */
    bool follows_frame;
};

static bool check_place(const struct step *step, struct walk *walk, samepix_error *error) {
    const bool is_plain_frame = step->kind == STEP_FRAME && !step->is_gated && !walk->lacking;
    if (step_joins(step) && !(is_plain_frame && walk->follows_frame))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "joins needs a center-crop just before, with no p or group on either");
    walk->follows_frame = is_plain_frame;
    walk->lacking = MAX(walk->lacking - 1, 0) + (step_type_of(step)->does & GROUPS ? step->group.steps : 0);
    return true;
}

bool given_steps_finish(struct options *options, const samepix_spec *asked, samepix_error *error) {
    if (!options->steps.count)
        return true;
    if (options->model.class)
        return fail(error, SAMEPIX_BAD_REQUEST, "--model decides all the steps, so it takes no --step");
    const struct given_steps given = options->steps;
    struct walk walk = {0};
    options->steps.count = 0;
    options->steps.size = 0;
    EACH_TEXT(text, &given) {
        struct step step;
        if (!step_parse(&step, text, error) || !check_place(&step, &walk, error) ||
            (step_type_of(&step)->does & RESAMPLES && !settle_method(options, asked, &step.resize, error)) ||
            !given_steps_add(&options->steps, &step, error)) {
            error_prefix(error, "step %d, %.*s", options->steps.count + 1, (int)strcspn(text, ":"), text);
            return false;
        }
    }
    return !walk.lacking ||
           fail(error, SAMEPIX_BAD_REQUEST, "the steps end where a group lacks %d more member%s",
                walk.lacking, walk.lacking > 1 ? "s" : "");
}

bool given_steps_lower(const struct options *options, struct recipe *recipe, samepix_error *error) {
    EACH_TEXT(text, &options->steps) {
        struct step *step = recipe_add(recipe, STEP_COMPOSE);
        if (!step_parse(step, text, error))
            return false;
        step->is_given = true;
        if (step->kind == STEP_FRAME && !step->frame.sizing.library)
            step->frame.sizing.library = options->method.library;
        if (!(step_type_of(step)->does & RESAMPLES))
            continue;
        step->resize.method.struct_size = sizeof step->resize.method;
        step->resize.was_named = true;
        if (!like_parse(&step->resize.method, step->resize.like, error) ||
            !dialect_resolve(&step->resize.method, error))
            return false;
        step->resize.sizing.library = step->resize.method.library;
    }
    return true;
}
