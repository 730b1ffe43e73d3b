/* A table that names images, read as --labels reads it and as one that was recognised. */
#include "dataset/samples/tables/label_table.h"
#include "base/io/json_scan.h"
#include "dataset/samples/tables/meaning.h"
#include "target.h"

static const char *const paths[] = {"in/a.jpg", "in/b c.png", "in/x/a.jpg", "in/y/1.jpg", "in/z/1.jpg"};

static size_t get_path(const void *context, size_t sample, struct path *path) {
    *path = path_of("%s", paths[sample]);
    return strlen("in/");
}

static void read_rows(struct bytes file, const struct sample_names *samples) {
    struct name_index index = {.columns_tried = 0};
    struct rows rows = {0};
    struct meaning meaning;
    samepix_error error;
    if (name_index_fill(&index, samples, &error) && rows_read(&rows, file, &index, &error))
        require(meaning_find(&rows, "train.csv", NULL, &meaning, &error));
    for (size_t row = 0; row < rows_count(&rows); row++) {
        const struct bytes object = row_object(&rows, row_at(&rows, (int64_t)row));
        struct scanner scanner = scanner_of(object);
        require(scan_value(&scanner).size == object.size);
    }
    rows_free(&rows);
    hash_map_free(&index.samples);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct sample_names samples = {COUNT_OF(paths), NULL, get_path};
    struct label_table labels = {0};
    samepix_error error;
    int64_t label;
    if (label_table_parse((struct bytes){data, size}, &samples, size % 4 ? NULL : "breed", &labels, &error))
        for (size_t sample = 0; sample < samples.count; sample++)
            if (label_table_get(&labels, sample, &label, &error))
                require(!labels.classes.names.size || class_name(&labels.classes, (size_t)label));
    label_table_free(&labels);
    read_rows((struct bytes){data, size}, &samples);
    return 0;
}
