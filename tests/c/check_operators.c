/* check_operators [CASES]: every CPU level and thread count against the scalar level. Then, through the
 * public header, each gradient against its own forward pass, and wrong calls. Needs only the library's
 * objects. */
#include "support/operator_cases.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static struct random chance = {1};

static void check(bool holds, const char *text, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s\n", line, text);
    exit(1);
}

static void *noise(samepix_type type, size_t count) {
    uint8_t *samples = malloc(count * type_size(type));
    CHECK(samples);
    for (size_t index = 0; index < count; index++)
        store_sample(type, samples + index * type_size(type), random_from(&chance, 1, 1000) / 1000.0,
                     ROUND_HALF_EVEN);
    return samples;
}

static double dot(samepix_type type, const uint8_t *a, const uint8_t *b, size_t count) {
    double sum = 0;
    for (size_t at = 0; at < count * type_size(type); at += type_size(type))
        sum += load_sample(type, a + at) * load_sample(type, b + at);
    return sum;
}

/* The adjoint identity and, with `differences`, the effect of moving each input sample. */
static void check_resize_gradient(const samepix_spec *spec, bool differences) {
    samepix_plan *resize, *gradient;
    CHECK(!samepix_plan_create(spec, &resize, NULL) && !samepix_plan_gradient(resize, &gradient, NULL));
    const samepix_shape in = spec->input, out = samepix_plan_output(resize);
    const size_t size = type_size(in.type), inputs = image_bytes(in) / size,
                 outputs = image_bytes(out) / size;
    uint8_t *x = noise(in.type, inputs), *dx = noise(in.type, inputs), *y = noise(in.type, outputs),
            *dy = noise(in.type, outputs);
    CHECK(!samepix_resize(resize, x, row_bytes(in), y, row_bytes(out), NULL));
    CHECK(!samepix_resize(gradient, dy, row_bytes(out), dx, row_bytes(in), NULL));
    const double loss = dot(in.type, y, dy, outputs);
    CHECK(fabs(loss - dot(in.type, x, dx, inputs)) <=
          (in.type == SAMEPIX_F64 ? 1e-12 : 1e-5) * (double)outputs);
    for (size_t at = 0; differences && at < inputs * size; at += size) {
        const double before = load_sample(in.type, x + at);
        store_sample(in.type, x + at, before + 0.125, ROUND_HALF_EVEN);
        CHECK(!samepix_resize(resize, x, row_bytes(in), y, row_bytes(out), NULL));
        CHECK(fabs((dot(in.type, y, dy, outputs) - loss) / 0.125 - load_sample(in.type, dx + at)) < 1e-3);
        store_sample(in.type, x + at, before, ROUND_HALF_EVEN);
    }
    free(x), free(dx), free(y), free(dy);
    samepix_plan_free(resize);
    samepix_plan_free(gradient);
}

static void check_resize_gradients(int cases) {
    /* The shapes of TensorFlow's own tests: width, height and channels, then the new width and height. */
    static const int32_t shapes[][5] = {{6, 4, 3, 16, 8}, {6, 4, 1, 3, 2}, {2, 2, 1, 6, 4}, {2, 2, 1, 3, 3}};
    for (int round = 0; round < cases; round++) {
        samepix_spec spec = random_spec(&chance);
        const bool has_f64 = dialect_of(spec.library)->types & TYPE_BIT(SAMEPIX_F64);
        spec.input.type = has_f64 && one_in(&chance, 2) ? SAMEPIX_F64 : SAMEPIX_F32;
        if (spec.scale_x != 0)
            spec.width = spec.height = 0;
        else if (one_in(&chance, 3))
            spec.crop = random_window(&chance, (samepix_shape){spec.width, spec.height});
        check_resize_gradient(&spec, false);
        const int32_t *shape = shapes[round % 4];
        spec.input = (samepix_shape){shape[0], shape[1], shape[2], spec.input.type};
        spec.width = shape[3];
        spec.height = shape[4];
        spec.scale_x = spec.scale_y = 0;
        spec.crop = (samepix_window){0};
        check_resize_gradient(&spec, true);
    }
}

