#include "diagnose/identify/guesses.h"

#include <stdio.h>

#include "base/io/text.h"
#include "base/number.h"
#include "pipeline/orient.h"

/* How far past the crop the size before it is tried, pixel by pixel. */
enum { CROP_MARGINS = 288, MOST_FACTORS = 3 };

const char *guess_at(const struct guesses *guesses, int index) {
    return (const char *)guesses->texts.data + ((const size_t *)(const void *)guesses->offsets.data)[index];
}

void guesses_add(struct guesses *guesses, const char *format, ...) {
    char text[OPTION_SET_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (int index = 0; index < guesses->count; index++)
        if (!strcmp(guess_at(guesses, index), text))
            return;
    samepix_error unread;
    guesses->failed = guesses->failed ||
                      !buffer_append(&guesses->offsets, &guesses->texts.size, sizeof(size_t), &unread) ||
                      !buffer_append(&guesses->texts, text, strlen(text) + 1, &unread);
    guesses->count += !guesses->failed;
}

void guesses_free(struct guesses *guesses) {
    buffer_free(&guesses->texts);
    buffer_free(&guesses->offsets);
    *guesses = (struct guesses){0};
}

void guess_methods(struct guesses *guesses) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        for (const struct variant *variant = (*dialect)->variants; variant->mode; variant++) {
            const samepix_spec spec = variant_spec(*dialect, variant);
            const struct method_text method = method_text(&spec);
            const bool has_attributes = (*dialect)->own_options & TAKES_ONNX_ATTRIBUTES;
            guesses_add(guesses, "%s", method.text);
            if (has_attributes && spec.mode == SAMEPIX_BICUBIC)
                guesses_add(guesses, "%s --cubic-coeff -0.5", method.text);
            for (const struct name *rule = nearest_names + 1;
                 has_attributes && spec.mode == SAMEPIX_NEAREST && rule->text; rule++)
                guesses_add(guesses, "%s --nearest-mode %s", method.text, rule->text);
        }
}

/* The middle of the image with the target's aspect, as ImageOps.fit takes it. */
static void guess_box(struct guesses *guesses, const char *prefix, samepix_shape image,
                      samepix_shape target) {
    const double ratio = (double)target.width / target.height, own_ratio = (double)image.width / image.height;
    const double width = own_ratio > ratio ? ratio * image.height : image.width;
    const double height = own_ratio < ratio ? image.width / ratio : image.height;
    const double left = (image.width - width) * 0.5, top = (image.height - height) * 0.5;
    struct text box = {0};
    text_add_reals(&box, (const double[]){left, top, left + width, top + height}, 4, ",");
    guesses->failed |= box.failed;
    if (own_ratio != ratio)
        guesses_add(guesses, "%s--size %dx%d --box %s", prefix, target.width, target.height,
                    text_string(&box));
    text_free(&box);
}

static void guess_crops(struct guesses *guesses, const char *prefix, samepix_shape image,
                        samepix_shape target) {
    static const double fractions[] = {0.875, 0.9, 0.95, 0.8, 0.75, 2.0 / 3, 0.5};
    const int32_t least = MIN(target.width, target.height), longer = MAX(target.width, target.height);
    const int32_t margins = MIN(2 * longer - least + 32, CROP_MARGINS);
    for (int32_t index = 0; index <= margins + (int32_t)COUNT_OF(fractions); index++) {
        const int32_t side =
            index <= margins ? least + index : (int32_t)(least / fractions[index - margins - 1]);
        guesses_add(guesses, "%s--short %d --crop %dx%d", prefix, side, target.width, target.height);
        /* Squashed to a square first; such sizes are round numbers or come from a usual fraction. */
        if (side > longer && image.width != image.height && (side % 4 == 0 || index > margins))
            guesses_add(guesses, "%s--size %d --crop %dx%d", prefix, side, target.width, target.height);
    }
}

