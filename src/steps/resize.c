/* Resizing, by any library's rule. */
#include "steps/resize.h"

#include <stdio.h>

#include "engine/dialects/release.h"
#include "steps/type.h"

bool parse_box(void *field, const char *text, samepix_error *error) {
    samepix_spec *spec = field;
    int count;
    return (parse_real_list(text, spec->box, 4, &count, error) && count == 4 && spec_has_box(spec)) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a box; write X0,Y0,X1,Y1", text);
}

void show_box(const void *field, struct text *text) {
    const samepix_spec *spec = field;
    show_reals(spec->box, spec_has_box(spec) ? 4 : 0, text);
}

bool parse_cubic_coefficient(void *field, const char *text, samepix_error *error) {
    samepix_spec *spec = field;
    spec->has_cubic_coefficient = SAMEPIX_ON;
    return parse_real(text, &spec->cubic_coefficient, error);
}

void show_cubic_coefficient(const void *field, struct text *text) {
    const samepix_spec *spec = field;
    show_reals(&spec->cubic_coefficient, spec->has_cubic_coefficient == SAMEPIX_ON, text);
}

bool parse_library(void *field, const char *text, samepix_error *error) {
    const size_t capacity = sizeof((struct resize_step *)NULL)->like;
    return (size_t)snprintf(field, capacity, "%s", text) < capacity ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a library", text);
}

void show_library(const void *field, struct text *text) {
    text_add(text, "%s", (const char *)field);
}

/* As torchvision takes it. */
static bool parse_size(void *field, const char *text, samepix_error *error) {
    struct extent size;
    if (!parse_sides(&size, text, error))
        return false;
    *(struct sizing *)field = text[strspn(text, "0123456789")] ? SIZING(&fixed_rule, size.width, size.height)
                                                               : SIZING(&short_rule, size.width);
    return true;
}

static bool parse_max_size(void *field, const char *text, samepix_error *error) {
    struct sizing *sizing = field;
    int64_t side;
    if (sizing->rule != &short_rule)
        return fail(error, SAMEPIX_BAD_REQUEST, "it must follow a size of one number");
    if (!parse_integer(text, (int64_t)sizing->at[0] + 1, MAX_SIDE, &side, error))
        return false;
    *sizing = SIZING(&short_rule, sizing->at[0], (double)side);
    return true;
}

static bool changes_nothing(const struct step *step) {
    return !step_resamples(step) && !step->resize.method.compute;
}

static bool finish_resize(struct step *step, samepix_error *error) {
    return need_argument(!changes_nothing(step), "size", error);
}

static bool resolve_method(struct resolver *resolver, struct resolved_step *step) {
    const struct resize_step *resize = &step->step->resize;
    const enum color_model model = resolver->branch->model;
    if (model != MODEL_PALETTE && model != MODEL_BILEVEL)
        return true;
    /* Nearest loses nothing of a palette image, so there it is only said if something else was asked for. */
    if (!mode_is_nearest(step->method.mode) && step_resamples(step->step) && !resize->keeps_type)
        notices_add(&resolver->resolved->notices, model == MODEL_BILEVEL ? NEAREST_BILEVEL_NOTICE
                                                  : resize->was_named    ? NEAREST_PALETTE_NOTICE
                                                                         : NULL);
    return dialect_for_indices(&step->method, resolver->error);
}

static double to_multiple(double side, double most, const struct resize_step *resize) {
    if (resize->to_multiple)
        return resize->multiple *
               (resize->to_multiple == MULTIPLE_ABOVE ? ceil : floor)(side / resize->multiple);
    const double count = rint(side / resize->multiple);
    return resize->multiple *
           fmax(resize->no_upscale ? fmin(count, floor(most / resize->multiple)) : count, 1);
}

static struct rule_output adjusted(struct resolver *resolver, const struct resize_step *resize,
                                   struct rule_output size) {
    const struct extent image = resolver->before_resize;
    resolver->was_held_back = resize->no_upscale && (size.width > image.width || size.height > image.height);
    if (resolver->was_held_back)
        size = rule_size(fmin(size.width, image.width), fmin(size.height, image.height));
    return resize->multiple ? rule_size(to_multiple(size.width, image.width, resize),
                                        to_multiple(size.height, image.height, resize))
                            : size;
}

