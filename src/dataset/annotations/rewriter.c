#include "dataset/annotations/rewriter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/moving.h"

struct rewriter *rewriter_begin(struct annotator *annotator, samepix_error *error) {
    if (!annotator->rewriter && !(annotator->rewriter = calloc(1, sizeof(struct rewriter)))) {
        (void)fail_memory(error);
        return NULL;
    }
    struct rewriter *rewriter = annotator->rewriter;
    rewriter->draws = annotator->draws;
    rewriter->text = annotator->text;
    rewriter->marks = annotator->marks;
    rewriter->needs_boxes = annotator->needs_boxes;
    rewriter->names = annotator->names;
    rewriter->text.size = rewriter->marks.size = rewriter->names.size = 0;
    rewriter->signs = (struct box_signs){0};
    rewriter->counts = (struct object_counts){0};
    rewriter->lacks_memory = false;
    return rewriter;
}

bool rewriter_end(struct annotator *annotator, bool done, samepix_error *error) {
    const struct rewriter *rewriter = annotator->rewriter;
    annotator->text = rewriter->text;
    annotator->marks = rewriter->marks;
    annotator->names = rewriter->names;
    annotator->signs = rewriter->signs;
    annotator->counts = rewriter->counts;
    annotator->is_upright = rewriter->is_upright;
    return rewriter_check(rewriter, error) && done;
}

bool rewriter_check(const struct rewriter *rewriter, samepix_error *error) {
    return !rewriter->lacks_memory || fail_memory(error);
}

void annotator_free(struct annotator *annotator) {
    struct rewriter *rewriter = annotator->rewriter;
    buffer_free(&annotator->text);
    buffer_free(&annotator->marks);
    buffer_free(&annotator->names);
    if (!rewriter)
        return;
    struct buffer *buffers[] = {&rewriter->polygon, &rewriter->spare_polygon, &rewriter->numbers,
                                &rewriter->words,   &rewriter->new_values,    &rewriter->runs,
                                &rewriter->pixels,  &rewriter->field_values,  &rewriter->pixel_maps};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    hash_map_free(&rewriter->pixel_map_places);
    free(rewriter);
    annotator->rewriter = NULL;
}

struct map map_as_drawn(const struct annotated_image *image, bool is_upright) {
    if (!is_upright)
        return image->map;
    struct map map = map_stored(image->map.from, image->tag);
    map_add(&map, &image->map);
    map_add_orientation(&map, image->kept_tag);
    return map;
}

void rewriter_aim(struct rewriter *rewriter, const struct annotated_image *image, bool is_upright) {
    static const struct annotation_options defaults;
    const struct map *map = &rewriter->map;
    rewriter->image = image;
    rewriter->options = image->options ? image->options : &defaults;
    rewriter->map = map_as_drawn(image, is_upright);
    rewriter->is_upright = is_upright;
    rewriter->keeps_boxes = map_keeps_boxes(map);
    rewriter->mirrors = map_mirrors(map);
    rewriter->crops = !shows_whole(map, bounds_of_extent(map->from));
    const struct vertex first = map_point(map, (struct vertex){0}),
                        last = map_point(map, (struct vertex){map->from.width, map->from.height});
    rewriter->stretches = rewriter->keeps_boxes && !rewriter->crops && map->matrix[0][0] > 0 &&
                          hypot(first.x, first.y) < SLACK &&
                          hypot(last.x - map->to.width, last.y - map->to.height) < SLACK;
}

static bool has_extent(struct vertex size, struct extent extent) {
    return size.x == extent.width && size.y == extent.height;
}

bool moves_nothing(const struct rewriter *rewriter) {
    const struct map *map = &rewriter->map;
    return rewriter->stretches && map->from.width == map->to.width && map->from.height == map->to.height;
}

/* Some tools show the upright photo, and still state the stored size. */
bool is_image_size(struct rewriter *rewriter, struct vertex size) {
    if (size.x <= 0 || size.y <= 0)
        return true;
    if (rewriter->evidence)
        rewriter->evidence->size = size;
    return rewriter->evidence || has_extent(size, rewriter->map.from) ||
           has_extent(size, rewriter->image->map.from);
}

