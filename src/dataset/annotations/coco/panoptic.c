/* A panoptic annotation lists the segments of a PNG, in which each pixel's colour is its segment's id. Their
 * boxes and areas are measured in the new PNG. */
#include "dataset/annotations/coco/coco.h"
#include "dataset/annotations/json/classes.h"
#include "dataset/annotations/json/run_lengths.h"
#include "dataset/annotations/moving.h"

struct segments {
    struct hash_map places; /* in `measures`, by the id */
    struct buffer measures;
};

static bool add_stretch(struct segments *segments, int64_t id, struct bounds own, samepix_error *error) {
    const int64_t place = hash_map_get(&segments->places, hash_number(id, 0));
    const struct mask_measure first = {(int64_t)(own.right - own.left), own};
    if (place < 0 || !segments->measures.data)
        return hash_map_set(&segments->places, hash_number(id, 0),
                            (int64_t)(segments->measures.size / sizeof first), error) &&
               buffer_append(&segments->measures, &first, sizeof first, error);
    struct mask_measure *measure = (struct mask_measure *)segments->measures.data + place;
    const struct bounds box = measure->box;
    *measure =
        (struct mask_measure){measure->area + first.area,
                              {MIN(box.left, own.left), box.top, MAX(box.right, own.right), own.bottom}};
    return true;
}

static bool measure_segments(struct rewriter *rewriter, struct segments *segments, samepix_error *error) {
    const struct annotated_image *image = rewriter->image;
    const uint8_t *row;
    struct extent size;
    if (!image->read_mask)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "panoptic annotations need their PNG files; name the folder with --masks");
    if (!image->read_mask(image->context, &row, &size, error))
        return false;
    for (int32_t y = 0; y < size.height; y++, row += 3 * (size_t)size.width) {
        for (int32_t start = 0, x = 1; x <= size.width; x++) {
            const uint8_t *colour = row + 3 * (size_t)start;
            if (x < size.width && !memcmp(colour, row + 3 * (size_t)x, 3))
                continue;
            if (!add_stretch(segments, colour[0] | colour[1] << 8 | colour[2] << 16,
                             (struct bounds){start, y, x, y + 1}, error))
                return false;
            start = x;
        }
    }
    return true;
}

static bool edit_measure(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                         samepix_error *error) {
    const struct mask_measure *measure = context;
    const struct bounds box = measure->box;
    if (scanned_is(key, "area"))
        put_number(rewriter, (double)measure->area, 0);
    else if (scanned_is(key, "bbox"))
        put_list(rewriter, (const double[]){box.left, box.top, box.right - box.left, box.bottom - box.top}, 4,
                 0);
    else
        return check_not_stale(rewriter, key, value, error);
    return true;
}

static bool edit_segment(struct rewriter *rewriter, void *context, struct bytes key, struct bytes segment,
                         samepix_error *error) {
    struct segments *segments = context;
    struct scanner box = scanner_of(scanned_member(segment, "bbox"));
    const double *at;
    size_t count;
    double id;
    if (!read_number(scanned_member(segment, "id"), &id))
        return fail(error, SAMEPIX_BAD_INPUT, "a segment has no id");
    const int64_t place = hash_map_get(&segments->places, hash_number((int64_t)id, 0));
    const bool is_cut =
        read_numbers(rewriter, &box, &at, &count) && count == 4 &&
        !shows_whole(&rewriter->map, (struct bounds){at[0], at[1], at[0] + at[2], at[1] + at[3]});
    count_object(rewriter, place < 0 ? CUT_ALL : is_cut ? CUT_PART : CUT_NONE);
    if (place < 0)
        return true;
    struct mask_measure *measure = (struct mask_measure *)segments->measures.data + place;
    name_object_by(rewriter, scanned_member(segment, "category_id"));
    mark_box(rewriter, measure->box);
    return put_edited(rewriter, segment, (struct editor){measure, edit_measure}, error);
}

static bool edit_annotation(struct rewriter *rewriter, void *context, struct bytes key, struct bytes value,
                            samepix_error *error) {
    if (!scanned_is(key, "segments_info"))
        return check_not_stale(rewriter, key, value, error);
    return opens_with(value, '[') ? put_edited(rewriter, value, (struct editor){context, edit_segment}, error)
                                  : fail(error, SAMEPIX_BAD_INPUT, "its segments_info is not a list");
}

bool coco_put_segments(struct rewriter *rewriter, struct bytes annotation, samepix_error *error) {
    struct segments segments = {0};
    const bool done = rewriter->evidence ||
                      (measure_segments(rewriter, &segments, error) &&
                       put_edited(rewriter, annotation, (struct editor){&segments, edit_annotation}, error));
    hash_map_free(&segments.places);
    buffer_free(&segments.measures);
    return done;
}
