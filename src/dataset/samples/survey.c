#include "dataset/samples/survey.h"

#include "recipe/options.h"

bool survey_open(struct survey *survey, struct dataset *dataset, const struct whole_options *options,
                 int64_t max_pixels, samepix_error *error) {
    struct options nothing;
    options_init(&nothing);
    nothing.decode.max_pixels = max_pixels;
    return options_finish(&nothing, error) && recipe_from_options(&survey->recipe, &nothing, error) &&
           mask_recipes_init(&survey->mask_recipes, &survey->recipe, 0, error) &&
           pairing_open(&survey->pairing, dataset, options, error) &&
           pairing_match(&survey->pairing, dataset, error);
}

enum verdict survey_sample(const struct survey *survey, struct parts *parts, size_t sample,
                           const struct picture *picture, struct fields *fields, samepix_error *cause) {
    const struct pairing *pairing = &survey->pairing;
    if (!pairing_check(pairing, sample, cause))
        return VERDICT_UNPAIRED;
    if (!picture)
        return VERDICT_WHOLE;
    if (!parts->pairing)
        parts_init(parts, pairing, &survey->recipe, &survey->mask_recipes);
    const struct framing framing = {{picture->shape.width, picture->shape.height},
                                    picture->orientation > 1 ? picture->orientation : 0};
    if (!parts_convert(parts, &(struct part_request){sample, framing, FORMAT_RAW, FORMAT_RAW}, fields, cause))
        return parts->lacks_keyed_part ? VERDICT_UNPAIRED : VERDICT_BAD_PART;
    size_t count;
    const bool lacks_companion = pairing->options->companions &&
                                 pairing->dataset->samples[sample].kind == ENTRY_FILE &&
                                 !companions_of(&pairing->companions, sample, &count);
    if (!parts->lacks_label_file && !lacks_companion)
        return VERDICT_WHOLE;
    error_set(cause, SAMEPIX_BAD_INPUT, "it has no %s", lacks_companion ? "companion" : "label file");
    return VERDICT_BARE;
}
