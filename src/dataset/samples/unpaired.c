/* Masks, annotations and companions that belong to no sample. */
#include <inttypes.h>

#include "dataset/samples/pairing.h"

struct visit {
    unpaired_visitor *call;
    void *context;
    samepix_error *error;
};

static bool visit_file(struct visit visit, const struct input *file, struct unpaired unpaired) {
    unpaired.path = input_file(file);
    unpaired.member = input_member(file);
    return visit.call(visit.context, &unpaired, visit.error);
}

static const struct unpaired lone_mask = {UNPAIRED_MASK, .cause = "this mask has no image"},
                             lone_labels = {UNPAIRED_LABEL_FILE, .cause = "this label file has no image"};

static bool visit_folder(const struct part_folder *folder, struct unpaired unpaired, struct visit visit) {
    for (size_t entry = 0; folder->path && entry < part_folder_count(folder); entry++) {
        const struct input *file = part_folder_file(folder, entry);
        if (!folder->matches.is_used[entry] && !file->is_claimed && !visit_file(visit, file, unpaired))
            return false;
    }
    return true;
}

static bool visit_catalog(const struct catalog *catalog, struct visit visit) {
    struct unpaired unpaired = {UNPAIRED_LISTED_IMAGE, catalog->path,
                                .cause = "this image is not among the inputs"};
    for (size_t entry = 0; entry < annotation_set_count(catalog->set); entry++) {
        unpaired.member = annotation_set_image(catalog->set, entry).name;
        if (!catalog->matches.is_used[entry] && !visit.call(visit.context, &unpaired, visit.error))
            return false;
    }
    const struct unpaired orphans = {UNPAIRED_ORPHANS, catalog->path,
                                     .cause = "some of its annotations belong to none of its images"};
    return !annotation_set_orphans(catalog->set) || visit.call(visit.context, &orphans, visit.error);
}

static bool is_lone_label_file(const struct set_file *file) {
    return file->type && file->type->scope == SCOPE_IMAGE;
}

/* With --companions, a file is one without an image if it is of a kind that the images' companions are. */
static bool visit_set_files(const struct pairing *pairing, struct visit visit) {
    struct hash_map kinds = {0};
    size_t count;
    bool done = true;
    for (const struct side_file *side = dataset_all_sides(pairing->dataset, &count);
         done && pairing->options->companions == SAMEPIX_ON && count--; side++)
        done =
            !side->tail || hash_map_set(&kinds, hash_text(extension_of(side->file->path), 0), 0, visit.error);
    for (size_t index = 0; done && index < pairing->set_files.count; index++) {
        const struct set_file *file = &pairing->set_files.at[index];
        if (file->catalog)
            done = visit_catalog(file->catalog, visit);
        else if (is_lone_label_file(file))
            done = visit_file(visit, file->file, lone_labels);
        else if (!file->type && !file->is_of_annotations &&
                 hash_map_get(&kinds, hash_text(extension_of(file->file->path), 0)) >= 0)
            done =
                visit_file(visit, file->file,
                           (struct unpaired){UNPAIRED_COMPANION, .cause = "no image has this file's stem"});
    }
    hash_map_free(&kinds);
    return done;
}

bool pairing_each_unpaired(const struct pairing *pairing, unpaired_visitor *call, void *context,
                           samepix_error *error) {
    const struct visit visit = {call, context, error};
    return visit_folder(&pairing->masks, lone_mask, visit) &&
           visit_folder(&pairing->annotations, lone_labels, visit) && visit_set_files(pairing, visit);
}

struct census {
    int64_t counts[UNPAIRED_KINDS];
    struct unpaired firsts[UNPAIRED_KINDS];
};

static bool count_unpaired(void *context, const struct unpaired *unpaired, samepix_error *error) {
    struct census *census = context;
    if (unpaired->member && unpaired->kind != UNPAIRED_LISTED_IMAGE &&
        !check_name_can_pair(unpaired->member, error))
        return fail_in(error, unpaired->path);
    if (!census->counts[unpaired->kind]++)
        census->firsts[unpaired->kind] = *unpaired;
    return true;
}

static bool tell_unpaired(const struct pairing *pairing, struct ledger *ledger, samepix_error *error) {
    struct census census = {0};
    bool done = pairing_each_unpaired(pairing, count_unpaired, &census, error);
    for (int kind = 0; done && kind < UNPAIRED_KINDS; kind++) {
        const struct unpaired *first = &census.firsts[kind];
        const struct path more = path_of(", with %" PRId64 " more like it", census.counts[kind] - 1);
        if (census.counts[kind] && !(kind == UNPAIRED_COMPANION && pairing->layout.wishes.mirrors))
            done = ledger_add(
                ledger, LEDGER_WARNING, first->path, first->member,
                path_of("%s; left out%s", first->cause, census.counts[kind] > 1 ? more.text : "").text,
                error);
    }
    return done;
}

