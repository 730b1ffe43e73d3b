#include "steps/random.h"

#include "base/random.h"
#include "steps/arguments.h"

enum stream { STREAM_REGION = 1, STREAM_FLIP, STREAM_STEPS };
enum { REGION_ATTEMPTS = 10 };

static uint64_t start_stream(const struct draws *draws, uint64_t seed, enum stream stream) {
    uint64_t state = draws->has_seed ? draws->seed : seed;
    state = splitmix64(&state) ^ draws->sample;
    state = splitmix64(&state) ^ stream;
    return splitmix64(&state);
}

static double uniform(uint64_t *state, double low, double high) {
    return low + (high - low) * ((double)(splitmix64(state) >> 11) * 0x1p-53);
}

/* Uniform in the logarithm. Square roots are exact in every C library, where exp() and log() are not. */
static double log_uniform(uint64_t *state, double low, double high) {
    double step = high / low;
    uint64_t bits = splitmix64(state);
    for (int digit = 0; digit < 24; digit++, bits >>= 1) {
        step = sqrt(step);
        low *= bits & 1 ? step : 1;
    }
    return low;
}

samepix_window middle_window(struct extent image, double least_ratio, double most_ratio) {
    struct extent size = image;
    if ((double)image.width / image.height < least_ratio)
        size.height = (int32_t)fmax(rint(image.width / least_ratio), 1);
    else if ((double)image.width / image.height > most_ratio)
        size.width = (int32_t)fmax(rint(image.height * most_ratio), 1);
    return (samepix_window){(image.width - size.width) / 2, (image.height - size.height) / 2, size.width,
                            size.height};
}

/* RandomResizedCrop.get_params(). */
static samepix_window random_window(const struct random_region *random, uint64_t state, struct extent image) {
    for (int attempt = 0; attempt < REGION_ATTEMPTS; attempt++) {
        const double area =
            (double)image.width * image.height * uniform(&state, random->least_share, random->most_share);
        const double ratio = log_uniform(&state, random->least_ratio, random->most_ratio);
        const double width = rint(sqrt(area * ratio)), height = rint(sqrt(area / ratio));
        if (width < 1 || width > image.width || height < 1 || height > image.height)
            continue;
        const int32_t y = (int32_t)uniform(&state, 0, image.height - height + 1);
        const int32_t x = (int32_t)uniform(&state, 0, image.width - width + 1);
        return (samepix_window){x, y, (int32_t)width, (int32_t)height};
    }
    return middle_window(image, random->least_ratio, random->most_ratio);
}

samepix_window draw_region(const struct region_step *step, const struct draws *draws, uint64_t seed,
                           struct extent image) {
    return draws->region.width ? draws->region
           : step->random.most_share > 0
               ? random_window(&step->random, start_stream(draws, seed, STREAM_REGION), image)
               : step->window;
}

samepix_flip draw_flip(const struct flip_step *step, const struct draws *draws, uint64_t seed) {
    uint64_t state = start_stream(draws, seed, STREAM_FLIP);
    const samepix_flip flip = draws->flip                            ? draws->flip
                              : uniform(&state, 0, 1) < step->chance ? SAMEPIX_FLIP_HORIZONTAL
                                                                     : step->flip;
    return flip == SAMEPIX_FLIP_NONE ? SAMEPIX_FLIP_DEFAULT : flip;
}

void twister_seed(struct twister *twister, uint32_t seed) {
    for (uint32_t index = 0; index < TWISTER_WORDS; index++, seed = 1812433253 * (seed ^ seed >> 30) + index)
        twister->words[index] = seed;
    twister->position = TWISTER_WORDS;
    twister->taken = 0;
    twister->has_spare = false;
}

void twister_seed_by_array(struct twister *twister, const uint32_t *key, size_t count) {
    uint32_t *words = twister->words, at = 1;
    const size_t mixed = MAX(count, TWISTER_WORDS);
    twister_seed(twister, 19650218);
    for (size_t round = 0; round < mixed + TWISTER_WORDS - 1; round++) {
        const uint32_t before = words[at - 1] ^ words[at - 1] >> 30;
        words[at] = round < mixed
                        ? (words[at] ^ before * 1664525) + key[round % count] + (uint32_t)(round % count)
                        : (words[at] ^ before * 1566083941) - at;
        if (++at == TWISTER_WORDS) {
            words[0] = words[at - 1];
            at = 1;
        }
    }
    words[0] = 0x80000000;
}

