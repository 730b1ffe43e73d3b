/* The changes that a fit shows without another run. */
#include <stdio.h>
#include <stdlib.h>

#include "diagnose/compare/mend/changes.h"
#include "diagnose/compare/normalisations.h"

enum { FEWEST_DIGITS = 3, MOST_DIGITS = 9 };

/* (level / 255 - mean) / std. */
struct statistics {
    double mean[MAPPED_CHANNELS], std[MAPPED_CHANNELS];
};

struct judge {
    int channels;
    double tolerance; /* in the target's units */
};

static bool agree(const struct judge *judge, const struct statistics *a, const struct statistics *b) {
    for (int channel = 0; channel < judge->channels; channel++)
        for (int end = 0; end <= 1; end++)
            if (!(fabs((end - a->mean[channel]) / a->std[channel] -
                       (end - b->mean[channel]) / b->std[channel]) <= judge->tolerance))
                return false;
    return true;
}

static struct statistics varied(const struct statistics *plain, bool is_reversed, double factor) {
    struct statistics result;
    for (int channel = 0; channel < MAPPED_CHANNELS; channel++) {
        const int source = is_reversed && channel < 3 ? 2 - channel : channel;
        result.mean[channel] = plain->mean[source] / factor;
        result.std[channel] = plain->std[source] / factor;
    }
    return result;
}

static const struct normalisation *find_known(const struct judge *judge,
                                              const struct statistics *statistics) {
    for (const struct normalisation *known = normalisations; known < normalisations + NORMALISATIONS;
         known++) {
        const struct statistics own = {{known->mean[0], known->mean[1], known->mean[2], known->mean[2]},
                                       {known->std[0], known->std[1], known->std[2], known->std[2]}};
        if (agree(judge, statistics, &own))
            return known;
    }
    return NULL;
}

struct number_list {
    char text[20 * MAPPED_CHANNELS];
};

/* Rounds the numbers to what it writes. One that is next to nothing beside its `unit` is 0. */
static struct number_list write_list(double *numbers, const double *units, int count, int digits) {
    struct number_list list = {""};
    size_t length = 0;
    bool are_equal = true;
    for (int index = 0; index < count; index++) {
        char *start = list.text + length + (index > 0);
        const bool is_zero = units && fabs(numbers[index]) < fabs(units[index]) * pow(10, -digits);
        length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%.*g", index ? "," : "",
                                   digits, is_zero ? 0 : numbers[index]);
        numbers[index] = strtod(start, NULL);
        are_equal = are_equal && numbers[index] == numbers[0];
    }
    if (are_equal)
        list.text[strcspn(list.text, ",")] = '\0';
    return list;
}

/* With the fewest digits that agree. */
static void write_statistics(const struct judge *judge, const struct statistics *exact,
                             struct number_list *mean, struct number_list *std) {
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        struct statistics rounded = *exact;
        *mean = write_list(rounded.mean, exact->std, judge->channels, digits);
        *std = write_list(rounded.std, NULL, judge->channels, digits);
        if (agree(judge, &rounded, exact))
            return;
    }
}

static void add_values(const struct baseline *baseline, const struct judge *judge, const struct likeness *fit,
                       struct option_set *options, struct causes *causes) {
    struct statistics own = {0}, theirs = {0};
    for (int channel = 0; channel < judge->channels; channel++) {
        own.std[channel] = 1 / baseline->values.scale[channel];
        own.mean[channel] = -baseline->values.offset[channel] * own.std[channel];
        const int source = fit->swaps ? 2 - channel : channel;
        theirs.std[channel] = 1 / (fit->scale[channel] * baseline->values.scale[source]);
        theirs.mean[channel] =
            -(fit->scale[channel] * baseline->values.offset[source] + fit->offset[channel]) *
            theirs.std[channel];
    }
    if (agree(judge, &own, &theirs))
        return;
    const struct judge strict = {judge->channels, 1e-6};
    const struct normalisation *known = find_known(judge, &theirs), *own_known = find_known(&strict, &own);
    const struct statistics reversed = varied(&own, judge->channels == 3, 1),
                            undivided = varied(&own, false, 255);
    const bool is_reversed = agree(judge, &theirs, &reversed),
               is_undivided = agree(judge, &theirs, &undivided);
    theirs = is_reversed ? reversed : is_undivided ? undivided : theirs;
    if (known) {
        memcpy(theirs.mean, known->mean, sizeof known->mean);
        memcpy(theirs.std, known->std, sizeof known->std);
    }
    struct number_list mean, std;
    write_statistics(
        known || is_reversed || is_undivided ? &(struct judge){judge->channels, 1e-8 / theirs.std[0]} : judge,
        &theirs, &mean, &std);
    if (known && known->std[0] * 255 == 1)
        option_set_add(options, "--no-normalize");
    else
        option_set_add(options, "%s--mean %s --std %s",
                       baseline->options->range || fmax(theirs.mean[0], theirs.std[0]) > 1 ? "--range 0:1 "
                                                                                           : "",
                       mean.text, std.text);
    if (is_reversed && fit->swaps)
        causes_hint(causes, "after normalising");
    else if (is_reversed)
        causes_add(causes, "values", "the mean and std are in reverse order");
    else if (known)
        causes_add(causes, "values", "%s against %s", known->name,
                   own_known ? own_known->name : "the recipe's");
    else if (is_undivided)
        causes_add(causes, "values",
                   "a forgotten /255: this one was normalised from 0 to 255, not from 0 to 1");
    else
        causes_add(causes, "values", "a mean of %.60s and a std of %.60s, on values from 0 to 1", mean.text,
                   std.text);
}

void fit_add_changes(const struct baseline *baseline, const struct fit_target *target,
                     const struct likeness *fit, struct option_set *options, struct causes *causes) {
    if (fit->flip) {
        option_set_add(options, "--flip %s", name_of(flip_names, (int)fit->flip));
        causes_add_mirror(causes, fit->flip);
    }
    if (fit->swaps) {
        option_set_add(options, "--color %s", baseline->is_bgr ? "rgb" : "bgr");
        causes_add(causes, "color", "red and blue are swapped");
    }
    const struct judge judge = {target->shape.channels, (2 * fit->error + 5e-7) * target->magnitude};
    add_values(baseline, &judge, fit, options, causes);
}
