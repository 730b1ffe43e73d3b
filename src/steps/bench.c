#include "steps/bench.h"

enum { MOST_TABLE_CHANNELS = 3 };

bool step_takes_levels(const struct resolved_step *step, const struct picture *picture,
                       samepix_error *error) {
    const bool is_plain = picture->model == MODEL_GRAY || picture->model == MODEL_RGB;
    const samepix_type type = picture->shape.type;
    if (is_plain && type == SAMEPIX_U8)
        return true;
    return fail(
        error, SAMEPIX_BAD_INPUT, "the step %s takes 8-bit RGB or grey; %s", step_type_of(step->step)->name,
        type == SAMEPIX_F32 ? "put it before the values are scaled, or add --color rgb" : "add --color rgb");
}

bool step_check_picture(const struct resolved_step *step, const struct picture *picture,
                        samepix_error *error) {
    return step->type->takes ? step->type->takes(step, picture, error)
                             : !(step->type->does & NEEDS_LEVELS) || step_takes_levels(step, picture, error);
}

const uint8_t *bench_pixel(const struct bench *bench, const struct numbers *values, samepix_shape shape) {
    if (values->count > 1 && values->count != shape.channels) {
        error_set(bench->error, SAMEPIX_BAD_INPUT,
                  "a step's fill has %d values for %d channel%s; give one, or add "
                  "--color rgb",
                  values->count, shape.channels, shape.channels > 1 ? "s" : "");
        return NULL;
    }
    if (!buffer_reserve(bench->scratch, pixel_bytes(shape) + RASTER_SLACK, bench->error))
        return NULL;
    for (int32_t channel = 0; channel < shape.channels; channel++) {
        uint8_t *sample = bench->scratch->data + (size_t)channel * type_size(shape.type);
        const double value = values->at[values->count > 1 ? channel : 0];
        store_sample(shape.type, sample, value, ROUND_HALF_EVEN);
        if (type_is_integer(shape.type) && load_sample(shape.type, sample) != value) {
            error_set(bench->error, SAMEPIX_BAD_INPUT, "%s samples cannot be filled with %g",
                      name_of(type_names, (int)shape.type), value);
            return NULL;
        }
    }
    return bench->scratch->data;
}

uint8_t *bench_spare(const struct bench *bench, struct buffer *spares, const struct raster *image,
                     samepix_shape shape) {
    struct buffer *spare = spares + (image->pixels == spares->data);
    return buffer_reserve(spare, image_bytes(shape) + RASTER_SLACK, bench->error) ? spare->data : NULL;
}

/* Neighbours often have one value, so they are counted apart and do not wait for each other. */
static void count_levels(struct raster image, uint64_t histograms[][256]) {
    enum { WAYS = 2 * MOST_TABLE_CHANNELS };
    uint64_t counts[WAYS][256] = {0};
    const size_t total = image_bytes(image.shape), whole = total - total % WAYS;
    for (size_t at = 0; at < whole; at += WAYS) {
        UNROLLED
        for (size_t way = 0; way < WAYS; way++)
            counts[way][image.pixels[at + way]]++;
    }
    for (size_t at = whole; at < total; at++)
        counts[at - whole][image.pixels[at]]++;
    memset(histograms, 0, MOST_TABLE_CHANNELS * sizeof *histograms);
    for (int way = 0; way < WAYS; way++)
        for (int level = 0; level < 256; level++)
            histograms[way % image.shape.channels][level] += counts[way][level];
}

static void look_up(struct raster image, uint8_t tables[][256]) {
    const size_t total = image_bytes(image.shape), whole = total - total % 3;
    const uint8_t *first = tables[0], *second = tables[1 % image.shape.channels],
                  *third = tables[2 % image.shape.channels];
    _Pragma("GCC unroll 4") for (uint8_t *at = image.pixels; at < image.pixels + whole; at += 3) {
        const uint8_t values[] = {first[at[0]], second[at[1]], third[at[2]]};
        memcpy(at, values, sizeof values);
    }
    for (size_t at = whole; at < total; at++)
        image.pixels[at] = first[image.pixels[at]];
}

/* A run of tables is one table. The histogram that each sees follows from the first. */
static void apply_tables(const struct resolved_step *steps, int count, struct raster image) {
    uint8_t tables[MOST_TABLE_CHANNELS][256], next[256];
    uint64_t histograms[MOST_TABLE_CHANNELS][256];
    bool is_counted = false;
    for (int index = 0; index < count; index++)
        is_counted |= (steps[index].type->does & READS_HISTOGRAM) != 0;
    if (is_counted)
        count_levels(image, histograms);
    for (int32_t channel = 0; channel < image.shape.channels; channel++) {
        uint8_t *table = tables[channel];
        for (int level = 0; level < 256; level++)
            table[level] = (uint8_t)level;
        for (const struct resolved_step *step = steps; step < steps + count; step++) {
            uint64_t histogram[256] = {0};
            for (int level = 0; is_counted && level < 256; level++)
                histogram[table[level]] += histograms[channel][level];
            step->type->table(step, histogram, next);
            for (int level = 0; level < 256; level++)
                table[level] = next[table[level]];
        }
    }
    look_up(image, tables);
}

bool bench_apply(const struct bench *bench, const struct resolved_step *steps, int count,
                 struct raster *image, struct buffer *spares) {
    for (const struct resolved_step *step = steps, *end = steps + count; step < end; step++) {
        int tables = 0;
        while (step + tables < end && step[tables].type->table)
            tables++;
        if (tables > 1 || (tables && !step->type->apply)) {
            apply_tables(step, tables, *image);
            step += tables - 1;
        } else if (step_applies(step)) {
            struct raster out = *image;
            out.shape.width = step->size.width;
            out.shape.height = step->size.height;
            if ((!(step->type->does & IN_PLACE) &&
                 !(out.pixels = bench_spare(bench, spares, image, out.shape))) ||
                !step->type->apply(step, bench, *image, out))
                return false;
            *image = out;
        }
    }
    return true;
}
