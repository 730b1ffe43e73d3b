/* Labels from the tables that were recognised. Words are numbered over all their rows, so that splits agree.
 */
#include <strings.h>

#include "base/io/json_scan.h"
#include "dataset/samples/row_tables.h"

struct labeller {
    const struct row_tables *found;
    struct class_names *classes;
    struct dataset *dataset;
    enum class_claim claim; /* of the tables that count */
    struct buffer text;
    const char *blamed;
    bool is_free_text; /* such as transcriptions, which seldom repeat */
    samepix_error *error;
};

/* NULL for lack of memory. */
static const char *read_class(struct labeller *work, const struct row_table *table, const struct row *row) {
    work->blamed = table->file->path;
    return class_of_json(scanned_member(row_object(&table->rows, row), table->meaning.class_key), &work->text,
                         work->error)
               ? (const char *)work->text.data
               : NULL;
}

static bool add_classes(struct labeller *work, const struct row_table *table) {
    const char *listed = (const char *)table->rows.classes.data;
    for (size_t at = 0; table->meaning.claim == work->claim && at < table->rows.classes.size;
         at += strlen(listed + at) + 1)
        if (!class_names_add(work->classes, listed + at, work->error))
            return false;
    for (size_t index = 0; table->meaning.claim == work->claim && index < rows_count(&table->rows); index++) {
        const struct row *row = row_at(&table->rows, (int64_t)index);
        const char *class = read_class(work, table, row);
        if (!class)
            return false;
        const enum class_kind kind = class_kind_of(class);
        if (kind == CLASS_UNFIT)
            return fail(work->error, SAMEPIX_BAD_REQUEST, "%.100s has '%.60s', which is not one class",
                        row_name(&table->rows, row), class);
        if (kind && !class_names_add(work->classes, class, work->error))
            return false;
    }
    return true;
}

static bool label_sample(struct labeller *work, struct row_link link) {
    const struct row_table *table = row_table_at(work->found, link.table);
    int64_t *own = &work->dataset->items[link.item].label, label;
    for (const struct row *row = first_row_of(&table->rows, link.name);
         row && table->meaning.claim == work->claim; row = row_at(&table->rows, row->next)) {
        const char *class = read_class(work, table, row);
        if (class && !class_kind_of(class))
            continue;
        if (!class || !class_names_label(work->classes, class, &label, work->error))
            return false;
        if (*own != NO_LABEL && *own != label)
            return fail(work->error, SAMEPIX_BAD_REQUEST, "%.100s has several classes",
                        row_name(&table->rows, row));
        *own = label;
    }
    return true;
}

static bool label_all(struct labeller *work) {
    enum { FEW_NAMES = 16 };
    size_t count;
    const bool is_given = class_names_count(work->classes);
    bool done = true;
    for (size_t table = 0; done && !is_given && table < row_table_count(work->found); table++)
        done = add_classes(work, row_table_at(work->found, table));
    const size_t names = class_names_count(work->classes);
    work->is_free_text = names > FEW_NAMES && 2 * names > work->classes->words + work->classes->numbers;
    done = done && (is_given || class_names_settle(work->classes, work->error));
    for (const struct row_link *link = row_links(work->found, &count); done && count--; link++)
        done = label_sample(work, *link);
    return done;
}

/* Those could be numbered otherwise. */
static bool has_own_classes(const struct dataset *dataset) {
    size_t count;
    for (const struct side_file *side = dataset_all_sides(dataset, &count); count--; side++)
        if (side_may_hold_class(side) && strcasecmp(extension_of(side->file->path), ".json") != 0)
            return true;
    return dataset->shard_count;
}

/* Where the rows travel whole, nothing is lost with the labels, so only a slip in the classes is refused. */
bool row_tables_label(const struct row_tables *found, struct pairing *pairing, struct dataset *dataset,
                      samepix_error *error) {
    struct labeller work = {found, &pairing->classes.names, dataset, .error = error};
    const struct row_table *first = NULL;
    const bool is_given = class_names_count(work.classes);
    for (size_t index = 0; index < row_table_count(found); index++) {
        const struct row_table *table = row_table_at(found, index);
        first = table->meaning.claim > work.claim ? table : first;
        work.claim = MAX(work.claim, table->meaning.claim);
    }
    const char *named = dataset->request.inputs.shards.label_key;
    if (named && work.claim < TITLED_AS_CLASS && !dataset->request.writes_keys && !dataset->shard_count)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "%.200s: no column is called '%.80s', which --label-key names",
                    row_table_at(found, 0)->file->path, named);
    const bool may_refuse =
        pairing->layout.wishes.needs_classes &&
        !(work.claim < TITLED_AS_CLASS && (has_own_classes(dataset) || pairing->is_annotated));
    if (!first || work.claim == MAY_BE_CLASS || (work.claim == SEEMS_CLASS && pairing->is_annotated) ||
        has_own_classes(dataset))
        return !first || !may_refuse ||
               fail(error, SAMEPIX_BAD_REQUEST,
                    "%.200s: its columns, such as '%s', may hold the classes; name the right one with %s, or "
                    "add --no-companions for the images alone",
                    first->file->path, first->meaning.class_key,
                    has_own_classes(dataset) ? "--labels and --label-key" : "--label-key");
    const bool done = label_all(&work);
    buffer_free(&work.text);
    if (done) {
        pairing->classes.table = first->file;
        return true;
    }
    for (size_t index = 0; index < dataset->count; index++)
        dataset->items[index].label = NO_LABEL;
    if (!is_given)
        class_names_free(work.classes);
    const bool is_slip =
        error->status == SAMEPIX_BAD_INPUT && work.claim == TITLED_AS_CLASS && !work.is_free_text;
    return error->status != SAMEPIX_NO_MEMORY &&
           (!(may_refuse || is_given || is_slip) || fail_for_classes(work.blamed, error));
}
