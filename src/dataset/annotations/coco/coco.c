/* Recognising a COCO file, and making its index. */
#include "dataset/annotations/coco/coco.h"

#include <stdio.h>
#include <stdlib.h>

struct parser {
    struct annotation_set *set;
    struct coco *coco;
    struct scanner scanner;
    struct hash_map image_ids, respelled_ids; /* the second has "7" for 7, and 7 for "7" */
    struct buffer name;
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

static bool fail_at(const struct parser *parser, const uint8_t *place, const char *cause) {
    return fail_at_line(parser->set->content, place, cause, parser->error);
}

static bool fail_here(const struct parser *parser) {
    return fail_syntax(parser->set->content, &parser->scanner, parser->error);
}

/* Reads an object, and finds the members with these names. */
static bool read_entry(struct parser *parser, const char *const *names, size_t count, struct bytes *values,
                       struct bytes *text) {
    struct scanner *scanner = &parser->scanner;
    struct bytes key;
    memset(values, 0, count * sizeof *values);
    if (!scan_enter(scanner, '{')) {
        const struct bytes other = scan_value(scanner);
        return other.size ? fail_at(parser, other.data, "an object should stand here") : fail_here(parser);
    }
    text->data = scanner->at - 1;
    while (scan_member(scanner, &key)) {
        const struct bytes value = scan_value(scanner);
        for (size_t index = 0; index < count; index++)
            values[index] = scanned_is(key, names[index]) ? value : values[index];
    }
    text->size = (size_t)(scanner->at - text->data);
    return !scanner->has_failed || fail_here(parser);
}

static bool read_name(struct parser *parser, struct bytes name, struct bytes entry, struct buffer *output) {
    return scanned_string(name, output, parser->error) ||
           (parser->error->status != SAMEPIX_NO_MEMORY &&
            fail_at(parser, entry.data, "this image has no file_name that can be read"));
}

static bool read_image(struct parser *parser) {
    enum { ID, FILE_NAME, URL, WIDTH, HEIGHT, COUNT };
    static const char *const names[] = {"id", "file_name", "coco_url", "width", "height"};
    const int64_t number = (int64_t)set_entry_count(parser->set);
    struct bytes values[COUNT];
    struct set_entry entry = {.place = NO_ANNOTATION};
    parser->name.size = 0;
    if (!read_entry(parser, names, COUNT, values, &entry.text) ||
        !read_name(parser, values[values[FILE_NAME].size ? FILE_NAME : URL], entry.text, &parser->name))
        return false;
    if (!values[ID].size || hash_map_get(&parser->image_ids, hash_id(values[ID])) >= 0)
        return fail_at(parser, entry.text.data,
                       values[ID].size ? "this image has the id of an earlier one" : "this image has no id");
    return hash_map_set(&parser->image_ids, hash_id(values[ID]), number, parser->error) &&
           hash_map_set(&parser->respelled_ids, hash_respelled_id(values[ID]), number, parser->error) &&
           set_add_entry(parser->set, entry, (const char *)parser->name.data,
                         read_size(values[WIDTH], values[HEIGHT]), parser->error);
}

/* The images may come later in the file. So until link_annotations(), `entry` holds the hash of the id, and
 * `next` the name of a panoptic mask. */
static bool read_annotation(struct parser *parser) {
    enum { IMAGE_ID, SEGMENTS, MASK, COUNT };
    static const char *const names[] = {"image_id", "segments_info", "file_name"};
    struct bytes values[COUNT];
    struct coco_annotation annotation = {0};
    if (!read_entry(parser, names, COUNT, values, &annotation.text))
        return false;
    annotation.entry = (int64_t)hash_id(values[IMAGE_ID]);
    annotation.next = values[SEGMENTS].size ? parser->set->names.size : 0;
    return (!annotation.next || read_name(parser, values[MASK], annotation.text, &parser->set->names)) &&
           buffer_append(&parser->coco->annotations, &annotation, sizeof annotation, parser->error);
}

static bool read_category(struct parser *parser) {
    enum { ID, NAME, KEYPOINTS, COUNT };
    static const char *const names[] = {"id", "name", "keypoints"};
    struct coco *coco = parser->coco;
    struct bytes values[COUNT];
    struct keypoint_order order = {0};
    struct coco_category category;
    if (!read_entry(parser, names, COUNT, values, &category.text))
        return false;
    keypoint_order_from_names(values[KEYPOINTS], &order);
    category.name = unquoted(values[NAME]);
    category.order = order.count ? (int64_t)(coco->orders.size / sizeof order) : -1;
    return (!order.count || buffer_append(&coco->orders, &order, sizeof order, parser->error)) &&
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
                                  : fail_here(parser);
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
    parser->set->shared_hash = hash_bytes(category_list.data, category_list.size, 0);
    scan_peek(scanner);
    if (done && is_object && (scanner->has_failed || scanner->at != scanner->end))
        return fail_here(parser);
    if (done && parser->set->content.size > 1 && !is_object &&
        memchr(parser->set->content.data, '\0', MIN(parser->set->content.size, 4)))
        return fail(parser->error, SAMEPIX_BAD_INPUT, "it holds NUL bytes; save UTF-16 text as UTF-8");
    return done &&
           (coco->image_list.size || fail(parser->error, SAMEPIX_BAD_INPUT,
                                          "this is no COCO file: it is not a JSON object with \"images\""));
}

static void link_annotations(struct parser *parser) {
    struct annotation_set *set = parser->set;
    struct coco_annotation *annotations = (struct coco_annotation *)parser->coco->annotations.data;
    for (size_t index = parser->coco->annotations.size / sizeof *annotations; index--;) {
        struct coco_annotation *annotation = &annotations[index];
        const uint64_t id = (uint64_t)annotation->entry;
        if ((annotation->entry = hash_map_get(&parser->image_ids, id)) == NO_ENTRY)
            annotation->entry = hash_map_get(&parser->respelled_ids, id);
        struct set_entry *entry = set_entry(set, annotation->entry);
        set->orphans += !entry;
        if (!entry)
            continue;
        if (annotation->next)
            set_image(set, entry->image)->mask = annotation->next;
        annotation->next = entry->place;
        entry->place = index;
    }
}

static uint64_t stamp_annotations(const struct annotation_set *set, const struct set_entry *entry,
                                  uint64_t stamp) {
    FOR_EACH_ANNOTATION (annotation, set->index, entry)
        stamp = hash_bytes(annotation->text.data, annotation->text.size, stamp);
    return stamp;
}

static bool make_index(struct annotation_set *set, samepix_error *error) {
    struct parser parser = {set, set->index = calloc(1, sizeof(struct coco)), scanner_of(set->content),
                            .error = error};
    const bool done = (parser.coco || fail_memory(error)) && read_file(&parser);
    if (done)
        link_annotations(&parser);
    hash_map_free(&parser.image_ids);
    hash_map_free(&parser.respelled_ids);
    buffer_free(&parser.name);
    return done;
}

static void free_index(void *index) {
    struct coco *coco = index;
    buffer_free(&coco->annotations);
    buffer_free(&coco->categories);
    buffer_free(&coco->orders);
    hash_map_free(&coco->category_ids);
}

const struct coco_category *coco_category(const struct coco *coco, struct bytes id) {
    const int64_t index = hash_map_get(&coco->category_ids, hash_id(id));
    return index < 0 ? NULL : (const struct coco_category *)coco->categories.data + index;
}

/* In a large file, the start may hold only one of the three lists. */
static bool probe(const char *name, struct bytes start) {
    const struct bytes images = peek_member(start, "images"), image = peek_item(images),
                       annotations = peek_member(start, "annotations"), object = peek_item(annotations),
                       category = peek_item(peek_member(start, "categories"));
    if (image.size)
        return peek_member(image, "id").size &&
               (peek_member(image, "file_name").size || peek_member(image, "coco_url").size);
    if (images.size)
        return opens_with(images, '[') && annotations.size;
    if (start.size + 3 < ANNOTATION_PROBE_BYTES)
        return false;
    if (!object.size)
        return peek_member(category, "id").size && peek_member(category, "name").size;
    return peek_member(object, "image_id").size &&
           (peek_member(object, "category_id").size || peek_member(object, "segments_info").size);
}

const struct annotation_type coco_type = {
    "COCO annotations",
    SCOPE_IMAGES,
    "coco.json",
    .format = &(const struct annotation_format){" json * ", probe, .index = make_index,
                                                .free_index = free_index, .stamp_more = stamp_annotations,
                                                .put_image = coco_put_image, .write = coco_write_file},
};
