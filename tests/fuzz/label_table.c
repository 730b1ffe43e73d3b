/* A table of names and classes. */
#include "dataset/samples/label_table.h"
#include "target.h"

static const char *const paths[] = {"in/a.jpg", "in/b c.png", "in/x/a.jpg", "in/y/1.jpg", "in/z/1.jpg"};

static size_t get_path(const void *context, size_t sample, struct path *path) {
    *path = path_of("%s", paths[sample]);
    return strlen("in/");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct sample_names samples = {COUNT_OF(paths), NULL, get_path};
    struct label_table labels = {0};
    samepix_error error;
    int64_t label;
    if (label_table_parse((struct bytes){data, size}, &samples, size % 4 ? NULL : "breed", &labels, &error))
        for (size_t sample = 0; sample < samples.count; sample++)
            if (label_table_get(&labels, sample, &label, &error))
                require(!labels.classes.size || label_table_class(&labels, label));
    label_table_free(&labels);
    return 0;
}