ALWAYS_INLINE uint32_t twisted(uint32_t word, uint32_t next, uint32_t far) {
    return far ^ ((word & 0x80000000) | (next & 0x7fffffff)) >> 1 ^ (-(next & 1) & 0x9908b0df);
}

static void refill(struct twister *twister) {
    enum { FAR = 397, NEAR = TWISTER_WORDS - FAR };
    uint32_t *words = twister->words;
    for (int at = 0; at < NEAR; at++)
        words[at] = twisted(words[at], words[at + 1], words[at + FAR]);
    for (int at = NEAR; at < TWISTER_WORDS - 1; at++)
        words[at] = twisted(words[at], words[at + 1], words[at - NEAR]);
    words[TWISTER_WORDS - 1] = twisted(words[TWISTER_WORDS - 1], words[0], words[FAR - 1]);
    twister->position = 0;
}

void twister_take(struct twister *twister, uint32_t *words, size_t count) {
    twister->taken += count;
    for (size_t done = 0, run; done < count; done += run, twister->position += (int)run) {
        if (twister->position == TWISTER_WORDS)
            refill(twister);
        const uint32_t *next = twister->words + twister->position;
        run = MIN(count - done, (size_t)(TWISTER_WORDS - twister->position));
        for (size_t at = 0; words && at < run; at++) {
            uint32_t word = next[at] ^ next[at] >> 11;
            word ^= word << 7 & 0x9d2c5680;
            word ^= word << 15 & 0xefc60000;
            words[done + at] = word ^ word >> 18;
        }
    }
}

void generators_start(struct generators *generators, const struct draws *draws, uint64_t seed) {
    memset(generators, 0, offsetof(struct generators, of));
    generators->seed = draws->sample     ? start_stream(draws, seed, STREAM_STEPS)
                       : draws->has_seed ? draws->seed
                                         : seed;
}

struct twister *generator_of(struct generators *generators, enum generator which) {
    /* Of a long seed NumPy takes other bits than torch, or it would repeat its draws. */
    const uint32_t key[] = {(uint32_t)generators->seed, (uint32_t)(generators->seed >> 32)};
    struct twister *twister = &generators->of[which];
    if (generators->ready >> which & 1)
        return twister;
    generators->ready |= 1U << which;
    if (generators->load && generators->load(generators, which))
        return twister;
    generators->has_failed |= generators->load != NULL;
    if (which == PYTHON_GENERATOR)
        twister_seed_by_array(twister, key, key[1] ? 2 : 1);
    else
        twister_seed(twister, which == NUMPY_GENERATOR ? key[0] ^ key[1] : key[0]);
    return twister;
}

bool generators_ask(struct generators *generators, enum question question, const double *given,
                    double *answer) {
    const bool is_answered = generators->ask && generators->ask(generators, question, given, answer);
    generators->has_failed |= generators->ask && !is_answered;
    return is_answered;
}

static uint32_t next_word(struct generators *generators, enum generator which) {
    uint32_t word = 0;
    twister_take(generator_of(generators, which), &word, 1);
    return word;
}

float torch_rand(struct generators *generators) {
    return (float)(next_word(generators, TORCH_GENERATOR) & 0xffffff) * 0x1p-24F;
}

float torch_uniform(struct generators *generators, const double range[2]) {
    const float low = (float)range[0], high = (float)range[1],
                value = fmaf(torch_rand(generators), high - low, low);
    return value == high ? low : value;
}

int32_t torch_randint(struct generators *generators, int32_t count) {
    return (int32_t)(next_word(generators, TORCH_GENERATOR) % (uint32_t)count);
}

void torch_randperm(struct generators *generators, int *order, int count) {
    for (int index = 0; index < count; index++)
        order[index] = index;
    for (int index = 0; index < count - 1; index++) {
        const int other = index + torch_randint(generators, count - index), held = order[other];
        order[other] = order[index];
        order[index] = held;
    }
}

static double torch_double(struct generators *generators) {
    const uint64_t high = next_word(generators, TORCH_GENERATOR) & 0x1fffff;
    return (double)(high << 32 | next_word(generators, TORCH_GENERATOR)) * 0x1p-53;
}

