#include "diagnose/compare/request.h"

#include "base/io/output_file.h"
#include "base/number.h"
#include "diagnose/compare/sheet.h"
#include "diagnose/compare/tensor_files/tensor_file.h"
#include "diagnose/option_set.h"

enum { MAX_VALUES_SHOWN = 4096 };

void compare_request_init(struct compare_request *request) {
    options_init(&request->common);
    request->report.tolerance = -1;
    request->report.contenders = request->contenders;
}

void compare_request_free(struct compare_request *request) {
    comparison_free(request->comparison);
    held_free(&request->input);
}

static bool check_sheet_name(const char *sheet, const char *const *names, int count, samepix_error *error) {
    if (format_of_path(sheet) != SHEET_FORMAT)
        return fail(error, SAMEPIX_BAD_REQUEST, "%s: a sheet is a PNG file; end its name with .png", sheet);
    for (int index = 0; index < count; index++)
        if (output_is_input(sheet, names[index]))
            return fail(error, SAMEPIX_BAD_REQUEST, "%s: the sheet is an input; choose another name", sheet);
    return true;
}

static bool prepare_file(struct compare_request *request, int index, const char *name,
                         const struct options *reading, samepix_error *error) {
    request->contenders[index].is_file = true;
    request->contenders[index].tensor_name = request->tensor_name;
    request->report.labels[index] = name;
    return contender_init(&request->contenders[index], "", reading, error);
}

static bool prepare_two_files(struct compare_request *request, const char *const *names,
                              samepix_error *error) {
    const samepix_spec *method = &request->common.method;
    if (method->mode || method->antialias || method->align_corners || method->half_pixel_centers)
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "two files are compared as they are; to resize them with several libraries, give --size");
    return prepare_file(request, 0, names[0], &request->common, error) &&
           prepare_file(request, 1, names[1], &request->common, error);
}

/* The second file is read as it is. */
static bool prepare_recipe_and_file(struct compare_request *request, const char *name, samepix_error *error) {
    struct options reading;
    options_init(&reading);
    reading.decode.max_pixels = request->common.decode.max_pixels;
    const bool has_set = request->sets.count || request->common.model.source[0];
    request->report.labels[0] = has_set ? request->sets.at[0].text : "recipe";
    return (has_set ? compare_sets_resolve(&request->sets, &request->common, 1, request->contenders, error)
                    : contender_init(request->contenders, "", &request->common, error)) &&
           prepare_file(request, 1, name, &reading, error);
}

static bool prepare_recipes(struct compare_request *request, samepix_error *error) {
    if (!compare_sets_resolve(&request->sets, &request->common, 2, request->contenders, error))
        return false;
    bool resizes = false;
    request->report.count = request->sets.count;
    for (int index = 0; index < request->sets.count; index++) {
        request->report.labels[index] = request->sets.at[index].text;
        resizes |= recipe_changes_geometry(&request->contenders[index].recipe) ||
                   strchr(request->sets.at[index].text, ' ');
    }
    return resizes ||
           fail(error, SAMEPIX_BAD_REQUEST, "with no size the libraries have nothing to do; give --size");
}

/* Whether the common options are a recipe for the first of two inputs, and the second is what it should make.
 */
static bool is_photo_and_tensor(const struct compare_request *request, const char *const *names) {
    const bool has_size = request->common.geometry.sizing != SIZING_NONE;
    if (request->takes_no_dataset && has_size)
        return true;
    return (has_size || request->common.steps.count) && names_tensor(names[1]) &&
           (!names_tensor(names[0]) ||
            (format_of_path(names[0]) == FORMAT_NPY && format_of_path(names[1]) != FORMAT_NPY));
}

bool compare_request_prepare(struct compare_request *request, const char *const *names, int count,
                             bool has_list, samepix_error *error) {
    int recipes = request->sets.count + (request->common.model.source[0] != '\0');
    if (!recipes && count == 2 && !has_list)
        recipes = is_photo_and_tensor(request, names);
    if ((count || has_list) == (request->pattern != PATTERN_NONE))
        return fail(error, SAMEPIX_BAD_REQUEST, "%s",
                    request->pattern ? "--pattern takes the place of a file; give one or the other"
                                     : "no input; name a file or a folder, or give --pattern");
    if (request->pattern_size.width && !request->pattern)
        return fail(error, SAMEPIX_BAD_REQUEST, "--pattern-size needs --pattern");
    if (request->sheet && !check_sheet_name(request->sheet, names, count, error))
        return false;
    request->pairs = count == 2 && !has_list &&
                     (recipes == 1 || (!recipes && request->common.geometry.sizing == SIZING_NONE));
    request->report.count = 2;
    return !request->pairs ? prepare_recipes(request, error)
           : recipes       ? prepare_recipe_and_file(request, names[1], error)
                           : prepare_two_files(request, names, error);
}

