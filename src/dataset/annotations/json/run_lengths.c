#include "dataset/annotations/json/run_lengths.h"

#include <inttypes.h>
#include <math.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/moving.h"
#include "dataset/annotations/pixel_map.h"

/* A packed count is signed, in letters of five bits from the lowest up. From the fourth on, it is the
 * difference from the count two before. */
enum { FIRST_LETTER = '0', LETTER_BITS = 5, MORE = 1 << LETTER_BITS, SIGN = MORE / 2, MAX_LETTERS = 10 };

struct runs {
    const int64_t *at;
    size_t count;
};

static struct runs runs_of(const struct rewriter *rewriter) {
    return (struct runs){(const int64_t *)rewriter->runs.data, rewriter->runs.size / sizeof(int64_t)};
}

static void add_run(struct rewriter *rewriter, int64_t length) {
    put_into(rewriter, &rewriter->runs, &length, sizeof length);
}

static bool read_packed(struct rewriter *rewriter, const uint8_t *text, int64_t pixels) {
    while (*text) {
        int64_t length = 0, weight = 1;
        unsigned bits = MORE;
        for (int letters = 0; bits & MORE; letters++, weight *= MORE) {
            if ((bits = *text++ - (unsigned)FIRST_LETTER) >= 2 * MORE || letters == MAX_LETTERS)
                return false;
            length += (bits % MORE) * weight;
        }
        const struct runs runs = runs_of(rewriter);
        length += (bits & SIGN ? -weight : 0) + (runs.count > 2 ? runs.at[runs.count - 2] : 0);
        if (length < 0 || length > pixels)
            return false;
        add_run(rewriter, length);
    }
    return true;
}

static bool read_listed(struct rewriter *rewriter, struct bytes list) {
    struct scanner scanner = scanner_of(list);
    if (!scan_enter(&scanner, '['))
        return false;
    for (double length; scan_item(&scanner); add_run(rewriter, (int64_t)length))
        if (!decimal_parse(scan_value(&scanner), &length) || length < 0 || length != floor(length))
            return false;
    return true;
}

static bool read_counts(struct rewriter *rewriter, struct bytes counts, samepix_error *error) {
    const int64_t pixels = (int64_t)rewriter->map.from.width * rewriter->map.from.height;
    const bool is_packed = counts.size && *counts.data == '"';
    rewriter->runs.size = rewriter->words.size = 0;
    if (is_packed && !scanned_string(counts, &rewriter->words, error))
        return false;
    const bool is_read =
        is_packed ? read_packed(rewriter, rewriter->words.data, pixels) : read_listed(rewriter, counts);
    if (!rewriter_check(rewriter, error))
        return false;
    const struct runs runs = runs_of(rewriter);
    int64_t total = 0;
    for (size_t index = 0; index < runs.count && total <= pixels; index++)
        total += runs.at[index];
    return (is_read && total == pixels) ||
           fail(error, SAMEPIX_BAD_INPUT, "its counts are not run lengths that add up to %" PRId64 " pixels",
                pixels);
}

static bool check_size(struct rewriter *rewriter, struct bytes size, samepix_error *error) {
    const struct extent image = rewriter->map.from;
    struct scanner scanner = scanner_of(size);
    struct vertex mask;
    if (!scan_enter(&scanner, '[') || !scan_item(&scanner) || !decimal_parse(scan_value(&scanner), &mask.y) ||
        !scan_item(&scanner) || !decimal_parse(scan_value(&scanner), &mask.x) || scan_item(&scanner))
        return fail(error, SAMEPIX_BAD_INPUT, "its size is not [height, width]");
    return (rewriter->evidence ? is_image_size(rewriter, mask)
                               : mask.x == image.width && mask.y == image.height) ||
           fail(error, SAMEPIX_BAD_INPUT, "its mask is %gx%g, and the image is %dx%d", mask.x, mask.y,
                image.width, image.height);
}

/* The part of a run that lies in one column. */
struct stretch {
    int64_t x, top, bottom;
};

struct stretches {
    struct runs runs;
    int64_t height, place, end;
    size_t next;
};