void guess_geometries(const struct trials *trials, struct guesses *guesses) {
    const struct picture *original = &trials->original.image.picture;
    const samepix_shape target = trials->target.image.picture.shape;
    for (int upright = 0; upright <= (original->orientation > 1); upright++) {
        const char *prefix = upright ? "--exif apply " : "";
        const samepix_shape image = oriented_shape(original->shape, upright ? original->orientation : 0);
        guesses_add(guesses, "%s--size %dx%d", prefix, target.width, target.height);
        guesses_add(guesses, "%s--size %dx%d --fit pad", prefix, target.width, target.height);
        guess_crops(guesses, prefix, image, target);
        guesses_add(guesses, "%s--size %dx%d --fit cover", prefix, target.width, target.height);
        guess_box(guesses, prefix, image, target);
    }
}

/* Factors with few digits that some library turns into `wanted`. Returns how many there are. */
static int find_factors(const int32_t *lengths, const int32_t *wanted, int axes,
                        double factors[MOST_FACTORS]) {
    static const int denominators[] = {1, 2, 4, 3, 5, 10, 8, 6, 7, 20, 16, 100, 1000};
    int count = 0;
    for (size_t index = 0; index < 2 * COUNT_OF(denominators) && count < MOST_FACTORS; index++) {
        const int denominator = denominators[index / 2];
        const double factor =
            (floor((double)wanted[0] * denominator / lengths[0]) + (double)(index % 2)) / denominator;
        bool fits = false, is_new = true;
        for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
            fits = fits || ((*dialect)->scaled_length(lengths[0], factor) == wanted[0] &&
                            (*dialect)->scaled_length(lengths[axes - 1], factor) == wanted[axes - 1]);
        for (int earlier = 0; earlier < count; earlier++)
            is_new = is_new && factors[earlier] != factor;
        if (fits && is_new)
            factors[count++] = factor;
    }
    return count;
}

static void guess_factors(struct guesses *guesses, const char *prefix, samepix_shape image,
                          samepix_shape target) {
    const int32_t lengths[] = {image.width, image.height}, wanted[] = {target.width, target.height};
    double both[MOST_FACTORS], across[MOST_FACTORS], down[MOST_FACTORS];
    char x[REAL_TEXT_SIZE], y[REAL_TEXT_SIZE];
    const int count = find_factors(lengths, wanted, 2, both);
    for (int index = 0; index < count; index++)
        guesses_add(guesses, "%s--scale %s", prefix, format_real(both[index], false, x));
    if (!count && find_factors(lengths, wanted, 1, across) && find_factors(lengths + 1, wanted + 1, 1, down))
        guesses_add(guesses, "%s--scale %sx%s", prefix, format_real(across[0], false, x),
                    format_real(down[0], false, y));
}

void guess_look_alikes(const struct trials *trials, const char *geometry, struct guesses *guesses) {
    const struct picture *original = &trials->original.image.picture;
    struct options recipe;
    samepix_error unread;
    struct recipe steps;
    struct resolved resolved;
    guesses_add(guesses, "%s", geometry);
    if (!trial_recipe(trials, geometry, &recipe, &unread))
        return;
    const bool upright = recipe.exif == EXIF_APPLY;
    const samepix_shape image = oriented_shape(original->shape, upright ? original->orientation : 0);
    if (recipe.geometry.fit == FIT_STRETCH && !recipe.geometry.crop.width && !spec_has_box(&recipe.method)) {
        const samepix_shape target = trials->target.image.picture.shape;
        const char *prefix = upright ? "--exif apply " : "";
        guess_factors(guesses, prefix, image, target);
        guesses_add(guesses, "%s--size %d --fit contain", prefix, MAX(target.width, target.height));
    }
    if (recipe.geometry.crop.width)
        guesses_add(guesses, "%s --crop-offset floor", geometry);
    recipe.draft = true;
    if (trial_resolve(trials, &recipe, &steps, &resolved, &unread) && resolved.shrink > 1)
        guesses_add(guesses, "%s --draft", geometry);
}

