/* Rules that bound an image's sides. */
#include "recipe/models/rules.h"

static struct rule_output by_short_and_long(struct extent image, double short_side, double long_side) {
    return image.width < image.height ? rule_size(short_side, long_side) : rule_size(long_side, short_side);
}

static double shorter(struct extent image) {
    return MIN(image.width, image.height);
}

static double longer(struct extent image) {
    return MAX(image.width, image.height);
}

static struct rule_output short_side_capped(const struct sizing *sizing, struct extent image, bool may_keep) {
    const double a = shorter(image), b = longer(image);
    const double exact = b / a * sizing->at[0] > sizing->at[1] ? sizing->at[1] * a / b : sizing->at[0];
    return by_short_and_long(image, rint(exact), may_keep && a == rint(exact) ? b : trunc(exact * b / a));
}

static struct rule_output detr(const struct sizing *sizing, struct rule_input input) {
    return short_side_capped(sizing, input.image, true);
}

static struct rule_output yolos(const struct sizing *sizing, struct rule_input input) {
    const struct rule_output size =
        short_side_capped(sizing, input.image, input.image.width >= input.image.height);
    return rule_size(round_down_to(size.width, 16), round_down_to(size.height, 16));
}

static struct rule_output within(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height;
    const double scale = fmin(sizing->at[0] / w, sizing->at[1] / h);
    return rule_size(trunc(w * scale), trunc(h * scale));
}

static bool fits(const struct sizing *sizing, struct extent image) {
    return image.width <= sizing->at[0] && image.height <= sizing->at[1];
}

static struct rule_output shrink_within(const struct sizing *sizing, struct rule_input input) {
    return fits(sizing, input.image) ? rule_size(input.image.width, input.image.height)
                                     : within(sizing, input);
}

static struct rule_output thumbnail(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height;
    const double x = fmin(w, sizing->at[0]), y = fmin(h, sizing->at[1]);
    if (fits(sizing, input.image) || w == h)
        return rule_size(x, y);
    return h > w ? rule_size(trunc(w * y / h), y) : rule_size(x, trunc(h * x / w));
}

static struct rule_output nearest_short(const struct sizing *sizing, struct rule_input input) {
    const double scale = sizing->at[0] / shorter(input.image);
    return rule_size(rint(input.image.width * scale), rint(input.image.height * scale));
}

static struct rule_output vilt(const struct sizing *sizing, struct rule_input input) {
    const double most = trunc(1333.0 / 800 * sizing->at[0]);
    double a = sizing->at[0], b = a / shorter(input.image) * longer(input.image);
    if (fmax(a, b) > most) {
        const double scale = most / fmax(a, b);
        a *= scale;
        b *= scale;
    }
    a = trunc(a + 0.5);
    b = trunc(b + 0.5);
    return input.image.height < input.image.width ? rule_size(b, a) : rule_size(a, b);
}

static struct rule_output sam(const struct sizing *sizing, struct rule_input input) {
    const double scale = sizing->at[0] / longer(input.image);
    return rule_size(trunc(input.image.width * scale + 0.5), trunc(input.image.height * scale + 0.5));
}

static struct rule_output tvp(const struct sizing *sizing, struct rule_input input) {
    const double share = shorter(input.image) / longer(input.image);
    return by_short_and_long(input.image, trunc(sizing->at[0] * share), sizing->at[0]);
}

static struct rule_output nearest_long(const struct sizing *sizing, struct rule_input input) {
    const double scale = sizing->at[0] / longer(input.image);
    return rule_size(fmax(rint(input.image.width * scale), sizing->at[1]),
                     fmax(rint(input.image.height * scale), sizing->at[1]));
}

static struct rule_output aria(const struct sizing *sizing, struct rule_input input) {
    const double scale = sizing->at[0] / longer(input.image);
    return by_short_and_long(input.image, fmax(trunc(shorter(input.image) * scale), sizing->at[1]),
                             sizing->at[0]);
}

