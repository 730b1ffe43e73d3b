#include "dataset/job/request.h"

#include "base/number.h"
#include "dataset/options.h"

enum { MAX_PARTS = 99999, MAX_CLASS_LEVEL = 64 };

void request_init(struct request *request) {
    request->shuffle = NO_SHUFFLE;
    request->workers.threads = available_cpus();
    options_init(&request->options);
}

static bool parse_part(void *field, const char *text, samepix_error *error) {
    const char *cursor = text;
    int64_t index, count;
    if (!scan_integer(&cursor, &index) || *cursor++ != '/' || !scan_integer(&cursor, &count) || *cursor ||
        index < 0 || index >= count || count > MAX_PARTS)
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not K/N with K from 0 to N - 1 and N up to %d",
                    text, MAX_PARTS);
    *(struct share *)field = (struct share){(int32_t)index, (int32_t)count};
    return true;
}

#define CHOICES(...) ((const struct name[]){__VA_ARGS__, {NULL, 0}})
#define AT(field) offsetof(struct dataset_request, field)

// clang-format off
const struct option_group dataset_reading_options = {"Inputs", (const struct option_spec[]){
    {"files-from", 0, "FILE", "take the inputs from a list, one a line", OPTION_TEXT, AT(inputs.list)},
    {"null", '0', NULL, "NUL bytes separate the names in the list", OPTION_FLAG, AT(inputs.nul_separated)},
    {"archive", 0, "AS", "read a tar as samples, or as a folder of files", OPTION_CHOICE, AT(inputs.shards.archive),
     CHOICES({"webdataset", ARCHIVE_WEBDATASET}, {"files", ARCHIVE_FILES})},
    {"zip-encoding", 0, "NAME", "the code page of zip names that are not UTF-8, such as cp949", OPTION_TEXT, AT(inputs.shards.zip_encoding)},
    {"image-key", 0, "A,B", "the fields of a shard that hold images", OPTION_TEXT, AT(inputs.shards.image_key)},
    {"memory", 0, "MIB", "for the images in flight; default: a quarter of what may be used", OPTION_INT64,
     AT(memory_mib), .low = 1, .high = 1 << 30},
    {0},
}};

#undef AT
#define AT(field) offsetof(struct request, field)
#define IN_SHARDS(field) AT(reading.inputs.shards.field)

static const struct option_group format_options = {"Format", (const struct option_spec[]){
    {"format", 'f', "FORMAT", "default: the extension's, else the input's", OPTION_CHOICE, AT(format),
     (const struct name[]){NAMES_OF(EACH_WRITTEN_FORMAT) NAMES_OF(EACH_WRITTEN_CONTAINER){NULL, 0}}},
    {0},
}};

static const struct option_group dataset_options = {"Datasets", (const struct option_spec[]){
    {"labels", 0, "dirs|FILE", "class indices from folder names, a table of names or a .npy array", OPTION_TEXT, AT(labels)},
    {"class-level", 0, "N", "the depth of the class folders; 1 is the top", OPTION_INT32, AT(reading.inputs.class_level),
     .low = 1, .high = MAX_CLASS_LEVEL},
    {"manifest", 0, "FILE", "write a line of JSON for each input", OPTION_TEXT, AT(manifest)},
    {"on-error", 0, "POLICY", "a stack stops at a bad input, and all else skips it", OPTION_CHOICE,
     AT(on_error), CHOICES({"skip", ON_ERROR_SKIP}, {"stop", ON_ERROR_STOP})},
    {"resume", 0, NULL, "keep what an earlier run finished", OPTION_FLAG, AT(resume), .one_of = "existing"},
    {"overwrite", 0, NULL, "replace existing outputs", OPTION_FLAG, AT(overwrite), .one_of = "existing"},
    {"dry-run", 0, NULL, "say what would be done, and write nothing", OPTION_FLAG, AT(is_dry)},
    {"shard-size", 0, "N", "samples in each file; %05d in its name is the number", OPTION_INT64,
     AT(shard_size), .low = 1, .high = INT64_C(1) << 40},
    {"shuffle", 0, "SEED", "put the samples in a random order", OPTION_INT64, AT(shuffle), .low = 0, .high = INT64_MAX},
    {"part", 0, "K/N", "do one of N shares of the job; K counts from 0", OPTION_CUSTOM, AT(part), .parse = parse_part},
    {"image-format", 0, "FORMAT", "of the images in shards; default: each input's", OPTION_CHOICE,
     AT(image_format), image_format_names},
    {"reencode", 0, NULL, "encode images for shards even if nothing changes them", OPTION_FLAG, AT(must_encode)},
    {"label-key", 0, "NAME", "the field that holds the label", OPTION_TEXT, IN_SHARDS(label_key)},
    {"embedding", 0, "FORM", "the rows of .npy inputs are float features, stored as", OPTION_CHOICE,
     IN_SHARDS(embedding), CHOICES({"list", EMBEDDING_LIST}, {"tensor", EMBEDDING_TENSOR})},
    {"embedding-key", 0, "NAME", "the field that holds the float features", OPTION_TEXT, IN_SHARDS(embedding_key)},
    {0},
}};

const struct group_use job_groups[] = {
    {&format_options, 0},
    RECIPE_GROUPS(AT(options)),
    {&dataset_reading_options, AT(reading)},
    {&dataset_options, 0},
    {&whole_input_options, AT(whole)},
    {&whole_output_options, AT(whole)},
    {&workers_options, AT(workers)},
    {0},
};
// clang-format on