static void check_roi_gradient(int32_t orientations, samepix_switch clockwise) {
    enum { INPUTS = 2 * 12 * 7 * 9, OUTPUTS = 3 * 12 * 2 * 3 };
    double rows[3][6] = {{1, 4, 3, 5, 4, 2.2}, {0, 1, 6, 7, 3, -0.9}, {1, 8, 2, 2.5, 6, 7.7}};
    samepix_roi_spec spec;
    SAMEPIX_OPS_SPEC_INIT(&spec);
    spec.width = 3;
    spec.height = 2;
    spec.orientations = orientations;
    spec.clockwise = clockwise;
    const samepix_tensor boxes = {SAMEPIX_F64, 2, {3, 6}, rows};
    samepix_tensor x = {SAMEPIX_F64, 4, {2, 12, 7, 9}}, dx = x, y;
    CHECK(!samepix_roi_align_output(&spec, &x, &boxes, &y, NULL));
    CHECK(y.type == SAMEPIX_F64 && y.rank == 4 && y.dims[0] * y.dims[1] * y.dims[2] * y.dims[3] == OUTPUTS);
    samepix_tensor dy = y;
    x.data = noise(x.type, INPUTS), dx.data = noise(x.type, INPUTS);
    y.data = noise(x.type, OUTPUTS), dy.data = noise(x.type, OUTPUTS);
    CHECK(!samepix_roi_align(&spec, &x, &boxes, &y, NULL) &&
          !samepix_roi_align_gradient(&spec, &dy, &boxes, &dx, NULL));
    CHECK(fabs(dot(x.type, y.data, dy.data, OUTPUTS) - dot(x.type, x.data, dx.data, INPUTS)) < 1e-11);
    samepix_error error;
    rows[1][3] = INFINITY;
    CHECK(samepix_roi_align(&spec, &x, &boxes, &y, &error) == SAMEPIX_BAD_INPUT &&
          strstr(error.message, "box 1"));
    CHECK(samepix_roi_align(&spec, &x, &boxes, NULL, NULL) == SAMEPIX_BAD_REQUEST);
    free(x.data), free(dx.data), free(y.data), free(dy.data);
}

static void check_calls(void) {
    float x[] = {1, 2, 3}, w[] = {10, 1}, y[6];
    const samepix_tensor input = {SAMEPIX_F32, 3, {1, 1, 3}, x}, weights = {SAMEPIX_F32, 3, {1, 1, 2}, w};
    samepix_tensor output;
    struct {
        samepix_conv_spec spec;
        int64_t later_field;
    } grown;
    SAMEPIX_OPS_SPEC_INIT(&grown);
    grown.spec.stride = (samepix_axis_values){1, {2}};
    CHECK(!samepix_conv_transpose_output(&grown.spec, &input, &weights, NULL, &output, NULL) &&
          output.dims[2] == 6);
    CHECK(samepix_conv_transpose(&grown.spec, &input, &weights, NULL, &output, NULL) == SAMEPIX_BAD_REQUEST);
    output.data = y;
    CHECK(!samepix_conv_transpose(&grown.spec, &input, &weights, NULL, &output, NULL));
    CHECK(y[0] == 10 && y[1] == 1 && y[2] == 20 && y[3] == 2 && y[4] == 30 && y[5] == 3);
    output.dims[2] = 5;
    CHECK(samepix_conv_transpose(&grown.spec, &input, &weights, NULL, &output, NULL) == SAMEPIX_BAD_REQUEST);
    grown.later_field = 1;
    CHECK(samepix_conv_transpose_output(&grown.spec, &input, &weights, NULL, &output, NULL) ==
          SAMEPIX_BAD_REQUEST);

    const samepix_spec bytes = {sizeof bytes, {4, 4, 1, SAMEPIX_U8}, 2, 2};
    samepix_plan *resize, *gradient;
    CHECK(!samepix_plan_create(&bytes, &resize, NULL));
    CHECK(samepix_plan_gradient(resize, &gradient, NULL) == SAMEPIX_BAD_REQUEST && !gradient);
    samepix_plan_free(resize);
}

static void check_levels(int cases) {
    samepix_error error;
    struct device *cpu = cpu_device_open(3, &error);
    CHECK(cpu);
    for (samepix_isa isa = SAMEPIX_SCALAR; isa <= SAMEPIX_NEON; isa++) {
        if (!isa_available(isa))
            continue;
        for (int seed = 0; seed < cases; seed++)
            CHECK(equals_scalar(seed, &(struct op_runner){op_run_on_cpu, isa, 1 + seed / 4 % 3, cpu}, cpu));
        printf("%s: %d cases\n", name_of(isa_names, (int)isa), cases);
    }
    device_close(cpu);
}

int main(int argc, char **argv) {
    const int cases = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 800;
    check_levels(cases);
    check_resize_gradients(cases);
    for (int32_t orientations = 0; orientations <= 4; orientations++)
        check_roi_gradient(orientations, orientations % 2 ? SAMEPIX_ON : SAMEPIX_OFF);
    check_calls();
    return 0;
}
