/* Mirroring, and the quarter turn that some models give their input. */
#include "steps/type.h"

ALWAYS_INLINE void reverse_items(const uint8_t *restrict row, size_t count, size_t size,
                                 uint8_t *restrict reversed) {
    for (size_t item = 0; item < count; item++)
        memcpy(reversed + item * size, row + (count - 1 - item) * size, size);
}

/* Five pixels at a time. Each store spills a byte, which the next one mends. */
ALWAYS_INLINE void reverse_triples(const uint8_t *row, size_t count, uint8_t *reversed) {
    typedef uint8_t bytes __attribute__((vector_size(16)));
    size_t done = 0;
    for (bytes five; count - done > 5; done += 5) {
        memcpy(&five, row + 3 * (count - done) - sizeof five, sizeof five);
        five = __builtin_shufflevector(five, five, 13, 14, 15, 10, 11, 12, 7, 8, 9, 4, 5, 6, 1, 2, 3, 0);
        memcpy(reversed + 3 * done, &five, sizeof five);
    }
    reverse_items(row, count - done, 3, reversed + 3 * done);
}

static bool mirror(const struct resolved_step *step, const struct bench *bench, struct raster in,
                   struct raster out) {
    const size_t size = in.planar ? type_size(in.shape.type) : pixel_bytes(in.shape),
                 width = (size_t)in.shape.width;
    const size_t bytes = size * width, plane = bytes * (size_t)in.shape.height, total = image_bytes(in.shape);
    if (!buffer_reserve(bench->scratch, bytes, bench->error))
        return false;
    uint8_t *held = bench->scratch->data;
    for (uint8_t *row = in.pixels; step->flip == SAMEPIX_FLIP_HORIZONTAL && row < in.pixels + total;
         row += bytes) {
        memcpy(held, row, bytes);
        switch (size) {
        case 1: reverse_items(held, width, 1, row); break;
        case 2: reverse_items(held, width, 2, row); break;
        case 3: reverse_triples(held, width, row); break;
        case 4: reverse_items(held, width, 4, row); break;
        case 12: reverse_items(held, width, 12, row); break;
        default: reverse_items(held, width, size, row);
        }
    }
    for (size_t start = 0; step->flip == SAMEPIX_FLIP_VERTICAL && start < total; start += plane)
        for (uint8_t *top = in.pixels + start, *bottom = top + plane - bytes; top < bottom;
             top += bytes, bottom -= bytes) {
            memcpy(held, top, bytes);
            memcpy(top, bottom, bytes);
            memcpy(bottom, held, bytes);
        }
    return true;
}
VECTORISED(apply_flip, mirror)

static int orientation_of_flip(samepix_flip flip) {
    return flip == SAMEPIX_FLIP_HORIZONTAL ? MIRRORS_ACROSS
           : flip == SAMEPIX_FLIP_VERTICAL ? MIRRORS_DOWN
                                           : 0;
}

static struct resolved_step *region_of(struct resolved *resolved) {
    return (struct resolved_step *)resolved_find(resolved, STEP_REGION);
}

/* It adds to the orientation that makes the input upright, so only a region may come before it. */
static void flip_input(struct resolver *resolver, samepix_flip flip) {
    struct resolved *resolved = resolver->resolved;
    struct resolved_step *region = region_of(resolved);
    const struct extent whole = resolver->branch->mapping.input;
    const bool is_across = flip == SAMEPIX_FLIP_HORIZONTAL;
    resolved->orientation = orientation_then(resolved->orientation, orientation_of_flip(flip));
    if (region && is_across)
        region->left = region->size.width - whole.width - region->left;
    else if (region)
        region->top = region->size.height - whole.height - region->top;
}

static bool has_no_flip(const struct step *step) {
    return step->flip.flip <= SAMEPIX_FLIP_NONE && step->flip.chance == 0;
}

static bool resolve_flip(const struct step *step, struct resolver *resolver) {
    const samepix_flip flip = draw_flip(&step->flip, resolver->draws, resolver->context->seed);
    if (!flip && (resolver->is_sized || has_no_flip(step)))
        return true;
    resolver_add(resolver, &flip_type, &flip, sizeof flip)->is_done = resolver->context->flips_input;
    resolver->branch->mapping.flip = flip;
    map_add_orientation(&resolver->branch->map, orientation_of_flip(flip));
    if (flip && resolver->context->flips_input)
        flip_input(resolver, flip);
    else
        resolver->may_shrink = false;
    return true;
}

