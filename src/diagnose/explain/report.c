#include "diagnose/explain/report.h"

#include "base/io/path.h"
#include "diagnose/explain/model.h"
#include "diagnose/option_set.h"

#define AT(field) offsetof(struct explain_request, field)

// clang-format off
const struct option_group explain_options = {"Options", (const struct option_spec[]){
    {"python", 0, NULL, "print a program that does the same with the real library", OPTION_FLAG, AT(python)},
    {"input-size", 0, "SIZE", "in place of a file: an 8-bit RGB image of this size", OPTION_CUSTOM, AT(input_size),
     .parse = parse_both_sides},
    {"output", 'o', "PATH", "only its extension counts; nothing is written", OPTION_TEXT, AT(output)},
    {"format", 'f', "FORMAT", "default: the extension's, else npy", OPTION_CHOICE, AT(format),
     /* A shard holds what would be written without it. */
     (const struct name[]){NAMES_OF(EACH_WRITTEN_FORMAT){"tar", FORMAT_UNKNOWN}, {"tfrecord", FORMAT_UNKNOWN},
                           {"tfrecords", FORMAT_UNKNOWN}, {NULL, 0}}},
    {0},
}};
// clang-format on

void explain_request_init(struct explain_request *request) {
    *request = (struct explain_request){.output = "-"};
    options_init(&request->options);
}

bool explain_report_init(struct explain_report *report, const struct explain_request *request,
                         const struct source *file, samepix_error *error) {
    memset(report, 0, sizeof *report);
    enum format format = request->format ? request->format : format_of_path(request->output);
    if (!format && unread_image_of_path(request->output))
        return fail(error, SAMEPIX_BAD_REQUEST, "samepix does not write %s files; use .png, .jpg or .npy",
                    extension_of(request->output));
    report->model = request->options.model;
    format = format                                   ? format
             : report->model.class                    ? FORMAT_SAFETENSORS
             : request->options.dtype == SAMEPIX_BF16 ? FORMAT_RAW
                                                      : FORMAT_NPY;
    if (!recipe_from_options(&report->recipe, &request->options, error) ||
        !explanation_init(&report->explanation, &report->recipe, format, file, request->input_size, error))
        return false;
    explanation_list_steps(&report->explanation, &report->steps);
    return !request->python ||
           (report->model.class ? model_python(&request->options, &report->program, error)
                                : explanation_python(&report->explanation, &report->program, error));
}

void explain_report_free(struct explain_report *report) {
    text_free(&report->program);
    step_list_free(&report->steps);
    explanation_free(&report->explanation);
}

static void add_stages(const struct chain *chain, struct text *text) {
    text_add(text, "\nThe plan reads %dx%d pixels at %d,%d:\n", chain->window.width, chain->window.height,
             chain->window.x, chain->window.y);
    for (int index = 0; index < chain->length; index++) {
        text_add(text, "  ");
        describe_stage(&chain->stages[index], text);
        text_add(text, "\n");
    }
}

void explain_report_text(const struct explain_report *report, bool with_stages, struct text *text) {
    const struct plans *plans = report->explanation.plans;
    const struct route *route = &report->explanation.route;
    const struct step_list *steps = &report->steps;
    const struct resolved_step *resize = resolved_find(&report->explanation.resolved, STEP_RESIZE);
    if (report->model.class) {
        model_add_title(&report->model, text);
        text_add(text, "\n\n");
    } else if (resize && step_resamples(resize->step))
        text_add(text, "%s\n\n", method_text(&resize->method).text);
    for (const struct listed_step *step = steps->at; step < steps->at + steps->count; step++) {
        const size_t start = text->bytes.size;
        text_add(text, "%-10s ", step->name);
        if (step->size.width)
            text_add(text, "%dx%d", step->size.width, step->size.height);
        if (plans)
            text_add(text, "%*s", MAX(22 - (int)(text->bytes.size - start), 1), "");
        text_add(text, "%s\n", text_string(&step->text));
        text->failed |= step->text.failed;
    }
    if (!plans)
        text_add(text, "\nFor the sizes, name an input or give --input-size.\n");
    for (const struct leg *leg = route->legs; plans && with_stages && leg < route->legs + route->count; leg++)
        for (int branch = 0; branch < plans->count; branch++)
            if (leg->plans->branches[branch].plan)
                add_stages(&leg->plans->branches[branch].plan->chain, text);
}

static json_t *text_json(const struct text *text) {
    return text->failed ? NULL : json_string(text_string(text));
}

static json_t *size_json(struct extent size) {
    return size.width ? json_pack("{si si}", "width", size.width, "height", size.height) : json_null();
}

static json_t *stages_json(const struct explanation *explanation) {
    const struct plans *plans = explanation->plans;
    json_t *stages = plans ? json_array() : json_null();
    for (int at = 0; plans && at < explanation->route.count * plans->count; at++) {
        const samepix_plan *plan =
            explanation->route.legs[at / plans->count].plans->branches[at % plans->count].plan;
        for (int index = 0; plan && index < plan->chain.length; index++) {
            struct text stage = {0};
            describe_stage(&plan->chain.stages[index], &stage);
            json_push(&stages, text_json(&stage));
            text_free(&stage);
        }
    }
    return stages;
}

static json_t *output_json(const struct explanation *explanation, int branch) {
    if (!explanation->plans)
        return json_null();
    const struct resolved *resolved = &explanation->resolved;
    const struct extent view = resolved->branches[branch].placement.output;
    const samepix_shape shape =
        resolved->recipe->output_count
            ? (samepix_shape){view.width, view.height, 3, resolved->recipe->outputs[0].type}
            : route_last(&explanation->route)[branch].result.shape;
    return json_pack("{si si si ss ss}", "width", shape.width, "height", shape.height, "channels",
                     shape.channels, "dtype", name_of(type_names, (int)shape.type), "layout",
                     explanation_is_planar(explanation, branch) ? "chw" : "hwc");
}

json_t *explain_report_json(const struct explain_report *report) {
    const struct explanation *explanation = &report->explanation;
    const struct resolved_step *resize = resolved_find(&explanation->resolved, STEP_RESIZE);
    const samepix_spec *method = resize && step_resamples(resize->step) ? &resize->method : NULL;
    const int output = resolved_first_view(&explanation->resolved);
    const struct resolved_branch *branch = &explanation->resolved.branches[output];
    const struct release_text release =
        method ? release_text(spec_release(method)) : (struct release_text){""};
    json_t *list = json_array(), *warnings = json_array();
    for (const struct listed_step *step = report->steps.at; step < report->steps.at + report->steps.count;
         step++)
        json_push(&list, json_pack("{ss so so}", "step", step->name, "text", text_json(&step->text), "size",
                                   size_json(step->size)));
    for (int index = 0; index < explanation->notices.count; index++)
        json_push(&warnings, json_string(explanation->notices.texts[index]));
    json_t *json = json_pack(
        "{si ss? ss? ss? so so so so so so so so}", "version", REPORT_VERSION, "library",
        method ? library_name(method->library) : NULL, "library_version", method ? release.text : NULL,
        "mode", method ? name_of(mode_names, (int)method->mode) : NULL, "method",
        method ? json_words(method_text(method).text) : json_null(), "input",
        size_json(branch->mapping.input), "resized", size_json(branch->placement.resized), "output",
        output_json(explanation, output), "steps", list, "stages", stages_json(explanation), "python",
        report->program.bytes.size ? text_json(&report->program) : json_null(), "warnings", warnings);
    if (report->model.class)
        json_put(&json, "model", model_json(&report->model, explanation));
    return json;
}
