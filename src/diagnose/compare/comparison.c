#include "diagnose/compare/comparison.h"

#include <stdlib.h>

#include "diagnose/compare/tensor_files/tensor_file.h"
#include "diagnose/option_set.h"

void drop_torch_settings(samepix_spec *method) {
    if (method->library && !(dialect_of(method->library)->own_options & TAKES_TORCH_SETTINGS)) {
        method->torch_threads = SAMEPIX_THREADS_DEFAULT;
        method->torch_layout = SAMEPIX_MEMORY_FORMAT_DEFAULT;
    }
}

bool contender_init(struct contender *contender, const char *options, const struct options *common,
                    samepix_error *error) {
    contender->options = *common;
    if (!option_set_apply(options, &contender->options, error))
        return false;
    contender->antialias_was_given = contender->options.method.antialias != SAMEPIX_UNSET;
    drop_torch_settings(&contender->options.method);
    return options_finish(&contender->options, error) &&
           interleaved_recipe(&contender->recipe, &contender->options, error);
}

const samepix_spec *contender_method(const struct contender *contender) {
    const struct step *resize = recipe_find(&contender->recipe, STEP_RESIZE);
    return resize ? &resize->resize.method : &contender->options.method;
}

struct comparison *comparison_create(const struct contender *contenders, int count, samepix_error *error) {
    struct comparison *comparison = calloc(1, sizeof *comparison + (size_t)count * sizeof(struct pipeline));
    if (!comparison) {
        (void)fail_memory(error);
        return NULL;
    }
    comparison->contenders = contenders;
    comparison->count = count;
    for (int index = 0; index < count; index++)
        pipeline_init(&comparison->pipelines[index], &contenders[index].recipe, NULL);
    return comparison;
}

void comparison_free(struct comparison *comparison) {
    if (!comparison)
        return;
    for (int index = 0; index < comparison->count; index++)
        pipeline_free(&comparison->pipelines[index]);
    held_free(&comparison->files[0]);
    held_free(&comparison->files[1]);
    source_free(&comparison->source);
    source_free(&comparison->second_source);
    free(comparison);
}

static struct verdict *measure(struct comparison *comparison, int index, double peak) {
    const struct image *first = comparison->images[0], *image = comparison->images[index];
    struct verdict *verdict = &comparison->verdicts[index];
    *verdict = (struct verdict){.comparable = images_are_comparable(first, image)};
    if (verdict->comparable)
        verdict->difference = difference_of(first, image, peak);
    return verdict;
}

static struct side side_of(const struct comparison *comparison, int index) {
    const struct contender *contender = &comparison->contenders[index];
    return (struct side){contender->name, contender->options.given.mode || contender->options.model.class,
                         contender->antialias_was_given, &comparison->results[index]};
}

static void take_notices(struct comparison *comparison, int count) {
    comparison->damage[0] = comparison->results[0].warning;
    comparison->notices.count = 0;
    for (const struct result *result = comparison->results; result < comparison->results + count; result++) {
        notices_add_all(&comparison->notices, &result->notices);
    }
}

static bool judge_results(struct comparison *comparison, samepix_error *error) {
    const struct side first = side_of(comparison, 0);
    take_notices(comparison, comparison->count);
    for (int index = 0; index < comparison->count; index++) {
        const struct side other = side_of(comparison, index);
        comparison->images[index] = &other.result->image;
        struct verdict *verdict = measure(comparison, index, value_map_of(&first).peak);
        if (!verdict_is_identical(verdict) &&
            !causes_from_plans(&first, &other, &verdict->difference, &verdict->causes, error))
            return false;
    }
    return true;
}

static bool run_on_bytes(struct comparison *comparison, int index, const struct source *source,
                         samepix_error *error) {
    struct source bytes = {0};
    source_open_memory(&bytes, source->next, source->available);
    const bool done =
        pipeline_run(&comparison->pipelines[index], &bytes, FORMAT_RAW, &comparison->results[index], error);
    source_free(&bytes);
    return done;
}

bool comparison_run_source(struct comparison *comparison, struct source *source, samepix_error *error) {
    bool done = fill_whole_source(source, error);
    for (int index = 0; index < comparison->count && done; index++)
        done = run_on_bytes(comparison, index, source, error);
    return done && judge_results(comparison, error);
}

bool comparison_run_image(struct comparison *comparison, const struct image *image, samepix_error *error) {
    for (int index = 0; index < comparison->count; index++)
        if (!pipeline_run_image(&comparison->pipelines[index], image, FORMAT_RAW, &comparison->results[index],
                                error))
            return false;
    return judge_results(comparison, error);
}

