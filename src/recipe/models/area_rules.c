/* Rules that bound an image's area, or its number of patches. */
#include "recipe/models/rules.h"

enum { MOST_ASPECT = 200 };
static const char too_thin[] = "the model takes no image that is over 200 times as long as it is wide";

static double aspect(double w, double h) {
    return fmax(w, h) / fmin(w, h);
}

/* Sides in multiples of at[0], with `frames` times their area from at[1] to at[2]. */
static struct rule_output bound_area(const struct sizing *sizing, double w, double h, double frames,
                                     double least_rounded, double least_shrunk) {
    const double unit = sizing->at[0], least = sizing->at[1], most = sizing->at[2];
    const double x = fmax(round_to(w, unit), least_rounded), y = fmax(round_to(h, unit), least_rounded);
    if (frames * x * y > most) {
        const double excess = sqrt(frames * h * w / most);
        return rule_size(fmax(round_down_to(w / excess, unit), least_shrunk),
                         fmax(round_down_to(h / excess, unit), least_shrunk));
    }
    if (frames * x * y < least) {
        const double growth = sqrt(least / (frames * h * w));
        return rule_size(round_up_to(w * growth, unit), round_up_to(h * growth, unit));
    }
    return rule_size(x, y);
}

static struct rule_output bound_unless_thin(const struct sizing *sizing, double w, double h, double frames) {
    return aspect(w, h) > MOST_ASPECT ? rule_refusal(too_thin)
                                      : bound_area(sizing, w, h, frames, 0, sizing->at[0]);
}

static struct rule_output qwen(const struct sizing *sizing, struct rule_input input) {
    return bound_unless_thin(sizing, input.image.width, input.image.height, 1);
}

static struct rule_output glm(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, unit = sizing->at[0];
    const double scale = fmin(w, h) < unit ? unit / fmin(w, h) : 1;
    return bound_unless_thin(sizing, trunc(w * scale), trunc(h * scale), sizing->at[3]);
}

static struct rule_output paddle(const struct sizing *sizing, struct rule_input input) {
    const double unit = sizing->at[0];
    double w = input.image.width, h = input.image.height;
    if (h < unit) {
        w = rint(w * unit / h);
        h = unit;
    }
    if (w < unit) {
        h = rint(h * unit / w);
        w = unit;
    }
    return bound_unless_thin(sizing, w, h, 1);
}

static struct rule_output ovis(const struct sizing *sizing, struct rule_input input) {
    const double unit = sizing->at[0];
    double w = input.image.width, h = input.image.height;
    double *a = h < w ? &h : &w, *b = h < w ? &w : &h;
    if (*a < unit) {
        *b = rint(unit / *a * *b);
        *a = unit;
    } else if (*b / *a > MOST_ASPECT) {
        *b = MOST_ASPECT * *a;
    }
    return bound_area(sizing, w, h, 1, 0, 0);
}

static struct rule_output lfm2(const struct sizing *sizing, struct rule_input input) {
    return bound_area(sizing, input.image.width, input.image.height, 1, sizing->at[0], sizing->at[0]);
}

static struct rule_output glm_image(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, unit = sizing->at[0];
    const double least = rint(sqrt(sizing->at[1])), most = rint(sqrt(sizing->at[2]));
    if (fmin(w, h) < unit || aspect(w, h) > 4)
        return rule_refusal("the model takes no image with a side under one block, or an aspect over 4");
    double scale = fmin(w, h) < least ? least / fmin(w, h) : 1;
    if (fmax(w, h) * scale > most)
        scale = most / fmax(w, h);
    const double x = fmax(round_to(floor(w / 2) * scale, unit), unit),
                 y = fmax(round_to(floor(h / 2) * scale, unit), unit), excess = fmax(fmax(x, y) / most, 1);
    return rule_size(fmax(round_down_to(x / excess, unit), unit),
                     fmax(round_down_to(y / excess, unit), unit));
}

static double patches_along(double side, double scale, double patch) {
    return fmax(ceil(side * scale / patch), 1);
}

static struct rule_output naflex(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, patch = sizing->at[0], precision = 1e-5;
    double low = precision / 10, high = 100;
    while (high - low >= precision) {
        const double scale = (low + high) / 2;
        if (patches_along(w, scale, patch) * patches_along(h, scale, patch) <= sizing->at[1])
            low = scale;
        else
            high = scale;
    }
    return rule_size(patches_along(w, low, patch) * patch, patches_along(h, low, patch) * patch);
}

