/* A new COCO file: of one image, or of all that were kept. */
#include "dataset/annotations/coco/coco.h"

static bool put_entry(struct rewriter *rewriter, const struct set_entry *entry, const char *before,
                      samepix_error *error) {
    struct scanner scanner = scanner_of(entry->text);
    struct bytes key, sides[2] = {0};
    put_text(rewriter, before);
    scan_enter(&scanner, '{');
    for (before = "{"; scan_member(&scanner, &key); before = ",") {
        const struct bytes value = scan_value(&scanner);
        const bool is_height = scanned_is(key, "height");
        put_key(rewriter, before, key);
        const size_t start = rewriter->text.size;
        if (is_height || scanned_is(key, "width")) {
            sides[is_height] = value;
            put_number(rewriter, is_height ? rewriter->map.to.height : rewriter->map.to.width, 0);
        } else if (!(scanned_is(key, "file_name") ? put_name(rewriter, rewriter->image->name, value, error)
                                                  : check_not_stale(rewriter, key, value, error))) {
            return false;
        }
        if (rewriter->text.size == start)
            put_bytes(rewriter, value);
    }
    put_text(rewriter, "}");
    return check_image_size(rewriter, read_size(sides[0], sides[1]), error);
}

static bool put_annotation(struct rewriter *rewriter, const struct coco *coco, struct bytes text,
                           bool *has_any, samepix_error *error) {
    const size_t before = rewriter->text.size;
    put_text(rewriter, *has_any ? "," : "");
    const size_t start = rewriter->text.size;
    if (!coco_put_annotation(rewriter, coco, text, error))
        return false;
    *has_any |= rewriter->text.size > start;
    rewriter->text.size = rewriter->text.size > start ? rewriter->text.size : before;
    return true;
}

static void put_category(struct rewriter *rewriter, const struct coco *coco, struct bytes object,
                         size_t start) {
    const struct coco_category *category = coco_category(coco, scanned_member(object, "category_id"));
    uint8_t *is_put =
        category ? rewriter->pixels.data + (category - (const struct coco_category *)coco->categories.data)
                 : NULL;
    if (is_put && !*is_put) {
        *is_put = true;
        put_text(rewriter, rewriter->text.size > start ? "," : "");
        put_bytes(rewriter, category->text);
    }
}

static bool put_used_categories(struct rewriter *rewriter, const struct annotation_set *set, size_t image,
                                samepix_error *error) {
    const struct coco *coco = set->index;
    const size_t count = coco->categories.size / sizeof(struct coco_category), start = rewriter->text.size;
    if (!buffer_reserve(&rewriter->pixels, count + 1, error))
        return false;
    memset(rewriter->pixels.data, false, count);
    FOR_EACH_ENTRY (entry, set, image) {
        FOR_EACH_ANNOTATION (annotation, coco, entry) {
            struct scanner segments =
                scanner_of(set_image(set, image)->mask ? scanned_member(annotation->text, "segments_info")
                                                       : (struct bytes){0});
            put_category(rewriter, coco, annotation->text, start);
            for (const bool is_list = scan_enter(&segments, '['); is_list && scan_item(&segments);)
                put_category(rewriter, coco, scan_value(&segments), start);
        }
    }
    return true;
}

bool coco_put_image(struct rewriter *rewriter, const struct annotation_set *set, size_t image,
                    samepix_error *error) {
    const struct coco *coco = set->index;
    const char *before = "{\"images\":[";
    bool has_any = false;
    FOR_EACH_ENTRY (entry, set, image) {
        if (!put_entry(rewriter, entry, before, error))
            return false;
        before = ",";
    }
    put_text(rewriter, "],\"annotations\":[");
    FOR_EACH_ENTRY (entry, set, image)
        FOR_EACH_ANNOTATION (annotation, coco, entry)
            if (!put_annotation(rewriter, coco, annotation->text, &has_any, error))
                return false;
    put_text(rewriter, "],\"categories\":[");
    if (!put_used_categories(rewriter, set, image, error))
        return false;
    put_text(rewriter, "]}");
    return true;
}

static bool write_images(struct set_writer *writer, samepix_error *error) {
    const char *before = "";
    for (size_t index = 0; index < set_entry_count(writer->set); index++) {
        const struct set_entry *entry = set_entry(writer->set, (int64_t)index);
        if (!set_writer_aim(writer, entry->image, error) ||
            (writer->is_kept && !put_entry(writer->rewriter, entry, before, error)))
            return false;
        before = writer->is_kept ? "," : before;
    }
    return true;
}

static bool write_annotations(struct set_writer *writer, samepix_error *error) {
    const struct coco *coco = writer->set->index;
    bool has_any = false;
    for (size_t index = 0; index < coco->annotations.size / sizeof(struct coco_annotation); index++) {
        const struct coco_annotation *annotation = coco_annotation(coco, index);
        const struct set_entry *entry = set_entry(writer->set, annotation->entry);
        if (entry &&
            (!set_writer_aim(writer, entry->image, error) ||
             (writer->is_kept && !put_annotation(writer->rewriter, coco, annotation->text, &has_any, error))))
            return false;
    }
    return true;
}

/* All but what stands between the brackets of the two lists is copied. */
bool coco_write_file(struct set_writer *writer, samepix_error *error) {
    const struct coco *coco = writer->set->index;
    const bool images_lead =
        !coco->annotation_list.size || coco->image_list.data < coco->annotation_list.data;
    const uint8_t *copied = writer->set->content.data;
    for (int turn = 0; turn < 2; turn++) {
        const bool is_images = images_lead == !turn;
        const struct bytes list = is_images ? coco->image_list : coco->annotation_list;
        if (!list.size)
            continue;
        if (!set_writer_copy(writer, copied, list.data + 1, error) ||
            !(is_images ? write_images : write_annotations)(writer, error))
            return false;
        copied = end_of(list) - 1;
    }
    return set_writer_copy(writer, copied, end_of(writer->set->content), error);
}
