#include "dataset/job/earlier.h"

bool earlier_add(struct earlier *earlier, const struct owned_file *file, struct earlier_file new,
                 samepix_error *error) {
    struct earlier_file *known = earlier_find(earlier, file->name);
    if (known && known->sealed <= new.sealed) {
        known->size = file->size;
        known->sealed = new.sealed;
    }
    if (known)
        return true;
    new.name = earlier->names.size;
    new.size = file->size;
    new.kind = file->kind;
    return buffer_append(&earlier->names, file->name, strlen(file->name) + 1, error) &&
           buffer_append(&earlier->files, &new, sizeof new, error) &&
           hash_map_set(&earlier->places, hash_text(file->name, 0),
                        (int64_t)(earlier->files.size / sizeof new) - 1, error);
}

struct earlier_file *earlier_find(const struct earlier *earlier, const char *name) {
    const int64_t place = earlier->files.size ? hash_map_get(&earlier->places, hash_text(name, 0)) : -1;
    return place < 0 ? NULL : (struct earlier_file *)earlier->files.data + place;
}

void earlier_free(struct earlier *earlier) {
    buffer_free(&earlier->files);
    buffer_free(&earlier->names);
    hash_map_free(&earlier->places);
    hash_map_free(&earlier->stems);
}
