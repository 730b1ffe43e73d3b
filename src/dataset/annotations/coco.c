#include "dataset/annotations/coco.h"

#include <stdio.h>

#include "base/bytes.h"
#include "dataset/annotations/decimal.h"
#include "dataset/annotations/json_scan.h"

struct parser {
    struct coco *coco;
    struct scanner scanner;
    struct hash_map image_ids, respelled_ids; /* the second has "7" for 7, and 7 for "7" */
    samepix_error *error;
};

/* As in Python, 7 and 7.0 are one id, and "7" is another. */
static uint64_t hash_id(struct bytes id) {
    size_t size = id.size;
    while (size && id.data[size - 1] == '0')
        size--;
    return hash_bytes(id.data, size && id.data[size - 1] == '.' ? size - 1 : id.size, 0);
}

static uint64_t hash_respelled_id(struct bytes id) {
    char quoted[32];
    if (*id.data == '"')
        return hash_id((struct bytes){id.data + 1, id.size - 2});
    snprintf(quoted, sizeof quoted, "\"%.*s\"", (int)MIN(id.size, sizeof quoted), id.data);
    return hash_id(bytes_of_text(quoted));
}

static size_t line_of(const struct parser *parser, const uint8_t *place) {
    size_t line = 1;
    for (const uint8_t *at = parser->coco->file.data; at < place; at++)
        line += *at == '\n';
    return line;
}

static bool fail_at(const struct parser *parser, const uint8_t *place, const char *cause) {
    return fail(parser->error, SAMEPIX_BAD_INPUT, "line %zu, byte %zu: %s", line_of(parser, place),
                (size_t)(place - parser->coco->file.data) + 1, cause);
}

static bool fail_syntax(const struct parser *parser) {
    const uint8_t *at = parser->scanner.at;
    return fail_at(parser, at,
                   at == parser->scanner.end ? "the JSON ends too soon; the file is truncated"
                   : !*at                    ? "it holds NUL bytes; save UTF-16 text as UTF-8"
                                             : "this is not valid JSON");
}

/* Reads an object, and finds the members with these names. */
static bool read_entry(struct parser *parser, const char *const *names, size_t count, struct bytes *values,
                       struct bytes *text) {
    struct scanner *scanner = &parser->scanner;
    struct bytes key;
    memset(values, 0, count * sizeof *values);
    if (!scan_enter(scanner, '{')) {
        const struct bytes other = scan_value(scanner);
        return other.size ? fail_at(parser, other.data, "an object should stand here") : fail_syntax(parser);
    }
    text->data = scanner->at - 1;
    while (scan_member(scanner, &key)) {
        const struct bytes value = scan_value(scanner);
        for (size_t index = 0; index < count; index++)
            values[index] = scanned_is(key, names[index]) ? value : values[index];
    }
    text->size = (size_t)(scanner->at - text->data);
    return !scanner->has_failed || fail_syntax(parser);
}

/* Some tools write sizes as strings. */
static double side_of(struct bytes text) {
    double side;
    if (text.size > 2 && *text.data == '"')
        text = (struct bytes){text.data + 1, text.size - 2};
    return decimal_parse(text, &side) ? side : 0;
}

static bool read_image(struct parser *parser) {
    enum { ID, FILE_NAME, URL, WIDTH, HEIGHT, COUNT };
    static const char *const names[] = {"id", "file_name", "coco_url", "width", "height"};
    struct coco *coco = parser->coco;
    struct bytes values[COUNT];
    struct coco_image image = {.name = coco->names.size, .first_annotation = COCO_NONE};
    if (!read_entry(parser, names, COUNT, values, &image.text))
        return false;
    const struct bytes name = values[values[FILE_NAME].size ? FILE_NAME : URL];
    if (!scanned_string(name, &coco->names, parser->error))
        return parser->error->status != SAMEPIX_NO_MEMORY &&
               fail_at(parser, image.text.data, "this image has no file_name that can be read");
    if (!values[ID].size || hash_map_get(&parser->image_ids, hash_id(values[ID])) >= 0)
        return fail_at(parser, image.text.data,
                       values[ID].size ? "this image has the id of an earlier one" : "this image has no id");
    if (side_of(values[WIDTH]) > 0 && side_of(values[HEIGHT]) > 0)
        image.size = (struct vertex){side_of(values[WIDTH]), side_of(values[HEIGHT])};
    return hash_map_set(&parser->image_ids, hash_id(values[ID]), (int64_t)coco_image_count(coco),
                        parser->error) &&
           hash_map_set(&parser->respelled_ids, hash_respelled_id(values[ID]),
                        (int64_t)coco_image_count(coco), parser->error) &&
           buffer_append(&coco->images, &image, sizeof image, parser->error);
}

/* The images may come later in the file, so `image` holds the hash of the id until link_annotations(). */
static bool read_annotation(struct parser *parser) {
    enum { IMAGE_ID, SEGMENTS, COUNT };
    static const char *const names[] = {"image_id", "segments_info"};
    struct bytes values[COUNT];
    struct coco_annotation annotation = {0};
    if (!read_entry(parser, names, COUNT, values, &annotation.text))
        return false;
    if (values[SEGMENTS].size)
        return fail_at(parser, annotation.text.data,
                       "panoptic annotations cannot be rewritten; --masks resizes their PNG files");
    annotation.image = (int64_t)hash_id(values[IMAGE_ID]);
    return buffer_append(&parser->coco->annotations, &annotation, sizeof annotation, parser->error);
}

