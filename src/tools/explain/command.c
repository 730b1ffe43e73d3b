/* samepix explain. */
#include "dataset/inputs/file_kinds.h"
#include "tools/common/option_set.h"
#include "tools/common/print.h"
#include "tools/common/shared_options.h"
#include "tools/explain/explanation.h"

struct settings {
    struct options recipe;
    struct extent input_size;
    const char *output;
    enum format format;
    bool python, json, verbose, quiet;
};

static void add_steps(struct text *text, const struct explanation *explanation, const struct step_list *steps,
                      bool with_stages) {
    const samepix_plan *plan = explanation->steps.plan;
    const samepix_spec method = explanation_method(explanation);
    if (explanation_resizes(explanation))
        text_add(text, "%s\n\n", method_text(&method).text);
    for (const struct step *step = steps->at; step < steps->at + steps->count; step++) {
        const size_t start = text->bytes.size;
        text_add(text, "%-10s ", step->name);
        if (step->size.width)
            text_add(text, "%dx%d", step->size.width, step->size.height);
        if (plan)
            text_add(text, "%*s", MAX(22 - (int)(text->bytes.size - start), 1), "");
        text_add(text, "%s\n", text_string(&step->text));
        text->failed |= step->text.failed;
    }
    if (!plan)
        text_add(text, "\nFor the sizes, name an input or give --input-size.\n");
    if (!plan || !with_stages)
        return;
    const struct chain *chain = &plan->chain;
    text_add(text, "\nThe plan reads %dx%d pixels at %d,%d:\n", chain->window.width, chain->window.height,
             chain->window.x, chain->window.y);
    for (int index = 0; index < chain->length; index++) {
        text_add(text, "  ");
        describe_stage(&chain->stages[index], text);
        text_add(text, "\n");
    }
}

static json_t *text_json(const struct text *text) {
    return text->failed ? NULL : json_string(text_string(text));
}

static json_t *size_json(struct extent size) {
    return size.width ? json_pack("{si si}", "width", size.width, "height", size.height) : json_null();
}

static json_t *explanation_json(const struct explanation *explanation, const struct step_list *steps,
                                const struct text *program) {
    const samepix_plan *plan = explanation->steps.plan;
    const samepix_spec method = explanation_method(explanation);
    const samepix_shape shape = explanation->steps.result.shape;
    json_t *list = json_array(), *stages = plan ? json_array() : json_null();
    for (const struct step *step = steps->at; step < steps->at + steps->count; step++)
        json_push(&list, json_pack("{ss so so}", "step", step->name, "text", text_json(&step->text), "size",
                                   size_json(step->size)));
    for (int index = 0; plan && index < plan->chain.length; index++) {
        struct text stage = {0};
        describe_stage(&plan->chain.stages[index], &stage);
        json_push(&stages, text_json(&stage));
        text_free(&stage);
    }
    json_t *output =
        !plan ? json_null()
              : json_pack("{si si si ss ss}", "width", shape.width, "height", shape.height, "channels",
                          shape.channels, "dtype", name_of(type_names, (int)shape.type), "layout",
                          explanation_is_planar(explanation) ? "chw" : "hwc");
    return json_pack("{si ss ss ss so so so so so so so}", "version", REPORT_VERSION, "library",
                     name_of(library_names, (int)method.library), "library_version",
                     dialect_of(method.library)->version, "mode", name_of(mode_names, (int)method.mode),
                     "method", json_words(method_text(&method).text), "input",
                     size_json(explanation->upright), "resized",
                     size_json(explanation->steps.placement.resized), "output", output, "steps", list,
                     "stages", stages, "python", program->bytes.size ? text_json(program) : json_null());
}

static int print_explanation(const struct settings *settings, const struct explanation *explanation) {
    struct text text = {0};
    struct step_list steps = {0};
    samepix_error error;
    if (settings->python && !explanation_python(explanation, &text, &error)) {
        text_free(&text);
        return report_error(NULL, &error);
    }
    explanation_list_steps(explanation, &steps);
    if (!settings->python && !settings->json)
        add_steps(&text, explanation, &steps, settings->verbose);
    const int status = settings->json
                           ? print_json_line(explanation_json(explanation, &steps, &text), EXIT_DONE)
                           : print_text(&text, EXIT_DONE);
    step_list_free(&steps);
    text_free(&text);
    return status;
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings settings = {.output = "-"};
    struct operands operands;
    samepix_error error;
    options_init(&settings.recipe);
    int status = command_parse(command, argc, argv, &settings, &operands);
    if (status != KEEP_GOING)
        return status;
    if (operands.count + (settings.input_size.width > 0) > 1)
        return report_usage("give one input file, or --input-size, or neither");
    if (!options_finish(&settings.recipe, &error))
        return report_error(NULL, &error);
    enum format format = settings.format ? settings.format : format_of_path(settings.output);
    if (!format && is_image_extension(extension_of(settings.output)))
        return report_usage("samepix does not write %s files; use .png, .jpg or .npy",
                            extension_of(settings.output));
    format = format ? format : settings.recipe.dtype == SAMEPIX_BF16 ? FORMAT_RAW : FORMAT_NPY;

    const char *name = operands.count ? input_name(operands.at[0]) : NULL;
    struct source file = {0};
    struct explanation explanation = {0};
    const bool done = (!name || read_whole_source(&file, operands.at[0], &error)) &&
                      explanation_init(&explanation, &settings.recipe, format, name ? &file : NULL,
                                       settings.input_size, &error);
    if (done && explanation.steps.warning && !settings.quiet)
        report(name, "warning: %s", explanation.steps.warning);
    status = done ? print_explanation(&settings, &explanation) : report_error(name, &error);
    explanation_free(&explanation);
    source_free(&file);
    return status;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group options = {"Options", (const struct option_spec[]){
    {"python", 0, NULL, "print a program that does the same with the real library", OPTION_FLAG, AT(python)},
    {"json", 0, NULL, "print JSON", OPTION_FLAG, AT(json)},
    {"input-size", 0, "SIZE", "in place of a file: an 8-bit RGB image of this size", OPTION_CUSTOM, AT(input_size),
     .parse = parse_both_sides},
    {"output", 'o', "PATH", "only its extension counts; nothing is written", OPTION_TEXT, AT(output)},
    {"format", 'f', "FORMAT", "default: the extension's, else npy", OPTION_CHOICE, AT(format), format_names},
    {"verbose", 'v', NULL, "also list the stages of the plan", OPTION_FLAG, AT(verbose)},
    {"quiet", 'q', NULL, "print no warnings", OPTION_FLAG, AT(quiet)},
    {0},
}};
// clang-format on

const struct command explain_command = {
    .name = "explain",
    .summary = "Show the steps that options stand for, in words or in Python",
    .examples = "  samepix explain --preset imagenet in.jpg\n"
                "  samepix explain --size 84 --mode bilinear --align-corners --input-size 640x480 -v\n"
                "  samepix explain --preset clip --python > preprocess.py\n",
    .usage = "[OPTION]... [INPUT]",
    .groups = (const struct group_use[]){{&options, 0},
                                         {&resampling_options, AT(recipe)},
                                         {&geometry_options, AT(recipe)},
                                         {&decoding_options, AT(recipe)},
                                         {&value_options, AT(recipe)},
                                         {&encoding_options, AT(recipe)},
                                         {0}},
    .run = run,
};
