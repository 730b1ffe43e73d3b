#include "dataset/annotations/run_lengths.h"

#include <inttypes.h>
#include <math.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/json_scan.h"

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
    const int64_t pixels = (int64_t)rewriter->projection.input.x * (int64_t)rewriter->projection.input.y;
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

static bool check_size(const struct rewriter *rewriter, struct bytes size, samepix_error *error) {
    const struct vertex image = rewriter->projection.input;
    struct scanner scanner = scanner_of(size);
    struct vertex mask;
    if (!scan_enter(&scanner, '[') || !scan_item(&scanner) || !decimal_parse(scan_value(&scanner), &mask.y) ||
        !scan_item(&scanner) || !decimal_parse(scan_value(&scanner), &mask.x) || scan_item(&scanner))
        return fail(error, SAMEPIX_BAD_INPUT, "its size is not [height, width]");
    return (mask.x == image.x && mask.y == image.y) ||
           fail(error, SAMEPIX_BAD_INPUT, "its mask is %gx%g, and the image is %gx%g", mask.x, mask.y,
                image.x, image.y);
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

static struct mask_measure measure_runs(struct runs runs, double height) {
    struct stretches all = {runs, (int64_t)height};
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
    struct stretches all = {runs_of(rewriter), (int64_t)rewriter->projection.input.y};
    for (struct stretch stretch; next_stretch(&all, &stretch);)
        memset(pixels + (stretch.x - across->start) * across->step + stretch.top - down->start, 1,
               (size_t)(stretch.bottom - stretch.top));
    return true;
}

static bool holds(struct span span, int32_t place) {
    return place >= span.start && place < span.start + span.length;
}

static void gather(struct rewriter *rewriter, struct pixel_map map, struct span across, struct span down) {
    const int64_t width = (int64_t)rewriter->projection.output.x,
                  height = (int64_t)rewriter->projection.output.y;
    int64_t top = 0, bottom = height, run_start = 0, ones_end = 0;
    while (top < bottom && !holds(down, map.rows[top]))
        top++;
    while (top < bottom && !holds(down, map.rows[bottom - 1]))
        bottom--;
    rewriter->runs.size = 0;
    for (int64_t x = 0; x < width; x++) {
        if (!holds(across, map.columns[x]))
            continue;
        const uint8_t *column = rewriter->pixels.data + (map.columns[x] - across.start) * across.step;
        for (int64_t y = top; y < bottom; y++) {
            const int64_t place = x * height + y;
            if (!holds(down, map.rows[y]) || !column[(map.rows[y] - down.start) * down.step])
                continue;
            if (place != ones_end || !ones_end) {
                if (ones_end)
                    add_run(rewriter, ones_end - run_start);
                add_run(rewriter, place - ones_end);
                run_start = place;
            }
            ones_end = place + 1;
        }
    }
    if (ones_end)
        add_run(rewriter, ones_end - run_start);
    if (ones_end < width * height)
        add_run(rewriter, width * height - ones_end);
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
            put_list(rewriter, (const double[]){rewriter->projection.output.y, rewriter->projection.output.x},
                     2, 0);
        else
            put_bytes(rewriter, value);
    }
    put_text(rewriter, "}");
}

bool run_lengths_rewrite(struct rewriter *rewriter, struct bytes object, int64_t class,
                         struct mask_measure *measure, enum cut *cut, samepix_error *error) {
    const struct projection *projection = &rewriter->projection;
    if (!check_size(rewriter, scanned_member(object, "size"), error) ||
        !read_counts(rewriter, scanned_member(object, "counts"), error))
        return false;
    struct mask_measure before = measure_runs(runs_of(rewriter), projection->input.y);
    struct pixel_map map;
    struct span across, down;
    if (!rewriter->find_map(rewriter->context, &map, error) ||
        !unpack(rewriter, before.box, &across, &down, error))
        return false;
    gather(rewriter, map, projection->transposes ? down : across, projection->transposes ? across : down);
    if (!rewriter_check(rewriter, error))
        return false;
    *measure = measure_runs(runs_of(rewriter), projection->output.y);
    *cut = !before.area                        ? CUT_NONE
           : !measure->area                    ? CUT_ALL
           : clip_box(projection, &before.box) ? CUT_PART
                                               : CUT_NONE;
    put_mask(rewriter, object);
    struct stretches all = {runs_of(rewriter), (int64_t)projection->output.y};
    for (struct stretch stretch; rewriter->draws && next_stretch(&all, &stretch);)
        mark(rewriter, MARK_AREA, class, (struct vertex){(double)stretch.x, (double)stretch.top},
             (struct vertex){(double)stretch.x + 1, (double)stretch.bottom});
    return true;
}
