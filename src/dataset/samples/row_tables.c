#include "dataset/samples/row_tables.h"

#include "base/os.h"
#include "dataset/samples/tables/signs.h"

/* Each table is matched against the samples below some folder, and those may be all. */
enum { MOST_ROUNDS = 16384, FREE_SAMPLES = 1 << 14 };

struct finder {
    struct pairing *pairing;
    struct dataset *dataset;
    samepix_error *error;
    struct scope_finder scopes;
    struct row_tables found;
    struct name_index index;
    struct looker looker;
    struct matches matches;
    const struct input *stray; /* the first that is named as labels, and pairs with nothing */
    samepix_error stray_fault;
    bool has_content;        /* another file says what the images show */
    struct hash_map folders; /* each with the number of its samples */
};

static const char *name_of_entry(const void *rows, size_t entry) {
    return row_name(rows, first_row_of(rows, entry));
}

static uint64_t hash_folder(const struct scope *scope, size_t place) {
    const struct bytes folder = folder_bytes(dataset_input(scope->dataset, scope_item(scope, place))->path);
    return hash_bytes(folder.data, folder.size, 0);
}

static bool count_folders(struct finder *finder) {
    const struct scope all = {finder->dataset, NULL, finder->folders.count ? 0 : finder->dataset->count};
    for (size_t place = 0; place < all.count; place++) {
        const uint64_t folder = hash_folder(&all, place);
        if (!hash_map_set(&finder->folders, folder, MAX(hash_map_get(&finder->folders, folder), 0) + 1,
                          finder->error))
            return false;
    }
    return true;
}

/* Of the samples in the folders that it is about. */
static bool names_most(struct finder *finder, const struct scope *scope, bool *is_so) {
    struct hash_map seen = {0};
    int64_t named = 0, all = 0;
    bool done = count_folders(finder);
    for (size_t place = 0; done && place < scope->count; place++) {
        const uint64_t folder = hash_folder(scope, place);
        if (finder->matches.entries[place] == MATCH_NONE)
            continue;
        named++;
        all += hash_map_get(&seen, folder) < 0 ? hash_map_get(&finder->folders, folder) : 0;
        done = hash_map_set(&seen, folder, 0, finder->error);
    }
    *is_so = 2 * named > all;
    hash_map_free(&seen);
    return done;
}

static bool is_needed(const struct finder *finder, const struct row_table *table) {
    const struct layout_wishes *wishes = &finder->pairing->layout.wishes;
    return (wishes->takes_rows && table->meaning.width) || (wishes->needs_classes && table->meaning.claim);
}

static bool fail_unread(const struct finder *finder, const struct input *file, const samepix_error *fault) {
    return fail(finder->error, SAMEPIX_BAD_INPUT,
                "%.200s: %.200s, or add --no-companions for the images alone", file->path, fault->message);
}

static bool check_table(const struct finder *finder, const struct row_table *table,
                        const struct scope *scope) {
    const int64_t doubtful = scope_find_doubtful(scope, &finder->matches);
    if (table->rows.fault.status)
        return fail_unread(finder, table->file, &table->rows.fault);
    return doubtful < 0 ||
           fail(
               finder->error, SAMEPIX_BAD_REQUEST,
               "%.150s: the name of %.150s fits several of its rows or of the inputs; add the folders to its "
               "names, or --no-companions for the images alone",
               table->file->path, dataset_describe(finder->dataset, (size_t)doubtful).text);
}

static bool link_samples(struct finder *finder, const struct scope *scope) {
    for (size_t place = 0; place < scope->count; place++) {
        const int64_t name = finder->matches.entries[place];
        const struct row_link link = {(uint32_t)scope_item(scope, place),
                                      (uint32_t)row_table_count(&finder->found), (uint32_t)name};
        if (name >= 0 && !buffer_append(&finder->found.links, &link, sizeof link, finder->error))
            return false;
    }
    return true;
}

/* Names that belong to other files than the inputs are no fault here. */
static bool pair(struct finder *finder, const struct row_table *table, bool *is_paired) {
    const struct rows *rows = &table->rows;
    const struct entry_names entries = {rows_name_count(rows), rows, name_of_entry,
                                        .may_differ_in_folders = true};
    const bool is_weak = has_weak_names(rows, &finder->index);
    struct scope scope;
    if (is_weak && !is_plainly_about_images(table->file->name, rows, &table->meaning))
        return true;
    if (finder->scopes.tried / MOST_ROUNDS > finder->dataset->count + FREE_SAMPLES)
        return fail(
            finder->error, SAMEPIX_TOO_LARGE,
            "%.200s: it is past the limit of %d tables about one set of images; write a folder, or add "
            "--no-companions",
            table->file->path, MOST_ROUNDS);
    if (!scope_find(&finder->scopes, table->file->path, &entries, &scope, &finder->matches, finder->error))
        return finder->error->status != SAMEPIX_NO_MEMORY;
    *is_paired = matches_any(&finder->matches, scope.count);
    return (!is_weak || names_most(finder, &scope, is_paired)) &&
           (!*is_paired || ((!is_needed(finder, table) || check_table(finder, table, &scope)) &&
                            link_samples(finder, &scope)));
}

