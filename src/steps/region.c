/* Cutting a window out of the image. */
#include "steps/frame.h"
#include "steps/type.h"

bool parse_region(void *field, const char *text, samepix_error *error) {
    double edges[4];
    int count;
    bool is_sound = parse_real_list(text, edges, 4, &count, error) && count == 4 && edges[2] > edges[0] &&
                    edges[3] > edges[1];
    for (int edge = 0; edge < 4 && is_sound; edge++)
        is_sound = edges[edge] == rint(edges[edge]) && fabs(edges[edge]) <= MAX_SIDE;
    if (!is_sound)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "'%.80s' is not a region; write X0,Y0,X1,Y1 in whole pixels, with X0 < X1 and Y0 < Y1",
                    text);
    *(samepix_window *)field = (samepix_window){
        (int32_t)edges[0], (int32_t)edges[1], (int32_t)(edges[2] - edges[0]), (int32_t)(edges[3] - edges[1])};
    return true;
}

void show_region(const void *field, struct text *text) {
    const samepix_window *region = field;
    if (region->width)
        text_add(text, "%d,%d,%d,%d", region->x, region->y, region->x + region->width,
                 region->y + region->height);
}

static bool scan_bounds(const char **cursor, double *least, double *most) {
    return scan_fraction(cursor, least) && *(*cursor)++ == ':' && scan_fraction(cursor, most) &&
           *least >= 0 && *least <= *most && *most > 0 && *most <= MAX_SIDE;
}

bool parse_random_region(void *field, const char *text, samepix_error *error) {
    struct random_region *random = field;
    const char *cursor = text;
    *random = (struct random_region){0.08, 1, 3.0 / 4, 4.0 / 3};
    return !text ||
           (scan_bounds(&cursor, &random->least_share, &random->most_share) &&
            (!*cursor ||
             (*cursor++ == ',' && scan_bounds(&cursor, &random->least_ratio, &random->most_ratio) &&
              random->least_ratio > 0 && !*cursor))) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "'%.80s' is not the bounds of the area's share and of the aspect, such as 0.08:1,3/4:4/3",
                text);
}

void show_random_region(const void *field, struct text *text) {
    const struct random_region *random = field;
    if (random->most_share > 0)
        text_add(text, "%.17g:%.17g,%.17g:%.17g", random->least_share, random->most_share,
                 random->least_ratio, random->most_ratio);
}

bool is_like_random_region(const char *word) {
    return strchr(word, ':') && !word[strspn(word, "0123456789.:,/")];
}

/* The step has no size yet. */
static bool cut(struct resolver *resolver, samepix_window window, struct resolved_step *step) {
    step->left = -window.x;
    step->top = -window.y;
    if (!resolver_take_size(resolver, rule_size(window.width, window.height), step))
        return false;
    resolver_place(resolver, step);
    return true;
}

static bool has_no_region(const struct step *step) {
    return !step->region.window.width && step->region.random.most_share == 0;
}

static bool resolve_region(const struct step *given, struct resolver *resolver) {
    if (has_no_region(given) && !resolver->draws->region.width)
        return true;
    struct resolved_step *step = resolver_add(resolver, &region_type, NULL, 0);
    if (!resolver->is_sized)
        return true;
    const struct extent image = step->size;
    const samepix_window region =
        draw_region(&given->region, resolver->draws, resolver->context->seed, image);
    const struct bounds box = bounds_of_window(region);
    const double inside = bounds_area(bounds_clamp(box, bounds_of_extent(image)));
    if (inside == 0)
        return fail(resolver->error, SAMEPIX_BAD_INPUT,
                    "the region %d,%d,%d,%d lies outside the image of %dx%d", region.x, region.y,
                    region.x + region.width, region.y + region.height, image.width, image.height);
    if (inside < bounds_area(box))
        notices_add(&resolver->resolved->notices,
                    "the region reaches outside the image, and is padded with zeros there");
    if (resolver->may_shrink)
        notices_add(&resolver->resolved->notices, "--draft has no effect on a region; --box takes it");
    resolver->branch->mapping.region = region;
    if (!cut(resolver, region, step))
        return false;
    resolver->resolved->model_input = step->size;
    if (resolver->context->is_for_model)
        resolver->branch->placement = (struct placement){step->size, step->size};
    return true;
}

