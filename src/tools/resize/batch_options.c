/* The dataset options, and the kind of output that they ask for. */
#include "base/io/path.h"
#include "base/number.h"
#include "dataset/job/model_stack.h"
#include "dataset/job/whole.h"
#include "dataset/options.h"
#include "tools/resize/batch.h"

enum { MAX_PARTS = 99999 };

static bool parse_part(void *field, const char *text, samepix_error *error) {
    const char *cursor = text;
    int64_t index, count;
    if (!scan_integer(&cursor, &index) || *cursor++ != '/' || !scan_integer(&cursor, &count) || *cursor ||
        index < 0 || index >= count || count > MAX_PARTS)
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not K/N with K from 0 to N - 1 and N up to %d",
                    text, MAX_PARTS);
    *(struct part *)field = (struct part){(int32_t)index, (int32_t)count};
    return true;
}

#define AT(field) offsetof(struct resize_batch, field)
#define IN_SHARDS(field) AT(request.reading.inputs.shards.field)
#define CHOICES(...) ((const struct name[]){__VA_ARGS__, {NULL, 0}})

// clang-format off
const struct option_group resize_batch_options = {"Datasets", (const struct option_spec[]){
    {"files-from", 0, "FILE", "take the inputs from a list, one a line", OPTION_TEXT, AT(request.reading.inputs.list)},
    {"null", '0', NULL, "NUL bytes separate the names in the list", OPTION_FLAG, AT(request.reading.inputs.nul_separated)},
    ARCHIVE_OPTION(IN_SHARDS(archive)),
    {"labels", 0, "dirs|FILE", "class indices from folder names, a table of names or a .npy array", OPTION_TEXT, AT(labels)},
    {"manifest", 0, "FILE", "write a line of JSON for each input", OPTION_TEXT, AT(request.manifest)},
    {"on-error", 0, "POLICY", "a stack stops at a bad input, and all else skips it", OPTION_CHOICE,
     AT(request.on_error), CHOICES({"skip", ON_ERROR_SKIP}, {"stop", ON_ERROR_STOP})},
    {"resume", 0, NULL, "keep what an earlier run finished", OPTION_FLAG, AT(request.resume), .one_of = "existing"},
    {"overwrite", 0, NULL, "replace existing outputs", OPTION_FLAG, AT(request.overwrite), .one_of = "existing"},
    {"shard-size", 0, "N", "samples in each file; %05d in its name is the number", OPTION_INT64,
     AT(request.shard_size), .low = 1, .high = INT64_C(1) << 40},
    {"shuffle", 0, "SEED", "put the samples in a random order", OPTION_INT64, AT(request.shuffle),
     .low = 0, .high = INT64_MAX},
    {"part", 0, "K/N", "do one of N shares of the job; K counts from 0", OPTION_CUSTOM, AT(request.part),
     .parse = parse_part},
    {"image-format", 0, "FORMAT", "of the images in shards; default: each input's", OPTION_CHOICE,
     AT(request.image_format), image_format_names},
    {"reencode", 0, NULL, "encode images for shards even if nothing changes them", OPTION_FLAG,
     AT(request.must_encode)},
    {"image-key", 0, "A,B", "the fields of a shard that hold images", OPTION_TEXT, IN_SHARDS(image_key)},
    {"label-key", 0, "NAME", "the field that holds the label", OPTION_TEXT, IN_SHARDS(label_key)},
    {"embedding", 0, "FORM", "the rows of .npy inputs are float features, stored as", OPTION_CHOICE,
     IN_SHARDS(embedding), CHOICES({"list", EMBEDDING_LIST}, {"tensor", EMBEDDING_TENSOR})},
    {"embedding-key", 0, "NAME", "the field that holds the float features", OPTION_TEXT, IN_SHARDS(embedding_key)},
    MEMORY_OPTION(AT(request.reading.memory_mib)),
    {"json", 0, NULL, "print the totals as JSON on standard output", OPTION_FLAG, AT(json)},
    {0},
}};
// clang-format on

