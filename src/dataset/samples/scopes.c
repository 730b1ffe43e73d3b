#include "dataset/samples/scopes.h"

#include "base/os.h"

static size_t name_item(const void *context, size_t index, struct path *path) {
    const struct dataset *dataset = context;
    const struct input *input = dataset_input(dataset, index);
    if (!dataset_is_file(dataset, index)) {
        *path = dataset_mirrored_name(dataset, index);
        return 0;
    }
    *path = path_of("%s", input->path);
    return MIN((size_t)(input->name - input->path), strlen(path->text));
}

struct sample_names names_of_samples(const struct dataset *dataset) {
    return (struct sample_names){dataset->count, dataset, name_item,
                                 dataset->count && dataset_input(dataset, 0)->shard};
}

static size_t name_in_scope(const void *context, size_t place, struct path *path) {
    const struct scope *scope = context;
    const size_t item = scope_item(scope, place), start = name_item(scope->dataset, item, path);
    return dataset_is_file(scope->dataset, item) ? MAX(start, scope->root) : start;
}

bool scope_match(const struct scope *scope, const struct entry_names *entries, struct matches *matches,
                 samepix_error *error) {
    const struct sample_names samples = {scope->count, scope, name_in_scope,
                                         names_of_samples(scope->dataset).are_packed};
    matches_free(matches);
    return match_names(&samples, entries, matches, error);
}

int64_t scope_find_doubtful(const struct scope *scope, const struct matches *matches) {
    for (size_t place = 0; place < scope->count; place++)
        if (matches->entries[place] < MATCH_NONE)
            return (int64_t)scope_item(scope, place);
    return -1;
}

static int compare_items(const void *left, const void *right, void *dataset) {
    return strcmp(dataset_input(dataset, *(const uint32_t *)left)->path,
                  dataset_input(dataset, *(const uint32_t *)right)->path);
}

static bool sort_items(struct scope_finder *finder, samepix_error *error) {
    if (finder->by_path.data)
        return true;
    if (!buffer_reserve(&finder->by_path, (finder->dataset->count + 1) * sizeof(uint32_t), error))
        return false;
    for (uint32_t item = 0; item < finder->dataset->count; item++)
        ((uint32_t *)finder->by_path.data)[item] = item;
    os_sort(finder->by_path.data, finder->dataset->count, sizeof(uint32_t), compare_items,
            (void *)finder->dataset);
    return true;
}

static struct scope items_below(const struct scope_finder *finder, const char *path, size_t length) {
    const struct dataset *dataset = finder->dataset;
    const uint32_t *items = (const uint32_t *)finder->by_path.data;
    size_t first = 0, count = 0;
    for (size_t end = dataset->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (strncmp(dataset_input(dataset, items[middle])->path, path, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < dataset->count &&
           !strncmp(dataset_input(dataset, items[first + count])->path, path, length))
        count++;
    return (struct scope){dataset, items + first, count};
}

static bool hash_names(struct scope_finder *finder, const struct entry_names *entries, struct hash_map *names,
                       samepix_error *error) {
    struct path path;
    bool done = true;
    for (size_t item = finder->hashes.size / sizeof(uint64_t); done && item < finder->dataset->count;
         item++) {
        name_item(finder->dataset, item, &path);
        done = buffer_append(&finder->hashes, &(uint64_t){loosest_hash(path.text)}, sizeof(uint64_t), error);
    }
    for (size_t entry = 0; done && entry < entries->count; entry++)
        done = hash_map_set(names, loosest_hash(entries->get(entries->context, entry)), 0, error);
    return done;
}

static struct scope scope_of(const struct scope *whole, const struct buffer *items) {
    return (struct scope){whole->dataset, (const uint32_t *)items->data, items->size / sizeof(uint32_t),
                          whole->root};
}

static bool narrow_to_names(struct scope_finder *finder, const struct hash_map *names, struct scope *scope,
                            samepix_error *error) {
    finder->named.size = 0;
    for (size_t place = 0; place < scope->count; place++)
        if (hash_map_get(names, ((const uint64_t *)finder->hashes.data)[scope->items[place]]) >= 0 &&
            !buffer_append(&finder->named, &scope->items[place], sizeof *scope->items, error))
            return false;
    *scope = scope_of(scope, &finder->named);
    return true;
}

/* Of the folders after the first `length` bytes. */
static enum split split_at(const struct scope *scope, size_t place, size_t length) {
    return split_of_name(folder_bytes(dataset_input(scope->dataset, scope->items[place])->path + length),
                         false);
}

static bool is_all_elsewhere(const struct scope *scope, enum split split, size_t length) {
    for (size_t place = 0; place < scope->count; place++)
        if (!split_at(scope, place, length) || split_at(scope, place, length) == split)
            return false;
    return true;
}

/* Splits often number their images alike, and then each file is for the split that it is named after. Without
 * that split, it is for the images that are in none. */
static bool narrow_to_split(struct scope_finder *finder, enum split split, size_t length, struct scope *scope,
                            samepix_error *error) {
    const enum split splits[] = {split, NO_SPLIT};
    finder->of_split.size = 0;
    for (size_t turn = 0; turn < COUNT_OF(splits) && !finder->of_split.size; turn++)
        for (size_t place = 0; place < scope->count; place++)
            if (split_at(scope, place, length) == splits[turn] &&
                !buffer_append(&finder->of_split, &scope->items[place], sizeof *scope->items, error))
                return false;
    *scope = scope_of(scope, &finder->of_split);
    return true;
}

bool scope_find(struct scope_finder *finder, const char *path, const struct entry_names *entries,
                struct scope *scope, struct matches *matches, samepix_error *error) {
    struct hash_map names = {0};
    bool done =
        sort_items(finder, error) && (!finder->is_strict || hash_names(finder, entries, &names, error));
    for (size_t length = folder_bytes(path).size; done;
         length = folder_bytes(path_of("%.*s", (int)length - 1, path).text).size) {
        const enum split split = split_of_name(bytes_of_text(path + length), false);
        *scope = items_below(finder, path, length);
        const bool is_last = !length || scope->count == finder->dataset->count;
        scope->root = finder->is_strict ? length : 0;
        finder->tried += scope->count;
        done = (!finder->is_strict || narrow_to_names(finder, &names, scope, error)) &&
               scope_match(scope, entries, matches, error);
        if (done && split &&
            (scope_find_doubtful(scope, matches) >= 0 ||
             (finder->is_strict && is_all_elsewhere(scope, split, length))))
            done = narrow_to_split(finder, split, length, scope, error) &&
                   scope_match(scope, entries, matches, error);
        if (done && (is_last || matches_any(matches, scope->count)))
            break;
    }
    hash_map_free(&names);
    return done;
}

void scope_finder_free(struct scope_finder *finder) {
    struct buffer *buffers[] = {&finder->by_path, &finder->named, &finder->of_split, &finder->hashes};
    for (size_t index = 0; index < COUNT_OF(buffers); index++)
        buffer_free(buffers[index]);
}
