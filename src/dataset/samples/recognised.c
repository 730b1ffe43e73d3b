/* The line that says what was recognised. */
#include "dataset/samples/pairing.h"

enum { MOST_KINDS = 8, MOST_FILES = 3 };

struct kinds {
    int count;
    struct {
        const char *title;
        size_t samples, last;
    } at[MOST_KINDS];
};

static void count_sample(struct kinds *kinds, const char *title, size_t number) {
    int index = 0;
    while (index < kinds->count && kinds->at[index].title != title)
        index++;
    if (index == MOST_KINDS)
        return;
    kinds->count = MAX(kinds->count, index + 1);
    kinds->at[index].title = title;
    kinds->at[index].samples += kinds->at[index].last != number + 1;
    kinds->at[index].last = number + 1;
}

void pairing_describe(const struct pairing *pairing, struct text *text) {
    static const char *const titles[] = {
        [ROLE_OTHER] = "captions or other companions", [ROLE_IMAGE] = "further maps", [ROLE_MASK] = "masks"};
    const struct dataset *dataset = pairing->dataset;
    struct kinds kinds = {0};
    size_t count, masks = 0;
    for (const struct side_file *side = dataset_all_sides(dataset, &count); count--; side++)
        if (!side->is_named && (side->role || pairing->options->companions != SAMEPIX_ON))
            count_sample(&kinds,
                         side->made   ? "rows of a table"
                         : side->type ? side->type->title
                                      : titles[side->role],
                         side->number);
    for (size_t index = 0; index < dataset->count; index++) {
        masks += dataset->items[index].is_mask;
        if (pairing->classes.table && dataset->items[index].label != NO_LABEL)
            count_sample(&kinds, "classes from a table", index);
    }
    if (!kinds.count && !masks)
        return;
    text_add(text, "recognised ");
    if (masks < dataset->count)
        text_add(text, "%zu image%s", dataset->count - masks, dataset->count - masks > 1 ? "s" : "");
    for (int index = 0; index < kinds.count; index++)
        text_add(text, ", %s%s for %zu", index ? "" : "with ", kinds.at[index].title,
                 kinds.at[index].samples);
    if (masks)
        text_add(text, "%s%zu label map%s with no image", masks < dataset->count ? "; " : "", masks,
                 masks > 1 ? "s" : "");
    for (size_t index = 0, named = 0; index < pairing->set_files.count && named < MOST_FILES; index++) {
        const struct set_file *file = &pairing->set_files.at[index];
        if (file->described && !file->type->is_incidental) {
            text_add(text, named++ ? ", " : "; described by ");
            text_add_name(text, file->file->name);
        }
    }
}
