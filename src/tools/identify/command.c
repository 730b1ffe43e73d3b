/* samepix identify. */
#include <stdlib.h>

#include "base/io/path.h"
#include "base/limits.h"
#include "tools/common/print.h"
#include "tools/identify/search.h"

struct settings {
    struct decode_options decode;
    enum layout resized_layout;
    bool json;

    struct source files[2];
    struct trials trials;
    struct matches matches;
};

static void add_command(struct text *text, const struct settings *settings, const char *original) {
    const enum format format = settings->trials.target.format;
    /* A name must not pass for an option or a command. */
    const bool needs_folder = original[0] == '-' ? original[1] != '\0' : !strpbrk(original, "./");
    text_add(text, "  samepix %s", needs_folder ? "./" : "");
    text_add_shell_word(text, original);
    text_add(text, " -o reproduced.%s%s%s\n", format_extension(format),
             *settings->matches.at[0].options.text ? " " : "", settings->matches.at[0].options.text);
}

static void add_heading(struct text *text, const struct match *match, bool exact) {
    const struct difference *difference = &match->trial.difference;
    if (exact)
        text_add(text, "\nOther pixels that encode to the same JPEG:\n");
    else
        text_add(text, "\n%s: RMS error %.4g, largest %.4g, %s of samples differ\n",
                 match->group ? "Next" : "Nearest", match->trial.score, difference->largest,
                 difference_percentage(difference).text);
}

static void add_hints(struct text *text, const struct trials *trials, const struct match *nearest) {
    const samepix_shape original = trials->original.image.picture.shape,
                        target = trials->target.image.picture.shape;
    double low, high;
    image_range(&trials->target.image, &low, &high);
    if (images_are_comparable(&trials->original.image, &trials->target.image) &&
        !difference_of(&trials->original.image, &trials->target.image, 0).differing)
        text_add(text,
                 "\nThe two files hold the same pixels: one is a copy, neither resized nor encoded again.\n");
    /* No choice of filter makes a photo differ this much. */
    if (nearest->trial.score > (high - low) / 8)
        text_add(text,
                 "\nNothing comes close. Is it the same picture? Crops off the centre, flips and changes of "
                 "colour are not tried.\n");
    if (target.width > original.width && target.height > original.height)
        text_add(text, "\nThe second file is the larger one. If that is the original, name it first.\n");
}

static void add_matches(struct text *text, const struct settings *settings, const char *original) {
    const struct matches *matches = &settings->matches;
    const struct trials *trials = &settings->trials;
    const bool exact = matches_are_exact(matches);
    text_add(text, "%s%s\n", exact ? "exact match" : "no exact match",
             trials->recoder ? " after encoding with the JPEG's own tables" : "");
    for (int index = 0; index < matches->count; index++) {
        const struct match *match = &matches->at[index];
        if (index ? match->group != match[-1].group : !exact)
            add_heading(text, match, exact);
        else if (index == 1)
            text_add(text, "The same pixels come from:\n");
        if (index)
            text_add(text, "  %s\n", match->options.text);
        else
            add_command(text, settings, original);
    }
    if (!exact)
        add_hints(text, trials, &matches->at[0]);
    if (trials->recoder && !trials->jpeg.is_standard)
        text_add(text,
                 "\nNo --quality and --subsampling give this JPEG's tables, so the command reproduces the "
                 "resize but not the encoding.\n");
}

static json_t *matches_json(const struct settings *settings) {
    const struct matches *matches = &settings->matches;
    const struct trials *trials = &settings->trials;
    json_t *list = json_array();
    for (const struct match *match = matches->at; match < matches->at + matches->count; match++) {
        const struct difference *difference = &match->trial.difference;
        json_push(&list, json_pack("{so so so sf sf si}", "args", json_words(match->options.text),
                                   "max_error", json_finite(difference->largest), "mean_error",
                                   json_finite(difference_mean(difference)), "rms_error", match->trial.score,
                                   "differing_share", difference_share(difference), "group", match->group));
    }
    return json_pack("{si sb so so}", "version", REPORT_VERSION, "exact", matches_are_exact(matches),
                     "matches", list, "jpeg",
                     trials->recoder ? json_pack("{sb}", "standard_tables", trials->jpeg.is_standard)
                                     : json_null());
}

