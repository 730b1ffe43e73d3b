/* The size rules behind the geometry options. */
#include "steps/size_rule.h"

#include "base/number.h"

void sizing_add_text(const struct sizing *sizing, const char *pattern, const struct text_variable *more,
                     struct text *text) {
    static const char *const names[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    char numbers[COUNT_OF(names)][REAL_TEXT_SIZE];
    struct text all = {0};
    text_add_reals(&all, sizing->at, sizing->count, ", ");
    struct text_variable variables[COUNT_OF(names) + 5] = {{"all", text_string(&all)}}, *next = variables + 1;
    for (int index = 0; index < (int)COUNT_OF(names); index++)
        *next++ = (struct text_variable){
            names[index],
            index < sizing->count ? format_real(sizing->at[index], false, numbers[index]) : NULL};
    while (more && more->name)
        *next++ = *more++;
    text_add_template(text, pattern, variables);
    text->failed |= all.failed;
    text_free(&all);
}

static struct rule_output at_least_one(double width, double height) {
    return rule_size(fmax(width, 1), fmax(height, 1));
}

static struct extent frame_of(const struct sizing *sizing) {
    return (struct extent){(int32_t)sizing->at[0], (int32_t)sizing->at[1]};
}

static struct rule_output fixed(const struct sizing *sizing, struct rule_input input) {
    return rule_size(sizing->at[0], sizing->at[1]);
}
const struct size_rule fixed_rule = {"fixed", fixed, "to {0}x{1}", "size = ({0}, {1})"};

static struct rule_output at_most(const struct sizing *sizing, struct rule_input input) {
    return rule_size(fmin(sizing->at[0], input.image.width), fmin(sizing->at[1], input.image.height));
}
const struct size_rule at_most_rule = {"at-most", at_most, "to at most {0}x{1}",
                                       "size = (min(width, {0}), min(height, {1}))"};

#define TO_WIDTH(side) "(" side ", max(round(height / width * " side "), 1))"
#define TO_HEIGHT(side) "(max(round(width / height * " side "), 1), " side ")"

static struct rule_output with_width(struct extent image, double width) {
    return at_least_one(width, rint((double)image.height / image.width * width));
}

static struct rule_output with_height(struct extent image, double height) {
    return at_least_one(rint((double)image.width / image.height * height), height);
}

static struct rule_output by_width(const struct sizing *sizing, struct rule_input input) {
    return with_width(input.image, sizing->at[0]);
}
const struct size_rule width_rule = {"width", by_width, "width to {0}", "size = " TO_WIDTH("{0}")};

static struct rule_output by_height(const struct sizing *sizing, struct rule_input input) {
    return with_height(input.image, sizing->at[0]);
}
const struct size_rule height_rule = {"height", by_height, "height to {0}", "size = " TO_HEIGHT("{0}")};

#define COVER(w, h) "size = " TO_WIDTH(w) " if width * " h " < " w " * height else " TO_HEIGHT(h)

static struct rule_output covering(struct extent image, struct extent frame) {
    return (int64_t)image.width * frame.height < (int64_t)frame.width * image.height
               ? with_width(image, frame.width)
               : with_height(image, frame.height);
}

static struct rule_output cover(const struct sizing *sizing, struct rule_input input) {
    return covering(input.image, frame_of(sizing));
}
const struct size_rule cover_rule = {"cover", cover, "to cover {0}x{1}", COVER("{0}", "{1}")};

#define SIDES_TO_SIZE "size = (short, long) if width <= height else (long, short)"

/* torchvision's Resize with one number. Either side may be given; with both, `longer` is a cap. */
static struct rule_output by_side(struct extent image, int64_t shorter, int64_t longer) {
    const int64_t image_short = MIN(image.width, image.height), image_long = MAX(image.width, image.height);
    const int64_t uncapped = shorter * image_long / image_short;
    if (!shorter)
        shorter = longer * image_short / image_long;
    else if (longer && uncapped > longer)
        shorter = longer * shorter / uncapped;
    else
        longer = uncapped;
    return image.width <= image.height ? at_least_one((double)shorter, (double)longer)
                                       : at_least_one((double)longer, (double)shorter);
}

static struct rule_output by_short(const struct sizing *sizing, struct rule_input input) {
    return by_side(input.image, (int64_t)sizing->at[0], sizing->count > 1 ? (int64_t)sizing->at[1] : 0);
}
const struct size_rule short_rule = {
    "short", by_short, "short side to {0}{1?, long side at most {1}}",
    "short, long = {0}, {0} * max(width, height) // min(width, height)\n"
    "{1?if long > {1}:\n    short, long = max({1} * short // long, 1), {1}\n}" SIDES_TO_SIZE};

static struct rule_output by_long(const struct sizing *sizing, struct rule_input input) {
    return by_side(input.image, 0, (int64_t)sizing->at[0]);
}
const struct size_rule long_rule = {
    "long", by_long, "long side to {0}",
    "short, long = max({0} * min(width, height) // max(width, height), 1), {0}\n" SIDES_TO_SIZE};

/* timm's rule for evaluation. */
static struct rule_output by_crop_fraction(const struct sizing *sizing, struct rule_input input) {
    const struct extent image = input.image;
    const double width = CLAMP(trunc(sizing->at[0] / sizing->at[2]), 1, INT32_MAX),
                 height = CLAMP(trunc(sizing->at[1] / sizing->at[2]), 1, INT32_MAX);
    if (width == height)
        return by_side(image, (int64_t)width, 0);
    const double ratio = fmin(image.width / width, image.height / height);
    return at_least_one(rint(image.width / ratio), rint(image.height / ratio));
}
const struct size_rule crop_fraction_rule = {
    "crop-fraction", by_crop_fraction, "so that the crop keeps {2}",
    "goal = (max(int({0} / {2}), 1), max(int({1} / {2}), 1))\n"
    "if goal[0] == goal[1]:\n"
    "    short, long = goal[0], goal[0] * max(width, height) // min(width, height)\n"
    "    " SIDES_TO_SIZE "\n"
    "else:\n"
    "    ratio = min(width / goal[0], height / goal[1])\n"
    "    size = (max(round(width / ratio), 1), max(round(height / ratio), 1))"};

/* timm's ResizeKeepRatio. */
static struct rule_output by_ratio(const struct sizing *sizing, struct rule_input input) {
    const struct extent image = input.image;
    const double ratio = (sizing->rule == &fit_by_ratio_rule ? fmax : fmin)(image.width / sizing->at[0],
                                                                            image.height / sizing->at[1]);
    return at_least_one(rint(image.width / ratio), rint(image.height / ratio));
}
#define BY_RATIO(pick)                                                                                       \
    "ratio = " pick                                                                                          \
    "(width / {0}, height / {1})\nsize = (max(round(width / ratio), 1), max(round(height / ratio), 1))"
const struct size_rule fit_by_ratio_rule = {"fit-by-ratio", by_ratio, "to fit inside {0}x{1}",
                                            BY_RATIO("max")},
                       fill_by_ratio_rule = {"fill-by-ratio", by_ratio, "to cover {0}x{1}", BY_RATIO("min")};

static struct rule_output by_factors(const struct sizing *sizing, struct rule_input input) {
    const struct dialect *dialect = dialect_of(sizing->library);
    return (struct rule_output){dialect->scaled_length(input.image.width, sizing->at[0]),
                                dialect->scaled_length(input.image.height, sizing->at[1]), sizing->at[0],
                                sizing->at[1]};
}
const struct size_rule scale_rule = {"scale", by_factors, "by {0}x{1}", "fx, fy = {0}, {1}\n{scale}"};

static struct rule_output fitted(const struct sizing *sizing, struct extent image, bool padded) {
    const struct dialect *dialect = dialect_of(sizing->library);
    const samepix_window place = dialect->fit_inside(image, frame_of(sizing), padded);
    const double factor = dialect->fit_factor ? dialect->fit_factor(image, frame_of(sizing)) : 0;
    return (struct rule_output){place.width, place.height, factor, factor};
}

static struct rule_output contain(const struct sizing *sizing, struct rule_input input) {
    return fitted(sizing, input.image, false);
}
const struct size_rule contain_rule = {"contain", contain, "to fit inside {0}x{1}",
                                       "frame = ({0}, {1})\n{contain}"};

static struct rule_output letterbox(const struct sizing *sizing, struct rule_input input) {
    return fitted(sizing, input.image, true);
}
const struct size_rule letterbox_rule = {"letterbox", letterbox, "to fit inside {0}x{1}",
                                         "frame = ({0}, {1})\n{letterbox}"};

static struct rule_output by_area(const struct sizing *sizing, struct rule_input input) {
    const double zoom = sqrt(sizing->at[0] / ((double)input.image.width * input.image.height));
    return at_least_one(rint(input.image.width * zoom), rint(input.image.height * zoom));
}
const struct size_rule area_rule = {"area", by_area, "to about {0} pixels",
                                    "zoom = math.sqrt({0} / (width * height))\n"
                                    "size = (max(round(width * zoom), 1), max(round(height * zoom), 1))"};

/* By the ratio of the two aspects, so that a bucket twice as wide is as far off as one twice as tall. The
 * first of equals wins. */
static struct extent nearest_bucket(const struct sizing *sizing, struct extent image) {
    struct extent nearest = {0};
    double least = INFINITY;
    for (const double *sides = sizing->at; sides < sizing->at + sizing->count; sides += 2) {
        const double a = sides[0] * image.height, b = sides[1] * image.width, distance = fmax(a / b, b / a);
        if (distance < least) {
            least = distance;
            nearest = (struct extent){(int32_t)sides[0], (int32_t)sides[1]};
        }
    }
    return nearest;
}

static struct rule_output cover_bucket(const struct sizing *sizing, struct rule_input input) {
    return covering(input.image, nearest_bucket(sizing, input.image));
}
const struct size_rule bucket_cover_rule = {
    "bucket-cover", cover_bucket, "to cover the bucket of the nearest aspect",
    "sides = [{all}]\n"
    "bucket = min(\n"
    "    zip(sides[::2], sides[1::2]),\n"
    "    key=lambda b: max(b[0] * height / (b[1] * width), b[1] * width / (b[0] * height)),\n"
    ")\n" COVER("bucket[0]", "bucket[1]")};

static struct rule_output crop_bucket(const struct sizing *sizing, struct rule_input input) {
    const struct extent bucket = nearest_bucket(sizing, input.before_resize);
    return rule_size(bucket.width, bucket.height);
}
const struct size_rule bucket_crop_rule = {"bucket-crop", crop_bucket, "to that bucket", "size = bucket"};
