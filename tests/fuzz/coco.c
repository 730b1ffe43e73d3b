/* A COCO file. What is written must be a COCO file too, and JSON to Jansson if the input was. */
#include "dataset/annotations/coco.h"
#include "base/io/json.h"
#include "projections.h"
#include "target.h"

struct output {
    struct buffer file;
    struct projection projection;
};

static bool prepare(void *context, size_t image, struct rewriter *rewriter, const char **name) {
    rewriter->projection = ((struct output *)context)->projection;
    if (name)
        *name = image % 2 ? "a \"new\" name" : NULL;
    return image != 2;
}

static bool write_piece(void *context, struct bytes piece, samepix_error *error) {
    return buffer_append(&((struct output *)context)->file, piece.data, piece.size, error);
}

static bool is_json(struct bytes text) {
    json_t *value = text.size ? json_loadb((const char *)text.data, text.size, 0, NULL) : NULL;
    json_decref(value);
    return value;
}

static void check_written(struct bytes file, int64_t annotations, bool was_json) {
    struct coco coco = {0};
    samepix_error error;
    require(coco_parse(&coco, file, &error) && !coco.orphans &&
            coco.annotations.size == (size_t)annotations * sizeof(struct coco_annotation) &&
            (!was_json || is_json(file)));
    coco_free(&coco);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct keypoint_order by_names;
    const struct bytes file = {data, size};
    struct output output = {.projection = fuzz_projection((int)(size % 9))};
    struct rewriter rewriter = {.find_map = fuzz_find_map, .context = &rewriter, .draws = true};
    struct coco coco = {0};
    samepix_error error;
    if (coco_parse(&coco, file, &error)) {
        const bool was_json = is_json(file);
        for (size_t image = 0; image < coco_image_count(&coco); image++) {
            rewriter_begin(&rewriter, &output.projection);
            if (coco_rewrite_image(&coco, image, NULL, &by_names, &rewriter, &error))
                check_written(bytes_of_buffer(&rewriter.text), rewriter.counts.kept, was_json);
        }
        if (coco_write(&coco, &(struct coco_output){&output, prepare, write_piece}, &by_names, &rewriter,
                       &error))
            check_written(bytes_of_buffer(&output.file), rewriter.counts.kept, was_json);
    }
    coco_free(&coco);
    rewriter_free(&rewriter);
    buffer_free(&output.file);
    return 0;
}
