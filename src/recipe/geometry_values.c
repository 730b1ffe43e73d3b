/* The values of the geometry options. */
#include <inttypes.h>

#include "base/limits.h"
#include "base/number.h"
#include "recipe/option_values.h"
#include "recipe/options.h"

bool parse_size(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    geometry->sizing = SIZING_FRAME;
    return parse_extent(text, true, &geometry->frame, error);
}

void show_size(const void *field, struct text *text) {
    const struct geometry *geometry = field;
    if (geometry->sizing == SIZING_FRAME)
        text_add(text, "%dx%d", geometry->frame.width, geometry->frame.height);
}

static bool parse_side(struct geometry *geometry, enum size_option sizing, const char *text,
                       samepix_error *error) {
    int64_t side;
    if (!parse_integer(text, 1, MAX_SIDE, &side, error))
        return false;
    geometry->sizing = sizing;
    geometry->side = (int32_t)side;
    return true;
}

static void show_side(const struct geometry *geometry, enum size_option sizing, struct text *text) {
    if (geometry->sizing == sizing)
        text_add(text, "%d", geometry->side);
}

bool parse_short_side(void *field, const char *text, samepix_error *error) {
    return parse_side(field, SIZING_SHORT, text, error);
}

void show_short_side(const void *field, struct text *text) {
    show_side(field, SIZING_SHORT, text);
}

bool parse_long_side(void *field, const char *text, samepix_error *error) {
    return parse_side(field, SIZING_LONG, text, error);
}

void show_long_side(const void *field, struct text *text) {
    show_side(field, SIZING_LONG, text);
}

bool parse_scale(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    const char *cursor = text;
    geometry->sizing = SIZING_SCALE;
    bool read = scan_real(&cursor, &geometry->scale_x);
    geometry->scale_y = geometry->scale_x;
    if (read && (*cursor == 'x' || *cursor == 'X')) {
        cursor++;
        read = scan_real(&cursor, &geometry->scale_y);
    }
    return (read && !*cursor && geometry->scale_x > 0 && geometry->scale_y > 0) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a factor above 0, such as 0.5 or 2x1.5", text);
}

void show_scale(const void *field, struct text *text) {
    const struct geometry *geometry = field;
    if (geometry->sizing == SIZING_SCALE)
        text_add(text, "%.17gx%.17g", geometry->scale_x, geometry->scale_y);
}

bool parse_crop_fraction(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    geometry->sizing = SIZING_CROP_FRACTION;
    return (parse_real(text, &geometry->crop_fraction, error) && geometry->crop_fraction > 0 &&
            geometry->crop_fraction <= 2) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a fraction such as 0.875", text);
}

void show_crop_fraction(const void *field, struct text *text) {
    const struct geometry *geometry = field;
    show_reals(&geometry->crop_fraction, geometry->sizing == SIZING_CROP_FRACTION, text);
}

bool parse_area(void *field, const char *text, samepix_error *error) {
    struct geometry *geometry = field;
    struct extent sides;
    geometry->sizing = SIZING_AREA;
    if (parse_integer(text, 1, (int64_t)MAX_SIDE * MAX_SIDE, &geometry->area, error))
        return true;
    if (!parse_extent(text, false, &sides, error))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "'%.80s' is not a number of pixels, such as 1048576 or 1024x1024", text);
    geometry->area = (int64_t)sides.width * sides.height;
    return true;
}

void show_area(const void *field, struct text *text) {
    const struct geometry *geometry = field;
    if (geometry->sizing == SIZING_AREA)
        text_add(text, "%" PRId64, geometry->area);
}

bool parse_crop(void *field, const char *text, samepix_error *error) {
    if (strcasecmp(text, "none") != 0)
        return parse_extent(text, false, field, error);
    *(struct extent *)field = (struct extent){0, 0};
    return true;
}

void show_crop(const void *field, struct text *text) {
    const struct extent *crop = field;
    if (crop->width)
        text_add(text, "%dx%d", crop->width, crop->height);
}

bool parse_buckets(void *field, const char *text, samepix_error *error) {
    struct buckets *buckets = field;
    *buckets = (struct buckets){.is_auto = !strcasecmp(text, "auto")};
    for (const char *at = text; !buckets->is_auto; at++) {
        char size[32] = "";
        const size_t length = strcspn(at, ",");
        if (buckets->count == MAX_BUCKETS)
            return fail(error, SAMEPIX_BAD_REQUEST, "there are more than %d", MAX_BUCKETS);
        if (length < sizeof size)
            memcpy(size, at, length);
        /* "512,768" is more likely one bucket than two squares. */
        if (!size[strspn(size, " 0123456789")] ||
            !parse_extent(size, false, &buckets->at[buckets->count++], error))
            return fail(error, SAMEPIX_BAD_REQUEST, "'%.*s' is not a size; write WxH,WxH,... or auto",
                        (int)MIN(length, 80), at);
        at += length;
        if (!*at)
            break;
    }
    return true;
}

void show_buckets(const void *field, struct text *text) {
    const struct buckets *buckets = field;
    for (int index = 0; index < buckets->count; index++)
        text_add(text, "%s%dx%d", index ? "," : "", buckets->at[index].width, buckets->at[index].height);
}
