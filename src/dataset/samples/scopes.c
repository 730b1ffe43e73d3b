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
    return name_item(scope->dataset, scope_item(scope, place), path);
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

/* Splits often number their images alike, and then each file is for the split that it is named after. Without
 * that split, it is for the images that are in none. */
static bool narrow_to_split(struct scope_finder *finder, const char *path, size_t length, struct scope *scope,
                            samepix_error *error) {
    const enum split splits[] = {split_of_name(bytes_of_text(path + length), false), NO_SPLIT};
    if (!*splits)
        return true;
    finder->of_split.size = 0;
    for (size_t turn = 0; turn < COUNT_OF(splits) && !finder->of_split.size; turn++)
        for (size_t place = 0; place < scope->count; place++)
            if (split_of_name(
                    folder_bytes(dataset_input(finder->dataset, scope->items[place])->path + length),
                    false) == splits[turn] &&
                !buffer_append(&finder->of_split, &scope->items[place], sizeof *scope->items, error))
                return false;
    *scope = (struct scope){finder->dataset, (const uint32_t *)finder->of_split.data,
                            finder->of_split.size / sizeof *scope->items};
    return true;
}

bool scope_find(struct scope_finder *finder, const char *path, const struct entry_names *entries,
                bool keeps_to_split, struct scope *scope, struct matches *matches, samepix_error *error) {
    if (!sort_items(finder, error))
        return false;
    for (size_t length = folder_bytes(path).size;;
         length = folder_bytes(path_of("%.*s", (int)length - 1, path).text).size) {
        *scope = items_below(finder, path, length);
        const bool is_last = !length || scope->count == finder->dataset->count;
        finder->tried += scope->count;
        if (!scope_match(scope, entries, matches, error) ||
            ((keeps_to_split || scope_find_doubtful(scope, matches) >= 0) &&
             !(narrow_to_split(finder, path, length, scope, error) &&
               scope_match(scope, entries, matches, error))))
            return false;
        if (is_last || matches_any(matches, scope->count))
            return true;
    }
}

void scope_finder_free(struct scope_finder *finder) {
    buffer_free(&finder->by_path);
    buffer_free(&finder->of_split);
}
