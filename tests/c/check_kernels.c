/* Holds every kernel of one CPU level against scalar, on seeded random plans between guard pages, or times
 * them.
 *   check_kernels LEVEL [CASES [FIRST_SEED]]   prints how often each kernel ran
 *   check_kernels LEVEL --time [RESIZE...]     named as kernel_timing.h shows; by default, a few of each kind
 *   check_kernels LEVEL --once RESIZE...       one untimed call of each, for counting instructions
 * LEVEL is a row of cpu_levels. Exits with 77 if the CPU lacks it. */
#include "support/kernel_timing.h"

enum { GAP_BYTE = 0xa5, SKIPPED = 77, MAX_KERNELS = 64 };

static struct {
    const char *name;
    int runs;
} tally[MAX_KERNELS];

static void count_kernels(const samepix_plan *plan) {
    for (int stage = 0; stage < plan->kernel_count; stage++) {
        int entry = 0;
        while (tally[entry].name && strcmp(tally[entry].name, plan->kernels[stage].name) != 0)
            entry++;
        tally[entry].name = plan->kernels[stage].name;
        tally[entry].runs++;
    }
}

/* In bands, as threads would, with scratch full of rubbish. */
static void run_in_bands(const samepix_plan *plan, const struct row_source *source, uint8_t *output,
                         size_t stride, int32_t band) {
    const struct guarded scratch = guarded_allocate(plan->scratch_bytes, band % 2);
    const int32_t height = plan->chain.output.height;
    samepix_error error;
    memset(scratch.bytes, 0xff, plan->scratch_bytes);
    for (int32_t end = height; end > 0; end -= band)
        if (!plan_run(plan, source, output, stride, MAX(end - band, 0), end, scratch.bytes, &error))
            abort();
    guarded_free(scratch);
}

static bool check_case(uint64_t seed, const struct cpu_level *level) {
    samepix_plan *scalar = random_plan(seed, SAMEPIX_SCALAR), *fast = random_plan_at(seed, level);
    const samepix_shape in = fast->chain.source, out = fast->chain.output;
    struct random random = {~seed};
    const size_t gap = (size_t)(one_in(&random, 2) ? 0 : random_from(&random, 1, 70));
    const size_t in_stride = row_bytes(in) + gap, out_stride = plan_output_stride(fast) + gap;
    const size_t out_size = image_bytes(out) / plan_output_stride(fast) * out_stride - gap;
    const struct guarded input = guarded_allocate((size_t)in.height * in_stride - gap, one_in(&random, 4));
    const struct guarded expected = guarded_allocate(out_size, false),
                         actual = guarded_allocate(out_size, one_in(&random, 4));
    for (size_t y = 0; y < (size_t)in.height; y++)
        random_samples(&random, in.type, input.bytes + y * in_stride, row_samples(in));
    memset(expected.bytes, GAP_BYTE, out_size);
    memset(actual.bytes, GAP_BYTE, out_size);

    const struct row_source source = {.pixels = input.bytes, .stride = in_stride};
    run_in_bands(scalar, &source, expected.bytes, out_stride, out.height);
    run_in_bands(fast, &source, actual.bytes, out_stride,
                 one_in(&random, 2) ? out.height : random_from(&random, 1, out.height));
    count_kernels(fast);
    const bool same = !memcmp(expected.bytes, actual.bytes, out_size);
    if (!same) {
        printf("seed %llu differs: %dx%dx%d %s to %dx%d", (unsigned long long)seed, in.width, in.height,
               in.channels, name_of(type_names, (int)in.type), out.width, out.height);
        for (int stage = 0; stage < fast->kernel_count; stage++)
            printf(", %s", fast->kernels[stage].name);
        putchar('\n');
    }
    guarded_free(input);
    guarded_free(expected);
    guarded_free(actual);
    samepix_plan_free(scalar);
    samepix_plan_free(fast);
    return same;
}

static bool time_usual_cases(const struct cpu_level *level) {
    static const char *const methods[] = {
        "pillow bilinear u8",  "pillow bicubic u8",    "pillow lanczos3 u8", "pillow nearest u8",
        "torch bicubic+aa u8", "torch bicubic+aa f32", "torch bilinear f32", "opencv bilinear u8",
        "opencv bicubic u8",   "opencv bilinear f32",  "opencv bicubic f32", "opencv nearest f32",
    };
    static const char *const sizes[] = {"500x375x3 341x256", "1920x1080x3 224x224", "4032x3024x3 1024x768",
                                        "512x512x3 1024x1024"};
    for (size_t index = 0; index < COUNT_OF(methods) * COUNT_OF(sizes); index++) {
        char words[80];
        snprintf(words, sizeof words, "%s %s", methods[index / COUNT_OF(sizes)],
                 sizes[index % COUNT_OF(sizes)]);
        if (!time_case(words, level, false))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    const struct cpu_level *level = cpu_levels;
    while (argc > 1 && level->name && strcmp(level->name, argv[1]) != 0)
        level++;
    if (argc < 2 || !level->name)
        return 2;
    if (!level_available(level))
        return SKIPPED;
    const bool once = argc > 2 && !strcmp(argv[2], "--once");
    if (once || (argc > 2 && !strcmp(argv[2], "--time"))) {
        bool timed = argc > 3 || once || time_usual_cases(level);
        for (int index = 3; index < argc && timed; index++)
            timed = time_case(argv[index], level, once);
        return timed ? 0 : 2;
    }
    const uint64_t cases = argc > 2 ? strtoull(argv[2], NULL, 10) : 2000,
                   first = argc > 3 ? strtoull(argv[3], NULL, 10) : 1;
    int failures = 0;
    for (uint64_t seed = first; seed < first + cases && failures < 10; seed++)
        failures += !check_case(seed, level);
    for (int entry = 0; tally[entry].name; entry++)
        printf("%s: %d runs\n", tally[entry].name, tally[entry].runs);
    return failures > 0;
}
