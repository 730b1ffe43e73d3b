#include "tools/common/running.h"

#define AT(field) offsetof(struct running, field)

// clang-format off
const struct option_group running_options = {"Messages", (const struct option_spec[]){
    {"timings", 0, NULL, "end with a line of JSON on standard error", OPTION_FLAG, AT(timings)},
    {"quiet", 'q', NULL, "print only errors", OPTION_FLAG, AT(quiet)},
    {"verbose", 'v', NULL, "say what is done", OPTION_FLAG, AT(verbose)},
    {0},
}};
// clang-format on
