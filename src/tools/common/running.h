/* The options that say how loudly a command works. */
#ifndef TOOLS_COMMON_RUNNING_H
#define TOOLS_COMMON_RUNNING_H

#include "tools/common/command.h"

struct running {
    bool timings, quiet, verbose;
    double start_ms;
};

extern const struct option_group running_options;

#endif
