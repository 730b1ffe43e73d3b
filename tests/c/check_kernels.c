/* Holds every kernel of one CPU level against scalar, on seeded random plans between guard pages.
 * Usage: check_kernels LEVEL [CASES [FIRST_SEED]]. Prints how often each kernel ran; exits 77 if the CPU
 * lacks the level. */
#include "base/names.h"
#include "support/random_plan.h"

enum { GAP_BYTE = 0xa5, SKIPPED = 77, MAX_KERNELS = 32 };

static struct {
    const char *name;
    int runs;
} tally[MAX_KERNELS];

static void count_kernels(const samepix_plan *plan) {
    for (int stage = 0; stage < plan->chain.length; stage++) {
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

static bool check_case(uint64_t seed, samepix_isa isa) {
    samepix_plan *scalar = random_plan(seed, SAMEPIX_SCALAR), *fast = random_plan(seed, isa);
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
        for (int stage = 0; stage < fast->chain.length; stage++)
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

int main(int argc, char **argv) {
    int level;
    if (argc < 2 || !name_find(isa_names, argv[1], &level))
        return 2;
    if (!isa_available((samepix_isa)level))
        return SKIPPED;
    const uint64_t cases = argc > 2 ? strtoull(argv[2], NULL, 10) : 2000,
                   first = argc > 3 ? strtoull(argv[3], NULL, 10) : 1;
    int failures = 0;
    for (uint64_t seed = first; seed < first + cases && failures < 10; seed++)
        failures += !check_case(seed, (samepix_isa)level);
    for (int entry = 0; tally[entry].name; entry++)
        printf("%s: %d runs\n", tally[entry].name, tally[entry].runs);
    return failures > 0;
}
