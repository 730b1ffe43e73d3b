/* Erasing a box: torchvision's RandomErasing, and timm's. */
#include "steps/frame.h"
#include "steps/type.h"

enum { ATTEMPTS = 10, BLOCK = 16, MOST_BOXES = 16 };
enum noise { NO_NOISE, NOISE_OF_SAMPLES, NOISE_OF_CHANNELS };

struct erase {
    struct numbers value;
    enum noise noise;
    samepix_window box;
};

struct random_erasing {
    struct erase erase;
    struct box_bounds bounds;
    int32_t least_count, most_count;
};

ALWAYS_INLINE float horner(float x, const float *terms, int count) {
    float sum = terms[0];
    UNROLLED
    for (int term = 1; term < count; term++)
        sum = fmaf(sum, x, terms[term]);
    return sum;
}

/* torch's vector code takes its logarithm and its sines from these polynomials, which are Cephes'. */
ALWAYS_INLINE float logarithm(float value) {
    static const float terms[] = {7.0376836292e-2F,  -1.1514610310e-1F, 1.1676998740e-1F,
                                  -1.2420140846e-1F, 1.4249322787e-1F,  -1.6668057665e-1F,
                                  2.0000714765e-1F,  -2.4999993993e-1F, 3.3333331174e-1F};
    const float half = float_from_bits((float_to_bits(value) & 0x7fffff) | 0x3f000000);
    const float low = half < (float)M_SQRT1_2 ? 1 : 0,
                power = (float)((int32_t)(float_to_bits(value) >> 23) - 126) - low;
    const float x = half - 1 + half * low, square = x * x;
    return fmaf(
        power, 0.693359375F,
        x + (fmaf(x * horner(x, terms, COUNT_OF(terms)), square, power * -2.12194440e-4F) - square / 2));
}

/* Box and Muller's method, on a block of words. */
ALWAYS_INLINE void make_normal(const uint32_t *restrict words, float *restrict values) {
    static const float even[] = {2.443315711809948e-5F, -1.388731625493765e-3F, 4.166664568298827e-2F},
                       odd[] = {-1.9515295891e-4F, 8.3321608736e-3F, -1.6666654611e-1F};
    _Pragma("GCC unroll 1") for (int at = 0; at < BLOCK / 2; at++) {
        const float radius = sqrtf(-2 * logarithm(1 - (float)(int32_t)(words[at] & 0xffffff) * 0x1p-24F));
        const float angle =
            (float)(2 * M_PI) * ((float)(int32_t)(words[at + BLOCK / 2] & 0xffffff) * 0x1p-24F);
        const int32_t eighths = ((int32_t)(angle * (float)(4 / M_PI)) + 1) & ~1;
        const float whole = (float)eighths;
        const float x = fmaf(whole, -3.77489497744594108e-8F,
                             fmaf(whole, -2.4187564849853515625e-4F, fmaf(whole, -0.78515625F, angle)));
        const float square = x * x,
                    cosine = fmaf(square * horner(square, even, COUNT_OF(even)), square, -square / 2) + 1,
                    sine = fmaf(square * horner(square, odd, COUNT_OF(odd)), x, x);
        values[at] = radius * (eighths & 2 ? sine : cosine) * ((eighths + 2) & 4 ? -1.0F : 1.0F) + 0;
        values[at + BLOCK / 2] = radius * (eighths & 2 ? cosine : sine) * (eighths & 4 ? -1.0F : 1.0F) + 0;
    }
}

static size_t words_for_noise(size_t count) {
    return count + (count % BLOCK ? BLOCK : 0);
}