static bool load(struct held_image *held, struct source *file, const char *path,
                 struct decode_options options, samepix_error *error) {
    return read_whole_source(file, path, error) && held_decode(held, file, options, 1, error) &&
           (held->image.count == 1 ||
            fail(error, SAMEPIX_BAD_INPUT, "this is a batch of %lld; save one of its images by itself",
                 (long long)held->image.count));
}

/* Colours, not indices, are compared, unless the indices are the original's. */
static bool settle_target_colors(struct trials *trials, samepix_error *error) {
    const struct picture *original = &trials->original.image.picture, *target = &trials->target.image.picture;
    if (target->model == MODEL_CMYK)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "samepix makes no CMYK results, so it cannot reproduce this one");
    return target->model != MODEL_PALETTE || original->model == MODEL_PALETTE ||
           held_convert_color(&trials->target, COLOR_RGB, error);
}

static int identify(struct settings *settings, char *const *paths) {
    struct trials *trials = &settings->trials;
    const struct decode_options target_options = {settings->decode.max_pixels, settings->resized_layout};
    samepix_error error;
    trials->original_file = &settings->files[0];
    trials->target_file = &settings->files[1];
    trials->decode = settings->decode;
    if (!load(&trials->original, &settings->files[0], paths[0], settings->decode, &error))
        return report_error(input_name(paths[0]), &error);
    if (!load(&trials->target, &settings->files[1], paths[1], target_options, &error) ||
        !settle_target_colors(trials, &error) || !trials_start(trials, &error) ||
        !search_matches(trials, &settings->matches, &error))
        return report_error(input_name(paths[1]), &error);
    if (!settings->matches.count) {
        report(input_name(paths[1]), "nothing makes these %d channels from the original's %d; check --layout",
               trials->target.image.picture.shape.channels, trials->original.image.picture.shape.channels);
        return EXIT_FAILED;
    }
    if (settings->json)
        return print_json_line(matches_json(settings), EXIT_DONE);
    struct text text = {0};
    add_matches(&text, settings, paths[0]);
    return print_text(&text, EXIT_DONE);
}

static int run(const struct command *command, int argc, char **argv) {
    struct settings *settings = calloc(1, sizeof *settings);
    if (!settings) {
        report(NULL, "out of memory");
        return EXIT_FAILED;
    }
    settings->decode.max_pixels = DEFAULT_MAX_PIXELS;
    struct operands operands;
    int status = command_parse(command, argc, argv, settings, &operands);
    if (status == KEEP_GOING)
        status = operands.count == 2 ? identify(settings, operands.at)
                                     : report_usage("give two files: the original, then the resized one");
    trials_free(&settings->trials);
    source_free(&settings->files[0]);
    source_free(&settings->files[1]);
    free(settings);
    return status;
}

#define AT(field) offsetof(struct settings, field)

// clang-format off
static const struct option_group options = {"Options", (const struct option_spec[]){
    {"input-layout", 0, "LAYOUT", "the axes of a .npy original; default: by its shape", OPTION_CHOICE,
     AT(decode.layout), layout_names},
    {"layout", 0, "LAYOUT", "the same for the resized one", OPTION_CHOICE, AT(resized_layout), layout_names},
    {"allow-truncated", 0, NULL, "fill in the original's missing pixels", OPTION_FLAG, AT(decode.allow_truncated)},
    {"max-pixels", 0, "N", "the largest image", OPTION_INT64, AT(decode.max_pixels), .low = 1, .high = HIGHEST_MAX_PIXELS},
    {"json", 0, NULL, "print JSON", OPTION_FLAG, AT(json)},
    {0},
}};
// clang-format on

const struct command identify_command = {
    .name = "identify",
    .summary = "Find the library and settings that made a resized image or tensor",
    .examples = "  samepix identify original.jpg mystery.png\n"
                "  samepix identify original.jpg model-input.npy --json\n",
    .usage = "[OPTION]... ORIGINAL RESIZED",
    .groups = (const struct group_use[]){{&options, 0}, {0}},
    .run = run,
};