bool check_image_size(struct rewriter *rewriter, struct vertex size, samepix_error *error) {
    return is_image_size(rewriter, size) ||
           fail(error, SAMEPIX_BAD_INPUT, "the size there is %gx%g, and the image is %dx%d", size.x, size.y,
                rewriter->map.from.width, rewriter->map.from.height);
}

void put_into(struct rewriter *rewriter, struct buffer *buffer, const void *bytes, size_t size) {
    samepix_error unread;
    rewriter->lacks_memory |= !buffer_append(buffer, bytes, size, &unread);
}

void put_bytes(struct rewriter *rewriter, struct bytes bytes) {
    put_into(rewriter, &rewriter->text, bytes.data, bytes.size);
}

void put_range(struct rewriter *rewriter, const uint8_t *start, const uint8_t *end) {
    put_bytes(rewriter, bytes_between(start, end));
}

void put_text(struct rewriter *rewriter, const char *text) {
    put_bytes(rewriter, bytes_of_text(text));
}

void put_number(struct rewriter *rewriter, double value, int places) {
    char text[DECIMAL_TEXT_SIZE];
    put_into(rewriter, &rewriter->text, text, decimal_format(value, places, text));
}

void name_object(struct rewriter *rewriter, int64_t class, struct bytes title) {
    struct mark *object = &rewriter->object;
    if (!rewriter->draws)
        return;
    object->label = -1;
    object->is_part = false;
    object->name = class < 0 && title.size ? rewriter->names.size + 1 : 0;
    put_into(rewriter, &rewriter->names, title.data, object->name ? title.size : 0);
    put_into(rewriter, &rewriter->names, "", object->name > 0);
    object->class = class < 0 ? (int64_t)(hash_bytes(title.data, title.size, 0) % INT32_MAX) : class;
    snprintf(object->title, sizeof object->title, "%.*s", (int)MIN(title.size, 20),
             title.size ? (const char *)title.data : "");
}

int64_t class_number(double number) {
    return number >= 0 && number <= INT32_MAX && number == floor(number) ? (int64_t)number : -1;
}

void number_object(struct rewriter *rewriter, double number, struct bytes title) {
    name_object(rewriter, MAX(class_number(number), 0), title);
    rewriter->object.label = class_number(number);
}

void count_object(struct rewriter *rewriter, enum cut cut) {
    rewriter->counts.kept += cut != CUT_ALL;
    rewriter->counts.clipped += cut == CUT_PART;
    rewriter->counts.dropped += cut == CUT_ALL;
}

void add_mark(struct rewriter *rewriter, enum mark_kind kind, struct vertex from, struct vertex to) {
    if (!rewriter->draws)
        return;
    /* Shapes may overhang the image by any amount, and a preview walks along each line. */
    const struct bounds frame = bounds_of_extent(rewriter->map.to);
    rewriter->object.kind = kind;
    rewriter->object.from = vertex_clamp(from, frame);
    rewriter->object.to = vertex_clamp(to, frame);
    put_into(rewriter, &rewriter->marks, &rewriter->object, sizeof rewriter->object);
}

static void mark_lines(struct rewriter *rewriter, const struct vertex *at, size_t count, bool is_closed) {
    for (size_t index = 0; rewriter->draws && index + !is_closed < count; index++)
        add_mark(rewriter, MARK_LINE, at[index], at[(index + 1) % count]);
}

void mark_box(struct rewriter *rewriter, struct bounds box) {
    const struct vertex corners[] = {
        {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}};
    mark_lines(rewriter, corners, COUNT_OF(corners), true);
    add_mark(rewriter, MARK_CLASS, corners[0], corners[2]);
}

void mark_outline(struct rewriter *rewriter, bool is_closed, bool has_title) {
    const struct vertex *at = vertices_of(rewriter);
    mark_lines(rewriter, at, vertex_count(rewriter), is_closed);
    if (!has_title || !vertex_count(rewriter))
        return;
    const struct bounds box = bounds_around(at, vertex_count(rewriter));
    add_mark(rewriter, MARK_CLASS, (struct vertex){box.left, box.top},
             (struct vertex){box.right, box.bottom});
}
