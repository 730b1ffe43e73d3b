/* The size rules of pipeline/geometry.c and of the dialects, in Python. */
#include "pipeline/color.h"
#include "tools/explain/python.h"

#define TO_WIDTH "(%d, max(round(height / width * %d), 1))"
#define TO_HEIGHT "(max(round(width / height * %d), 1), %d)"

static void add_by_side(struct python *python, int32_t shorter, int32_t longer) {
    if (shorter)
        python_line(python, "short, long = %d, %d * max(width, height) // min(width, height)", shorter,
                    shorter);
    else
        python_line(python, "short, long = max(%d * min(width, height) // max(width, height), 1), %d", longer,
                    longer);
    if (shorter && longer) {
        python_line(python, "if long > %d:", longer);
        python_line(python, "    short, long = max(%d * short // long, 1), %d", longer, longer);
    }
    python_line(python, "size = (short, long) if width <= height else (long, short)");
}

static void add_fit_like_tensorflow(struct python *python, int32_t w, int32_t h, bool padded) {
    python_import(python, IMPORT_NUMPY);
    python_line(python, "sides, frame = np.float32([width, height]), np.float32([%d, %d])", w, h);
    if (!padded) {
        python_line(python, "size = tuple(max(round(side), 1) for side in min(frame / sides) * sides)");
        return;
    }
    python_line(python, "fitted = sides / max(sides / frame)");
    python_line(python, "size = tuple(max(int(side), 1) for side in fitted)");
    python_line(python, "left, top = (max(int(gap), 0) for gap in (frame - fitted) / 2)");
}

static void add_fit_inside(struct python *python, int32_t w, int32_t h, bool padded) {
    const samepix_library library = python->method.library;
    if (dialect_of(library)->fit_inside == fit_like_imageops) {
        python_line(python, "size = " TO_WIDTH " if width / height > %d / %d else " TO_HEIGHT, w, w, w, h, h,
                    h);
        if (padded)
            python_line(python, "left, top = round((%d - size[0]) / 2), round((%d - size[1]) / 2)", w, h);
        return;
    }
    if (library == SAMEPIX_TF || library == SAMEPIX_TF1) {
        add_fit_like_tensorflow(python, w, h, padded);
        return;
    }
    if (library == SAMEPIX_OPENCV) {
        python_line(python, "zoom = min(%d / width, %d / height)", w, h);
        python_line(python, "size = (max(round(width * zoom), 1), max(round(height * zoom), 1))");
    } else {
        python_import(python, IMPORT_NUMPY);
        python_line(python, "sides, frame = np.float32([width, height]), np.float32([%d, %d])", w, h);
        python_line(python,
                    "size = tuple(max(int(float(side) + 0.5), 1) for side in min(frame / sides) * sides)");
    }
    if (padded)
        python_line(python, "left, top = (%d - size[0]) // 2, (%d - size[1]) // 2", w, h);
}

static void add_by_frame(struct python *python, const struct geometry *geometry) {
    const int32_t w = geometry->frame.width, h = geometry->frame.height;
    if (!w || !h)
        python_line(python, w ? "size = " TO_WIDTH : "size = " TO_HEIGHT, MAX(w, h), MAX(w, h));
    else if (geometry->fit == FIT_STRETCH)
        python_line(python, "size = (%d, %d)", w, h);
    else if (geometry->fit == FIT_COVER)
        python_line(python, "size = " TO_WIDTH " if width * %d < %d * height else " TO_HEIGHT, w, w, h, w, h,
                    h);
    else
        add_fit_inside(python, w, h, geometry->fit == FIT_PAD);
}

static void add_by_crop_fraction(struct python *python, const struct geometry *geometry) {
    const int32_t w = MAX((int32_t)fmin(geometry->crop.width / geometry->crop_fraction, INT32_MAX), 1),
                  h = MAX((int32_t)fmin(geometry->crop.height / geometry->crop_fraction, INT32_MAX), 1);
    if (w == h) {
        add_by_side(python, w, 0);
        return;
    }
    python_line(python, "ratio = min(width / %d, height / %d)", w, h);
    python_line(python, "size = (max(round(width / ratio), 1), max(round(height / ratio), 1))");
}

static void add_by_factors(struct python *python, const struct geometry *geometry) {
    const struct dialect *dialect = dialect_of(python->method.library);
    python_list_line(python, "fx, fy = ", (const double[]){geometry->scale_x, geometry->scale_y}, 2, "");
    if (dialect->scaled_length == length_rounded) {
        python_line(python, "size = (round(width * fx), round(height * fy))");
    } else if (dialect->scaled_length == length_truncated) {
        python_line(python, "size = (int(width * fx), int(height * fy))");
    } else {
        python_import(python, IMPORT_NUMPY);
        python_line(python, "size = (int(np.float32(fx) * width), int(np.float32(fy) * height))");
    }
}

