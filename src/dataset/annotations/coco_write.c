/* A new COCO file: of one image, or of all that were kept. */
#include "base/io/json.h"
#include "dataset/annotations/coco.h"
#include "dataset/annotations/json_scan.h"

enum { PIECE_BYTES = 1 << 20 };

static void put_string(struct rewriter *rewriter, const char *text) {
    samepix_error unread;
    if (json_append_line(&rewriter->text, json_text(text), &unread))
        rewriter->text.size--;
    else
        rewriter->lacks_memory = true;
}

static void put_image(struct rewriter *rewriter, const struct coco_image *image, const char *name) {
    struct scanner scanner = scanner_of(image->text);
    struct bytes key;
    scan_enter(&scanner, '{');
    for (const char *before = "{"; scan_member(&scanner, &key); before = ",") {
        const struct bytes value = scan_value(&scanner);
        put_key(rewriter, before, key);
        if (scanned_is(key, "width"))
            put_number(rewriter, rewriter->projection.output.x, 0);
        else if (scanned_is(key, "height"))
            put_number(rewriter, rewriter->projection.output.y, 0);
        else if (scanned_is(key, "file_name") && name)
            put_string(rewriter, name);
        else
            put_bytes(rewriter, value);
    }
    put_text(rewriter, "}");
}

static void put_used_categories(const struct coco *coco, const struct coco_image *image,
                                struct rewriter *rewriter) {
    const struct coco_category *categories = (const struct coco_category *)coco->categories.data;
    const size_t count = coco->categories.size / sizeof *categories;
    samepix_error unread;
    if (!buffer_reserve(&rewriter->pixels, count, &unread)) {
        rewriter->lacks_memory = true;
        return;
    }
    uint8_t *is_put = memset(rewriter->pixels.data, false, count);
    const char *before = "";
    for (int64_t index = image->first_annotation; index != COCO_NONE;
         index = coco_annotation(coco, index)->next) {
        const struct coco_category *category =
            coco_category(coco, scanned_member(coco_annotation(coco, index)->text, "category_id"));
        if (category && !is_put[category - categories]) {
            is_put[category - categories] = true;
            put_text(rewriter, before);
            put_bytes(rewriter, category->text);
            before = ",";
        }
    }
}

bool coco_rewrite_image(const struct coco *coco, size_t image, const char *name,
                        const struct keypoint_order *mirrored, struct rewriter *rewriter,
                        samepix_error *error) {
    const struct coco_image *entry = coco_image(coco, image);
    if (name && !is_utf8(name, strlen(name)))
        return fail(error, SAMEPIX_BAD_INPUT,
                    "the image's new name is not UTF-8, so COCO cannot hold it; rename it");
    put_text(rewriter, "{\"images\":[");
    put_image(rewriter, entry, name);
    put_text(rewriter, "],\"annotations\":[");
    const size_t start = rewriter->text.size;
    for (int64_t index = entry->first_annotation; index != COCO_NONE;
         index = coco_annotation(coco, index)->next)
        if (!coco_rewrite_annotation(coco, coco_annotation(coco, index)->text,
                                     rewriter->text.size > start ? "," : "", mirrored, rewriter, error))
            return false;
    put_text(rewriter, "],\"categories\":[");
    put_used_categories(coco, entry, rewriter);
    put_text(rewriter, "]}");
    return rewriter_check(rewriter, error);
}

struct writing {
    const struct coco *coco;
    const struct coco_output *output;
    const struct keypoint_order *mirrored;
    struct rewriter *rewriter;
    samepix_error *error;
};

static bool flush_from(const struct writing *writing, size_t least) {
    struct buffer *text = &writing->rewriter->text;
    const struct bytes piece = bytes_of_buffer(text);
    if (!rewriter_check(writing->rewriter, writing->error))
        return false;
    if (piece.size < least)
        return true;
    text->size = 0;
    return writing->output->write(writing->output->context, piece, writing->error);
}

static bool write_images(const struct writing *writing) {
    const char *before = "", *name;
    for (size_t image = 0; image < coco_image_count(writing->coco); image++) {
        if (!writing->output->prepare(writing->output->context, image, writing->rewriter, &name))
            continue;
        put_text(writing->rewriter, before);
        put_image(writing->rewriter, coco_image(writing->coco, image), name);
        before = ",";
        if (!flush_from(writing, PIECE_BYTES))
            return false;
    }
    return true;
}

static bool write_annotations(const struct writing *writing) {
    const struct coco *coco = writing->coco;
    struct rewriter *rewriter = writing->rewriter;
    const int64_t kept_before = rewriter->counts.kept;
    for (int64_t index = 0; (size_t)index < coco->annotations.size / sizeof(struct coco_annotation);
         index++) {
        const struct coco_annotation *annotation = coco_annotation(coco, index);
        if (annotation->image != COCO_NONE &&
            writing->output->prepare(writing->output->context, (size_t)annotation->image, rewriter, NULL) &&
            !(coco_rewrite_annotation(coco, annotation->text, rewriter->counts.kept > kept_before ? "," : "",
                                      writing->mirrored, rewriter, writing->error) &&
              flush_from(writing, PIECE_BYTES)))
            return false;
    }
    return true;
}

static bool copy_up_to(const struct writing *writing, const uint8_t **copied, const uint8_t *end) {
    const struct bytes piece = {*copied, (size_t)(end - *copied)};
    *copied = end;
    return flush_from(writing, 1) && writing->output->write(writing->output->context, piece, writing->error);
}

/* All but what stands between the brackets of the two lists is copied. */
bool coco_write(const struct coco *coco, const struct coco_output *output,
                const struct keypoint_order *mirrored, struct rewriter *rewriter, samepix_error *error) {
    const struct writing writing = {coco, output, mirrored, rewriter, error};
    const bool images_lead =
        !coco->annotation_list.size || coco->image_list.data < coco->annotation_list.data;
    const uint8_t *copied = coco->file.data;
    rewriter_begin(rewriter, &rewriter->projection);
    for (int turn = 0; turn < 2; turn++) {
        const bool is_images = images_lead == !turn;
        const struct bytes list = is_images ? coco->image_list : coco->annotation_list;
        if (!list.size)
            continue;
        if (!copy_up_to(&writing, &copied, list.data + 1) ||
            !(is_images ? write_images : write_annotations)(&writing))
            return false;
        copied = list.data + list.size - 1;
    }
    return copy_up_to(&writing, &copied, coco->file.data + coco->file.size);
}
