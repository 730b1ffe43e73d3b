/* The steps of models that need the whole image. Their sums follow torch's on one thread with AVX2. */
#include "recipe/models/own_steps.h"
#include "steps/gaussian_blur.h"
#include "steps/pad.h"
#include "steps/type.h"

enum { LANES = 8 };

static bool find_size(const struct step *step, const struct resolver *resolver, struct rule_output *size) {
    return resolver_apply_rule(resolver, ARGUMENTS_OF(const struct sizing, step), size);
}

/* SLEEF's, which torch calls. */
static float sleef_exp(float value) {
    static const float terms[] = {0.000198527617612853646278381F, 0.00139304355252534151077271F,
                                  0.00833336077630519866943359F,  0.0416664853692054748535156F,
                                  0.166666671633720397949219F,    0.5F};
    const float power = rintf(value * 1.442695040888963407F);
    const float rest = fmaf(power, -1.428606765330187045e-06F, fmaf(power, -0.693145751953125F, value));
    float sum = terms[0];
    for (size_t index = 1; index < COUNT_OF(terms); index++)
        sum = fmaf(sum, rest, terms[index]);
    return value < -104 ? 0 : ldexpf(1 + fmaf(rest * rest, sum, rest), (int)power);
}

static float vector_sum(const float *values, int32_t count) {
    float lanes[LANES] = {0};
    for (int32_t index = 0; index < count; index++)
        lanes[count < LANES ? 0 : index % LANES] += values[index];
    for (int half = LANES / 2; half; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    return lanes[0];
}

/* torchvision's: the softmax of a parabola over evenly spaced points. Returns their count. */
static int32_t gaussian_weights(float sigma, float *weights) {
    const int32_t count = 2 * (int32_t)ceilf(3 * sigma) + 1;
    const float end = (float)(count - 1) / (float)(2 * sqrt(2)), pitch = (end + end) / (float)(count - 1);
    float most = -INFINITY;
    for (int32_t tap = 0; tap < count; tap++) {
        const float place =
            tap < count / 2 ? fmaf(pitch, (float)tap, -end) : fmaf(-pitch, (float)(count - 1 - tap), end);
        weights[tap] = -(place / sigma) * (place / sigma);
        most = fmaxf(most, weights[tap]);
    }
    for (int32_t tap = 0; tap < count; tap++)
        weights[tap] = sleef_exp(weights[tap] - most);
    const float scale = 1 / vector_sum(weights, count);
    for (int32_t tap = 0; tap < count; tap++)
        weights[tap] *= scale;
    return count;
}

static bool resolve_antialias_blur(const struct step *step, struct resolver *resolver) {
    if (!resolver->is_sized)
        return resolver_add(resolver, step->own_type, NULL, 0);
    const struct extent image = size_so_far(resolver);
    struct rule_output size;
    if (!find_size(step, resolver, &size))
        return false;
    /* The processor hands torchvision its height's for the width's. */
    const float across = ((float)image.height / (float)size.height - 1) / 2,
                down = ((float)image.width / (float)size.width - 1) / 2;
    if (fminf(across, down) <= 0)
        return true;
    if (6 * fmaxf(across, down) + 3 > MOST_KERNEL_SIDE)
        return fail(resolver->error, SAMEPIX_BAD_INPUT, "it is too many times the model's size for its blur");
    float weights[2 * MOST_KERNEL_SIDE];
    struct extent kernel = {gaussian_weights(across, weights)};
    kernel.height = gaussian_weights(down, weights + kernel.width);
    if (MAX(kernel.width, kernel.height) > LANES)
        notices_add(&resolver->resolved->notices,
                    "the last bit of the processor's blur of so large an image depends on "
                    "the CPU; these are its values with AVX2");
    return resolve_blur_by_weights(resolver, kernel, weights);
}

static bool pad_to_size(const struct step *step, struct resolver *resolver, enum border border) {
    if (!resolver->is_sized)
        return resolver_add(resolver, step->own_type, NULL, 0);
    const struct extent image = size_so_far(resolver);
    const bool is_around = border == BORDER_REFLECT;
    struct rule_output size;
    if (!find_size(step, resolver, &size))
        return false;
    const double across = (size.width - image.width) / (1 + is_around),
                 down = (size.height - image.height) / (1 + is_around);
    if (across + is_around > image.width || down + is_around > image.height)
        return fail(resolver->error, SAMEPIX_BAD_INPUT,
                    "it is smaller than the border that the model mirrors");
    return resolve_padding(
        resolver,
        (struct padding){{4, {across * is_around, down * is_around, across, down}}, .mode = (int)border});
}

static bool resolve_mirrored_pad(const struct step *step, struct resolver *resolver) {
    return pad_to_size(step, resolver, BORDER_MIRROR);
}

static bool resolve_reflected_pad(const struct step *step, struct resolver *resolver) {
    return pad_to_size(step, resolver, BORDER_REFLECT);
}

/* The samples of an image, plane after plane. */
struct planes_reader {
    const float *samples;
    size_t channels, count, place;
};

static float next_sample(struct planes_reader *reader) {
    const float value = reader->samples[reader->place];
    reader->place += reader->channels;
    reader->place -= reader->place < reader->count ? 0 : reader->count - 1;
    return value;
}

static void add_samples(struct planes_reader *reader, float *sums, int count) {
    for (int lane = 0; lane < count; lane++)
        sums[lane] += next_sample(reader);
}

/* Four vectors at a time go into a cascade of four levels, each emptied into the next when it has had its
 * share. */
static float cascade_sum(struct planes_reader reader) {
    enum { LEVELS = 4, WIDTH = 4 * LANES };
    const size_t rows = reader.count / WIDTH;
    const int bits = MAX((rows > 2 ? (int)ceil(log2((double)rows)) : 1) / LEVELS, 4);
    float sums[LEVELS][WIDTH] = {0}, total = 0;
    for (size_t row = 1; row <= rows; row++) {
        add_samples(&reader, sums[0], WIDTH);
        for (int level = 1; level < LEVELS && row % ((size_t)1 << level * bits) == 0; level++)
            for (int lane = 0; lane < WIDTH; lane++) {
                sums[level][lane] += sums[level - 1][lane];
                sums[level - 1][lane] = 0;
            }
    }
    for (int level = 1; level < LEVELS; level++)
        for (int lane = 0; lane < WIDTH; lane++)
            sums[0][lane] += sums[level][lane];
    for (size_t left = reader.count % WIDTH; left >= LANES; left -= LANES)
        add_samples(&reader, sums[0], LANES);
    for (int lane = LANES; lane < WIDTH; lane++)
        sums[0][lane % LANES] += sums[0][lane];
    for (size_t left = reader.count % LANES; left; left--)
        total += next_sample(&reader);
    for (int lane = 0; lane < LANES; lane++)
        total += sums[0][lane];
    return total;
}

/* The samples are levels, so their sums are exact. */
static bool standardize(const struct resolved_step *step, const struct bench *bench, struct raster in,
                        struct raster out) {
    float *samples = (float *)(void *)in.pixels;
    const size_t channels = (size_t)in.shape.channels, count = MAX(raster_pixels(in) * channels, 1);
    int64_t sum = 0, squares = 0;
    for (size_t at = 0; at < count; at++) {
        const int32_t level = (int32_t)samples[at];
        sum += level;
        squares += (int64_t)(level * level);
    }
    const int64_t whole = sum / (int64_t)count, rest = sum % (int64_t)count;
    const double spread =
        (double)(squares - whole * (sum + rest)) - (double)rest * (double)rest / (double)count;
    const float mean = cascade_sum((struct planes_reader){samples, channels, count}) / (float)count,
                deviation =
                    fmaxf((float)sqrt(spread / (double)(count - 1)), (float)(1 / sqrt((double)count)));
    for (size_t at = 0; at < count; at++)
        samples[at] = (samples[at] - mean) / deviation;
    return true;
}
VECTORISED(apply_standardize, standardize)

ALWAYS_INLINE bool make_gray(struct raster image, samepix_type type, bool fuses) {
    const size_t size = type_size(type);
    uint8_t *pixel = image.pixels, *end = pixel + image_bytes(image.shape);
    while (image.shape.channels == 3 && pixel < end && !memcmp(pixel, pixel + size, 2 * size))
        pixel += 3 * size;
    for (pixel = image.shape.channels == 3 && pixel < end ? image.pixels : end; pixel < end;
         pixel += 3 * size) {
        const float red = (float)load_sample(type, pixel) * 0.2989F,
                    green = (float)load_sample(type, pixel + size),
                    blue = (float)load_sample(type, pixel + 2 * size),
                    gray = fuses ? fmaf(blue, 0.114F, fmaf(green, 0.587F, red))
                                 : red + green * 0.587F + blue * 0.114F;
        if (type == SAMEPIX_U8)
            memset(pixel, (int)gray, 3);
        else
            memcpy(pixel, (const float[]){gray, gray, gray}, 3 * size);
    }
    return true;
}

static bool torch_gray(const struct resolved_step *step, const struct bench *bench, struct raster in,
                       struct raster out) {
    return in.shape.type == SAMEPIX_U8 ? make_gray(in, SAMEPIX_U8, true) : make_gray(in, SAMEPIX_F32, true);
}
VECTORISED(apply_torch_gray, torch_gray)

/* No stage multiplies in binary64, so this rescales too. */
static bool apply_numpy_gray(const struct resolved_step *step, const struct bench *bench, struct raster in,
                             struct raster out) {
    const double factor = ARGUMENTS_OF(const struct sizing, step->step)->at[0];
    float *samples = (float *)(void *)in.pixels;
    for (size_t at = 0; at < raster_pixels(in) * (size_t)in.shape.channels; at++)
        samples[at] = (float)(samples[at] * factor);
    return make_gray(in, SAMEPIX_F32, false);
}

static void summary_words(const struct resolved_step *step, struct wording *wording) {
    text_add(wording->text, "%s", step->type->summary);
}

// clang-format off
const struct step_type
    antialias_blur_type = {"blur", NULL, "by a Gaussian, if the image is to shrink", .does = CHANGES_VALUES,
                           .resolve = resolve_antialias_blur, .words = summary_words},
    mirrored_pad_type = {"pad", NULL, "with its mirror image, right and below", .does = MOVES_PIXELS,
                         .resolve = resolve_mirrored_pad, .words = summary_words},
    reflected_pad_type = {"pad", NULL, "with its reflection, on all sides", .does = MOVES_PIXELS,
                          .resolve = resolve_reflected_pad, .words = summary_words},
    standardize_type = {"standardize", NULL, "by the mean and deviation of all its samples",
                        .does = CHANGES_VALUES | IN_PLACE, .apply = apply_standardize, .words = summary_words},
    torch_gray_type = {"grayscale", NULL, "as torchvision, unless the image is grey",
                       .does = CHANGES_VALUES | IN_PLACE, .apply = apply_torch_gray, .words = summary_words},
    numpy_gray_type = {"grayscale", NULL, "after rescaling, as NumPy, unless the image is grey",
                       .does = CHANGES_VALUES | IN_PLACE, .apply = apply_numpy_gray, .words = summary_words};
// clang-format on
