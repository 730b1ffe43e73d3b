/* Holds this processor's JPEG kernels against scalar, between guard pages. It needs no libjpeg, so that it
 * can run on an emulated Arm. Exits with 77 if there are no such kernels. check_jpeg_kernels CASES */
#include "codecs/jpeg/encoder.h"
#include "support/random_plan.h"

enum { SKIPPED = 77, MAX_BUFFERS = 16 };

/* Each check runs once for each level, with the same draws, and leaves its results in guarded buffers. */
struct bench {
    struct random random;
    const struct jpeg_kernels *kernels;
    int count;
    struct guarded buffers[MAX_BUFFERS];
    size_t sizes[MAX_BUFFERS];
};

static void *take(struct bench *bench, size_t size) {
    bench->sizes[bench->count] = size;
    bench->buffers[bench->count] = guarded_allocate(size, one_in(&bench->random, 2));
    return bench->buffers[bench->count++].bytes;
}

/* Often at the ends of the range. */
static int32_t draw_value(struct bench *bench, int32_t low, int32_t high, bool is_stark) {
    return is_stark ? (one_in(&bench->random, 2) ? low : high) : random_from(&bench->random, low, high);
}

static uint8_t *draw_bytes(struct bench *bench, size_t size) {
    uint8_t *bytes = take(bench, size);
    const bool is_stark = one_in(&bench->random, 4);
    for (size_t index = 0; index < size; index++)
        bytes[index] = (uint8_t)draw_value(bench, 0, 255, is_stark);
    return bytes;
}

static int16_t *draw_samples(struct bench *bench, size_t count) {
    int16_t *samples = take(bench, count * sizeof *samples);
    const bool is_stark = one_in(&bench->random, 4);
    for (size_t index = 0; index < count; index++)
        samples[index] = (int16_t)draw_value(bench, -128, 127, is_stark);
    return samples;
}

static uint16_t *draw_quantizers(struct bench *bench) {
    uint16_t *quantizers = take(bench, BLOCK_SIZE * sizeof *quantizers);
    const int32_t most = (1 << random_from(&bench->random, 1, 8)) - 1;
    for (int place = 0; place < BLOCK_SIZE; place++)
        quantizers[place] = (uint16_t)random_from(&bench->random, 1, most);
    return quantizers;
}

static void check_inverse_dct(struct bench *bench) {
    const size_t count = (size_t)random_from(&bench->random, 1, 3), size = BLOCK_SIDE * BLOCK_SIDE * count;
    struct block_pairs pairs = {.block_step = BLOCK_SIZE,
                                .sample_step = BLOCK_SIDE,
                                .stride = BLOCK_SIDE * count,
                                .count = (int32_t)count};
    const int32_t most = (1 << random_from(&bench->random, 0, one_in(&bench->random, 8) ? 15 : 7)) - 1;
    for (int side = 0; side < 2; side++) {
        int16_t *blocks = take(bench, size * sizeof *blocks);
        const int32_t side_used = one_in(&bench->random, 2) ? 4 : BLOCK_SIDE;
        for (int32_t left = random_from(&bench->random, 0, 40); left; left--) {
            const int32_t x = random_from(&bench->random, 0, side_used - 1),
                          y = random_from(&bench->random, 0, side_used - 1),
                          block = random_from(&bench->random, 0, pairs.count - 1);
            blocks[block * BLOCK_SIZE + zigzag_places[y][x]] =
                (int16_t)random_from(&bench->random, -most - 1, most);
        }
        pairs.blocks[side] = blocks;
        pairs.quantizers[side] = draw_quantizers(bench);
        pairs.samples[side] = take(bench, size);
    }
    bool *is_in_range = take(bench, sizeof *is_in_range);
    if (!(*is_in_range = bench->kernels->decoding->inverse_dct(&pairs))) {
        memset(pairs.samples[0], 0, size);
        memset(pairs.samples[1], 0, size);
    }
}