static bool read_table(struct finder *finder, struct row_table *table) {
    const struct dataset_request *request = &finder->dataset->request;
    const struct sample_names samples = names_of_samples(finder->dataset);
    const struct annotation_type *type;
    struct buffer *text = &finder->looker.bytes;
    if (!look_for_annotations(&finder->looker, table->file, &type, finder->error))
        return false;
    finder->has_content |= type && type->scope != SCOPE_DATASET && !type->is_incidental;
    if (type && !type->has_rows && !type->is_incidental)
        return true;
    table->is_catalog = type && type->scope == SCOPE_IMAGES;
    text->size = 0;
    if (!file_reader_read(&finder->looker.reader, table->file, SIZE_MAX, text, finder->error))
        return fail_in(finder->error, table->file->path);
    if (type && annotation_holds_shapes(type, bytes_of_buffer(text)) &&
        !finder->pairing->layout.wishes.takes_rows)
        return true;
    return (finder->index.samples.count || name_index_fill(&finder->index, &samples, finder->error)) &&
           rows_read(&table->rows, bytes_of_buffer(text), &finder->index, finder->error) &&
           meaning_find(&table->rows, table->file->name,
                        request->writes_keys ? NULL : request->inputs.shards.label_key, &table->meaning,
                        finder->error);
}

/* All that it says is in the labels already. */
static bool is_spent(const struct finder *finder, const struct row_table *table) {
    const char *named = finder->dataset->request.labels_file;
    const struct label_columns *columns = &finder->pairing->labels.columns;
    return named && (columns->width <= 2 || columns->one_hot.size) &&
           !strcmp(absolute_path(named).text, absolute_path(table->file->path).text);
}

static bool check_nothing_is_lost(const struct finder *finder) {
    const struct pairing *pairing = finder->pairing;
    const struct dataset *dataset = finder->dataset;
    const struct layout_wishes *wishes = &pairing->layout.wishes;
    const samepix_error *fault = &finder->stray_fault;
    if (!finder->stray || finder->has_content || pairing->is_annotated || dataset->sides.size ||
        dataset->shard_count || !wishes->finds_classes || !(wishes->takes_rows || wishes->needs_classes))
        return true;
    return fault->status ? fail_unread(finder, finder->stray, fault)
                         : fail(finder->error, SAMEPIX_BAD_REQUEST,
                                "%.150s: it may hold labels, but none of its rows names an image such as "
                                "%.80s, and only a folder has a place for it; write a folder, give --labels, "
                                "or add --no-companions for the images alone",
                                finder->stray->path, dataset_mirrored_name(dataset, 0).text);
}

static bool try_file(struct finder *finder, struct input *file) {
    const struct pairing *pairing = finder->pairing;
    struct row_table table = {file};
    bool is_paired = false;
    if (!may_be_table(file->name) || (file->is_claimed = is_spent(finder, &table)))
        return true;
    const bool done =
        read_table(finder, &table) && (!rows_count(&table.rows) || pair(finder, &table, &is_paired)) &&
        (!is_paired || buffer_append(&finder->found.tables, &table, sizeof table, finder->error));
    finder->has_content |= is_paired && (table.meaning.claim || *table.meaning.caption_key);
    if (!is_paired && !finder->stray &&
        may_hold_labels(file->name, bytes_of_buffer(&finder->looker.bytes), finder->dataset->count)) {
        finder->stray = file;
        finder->stray_fault = table.rows.fault;
    }
    if (!done || !is_paired)
        rows_free(&table.rows);
    const bool has_place = pairing->layout.wishes.takes_rows || pairing->options->annotations_output;
    file->is_claimed = is_paired && !(table.is_catalog && has_place);
    finder->dataset->ledger.passed_over +=
        file->is_claimed && !pairing->layout.wishes.takes_rows && table.meaning.claim < SEEMS_CLASS;
    return done;
}

/* Of captions.txt and captions.lemma.txt, the plain one comes first. */
static int compare_links(const void *left, const void *right, void *found) {
    const struct row_link *a = left, *b = right;
    const char *own = row_table_at(found, a->table)->file->name,
               *other = row_table_at(found, b->table)->file->name;
    if (a->item != b->item)
        return (a->item > b->item) - (a->item < b->item);
    return strlen(own) != strlen(other) ? (int)strlen(own) - (int)strlen(other) : strcmp(own, other);
}

bool row_tables_take(struct pairing *pairing, struct dataset *dataset, samepix_error *error) {
    struct finder finder = {pairing, dataset, error, {dataset, true}};
    struct row_tables *found = &finder.found;
    struct buffer files = {0};
    bool done = set_files_list(&dataset->inputs, &files, error);
    for (size_t index = 0; done && index < files.size / sizeof(struct input *); index++)
        done = try_file(&finder, ((struct input **)files.data)[index]);
    done = done && check_nothing_is_lost(&finder);
    buffer_free(&files);
    scope_finder_free(&finder.scopes);
    hash_map_free(&finder.index.samples);
    hash_map_free(&finder.folders);
    looker_free(&finder.looker);
    matches_free(&finder.matches);
    if (done && found->links.size) {
        os_sort(found->links.data, found->links.size / sizeof(struct row_link), sizeof(struct row_link),
                compare_links, found);
        done = (!pairing->layout.wishes.finds_classes || row_tables_label(found, pairing, dataset, error)) &&
               (!pairing->layout.wishes.takes_rows || row_tables_add_sides(found, pairing, dataset, error));
    }
    for (size_t table = 0; table < row_table_count(found); table++)
        rows_free(&row_table_at(found, table)->rows);
    buffer_free(&found->tables);
    buffer_free(&found->links);
    return done;
}
