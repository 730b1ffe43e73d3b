#include "tools/compare/causes.h"

#include <stdarg.h>
#include <stdio.h>

void causes_add(struct causes *causes, const char *kind, const char *format, ...) {
    if (causes->count == MAX_CAUSES)
        return;
    struct cause *cause = &causes->at[causes->count++];
    cause->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause->text, sizeof cause->text, format, arguments);
    va_end(arguments);
}

void causes_add_shapes(const struct image *first, const struct image *other, struct causes *causes) {
    const samepix_shape a = first->picture.shape, b = other->picture.shape;
    if (a.width != b.width || a.height != b.height)
        causes_add(causes, "size", "size %dx%d against %dx%d", b.width, b.height, a.width, a.height);
    if (a.channels != b.channels)
        causes_add(causes, "size", "%d channel%s against %d", b.channels, b.channels > 1 ? "s" : "",
                   a.channels);
    if (first->count != other->count)
        causes_add(causes, "size", "a batch of %lld against %lld", (long long)other->count,
                   (long long)first->count);
}

/* One guess at how `other` was made from `first`. */
struct relation {
    int32_t dx, dy;
    bool swaps_red_and_blue;
    double factor;
};

/* Over the first image of a batch, less the border that a shift leaves. */
static double mean_error_under(const struct image *first, const struct image *other,
                               struct relation relation) {
    const samepix_shape shape = first->picture.shape;
    const size_t channels = (size_t)shape.channels;
    double total = 0, count = 0;
    for (int32_t y = MAX(relation.dy, 0); y < shape.height + MIN(relation.dy, 0); y++)
        for (int32_t x = MAX(relation.dx, 0); x < shape.width + MIN(relation.dx, 0); x++) {
            const size_t to = (size_t)y * row_samples(shape) + (size_t)x * channels;
            const size_t from =
                (size_t)(y - relation.dy) * row_samples(shape) + (size_t)(x - relation.dx) * channels;
            for (size_t channel = 0; channel < channels; channel++, count++) {
                const size_t source = relation.swaps_red_and_blue && channel < 3 ? 2 - channel : channel;
                total += sample_distance(image_sample(first, from + source) * relation.factor,
                                         image_sample(other, to + channel));
            }
        }
    return count > 0 ? total / count / relation.factor : INFINITY;
}

void causes_from_pixels(const struct image *first, const struct image *other,
                        const struct difference *difference, struct causes *causes) {
    static const struct {
        struct relation relation;
        const char *kind, *text;
    } guesses[] = {
        {{0, 0, true, 1}, "color", "red and blue are swapped"},
        {{0, 0, false, 1 / 255.0}, "values", "values from 0 to 1 against 0 to 255"},
        {{0, 0, false, 255}, "values", "values from 0 to 255 against 0 to 1"},
        {{1, 0, false, 1}, "shift", "shifted right by a pixel"},
        {{-1, 0, false, 1}, "shift", "shifted left by a pixel"},
        {{0, 1, false, 1}, "shift", "shifted down by a pixel"},
        {{0, -1, false, 1}, "shift", "shifted up by a pixel"},
    };
    if (difference->largest <= difference->peak / 255) {
        causes_add(causes, "rounding", "rounding only");
        return;
    }
    for (size_t index = 0; index < COUNT_OF(guesses); index++) {
        const struct relation relation = guesses[index].relation;
        if (relation.swaps_red_and_blue && first->picture.shape.channels < 3)
            continue;
        /* A guess has to explain most of the error, on the smaller of the two scales. */
        const double left = mean_error_under(first, other, relation) * fmax(relation.factor, 1);
        if (left < difference_mean(difference) / 4) {
            causes_add(causes, guesses[index].kind, "%s", guesses[index].text);
            return;
        }
    }
}
