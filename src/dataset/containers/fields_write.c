#include <ctype.h>
#include <inttypes.h>

#include "base/io/json.h"
#include "dataset/containers/fields.h"
#include "dataset/containers/protobuf.h"
#include "dataset/containers/tfrecord.h"
#include "dataset/job/job.h"

static bool append_other_member(struct fields *fields, const struct feature *feature, const char *key,
                                struct buffer *output, samepix_error *error) {
    struct path name = path_of("%s.%.*s", key, (int)MIN(feature->name.size, PATH_MAX),
                               feature->name.size ? (const char *)feature->name.data : "");
    for (char *slash = name.text + strlen(key); (slash = strchr(slash, '/'));)
        *slash = '_';
    fields->text.size = 0;
    return feature_text(*feature, &fields->text, error) &&
           tar_append(output, name.text, bytes_of_buffer(&fields->text), error);
}

static bool fail_taken(struct bytes name, samepix_error *error) {
    return fail(error, SAMEPIX_BAD_INPUT, "the sample has another field called '%.*s' already",
                (int)name.size, name.data);
}

/* As members' names, in which a slash becomes an underscore. WebDataset ignores their letter case. */
static bool names_clash(struct bytes a, struct bytes b) {
    bool same = a.size == b.size;
    for (size_t at = 0; same && at < a.size; at++)
        same = (a.data[at] == '/' ? '_' : tolower(a.data[at])) ==
               (b.data[at] == '/' ? '_' : tolower(b.data[at]));
    return same;
}

bool fields_to_members(struct fields *fields, const char *key, const char *extension, struct buffer *output,
                       samepix_error *error) {
    const struct feature *others = (const struct feature *)fields->others.data;
    const bool has_label = fields->label != NO_LABEL;
    bool done = tar_append(output, path_of("%s.%s", key, extension).text, fields->image, error) &&
                (!has_label || tar_append(output, path_of("%s.cls", key).text,
                                          bytes_of_text(path_of("%" PRId64, fields->label).text), error));
    for (size_t index = 0; done && index < fields->others.size / sizeof *others; index++) {
        if (names_clash(others[index].name, bytes_of_text(extension)))
            return fail_taken(others[index].name, error);
        for (size_t earlier = 0; earlier < index; earlier++)
            if (names_clash(others[earlier].name, others[index].name))
                return fail_taken(others[earlier].name, error);
        done = (has_label && names_clash(others[index].name, bytes_of_text("cls"))) ||
               append_other_member(fields, &others[index], key, output, error);
    }
    return done;
}

static struct bytes choose_name(const char *given, struct bytes as_read, const char *usual) {
    return given ? bytes_of_text(given) : as_read.size ? as_read : bytes_of_text(usual);
}

static bool add_feature(struct fields *fields, struct feature feature, samepix_error *error) {
    const struct feature *others = (const struct feature *)fields->others.data;
    for (size_t index = 0; index < fields->others.size / sizeof *others; index++)
        if (bytes_equal(others[index].name, feature.name))
            return fail_taken(feature.name, error);
    return buffer_append(&fields->others, &feature, sizeof feature, error);
}

static bool add_content(const struct batch_request *request, struct fields *fields, samepix_error *error) {
    struct feature content = {choose_name(request->image_key, fields->content_name, "image"), FEATURE_BYTES,
                              fields->image, true};
    if (fields->embedding)
        content.name = choose_name(request->embedding_key, fields->content_name, "image/embedding");
    if (fields->embedding == EMBEDDING_LIST) {
        content.kind = FEATURE_FLOATS;
        content.values = (struct bytes){fields->values.data, tensor_count(&fields->values) * sizeof(float)};
    } else if (fields->embedding == EMBEDDING_TENSOR) {
        if (!tensor_proto_append(&fields->text, &fields->values, error))
            return false;
        content.values = bytes_of_buffer(&fields->text);
    }
    return add_feature(fields, content, error);
}

/* Protocol buffer readers refuse a record whose names are not UTF-8, and a tar member's may be anything. */
static bool check_names(const struct fields *fields, samepix_error *error) {
    const struct feature *features = (const struct feature *)fields->others.data;
    for (size_t index = 0; index < fields->others.size / sizeof *features; index++) {
        const struct bytes name = features[index].name;
        if (!is_utf8((const char *)name.data, name.size))
            return fail(error, SAMEPIX_BAD_INPUT, "the field name '%.*s' is not UTF-8, as a tf.Example needs",
                        (int)name.size, name.data);
    }
    return true;
}

bool fields_to_record(const struct batch_request *request, struct fields *fields, struct buffer *output,
                      samepix_error *error) {
    uint8_t digits[MAX_VARINT_BYTES];
    const struct feature label = {choose_name(request->label_key, fields->label_name,
                                              fields->embedding ? "image/class/label" : "label"),
                                  FEATURE_INTEGERS,
                                  {digits, wire_encode_varint((uint64_t)fields->label, digits)},
                                  true};
    const size_t start = output->size;
    return add_content(request, fields, error) &&
           (fields->label == NO_LABEL || add_feature(fields, label, error)) && check_names(fields, error) &&
           tfrecord_begin(output, error) &&
           example_append(output, (const struct feature *)fields->others.data,
                          fields->others.size / sizeof(struct feature), error) &&
           tfrecord_end(output, start, error);
}