static struct rule_output long_side_by_aspect(double w, double h, double side) {
    const double aspect = w / h;
    return w >= h ? rule_size(side, trunc(side / aspect)) : rule_size(trunc(side * aspect), side);
}

static struct rule_output between(double w, double h, double most, double least) {
    const struct rule_output size = fmax(w, h) > most ? long_side_by_aspect(w, h, most) : rule_size(w, h);
    return rule_size(fmax(size.width, least), fmax(size.height, least));
}

static struct rule_output idefics2(const struct sizing *sizing, struct rule_input input) {
    return between(input.image.width, input.image.height, sizing->at[0], sizing->at[1]);
}

static struct rule_output even_long(const struct sizing *sizing, struct rule_input input) {
    struct rule_output size = long_side_by_aspect(input.image.width, input.image.height, sizing->at[0]);
    double *other = input.image.width >= input.image.height ? &size.height : &size.width;
    *other = fmax(round_up_to(*other, 2), 1);
    return between(size.width, size.height, 4096, 1);
}

static struct rule_output dpt(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height;
    double x = sizing->at[0] / w, y = sizing->at[1] / h;
    if (sizing->at[3] != 0)
        x = y = fabs(1 - x) < fabs(1 - y) ? x : y;
    /* ZoeDepth's usual multiple is 1/32. */
    return rule_size(trunc(round_to(x * w, sizing->at[2])), trunc(round_to(y * h, sizing->at[2])));
}

static struct rule_output pixtral(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height;
    const double excess = fmax(fmax(w / sizing->at[0], h / sizing->at[1]), 1);
    return rule_size(round_up_to(floor(w / excess), sizing->at[2]),
                     round_up_to(floor(h / excess), sizing->at[3]));
}

static struct rule_output keep_ratio(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height;
    const double x = w / sizing->at[0], y = h / sizing->at[1];
    const double ratio = sizing->at[2] != 0 ? fmax(x, y) : fmin(x, y);
    return rule_size(fmax(rint(w / ratio), sizing->at[3]), fmax(rint(h / ratio), sizing->at[3]));
}

static struct rule_output central_share(const struct sizing *sizing, struct rule_input input) {
    const double side = shorter(input.image);
    return rule_size(trunc(sizing->at[0] * side), trunc(sizing->at[1] * side));
}

static struct rule_output pad(const struct sizing *sizing, struct rule_input input) {
    return fits(sizing, input.image) ? rule_size(sizing->at[0], sizing->at[1])
                                     : rule_refusal("it is larger than the size that the model pads to");
}

static struct rule_output square(const struct sizing *sizing, struct rule_input input) {
    return rule_size(longer(input.image), longer(input.image));
}

static struct rule_output whole_cells(const struct sizing *sizing, struct rule_input input) {
    return rule_size(round_up_to(input.image.width, sizing->at[0]),
                     round_up_to(input.image.height, sizing->at[0]));
}

static struct rule_output next_cells(const struct sizing *sizing, struct rule_input input) {
    return rule_size(round_up_to(input.image.width + sizing->at[1], sizing->at[0]),
                     round_up_to(input.image.height + sizing->at[2], sizing->at[0]));
}

static struct rule_output at_least(const struct sizing *sizing, struct rule_input input) {
    return rule_size(fmax(input.image.width, sizing->at[0]), fmax(input.image.height, sizing->at[1]));
}

static struct rule_output zoe(const struct sizing *sizing, struct rule_input input) {
    const double w = input.image.width, h = input.image.height;
    return rule_size(w + 2 * trunc(sqrt(w / 2) * 3), h + 2 * trunc(sqrt(h / 2) * 3));
}

static struct rule_output inkling(const struct sizing *sizing, struct rule_input input) {
    const double b = longer(input.image), scale = fmin(b * sizing->at[0], fmax(sizing->at[1], b)) / b;
    return rule_size(floor(input.image.width * scale + 0.5), floor(input.image.height * scale + 0.5));
}

