#include "dataset/samples/tally.h"

#include <inttypes.h>

static int find_bucket(const struct sample_tally *tally, struct extent size) {
    for (int index = 0; index < tally->bucket_count; index++)
        if (tally->buckets[index].size.width == size.width &&
            tally->buckets[index].size.height == size.height)
            return index;
    return -1;
}

void sample_tally_init(struct sample_tally *tally, const struct recipe *recipe) {
    const struct step *frame = recipe_find(recipe, STEP_FRAME);
    const struct sizing *sizing =
        frame && frame->frame.sizing.rule == &bucket_crop_rule ? &frame->frame.sizing : NULL;
    *tally = (struct sample_tally){0};
    for (int index = 0; sizing && index < sizing->count; index += 2) {
        const struct extent size = {(int32_t)sizing->at[index], (int32_t)sizing->at[index + 1]};
        if (find_bucket(tally, size) < 0)
            tally->buckets[tally->bucket_count++].size = size;
    }
}

void sample_tally_add(struct sample_tally *tally, const struct outcome *outcome) {
    const json_t *kept = json_object_get(outcome->more, KEPT_OBJECTS);
    const int bucket = find_bucket(tally, outcome->size);
    if (outcome->status != OUTCOME_DONE)
        return;
    if (bucket >= 0)
        tally->buckets[bucket].samples++;
    if (!kept)
        return;
    tally->has_objects = true;
    tally->objects.kept += json_integer_value(kept);
    tally->objects.clipped += json_integer_value(json_object_get(outcome->more, CLIPPED_OBJECTS));
    tally->objects.dropped += json_integer_value(json_object_get(outcome->more, DROPPED_OBJECTS));
    tally->backgrounds += json_is_true(json_object_get(outcome->more, BACKGROUND));
}

static struct path name_of_bucket(const struct bucket *bucket) {
    return path_of("%dx%d", bucket->size.width, bucket->size.height);
}

void sample_tally_summarise(const struct sample_tally *tally, struct text *notes) {
    const char *before = "; buckets: ";
    if (tally->has_objects)
        text_add(notes,
                 "; %" PRId64 " annotations kept, %" PRId64 " of them clipped, and %" PRId64 " dropped",
                 tally->objects.kept, tally->objects.clipped, tally->objects.dropped);
    if (tally->backgrounds)
        text_add(notes, "; %" PRId64 " with no label file, taken as background", tally->backgrounds);
    for (const struct bucket *bucket = tally->buckets; bucket < tally->buckets + tally->bucket_count;
         bucket++) {
        if (bucket->samples) {
            text_add(notes, "%s%" PRId64 " in %s", before, bucket->samples, name_of_bucket(bucket).text);
            before = ", ";
        }
    }
}

void sample_tally_put_totals(const struct sample_tally *tally, json_t **totals) {
    if (tally->has_objects) {
        json_put(totals, KEPT_OBJECTS, json_integer(tally->objects.kept));
        json_put(totals, CLIPPED_OBJECTS, json_integer(tally->objects.clipped));
        json_put(totals, DROPPED_OBJECTS, json_integer(tally->objects.dropped));
        json_put(totals, "backgrounds", json_integer(tally->backgrounds));
    }
    if (!tally->bucket_count)
        return;
    json_t *buckets = json_object();
    for (const struct bucket *bucket = tally->buckets; bucket < tally->buckets + tally->bucket_count;
         bucket++)
        json_put(&buckets, name_of_bucket(bucket).text, json_integer(bucket->samples));
    json_put(totals, "buckets", buckets);
}

void sample_tally_put_bucket(const struct sample_tally *tally, const struct outcome *outcome, json_t **line) {
    const int bucket = outcome->status == OUTCOME_DONE ? find_bucket(tally, outcome->size) : -1;
    if (bucket < 0)
        return;
    json_put(line, "bucket", json_string(name_of_bucket(&tally->buckets[bucket]).text));
    json_put(line, "bucket_count", json_integer(tally->buckets[bucket].samples));
}