int torch_multinomial(struct generators *generators, const double *weights, int count) {
    int best = 0;
    float most = -1;
    for (int index = 0; index < count; index++) {
        const float score = (float)weights[index] / (float)-log1p(-torch_double(generators));
        best = score > most ? index : best;
        most = fmaxf(most, score);
    }
    return best;
}

float torch_normal(struct generators *generators) {
    struct twister *twister = generator_of(generators, TORCH_GENERATOR);
    if (!(twister->has_spare = !twister->has_spare))
        return (float)twister->spare;
    const double angle = 2 * M_PI * torch_double(generators),
                 radius = sqrt(-2 * log1p(-torch_double(generators)));
    twister->spare = radius * sin(angle);
    return (float)(radius * cos(angle));
}

static double fraction_of(struct generators *generators, enum generator which) {
    const double high = next_word(generators, which) >> 5;
    return (high * 0x1p26 + (next_word(generators, which) >> 6)) * 0x1p-53;
}

double python_random(struct generators *generators) {
    return fraction_of(generators, PYTHON_GENERATOR);
}

double python_uniform(struct generators *generators, double low, double high) {
    return low + (high - low) * python_random(generators);
}

int32_t python_below(struct generators *generators, int32_t count) {
    for (;;) {
        const uint32_t value = next_word(generators, PYTHON_GENERATOR) >> __builtin_clz((unsigned)count);
        if (value < (uint32_t)count)
            return (int32_t)value;
    }
}

double python_gauss(struct generators *generators, double mean, double deviation) {
    struct twister *twister = generator_of(generators, PYTHON_GENERATOR);
    if (!(twister->has_spare = !twister->has_spare))
        return mean + twister->spare * deviation;
    const double angle = python_random(generators) * (2 * M_PI),
                 radius = sqrt(-2 * log(1 - python_random(generators)));
    twister->spare = sin(angle) * radius;
    return mean + cos(angle) * radius * deviation;
}

double numpy_random(struct generators *generators) {
    return fraction_of(generators, NUMPY_GENERATOR);
}

int32_t numpy_below(struct generators *generators, int32_t count) {
    while (count > 1) {
        const uint32_t value =
            next_word(generators, NUMPY_GENERATOR) & UINT32_MAX >> __builtin_clz((unsigned)count - 1);
        if (value < (uint32_t)count)
            return (int32_t)value;
    }
    return 0;
}

bool box_bounds_check(struct box_bounds *bounds, samepix_error *error) {
    return settle_range(&bounds->scale, "scale", 0, 0, 1e3, error) &&
           settle_range(&bounds->ratio, "ratio", 0, 1e-3, 1e3, error) &&
           settle_range(&bounds->log_ratio, "log-ratio", 0, -7, 7, error);
}

static void sides_of(double area, double aspect, double sides[2]) {
    sides[0] = rint(sqrt(area * aspect));
    sides[1] = rint(sqrt(area / aspect));
}

void draw_sides(struct generators *generators, enum style style, const struct box_bounds *bounds,
                struct extent image, int count, double sides[2]) {
    const double whole = (double)image.width * image.height, *scale = bounds->scale.at;
    const double own_logs[] = {log(bounds->ratio.at[0]), log(bounds->ratio.at[1])},
                 *logs = bounds->log_ratio.count ? bounds->log_ratio.at : own_logs;
    if (style == STYLE_TIMM) {
        const double area = python_uniform(generators, scale[0], scale[1]) * whole / count;
        sides_of(area, exp(python_uniform(generators, logs[0], logs[1])), sides);
        return;
    }
    const double area = whole * torch_uniform(generators, scale), power = torch_uniform(generators, logs);
    double aspect = (float)exp(power), above[2];
    /* torch's exp() may be one step off, which seldom changes a side. */
    sides_of(area, nextafterf((float)aspect, 0), sides);
    sides_of(area, nextafterf((float)aspect, INFINITY), above);
    if (sides[0] != above[0] || sides[1] != above[1])
        generators_ask(generators, ASK_EXP, &power, &aspect);
    sides_of(area, aspect, sides);
}

samepix_window draw_place(struct generators *generators, enum style style, struct extent box,
                          struct extent image) {
    int32_t (*below)(struct generators *, int32_t) = style == STYLE_TIMM ? python_below : torch_randint;
    const int32_t top = below(generators, image.height - box.height + 1);
    return (samepix_window){below(generators, image.width - box.width + 1), top, box.width, box.height};
}