static bool read_category(struct parser *parser) {
    enum { ID, NAME, KEYPOINTS, COUNT };
    static const char *const names[] = {"id", "name", "keypoints"};
    struct coco *coco = parser->coco;
    struct bytes values[COUNT];
    struct keypoint_order order = {0};
    struct coco_category category = {.name = coco->names.size};
    if (!read_entry(parser, names, COUNT, values, &category.text))
        return false;
    keypoint_order_from_names(values[KEYPOINTS], &order);
    category.order = order.count ? (int64_t)(coco->orders.size / sizeof order) : COCO_NONE;
    return (scanned_string(values[NAME], &coco->names, parser->error) ||
            buffer_append(&coco->names, "", 1, parser->error)) &&
           (!order.count || buffer_append(&coco->orders, &order, sizeof order, parser->error)) &&
           hash_map_set(&coco->category_ids, hash_id(values[ID]),
                        (int64_t)(coco->categories.size / sizeof category), parser->error) &&
           buffer_append(&coco->categories, &category, sizeof category, parser->error);
}

static bool read_list(struct parser *parser, bool (*read)(struct parser *), struct bytes *text) {
    struct scanner *scanner = &parser->scanner;
    if (text->size)
        return fail_at(parser, scanner->at, "the file has a list of this name already");
    if (!scan_enter(scanner, '['))
        return scan_peek(scanner) ? fail_at(parser, scanner->at, "a list should stand here")
                                  : fail_syntax(parser);
    text->data = scanner->at - 1;
    while (scan_item(scanner))
        if (!read(parser))
            return false;
    text->size = (size_t)(scanner->at - text->data);
    return true;
}

static bool read_file(struct parser *parser) {
    struct coco *coco = parser->coco;
    struct scanner *scanner = &parser->scanner;
    struct bytes key, category_list = {0};
    const bool is_object = scan_enter(scanner, '{');
    bool done = true;
    while (done && is_object && scan_member(scanner, &key)) {
        if (scanned_is(key, "images"))
            done = read_list(parser, read_image, &coco->image_list);
        else if (scanned_is(key, "annotations") && scan_peek(scanner) != 'n')
            done = read_list(parser, read_annotation, &coco->annotation_list);
        else if (scanned_is(key, "categories") && scan_peek(scanner) == '[')
            done = read_list(parser, read_category, &category_list);
        else
            scan_value(scanner);
    }
    coco->categories_hash = hash_bytes(category_list.data, category_list.size, 0);
    scan_peek(scanner);
    if (done && is_object && (scanner->has_failed || scanner->at != scanner->end))
        return fail_syntax(parser);
    if (done && coco->file.size > 1 && !is_object && memchr(coco->file.data, '\0', MIN(coco->file.size, 4)))
        return fail(parser->error, SAMEPIX_BAD_INPUT, "it holds NUL bytes; save UTF-16 text as UTF-8");
    return done &&
           (coco->image_list.size || fail(parser->error, SAMEPIX_BAD_INPUT,
                                          "this is no COCO file: it is not a JSON object with \"images\""));
}

static void link_annotations(struct parser *parser) {
    struct coco *coco = parser->coco;
    struct coco_annotation *annotations = (struct coco_annotation *)coco->annotations.data;
    struct coco_image *images = (struct coco_image *)coco->images.data;
    for (int64_t index = (int64_t)(coco->annotations.size / sizeof *annotations); index--;) {
        struct coco_annotation *annotation = &annotations[index];
        const uint64_t id = (uint64_t)annotation->image;
        if ((annotation->image = hash_map_get(&parser->image_ids, id)) == COCO_NONE) {
            annotation->image = hash_map_get(&parser->respelled_ids, id);
            coco->has_mixed_ids |= annotation->image != COCO_NONE;
        }
        if (annotation->image == COCO_NONE) {
            coco->orphans++;
        } else {
            annotation->next = images[annotation->image].first_annotation;
            images[annotation->image].first_annotation = index;
        }
    }
}

bool coco_parse(struct coco *coco, struct bytes file, samepix_error *error) {
    coco->file = without_byte_order_mark(file);
    struct parser parser = {coco, scanner_of(coco->file), .error = error};
    const bool done = read_file(&parser);
    if (done)
        link_annotations(&parser);
    hash_map_free(&parser.image_ids);
    hash_map_free(&parser.respelled_ids);
    return done;
}

void coco_free(struct coco *coco) {
    struct buffer *buffers[] = {&coco->images, &coco->annotations, &coco->categories, &coco->orders,
                                &coco->names};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
    hash_map_free(&coco->category_ids);
    *coco = (struct coco){0};
}

const struct coco_category *coco_category(const struct coco *coco, struct bytes id) {
    const int64_t index = hash_map_get(&coco->category_ids, hash_id(id));
    return index < 0 ? NULL : (const struct coco_category *)coco->categories.data + index;
}

uint64_t coco_image_hash(const struct coco *coco, size_t image, uint64_t seed) {
    const struct coco_image *entry = coco_image(coco, image);
    uint64_t hash = hash_bytes(entry->text.data, entry->text.size, seed ^ coco->categories_hash);
    for (int64_t index = entry->first_annotation; index != COCO_NONE;
         index = coco_annotation(coco, index)->next)
        hash = hash_bytes(coco_annotation(coco, index)->text.data, coco_annotation(coco, index)->text.size,
                          hash);
    return hash;
}