static void flip_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, step->flip == SAMEPIX_FLIP_VERTICAL ? "top to bottom" : "left to right");
    if (step->step->flip.chance > 0)
        text_add(wording->text, ", with a probability of %g", step->step->flip.chance);
}

static bool flip_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    if (step->step->flip.chance > 0 && !python->is_sized)
        python->obstacle = DRAW_OBSTACLE;
    python_use_array(python);
    python_line(python, "pixels = pixels[%s::-1]", step->flip == SAMEPIX_FLIP_VERTICAL ? "" : ":, ");
    return true;
}

const struct name flip_names[] = {{"h", SAMEPIX_FLIP_HORIZONTAL},
                                  {"v", SAMEPIX_FLIP_VERTICAL},
                                  {"horizontal", SAMEPIX_FLIP_HORIZONTAL},
                                  {"vertical", SAMEPIX_FLIP_VERTICAL},
                                  {NULL, 0}};

#define MIRRORS .does = MOVES_PIXELS | IN_PLACE | ANY_LAYOUT, .apply = apply_flip, .python = flip_python

const struct step_type flip_type = {
    "flip",
    NULL,
    "as --flip or --random-flip; a call's own flip takes its place",
    MIRRORS,
    .arguments = ARGUMENTS({"axis", 0, "AXIS", "as --flip", OPTION_CHOICE, AT(flip.flip), flip_names},
                           {"random", 0, "P", "as --random-flip", OPTION_CUSTOM, AT(flip.chance),
                            .parse = parse_chance, .show = show_number}),
    .is_idle = has_no_flip,
    .resolve = resolve_flip,
    .words = flip_words};

static bool resolve_mirror(const struct step *step, struct resolver *resolver) {
    const samepix_flip flip = step->kind == STEP_HFLIP ? SAMEPIX_FLIP_HORIZONTAL : SAMEPIX_FLIP_VERTICAL;
    resolver_add(resolver, step_type_of(step), &flip, sizeof flip);
    map_add_orientation(&resolver->branch->map, orientation_of_flip(flip));
    return true;
}

const struct step_type hflip_type = {"hflip", "random-horizontal-flip", "mirror from left to right", 0.5,
                                     MIRRORS, .resolve = resolve_mirror};
const struct step_type vflip_type = {"vflip", "random-vertical-flip",   "mirror from top to bottom", 0.5,
                                     MIRRORS, .resolve = resolve_mirror};

static bool finish_turn(struct step *step, samepix_error *error) {
    return fail(error, SAMEPIX_BAD_REQUEST, "only a model has this step");
}

static bool resolve_turn(const struct step *given, struct resolver *resolver) {
    const struct extent image = size_so_far(resolver), turned = oriented_extent(image, TRANSPOSES);
    if (resolver->is_sized && (given->turn.at[0] - given->turn.at[1]) * (image.width - image.height) >= 0)
        return true;
    resolver_add(resolver, &turn_type, NULL, 0)->size = turned;
    if (!resolver->is_sized)
        return true;
    struct resolved *resolved = resolver->resolved;
    struct resolved_step *region = region_of(resolved);
    struct resolved_branch *branch = resolver->branch;
    resolved->orientation = orientation_then(resolved->orientation, TRANSPOSES);
    if (region) {
        const int32_t left = region->left;
        region->size = oriented_extent(region->size, TRANSPOSES);
        region->left = region->top;
        region->top = left;
    }
    branch->mapping.input = oriented_extent(branch->mapping.input, TRANSPOSES);
    flip_input(resolver, SAMEPIX_FLIP_HORIZONTAL);

    /* No scale and offset can say a turn, so the map starts from the turned input. */
    branch->placement = (struct placement){turned, turned};
    branch->mapping.orientation = resolved->orientation;
    map_init(&branch->map, branch->mapping.input);
    if (region)
        map_add_scale(&branch->map, (struct vertex){1, 1}, (struct vertex){region->left, region->top},
                      turned);
    return true;
}

static void turn_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, "a quarter clockwise, as its long side is not that of %gx%g",
             step->step->turn.at[0], step->step->turn.at[1]);
}

const struct step_type turn_type = {
    "turn",
    NULL,
    "a model's quarter turn of an input whose long side is not that of its size",
    .does = MOVES_PIXELS,
    .finish = finish_turn,
    .resolve = resolve_turn,
    .words = turn_words};
