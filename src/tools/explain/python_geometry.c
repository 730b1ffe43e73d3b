/* Sizes, regions and frames in Python. A size rule has its own text; what libraries round otherwise is here.
 */
#include "pipeline/color.h"
#include "tools/explain/python.h"

#define SINGLES "sides, bounds = np.float32([width, height]), np.float32(frame)\n"
#define CENTRED "\nleft, top = (frame[0] - size[0]) // 2, (frame[1] - size[1]) // 2"
#define BY_RATIOS                                                                                            \
    "if width / height > frame[0] / frame[1]:\n"                                                             \
    "    size = (frame[0], max(round(height / width * frame[0]), 1))\n"                                      \
    "else:\n"                                                                                                \
    "    size = (max(round(width / height * frame[1]), 1), frame[1])"
#define BY_FACTOR                                                                                            \
    "zoom = min(frame[0] / width, frame[1] / height)\n"                                                      \
    "size = (max(round(width * zoom), 1), max(round(height * zoom), 1))"
#define BY_SINGLE_FACTOR                                                                                     \
    SINGLES "size = tuple(max(int(float(side) + 0.5), 1) for side in min(bounds / sides) * sides)"

static void add_sizing(struct python *python, const struct sizing *sizing) {
    static const char *const lengths[] = {
        [LENGTH_ROUNDED] = "size = (round(width * fx), round(height * fy))",
        [LENGTH_TRUNCATED] = "size = (int(width * fx), int(height * fy))",
        [LENGTH_SINGLE_FLOORED] = "size = (int(np.float32(fx) * width), int(np.float32(fy) * height))"};
    static const char *const fits[][2] = {
        [FIT_BY_RATIOS] = {BY_RATIOS, BY_RATIOS
                           "\nleft, top = round((frame[0] - size[0]) / 2), round((frame[1] - size[1]) / 2)"},
        [FIT_BY_FACTOR] = {BY_FACTOR, BY_FACTOR CENTRED},
        [FIT_BY_SINGLE_FACTOR] = {BY_SINGLE_FACTOR, BY_SINGLE_FACTOR CENTRED},
        [FIT_BY_SINGLE_FACTOR_FLOORING_PADS] = {
            SINGLES "size = tuple(max(round(side), 1) for side in min(bounds / sides) * sides)",
            SINGLES "fitted = sides / max(sides / bounds)\n"
                    "size = tuple(max(int(side), 1) for side in fitted)\n"
                    "left, top = (max(int(gap), 0) for gap in (bounds - fitted) / 2)"}};
    const struct dialect *dialect = sizing->library ? dialect_of(sizing->library) : dialects[0];
    const struct text_variable roundings[] = {{"scale", lengths[dialect->length_rule]},
                                              {"contain", fits[dialect->fit_rule][0]},
                                              {"letterbox", fits[dialect->fit_rule][1]},
                                              {0}};
    struct text lines = {0};
    if (sizing->rule && !sizing->rule->python)
        python->obstacle = "there is no program for this size rule";
    else
        sizing_add_text(sizing, sizing->rule ? sizing->rule->python : "size = (width, height)", roundings,
                        &lines);
    if (strstr(text_string(&lines), "np."))
        python_import(python, IMPORT_NUMPY);
    if (strstr(text_string(&lines), "math."))
        python_import(python, IMPORT_MATH);
    python_lines(python, &lines);
    text_free(&lines);
}

void python_size(struct python *python) {
    const struct resize_step *resize = &python->resize->step->resize;
    const double *box = resize->method.box;
    const int32_t multiple = resize->multiple;
    if (spec_has_box(&resize->method))
        python_line(python, "width, height = %.0f, %.0f  # of the box", fmax(rint(box[2] - box[0]), 1),
                    fmax(rint(box[3] - box[1]), 1));
    add_sizing(python, &resize->sizing);
    if (resize->no_upscale) {
        python_line(python, "if size[0] > width or size[1] > height:");
        python_line(python, "    size = (min(size[0], width), min(size[1], height))");
        if (resize->sizing.rule == &letterbox_rule)
            python_line(python, "    %s", &CENTRED[1]);
    }
    if (multiple)
        python_line(python, "size = tuple(%d * max(round(side / %d), 1) for side in size)", multiple,
                    multiple);
    if (multiple && resize->no_upscale)
        python_line(python,
                    "size = tuple(min(a, %d * max(b // %d, 1)) for a, b in zip(size, (width, height)))",
                    multiple, multiple);
}