static struct rule_output gemma4(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, unit = sizing->at[0], most = sizing->at[1];
    const double scale = sqrt(most * unit * unit / (h * w));
    const double x = round_down_to(scale * w, unit), y = round_down_to(scale * h, unit);
    const double strip = fmin(floor(aspect(w, h)), most) * unit;
    return y == 0 ? rule_size(strip, unit) : x == 0 ? rule_size(unit, strip) : rule_size(x, y);
}

static struct rule_output navit(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, patch = sizing->at[0];
    const double patches = fmax(floor(w / patch), 1) * fmax(floor(h / patch), 1),
                 most = sizing->at[2] * patch;
    const double scale = fmin(fmin(sqrt(sizing->at[1] / patches), most / fmax(w, h)), 1);
    return rule_size(fmin(fmax(trunc(w * scale), 1), most), fmin(fmax(trunc(h * scale), 1), most));
}

static double whole_blocks(double patches, double across, double block, double most) {
    const double more = round_up_to(patches, block);
    return more == patches || more * across <= most ? more : fmax(round_down_to(patches, block), block);
}

static struct rule_output nemotron(const struct sizing *sizing, struct rule_input input) {
    const double patch = sizing->at[0], block = sizing->at[1], least = sizing->at[2], most = sizing->at[3];
    double x = rint(input.image.width / patch + 0.5), y = rint(input.image.height / patch + 0.5);
    double scale = fmin(sqrt(most / (x * y)), 1);
    x = floor(scale * x);
    y = floor(scale * y);
    if (most > least && x * y < least && x * y > 0) {
        scale = sqrt(least / (x * y));
        x = ceil(scale * x);
        y = ceil(scale * y);
    }
    y = whole_blocks(y, x, block, most);
    return rule_size(whole_blocks(x, y, block, most) * patch, y * patch);
}

static struct rule_output scaled_by(struct extent image, double scale, double (*whole)(double)) {
    return rule_size(fmax(whole(image.width * scale), 1), fmax(whole(image.height * scale), 1));
}

static bool exceeds(struct rule_output size, double side, double pixels) {
    return fmax(size.width, size.height) > side || size.width * size.height > pixels;
}

static struct rule_output neomme(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, least = sizing->at[1];
    const double side = sizing->at[0] != 0 ? sizing->at[0] : INFINITY,
                 most = sizing->at[2] != 0 ? sizing->at[2] : INFINITY;
    const double scale =
        fmin(fmin(w * h < least ? sqrt(least / (h * w)) : 1, side / fmax(w, h)), sqrt(most / (h * w)));
    struct rule_output size = scaled_by(input.image, scale, rint);
    if (exceeds(size, side, most)) {
        size = scaled_by(input.image, scale, floor);
        if (size.width * size.height > most && size.height >= size.width)
            size.height = fmax(floor(most / size.width), 1);
        else if (size.width * size.height > most)
            size.width = fmax(floor(most / size.height), 1);
        return size;
    }
    const struct rule_output larger = scaled_by(input.image, scale, ceil);
    return w * h < least && size.width * size.height < least && !exceeds(larger, side, most) ? larger : size;
}

/* The tallest image of the same aspect whose whole blocks are few enough. */
static struct rule_output glm5_within(struct extent image, double unit, double most) {
    struct rule_output best = rule_size(unit, unit);
    for (double low = 1, high = image.height; low <= high;) {
        const double height = floor((low + high) / 2),
                     width = fmax(floor(image.width * height / image.height), 1);
        const struct rule_output size = rule_size(round_up_to(width, unit), round_up_to(height, unit));
        if (size.width * size.height <= most) {
            best = size;
            low = height + 1;
        } else {
            high = height - 1;
        }
    }
    return best;
}

static struct rule_output glm5_blocks(const struct sizing *sizing, struct extent image) {
    const double unit = sizing->at[0], least = sizing->at[1] * unit * unit,
                 most = sizing->at[2] * unit * unit;
    struct rule_output size = rule_size(image.width, image.height);
    if (round_up_to(size.width, unit) * round_up_to(size.height, unit) < least)
        size = scaled_by(image, sqrt(least / (size.width * size.height)), ceil);
    size = rule_size(round_up_to(size.width, unit), round_up_to(size.height, unit));
    return size.width * size.height > most ? glm5_within(image, unit, most) : size;
}

static struct rule_output glm5_fit(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, unit = sizing->at[0];
    const struct rule_output canvas = glm5_blocks(sizing, input.image);
    const double scale =
        fmin(fmin(canvas.width / w, canvas.height / h), w * h < sizing->at[1] * unit * unit ? INFINITY : 1);
    const struct rule_output size = scaled_by(input.image, scale, floor);
    return rule_size(fmin(size.width, canvas.width), fmin(size.height, canvas.height));
}

