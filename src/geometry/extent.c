#include "geometry/extent.h"

#include "base/limits.h"
#include "base/number.h"

static bool skip(const char **cursor, const char *text) {
    *cursor += strspn(*cursor, " ");
    if (strncasecmp(*cursor, text, strlen(text)) != 0)
        return false;
    *cursor += strlen(text);
    *cursor += strspn(*cursor, " ");
    return true;
}

enum { SIDE_MISSING = INT32_MIN };

static bool scan_named_sides(const char *cursor, int64_t *width, int64_t *height) {
    do {
        int64_t *side = skip(&cursor, "w=") || skip(&cursor, "width=")    ? width
                        : skip(&cursor, "h=") || skip(&cursor, "height=") ? height
                                                                          : NULL;
        if (!side || *side != SIDE_MISSING || !scan_integer(&cursor, side))
            return false;
    } while (skip(&cursor, ","));
    return !*cursor;
}

static bool scan_sides(const char *cursor, int64_t *width, int64_t *height) {
    if (strchr(cursor, '='))
        return scan_named_sides(cursor, width, height);
    skip(&cursor, "");
    scan_integer(&cursor, width);
    if (skip(&cursor, "x") || skip(&cursor, "\xc3\x97"))
        scan_integer(&cursor, height);
    else
        *height = *width;
    return skip(&cursor, "") && !*cursor && (*width != SIDE_MISSING || *height != SIDE_MISSING);
}

bool parse_extent(const char *text, bool open_side, struct extent *extent, samepix_error *error) {
    double pair[2];
    int count;
    if (parse_real_list(text, pair, 2, &count, error) && count == 2)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "'%s' could mean either order; write %gx%g for width first, or h=%g,w=%g", text, pair[0],
                    pair[1], pair[0], pair[1]);
    int64_t sides[2] = {SIDE_MISSING, SIDE_MISSING};
    if (!scan_sides(text, &sides[0], &sides[1]) ||
        (!open_side && (sides[0] == SIDE_MISSING || sides[1] == SIDE_MISSING)))
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a size; write WxH, N or h=H,w=W", text);
    for (int side = 0; side < 2; side++)
        if (sides[side] != SIDE_MISSING && (sides[side] < 1 || sides[side] > MAX_SIDE))
            return fail(error, SAMEPIX_BAD_REQUEST, "each side of '%.80s' must be from 1 to %d", text,
                        MAX_SIDE);
    *extent = (struct extent){(int32_t)MAX(sides[0], 0), (int32_t)MAX(sides[1], 0)};
    return true;
}