/* Pillow's draft(): the largest of 8, 4 and 2 that leaves the image no smaller than its target. */
static void shrink_in_decoder(struct resolver *resolver, double scale, samepix_spec *method) {
    int shrink = resolver->may_shrink ? 8 : 1;
    while (shrink > 1 && shrink * scale > 1)
        shrink /= 2;
    resolver->may_shrink = false;
    if (shrink == 1)
        return;
    resolver->resolved->shrink = shrink;
    method->scale_x = method->scale_y = 0;
    for (int edge = 0; edge < 4; edge++)
        method->box[edge] /= shrink;
}

/* What is visible ends on whole pixels, unless it is warped. */
static void move_points(struct map *map, const double *box, struct vertex scale, struct extent size) {
    if (box[0] != 0 || box[1] != 0)
        map_add_scale(map, (struct vertex){1, 1}, (struct vertex){-box[0], -box[1]}, map->to);
    map_add_scale(map, scale, (struct vertex){0, 0}, size);
    for (int index = outline_is_box(&map->visible) ? map->visible.count : 0; index--;)
        map->visible.at[index] =
            (struct vertex){rint(map->visible.at[index].x), rint(map->visible.at[index].y)};
}

static bool size_resize(struct resolver *resolver, struct resolved_step *step) {
    const struct resize_step *resize = &step->step->resize;
    const struct extent image = size_so_far(resolver);
    const bool has_box = spec_has_box(&resize->method);
    const double whole[4] = {0, 0, image.width, image.height}, *box = has_box ? resize->method.box : whole;
    struct placement *placement = &resolver->branch->placement;
    struct rule_output size;
    if (box[2] > image.width || box[3] > image.height)
        return fail(resolver->error, SAMEPIX_BAD_INPUT, "--box reaches outside the image of %dx%d",
                    image.width, image.height);
    resolver->before_resize = placement->output =
        (struct extent){MAX((int32_t)rint(box[2] - box[0]), 1), MAX((int32_t)rint(box[3] - box[1]), 1)};
    if (!resolver_apply_rule(resolver, &resize->sizing, &size))
        return false;
    if ((resolver->branch->is_skipped = size.skips))
        return true;
    size = adjusted(resolver, resize, size);
    if (!resolver_take_size(resolver, size, step))
        return false;
    *placement = (struct placement){step->size, step->size, 0, 0, size.factor_x, size.factor_y};
    step->method.width = step->size.width;
    step->method.height = step->size.height;
    step->method.scale_x = has_box ? 0 : size.factor_x;
    step->method.scale_y = has_box ? 0 : size.factor_y;

    const double across = step->size.width / (box[2] - box[0]), down = step->size.height / (box[3] - box[1]);
    if (!step_resamples(step->step))
        return true;
    move_points(&resolver->branch->map, box, (struct vertex){across, down}, step->size);
    shrink_in_decoder(resolver, fmax(across, down), &step->method);
    return true;
}

bool resolve_resize(struct resolver *resolver, samepix_mode mode) {
    const samepix_spec *method = &resolver->step->resize.method;
    struct resolved_step *step = resolver_add(resolver, &resize_type, method, sizeof *method);
    step->method.mode = mode && !resolver->context->is_mask ? mode : method->mode;
    return resolve_method(resolver, step) && (!resolver->is_sized || size_resize(resolver, step));
}

static bool resolve_own(const struct step *step, struct resolver *resolver) {
    return resolve_resize(resolver, SAMEPIX_MODE_DEFAULT);
}

