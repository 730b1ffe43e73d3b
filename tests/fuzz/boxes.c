#include "tools/roi_align/boxes.h"
#include "engine/ops/roi_align.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static float planes[2][5][4][6], bins[256];
    const samepix_roi_spec spec = {.width = 3,
                                   .height = 2,
                                   .aligned = size % 2 ? SAMEPIX_ON : SAMEPIX_OFF,
                                   .max_work = 1 << 16,
                                   .max_elements = COUNT_OF(bins)};
    const struct tensor input = {SAMEPIX_F32, 4, {2, 5, 4, 6}, planes};
    const struct op_runner runner = {op_run_on_cpu};
    struct boxes boxes = {0};
    struct tensor output;
    samepix_error error;
    if (boxes_parse(data, size, &boxes, &error) &&
        roi_align_output(&spec, &input, &boxes.table, &output, &error)) {
        output.data = bins;
        if (roi_align(&spec, &input, false, &boxes.table, &output, &runner, &error))
            roi_align_gradient(&spec, &output, &boxes.table, &input, &runner, &error);
    }
    buffer_free(&boxes.storage);
    return 0;
}