/* Puts the image at `left` and `top` on a canvas of `size`. */
static bool add_canvas(struct python *python, const struct values *color, samepix_error *error) {
    samepix_shape shape = python->picture.shape;
    uint8_t pixel[MAX_LIST_VALUES * sizeof(double)];
    double fill[MAX_LIST_VALUES] = {python->recipe->mask_fill};
    const bool has_color = color->count && !python->recipe->is_mask;
    shape.channels = has_color && shape.channels <= MAX_LIST_VALUES ? shape.channels : 1;
    if (has_color && !pixel_for_color(color, &python->picture, shape, python->is_16_bit, pixel, error))
        return false;
    for (int32_t channel = 0; channel < shape.channels && !python->recipe->is_mask; channel++)
        fill[channel] =
            has_color ? load_sample(shape.type, pixel + (size_t)channel * type_size(shape.type)) : 0;
    python_list_line(python, "canvas = np.full((size[1], size[0], pixels.shape[2]), [", fill, shape.channels,
                     "], pixels.dtype)");
    python_line(python, "x, y = max(left, 0), max(top, 0)");
    python_line(python, "shown = pixels[y - top : size[1] - top, x - left : size[0] - left]");
    python_line(python, "canvas[y : y + shown.shape[0], x : x + shown.shape[1]] = shown");
    python_line(python, "pixels = canvas");
    return true;
}

bool python_region(struct python *python, const struct resolved_step *step, samepix_error *error) {
    static const struct values zeros;
    const samepix_window region = python->explanation->plans
                                      ? python->explanation->resolved.branches[0].mapping.region
                                      : step->step->region.window;
    const char *remark =
        step->step->region.random.most_share > 0 ? "  # as drawn for the input that was explained" : "";
    if (!region.width)
        python->obstacle = "a draw needs an input, or --input-size";
    if (python->in_pillow && !python->recipe->is_mask) {
        python_line(python, "image = image.crop((%d, %d, %d, %d))%s", region.x, region.y,
                    region.x + region.width, region.y + region.height, remark);
        return true;
    }
    python_use_array(python);
    python_line(python, "size, left, top = (%d, %d), %d, %d%s", region.width, region.height, -region.x,
                -region.y, remark);
    return add_canvas(python, &zeros, error);
}

/* Whether the frame lies inside the resized image, whatever the input. */
static bool only_crops(const struct resize_step *resize, const struct sizing *frame) {
    const struct size_rule *rule = resize->sizing.rule;
    const double *at = resize->sizing.at;
    if (frame->rule == &at_most_rule || frame->rule == &bucket_crop_rule)
        return true;
    return frame->rule == &fixed_rule && !resize->no_upscale && !resize->multiple &&
           ((rule == &short_rule && resize->sizing.count == 1 && at[0] >= MAX(frame->at[0], frame->at[1])) ||
            (rule == &crop_fraction_rule && at[2] <= 1) ||
            (rule == &fixed_rule && at[0] >= frame->at[0] && at[1] >= frame->at[1]));
}

bool python_frame(struct python *python, const struct resolved_step *step, bool is_joined,
                  samepix_error *error) {
    const struct frame_step *frame = &step->step->frame;
    const char *half = frame->anchor == ANCHOR_START   ? "0"
                       : frame->anchor == ANCHOR_FLOOR ? "int(gap / 2)"
                                                       : "round(gap / 2)";
    python_use_array(python);
    python_line(python, frame->joins ? "width, height = size" : "height, width = pixels.shape[:2]");
    add_sizing(python, &frame->sizing);
    if (!frame->joins && !is_joined && only_crops(&python->resize->step->resize, &frame->sizing)) {
        python_line(python, "left, top = (%s for gap in (width - size[0], height - size[1]))", half);
        python_line(python, "pixels = pixels[top : top + size[1], left : left + size[0]]");
        return true;
    }
    if (frame->anchor != ANCHOR_LETTERBOX) {
        python_line(python, "dx, dy = (%s%s for gap in (size[0] - width, size[1] - height))",
                    frame->anchor == ANCHOR_ROUND ? "gap // 2 if gap > 0 else " : "", half);
        python_line(python, frame->joins ? "left, top = left + dx, top + dy" : "left, top = dx, dy");
    }
    return is_joined || add_canvas(python, &frame->fill, error);
}
