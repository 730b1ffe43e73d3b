/* Seeded random plans that reach every stage and rule, and guarded memory to run them on. */
#ifndef TESTS_RANDOM_PLAN_H
#define TESTS_RANDOM_PLAN_H

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/dialects/release.h"
#include "engine/plan/plan.h"

struct random {
    uint64_t state;
};

/* SplitMix64. */
static inline uint64_t random_bits(struct random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline int32_t random_from(struct random *random, int32_t low, int32_t high) {
    const int32_t choices = high - low + 1;
    assert(choices > 0);
    return low + (int32_t)(random_bits(random) % (uint64_t)choices);
}

static inline bool one_in(struct random *random, int32_t chances) {
    return !random_from(random, 0, chances - 1);
}

static inline void random_axis(struct random *random, int32_t longest, int32_t *inputs, int32_t *outputs) {
    const int32_t kind = random_from(random, 0, 9), factor = random_from(random, 2, 4),
                  small = random_from(random, 1, longest / 4);
    *inputs = kind == 0   ? 1
              : kind == 1 ? small * factor
              : kind == 2 ? small
              : kind == 3 ? random_from(random, longest, 6 * longest)
                          : random_from(random, 1, longest);
    *outputs = kind == 1   ? small
               : kind == 2 ? small * factor
               : kind == 3 ? random_from(random, 1, 20)
               : kind == 4 ? *inputs
                           : random_from(random, 1, longest);
}

static inline samepix_spec random_spec(struct random *random) {
    static const samepix_type types[] = {SAMEPIX_U8,  SAMEPIX_U8,  SAMEPIX_U8,  SAMEPIX_U8,  SAMEPIX_F32,
                                         SAMEPIX_F32, SAMEPIX_U16, SAMEPIX_F64, SAMEPIX_I32, SAMEPIX_F16,
                                         SAMEPIX_I16, SAMEPIX_I8,  SAMEPIX_U32};
    int32_t dialect_count = 1, variant_count = 0;
    while (dialects[dialect_count])
        dialect_count++;
    const struct dialect *dialect =
        dialects[one_in(random, 5) ? 0 : random_from(random, 0, dialect_count - 1)];
    while (dialect->variants[variant_count].mode)
        variant_count++;
    const struct variant *variant = &dialect->variants[random_from(random, 0, variant_count - 1)];
    samepix_spec spec = {.struct_size = sizeof spec,
                         .library = dialect->library,
                         .mode = variant->mode,
                         .antialias = variant->antialias,
                         .align_corners = variant->align_corners,
                         .half_pixel_centers = variant->half_pixel_centers};
    spec.input.type = types[random_from(random, 0, COUNT_OF(types) - 1)];
    spec.input.channels = one_in(random, 10)  ? random_from(random, 5, 80)
                          : one_in(random, 4) ? 3
                                              : random_from(random, 1, 4);
    const int32_t longest = spec.input.channels > 4 ? 12 : 150, wide = one_in(random, 5) ? 0 : 1;
    random_axis(random, wide ? longest : 12, &spec.input.width, &spec.width);
    random_axis(random, wide ? MIN(longest, 24) : longest, &spec.input.height, &spec.height);
    if (one_in(random, 6)) {
        const int32_t factor = random_from(random, 2, 3);
        spec.input.width = spec.width * factor + one_in(random, 3);
        spec.input.height = spec.height * factor + one_in(random, 3);
        spec.scale_x = spec.scale_y = 1.0 / factor;
    }
    const struct release *release = &dialect->releases[random_from(random, 0, release_count(dialect) - 1)];
    /* Old releases of Pillow refuse to filter 16-bit images. */
    const bool refuses = (dialect->own_options & TAKES_BOX) && spec.input.type == SAMEPIX_U16 &&
                         release->number < SAMEPIX_RELEASE(11, 0, 0);
    spec.release = release_has(release, variant) && !refuses && !one_in(random, 4) ? release->number
                                                                                   : SAMEPIX_LATEST_RELEASE;
    if (dialect->own_options & TAKES_TORCH_SETTINGS) {
        spec.torch_threads = one_in(random, 3) ? SAMEPIX_MANY_THREADS : SAMEPIX_ONE_THREAD;
        spec.torch_layout = one_in(random, 3) ? SAMEPIX_CHANNELS_LAST : SAMEPIX_PLANAR;
    }
    if ((dialect->own_options & TAKES_BOX) && spec.input.type != SAMEPIX_U16 && one_in(random, 3))
        spec.reducing_gap = 1;
    if (spec.library == SAMEPIX_ONNX && one_in(random, 2))
        spec.exclude_outside = SAMEPIX_ON;
    if (spec.library == SAMEPIX_OPENCV && one_in(random, 2))
        spec.ipp = SAMEPIX_OFF;
    return spec;
}

static inline samepix_window random_window(struct random *random, samepix_shape shape) {
    const int32_t x = random_from(random, 0, shape.width - 1), y = random_from(random, 0, shape.height - 1);
    return (samepix_window){x, y, random_from(random, 1, shape.width - x),
                            random_from(random, 1, shape.height - y)};
}

static inline bool add_random_table(struct random *random, struct stage *stage, size_t bytes, int32_t low,
                                    int32_t high) {
    uint8_t table[1024];
    samepix_error error;
    for (size_t i = 0; i < bytes; i++)
        table[i] = (uint8_t)random_from(random, low, high);
    return stage_set_table(stage, table, bytes, &error);
}

static inline bool add_random_color(struct random *random, struct chain *chain) {
    const int32_t channels = chain->output.channels, wanted = random_from(random, 1, 4);
    if (chain->output.type == SAMEPIX_U16)
        return chain_add_pixel_op(chain, PIXEL_HIGH_BYTE, channels);
    if (chain->output.type != SAMEPIX_U8 || channels > 4)
        return true;
    if (channels == 1)
        return add_random_table(random, chain_add_pixel_op(chain, PIXEL_PALETTE, wanted), 1024, 0, 255);
    if (channels == 2 || one_in(random, 3))
        return add_random_table(random, chain_add_pixel_op(chain, PIXEL_SWIZZLE, wanted), 4, 0, channels - 1);
    if (channels == 3 && one_in(random, 3))
        return add_random_table(random, chain_add_pixel_op(chain, PIXEL_REPLACE, 3), 6, 0, 1);
    if (channels == 3 || one_in(random, 2))
        return channels == 3 ? chain_add_pixel_op(chain, PIXEL_LUMA, 1)
                             : chain_add_pixel_op(chain, PIXEL_CMYK, 3);
    return add_random_table(random, chain_add_pixel_op(chain, PIXEL_FLATTEN, 3), 4, 0, 255);
}

static inline bool add_random_finish(struct random *random, struct chain *chain, samepix_error *error) {
    if (one_in(random, 4))
        chain_crop(chain, random_window(random, chain->output));
    if (one_in(random, 8) && !add_random_color(random, chain))
        return false;
    samepix_shape shape = chain->output;
    if (one_in(random, 8)) {
        const uint8_t fill[80 * sizeof(double)] = {1, 2, 3, 4, 5, 6};
        const samepix_window place = {random_from(random, 0, 5), random_from(random, 0, 5), shape.width,
                                      shape.height};
        if (!chain_add_pad(chain, shape.width + 5, shape.height + 5, place, fill, error))
            return false;
    }
    if (one_in(random, 6)) {
        shape = (samepix_shape){chain->output.width, chain->output.height, shape.channels, SAMEPIX_F32};
        struct stage *stage = chain_add(chain, STAGE_NORMALISE, shape);
        const bool divides = one_in(random, 2);
        stage->normalise = (struct normalise){
            .low = 3, .high = 200, .divisor = divides ? 255 : 0, .multiplier = divides ? 0 : 1 / 255.0F};
        stage->normalise.clamps = one_in(random, 2);
        stage->normalise.centres = one_in(random, 2);
        stage->normalise.standardises = one_in(random, 2);
        /* Bytes in this range make floats near 1. */
        if (!add_random_table(random, stage, (size_t)shape.channels * 2 * sizeof(float), 0x3e, 0x40))
            return false;
    }
    /* No library resizes 64-bit integers, so only a cast reads them. */
    if (one_in(random, 40))
        chain_add_cast(chain, SAMEPIX_I64);
    if (one_in(random, 6) || chain->output.type == SAMEPIX_I64)
        chain_add_cast(chain, (samepix_type)random_from(random, SAMEPIX_U8, SAMEPIX_F64));
    if (chain->length && chain_last(chain)->in.type == SAMEPIX_F32 && one_in(random, 2))
        chain_wrap_cast(chain);
    chain->planar = one_in(random, 6);
    return true;
}

/* The same seed gives the same chain at every level. Exits on failure. */
static inline samepix_plan *random_plan_at(uint64_t seed, const struct cpu_level *level) {
    struct random random = {seed};
    samepix_spec spec = random_spec(&random);
    samepix_error error = {0};
    samepix_plan *plan = plan_start(spec.input, &error);
    if (plan && dialect_resolve(&spec, &error) && dialect_build(&spec, &plan->chain, &error) &&
        add_random_finish(&random, &plan->chain, &error) && plan_finish_at(plan, level, &error))
        return plan;
    fprintf(stderr, "seed %llu: %s\n", (unsigned long long)seed, error.message);
    exit(1);
}

static inline samepix_plan *random_plan(uint64_t seed, samepix_isa isa) {
    samepix_error error;
    const struct cpu_level *level = level_for(isa, &error);
    assert(level);
    return random_plan_at(seed, level);
}

/* Noise, the two extremes that overflow soonest, or noise with special values among it. */
static inline void random_samples(struct random *random, samepix_type type, uint8_t *samples, size_t count) {
    static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, -0.0, 1e-42, 3e38};
    const int32_t kind = random_from(random, 0, 3);
    const double high = type_is_integer(type) ? MIN((double)type_highest(type), 2e9) : 255,
                 low = type_is_unsigned(type) ? 0 : -high;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = random_bits(random);
        double value =
            kind == 0 ? (bits & 1 ? high : low) : low + (high - low) * ((double)(bits >> 11) * 0x1p-53);
        if (kind == 1 && bits % 64 == 0)
            value = specials[bits / 64 % COUNT_OF(specials)];
        store_sample(type, samples + i * type_size(type), value, ROUND_HALF_EVEN);
    }
}

/* Memory with an unmapped page on each side. It touches the one after it or, with `at_start`, the one before.
 */
struct guarded {
    uint8_t *bytes, *mapping;
    size_t mapped;
};

static inline struct guarded guarded_allocate(size_t size, bool at_start) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = ROUND_UP(size, page);
    uint8_t *mapping = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + page, inner, PROT_READ | PROT_WRITE))
        abort();
    return (struct guarded){mapping + page + (at_start ? 0 : inner - size), mapping, inner + 2 * page};
}

static inline void guarded_free(struct guarded memory) {
    munmap(memory.mapping, memory.mapped);
}

#endif