static bool next_stretch(struct stretches *all, struct stretch *stretch) {
    for (; all->place == all->end; all->next += 2) {
        if (all->next + 1 >= all->runs.count)
            return false;
        all->place += all->runs.at[all->next];
        all->end = all->place + all->runs.at[all->next + 1];
    }
    const int64_t top = all->place % all->height, length = MIN(all->end - all->place, all->height - top);
    *stretch = (struct stretch){all->place / all->height, top, top + length};
    all->place += length;
    return true;
}

static struct mask_measure measure_runs(struct runs runs, int64_t height) {
    struct stretches all = {runs, height};
    struct mask_measure measure = {0};
    for (struct stretch stretch; next_stretch(&all, &stretch); measure.area += stretch.bottom - stretch.top) {
        const struct bounds own = {(double)stretch.x, (double)stretch.top, (double)stretch.x + 1,
                                   (double)stretch.bottom};
        const struct bounds box = measure.area ? measure.box : own;
        measure.box =
            (struct bounds){box.left, MIN(box.top, own.top), own.right, MAX(box.bottom, own.bottom)};
    }
    return measure;
}

/* One axis of the pixels in an object's box. */
struct span {
    int64_t start, length, step;
};

/* Only the object's box is unpacked, as most objects are small beside their image. */
static bool unpack(struct rewriter *rewriter, struct bounds box, struct span *across, struct span *down,
                   samepix_error *error) {
    *down = (struct span){(int64_t)box.top, (int64_t)(box.bottom - box.top), 1};
    *across = (struct span){(int64_t)box.left, (int64_t)(box.right - box.left), down->length};
    const size_t size = (size_t)(across->length * down->length);
    if (!buffer_reserve(&rewriter->pixels, size + 1, error))
        return false;
    uint8_t *pixels = memset(rewriter->pixels.data, 0, size);
    struct stretches all = {runs_of(rewriter), rewriter->map.from.height};
    for (struct stretch stretch; next_stretch(&all, &stretch);)
        memset(pixels + (stretch.x - across->start) * across->step + stretch.top - down->start, 1,
               (size_t)(stretch.bottom - stretch.top));
    return true;
}

static bool holds(struct span span, int32_t place) {
    return place >= span.start && place < span.start + span.length;
}

struct gatherer {
    struct rewriter *rewriter;
    int64_t run_start, ones_end;
};

static inline void add_one(struct gatherer *gatherer, int64_t place) {
    if (place != gatherer->ones_end || !gatherer->ones_end) {
        if (gatherer->ones_end)
            add_run(gatherer->rewriter, gatherer->ones_end - gatherer->run_start);
        add_run(gatherer->rewriter, place - gatherer->ones_end);
        gatherer->run_start = place;
    }
    gatherer->ones_end = place + 1;
}

static void gather_by_axes(struct gatherer *gatherer, struct pixel_map map, struct span across,
                           struct span down) {
    const struct rewriter *rewriter = gatherer->rewriter;
    const int64_t height = rewriter->map.to.height;
    int64_t top = 0, bottom = height;
    while (top < bottom && !holds(down, map.rows[top]))
        top++;
    while (top < bottom && !holds(down, map.rows[bottom - 1]))
        bottom--;
    for (int64_t x = 0; x < rewriter->map.to.width; x++) {
        if (!holds(across, map.columns[x]))
            continue;
        const uint8_t *column = rewriter->pixels.data + (map.columns[x] - across.start) * across.step;
        for (int64_t y = top; y < bottom; y++)
            if (holds(down, map.rows[y]) && column[(map.rows[y] - down.start) * down.step])
                add_one(gatherer, x * height + y);
    }
}

static void gather_by_pixels(struct gatherer *gatherer, const int32_t *sources, struct span across,
                             struct span down) {
    const struct rewriter *rewriter = gatherer->rewriter;
    const struct extent from = rewriter->map.from, to = rewriter->map.to;
    for (int64_t place = 0; place < (int64_t)to.width * to.height; place++) {
        const int32_t source = sources[place], x = source % from.width, y = source / from.width;
        if (source >= 0 && holds(across, x) && holds(down, y) &&
            rewriter->pixels.data[(x - across.start) * across.step + y - down.start])
            add_one(gatherer, place);
    }
}

