#include "dataset/annotations/rewriter.h"

#include "dataset/annotations/decimal.h"

void rewriter_begin(struct rewriter *rewriter, const struct projection *projection) {
    rewriter->projection = *projection;
    rewriter->text.size = rewriter->marks.size = 0;
    rewriter->counts = (struct object_counts){0};
    rewriter->notices.count = 0;
    rewriter->lacks_memory = false;
}

bool rewriter_check(const struct rewriter *rewriter, samepix_error *error) {
    return !rewriter->lacks_memory || fail_memory(error);
}

void rewriter_free(struct rewriter *rewriter) {
    struct buffer *buffers[] = {&rewriter->text,          &rewriter->marks,   &rewriter->polygon.vertices,
                                &rewriter->polygon.spare, &rewriter->numbers, &rewriter->words,
                                &rewriter->shape_text,    &rewriter->runs,    &rewriter->pixels};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
}

void put_into(struct rewriter *rewriter, struct buffer *buffer, const void *bytes, size_t size) {
    samepix_error unread;
    rewriter->lacks_memory |= !buffer_append(buffer, bytes, size, &unread);
}

void put_bytes(struct rewriter *rewriter, struct bytes bytes) {
    put_into(rewriter, &rewriter->text, bytes.data, bytes.size);
}

void put_text(struct rewriter *rewriter, const char *text) {
    put_bytes(rewriter, bytes_of_text(text));
}

void put_number(struct rewriter *rewriter, double value, int places) {
    char text[DECIMAL_TEXT_SIZE];
    put_into(rewriter, &rewriter->text, text, decimal_format(value, places, text));
}

void put_list(struct rewriter *rewriter, const double *values, size_t count, int places) {
    put_text(rewriter, "[");
    for (size_t index = 0; index < count; index++) {
        char text[1 + DECIMAL_TEXT_SIZE] = ",";
        const size_t length = 1 + decimal_format(values[index], places, text + 1);
        put_into(rewriter, &rewriter->text, text + !index, length - !index);
    }
    put_text(rewriter, "]");
}

void put_key(struct rewriter *rewriter, const char *before, struct bytes key) {
    put_text(rewriter, before);
    put_bytes(rewriter, key);
    put_text(rewriter, ":");
}

void count_object(struct rewriter *rewriter, enum cut cut) {
    rewriter->counts.kept += cut != CUT_ALL;
    rewriter->counts.clipped += cut == CUT_PART;
    rewriter->counts.dropped += cut == CUT_ALL;
}

void mark(struct rewriter *rewriter, enum mark_kind kind, int64_t class, struct vertex from,
          struct vertex to) {
    if (rewriter->draws)
        put_into(rewriter, &rewriter->marks, &(struct mark){kind, class, from, to}, sizeof(struct mark));
}

static void mark_outline(struct rewriter *rewriter, int64_t class, const struct vertex *at, size_t count) {
    for (size_t index = 0; rewriter->draws && index < count; index++)
        mark(rewriter, MARK_LINE, class, at[index], at[(index + 1) % count]);
}

void mark_box(struct rewriter *rewriter, int64_t class, struct bounds box) {
    const struct vertex corners[] = {
        {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}};
    mark_outline(rewriter, class, corners, COUNT_OF(corners));
    mark(rewriter, MARK_CLASS, class, corners[0], corners[2]);
}

void mark_polygon(struct rewriter *rewriter, int64_t class) {
    mark_outline(rewriter, class, polygon_vertices(&rewriter->polygon), polygon_count(&rewriter->polygon));
}
