/* A file of annotations under every name, and a record's fields. What is written must be read back whole, and
 * be JSON to Jansson if the input was. */
#include "dataset/annotations/annotations.h"
#include "base/io/json.h"
#include "dataset/containers/tf_example.h"
#include "target.h"

enum { WIDTH = 8, HEIGHT = 6, SIDE = 18 };

static bool move_labels(void *context, const int32_t *labels, const int32_t **moved, samepix_error *error) {
    static int32_t result[SIDE * SIDE];
    const struct map *map = context;
    struct map back = *map;
    matrix_invert(map->matrix, back.matrix);
    for (int y = 0; y < map->to.height; y++) {
        for (int x = 0; x < map->to.width; x++) {
            const struct vertex at = map_point(&back, (struct vertex){x + 0.5, y + 0.5});
            const bool is_inside =
                at.x >= 0 && at.y >= 0 && at.x < map->from.width && at.y < map->from.height;
            result[y * map->to.width + x] = is_inside ? labels[(int)at.y * map->from.width + (int)at.x] : 0;
        }
    }
    *moved = result;
    return true;
}

static bool read_mask(void *context, const uint8_t **pixels, struct extent *size, samepix_error *error) {
    static const uint8_t mask[SIDE * SIDE * 3] = {1, 0, 0, 1};
    *pixels = mask;
    *size = ((const struct map *)context)->to;
    return true;
}

/* The image is doubled. It may be turned upright first, and then cropped and padded, or sheared. */
static void make_image(size_t choice, struct annotated_image *image) {
    static const struct annotation_options options[] = {
        {0}, {.box_format = BOXES_BY_CENTRE, .keypoints = {{2, 3}, {2, {1, 0}}}}};
    const int32_t tag = (int32_t)(choice % 9);
    *image = (struct annotated_image){map_upright((struct extent){WIDTH, HEIGHT}, tag),
                                      tag,
                                      0,
                                      "a \"new\" <name>.png",
                                      &options[choice / 9 % 2],
                                      .context = &image->map,
                                      move_labels,
                                      read_mask};
    const struct extent turned = image->map.to;
    if (choice / 18 % 3 == 0)
        map_add_scale(&image->map, (struct vertex){2, 2}, (struct vertex){0},
                      (struct extent){2 * turned.width, 2 * turned.height});
    else
        map_add_matrix(&image->map,
                       (const double[3][3]){{2, choice / 18 % 3 == 1 ? 0 : 0.5, -4}, {0, 2, 0}, {0, 0, 1}},
                       (struct extent){WIDTH, SIDE});
}

struct output {
    struct buffer file;
    const struct annotated_image *image;
};

static bool find_image(void *context, size_t image, struct annotated_image *annotated) {
    *annotated = *((struct output *)context)->image;
    return image != 2;
}

static bool write_piece(void *context, struct bytes piece, samepix_error *error) {
    return buffer_append(&((struct output *)context)->file, piece.data, piece.size, error);
}

static bool measure(void *context, size_t image, struct extent *stored, int32_t *tag) {
    *stored = (struct extent){WIDTH, HEIGHT};
    *tag = 6;
    return image % 2;
}

static enum link_fate find_path(void *context, const char *path, struct path *moved) {
    *moved = path_of("new: \"folder\"/a.png");
    return (enum link_fate)(strlen(path) % 3);
}

static bool find_name(void *context, const char *name, struct path *renamed) {
    *renamed = path_of("a.png");
    return strlen(name) % 2;
}

static bool is_json(struct bytes text) {
    json_t *value = text.size ? json_loadb((const char *)text.data, text.size, 0, NULL) : NULL;
    json_decref(value);
    return value;
}

static void try_set(struct annotator *annotator, const struct annotation_type *type, struct bytes file,
                    const struct annotated_image *image) {
    struct output output = {.image = image};
    samepix_error error;
    struct annotation_set *set =
        annotation_set_open(type, file, &(struct image_survey){NULL, measure}, &error);
    for (size_t index = 0; set && index < MIN(annotation_set_count(set), 4); index++)
        annotation_set_rewrite(annotator, set, index, image, &error);
    if (set &&
        annotation_set_write(annotator, set, &(struct set_output){&output, find_image, write_piece},
                             &error) &&
        output.file.size) {
        struct annotation_set *again = annotation_set_open(type, bytes_of_buffer(&output.file), NULL, &error);
        require(is_json(file)
                    ? again && !annotation_set_orphans(again) && is_json(bytes_of_buffer(&output.file))
                    : true);
        annotation_set_close(again);
    }
    annotation_set_close(set);
    buffer_free(&output.file);
}

static void try_single(struct annotator *annotator, const struct annotation_type *type, struct bytes file,
                       const struct annotated_image *image) {
    struct annotator second = {0};
    const struct annotated_image still = {map_upright(image->map.to, 0), .options = image->options};
    samepix_error error;
    if (!annotation_rewrite(annotator, type, file, image, &error))
        return;
    const struct bytes written = bytes_of_buffer(&annotator->text);
    require(!is_json(file) || is_json(written));
    if (annotation_rewrite(&second, type, written, &still, &error))
        require(!second.counts.clipped && !second.counts.dropped);
    annotator_free(&second);
}

static void try_description(const struct annotation_type *type, struct bytes file) {
    static struct annotation_options options;
    struct buffer output = {0};
    samepix_error error;
    options.keypoints.shape.count = options.keypoints.mirrored.count = 0;
    annotation_describe(type, file, &options, &error);
    annotation_relink(type, file, &(struct relocation){NULL, find_path, find_name}, &output, &error);
    buffer_free(&output);
}

static void try_record(struct annotator *annotator, struct bytes message,
                       const struct annotated_image *image) {
    struct fields fields = {0};
    struct buffer written = {0};
    samepix_error error;
    size_t count;
    if (example_parse(message, &fields.others, &error) &&
        annotation_move_fields(annotator, &fields, image, &error)) {
        const struct field *features = fields_others(&fields, &count);
        require(example_append(&written, features, count, &error));
        fields.others.size = 0;
        require(example_parse(bytes_of_buffer(&written), &fields.others, &error));
    }
    fields_free(&fields);
    buffer_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a.txt",        "a.json",    "a.xml", "metadata.jsonl",
                                        "metadata.csv", "data.yaml", "a.pgw"};
    const struct bytes file = {data, size};
    struct annotator annotator = {.draws = true};
    struct annotated_image image;
    make_image(size, &image);
    for (size_t index = 0; index <= COUNT_OF(names); index++) {
        const struct annotation_type *type =
            index < COUNT_OF(names) ? annotation_probe(names[index], file) : annotation_type_named("a", file);
        if (type && type->scope == SCOPE_DATASET)
            try_description(type, file);
        else if (type)
            (type->scope == SCOPE_IMAGE ? try_single : try_set)(&annotator, type, file, &image);
    }
    try_record(&annotator, file, &image);
    annotation_find_text(annotation_probe("metadata.csv", file), file, "text", &annotator.text,
                         &(samepix_error){0});
    annotator_free(&annotator);
    return 0;
}
