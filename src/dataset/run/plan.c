/* Finding a job's samples, their parts and their order. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>

#include "dataset/run/buckets.h"
#include "dataset/run/rehearsal.h"
#include "dataset/run/run.h"
#include "dataset/run/stamps.h"
#include "dataset/run/survey.h"
#include "dataset/samples/tables/signs.h"
#include "dataset/sinks/sink.h"

static bool check_tree(const struct job *job, samepix_error *error) {
    const struct input_request *inputs = &job->request.reading.inputs;
    struct stat output, input;
    const bool has_folder = job_holds(job, MIRRORS) && !stat(job->output, &output);
    for (int index = 0; has_folder && index < inputs->operand_count; index++)
        if (!stat(inputs->operands[index], &input) && is_same_inode(&input, &output))
            return fail(error, SAMEPIX_BAD_REQUEST, "%.300s: the output is the input; choose another folder",
                        job->output);
    return true;
}

static bool is_empty_folder(const char *path) {
    DIR *stream = opendir(path);
    int entries = 0;
    while (stream && entries <= 2 && readdir(stream))
        entries++;
    if (stream)
        closedir(stream);
    return entries <= 2;
}

/* The walk keeps out of that folder, so only the job's own files may lie there. */
static bool check_masks_output(const struct job *job, samepix_error *error) {
    const struct input_request *inputs = &job->request.reading.inputs;
    const char *folder = job->request.whole.masks_output;
    if (!folder || file_size(job->state.text) >= 0 || job->request.part.count > 1 || is_empty_folder(folder))
        return true;
    for (int index = 0; index < inputs->operand_count; index++)
        if (lies_within(absolute_path(folder).text, absolute_path(inputs->operands[index]).text))
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "%.300s: --masks-output lies among the inputs, and would hide those in it; choose a "
                        "new folder",
                        folder);
    return true;
}

static struct dataset_request request_reading(const struct job *job) {
    const struct request *request = &job->request;
    struct dataset_request reading = request->reading;
    const bool is_tree = job_holds(job, MIRRORS);
    /* In a tree an array stays one file, unless its rows are to become pictures. */
    reading.keeps_arrays_whole =
        !job_holds(job, IN_SEGMENTS) && !(is_tree && format_is_picture(request->image_format));
    reading.writes_keys = job->container && job->container->names_by_image_key;
    /* To ask for the limit would slow one small picture down. */
    reading.memory_mib =
        job->is_lone ? reading.memory_mib : MAX((int64_t)(dataset_memory(&reading) >> 20), 1);
    /* A file in a tree needs its extension before anything is written. */
    reading.inputs.shards.needs_formats = is_tree && !request->image_format;
    reading.inputs.shards.may_lose_columns |= request->whole.companions == SAMEPIX_OFF;
    reading.inputs.excludes = job_excludes;
    reading.inputs.context = job;
    reading.inputs.output = job->writes_stream ? NULL : job->prefix.text;
    reading.inputs.listing = *job->listing.text ? job->listing.text : NULL;
    reading.inputs.threads = request->workers.threads;
    return reading;
}

static struct layout_wishes wishes_of(const struct job *job) {
    const struct request *request = &job->request;
    const struct options *options = &request->options;
    const bool finds_masks = options->mask == SAMEPIX_UNSET && !request->reading.inputs.shards.embedding;
    const bool recognises = !job->has_one_image || request->whole.companions == SAMEPIX_ON;
    const bool is_wanted = request->whole.companions != SAMEPIX_OFF;
    /* A job of version 1.1 goes on without them. */
    const bool heeds_tables = recognises && !options->releases.is_frozen;
    const bool has_labels = job->container || (job_holds(job, HOLDS_ROWS) && !job->writes_stream);
    const bool finds_classes =
        heeds_tables && !request->labels && (job->gives_labels || (is_wanted && has_labels));
    return (struct layout_wishes){
        .recognises = recognises,
        .finds_masks = finds_masks,
        .finds_lone_masks = finds_masks && !job->has_one_image && !options->given.color &&
                            !options->given.like && !options->given.mode && !options->releases.is_frozen,
        .mirrors = job_holds(job, MIRRORS),
        .moves_pixels = recipe_changes_geometry(&job->recipe) || job->recipe.exif != EXIF_IGNORE,
        .lacks_fields = job_holds(job, HOLDS_ROWS) && !job_carries(job),
        .misses_tables = heeds_tables && is_wanted && !request->labels,
        .takes_rows = heeds_tables && is_wanted && (job->container || job->gives_captions),
        .finds_classes = finds_classes,
        .needs_classes = finds_classes && !job_carries(job),
    };
}

