#ifndef CLI_METHOD_TEXT_H
#define CLI_METHOD_TEXT_H

#include "dialects/dialect.h"

struct method_text {
    char text[128];
};

/* The library, mode and flags of a resolved spec, as options. */
struct method_text method_text(const samepix_spec *spec);

#endif