/* The step has kept a few values themselves, or the generator that gives many. */
ALWAYS_INLINE const float *find_noise(const struct resolved_step *step, const struct bench *bench,
                                      size_t count) {
    const void *kept = bench->resolved->drawn + step->drawn;
    if (count < BLOCK)
        return kept;
    if (!buffer_reserve(bench->scratch, count * sizeof(float), bench->error))
        return NULL;
    struct twister twister = *(const struct twister *)kept;
    float *values = (float *)(void *)bench->scratch->data;
    uint32_t words[32 * BLOCK];
    for (size_t start = 0; start < count; start += COUNT_OF(words)) {
        const size_t run = MIN(count - start, COUNT_OF(words));
        twister_take(&twister, words, run);
        for (size_t at = 0; at + BLOCK <= run; at += BLOCK)
            make_normal(words + at, values + start + at);
    }
    if (count % BLOCK) {
        twister_take(&twister, words, BLOCK);
        make_normal(words, values + count - BLOCK);
    }
    return values;
}

static bool erase_box(const struct resolved_step *step, const struct bench *bench, struct raster in,
                      struct raster out) {
    const struct erase *erase = ARGUMENTS_OF(const struct erase, step);
    const struct bounds box = bounds_clamp(bounds_of_window(erase->box), bounds_of_extent(step->size));
    const size_t width = (size_t)(box.right - box.left), height = (size_t)(box.bottom - box.top),
                 size = type_size(in.shape.type);
    const size_t channels = (size_t)in.shape.channels, next = in.planar ? size : pixel_bytes(in.shape),
                 moves = erase->noise == NOISE_OF_SAMPLES;
    const uint8_t *source =
        erase->noise ? (const uint8_t *)find_noise(step, bench, channels * (moves ? width * height : 1))
                     : bench_pixel(bench, &erase->value, in.shape);
    for (size_t channel = 0; source && channel < channels; channel++, source += moves ? 0 : size) {
        for (size_t y = (size_t)box.top; y < (size_t)box.bottom; y++, source += moves * width * size) {
            uint8_t *target = in.pixels + channel * (in.planar ? raster_pixels(in) : 1) * size +
                              (y * (size_t)in.shape.width + (size_t)box.left) * next;
            for (size_t x = 0; x < width && size == sizeof(float); x++)
                memcpy(target + x * next, source + moves * x * sizeof(float), sizeof(float));
            for (size_t x = 0; x < width && size != sizeof(float); x++)
                memcpy(target + x * next, source, size);
        }
    }
    return source;
}
VECTORISED(apply_erase, erase_box)

static bool takes_erase(const struct resolved_step *step, const struct picture *picture,
                        samepix_error *error) {
    const bool has_channels = picture->shape.channels == (picture->model == MODEL_GRAY ? 1 : 3);
    return !ARGUMENTS_OF(const struct erase, step)->noise ||
           (picture->shape.type == SAMEPIX_F32 && has_channels) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "erasing with noise takes RGB or grey in f32; put it after --step to-tensor");
}

static bool finish_erase(struct step *step, samepix_error *error) {
    const struct erase *erase = ARGUMENTS_OF(struct erase, step);
    return need_argument(erase->box.width, "box", error) &&
           (!erase->noise || fail(error, SAMEPIX_BAD_REQUEST, "only random-erasing draws noise"));
}

static bool erase_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const struct erase *erase = ARGUMENTS_OF(const struct erase, step);
    const struct bounds box = bounds_clamp(bounds_of_window(erase->box), bounds_of_extent(step->size));
    if (erase->noise)
        python->obstacle = "the noise of random-erasing is too long for a program; give it a value";
    python_use_array(python);
    python_list_line(python, "value = [", erase->value.at, MAX(erase->value.count, 1), "]");
    python_line(python, "pixels[%.0f:%.0f, %.0f:%.0f] = value", box.top, box.bottom, box.left, box.right);
    return true;
}

#define ERASE_ARGUMENTS                                                                                      \
    NUMBERS("value", "VALUES", "one for all channels, or one for each (0)", offsetof(struct erase, value),   \
            1, 4),                                                                                           \
    {                                                                                                        \
        "noise", 0, "OF", "or normal noise, drawn for each", OPTION_CHOICE, offsetof(struct erase, noise),   \
            CHOICES({"sample", NOISE_OF_SAMPLES}, {"channel", NOISE_OF_CHANNELS})                            \
    }

