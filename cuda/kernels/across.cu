/* Horizontal passes through shared memory. A block loads a tile of 32 rows with wide, coalesced loads. Each
 * warp then makes one output column, a row to a thread, so its threads share their weights and their tap
 * count. The results gather in shared memory and leave row by row. */
#include "kernel.h"

#include "engine/kernels/rules.h"
#include "instructions.cuh"

enum { WARPS = BLOCK_THREADS / WARP_THREADS, THREADS_PER_ROW = BLOCK_THREADS / TILE_ROWS };

/* The extra word puts the rows of a column in different banks. */
struct tile {
    uint32_t in[TILE_ROWS][TILE_IN_BYTES / 4 + 1];
    uint32_t out[TILE_ROWS][TILE_OUT_BYTES / 4 + 1];
};

struct tile_place {
    const struct step *step;
    int32_t x, y, width, height; /* in the output */
    struct span span;
};

DEVICE_INLINE struct tile_place place_of(const struct launch *launch, uint32_t block) {
    struct tile_place place;
    const struct step *step = place.step = step_of(launch, &block);
    const int32_t column = (int32_t)(block % (uint32_t)step->tiles_across);
    place.x = column * step->tile_width;
    place.y = (int32_t)(block / (uint32_t)step->tiles_across) * TILE_ROWS;
    place.width = MIN(step->tile_width, step->stage.out.width - place.x);
    place.height = MIN(TILE_ROWS, step->stage.out.height - place.y);
    place.span = step->spans[column];
    return place;
}

/* With more than one plane, parts the channels of 8-bit pixels, 16 pixels at a time. */
DEVICE_INLINE void load_planes(const struct tile_place *place, uint32_t thread, struct tile *tile,
                               int32_t planes) {
    const struct step *step = place->step;
    const int32_t row = (int32_t)(thread / THREADS_PER_ROW), size = (int32_t)pixel_bytes(step->stage.in);
    if (row >= place->height)
        return;
    const int32_t start = tile_start(place->span, size, planes), bytes = place->span.high * size - start;
    const uint8_t *in = step->in + (size_t)(place->y + row) * step->in_pitch + start;
    for (int32_t chunk = (int32_t)(thread % THREADS_PER_ROW); chunk * planes * WIDE_BYTES < bytes;
         chunk += THREADS_PER_ROW) {
        uint32_t words[16];
        DEVICE_UNROLLED
        for (int32_t part = 0; part < planes; part++) {
            const int32_t offset = (chunk * planes + part) * WIDE_BYTES;
            struct wide loaded = {{0}};
            if (offset < bytes)
                loaded = load_wide(in + offset);
            DEVICE_UNROLLED
            for (int32_t word = 0; word < 4; word++)
                words[4 * part + word] = loaded.words[word];
        }
        DEVICE_UNROLLED
        for (int32_t plane = 0; plane < planes; plane++) {
            DEVICE_UNROLLED
            for (int32_t group = 0; group < 4; group++)
                tile->in[row][plane * tile_plane_bytes(planes) / 4 + 4 * chunk + group] =
                    every_nth_byte(&words[group * planes], (uint32_t)plane, (uint32_t)planes);
        }
    }
}

DEVICE_INLINE void load_channels(const struct launch *launch, uint32_t block, uint32_t thread,
                                 struct tile *tile) {
    const struct tile_place place = place_of(launch, block);
    switch (place.step->stage.in.channels) {
    case 1: load_planes(&place, thread, tile, 1); break;
    case 2: load_planes(&place, thread, tile, 2); break;
    case 3: load_planes(&place, thread, tile, 3); break;
    default: load_planes(&place, thread, tile, 4);
    }
}

DEVICE_INLINE void load_rows(const struct launch *launch, uint32_t block, uint32_t thread,
                             struct tile *tile) {
    const struct tile_place place = place_of(launch, block);
    load_planes(&place, thread, tile, 1);
}

