#include "dataset/run/survey.h"

#include "dataset/run/work.h"

/* Large boxes mostly could be corners, so it takes many to show that they are. */
enum { ENOUGH_BOXES = 200, MOST_FORM_SAMPLES = 256 };

struct surveyor {
    struct sink sink;
    bool finds_names, has_shapes, has_objects;
    struct box_signs signs;
};

static bool has_seen_enough(const struct surveyor *surveyor, size_t index) {
    const struct job *job = surveyor->sink.job;
    const bool has_form = surveyor->signs.not_corners || surveyor->signs.count >= ENOUGH_BOXES;
    if (!job->finds_boxes)
        return has_form || index + 1 >= MOST_FORM_SAMPLES;
    return surveyor->has_objects && (has_form || !surveyor->signs.count) &&
           !(surveyor->finds_names && class_names_count(&job->pairing.boxes.classes));
}

/* Samples that were in hand at the stop count for nothing, as the threads decide which those are. */
static bool inspect(struct sink *sink, size_t index, const struct product *product, samepix_error *error) {
    struct surveyor *surveyor = (struct surveyor *)sink;
    const struct box_findings *found = &product->findings;
    if (sink->is_full)
        return true;
    for (size_t at = 0; surveyor->finds_names && at < found->names.size;
         at += strlen((const char *)found->names.data + at) + 1)
        if (!class_names_add(&sink->job->pairing.boxes.classes, (const char *)found->names.data + at, error))
            return false;
    box_signs_add(&surveyor->signs, found->signs);
    surveyor->has_shapes |= found->has_shapes;
    surveyor->has_objects |= found->has_objects;
    sink->is_full = has_seen_enough(surveyor, index);
    return true;
}

bool survey_boxes(struct job *job, samepix_error *error) {
    struct box_survey *survey = &job->pairing.boxes;
    const struct shard *first = dataset_input(&job->dataset, 0)->shard;
    const bool is_table = first && first->kind.container && first->kind.container->pieces;
    struct surveyor surveyor = {{job}, job->finds_boxes && !class_names_count(&survey->classes)};
    if (!job->finds_boxes && !(is_table && job_carries(job) && job->pairing.layout.wishes.moves_pixels))
        return true;
    job->first = 0;
    job->end = job->dataset.count;
    survey->is_running = true;
    const bool done = work_inspect(&surveyor.sink, TO_TRY_PARTS, inspect, error);
    survey->is_running = false;
    survey->format = box_format_shown(surveyor.signs);
    /* Hugging Face's custom. */
    survey->format = survey->format || !is_table ? survey->format : BOXES_BY_SIDES;
    return done && (!surveyor.finds_names || box_classes_sort(survey, error)) &&
           (!job->finds_boxes || surveyor.has_shapes || surveyor.has_objects ||
            fail(error, SAMEPIX_BAD_REQUEST, "the source has no boxes; --annotations names them"));
}
