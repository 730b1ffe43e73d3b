#include "cli/method_text.h"

#include <stdio.h>

#include "base/names.h"

struct method_text method_text(const samepix_spec *spec) {
    static const char *const antialias[] = {"", " --no-antialias", " --antialias"};
    static const char *const centres[] = {"", " --no-half-pixel-centers", " --half-pixel-centers"};
    struct method_text method;
    snprintf(method.text, sizeof method.text, "--like %s --mode %s%s%s",
             name_of(library_names, (int)spec->library), name_of(mode_names, (int)spec->mode),
             antialias[spec->antialias],
             spec->align_corners == SAMEPIX_ON ? " --align-corners" : centres[spec->half_pixel_centers]);
    return method;
}
