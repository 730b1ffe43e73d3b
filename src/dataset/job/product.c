#include "dataset/job/product.h"

#include <math.h>
#include <unistd.h>

#include "base/sample.h"
#include "dataset/annotations/stale.h"
#include "dataset/common/file_state.h"
#include "dataset/common/files.h"

/* In `files`, each is its path with a NUL, its size and its bytes. */
struct side_file {
    const char *path;
    struct bytes content;
    size_t end;
};

static bool next_file(const struct product *product, struct side_file *file) {
    if (file->end >= product->files.size)
        return false;
    file->path = (const char *)product->files.data + file->end;
    const uint8_t *size = product->files.data + file->end + strlen(file->path) + 1;
    file->content = (struct bytes){size + sizeof(uint64_t), READ_AS(uint64_t, size)};
    file->end = (size_t)(file->content.data - product->files.data) + file->content.size;
    return true;
}

void product_clear(struct product *product) {
    json_decref(product->outcome.more);
    *product =
        (struct product){.bytes = product->bytes, .mask_row = product->mask_row, .files = product->files};
    product->bytes.size = product->mask_row.size = product->files.size = 0;
}

void product_free(struct product *product) {
    product_clear(product);
    buffer_free(&product->bytes);
    buffer_free(&product->mask_row);
    buffer_free(&product->files);
}

bool product_add_file(struct product *product, const char *path, struct bytes content, samepix_error *error) {
    return outcome_note_file(&product->outcome, path, (int64_t)content.size, error) &&
           buffer_append(&product->files, path, strlen(path) + 1, error) &&
           buffer_append(&product->files, &(uint64_t){content.size}, sizeof(uint64_t), error) &&
           buffer_append(&product->files, content.data, content.size, error);
}

bool product_is_written(const struct product *product, const char *path, struct bytes content) {
    for (struct side_file file = {0}; next_file(product, &file);)
        if (!file_holds(file.path, file.content))
            return false;
    return file_holds(path, content);
}

bool product_write(struct product *product, const char *path, struct bytes content, samepix_error *error) {
    bool done = !path || write_partial_file(path, content, error);
    for (struct side_file file = {0}; done && next_file(product, &file);)
        done = write_partial_file(file.path, file.content, error);
    if (done && path && product->files.size)
        unlink(path);
    for (struct side_file file = {0}; next_file(product, &file);)
        if (!(done = done && publish_partial_file(file.path, error)))
            unlink(hidden_beside(file.path, "partial").text);
    if (path && !(done = done && publish_partial_file(path, error)))
        unlink(hidden_beside(path, "partial").text);
    return done;
}

static enum movement movement_of(const struct outcome *outcome) {
    const struct mapping *mapping = &outcome->mapping;
    const struct extent size = outcome->size;
    if (mapping->flip || mapping->offset_x != 0 || mapping->offset_y != 0 ||
        fabs(mapping->input.width * mapping->scale_x - size.width) > 0.5 ||
        fabs(mapping->input.height * mapping->scale_y - size.height) > 0.5)
        return MOVEMENT_OTHER;
    const bool is_same = size.width == mapping->input.width && size.height == mapping->input.height;
    return is_same && mapping->orientation <= 1 ? MOVEMENT_NONE : MOVEMENT_STRETCH;
}

void product_note_copy(struct product *product, struct bytes content) {
    notices_add(&product->notices, stale_annotations_notice(content, movement_of(&product->outcome)));
}