static bool plan_resize(const struct resolved_step *step, struct planner *planner) {
    struct chain *chain = planner->chain;
    const samepix_type type = chain->output.type;
    const int length = chain->length;
    samepix_spec spec = step->method;
    if (!model_has_alpha(planner->picture->model))
        spec.premultiply = SAMEPIX_OFF;
    if (step_resamples(step->step)) {
        if (step->step->resize.floats_wide_types && !spec.compute && !mode_is_nearest(spec.mode) &&
            !(dialect_of(spec.library)->types & TYPE_BIT(type)))
            spec.compute = SAMEPIX_F32;
        planner->findings->spoils_labels |= planner->reads_gray && !step->step->resize.was_named &&
                                            !mode_is_nearest(spec.mode) && !keeps_size(&spec, chain);
        if (!dialect_build(&spec, chain, planner->error))
            return false;
        if (planner->context->is_for_model && chain->length > length &&
            dialect_of(spec.library)->truncated_types & TYPE_BIT(type))
            chain_wrap_cast(chain);
        notices_add(&planner->findings->notices, chain->caveat);
    } else if (spec.compute) {
        chain_add_cast(chain, spec.compute);
    }
    if (step->step->resize.keeps_type || planner->context->is_mask)
        chain_add_cast(chain, type);
    return true;
}

static void resize_words(const struct resolved_step *step, struct wording *wording) {
    static const char *const antialias[] = {"", ", not antialiased", ", antialiased"};
    static const char *const centres[] = {"", ", sampled at pixel corners", ", half-pixel centres"};
    const struct resize_step *resize = &step->step->resize;
    const samepix_spec spec = step->method;
    struct text *text = wording->text;
    wording->name = step_resamples(step->step) ? wording->name : NULL;
    if (spec_has_box(&spec)) {
        text_add(text, "the box ");
        text_add_reals(text, resize->method.box, 4, ",");
        text_add(text, " ");
    }
    sizing_add_text(&resize->sizing, resize->sizing.rule ? resize->sizing.rule->words : "at its own size",
                    NULL, text);
    if (resize->no_upscale)
        text_add(text, ", never enlarging");
    if (resize->multiple)
        text_add(text, ", %s multiples of %d",
                 (const char *[]){"in", "raised to", "cut to"}[resize->to_multiple], resize->multiple);
    text_add(text, ", as %s %s: %s", dialect_of(spec.library)->title, release_text(spec_release(&spec)).text,
             name_of(mode_names, (int)spec.mode));
    double coefficient;
    samepix_error unread;
    if (spec.mode == SAMEPIX_BICUBIC && wording->measure_cubic(&spec, &coefficient, &unread))
        text_add(text, " %g", coefficient);
    text_add(text, "%s%s", antialias[spec.antialias],
             spec.align_corners == SAMEPIX_ON ? ", aligned corners" : centres[spec.half_pixel_centers]);
    if (spec.nearest)
        text_add(text, ", %s", name_of(nearest_names, (int)spec.nearest));
    if (spec.reducing_gap != 0)
        text_add(text, ", reducing gap %g", spec.reducing_gap);
    if (spec.compute)
        text_add(text, ", in %s", name_of(type_names, (int)spec.compute));
    text_add(text, "%s%s%s", spec.exclude_outside == SAMEPIX_ON ? ", excluding outside taps" : "",
             spec.ipp == SAMEPIX_OFF ? ", without IPP" : "",
             spec.premultiply == SAMEPIX_OFF ? ", alpha not premultiplied" : "");
}

const struct step_type resize_type = {
    "resize",
    NULL,
    "change the size",
    .does = MOVES_PIXELS | RESAMPLES,
    ARGUMENTS({"size", 0, "SIZE", "N for the shorter side, or WxH", OPTION_CUSTOM, AT(resize.sizing),
               .parse = parse_size, .is_unrecorded = true},
              {"max-size", 0, "N", "a cap on the longer side", OPTION_CUSTOM, AT(resize.sizing),
               .parse = parse_max_size, .is_unrecorded = true},
              CUSTOM("rule", "RULE", "or any size rule, as explain --recipe-output writes it",
                     AT(resize.sizing), rule),
              WHOLE("multiple-of", "as --multiple-of", AT(resize.multiple), 1, MAX_SIDE),
              FLAG("no-upscale", "never enlarge", AT(resize.no_upscale)),
              FLAG("keep-type", "cast the result back", AT(resize.keeps_type)), METHOD_ARGUMENTS,
              BOX_OPTIONS(0)),
    .finish = finish_resize,
    .is_idle = changes_nothing,
    .resolve = resolve_own,
    .plan = plan_resize,
    .words = resize_words,
    .python = python_resize};