static bool write_sheet(struct compare_request *request, const char *title, samepix_error *error) {
    struct held_image *input = &request->input;
    if (!request->pairs && !request->pattern &&
        !(held_decode(input, &request->comparison->source, request->contenders[0].options.decode, 1, error) &&
          (input->image.picture.model != MODEL_CMYK || held_convert_color(input, COLOR_RGB, error))))
        return false;
    const struct sheet sheet = {title, request->comparison, request->report.labels,
                                request->pairs ? NULL : &input->image};
    struct buffer file = {0};
    const bool done =
        sheet_encode(&sheet, &file, error) &&
        write_whole_file(request->sheet, (struct bytes){0}, bytes_of_buffer(&file), false, error);
    buffer_free(&file);
    return done;
}

static bool run_comparison(struct compare_request *request, const samepix_input *inputs, int *culprit,
                           samepix_error *error) {
    struct comparison *comparison = request->comparison;
    *culprit = 0;
    if (request->pairs)
        return comparison_run_pair(comparison, inputs, culprit, error) &&
               mend_pair(comparison, request->common.model.source[0] ? "" : request->sets.at[0].text,
                         &request->common, &request->report.mend, error);
    if (!request->pattern)
        return read_whole_input(&comparison->source, inputs, error) &&
               comparison_run_source(comparison, &comparison->source, error);
    return pattern_draw(request->pattern, request->pattern_size, request->common.decode.max_pixels,
                        &request->input, error) &&
           comparison_run_image(comparison, &request->input.image, error);
}

bool compare_request_run(struct compare_request *request, const samepix_input *inputs, const char *title,
                         int *culprit, samepix_error *error) {
    struct compare_report *report = &request->report;
    *culprit = NO_CULPRIT;
    report->single = request->comparison = comparison_create(request->contenders, report->count, error);
    if (!report->single || !run_comparison(request, inputs, culprit, error))
        return false;
    report->notices = report->single->notices;
    for (int index = 0; index < report->count; index++) {
        tally_add(&report->tallies[index], 0, &report->single->verdicts[index], 0);
        if (report->with_values && image_sample_count(report->single->images[index]) > MAX_VALUES_SHOWN)
            return fail(error, SAMEPIX_BAD_REQUEST,
                        "--values shows results of up to %d samples; choose a smaller size, or --crop 8",
                        MAX_VALUES_SHOWN);
    }
    *culprit = NO_CULPRIT;
    return !request->sheet || write_sheet(request, title, error);
}

void compare_request_tell(const struct compare_request *request,
                          void (*say)(void *context, const char *kind, const char *text), void *context) {
    struct notices said = {0};
    if (*request->sets.left_out.text)
        say(context, "left out, for lack of this combination or of a known release",
            request->sets.left_out.text);
    for (const struct contender *contender = request->contenders;
         contender < request->contenders + request->report.count; contender++)
        for (int index = 0; index < contender->recipe.warning_count; index++)
            if (notices_add(&said, contender->recipe.warnings[index]))
                say(context, "warning", contender->recipe.warnings[index]);
    for (int index = 0; index < request->report.notices.count; index++)
        say(context, "warning", request->report.notices.texts[index]);
}

static bool parse_tolerance(void *field, const char *text, samepix_error *error) {
    return (parse_real(text, field, error) && *(double *)field >= 0) ||
           fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not a number from 0 up", text);
}

#define AT(field) offsetof(struct compare_request, field)

// clang-format off
const struct option_group compare_input_options = {"Input", (const struct option_spec[]){
    {"pattern", 0, "NAME", "a built-in image in place of a file", OPTION_CHOICE, AT(pattern), pattern_names},
    {"tensor", 0, "NAME", "which one of a .pt, .npz or .safetensors file", OPTION_TEXT, AT(tensor_name)},
    {"pattern-size", 0, "SIZE", "its size", OPTION_CUSTOM, AT(pattern_size), .parse = parse_both_sides},
    {0},
}};

const struct option_group compare_report_options = {"Report", (const struct option_spec[]){
    {"values", 0, NULL, "print small results side by side", OPTION_FLAG, AT(report.with_values)},
    {"sheet", 0, "FILE.png", "draw the results and their differences", OPTION_TEXT, AT(sheet)},
    {"tolerance", 't', "T", "exit with 1 if any sample differs by more than T", OPTION_CUSTOM, AT(report.tolerance),
     .parse = parse_tolerance},
    {0},
}};
// clang-format on
