#include "tools/common/shared_options.h"

#include "dataset/options.h"
#include "recipe/extent.h"

#define AT(field) offsetof(struct dataset, request.field)

// clang-format off
const struct option_group dataset_reading_options = {"Datasets", (const struct option_spec[]){
    {"files-from", 0, "FILE", "read names from FILE, or from - for standard input", OPTION_TEXT, AT(inputs.list)},
    {"null", '0', NULL, "those names end with NUL", OPTION_FLAG, AT(inputs.nul_separated)},
    {"image-key", 0, "NAME", "the field of a shard that holds the image", OPTION_TEXT, AT(inputs.shards.image_key)},
    ARCHIVE_OPTION(AT(inputs.shards.archive)),
    MEMORY_OPTION(AT(memory_mib)),
    {0},
}};
// clang-format on

bool parse_both_sides(void *field, const char *text, samepix_error *error) {
    return parse_extent(text, false, field, error);
}