enum { PAGE_LEAST_SHORT, PAGE_LEAST_LONG, PAGE_MOST_LONG, PAGE_LIMIT };

static struct rule_output text_page(const struct sizing *sizing, struct rule_input input) {
    enum { MULTIPLE = 32 };
    const double *at = sizing->at, a = shorter(input.image), b = longer(input.image);
    const double scale = a < at[PAGE_LEAST_SHORT] ? at[PAGE_LEAST_SHORT] / a
                                                  : CLAMP(b, at[PAGE_LEAST_LONG], at[PAGE_MOST_LONG]) / b;
    const double w = trunc(input.image.width * scale), h = trunc(input.image.height * scale);
    const double limit = fmin(at[PAGE_LIMIT] / fmax(w, h), 1);
    return rule_size(fmax(round_to(trunc(w * limit), MULTIPLE), MULTIPLE),
                     fmax(round_to(trunc(h * limit), MULTIPLE), MULTIPLE));
}

static struct rule_output text_line(const struct sizing *sizing, struct rule_input input) {
    const double height = sizing->at[1], aspect = (double)input.image.width / input.image.height;
    const double width = trunc(height * fmax(aspect, sizing->at[0] / height));
    return rule_size(width > sizing->at[2] ? sizing->at[2] : fmin(width, ceil(height * aspect)), height);
}

// clang-format off
const struct size_rule
    next_cells_rule = {"next-cells", next_cells, "to the next multiples of {0}"},
    at_least_rule = {"at-least", at_least, "to at least {0}x{1}"},
    zoe_rule = {"zoe", zoe, "by three times the root of half of each side"},
    inkling_rule = {"inkling", inkling, "by {0}, but not up to a side past {1}"},
    text_page_rule = {"text-page", text_page, "to the limits on its sides, in multiples of 32"},
    text_line_rule = {"text-line", text_line, "to a height of {1}, and a width of at most {2}"},
    detr_rule = {"detr", detr, "to a shorter side of {0}, or less if the longer would pass {1}"},
    yolos_rule = {"yolos", yolos,
                  "a shorter side of {0}, or less if the longer would pass {1}, cut to multiples of 16"},
    within_rule = {"within", within, "to the largest size within {0}x{1}, rounded down"},
    shrink_within_rule = {"shrink-within", shrink_within, "to at most {0}x{1}, rounded down"},
    thumbnail_rule = {"donut-thumbnail", thumbnail, "to a thumbnail of at most {0}x{1}"},
    nearest_short_rule = {"nearest-short", nearest_short, "to a shorter side of {0}, the other rounded"},
    vilt_rule = {"vilt", vilt, "to a shorter side of {0}, or less if the longer would pass 1333/800 of that"},
    sam_rule = {"sam", sam, "to a longer side of {0}, the other rounded half up"},
    tvp_rule = {"tvp", tvp, "to a longer side of {0}, the other rounded down"},
    nearest_long_rule = {"nearest-long", nearest_long, "to a longer side of {0}, the other rounded and at least {1}"},
    aria_rule = {"aria", aria, "to a longer side of {0}, the other rounded down and at least {1}"},
    idefics2_rule = {"idefics2", idefics2, "to a longer side of at most {0}, each side then at least {1}"},
    even_long_rule = {"even-long", even_long, "to a longer side of {0}, the other even"},
    dpt_rule = {"dpt", dpt, "to about {0}x{1}, in multiples of {2} (keep_aspect_ratio {3})"},
    pixtral_rule = {"pixtral", pixtral, "to at most {0}x{1}, raised to whole patches of {2}x{3}"},
    keep_ratio_rule = {"keep-ratio", keep_ratio, "to the scale that meets {0}x{1}, rounded"},
    central_share_rule = {"central-share", central_share, "to {0} by {1} of the shorter side"},
    pad_rule = {"pad", pad, "to {0}x{1}"},
    square_rule = {"square", square, "to a square"},
    whole_cells_rule = {"whole-cells", whole_cells, "to multiples of {0}"};
// clang-format on