static struct rule_output glm5_canvas(const struct sizing *sizing, struct rule_input input) {
    return glm5_blocks(sizing, input.before_resize);
}

/* Where CPython looks for a pair of small numbers in a set of 8 slots, by xxHash's rounds. */
static uint64_t pair_hash(double first, double second) {
    const uint64_t primes[] = {11400714785074694791U, 14029467366897019727U, 2870177450012600261U};
    const uint64_t items[] = {(uint64_t)first, (uint64_t)second};
    uint64_t hash = primes[2];
    for (int index = 0; index < 2; index++) {
        hash += items[index] * primes[1];
        hash = (hash << 31 | hash >> 33) * primes[0];
    }
    return hash + (2 ^ primes[2] ^ 3527539);
}

/* Of the grids around the ideal one, that of the nearest aspect. A tie goes by their order in a Python set.
 */
static struct rule_output glimmer(const struct sizing *sizing, struct rule_input input) {
    enum { SLOTS = 8 };
    const double w = input.image.width, h = input.image.height, patch = sizing->at[0], most = sizing->at[1];
    double x = w / patch, y = h / patch;
    if (y * x > most) {
        const double aspect = x / y;
        y = sqrt(most / aspect);
        x = y * aspect;
    }
    struct rule_output slots[SLOTS], best = rule_size(fmax(rint(x), 1), fmax(rint(y), 1));
    for (int slot = 0; slot < SLOTS; slot++)
        slots[slot] = rule_size(-1, -1);
    for (int corner = 0; corner < 4; corner++) {
        const struct rule_output grid =
            rule_size((corner % 2 ? ceil : floor)(x), (corner / 2 ? ceil : floor)(y));
        uint64_t rest = pair_hash(grid.height, grid.width), slot = rest % SLOTS;
        while (slots[slot].width >= 0 &&
               (slots[slot].width != grid.width || slots[slot].height != grid.height))
            slot = (slot * 5 + 1 + (rest >>= 5)) % SLOTS;
        slots[slot] = grid;
    }
    double best_gap = INFINITY;
    for (const struct rule_output *grid = slots; grid < slots + SLOTS; grid++) {
        const double gap = fabs(grid->height / grid->width - h / w);
        if (fmin(grid->width, grid->height) >= 1 && grid->width * grid->height <= most && gap < best_gap) {
            best = *grid;
            best_gap = gap;
        }
    }
    return rule_size(best.width * patch, best.height * patch);
}

static struct rule_output pix2struct(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height, patch = sizing->at[0], most = sizing->at[1];
    const double scale = sqrt(most * (patch / h) * (patch / w));
    return rule_size(CLAMP(trunc(scale * w / patch), 1, most) * patch,
                     CLAMP(trunc(scale * h / patch), 1, most) * patch);
}

#define AREA_WORDS "to multiples of {0}, with {1} to {2} pixels"

// clang-format off
const struct size_rule
    qwen_rule = {"qwen", qwen, AREA_WORDS},
    paddle_rule = {"paddle", paddle, AREA_WORDS},
    ovis_rule = {"ovis", ovis, AREA_WORDS},
    lfm2_rule = {"lfm2", lfm2, AREA_WORDS},
    glm_rule = {"glm", glm, AREA_WORDS " in {3} frames"},
    glm_image_rule = {"glm-image", glm_image, "to half of the size between squares of {1} and {2} pixels, in multiples of {0}"},
    naflex_rule = {"naflex", naflex, "to the largest size of at most {1} patches of {0}"},
    gemma4_rule = {"gemma4", gemma4, "to the largest size of at most {1} blocks of {0}"},
    navit_rule = {"navit", navit, "to at most {1} patches of {0}, and {2} along a side"},
    nemotron_rule = {"nemotron", nemotron, "to {2} to {3} patches of {0}, in blocks of {1}"},
    glm5_fit_rule = {"glm5-fit", glm5_fit, "to fit in {1} to {2} blocks of {0}"},
    glm5_canvas_rule = {"glm5-canvas", glm5_canvas, "to {1} to {2} blocks of {0}"},
    glimmer_rule = {"glimmer", glimmer, "to at most {1} blocks of {0}, of the nearest aspect"},
    pix2struct_rule = {"pix2struct", pix2struct, "to about {1} patches of {0}, and no more"},
    neomme_rule = {"neomme", neomme, "to {1} to {2} pixels and a side of at most {0}, where 0 is no limit"};
// clang-format on
