/* draw_dataset SEED FOLDER IMAGE: fills a new folder with a random tree of files, tars and records, and
 * prints what each file, member and field is:
 *
 *   image PLACE   something that samepix converts, or must name as skipped
 *   unread PLACE  something that it must name as skipped
 *   other PLACE   something that it must carry along or count
 *
 * A place is the file, with ": MEMBER" or ": RECORD: FIELD" after it. */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "dataset/common/file_reading.h"
#include "dataset/common/partial_file.h"
#include "dataset/containers/tar.h"
#include "dataset/containers/tf_example.h"
#include "dataset/containers/tfrecord.h"

struct thing {
    const char *ending, *kind, *content; /* no content is the image */
};

static const struct thing items[] = {
    {".jpg", "image"},
    {".JPG", "image"},
    {".1.jpg", "image"},
    {".mask.jpeg", "image"},
    {"", "image"},
    {".dat", "image"},
    {".txt", "other", "a caption"},
    {".JSON", "other", "{}"},
    {".cls", "other", "7"},
    {".log", "other", "notes"},
    {".exr", "unread", "v/1\1, and so on"},
    {".blob", "unread", "v/1\1, and so on"},
    {"-table.parquet", "unread", "PAR1"},
    {"-inner.7z", "unread", "7z\274\257\047\034"},
};

static samepix_error error;
static struct buffer image;
static uint64_t state;

static void require(bool done) {
    if (!done) {
        fprintf(stderr, "draw_dataset: %s\n", error.message);
        exit(1);
    }
}

static size_t below(size_t limit) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

static struct bytes content_of(const struct thing *item) {
    return item->content ? bytes_of_text(item->content) : bytes_of_buffer(&image);
}

/* Draws a name that `taken` lacks, in any letter case. Few stems make for many that share one. */
static const struct thing *draw_name(struct buffer *taken, struct path *name) {
    static const char *const stems[] = {"a", "b", "c", "d/a", "d/e f", "v1.0/a", ".hidden"};
    for (;;) {
        const struct thing *item = &items[below(COUNT_OF(items))];
        *name = path_of("%s%s", stems[below(COUNT_OF(stems))], item->ending);
        const struct path line = path_of("\n%s\n", name->text);
        if (!taken->size || !strcasestr((const char *)taken->data, line.text)) {
            require(buffer_printf(taken, &error, "%s", line.text));
            return item;
        }
    }
}

static void save(const char *path, struct buffer *file, bool is_compressed) {
    require(replace_file(path, bytes_of_buffer(file), &error));
    if (is_compressed) {
        gzFile packed = gzopen(path, "wb");
        require(packed && gzwrite(packed, file->data, (unsigned)file->size) && !gzclose(packed));
    }
    buffer_free(file);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

static void draw_tar(const char *path) {
    struct {
        struct path name;
        const struct thing *item;
    } members[12];
    struct buffer taken = {0}, file = {0};
    const size_t count = 1 + below(COUNT_OF(members));
    for (size_t index = 0; index < count; index++)
        members[index].item = draw_name(&taken, &members[index].name);
    if (below(3))
        qsort(members, count, sizeof *members, compare_names);
    for (size_t index = 0; index < count; index++) {
        require(tar_append(&file, members[index].name.text, content_of(members[index].item), &error));
        printf("%s %s: %s\n", members[index].item->kind, path, members[index].name.text);
    }
    require(buffer_append(&file, (const uint8_t[TAR_END_BYTES]){0}, TAR_END_BYTES, &error));
    save(path, &file, below(2));
    buffer_free(&taken);
}

static void draw_records(const char *path) {
    static const struct thing features[] = {{"image", "image"},
                                            {"image/mask", "image"},
                                            {"thumbnail", "unread", "v/1\1, and so on"},
                                            {"caption", "other", "a caption"},
                                            {"image/filename", "other", "a.jpg"}};
    struct buffer file = {0};
    for (size_t record = 0, records = 1 + below(3); record < records; record++) {
        struct field fields[COUNT_OF(features)];
        size_t count = 0;
        for (const struct thing *item = features; item < features + COUNT_OF(features); item++) {
            if (item > features && below(2))
                continue;
            fields[count++] =
                (struct field){bytes_of_text(item->ending), FIELD_BYTES, content_of(item), true};
            printf("%s %s: %zu: %s\n", item->kind, path, record, item->ending);
        }
        const size_t start = file.size;
        require(tfrecord_begin(&file, &error) && example_append(&file, fields, count, &error) &&
                tfrecord_end(&file, start, &error));
    }
    save(path, &file, below(2));
}

int main(int argc, char **argv) {
    require(argc == 4 && read_whole_file(argv[3], &image, &error));
    state = strtoull(argv[1], NULL, 10);
    struct buffer taken = {0};
    for (size_t count = below(10); count--;) {
        struct path name;
        const struct thing *item = draw_name(&taken, &name);
        const struct path path = path_of("%s/files/%s", argv[2], name.text);
        require(replace_file(path.text, content_of(item), &error));
        printf("%s %s\n", item->kind, path.text);
    }
    for (size_t count = 1 + below(3); count--;)
        draw_tar(path_of("%s/shard-%zu%s", argv[2], count, below(2) ? ".tar" : "").text);
    for (size_t count = 1 + below(2); count--;)
        draw_records(path_of("%s/records-%zu%s", argv[2], count, below(2) ? ".tfrecord" : "").text);
    buffer_free(&taken);
    buffer_free(&image);
    return 0;
}
