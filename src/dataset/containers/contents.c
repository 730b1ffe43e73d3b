#include "dataset/containers/contents.h"

#include <unistd.h>

bool contents_keep(struct contents *contents, struct bytes text, size_t *place, samepix_error *error) {
    *place = contents->texts.size + 1;
    return buffer_append(&contents->texts, text.data, text.size, error) &&
           buffer_append(&contents->texts, "", 1, error);
}

bool contents_add(struct contents *contents, struct entry entry, const char *name, const char *text,
                  samepix_error *error) {
    return (!name || contents_keep(contents, bytes_of_text(name), &entry.name, error)) &&
           (!text || contents_keep(contents, bytes_of_text(text), &entry.text, error)) &&
           buffer_append(&contents->entries, &entry, sizeof entry, error);
}

bool contents_add_damage(struct contents *contents, samepix_error *error) {
    const samepix_error damage = *error;
    return contents_add(contents, (struct entry){ENTRY_DAMAGE, .number = damage.status}, NULL, damage.message,
                        error);
}

void contents_free(struct contents *contents) {
    buffer_free(&contents->entries);
    buffer_free(&contents->texts);
    if (contents->has_spool)
        close(contents->spool);
    *contents = (struct contents){0};
}

bool contents_is_folder(const struct contents *contents) {
    size_t count;
    const struct entry *first = contents_entries(contents, &count);
    return count && first->kind == ENTRY_FOLDER;
}
