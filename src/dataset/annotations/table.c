/* The table of formats, and the calls that go through it. */
#include <ctype.h>
#include <strings.h>

#include "base/io/json_scan.h"
#include "dataset/annotations/upright.h"

/* The first whose probe answers is taken. */
/* clang-format off */
#define EACH_TYPE(ROW) \
    ROW(yolo_type) ROW(data_yaml_type) \
    ROW(coco_type) ROW(labelme_type) ROW(metadata_lines_type) ROW(metadata_list_type) \
    ROW(foreign_table_type) ROW(metadata_table_type) \
    ROW(voc_type) ROW(cvat_type) ROW(world_file_type) \
    ROW(foreign_json_type) ROW(foreign_xml_type) ROW(foreign_list_type) ROW(foreign_text_type) \
    ROW(foreign_file_type) ROW(cameras_type) \
    ROW(image_list_type) ROW(json_shapes_type) ROW(json_sizes_type) ROW(named_images_type)
/* clang-format on */

#define DECLARE_TYPE(type) extern const struct annotation_type type;
#define POINT_AT_TYPE(type) &(type),
EACH_TYPE(DECLARE_TYPE)
static const struct annotation_type *const types[] = {EACH_TYPE(POINT_AT_TYPE)};

const char *kind_of_name(const char *name) {
    return *extension_of(name) ? extension_of(name) + 1 : base_name(name);
}

const char *annotation_extension(const struct annotation_type *type) {
    return kind_of_name(type->field);
}

/* A record's field, such as "labels", has no extension, and may hold any text. */
static bool fits(const struct annotation_type *type, const char *name) {
    const char *kind = kind_of_name(name);
    char word[16] = " ";
    size_t length = 1;
    while (*kind && length + 2 < sizeof word)
        word[length++] = (char)tolower((unsigned char)*kind++);
    word[length] = ' ';
    return strstr(type->format->extensions, word) ||
           (!*extension_of(name) && strstr(type->format->extensions, " * "));
}

bool annotation_name_fits(const char *name) {
    for (size_t index = 0; index < COUNT_OF(types); index++)
        if (fits(types[index], name))
            return true;
    return false;
}

/* A name that is NULL fits them all. */
static size_t find_row(const char *name, struct bytes start) {
    size_t row = 0;
    start = without_byte_order_mark((struct bytes){start.data, MIN(start.size, ANNOTATION_PROBE_BYTES)});
    while (row < COUNT_OF(types) && !(start.size && (!name || fits(types[row], name)) &&
                                      types[row]->format->probe(name ? name : "", start)))
        row++;
    return row;
}

const struct annotation_type *annotation_probe(const char *name, struct bytes start) {
    const size_t row = find_row(name, start);
    return row < COUNT_OF(types) ? types[row] : NULL;
}

const struct annotation_type *annotation_type_named(const char *name, struct bytes start) {
    const size_t named = find_row(name, start), row = named < COUNT_OF(types) ? named : find_row(NULL, start);
    if (row < COUNT_OF(types) && types[row]->scope != SCOPE_DATASET && !types[row]->is_incidental)
        return types[row];
    struct scanner scanner = scanner_of(without_byte_order_mark(start));
    const uint8_t first = scan_peek(&scanner);
    if (first == '<' || !strcasecmp(kind_of_name(name), "xml"))
        return &voc_type;
    return first == '{' || first == '[' || !strcasecmp(kind_of_name(name), "json") ? &coco_type : &yolo_type;
}

bool annotation_holds_shapes(const struct annotation_type *type, struct bytes content) {
    return !type->is_incidental && type->scope != SCOPE_DATASET &&
           (!type->format->holds_shapes || type->format->holds_shapes(without_byte_order_mark(content)));
}

struct single {
    const struct annotation_type *type;
    struct bytes content;
};

static bool put_single(struct rewriter *rewriter, const void *context, samepix_error *error) {
    const struct single *single = context;
    const struct annotation_type *type = single->type;
    if (!type->way_ahead)
        return type->format->rewrite(rewriter, without_byte_order_mark(single->content), error);
    put_bytes(rewriter, single->content);
    return moves_nothing(rewriter) ||
           fail(error, SAMEPIX_BAD_REQUEST, "samepix cannot move %s; %s", type->title, type->way_ahead);
}

static bool rewrite_set_of_one(struct annotator *annotator, const struct single *single,
                               const struct annotated_image *image, samepix_error *error) {
    struct annotation_set *set = annotation_set_open(single->type, single->content, NULL, error);
    const bool done =
        set &&
        ((annotation_set_count(set) == 1 && !annotation_set_orphans(set)) ||
         fail(error, SAMEPIX_BAD_INPUT, "it must list one image, and only the annotations of that")) &&
        annotation_set_rewrite(annotator, set, 0, image, error);
    annotation_set_close(set);
    return done;
}

bool annotation_rewrite(struct annotator *annotator, const struct annotation_type *type, struct bytes content,
                        const struct annotated_image *image, samepix_error *error) {
    const struct single single = {type, content.size ? content : bytes_of_text("")};
    if (type->scope == SCOPE_DATASET)
        return fail(error, SAMEPIX_BAD_INPUT, "it describes a dataset, and not one image");
    if (type->format->index)
        return rewrite_set_of_one(annotator, &single, image, error);
    struct rewriter *rewriter = rewriter_begin(annotator, error);
    return rewriter &&
           rewriter_end(
               annotator,
               aim_at_subject(rewriter, &(struct subject){type->format, &single, put_single}, image, error) &&
                   put_single(rewriter, &single, error),
               error);
}

bool annotation_needs_peers(const struct annotation_type *type) {
    return type->format->survey;
}

bool annotation_survey(struct annotator *annotator, const struct annotation_type *type, struct bytes files,
                       const struct annotation_options *options, struct row_layout *layout,
                       samepix_error *error) {
    struct rewriter *rewriter = rewriter_begin(annotator, error);
    if (!rewriter)
        return false;
    rewriter->options = options;
    *layout = type->format->survey(rewriter, files);
    return rewriter_end(annotator, true, error);
}

struct path annotation_new_name(const struct annotation_type *type, const char *name,
                                const char *image_name) {
    return type->format->rename ? type->format->rename(name, image_name) : path_of("%s", name);
}

bool annotation_describe(const struct annotation_type *type, struct bytes content,
                         struct annotation_options *options, samepix_error *error) {
    return !type->format->describe ||
           type->format->describe(without_byte_order_mark(content), options, error);
}

bool annotation_relink(const struct annotation_type *type, struct bytes content,
                       const struct relocation *relocation, struct buffer *output, samepix_error *error) {
    return type->format->relink(without_byte_order_mark(content), relocation, output, error);
}
