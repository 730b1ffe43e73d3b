/* torchvision's GaussianBlur: one sum of floats over the whole window, in reading order. */
#include "steps/gaussian_blur.h"

#include "steps/type.h"

enum { BLOCK = 64 };

struct blur {
    struct extent kernel;
    struct numbers sigma;
};

static bool finish_blur(struct step *step, samepix_error *error) {
    struct blur *blur = ARGUMENTS_OF(struct blur, step);
    if (blur->sigma.count == 1)
        blur->sigma = (struct numbers){2, {blur->sigma.at[0], blur->sigma.at[0]}};
    if (!(blur->kernel.width & blur->kernel.height & 1) ||
        MAX(blur->kernel.width, blur->kernel.height) > MOST_KERNEL_SIDE)
        return fail(error, SAMEPIX_BAD_REQUEST, "kernel-size is needed, with odd sides of at most %d",
                    MOST_KERNEL_SIDE);
    return settle_range(&blur->sigma, "sigma", 0, 1e-6, 1e6, error);
}

static void find_weights(struct resolver *resolver, enum style style, int32_t count, double sigma,
                         float *weights) {
    double found[MOST_KERNEL_SIDE], total = 0;
    const bool is_known =
        generators_ask(resolver->generators, style == STYLE_V1 ? ASK_GAUSSIAN_V1 : ASK_GAUSSIAN_V2,
                       (const double[]){count, sigma}, found);
    for (int32_t tap = 0, middle = count / 2; tap < count && !is_known; tap++)
        total += found[tap] = exp(-0.5 * (tap - middle) * (tap - middle) / (sigma * sigma));
    for (int32_t tap = 0; tap < count; tap++)
        weights[tap] = (float)(is_known ? found[tap] : found[tap] / total);
}

static bool resolve_blur(const struct step *given, struct resolver *resolver) {
    struct blur blur = *ARGUMENTS_OF(const struct blur, given);
    const double sigma = torch_uniform(resolver->generators, blur.sigma.at);
    blur.sigma = (struct numbers){1, {sigma}};
    struct resolved_step *step = resolver_add(resolver, &gaussian_blur_type, &blur, sizeof blur);
    float *weights =
        resolver_keep(resolver, step, (size_t)(blur.kernel.width + blur.kernel.height) * sizeof *weights);
    if (!weights)
        return false;
    find_weights(resolver, given->style, blur.kernel.width, sigma, weights);
    if (blur.kernel.height == blur.kernel.width)
        memcpy(weights + blur.kernel.width, weights, (size_t)blur.kernel.width * sizeof *weights);
    else
        find_weights(resolver, given->style, blur.kernel.height, sigma, weights + blur.kernel.width);
    return true;
}

bool resolve_blur_by_weights(struct resolver *resolver, struct extent kernel, const float *weights) {
    const size_t bytes = (size_t)(kernel.width + kernel.height) * sizeof *weights;
    const struct blur blur = {kernel};
    void *kept =
        resolver_keep(resolver, resolver_add(resolver, &gaussian_blur_type, &blur, sizeof blur), bytes);
    if (kept)
        memcpy(kept, weights, bytes);
    return kept;
}

static bool takes_blur(const struct resolved_step *step, const struct picture *picture,
                       samepix_error *error) {
    return ((picture->shape.type == SAMEPIX_U8 || picture->shape.type == SAMEPIX_F32) &&
            picture->model != MODEL_PALETTE && picture->model != MODEL_BILEVEL) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "the step gaussian-blur takes 8-bit levels or f32; add --color rgb");
}

/* `rows` start where the window of their first output does. */
ALWAYS_INLINE void sum_block(float *const *rows, size_t start, size_t next, struct extent kernel,
                             const float *weights, float *result) {
    typedef float lanes __attribute__((vector_size(32), aligned(4)));
    enum { LANES = sizeof(lanes) / sizeof(float) };
    lanes sums[BLOCK / LANES] = {0};
    for (int32_t down = 0; down < kernel.height; down++) {
        for (int32_t across = 0; across < kernel.width; across++) {
            const float weight = weights[kernel.width + down] * weights[across],
                        *taps = rows[down] + start + (size_t)across * next;
            UNROLLED
            for (size_t part = 0; part < COUNT_OF(sums); part++) {
                const lanes values = ((const lanes *)taps)[part];
                lanes sum = sums[part];
                _Pragma("GCC unroll 1") for (int lane = 0; lane < LANES; lane++) sum[lane] =
                    fmaf(values[lane], weight, sum[lane]);
                sums[part] = sum;
            }
        }
    }
    memcpy(result, sums, sizeof sums);
}