static bool plan_cut(const struct resolved_step *step, struct planner *planner) {
    static const struct values zeros;
    return planner_frame(planner, step->size, step->left, step->top, &zeros);
}

static samepix_window window_of(const struct resolved_step *step) {
    return step->size.width ? (samepix_window){-step->left, -step->top, step->size.width, step->size.height}
                            : step->step->region.window;
}

static void region_words(const struct resolved_step *step, struct wording *wording) {
    const struct random_region *random = &step->step->region.random;
    const samepix_window window = window_of(step);
    text_add(wording->text, "%s", window.width ? "keep " : "");
    show_region(&window, wording->text);
    if (random->most_share > 0)
        text_add(wording->text, "%sdrawn with %g to %g of the area and an aspect from %.4g to %.4g",
                 window.width ? ", " : "", random->least_share, random->most_share, random->least_ratio,
                 random->most_ratio);
}

static bool cut_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    static const struct values zeros;
    const samepix_window region = window_of(step);
    const bool is_drawn = step->type == &region_type ? step->step->region.random.most_share > 0
                                                     : step_type_of(step->step)->does & DRAWS;
    const char *remark = is_drawn ? "  # as drawn for the input that was explained" : "";
    if (!region.width)
        python->obstacle = DRAW_OBSTACLE;
    if (python->in_pillow && !python->context->is_mask) {
        python_line(python, "image = image.crop((%d, %d, %d, %d))%s", region.x, region.y,
                    region.x + region.width, region.y + region.height, remark);
        return true;
    }
    python_use_array(python);
    python_line(python, "size, left, top = (%d, %d), %d, %d%s", region.width, region.height, -region.x,
                -region.y, remark);
    return python_canvas(python, &zeros, error);
}

const struct step_type region_type = {
    "region",
    NULL,
    "as --region or --random-region; a call's own region takes its place",
    .does = MOVES_PIXELS,
    ARGUMENTS(CUSTOM("box", "X0,Y0,X1,Y1", "as --region", AT(region.window), region),
              CUSTOM("random", "BOUNDS", "as --random-region", AT(region.random), random_region)),
    .is_idle = has_no_region,
    .resolve = resolve_region,
    .plan = plan_cut,
    .words = region_words,
    .python = cut_python};

bool resolve_crop(struct resolver *resolver, samepix_window window) {
    const struct bounds image = bounds_of_extent(size_so_far(resolver));
    return (bounds_area(bounds_clamp(bounds_of_window(window), image)) > 0 ||
            fail(resolver->error, SAMEPIX_BAD_INPUT,
                 "a crop of %dx%d at %d,%d shows nothing of the image of %gx%g", window.width, window.height,
                 window.x, window.y, image.right, image.bottom)) &&
           cut(resolver, window, resolver_add(resolver, &crop_type, &window, sizeof window));
}

static bool finish_crop(struct step *step, samepix_error *error) {
    return need_argument(step->region.window.width, "box", error);
}

static bool resolve_given_crop(const struct step *step, struct resolver *resolver) {
    return resolve_crop(resolver, step->region.window);
}

const struct step_type crop_type = {
    "crop",
    NULL,
    "keep a box, with zeros where it reaches outside",
    .does = MOVES_PIXELS,
    ARGUMENTS(CUSTOM("box", "X0,Y0,X1,Y1", "in whole pixels", AT(region.window), region)),
    .finish = finish_crop,
    .resolve = resolve_given_crop,
    .plan = plan_cut,
    .python = cut_python};