void resize_batch_init(struct resize_batch *batch) {
    *batch = (struct resize_batch){.request = {.output = "-", .shuffle = NO_SHUFFLE}};
}

static bool refuse(samepix_error *error, const char *text) {
    return fail(error, SAMEPIX_BAD_REQUEST, "%s", text);
}

static bool check_combination(const struct resize_batch *batch, samepix_error *error) {
    const struct batch_request *request = &batch->request;
    const int uses_of_stdout = is_standard_stream(request->output) + batch->json +
                               (request->manifest && is_standard_stream(request->manifest));
    if (uses_of_stdout > 1)
        return refuse(error, "only one of the output, --manifest and --json can have standard output");
    if (request->reading.inputs.nul_separated && !request->reading.inputs.list)
        return refuse(error, "-0 needs --files-from");
    if (request->kind < OUTPUT_STACK && (request->shard_size || request->reading.inputs.shards.embedding))
        return refuse(error,
                      "--shard-size and --embedding need a .tar, .tfrecord, .npy or .safetensors output");
    if (request->kind == OUTPUT_STACK && request->image_format)
        return refuse(error, "--image-format is for shards; a stack holds plain values");
    return whole_check_request(request, error) &&
           recipe_check_format(request->recipe, request->format, error) &&
           recipe_check_format(request->recipe, request->image_format, error);
}

bool resize_batch_choose_output(struct resize_batch *batch, int choice, bool is_one_image,
                                samepix_error *error) {
    struct batch_request *request = &batch->request;
    const struct container *container = container_of_id(choice), *named = container_of_path(request->output);
    enum format format = container ? FORMAT_UNKNOWN : (enum format)choice;
    named = named && named->pack && !names_compressed(request->output) ? named : NULL;
    request->reading.inputs.with_classes = batch->labels && !strcmp(batch->labels, "dirs");
    request->reading.labels_file = request->reading.inputs.with_classes ? NULL : batch->labels;
    if (request->reading.labels_file && file_size(request->reading.labels_file) < 0 &&
        !*extension_of(request->reading.labels_file))
        return fail(error, SAMEPIX_BAD_REQUEST, "--labels: '%.80s' is neither dirs nor a file",
                    batch->labels);
    if (named && format_is_image(format)) {
        request->image_format = format;
        container = named;
        format = FORMAT_UNKNOWN;
    }
    const bool splits = request->shard_size || request->part.count || request->shuffle != NO_SHUFFLE ||
                        request->reading.inputs.shards.embedding || batch->labels;
    if (request->whole.preview && is_standard_stream(request->output) && !is_one_image && !container &&
        !format) {
        request->kind = OUTPUT_TREE;
    } else if (names_folder(request->output,
                            !is_one_image && !container && (!format || format_is_picture(format)))) {
        if (container)
            return refuse(error, "name the shards, as in -o 'FOLDER/train-%05d.tar'");
        request->kind = OUTPUT_TREE;
    } else if ((request->container = container || format ? container : named)) {
        request->kind = OUTPUT_SHARDS;
    } else if (format_stacks(format = format ? format : format_of_path(request->output)) &&
               (!is_one_image || splits)) {
        request->kind = OUTPUT_STACK;
        request->container = model_stack_for(request->recipe, format);
    } else if (is_one_image) {
        request->kind = OUTPUT_SINGLE;
    } else {
        return refuse(error,
                      "many images need -o FOLDER/, or a .npy, .safetensors, .raw, .tar or .tfrecord output");
    }
    if (request->kind >= OUTPUT_STACK)
        request->format = format;
    else if (format)
        request->image_format = format;
    return check_combination(batch, error);
}

bool resize_batch_is_needed(const struct resize_batch *batch) {
    const struct batch_request *request = &batch->request;
    return request->kind != OUTPUT_SINGLE || request->manifest || request->resume || request->part.count ||
           batch->json || whole_options_are_used(&request->whole) || request->recipe->min_size;
}
