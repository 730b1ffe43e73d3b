/* Masks, annotations and companions that belong to no sample. */
#include <inttypes.h>
#include <strings.h>

#include "dataset/samples/pairing.h"

struct visit {
    unpaired_visitor *call;
    void *context;
    samepix_error *error;
};

static bool visit_folder(const struct part_folder *folder, struct unpaired unpaired, struct visit visit) {
    for (size_t entry = 0; folder->path && entry < part_folder_count(folder); entry++) {
        const struct input *file = part_folder_file(folder, entry);
        unpaired.path = input_file(file);
        unpaired.member = input_member(file);
        /* Labelling tools leave their list of class names among the labels. */
        if (!folder->matches.is_used[entry] && strcasecmp(base_name(file->path), "classes.txt") != 0 &&
            !visit.call(visit.context, &unpaired, visit.error))
            return false;
    }
    return true;
}

static bool visit_coco(const struct pairing *pairing, struct visit visit) {
    struct unpaired unpaired = {UNPAIRED_COCO_IMAGE, pairing->options->annotations,
                                .cause = "this image is not among the inputs"};
    for (size_t image = 0; pairing_has_coco(pairing) && image < coco_image_count(&pairing->coco); image++) {
        unpaired.member = coco_name(&pairing->coco, coco_image(&pairing->coco, image)->name);
        if (!pairing->coco_images.is_used[image] && !visit.call(visit.context, &unpaired, visit.error))
            return false;
    }
    const struct unpaired orphans = {UNPAIRED_COCO_ANNOTATIONS, pairing->options->annotations,
                                     .cause = pairing->orphans_cause};
    return !pairing->coco.orphans || visit.call(visit.context, &orphans, visit.error);
}

/* A file is a companion without an image if it is of a kind that the images' companions are. */
static bool visit_companions(const struct pairing *pairing, struct visit visit) {
    const struct companion *companions = (const struct companion *)pairing->companions.found.data;
    const struct inputs *inputs = &pairing->dataset->inputs;
    struct hash_map kinds = {0};
    bool done = true;
    for (size_t index = 0; done && index < pairing->companions.found.size / sizeof *companions; index++)
        done = hash_map_set(&kinds, hash_text(extension_of(companions[index].file->path), 0), 0, visit.error);
    for (size_t index = 0; done && kinds.count && index < inputs->other_count; index++) {
        const struct input *file = &inputs->others[index];
        const struct unpaired unpaired = {UNPAIRED_COMPANION, input_file(file), input_member(file),
                                          "no image has this file's stem"};
        if (!file->is_claimed && !is_litter(base_name(file->path)) &&
            hash_map_get(&kinds, hash_text(extension_of(file->path), 0)) >= 0)
            done = visit.call(visit.context, &unpaired, visit.error);
    }
    hash_map_free(&kinds);
    return done;
}

bool pairing_each_unpaired(const struct pairing *pairing, unpaired_visitor *call, void *context,
                           samepix_error *error) {
    const struct visit visit = {call, context, error};
    return visit_folder(&pairing->masks, (struct unpaired){UNPAIRED_MASK, .cause = "this mask has no image"},
                        visit) &&
           visit_folder(&pairing->yolo,
                        (struct unpaired){UNPAIRED_YOLO, .cause = "this label file has no image"}, visit) &&
           visit_coco(pairing, visit) && visit_companions(pairing, visit);
}

struct census {
    int64_t counts[UNPAIRED_KINDS];
    struct unpaired firsts[UNPAIRED_KINDS];
};

static bool count_unpaired(void *context, const struct unpaired *unpaired, samepix_error *error) {
    struct census *census = context;
    if (!census->counts[unpaired->kind]++)
        census->firsts[unpaired->kind] = *unpaired;
    return true;
}

static bool warn(struct ledger *ledger, const char *path, const char *text, samepix_error *error) {
    return ledger_add(ledger, LEDGER_WARNING, path, NULL, text, error);
}

static bool tell_unpaired(const struct pairing *pairing, struct ledger *ledger, samepix_error *error) {
    struct census census = {0};
    bool done = pairing_each_unpaired(pairing, count_unpaired, &census, error);
    for (int kind = 0; done && kind < UNPAIRED_KINDS; kind++) {
        const struct unpaired *first = &census.firsts[kind];
        const struct path more = path_of(", with %" PRId64 " more like it", census.counts[kind] - 1);
        if (census.counts[kind])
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

bool pairing_tell_ledger(const struct pairing *pairing, struct ledger *ledger, samepix_error *error) {
    const struct coco *coco = &pairing->coco;
    const char *annotations = pairing->options->annotations;

    for (int notice = 0; notice < pairing->labels.notices.count; notice++)
        if (!warn(ledger, pairing->dataset->request.labels_file, pairing->labels.notices.texts[notice],
                  error))
            return false;
    return check_folder(pairing, &pairing->masks, "no image", error) &&
           check_folder(pairing, &pairing->yolo, "no .txt file", error) &&
           check_any_match(pairing, &pairing->coco_images, annotations,
                           coco_image_count(coco) ? coco_name(coco, coco_image(coco, 0)->name) : "no image",
                           error) &&

           (!pairing->coco_images.ignored_folders ||
            warn(ledger, annotations, IGNORED_FOLDERS_NOTICE, error)) &&
           (!coco->has_mixed_ids ||
            warn(ledger, annotations,
                 "an image_id such as \"2\" was matched with the id 2, or the reverse; both keep their "
                 "spelling, and pycocotools will not match them",
                 error)) &&
           tell_unpaired(pairing, ledger, error);
}