static void gather(struct rewriter *rewriter, struct pixel_map map, struct span across, struct span down) {
    const int64_t pixels = (int64_t)rewriter->map.to.width * rewriter->map.to.height;
    const bool transposes = rewriter->map.matrix[0][0] == 0;
    struct gatherer gatherer = {rewriter};
    rewriter->runs.size = 0;
    if (map.sources)
        gather_by_pixels(&gatherer, map.sources, across, down);
    else
        gather_by_axes(&gatherer, map, transposes ? down : across, transposes ? across : down);
    if (gatherer.ones_end)
        add_run(rewriter, gatherer.ones_end - gatherer.run_start);
    if (gatherer.ones_end < pixels)
        add_run(rewriter, pixels - gatherer.ones_end);
}

static void put_packed(struct rewriter *rewriter, int64_t number) {
    for (bool has_more = true; has_more;) {
        const int64_t bits = (number % MORE + MORE) % MORE;
        number = (number - bits) / MORE;
        has_more = number != (bits & SIGN ? -1 : 0);
        const char letter[] = {(char)(FIRST_LETTER + bits + (has_more ? MORE : 0)), '\0'};
        put_text(rewriter, *letter == '\\' ? "\\\\" : letter);
    }
}

static void put_counts(struct rewriter *rewriter, bool is_packed) {
    const struct runs runs = runs_of(rewriter);
    put_text(rewriter, is_packed ? "\"" : "[");
    for (size_t index = 0; index < runs.count; index++) {
        if (is_packed) {
            put_packed(rewriter, runs.at[index] - (index > 2 ? runs.at[index - 2] : 0));
        } else {
            put_text(rewriter, index ? "," : "");
            put_number(rewriter, (double)runs.at[index], 0);
        }
    }
    put_text(rewriter, is_packed ? "\"" : "]");
}

static void put_mask(struct rewriter *rewriter, struct bytes object) {
    struct scanner scanner = scanner_of(object);
    struct bytes key;
    scan_enter(&scanner, '{');
    for (const char *before = "{"; scan_member(&scanner, &key); before = ",") {
        const struct bytes value = scan_value(&scanner);
        put_key(rewriter, before, key);
        if (scanned_is(key, "counts"))
            put_counts(rewriter, *value.data == '"');
        else if (scanned_is(key, "size"))
            put_list(rewriter, (const double[]){rewriter->map.to.height, rewriter->map.to.width}, 2, 0);
        else
            put_bytes(rewriter, value);
    }
    put_text(rewriter, "}");
}

bool run_lengths_rewrite(struct rewriter *rewriter, struct bytes object, struct mask_measure *measure,
                         enum cut *cut, samepix_error *error) {
    *measure = (struct mask_measure){0};
    if (!check_size(rewriter, scanned_member(object, "size"), error))
        return false;
    if (rewriter->evidence)
        return true;
    struct pixel_map map;
    struct span across, down;
    if (!read_counts(rewriter, scanned_member(object, "counts"), error))
        return false;
    const struct mask_measure before = measure_runs(runs_of(rewriter), rewriter->map.from.height);
    if (!find_pixel_map(rewriter, &map, error) || !unpack(rewriter, before.box, &across, &down, error))
        return false;
    gather(rewriter, map, across, down);
    if (!rewriter_check(rewriter, error))
        return false;
    *measure = measure_runs(runs_of(rewriter), rewriter->map.to.height);
    *cut = !before.area                               ? CUT_NONE
           : !measure->area                           ? CUT_ALL
           : !shows_whole(&rewriter->map, before.box) ? CUT_PART
                                                      : CUT_NONE;
    put_mask(rewriter, object);
    struct stretches all = {runs_of(rewriter), rewriter->map.to.height};
    for (struct stretch stretch; rewriter->draws && next_stretch(&all, &stretch);)
        add_mark(rewriter, MARK_AREA, (struct vertex){(double)stretch.x, (double)stretch.top},
                 (struct vertex){(double)stretch.x + 1, (double)stretch.bottom});
    return true;
}