static bool convolve(const struct resolved_step *step, const struct bench *bench, struct raster in,
                     struct raster out) {
    const struct extent kernel = ARGUMENTS_OF(const struct blur, step)->kernel;
    const float *weights = (const float *)(const void *)(bench->resolved->drawn + step->drawn);
    const size_t next = (size_t)in.shape.channels, count = row_samples(in.shape),
                 stride = ROUND_UP(count, BLOCK) + (size_t)kernel.width * next, held = (size_t)kernel.height;
    if (!buffer_reserve(bench->scratch, (held + 1) * stride * sizeof(float), bench->error))
        return false;
    float *ring = memset(bench->scratch->data, 0, (held + 1) * stride * sizeof(float)),
          *line = ring + held * stride;
    float *rows[MOST_KERNEL_SIDE];
    for (int32_t y = 1 - kernel.height; y < in.shape.height; y++) {
        const uint8_t *source =
            in.pixels + (size_t)border_index(BORDER_REFLECT, y + kernel.height / 2, in.shape.height) *
                            row_bytes(in.shape);
        for (size_t at = 0; at < count && in.shape.type == SAMEPIX_U8; at++)
            line[at] = source[at];
        for (size_t down = 0; down < held; down++)
            rows[down] = ring + ((size_t)(y + kernel.height) + down) % held * stride;
        extend_row(in.shape.type == SAMEPIX_U8 ? (const uint8_t *)line : source, in.shape.width,
                   next * sizeof(float), BORDER_REFLECT, kernel.width / 2, in.shape.width + kernel.width - 1,
                   (uint8_t *)rows[held - 1]);
        if (y < 0)
            continue;
        uint8_t *target = out.pixels + (size_t)y * row_bytes(out.shape);
        for (size_t start = 0; start < count; start += BLOCK)
            sum_block(rows, start, next, kernel, weights, line + start);
        for (size_t at = 0; at < count && in.shape.type == SAMEPIX_U8; at++)
            target[at] = (uint8_t)(int32_t)rintf(line[at]);
        if (in.shape.type == SAMEPIX_F32)
            memcpy(target, line, count * sizeof *line);
    }
    return true;
}
VECTORISED(apply_blur, convolve)

/* torch's own weights may differ from ours in their last bit, so the program has ours. */
static bool blur_python(const struct resolved_step *step, struct python *python, samepix_error *error) {
    const struct extent kernel = ARGUMENTS_OF(const struct blur, step)->kernel;
    const float *weights = (const float *)(const void *)(python->resolved->drawn + step->drawn);
    double numbers[2 * MOST_KERNEL_SIDE];
    for (int32_t tap = 0; tap < kernel.width + kernel.height; tap++)
        numbers[tap] = weights[tap];
    python_use_array(python);
    python_import(python, IMPORT_TORCHVISION);
    python_list_line(python, "across = torch.tensor([", numbers, kernel.width, "])");
    python_list_line(python, "down = torch.tensor([", numbers + kernel.width, kernel.height, "])");
    python_line(python, "planes = torch.from_numpy(pixels.copy()).float().permute(2, 0, 1)[None]");
    python_line(python, "planes = torch.nn.functional.pad(planes, [%d, %d, %d, %d], \"reflect\")",
                kernel.width / 2, kernel.width / 2, kernel.height / 2, kernel.height / 2);
    python_line(python, "window = (down[:, None] * across).expand(planes.shape[1], 1, -1, -1)");
    python_line(python, "planes = torch.nn.functional.conv2d(planes, window, groups=planes.shape[1])");
    python_line(python, "pixels = planes[0].permute(1, 2, 0)%s.numpy()",
                python->picture.shape.type == SAMEPIX_U8 ? ".round().byte()" : "");
    return true;
}

const struct step_type gaussian_blur_type = {
    "gaussian-blur",
    NULL,
    "blur as torchvision does",
    .does = CHANGES_VALUES | DRAWS,
    ARGUMENTS(CUSTOM("kernel-size", "SIZE", "N or WxH, odd", offsetof(struct blur, kernel), sides),
              NUMBERS("sigma", "X or LOW:HIGH", "in pixels (0.1:2)", offsetof(struct blur, sigma), 1, 2)),
    DEFAULTS(struct blur, .sigma = {2, {0.1, 2}}),
    .finish = finish_blur,
    .resolve = resolve_blur,
    .apply = apply_blur,
    .takes = takes_blur,
    .python = blur_python};