static bool check_any_match(const struct pairing *pairing, const struct matches *matches, const char *path,
                            const char *example, samepix_error *error) {
    return !matches->entries || matches_any(matches, pairing->dataset->count) ||
           fail(error, SAMEPIX_BAD_INPUT,
                "%.120s: nothing there pairs with an input such as %.100s; it has %.100s%s", path,
                dataset_mirrored_name(pairing->dataset, 0).text, example,
                file_size(path) >= 0 && is_container_file(path)
                    ? "; unpack it, and name the folder whose paths mirror the images'"
                    : "");
}

static bool check_folder(const struct pairing *pairing, const struct part_folder *folder, const char *nothing,
                         samepix_error *error) {
    return check_any_match(pairing, &folder->matches, folder->path,
                           part_folder_count(folder) ? part_folder_file(folder, 0)->name : nothing, error);
}

static const char *first_listed(const struct catalog *catalog) {
    return annotation_set_count(catalog->set) ? annotation_set_image(catalog->set, 0).name : "no image";
}

/* A few may have lost their images. But if none of a kind has one, their names are not understood. */
static bool check_recognised(const struct pairing *pairing, samepix_error *error) {
    const struct annotation_type *paired = NULL;
    for (size_t index = 0; index < pairing->set_files.count; index++) {
        const struct set_file *file = &pairing->set_files.at[index];
        size_t count;
        if (!file->file || file->type == paired || (file->type && file->type->way_ahead) ||
            !(is_lone_label_file(file) || file->catalog) ||
            (file->catalog && !annotation_set_count(file->catalog->set)))
            continue;
        const struct side_file *side = dataset_all_sides(pairing->dataset, &count);
        while (count && side->type != file->type)
            side++, count--;
        if (!count && !whole_options_has_annotations(pairing->options))
            return fail(
                error, SAMEPIX_BAD_REQUEST,
                "%.150s: it holds %s, and none of those pairs with an input such as %.100s; rename them, "
                "or add --no-companions for the images alone",
                file->file->path, file->type->title, dataset_mirrored_name(pairing->dataset, 0).text);
        paired = file->type;
    }
    return true;
}

static bool is_closed_table(const struct input *file) {
    static const char *const books[] = {".xlsx", ".xls", ".ods", ".pkl", ".pickle", ".feather", NULL},
                             *const texts[] = {".csv", ".tsv", ".json", ".jsonl", ".txt", ".xml", NULL};
    const struct path inner = path_of("%.*s", (int)(extension_of(file->name) - file->name), file->name);
    return !file->is_claimed && !file->unread && !is_left_behind(file, false) &&
           (has_extension_among(file->name, books) ||
            (compression_of_path(file->name) && has_extension_among(inner.text, texts))) &&
           is_named_as_truth(file->name);
}

/* Nothing shows whether they have geometry, so they cannot be copied either. */
bool pairing_skip_closed_tables(const struct pairing *pairing, struct ledger *ledger, samepix_error *error) {
    const struct inputs *inputs = &pairing->dataset->inputs;
    const struct layout_wishes *wishes = &pairing->layout.wishes;
    for (size_t index = 0; wishes->misses_tables && index < inputs->other_count; index++) {
        struct input *file = &inputs->others[index];
        if (!is_closed_table(file))
            continue;
        file->is_claimed = true;
        if (!ledger_add(ledger, LEDGER_UNREAD, input_file(file), input_member(file),
                        "it may hold labels, in a form that samepix does not read; unpack it or save it as "
                        "CSV, or add --no-companions for the images alone",
                        error))
            return false;
    }
    return true;
}

bool pairing_tell_ledger(const struct pairing *pairing, struct ledger *ledger, samepix_error *error) {
    const struct catalog *catalog = pairing->catalog;
    return !pairing->dataset->count ||
           (check_folder(pairing, &pairing->masks, "no image", error) &&
            check_folder(pairing, &pairing->annotations, "no label file", error) &&
            (!catalog ||
             check_any_match(pairing, &catalog->matches, catalog->path, first_listed(catalog), error)) &&
            check_recognised(pairing, error) && tell_unpaired(pairing, ledger, error));
}
