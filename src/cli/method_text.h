#ifndef CLI_METHOD_TEXT_H
#define CLI_METHOD_TEXT_H

#include "diagnose/option_set.h"

/* The library, mode and flags of a resolved spec, as options. */
struct option_set method_text(const samepix_spec *spec);

#endif
