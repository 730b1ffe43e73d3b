/* Seeded properties that hold for every library, mode and type. */
#include "engine/plan/device.h"
#include "support/random_plan.h"

enum { CASES = 1200 };

static int failures;

static void expect(bool holds, uint64_t seed, const char *property) {
    if (!holds && failures++ < 10)
        printf("seed %llu: %s\n", (unsigned long long)seed, property);
}

static samepix_plan *plan_for(const samepix_spec *spec) {
    samepix_plan *plan;
    samepix_error error;
    if (samepix_plan_create(spec, &plan, &error)) {
        puts(error.message);
        exit(1);
    }
    return plan;
}

static uint8_t *resized(const samepix_plan *plan, const uint8_t *input) {
    uint8_t *output = malloc(image_bytes(plan->chain.output));
    if (samepix_resize(plan, input, row_bytes(plan->chain.source), output, row_bytes(plan->chain.output),
                       NULL))
        abort();
    return output;
}

static void check_crop(uint64_t seed, struct random *random, samepix_spec spec, const samepix_plan *plan,
                       const uint8_t *input) {
    const samepix_shape shape = plan->chain.output;
    spec.crop = random_window(random, shape);
    samepix_plan *cropping = plan_for(&spec);
    uint8_t *whole = resized(plan, input), *part = resized(cropping, input);
    const size_t bytes = row_bytes(cropping->chain.output);
    bool same = true;
    for (size_t y = 0; y < (size_t)spec.crop.height; y++)
        same &= !memcmp(part + y * bytes,
                        whole + (y + (size_t)spec.crop.y) * row_bytes(shape) +
                            (size_t)spec.crop.x * pixel_bytes(shape),
                        bytes);
    expect(same, seed, "a fused crop differs from cropping afterwards");
    free(whole);
    free(part);
    samepix_plan_free(cropping);
}

static void check_flat(uint64_t seed, struct random *random, const samepix_spec *spec,
                       const samepix_plan *plan, uint8_t *input) {
    const samepix_shape in = spec->input, out = plan->chain.output;
    const double level = random_from(random, 0, in.type == SAMEPIX_I8 ? INT8_MAX : UINT8_MAX);
    for (size_t at = 0; at < image_bytes(in); at += type_size(in.type))
        store_sample(in.type, input + at, level, ROUND_HALF_EVEN);
    uint8_t *output = resized(plan, input);
    /* Each of two passes may round, and torch's weights of 16 bits need not add up to one. */
    const double allowance = type_is_integer(out.type) ? 2 : 0.02;
    bool flat = true;
    for (size_t at = 0; at < image_bytes(out); at += type_size(out.type))
        flat &= fabs(load_sample(out.type, output + at) - level) <= allowance;
    expect(flat, seed, "a flat image does not stay flat");
    free(output);
}

static void check_threads(uint64_t seed, struct random *random, samepix_spec spec) {
    spec.input =
        (samepix_shape){random_from(random, 900, 1100), random_from(random, 900, 1100), 3, spec.input.type};
    spec.width = random_from(random, 200, 900);
    spec.height = random_from(random, 200, 900);
    spec.scale_x = spec.scale_y = 0;
    samepix_plan *plan = plan_for(&spec);
    uint8_t *input = malloc(image_bytes(spec.input)), *banded = calloc(image_bytes(plan->chain.output), 1);
    random_samples(random, spec.input.type, input, image_bytes(spec.input) / type_size(spec.input.type));
    uint8_t *whole = resized(plan, input);
    samepix_error error;
    struct device *device = cpu_device_open(random_from(random, 2, 7), &error);
    const struct resize_job job = {plan, input, row_bytes(spec.input), banded};
    expect(device->functions->run(device, &job, 1, &error) &&
               !memcmp(whole, banded, image_bytes(plan->chain.output)),
           seed, "threads change the result");
    device_close(device);
    free(input);
    free(banded);
    free(whole);
    samepix_plan_free(plan);
}

int main(void) {
    for (uint64_t seed = 1; seed <= CASES; seed++) {
        struct random random = {seed};
        samepix_spec spec = random_spec(&random);
        if (spec.scale_x != 0)
            spec.width = spec.height = 0;
        /* Premultiplying in 8 bits loses colour where alpha is low, and so does not keep an image flat. */
        spec.premultiply = SAMEPIX_OFF;
        samepix_plan *plan = plan_for(&spec);
        uint8_t *input = malloc(image_bytes(spec.input));
        random_samples(&random, spec.input.type, input, image_bytes(spec.input) / type_size(spec.input.type));
        check_crop(seed, &random, spec, plan, input);
        check_flat(seed, &random, &spec, plan, input);
        if (seed % 100 == 0)
            check_threads(seed, &random, spec);
        free(input);
        samepix_plan_free(plan);
    }
    return failures > 0;
}
