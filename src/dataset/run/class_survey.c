/* A label is a number, so classes that are words must all be known before the first is given one. */
#include <inttypes.h>

#include "dataset/run/rehearsal.h"
#include "dataset/run/survey.h"

enum { SHARD_PROBES = 8, FILE_PROBES = 32 };

struct surveyor {
    struct sink sink;
    bool is_probing, met_word;
};

static bool may_have_class(const struct sink *sink, size_t index, size_t chosen) {
    const struct job *job = sink->job;
    if (!item_has_fields(&job->dataset.items[index]))
        return has_class_file(&job->dataset, index);
    const struct contents *contents = &dataset_input(&job->dataset, index)->shard->contents;
    return fields_may_hold_class(contents_text(contents, contents->field_names));
}

/* A split with no classes may come first. Of a shard only the start is read, as it may be compressed. */
static bool is_probe(const struct sink *sink, size_t index, size_t chosen) {
    const struct job *job = sink->job;
    const struct item *items = job->dataset.items;
    const size_t count = job->dataset.count;
    const uint32_t input = items[index].input;
    const bool is_picked = !item_has_fields(&items[index])
                               ? chosen < SHARD_PROBES || index % DIVIDE_UP(count, FILE_PROBES) == 0
                               : (index < SHARD_PROBES || items[index - SHARD_PROBES].input != input) &&
                                     (!chosen || input == items->input || input == items[count / 2].input ||
                                      input == items[count - 1].input);
    return is_picked && may_have_class(sink, index, chosen);
}

/* Samples that were in hand at the stop count for nothing, as the threads decide which those are. */
static bool inspect(struct sink *sink, size_t index, const struct product *product, samepix_error *error) {
    struct surveyor *surveyor = (struct surveyor *)sink;
    struct pairing *pairing = &sink->job->pairing;
    const bool has_label = product->outcome.label != NO_LABEL;
    const struct path number = path_of("%" PRId64, product->outcome.label);
    const char *class = has_label                  ? number.text
                        : product->class.text.size ? (const char *)product->class.text.data
                                                   : "";
    const enum class_kind kind = class_kind_of(class);
    if (sink->is_full || product->fate)
        return true;
    sink->is_full = surveyor->is_probing && has_label;
    if (kind == CLASS_UNFIT && pairing->layout.wishes.needs_classes &&
        sink->job->request.on_error != ON_ERROR_SKIP) {
        error_set(error, SAMEPIX_BAD_REQUEST, "it has '%.60s', which is not one class", class);
        return fail_for_classes(dataset_describe(&sink->job->dataset, index).text, error);
    }
    surveyor->met_word |= kind == CLASS_WORD;
    return surveyor->is_probing || !kind || kind == CLASS_UNFIT ||
           class_names_add(&pairing->classes.names, class, error);
}

bool survey_classes(struct job *job, samepix_error *error) {
    struct classing *classes = &job->pairing.classes;
    struct surveyor surveyor = {{job}, true};
    classes->is_sought = job->pairing.layout.wishes.finds_classes && job_holds(job, HOLDS_ROWS) &&
                         (job->dataset.shard_count || job->dataset.sides.size);
    if (!classes->is_sought)
        return true;
    job->first = 0;
    job->end = job->dataset.count;
    if (!rehearse(&surveyor.sink, is_probe, TO_FIND_CLASS, inspect, error))
        return false;
    if (!surveyor.met_word || classes->table || class_names_count(&classes->names))
        return true;
    surveyor = (struct surveyor){{job}};
    if (!rehearse(&surveyor.sink, may_have_class, TO_FIND_CLASS, inspect, error))
        return false;
    if (!class_names_settle(&classes->names, error))
        return error->status != SAMEPIX_NO_MEMORY &&
               fail_for_classes(input_name(input_file(dataset_input(&job->dataset, 0))), error);
    for (size_t label = 0; label < class_names_count(&classes->names); label++)
        classes->stamp = hash_text(class_name(&classes->names, label), classes->stamp);
    return true;
}
