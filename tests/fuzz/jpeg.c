/* Our JPEG decoder gives libjpeg-turbo's pixels, or hands the file back. The file's length picks the rest. */
#include "../c/support/jpeg_judge.h"
#include "base/random.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t state = size;
    const uint64_t bits = splitmix64(&state), margins = bits & 1 ? splitmix64(&state) : 0;
    struct trial trial = {.file = {data, size},
                          .row_step = bits >> 1 & 7 ? 1 : 19,
                          .isa = bits >> 4 & 7 ? SAMEPIX_BEST_ISA : SAMEPIX_SCALAR,
                          .helpers = !(bits >> 7 & 15),
                          .allow_truncated = bits >> 11 & 1};
    memcpy(trial.margins, &margins, sizeof trial.margins);
    require(judge_jpeg(trial) != VERDICT_WRONG);
    return 0;
}