/* Two pictures can store the same colours differently. An array beside a palette image holds indices. */
static bool unify_colors(struct held_image files[2], samepix_error *error) {
    const struct picture *a = &files[0].image.picture, *b = &files[1].image.picture;
    const bool same_storage = a->shape.channels == b->shape.channels &&
                              (a->model == MODEL_PALETTE) == (b->model == MODEL_PALETTE) &&
                              !memcmp(a->palette, b->palette, sizeof a->palette);
    if (same_storage || !format_is_picture(files[0].format) || !format_is_picture(files[1].format) ||
        a->shape.type != SAMEPIX_U8 || b->shape.type != SAMEPIX_U8)
        return true;
    const enum color color =
        picture_has_transparency(a) || picture_has_transparency(b) ? COLOR_RGBA : COLOR_RGB;
    return held_convert_color(&files[0], color, error) && held_convert_color(&files[1], color, error);
}

static bool is_raw(const samepix_input *input, const struct source *source) {
    return input->path && names_raw_tensor(input->path) &&
           !is_tensor_file((struct bytes){source->next, source->available}) &&
           format_of_content(source->next, source->available) != FORMAT_NPY;
}

/* `other` is the other side, if that has been loaded. */
static bool read_result(struct held_image *file, const struct contender *contender,
                        const samepix_input *input, struct source *source, const struct image *other,
                        samepix_error *error) {
    const struct decode_options options = contender->options.decode;
    const bool has_no_shape = is_raw(input, source);
    if (!has_no_shape && !is_tensor_file((struct bytes){source->next, source->available}))
        return held_decode(file, source, options, 1, error);
    if (has_no_shape && !other)
        return fail(error, SAMEPIX_BAD_INPUT, "two raw files have no shape; save one of them as .npy");
    if (!source_fill(source, SIZE_MAX, error))
        return false;
    const struct bytes bytes = {source->next, source->available};
    return has_no_shape ? held_read_raw(file, bytes, other, options.layout, error)
                        : held_read_tensor(file, bytes, contender->tensor_name, options, error);
}

static bool load_side(struct comparison *comparison, int index, const samepix_input *input,
                      struct source *source, const struct image *other, samepix_error *error) {
    const struct contender *contender = &comparison->contenders[index];
    struct held_image *file = &comparison->files[index];
    comparison->images[index] = &file->image;
    comparison->layouts[index] = 0;
    if (contender->is_file) {
        if (!read_result(file, contender, input, source, other, error))
            return false;
        comparison->damage[index] = file->warning;
        if (!format_is_picture(file->format) && file->image.picture.shape.channels > 1)
            comparison->layouts[index] = file->image.planar ? LAYOUT_CHW : LAYOUT_HWC;
        return held_convert(file, &contender->options, error);
    }
    file->format = FORMAT_RAW;
    if (!run_on_bytes(comparison, index, source, error))
        return false;
    take_notices(comparison, 1);
    return held_copy(file, &comparison->results[index].image, error);
}

bool comparison_run_pair(struct comparison *comparison, const samepix_input inputs[2], int *culprit,
                         samepix_error *error) {
    struct source *sources[] = {&comparison->source, &comparison->second_source};
    for (*culprit = 0; *culprit < 2; ++*culprit)
        if (!read_whole_input(sources[*culprit], &inputs[*culprit], error))
            return false;
    /* A raw file takes the other's shape, so it comes last. */
    const int first = comparison->contenders[0].is_file && is_raw(&inputs[0], sources[0]);
    for (int turn = 0; turn < 2; turn++) {
        *culprit = first ^ turn;
        if (!load_side(comparison, *culprit, &inputs[*culprit], sources[*culprit],
                       turn ? comparison->images[first] : NULL, error))
            return false;
    }
    *culprit = 1;
    if (!unify_colors(comparison->files, error))
        return false;
    const struct side made = side_of(comparison, 0);
    const double peak = comparison->contenders[0].is_file ? 0 : value_map_of(&made).peak;
    measure(comparison, 0, peak);
    struct verdict *verdict = measure(comparison, 1, peak);
    causes_add_shapes(comparison->images[0], comparison->images[1], &verdict->causes);
    if (verdict->difference.differing)
        causes_from_pixels(comparison->images[0], comparison->images[1], &verdict->difference,
                           &verdict->causes);
    return true;
}
