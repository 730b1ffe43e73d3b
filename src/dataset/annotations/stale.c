#include "dataset/annotations/stale.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "dataset/annotations/json_scan.h"
#include "dataset/annotations/yolo_rows.h"

/* This is asked of every field of every sample, so only the start is looked at. */
enum { START_BYTES = 4096 };

static bool starts_with_yolo_row(const char *text) {
    int64_t class;
    double fraction;
    if (!scan_integer(&text, &class))
        return false;
    for (int column = 1; column < BOX_COLUMNS; column++) {
        const size_t gap = strspn(text, " \t");
        text += gap;
        if (!gap || !scan_real(&text, &fraction) || fabs(fraction - 0.5) > 0.6)
            return false;
    }
    return true;
}

const char *stale_annotations_notice(struct bytes content, enum movement movement) {
    char start[START_BYTES];
    content = without_byte_order_mark(content);
    if (!movement || !content.size)
        return NULL;
    snprintf(start, sizeof start, "%.*s", (int)MIN(content.size, sizeof start), content.data);
    const char *text = start + strspn(start, " \t\r\n");
    if (movement == MOVEMENT_OTHER && starts_with_yolo_row(text))
        return "its YOLO labels are copied as they are, and no longer fit; --annotations rewrites a folder "
               "of them, and --annotations-key a field";
    if (*text == '{' && strstr(text, "\"image_id\"") && scanned_member(content, "images").size)
        return "its COCO annotations are copied as they are, and no longer fit; see --annotations-key";
    if (*text == '<' && strstr(text, "<bndbox"))
        return "its Pascal VOC boxes are copied as they are, and no longer fit; convert them to YOLO or "
               "COCO, which samepix rewrites";
    return NULL;
}
