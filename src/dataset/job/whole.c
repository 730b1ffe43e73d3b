#include "dataset/job/whole.h"

#include <stdlib.h>

#include "base/io/text.h"
#include "base/number.h"
#include "recipe/options.h"

static bool refuse(samepix_error *error, const char *text) {
    return fail(error, SAMEPIX_BAD_REQUEST, "%s", text);
}

static bool stacks_masks(const struct batch_request *request) {
    const char *path = request->whole.masks_output;
    return request->kind >= OUTPUT_STACK && path && format_of_path(path) == FORMAT_NPY && !is_folder(path);
}

static bool has_several(const char *keys) {
    struct bytes key;
    int count = 0;
    while (next_key(&keys, &key))
        count++;
    return count > 1;
}

static bool check_masks(const struct batch_request *request, bool has_fields, bool has_siblings,
                        samepix_error *error) {
    const struct whole_options *options = &request->whole;
    if (options->masks_output && !whole_options_has_masks(options))
        return refuse(error, "--masks-output needs --masks or --mask-key");
    if (!options->masks_output && !has_fields && (options->masks || (options->mask_keys && !has_siblings)))
        return refuse(error, "the masks need --masks-output; only a shard has a place for them");
    if (has_several(options->mask_keys) && (options->masks || stacks_masks(request)))
        return refuse(error, "--mask-key takes one name beside --masks, or for a stack of masks");
    if (stacks_masks(request) && is_stream(request->output))
        return refuse(error, "a stack of masks needs the images in a file too; give -o");
    return true;
}

static bool check_annotations(const struct batch_request *request, bool has_fields, bool has_siblings,
                              samepix_error *error) {
    const struct whole_options *options = &request->whole;
    const char *output = options->annotations_output;
    if (output && !whole_options_has_annotations(options))
        return refuse(error, "--annotations-output needs --annotations or --annotations-key");
    if (!output && !has_fields && (options->annotations || (options->annotations_key && !has_siblings)))
        return refuse(error, "the annotations need --annotations-output; only a shard has a place for them");
    if (!output)
        return true;
    const bool is_coco = options->annotations && is_coco_path(options->annotations);
    if (is_coco && file_size(options->annotations) >= 0 && names_folder(output, false))
        return refuse(error,
                      "--annotations is a COCO file, so --annotations-output names a file, such as out.json");
    if (!is_coco && !is_folder(output) && !strcasecmp(extension_of(output), ".json"))
        return refuse(
            error,
            options->annotations_key
                ? "--annotations-key gives a file for each sample, so --annotations-output names a folder"
                : "--annotations-output names a folder, unless --annotations is a COCO file");
    return !is_standard_stream(output) || refuse(error, "--annotations-output cannot be standard output");
}

bool whole_check_request(const struct batch_request *request, samepix_error *error) {
    const struct whole_options *options = &request->whole;
    const bool has_fields = request->kind == OUTPUT_SHARDS;
    const bool has_siblings = request->kind < OUTPUT_STACK && !is_stream(request->output);
    const bool has_geometry = whole_options_has_masks(options) || whole_options_has_annotations(options);
    const bool has_images = has_several(request->reading.inputs.shards.image_key);
    if (has_images && request->recipe->output_count)
        return refuse(error, "--model takes one image of each sample, so --image-key takes one name");
    if (has_geometry && request->reading.inputs.shards.embedding)
        return refuse(error, "an embedding has no geometry for masks or annotations to follow");
    if (options->preview)
        return format_is_picture(format_of_path(options->preview)) ||
               refuse(error, "--preview names a picture, such as sheet.png");
    if (!has_fields && !has_siblings && (options->companions || has_images))
        return refuse(error, "companions and further images need a folder or shards as the output");
    return check_masks(request, has_fields, has_siblings, error) &&
           check_annotations(request, has_fields, has_siblings, error);
}

/* Nothing else shows that a slip in one row has made a class of its own. */
static void tell_classes(const struct job *job) {
    enum { SHOWN_CLASSES = 8 };
    const struct inputs *inputs = &job->dataset.inputs;
    const struct batch_observer *observer = &job->request->observer;
    struct text text = {0};
    text_add(&text, "the table's %zu classes are numbered from 0:", inputs->class_count);
    for (size_t index = 0; index < MIN(inputs->class_count, SHOWN_CLASSES); index++) {
        text_add(&text, index ? ", " : " ");
        text_add_name(&text, inputs->classes[index]);
    }
    text_add(&text, "%s", inputs->class_count > SHOWN_CLASSES ? ", ..." : "");
    observer->notice(observer->context, NULL, text_string(&text));
    text_free(&text);
}

static bool open_mask_recipes(struct whole *whole, const struct batch_request *request,
                              samepix_error *error) {
    const struct recipe *recipe = request->recipe;
    if (!whole_options_has_masks(whole->options) && (recipe->branch_count > 1 || recipe->outputs[0].patch))
        return fail(error, SAMEPIX_BAD_REQUEST, "%s cannot follow a model that makes tiles or patches",
                    whole_options_has_annotations(whole->options) ? "annotations" : "--preview");
    return mask_recipes_init(&whole->mask_recipes, recipe, request->options->mask_fill, error);
}

