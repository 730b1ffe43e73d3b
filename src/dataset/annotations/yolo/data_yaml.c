/* Ultralytics' description of a dataset. All but its paths keep their spelling. */
#include <yaml.h>

#include "base/io/json.h"
#include "base/names.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/yolo/links.h"

enum key { OTHER_KEY, ROOT, SPLIT, SHAPE, ORDER };
static const struct name keys[] = {
    {"path", ROOT},  {"train", SPLIT},   {"val", SPLIT},       {"valid", SPLIT},    {"validation", SPLIT},
    {"test", SPLIT}, {"minival", SPLIT}, {"kpt_shape", SHAPE}, {"flip_idx", ORDER}, {NULL}};
enum { MAX_DEPTH = 32, MAX_BYTES = 16 << 20 };

/* A scalar under one of those keys. */
struct value {
    enum key key;
    struct bytes spelling, with_key;
    size_t text; /* in `texts` */
};

struct document {
    struct bytes content;
    size_t letters, place; /* libyaml counts letters, and its marks come in order */
    struct buffer values, texts;
    bool is_flow;
};

static const uint8_t *place_of(struct document *document, yaml_mark_t mark) {
    const struct bytes content = document->content;
    for (; document->letters < mark.index && document->place < content.size; document->letters++)
        for (document->place++;
             document->place < content.size && (content.data[document->place] & 0xc0) == 0x80;)
            document->place++;
    return content.data + document->place;
}

static bool add_value(struct document *document, enum key key, const uint8_t *key_start,
                      const yaml_event_t *event, samepix_error *error) {
    const char *text = (const char *)event->data.scalar.value;
    const uint8_t *start = place_of(document, event->start_mark), *end = place_of(document, event->end_mark);
    struct value value = {key, bytes_between(start, end), bytes_between(key_start, end),
                          document->texts.size};
    if (event->data.scalar.anchor)
        take_word(&value.spelling, " \t\r\n");
    value.spelling = trim_spaces(value.spelling);
    if (!*text || (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   is_word_among(bytes_of_text(text), " null ~ ")))
        return true;
    return buffer_append(&document->values, &value, sizeof value, error) &&
           buffer_append(&document->texts, text, strlen(text) + 1, error);
}

static bool read_events(struct document *document, yaml_parser_t *parser, samepix_error *error) {
    const uint8_t *key_start = NULL;
    int depth = 0, key = OTHER_KEY;
    bool done = true, expects_key = true;
    for (yaml_event_type_t type = YAML_NO_EVENT; done && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return parser->error == YAML_MEMORY_ERROR || !parser->problem
                       ? fail_memory(error)
                       : fail(error, SAMEPIX_BAD_INPUT, "line %zu: this is not valid YAML in UTF-8: %s",
                              parser->problem_mark.line + 1, parser->problem);
        type = event.type;
        const bool is_key = depth == 1 && expects_key;
        if (is_key &&
            !(type == YAML_SCALAR_EVENT && name_find(keys, (const char *)event.data.scalar.value, &key)))
            key = OTHER_KEY;
        key_start = is_key ? place_of(document, event.start_mark) : key_start;
        if (type == YAML_SCALAR_EVENT && !is_key && key && depth)
            done = add_value(document, (enum key)key, key_start, &event, error);
        if (type == YAML_MAPPING_START_EVENT && !depth)
            document->is_flow = event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        const bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        depth += opens - (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
        expects_key = depth == 1 && !opens ? !expects_key : expects_key;
        done = done && (depth <= MAX_DEPTH || fail(error, SAMEPIX_TOO_LARGE,
                                                   "it is nested past the limit of %d levels", MAX_DEPTH));
        yaml_event_delete(&event);
    }
    return done;
}

static bool parse(struct document *document, samepix_error *error) {
    yaml_parser_t parser;
    if (document->content.size > MAX_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE, "it is past the limit of %d MiB", MAX_BYTES >> 20);
    if (!yaml_parser_initialize(&parser))
        return fail_memory(error);
    yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser,
                                 document->content.size ? document->content.data : (const uint8_t *)"",
                                 document->content.size);
    const bool done = read_events(document, &parser, error);
    yaml_parser_delete(&parser);
    return done;
}

static bool close_document(struct document *document, bool done) {
    buffer_free(&document->values);
    buffer_free(&document->texts);
    return done;
}

#define FOR_EACH_VALUE(value, document)                                                                      \
    for (const struct value *(value) = (const struct value *)(document)->values.data;                        \
         (value) && (const uint8_t *)(value) < end_of(bytes_of_buffer(&(document)->values)); (value)++)

static const char *text_of(const struct document *document, const struct value *value) {
    return (const char *)document->texts.data + value->text;
}