static void check_to_rgb(struct bench *bench) {
    const size_t pixels = COLOR_PIXELS * (size_t)random_from(&bench->random, 1, 8);
    const bool is_halved = one_in(&bench->random, 2), is_420 = one_in(&bench->random, 2);
    struct ycbcr_row row = {draw_bytes(bench, pixels), .roundings = {is_420 ? 8 : 4, is_420 ? 7 : 8}};
    for (int chroma = 0; chroma < 2; chroma++) {
        row.near[chroma] =
            draw_bytes(bench, is_halved ? 1 + pixels / 2 + CHROMA_OVERREAD : pixels) + is_halved;
        row.far[chroma] = draw_bytes(bench, 1 + pixels / 2 + CHROMA_OVERREAD) + 1;
    }
    const struct decoding_kernels *kernels = bench->kernels->decoding;
    (is_halved ? kernels->convert_halved : kernels->convert_full)(&row, pixels, take(bench, 3 * pixels));
}

static void check_from_rgb(struct bench *bench) {
    const size_t pixels = PAIR_PIXELS * (size_t)random_from(&bench->random, 1, 8);
    const uint8_t *rgb = draw_bytes(bench, 3 * pixels);
    int16_t *rows[COMPONENTS];
    for (int component = 0; component < COMPONENTS; component++)
        rows[component] = take(bench, pixels * sizeof(int16_t));
    bench->kernels->encoding->convert(rgb, pixels, rows[0], rows[1], rows[2]);
}

static void check_halving(struct bench *bench) {
    const size_t count = PAIR_PIXELS * (size_t)random_from(&bench->random, 1, 4);
    const int16_t *upper = draw_samples(bench, 2 * count), *lower = draw_samples(bench, 2 * count),
                  roundings[2] = {one_in(&bench->random, 2), 2};
    bench->kernels->encoding->halve(upper, lower, roundings, count, take(bench, count * sizeof(int16_t)));
}

static void check_forward_dct(struct bench *bench) {
    const size_t pairs = (size_t)random_from(&bench->random, 1, 3);
    int16_t *samples = draw_samples(bench, (BLOCK_SIDE - 1) * TILE_PIXELS + pairs * PAIR_PIXELS);
    /* The block in which one frequency is as strong as it can be. */
    const int32_t across = random_from(&bench->random, 0, 7), down = random_from(&bench->random, 0, 7);
    for (int at = 0; at < BLOCK_SIZE; at++) {
        const int x = at % 8, y = at / 8;
        const bool is_negative = (dct_weights[across][MIN(x, 7 - x)] < 0) ^ (x > 3 && across % 2) ^
                                 (dct_weights[down][MIN(y, 7 - y)] < 0) ^ (y > 3 && down % 2);
        samples[y * TILE_PIXELS + x] = is_negative == pairs % 2 ? -128 : 127;
    }
    struct divisors divisors;
    divisors_build(&divisors, draw_quantizers(bench));
    bench->kernels->encoding->forward_dct(samples, pairs, &divisors,
                                          take(bench, 2 * pairs * sizeof(struct coded_block)));
}

static bool agree(void (*check)(struct bench *), uint64_t seed) {
    struct bench scalar = {{seed}, jpeg_kernels_for(SAMEPIX_SCALAR)},
                 fast = {{seed}, jpeg_kernels_for(SAMEPIX_BEST_ISA)};
    bool are_same = true;
    check(&scalar);
    check(&fast);
    for (int index = 0; index < scalar.count; index++) {
        are_same &= !memcmp(scalar.buffers[index].bytes, fast.buffers[index].bytes, scalar.sizes[index]);
        guarded_free(scalar.buffers[index]);
        guarded_free(fast.buffers[index]);
    }
    return are_same;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*check)(struct bench *);
    } checks[] = {{"inverse DCT", check_inverse_dct},
                  {"conversion to RGB", check_to_rgb},
                  {"conversion from RGB", check_from_rgb},
                  {"halving", check_halving},
                  {"forward DCT", check_forward_dct}};
    const uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : 1000;
    if (!jpeg_kernels_for(SAMEPIX_BEST_ISA))
        return SKIPPED;
    for (uint64_t seed = 1; seed <= cases; seed++) {
        for (size_t index = 0; index < COUNT_OF(checks); index++) {
            if (!agree(checks[index].check, seed)) {
                printf("seed %llu: the %s differs\n", (unsigned long long)seed, checks[index].name);
                return 1;
            }
        }
    }
    return 0;
}