bool whole_open(struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    const struct whole_options *options = &request->whole;
    if (!whole_options_are_used(options) && !further_image_keys(&job->dataset) &&
        !job->dataset.label_table.data)
        return true;
    struct whole *whole = job->whole = calloc(1, sizeof *whole);
    if (!whole)
        return fail_memory(error);
    whole->options = options;
    whole->stacks_masks = stacks_masks(request);
    return (!(whole_options_has_masks(options) || whole_options_has_annotations(options) ||
              options->preview) ||
            open_mask_recipes(whole, request, error)) &&
           pairing_open(&whole->pairing, &job->dataset, options, error);
}

static bool lies_below(const char *folder, const char *other) {
    char inner[PATH_MAX], outer[PATH_MAX];
    return realpath(folder, inner) && realpath(other, outer) && !strncmp(inner, outer, strlen(outer)) &&
           inner[strlen(outer)] == '/';
}

/* Before the job's first run, a folder for the masks holds none of them. */
static bool tell_hidden_inputs(struct job *job, samepix_error *error) {
    const struct input_request *inputs = &job->dataset.request.inputs;
    const char *folder = job->whole->options->masks_output;
    for (int index = 0; folder && index < inputs->operand_count; index++)
        if (is_folder(folder) && lies_below(folder, inputs->operands[index]) &&
            file_size(job->state.text) < 0)
            return ledger_add(&job->dataset.ledger, LEDGER_WARNING, folder, NULL,
                              "it lies among the inputs, and as it is --masks-output, nothing in it is read",
                              error);
    return true;
}

bool whole_pair(struct job *job, samepix_error *error) {
    const struct batch_request *request = job->request;
    const struct whole_options *options = &request->whole;
    struct whole *whole = job->whole;
    if (!pairing_match(&whole->pairing, &job->dataset, error) || !tell_hidden_inputs(job, error))
        return false;
    if (job_tells_ledger(job))
        job->totals->tally.objects.dropped += whole->pairing.coco.orphans;
    if (whole->pairing.labels.classes.size)
        tell_classes(job);
    if (pairing_has_coco(&whole->pairing) && options->annotations_output)
        whole->coco_output =
            numbered_path(options->annotations_output, request->part.index, request->part.count);
    return pairing_tell_ledger(&whole->pairing, &job->dataset.ledger, error);
}

void whole_close(struct job *job) {
    if (job->whole)
        pairing_close(&job->whole->pairing);
    free(job->whole);
    job->whole = NULL;
}

/* The inputs' paths are left out, as each sample's stamp covers them. */
bool whole_describe(json_t *settings, const struct batch_request *request, samepix_error *error) {
    const struct whole_options *options = &request->whole;
    const struct keypoint_options *keypoints = &options->keypoints;
    struct text shape = {0}, order = {0};
    char fill[REAL_TEXT_SIZE];
    if (keypoints->shape.count)
        text_add(&shape, keypoints->shape.count > 0 ? "%dx%d" : "none", keypoints->shape.count,
                 keypoints->shape.values);
    for (int index = 0; index < keypoints->mirrored.count; index++)
        text_add(&order, "%s%d", index ? "," : "", keypoints->mirrored.at[index]);
    const char *const texts[][2] = {
        {"masks", options->masks ? "DIR" : NULL},
        {"mask-key", options->mask_keys},
        {"mask-fill",
         whole_options_has_masks(options) ? format_real(request->options->mask_fill, false, fill) : NULL},
        {"masks-output", options->masks_output},
        {"annotations", options->annotations ? "PATH" : NULL},
        {"annotations-key", options->annotations_key},
        {"annotations-output", options->annotations_output},
        {"companions", options->companions ? "on" : NULL},
        {"drawn-on", name_of(drawn_on_names, (int)options->drawn_on)},
        {"keypoints", text_string(&shape)},
        {"keypoint-flip", text_string(&order)},
    };
    bool done = text_check(&shape, error) && text_check(&order, error);
    for (size_t index = 0; done && index < COUNT_OF(texts); index++)
        done = !texts[index][1] || !*texts[index][1] ||
               json_set_text(settings, texts[index][0], texts[index][1]) || fail_memory(error);
    text_free(&shape);
    text_free(&order);
    return done;
}

static bool visit_folder(const struct part_folder *folder, path_visitor *visit, void *context) {
    for (size_t entry = 0; entry < part_folder_count(folder); entry++)
        if (!visit(context, 0, input_file(part_folder_file(folder, entry))))
            return false;
    return true;
}

bool whole_each_input(const struct job *job, path_visitor *visit, void *context) {
    if (!job->whole)
        return true;
    const struct pairing *pairing = &job->whole->pairing;
    const struct companion *companions = (const struct companion *)pairing->companions.found.data;
    for (size_t index = 0; index < pairing->companions.found.size / sizeof *companions; index++)
        if (!visit(context, companions[index].sample, input_file(companions[index].file)))
            return false;
    return visit_folder(&pairing->masks, visit, context) && visit_folder(&pairing->yolo, visit, context) &&
           (!pairing_has_coco(pairing) || visit(context, 0, pairing->options->annotations));
}