DEVICE_INLINE void sum_digits(const struct tile_place *place, uint32_t thread, struct tile *tile,
                              int32_t channels, int digit_count) {
    const struct step *step = place->step;
    const struct pass *pass = &step->stage.x;
    const int32_t row = (int32_t)(thread % WARP_THREADS), shift = pass->shift;
    const int32_t first_group = tile_start(place->span, channels, channels) / channels / 4;
    const bool is_wide = pass->rule == RULE_FIXED_WIDE;
    for (int32_t column = (int32_t)(thread / WARP_THREADS); column < place->width; column += WARPS) {
        const int32_t x = place->x + column, first = pass->axis.first[x];
        const int32_t groups = DIVIDE_UP(first % 4 + pass->axis.count[x], 4);
        const struct wide *digits = step->digits + (size_t)x * (size_t)step->groups_per_output;
        const uint32_t *in = &tile->in[row][first / 4 - first_group];
        struct digit_sums sums[4] = {{{0}}};
        DEVICE_UNROLLED_TWICE
        for (int32_t group = 0; group < groups; group++) {
            const struct wide weights = load_wide(&digits[group]);
            DEVICE_UNROLLED
            for (int32_t channel = 0; channel < channels; channel++)
                add_four_taps(&sums[channel], in[channel * tile_plane_bytes(channels) / 4 + group], weights,
                              digit_count);
        }
        DEVICE_UNROLLED
        for (int32_t channel = 0; channel < channels; channel++) {
            const uint32_t total = digit_total(sums[channel]);
            if (is_wide)
                tile->out[row][column * channels + channel] = total;
            else
                ((uint8_t *)tile->out[row])[column * channels + channel] = round_fixed(total, shift);
        }
    }
}

DEVICE_INLINE void sum_channels(const struct tile_place *place, uint32_t thread, struct tile *tile,
                                int32_t channels) {
    if (place->step->digit_count == 2)
        sum_digits(place, thread, tile, channels, 2);
    else
        sum_digits(place, thread, tile, channels, 3);
}

DEVICE_INLINE void filter_digits(const struct launch *launch, uint32_t block, uint32_t thread,
                                 struct tile *tile) {
    const struct tile_place place = place_of(launch, block);
    if ((int32_t)(thread % WARP_THREADS) >= place.height)
        return;
    switch (place.step->stage.in.channels) {
    case 1: sum_channels(&place, thread, tile, 1); break;
    case 2: sum_channels(&place, thread, tile, 2); break;
    case 3: sum_channels(&place, thread, tile, 3); break;
    default: sum_channels(&place, thread, tile, 4);
    }
}

DEVICE_INLINE void filter_typed(const struct tile_place *place, uint32_t thread, struct tile *tile,
                                samepix_type type) {
    const struct stage *stage = &place->step->stage;
    const struct pass pass = stage->x;
    const samepix_type out_type = stage->out.type;
    const enum rounding rounding = stage->rounding;
    const int32_t row = (int32_t)(thread % WARP_THREADS), channels = stage->in.channels;
    const int32_t size = (int32_t)type_size(type), low = place->span.low;
    const uint8_t *in = (const uint8_t *)tile->in[row] +
                        (low * channels * size - tile_start(place->span, channels * size, 1));
    for (int32_t sample = (int32_t)(thread / WARP_THREADS); sample < place->width * channels;
         sample += WARPS) {
        const int32_t x = place->x + sample / channels;
        struct taps taps = strided_taps(&pass.axis, x, in + (size_t)(sample % channels * size),
                                        (size_t)channels * (size_t)size);
        taps.first -= low;
        taps.last_input = place->span.high - 1 - low;
        store_sample(out_type, (uint8_t *)tile->out[row] + (size_t)sample * type_size(out_type),
                     filter_f32(&pass, x, &taps, type), rounding);
    }
}

DEVICE_INLINE void filter_reals(const struct launch *launch, uint32_t block, uint32_t thread,
                                struct tile *tile) {
    const struct tile_place place = place_of(launch, block);
    if ((int32_t)(thread % WARP_THREADS) >= place.height)
        return;
    switch (place.step->stage.in.type) {
    case SAMEPIX_U8: filter_typed(&place, thread, tile, SAMEPIX_U8); break;
    case SAMEPIX_U16: filter_typed(&place, thread, tile, SAMEPIX_U16); break;
    default: filter_typed(&place, thread, tile, SAMEPIX_F32);
    }
}

/* Tiles start at a whole word. The last word of a row may reach into its padding. */
DEVICE_INLINE void store_rows(const struct launch *launch, uint32_t block, uint32_t thread,
                              struct tile *tile) {
    const struct tile_place place = place_of(launch, block);
    const size_t size = pixel_bytes(place.step->stage.out), pitch = place.step->out_pitch;
    const int32_t words = DIVIDE_UP(place.width * (int32_t)size, 4);
    uint8_t *out = place.step->out + (size_t)place.y * pitch + (size_t)place.x * size;
    for (int32_t row = (int32_t)(thread / WARP_THREADS); row < place.height; row += WARPS)
        for (int32_t word = (int32_t)(thread % WARP_THREADS); word < words; word += WARP_THREADS)
            ((uint32_t *)(out + (size_t)row * pitch))[word] = tile->out[row][word];
}

TILE_KERNEL(across_digits, struct launch, struct tile, load_channels, filter_digits, store_rows)
TILE_KERNEL(across_reals, struct launch, struct tile, load_rows, filter_reals, store_rows)
