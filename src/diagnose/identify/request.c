#include "diagnose/identify/request.h"

#include "base/limits.h"
#include "diagnose/identify/search.h"
#include "diagnose/identify/whole_recipes.h"

void identify_request_init(struct identify_request *request) {
    request->decode.max_pixels = DEFAULT_MAX_PIXELS;
}

void identify_request_free(struct identify_request *request) {
    trials_free(&request->trials);
    source_free(&request->files[0]);
    source_free(&request->files[1]);
}

static bool load(struct held_image *held, struct source *file, const samepix_input *input,
                 struct decode_options options, samepix_error *error) {
    return read_whole_input(file, input, error) && held_decode(held, file, options, 1, error);
}

static bool check_is_single(const struct image *image, samepix_error *error) {
    return image->count == 1 ||
           fail(error, SAMEPIX_BAD_INPUT, "this is a batch of %lld; save one of its images by itself",
                (long long)image->count);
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

/* Against the variant of the model that came nearest. */
static bool judge_model(struct identify_request *request, samepix_error *error) {
    const struct image *target = &request->trials.target.image;
    struct held_image made = {0};
    request->model_is_exact = matches_are_exact(&request->matches);
    if (request->model_is_exact)
        return true;
    const bool done = trial_run_model(
        &request->trials, request->matches.count ? request->matches.at[0].options.text : THE_MODEL, &made,
        error);
    if (done && images_are_comparable(&made.image, target)) {
        const struct difference difference = difference_of(&made.image, target, 0);
        causes_from_pixels(&made.image, target, &difference, &request->model_causes);
    } else if (done) {
        causes_add_shapes(&made.image, target, &request->model_causes);
    }
    held_free(&made);
    return done;
}

bool identify_request_run(struct identify_request *request, const samepix_input inputs[2], int *culprit,
                          samepix_error *error) {
    struct trials *trials = &request->trials;
    struct matches *matches = &request->matches;
    const struct decode_options target_options = {request->decode.max_pixels, request->resized_layout};
    trials->original_file = &request->files[0];
    trials->target_file = &request->files[1];
    trials->decode = request->decode;
    trials->model = request->model;
    *culprit = 0;
    if (!load(&trials->original, &request->files[0], &inputs[0], request->decode, error) ||
        !check_is_single(&trials->original.image, error))
        return false;
    *culprit = 1;
    if (!load(&trials->target, &request->files[1], &inputs[1], target_options, error) ||
        !settle_target_colors(trials, error))
        return false;
    *culprit = -1;
    if (request->model && !(try_the_model(trials, matches, error) && judge_model(request, error) &&
                            try_ports_of_the_model(trials, matches, error)))
        return false;
    *culprit = 1;
    /* Only a model makes several views of one image. */
    const bool searches = !matches_are_exact(matches) && (trials->target.image.count == 1 || !matches->count);
    if (searches && !(check_is_single(&trials->target.image, error) && trials_start(trials, error) &&
                      search_matches(trials, matches, error)))
        return false;
    return matches_finish(trials, matches, error) &&
           (matches->count ||
            fail(error, SAMEPIX_BAD_INPUT,
                 "nothing makes these %d channels from the original's %d; check --layout",
                 trials->target.image.picture.shape.channels, trials->original.image.picture.shape.channels));
}

#define AT(field) offsetof(struct identify_request, field)

// clang-format off
const struct option_group identify_options = {"Options", (const struct option_spec[]){
    {"model", 0, "MODEL", "try this model's preprocessing too, and say how the result differs from it", OPTION_TEXT,
     AT(model)},
    {"input-layout", 0, "LAYOUT", "the axes of a .npy original; default: by its shape", OPTION_CHOICE,
     AT(decode.layout), layout_names},
    {"layout", 0, "LAYOUT", "the same for the resized one", OPTION_CHOICE, AT(resized_layout), layout_names},
    {"allow-truncated", 0, NULL, "fill in the original's missing pixels", OPTION_FLAG, AT(decode.allow_truncated)},
    {"max-pixels", 0, "N", "the largest image", OPTION_INT64, AT(decode.max_pixels), .low = 1, .high = HIGHEST_MAX_PIXELS},
    {0},
}};
// clang-format on
