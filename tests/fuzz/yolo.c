/* A YOLO label file. What is written must be read back whole. */
#include "dataset/annotations/yolo.h"
#include "projections.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct keypoint_options options[] = {
        {{0}}, {{NO_KEYPOINTS}}, {{2, 2}}, {{2, 3}, {2, {1, 0}}}};
    struct rewriter first = {.draws = true}, second = {0};
    samepix_error error;
    const struct projection projection = fuzz_projection((int)(size % 9)),
                            identity = projection_upright(projection.output, 1);
    for (size_t index = 0; index < COUNT_OF(options); index++) {
        rewriter_begin(&first, &projection);
        rewriter_begin(&second, &identity);
        if (yolo_rewrite(&first, (struct bytes){data, size}, &options[index], &error) &&
            options[index].shape.count)
            require(yolo_rewrite(&second, bytes_of_buffer(&first.text), &options[index], &error) &&
                    second.counts.kept == first.counts.kept && !second.counts.clipped);
    }
    rewriter_free(&first);
    rewriter_free(&second);
    return 0;
}
