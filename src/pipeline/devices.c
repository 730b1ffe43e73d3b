#include "pipeline/devices.h"

#include <strings.h>

#include "base/number.h"

bool parse_device(void *field, const char *text, samepix_error *error) {
    struct device_choice *choice = field;
    int64_t index = 0;
    choice->on_cuda = strcasecmp(text, "cpu") != 0;
    if (choice->on_cuda && strcasecmp(text, "cuda") != 0 &&
        (strncasecmp(text, "cuda:", 5) != 0 || !parse_integer(text + 5, 0, 1023, &index, error)))
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not one of cpu, cuda, cuda:N", text);
    choice->cuda_index = (int32_t)index;
    return true;
}
