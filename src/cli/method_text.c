#include "cli/method_text.h"

struct option_set method_text(const samepix_spec *spec) {
    struct option_set method = {""};
    option_set_add_method(&method, spec);
    return method;
}