static bool read_setting(const struct document *document, enum key key,
                         bool (*read)(void *, const char *, samepix_error *), void *setting,
                         samepix_error *error) {
    struct buffer list = {0};
    bool done = true;
    FOR_EACH_VALUE (value, document)
        done = done && (value->key != key ||
                        buffer_printf(&list, error, "%s%s", list.size ? "," : "", text_of(document, value)));
    if (done && list.size && !(done = read(setting, (const char *)list.data, error))) {
        error->status = SAMEPIX_BAD_INPUT;
        error_prefix(error, "%s", name_of(keys, (int)key));
    }
    buffer_free(&list);
    return done;
}

static bool describe(struct bytes content, struct annotation_options *options, samepix_error *error) {
    struct keypoint_options *keypoints = &options->keypoints;
    struct document document = {content};
    options->is_described = true;
    return close_document(
        &document, parse(&document, error) &&
                       (keypoints->shape.count ||
                        read_setting(&document, SHAPE, parse_keypoint_shape, &keypoints->shape, error)) &&
                       (keypoints->mirrored.count ||
                        read_setting(&document, ORDER, parse_keypoint_order, &keypoints->mirrored, error)));
}

/* A JSON string is YAML too. */
static bool append_path(const char *path, struct buffer *output, samepix_error *error) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    if (strchr(path, '/') && !path[strspn(path, plain)])
        return buffer_append(output, path, strlen(path), error);
    if (!is_utf8(path, strlen(path)))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the name of a folder is not UTF-8, so YAML cannot hold it; rename it");
    if (!json_append_line(output, json_text(path), error))
        return false;
    output->size--;
    return true;
}

/* A split that is not among the inputs still leads to where it did. */
static bool append_split(const struct document *document, const struct value *value, const char *root,
                         const struct relocation *relocation, struct buffer *output, samepix_error *error) {
    const char *written = text_of(document, value);
    struct path moved;
    bool is_direct;
    const enum link_fate fate = follow_link(relocation, root, written, &moved, &is_direct);
    if (fate == LINK_KEPT && !is_direct)
        return append_path(moved.text, output, error);
    if (!fate && *root == '/' && *written != '/')
        return append_path(path_of("%s/%s", root, written).text, output, error);
    return buffer_append(output, value->spelling.data, value->spelling.size, error);
}

/* With no `path`, Ultralytics starts from the file's own folder, wherever that is moved to. */
static bool append_document(const struct document *document, const struct relocation *relocation,
                            struct buffer *output, samepix_error *error) {
    const uint8_t *copied = document->content.data, *end = end_of(document->content);
    const char *root = "";
    FOR_EACH_VALUE (value, document)
        root = value->key == ROOT ? text_of(document, value) : root;
    FOR_EACH_VALUE (value, document) {
        struct bytes old = value->key == ROOT && !document->is_flow ? value->with_key : value->spelling;
        if (value->key > SPLIT || old.data < copied)
            continue;
        if (!buffer_append(output, copied, (size_t)(old.data - copied), error) ||
            !(value->key == SPLIT ? append_split(document, value, root, relocation, output, error)
                                  : buffer_append(output, "null", document->is_flow ? 4 : 0, error)))
            return false;
        struct bytes rest = bytes_between(copied = end_of(old), end);
        if (value->key == ROOT && !document->is_flow &&
            (!output->size || strchr("\r\n", output->data[output->size - 1])) &&
            old.data[old.size - 1] != '\n')
            copied = take_line(&rest).data ? rest.data : copied;
    }
    return buffer_append(output, copied, (size_t)(end - copied), error);
}

static bool relink(struct bytes content, const struct relocation *relocation, struct buffer *output,
                   samepix_error *error) {
    struct document document = {content.size ? content : bytes_of_text("")};
    return close_document(&document,
                          parse(&document, error) && append_document(&document, relocation, output, error));
}

static bool probe(const char *name, struct bytes start) {
    bool has_classes = false, has_split = false;
    const bool is_flow = starts_with(trim_spaces(start), "{");
    for (struct bytes line; (line = take_word(&start, is_flow ? "\r\n," : "\r\n")).size;) {
        const bool is_top = is_flow || !strchr(" \t", *line.data);
        const struct bytes key = take_word(&line, " \t\"':{");
        has_classes |= is_top && contains(line, ":") && is_word_among(key, " names nc kpt_shape ");
        has_split |= is_top && contains(line, ":") && is_word_among(key, " train val test path ");
    }
    return has_classes && has_split;
}

const struct annotation_type data_yaml_type = {
    "YOLO's description of the dataset",
    SCOPE_DATASET,
    "data.yaml",
    .format = &(const struct annotation_format){" yaml yml ", probe, .describe = describe, .relink = relink},
};