const struct step_type erase_type = {
    "erase",
    NULL,
    "fill a box",
    .does = CHANGES_VALUES | IN_PLACE | ANY_LAYOUT,
    ARGUMENTS(CUSTOM("box", "X0,Y0,X1,Y1", "in whole pixels", offsetof(struct erase, box), region),
              ERASE_ARGUMENTS),
    .finish = finish_erase,
    .apply = apply_erase,
    .takes = takes_erase,
    .python = erase_python};

static bool finish_erasing(struct step *step, samepix_error *error) {
    struct random_erasing *erasing = ARGUMENTS_OF(struct random_erasing, step);
    erasing->most_count = MAX(erasing->most_count, erasing->least_count);
    return box_bounds_check(&erasing->bounds, error);
}

/* A mask must meet the draws of its image, whatever its channels, so seeded generators always go on as for
 * RGB. */
static bool draw_noise(struct resolver *resolver, struct resolved_step *step, struct extent box) {
    const enum noise noise = ARGUMENTS_OF(struct erase, step)->noise;
    const size_t channels = resolver->draws->generators && resolver->branch->model == MODEL_GRAY ? 1 : 3;
    const size_t each = noise == NOISE_OF_SAMPLES ? (size_t)box.width * (size_t)box.height : 1,
                 count = channels * each;
    const bool is_few = (resolver->branch->model == MODEL_GRAY ? each : count) < BLOCK;
    struct twister *twister = generator_of(resolver->generators, TORCH_GENERATOR);
    void *kept = resolver_keep(resolver, step, is_few ? BLOCK * sizeof(float) : sizeof *twister);
    if (!kept)
        return false;
    const struct twister before = *twister;
    for (size_t at = 0; is_few && at < MIN(count, BLOCK); at++)
        ((float *)kept)[at] = torch_normal(resolver->generators);
    if (!is_few)
        *(struct twister *)kept = before;
    if (count >= BLOCK) {
        *twister = before;
        twister_take(twister, NULL, words_for_noise(count));
    }
    return true;
}

/* torchvision draws the noise before the place. timm has another generator for each. */
static bool resolve_erasing(const struct step *given, struct resolver *resolver) {
    const struct random_erasing *erasing = ARGUMENTS_OF(const struct random_erasing, given);
    const struct extent image = size_so_far(resolver);
    const int32_t spread = erasing->most_count - erasing->least_count;
    const int32_t count =
        erasing->least_count + (spread ? python_below(resolver->generators, spread + 1) : 0);
    for (int32_t done = 0; done < count; done++) {
        double sides[] = {INFINITY, INFINITY};
        for (int attempt = 0; attempt < ATTEMPTS && !(sides[0] < image.height && sides[1] < image.width);
             attempt++)
            draw_sides(resolver->generators, given->style, &erasing->bounds, image, count, sides);
        if (!(sides[0] < image.height && sides[1] < image.width))
            continue;
        const struct extent box = {(int32_t)sides[1], (int32_t)sides[0]};
        struct resolved_step *step =
            resolver_add(resolver, &erase_type, &erasing->erase, sizeof erasing->erase);
        if (erasing->erase.noise && !draw_noise(resolver, step, box))
            return false;
        ARGUMENTS_OF(struct erase, step)->box = draw_place(resolver->generators, given->style, box, image);
    }
    return true;
}

const struct step_type random_erasing_type = {
    "random-erasing",
    NULL,
    "fill a drawn box",
    0.5,
    CHANGES_VALUES | DRAWS,
    ARGUMENTS(BOX_BOUNDS(offsetof(struct random_erasing, bounds), "0.02:0.33", "0.3:3.3"), ERASE_ARGUMENTS,
              WHOLE("min-count", "of boxes, which share the area (1)",
                    offsetof(struct random_erasing, least_count), 1, MOST_BOXES),
              WHOLE("max-count", "their number is drawn up to this",
                    offsetof(struct random_erasing, most_count), 1, MOST_BOXES)),
    DEFAULTS(struct random_erasing, .bounds = {{2, {0.02, 0.33}}, {2, {0.3, 3.3}}}, 1, 1),
    .finish = finish_erasing,
    .resolve = resolve_erasing};