/* Whether the output always lies inside the resized image. */
static bool only_crops(const struct geometry *geometry) {
    const struct extent crop = geometry->crop, frame = geometry->frame;
    if (geometry->no_upscale || geometry->max_size || geometry->fit == FIT_PAD)
        return false;
    switch (geometry->sizing) {
    case SIZING_SHORT: return geometry->side >= MAX(crop.width, crop.height);
    case SIZING_CROP_FRACTION: return geometry->crop_fraction <= 1;
    case SIZING_FRAME:
        return geometry->fit == FIT_COVER
                   ? !crop.width
                   : geometry->fit == FIT_STRETCH && frame.width >= crop.width && frame.height >= crop.height;
    default: return false;
    }
}

void python_size(struct python *python) {
    const struct geometry *geometry = &python->recipe->geometry;
    const double *box = python->method.box;
    if (spec_has_box(&python->method))
        python_line(python, "width, height = %.0f, %.0f  # of the box", fmax(rint(box[2] - box[0]), 1),
                    fmax(rint(box[3] - box[1]), 1));
    switch (geometry->sizing) {
    case SIZING_FRAME: add_by_frame(python, geometry); break;
    case SIZING_SHORT: add_by_side(python, geometry->side, geometry->max_size); break;
    case SIZING_LONG: add_by_side(python, 0, geometry->side); break;
    case SIZING_CROP_FRACTION: add_by_crop_fraction(python, geometry); break;
    case SIZING_SCALE: add_by_factors(python, geometry); break;
    default: python_line(python, "size = (width, height)");
    }
    if (!geometry->no_upscale)
        return;
    python_line(python, "if size[0] > width or size[1] > height:");
    python_line(python, "    size = (min(size[0], width), min(size[1], height))");
    if (geometry->fit == FIT_PAD)
        python_line(python, "    left, top = (%d - size[0]) // 2, (%d - size[1]) // 2", geometry->frame.width,
                    geometry->frame.height);
}

static bool add_canvas(struct python *python, samepix_error *error) {
    const struct options *recipe = python->recipe;
    const struct values *color = recipe->fill.count ? &recipe->fill : &recipe->background;
    samepix_shape shape = python->picture.shape;
    uint8_t pixel[MAX_LIST_VALUES * sizeof(double)];
    double fill[MAX_LIST_VALUES];
    shape.channels = color->count && shape.channels <= MAX_LIST_VALUES ? shape.channels : 1;
    if (!pixel_for_color(color, &python->picture, shape, python->is_16_bit, pixel, error))
        return false;
    for (int32_t channel = 0; channel < shape.channels; channel++)
        fill[channel] = load_sample(shape.type, pixel + (size_t)channel * type_size(shape.type));
    python_list_line(python, "canvas = np.full((frame[1], frame[0], pixels.shape[2]), [", fill,
                     shape.channels, "], pixels.dtype)");
    python_line(python, "x, y = max(left, 0), max(top, 0)");
    python_line(python, "shown = pixels[y - top : frame[1] - top, x - left : frame[0] - left]");
    python_line(python, "canvas[y : y + shown.shape[0], x : x + shown.shape[1]] = shown");
    python_line(python, "pixels = canvas");
    return true;
}

bool python_place(struct python *python, samepix_error *error) {
    const struct geometry *geometry = &python->recipe->geometry;
    const struct extent crop = geometry->crop, frame = geometry->frame, output = crop.width ? crop : frame;
    if (!crop.width && geometry->fit != FIT_COVER && geometry->fit != FIT_PAD)
        return true;
    python_use_array(python);
    if (only_crops(geometry)) {
        python_line(python, "left, top = round((size[0] - %d) / 2), round((size[1] - %d) / 2)", output.width,
                    output.height);
        python_line(python, "pixels = pixels[top : top + %d, left : left + %d]", output.height, output.width);
        return true;
    }
    if (geometry->fit == FIT_PAD) {
        python_line(python, "frame = (%d, %d)", frame.width, frame.height);
    } else if (geometry->fit == FIT_COVER) {
        python_line(python, "frame = (min(size[0], %d), min(size[1], %d))", frame.width, frame.height);
        python_line(python, "left, top = round((frame[0] - size[0]) / 2), round((frame[1] - size[1]) / 2)");
    } else {
        python_line(python, "frame, left, top = pixels.shape[1::-1], 0, 0");
    }
    if (crop.width) {
        python_line(python, "gaps = (%d - frame[0], %d - frame[1])", crop.width, crop.height);
        python_line(python, "dx, dy = (gap // 2 if gap > 0 else round(gap / 2) for gap in gaps)");
        python_line(python, "frame, left, top = (%d, %d), left + dx, top + dy", crop.width, crop.height);
    }
    return add_canvas(python, error);
}