void guess_colors(const struct trials *trials, struct guesses *guesses) {
    const struct picture *original = &trials->original.image.picture;
    const int32_t channels = trials->target.image.picture.shape.channels;
    if (channels == (original->model == MODEL_CMYK ? 3 : original->shape.channels))
        guesses_add(guesses, "%s", "");
    if (original->model == MODEL_CHANNELS || channels == 2 || channels > 4)
        return;
    const char *name = channels == 1 ? "gray" : channels == 3 ? "rgb" : "rgba";
    guesses_add(guesses, "--color %s", name);
    if (channels == 3)
        guesses_add(guesses, "--color bgr");
    if (channels < 4 && (model_has_alpha(original->model) || original->model == MODEL_PALETTE)) {
        guesses_add(guesses, "--color %s --background white", name);
        guesses_add(guesses, "--color %s --background black", name);
    }
}

void guess_values(const struct trials *trials, struct guesses *guesses) {
    guesses_add(guesses, "%s", "");
    if (type_is_integer(trials->target.image.picture.shape.type))
        return;
    guesses_add(guesses, "--range 0:1");
    guesses_add(guesses, "--range -1:1");
    for (const struct preset *preset = presets; preset->name; preset++) {
        struct option_set values = {""};
        for (const samepix_option *option = preset->options; option < preset->options + preset->count;
             option++)
            if (!strcmp(option->name, "mean") || !strcmp(option->name, "std"))
                option_set_add(&values, "--%s %s", option->name, option->value);
        guesses_add(guesses, "%s", values.text);
    }
}

static double listed_value(const struct values *values, int32_t channel, double otherwise) {
    return !values->count ? otherwise : values->at[channel < values->count ? channel : 0];
}

/* Undoes the recipe's steps on values for a sample of the last pixel, which is always padding if any is. */
static double corner_level(const struct trials *trials, const struct options *recipe, int32_t channel) {
    const struct image *target = &trials->target.image;
    double value =
        image_sample(target, image_sample_count(target) - (size_t)(target->picture.shape.channels - channel));
    value = value * listed_value(&recipe->std, channel, 1) + listed_value(&recipe->mean, channel, 0);
    value = recipe->range == RANGE_SIGNED ? (value + 1) * 127.5 : recipe->range ? value * 255 : value;
    if (!recipe->range && recipe->color <= COLOR_KEEP &&
        trials->original.image.picture.shape.type == SAMEPIX_U16)
        value /= 257;

    return rint(value) + 0.0;
}

/* JPEG blurs the padding, so a colour near one of the usual greys is taken for it. */
static void snap_to_usual_gray(double *levels, int32_t channels) {
    static const double usual[] = {0, 114, 128, 255};
    double mean = 0, spread = 0;
    for (int32_t channel = 0; channel < channels; channel++) {
        mean += levels[channel] / channels;
        spread = fmax(spread, fabs(levels[channel] - levels[0]));
    }
    for (size_t index = 0; index < COUNT_OF(usual); index++)
        for (int32_t channel = 0; channel < channels && spread <= 16 && fabs(mean - usual[index]) <= 5;
             channel++)
            levels[channel] = usual[index];
}

void guess_fill(const struct trials *trials, struct option_set *options) {
    const int32_t channels = trials->target.image.picture.shape.channels;
    struct options recipe;
    samepix_error unread;
    if (channels > 4 || !trial_recipe(trials, options->text, &recipe, &unread) ||
        recipe.geometry.fit != FIT_PAD)
        return;
    double levels[4] = {0};
    for (int32_t channel = 0; channel < channels; channel++)
        levels[recipe.color == COLOR_BGR ? 2 - channel : channel] = corner_level(trials, &recipe, channel);
    if (trials->recoder)
        snap_to_usual_gray(levels, channels);
    if (levels[0] == 0 && levels[1] == 0 && levels[2] == 0 && levels[3] == 0 && !recipe.background.count)
        return;
    const bool is_gray = channels == 3 && levels[0] == levels[1] && levels[1] == levels[2];
    struct text fill = {0};
    text_add_reals(&fill, levels, is_gray ? 1 : channels, ",");
    if (!fill.failed)
        option_set_add(options, "--fill %s", text_string(&fill));
    text_free(&fill);
}