/* Every sample would get one label, in the place of any that it has. */
static bool check_classes(const struct inputs *inputs, samepix_error *error) {
    const struct input *first = inputs->at;
    for (size_t index = 1; index < inputs->count; index++)
        if (inputs->at[index].label != first->label)
            return true;
    return !inputs->class_count || inputs->names_labels || !first->shard || first->member || first->format ||
           !first->shard->kind.container ||
           fail(error, SAMEPIX_BAD_REQUEST, "%.300s: " LABELS_IN_SHARD_MESSAGE, first->path);
}

/* Each would be drawn for by its own name. */
static bool check_lone_masks(const struct job *job, samepix_error *error) {
    const struct dataset *dataset = &job->dataset;
    size_t masks = 0, last = 0;
    if (!recipe_draws_geometry(&job->recipe))
        return true;
    for (size_t index = 0; index < dataset->count; index++)
        if (dataset->items[index].is_mask)
            masks++, last = index;
    size_t sides;
    dataset_all_sides(dataset, &sides);
    return masks == dataset->count || masks <= sides ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "%.200s: this label map pairs with no image by its name, and so cannot share its random "
                "draws; give "
                "it its image's stem, or add --no-mask if it is a picture",
                dataset_input(dataset, last)->path);
}

static bool find_samples(struct job *job, samepix_error *error) {
    const struct request *request = &job->request;
    const struct input_request *inputs = &request->reading.inputs;
    struct dataset *dataset = &job->dataset;
    char none[sizeof error->message];
    snprintf(none, sizeof none, "%.300s: no images found%s",
             input_name(inputs->list ? inputs->list : inputs->operands[0]),
             inputs->with_classes ? " in class folders, which --labels dirs needs" : "");
    dataset->request = request_reading(job);
    if (!dataset_list(dataset, error) ||
        !pairing_open(&job->pairing, dataset, &request->whole, wishes_of(job), error) ||
        !dataset_apply_label_array(dataset, error) ||
        (dataset->count && !pairing_tell_ledger(&job->pairing, &dataset->ledger, error)) ||
        !dataset_account(dataset, none, error) || !check_classes(&dataset->inputs, error) ||
        !check_lone_masks(job, error) || !rehearse_counterparts(job, error) || !survey_classes(job, error))
        return false;
    const struct classing *classes = &job->pairing.classes;
    if ((classes->table || class_names_count(&classes->names)) &&
        !name_classes(&classes->names, &dataset->inputs, error))
        return false;
    /* A loader surveys later, once it has chosen its parts. */
    if (!job->finds_boxes && !survey_boxes(job, error))
        return false;
    if (request->shuffle != NO_SHUFFLE)
        dataset_shuffle(dataset, (uint64_t)request->shuffle);
    return true;
}

static bool number_repeated_keys(struct job *job, struct hash_map *keys, samepix_error *error) {
    for (size_t index = 0; index < job->dataset.count; index++) {
        struct item *item = &job->dataset.items[index];
        const uint64_t plain = hash_text(sample_key(job, index).text, 0);
        uint64_t hash = plain;
        for (int64_t used; (used = hash_map_get(keys, hash)) >= 0;
             hash = hash_text(sample_key(job, index).text, 0))
            item->key_suffix = MAX(item->key_suffix, (uint32_t)used) + 1;
        if (!hash_map_set(keys, hash, 0, error) || !hash_map_set(keys, plain, item->key_suffix, error))
            return false;
    }
    return true;
}

static bool make_keys_unique(struct job *job, samepix_error *error) {
    struct hash_map keys = {0};
    const bool done = !job_has_keys(job) || number_repeated_keys(job, &keys, error);
    hash_map_free(&keys);
    return done;
}

/* Its rows name no image, but may be about them in some other way. */
static void tell_table_left(struct job *job) {
    static const char *const tables[] = {".csv", ".tsv", ".jsonl", NULL};
    const struct set_files *files = &job->pairing.set_files;
    if (job->request.labels)
        return;
    for (size_t index = 0; index < files->count; index++) {
        const struct set_file *file = &files->at[index];
        if (file->catalog || file->is_of_annotations || !may_be_table(file->file->name) ||
            !((file->described && !file->type->is_incidental) ||
              has_extension_among(file->file->path, tables)))
            continue;
        job_tell(
            job, SAMEPIX_EVENT_WARNING, file->file->path,
            "none of its rows goes with an image, and only a folder has a place for it; keep it yourself");
        return;
    }
}

