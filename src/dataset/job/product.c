#include "dataset/job/product.h"

#include <unistd.h>

#include "base/sample.h"
#include "dataset/common/file_state.h"
#include "dataset/common/partial_file.h"

void product_clear(struct product *product) {
    json_decref(product->outcome.more);
    *product = (struct product){.bytes = product->bytes,
                                .mask_row = product->mask_row,
                                .caption = product->caption,
                                .boxes = product->boxes,
                                .findings.names = product->findings.names,
                                .class.text = product->class.text,
                                .files = product->files};
    product->caption.size = product->boxes.size = product->findings.names.size = 0;
    product->bytes.size = product->mask_row.size = product->files.size = product->class.text.size = 0;
}

void product_free(struct product *product) {
    product_clear(product);
    buffer_free(&product->bytes);
    buffer_free(&product->mask_row);
    buffer_free(&product->caption);
    buffer_free(&product->boxes);
    buffer_free(&product->findings.names);
    buffer_free(&product->class.text);
    buffer_free(&product->files);
}

/* In `files`, each is its two paths with their NULs, its size and its bytes. */
bool product_add_file(struct product *product, const struct product_file *file, const char *name,
                      samepix_error *error) {
    return outcome_note_file(&product->outcome, name,
                             *file->original ? file_size(file->original) : (int64_t)file->content.size,
                             error) &&
           buffer_printf(&product->files, error, "%s%c%s%c", file->path, 0, file->original, 0) &&
           buffer_append(&product->files, &(uint64_t){file->content.size}, sizeof(uint64_t), error) &&
           buffer_append(&product->files, file->content.data, file->content.size, error);
}

bool product_next_file(const struct product *product, struct product_file *file) {
    if (file->end >= product->files.size)
        return false;
    file->path = (const char *)product->files.data + file->end;
    file->original = file->path + strlen(file->path) + 1;
    const uint8_t *size = (const uint8_t *)file->original + strlen(file->original) + 1;
    file->content = (struct bytes){size + sizeof(uint64_t), READ_AS(uint64_t, size)};
    file->end = (size_t)(file->content.data - product->files.data) + file->content.size;
    return true;
}

bool product_file_is_written(const struct product_file *file) {
    return *file->original ? files_are_equal(file->original, file->path)
                           : file_holds(file->path, file->content);
}

bool product_write(const struct product *product, const char *path, struct bytes content,
                   samepix_error *error) {
    bool done = !path || partial_write(path, content, error);
    for (struct product_file file = {0}; done && product_next_file(product, &file);)
        done = *file.original ? partial_copy(file.path, file.original, error)
                              : partial_write(file.path, file.content, error);
    if (done && path && product->files.size)
        unlink(path);
    for (struct product_file file = {0}; product_next_file(product, &file);)
        if (!(done = done && partial_publish(file.path, error)))
            unlink(partial_path(file.path).text);
    if (path && !(done = done && partial_publish(path, error)))
        unlink(partial_path(path).text);
    return done;
}
