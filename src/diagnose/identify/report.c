#include "diagnose/identify/report.h"

/* What follows the model's name; NULL if the match is no model's. */
static const char *after_model(const struct match *match) {
    return match->method == METHOD_MODEL ? match->options.text + strlen(THE_MODEL) : NULL;
}

static void add_options(struct text *text, const struct identify_request *request,
                        const struct match *match) {
    if (after_model(match)) {
        text_add(text, "--model ");
        text_add_shell_word(text, request->model);
    }
    text_add(text, "%s", after_model(match) ? after_model(match) : match->options.text);
}

/* Steps `row` past the next run of the match's releases, and says whether there was one. */
static bool next_range(const struct match *match, int *row, struct release_text *range) {
    while (*row < 64 && !(match->releases >> *row & 1))
        ++*row;
    const int first = *row;
    while (*row < 64 && match->releases >> *row & 1)
        ++*row;
    if (first < *row)
        *range = range_text(dialect_of(match->library)->releases + first,
                            dialect_of(match->library)->releases + *row - 1);
    return first < *row;
}

static void add_releases(struct text *text, const struct match *match, const char *before) {
    struct release_text range;
    if (match->releases)
        text_add(text, "%s%s", before, library_name(match->library));
    for (int row = 0, count = 0; next_range(match, &row, &range); count++)
        text_add(text, "%s %s", count ? "," : "", range.text);
}

static void add_command(struct text *text, const struct identify_request *request, const char *original) {
    const enum format format = request->trials.target.format;
    /* A name must not pass for an option or a command. */
    const bool needs_folder = original[0] == '-' ? original[1] != '\0' : !strpbrk(original, "./");
    text_add(text, "  samepix %s", needs_folder ? "./" : "");
    text_add_shell_word(text, original);
    text_add(text, " -o reproduced.%s%s", format_extension(format),
             *request->matches.at[0].options.text ? " " : "");
    add_options(text, request, &request->matches.at[0]);
    add_releases(text, &request->matches.at[0], "\nThe releases that give these pixels: ");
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

static void add_model_causes(struct text *text, const struct causes *causes) {
    text_add(text, "\nIt is not what the model's processor makes%s\n", causes->count ? ":" : ".");
    for (const struct cause *cause = causes->at; cause < causes->at + causes->count; cause++)
        text_add(text, "  %s%s%s%s\n", cause->text, cause->hint ? " (" : "", cause->hint ? cause->hint : "",
                 cause->hint ? ")" : "");
}

void identify_report_text(const struct identify_request *request, const char *original, struct text *text) {
    const struct matches *matches = &request->matches;
    const struct trials *trials = &request->trials;
    const bool exact = matches_are_exact(matches);
    text_add(text, "%s%s\n", exact ? "exact match" : "no exact match",
             trials->recoder ? " after encoding with the JPEG's own tables" : "");
    for (int index = 0; index < matches->count; index++) {
        const struct match *match = &matches->at[index];
        if (index ? match->group != match[-1].group : !exact)
            add_heading(text, match, exact);
        else if (index == 1)
            text_add(text, "The same pixels come from:\n");
        if (index) {
            text_add(text, "  ");
            add_options(text, request, match);
            add_releases(text, match, "  # ");
        } else {
            add_command(text, request, original);
        }
        text_add(text, "\n");
    }
    if (request->model && !request->model_is_exact)
        add_model_causes(text, &request->model_causes);
    if (!exact)
        add_hints(text, trials, &matches->at[0]);
    if (trials->recoder && !trials->jpeg.is_standard)
        text_add(text,
                 "\nNo --quality and --subsampling give this JPEG's tables, so the command reproduces the "
                 "resize but not the encoding.\n");
}

static json_t *arguments_json(const struct identify_request *request, const struct match *match) {
    json_t *words = json_words(match->options.text);
    if (after_model(match) && json_array_set_new(words, 1, json_text(request->model))) {
        json_decref(words);
        return NULL;
    }
    return words;
}

static json_t *releases_json(const struct match *match) {
    struct release_text range;
    if (!match->releases)
        return json_null();
    json_t *ranges = json_array();
    for (int row = 0; next_range(match, &row, &range);)
        json_push(&ranges, json_string(range.text));
    return json_pack("{ss so}", "library", library_name(match->library), "ranges", ranges);
}

static json_t *model_json(const struct identify_request *request) {
    const struct causes *found = &request->model_causes;
    if (!request->model)
        return json_null();
    json_t *causes = json_array();
    for (const struct cause *cause = found->at; cause < found->at + found->count; cause++)
        json_push(&causes,
                  json_pack("{ss ss ss*}", "kind", cause->kind, "text", cause->text, "hint", cause->hint));
    return json_pack("{sb so}", "exact", request->model_is_exact, "causes", causes);
}

json_t *identify_report_json(const struct identify_request *request) {
    const struct matches *matches = &request->matches;
    const struct trials *trials = &request->trials;
    json_t *list = json_array();
    for (const struct match *match = matches->at; match < matches->at + matches->count; match++) {
        const struct difference *difference = &match->trial.difference;
        json_push(&list, json_pack("{so so so sf sf si so}", "args", arguments_json(request, match),
                                   "max_error", json_finite(difference->largest), "mean_error",
                                   json_finite(difference_mean(difference)), "rms_error", match->trial.score,
                                   "differing_share", difference_share(difference), "group", match->group,
                                   "releases", releases_json(match)));
    }
    return json_pack("{si sb so so so}", "version", REPORT_VERSION, "exact", matches_are_exact(matches),
                     "matches", list, "model", model_json(request), "jpeg",
                     trials->recoder ? json_pack("{sb}", "standard_tables", trials->jpeg.is_standard)
                                     : json_null());
}
