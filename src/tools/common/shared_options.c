#include "tools/common/shared_options.h"

#include "geometry/extent.h"

bool parse_both_sides(void *field, const char *text, samepix_error *error) {
    return parse_extent(text, false, field, error);
}