/* In an annotated set they hold the splits and the names of the classes. */
static void tell_set_files_left(struct job *job) {
    const struct set_files *files = &job->pairing.set_files;
    const int64_t count = set_files_count_plain(files);
    size_t sides, index = 0;
    const struct side_file *side = dataset_all_sides(&job->dataset, &sides);
    while (sides && side->role != ROLE_SHAPES && side->role != ROLE_MASK)
        side++, sides--;
    if (!count || !job_holds(job, IN_SEGMENTS) || !job_tells_ledger(job))
        return;
    if (!sides) {
        tell_table_left(job);
        return;
    }
    while (files->at[index].catalog || files->at[index].is_of_annotations)
        index++;
    job_tell(job, SAMEPIX_EVENT_WARNING, files->at[index].file->path,
             path_of("only a folder has a place for the set's own files; keep this one%s yourself",
                     count > 1 ? path_of(" and %" PRId64 " more", count - 1).text : "")
                 .text);
}

static void tell_classes(struct job *job, struct text *line) {
    enum { NAMED_CLASSES = 20 };
    const struct inputs *inputs = &job->dataset.inputs;
    for (size_t label = 0; label < MIN(inputs->class_count, NAMED_CLASSES); label++)
        text_add(line, "%s %zu %s", label ? "," : "classes:", label, inputs->classes[label]);
    if (inputs->class_count > NAMED_CLASSES)
        text_add(line, ", and %zu more", inputs->class_count - NAMED_CLASSES);
    if (inputs->class_count)
        job_tell(job, job->request.is_dry || !job->request.labels ? SAMEPIX_EVENT_NOTE : SAMEPIX_EVENT_DETAIL,
                 NULL, text_string(line));
}

bool job_tell_recognised(struct job *job, samepix_error *error) {
    struct text line = {0};
    pairing_describe(&job->pairing, &line);
    const bool done = text_check(&line, error);
    if (done && *text_string(&line))
        job_tell(job, SAMEPIX_EVENT_NOTE, NULL, text_string(&line));
    text_free(&line);
    line = (struct text){0};
    tell_classes(job, &line);
    text_free(&line);
    tell_set_files_left(job);
    return done;
}

/* What is skipped here takes no row, so only a wish to stop stops a stack. */
static bool tell_ledger(struct job *job, samepix_error *error) {
    const struct ledger *ledger = &job->dataset.ledger;
    const struct set_files *files = &job->pairing.set_files;
    for (size_t index = 0; index < ledger->count; index++) {
        const struct ledger_line *line = &ledger->lines[index];
        if (line->kind != LEDGER_WARNING && job->request.on_error == ON_ERROR_STOP)
            return fail(error, SAMEPIX_BAD_INPUT, "%.250s: %s", ledger_place(line).text, line->text);
        if (job_tells_ledger(job))
            job_tell(job, line->kind == LEDGER_WARNING ? SAMEPIX_EVENT_WARNING : SAMEPIX_EVENT_SKIPPED,
                     ledger_place(line).text, line->text);
    }
    for (size_t index = 0; job_tells_ledger(job) && index < files->count; index++)
        if (files->at[index].catalog)
            job->totals.tally.objects.dropped += annotation_set_orphans(files->at[index].catalog->set);
    job->totals.shown.skipped = job_tells_ledger(job) ? ledger->skipped : 0;
    job->totals.shown.samples = (int64_t)(job->end - job->first) + job->totals.shown.skipped;
    job->totals.passed_over =
        ledger->passed_over + (job_holds(job, MIRRORS) ? 0 : set_files_count_plain(files));
    return true;
}

bool job_plan(struct job *job, samepix_error *error) {
    if (!check_tree(job, error) || !check_masks_output(job, error) || !find_samples(job, error) ||
        (job->request.is_dry && !job_tell_recognised(job, error)) || !sink_check_parts(job, error) ||
        !make_keys_unique(job, error) || !buckets_gather(job, error))
        return false;
    job_choose_part(job);
    if (*job->state.text)
        stamp_samples(job);
    return tell_ledger(job, error);
}
