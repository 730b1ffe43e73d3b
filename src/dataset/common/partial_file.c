#include "dataset/common/partial_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io/source.h"

struct path partial_path(const char *path) {
    return hidden_beside(path, "partial");
}

static void name_file(struct output_file *file, const char *path) {
    *file = (struct output_file){.path = path_of("%s", path), .temporary = partial_path(path)};
}

/* A file that could not be opened may be another run's. */
static bool take_descriptor(struct output_file *file, int descriptor) {
    if (descriptor < 0)
        *file->temporary.text = '\0';
    return file->is_open = (file->descriptor = descriptor) >= 0;
}

bool partial_open_locked(struct output_file *file, const char *path, samepix_error *error) {
    if (is_stream(path))
        return output_file_open(file, path, error);
    name_file(file, path);
    return take_descriptor(file, create_locked_empty_file(file->temporary.text, O_WRONLY, error));
}

bool partial_open(struct output_file *file, const char *path, int64_t kept, samepix_error *error) {
    if (is_stream(path))
        return output_file_open(file, path, error);
    name_file(file, path);
    file->size = kept;
    /* ext4 flushes a file at its closing if it was ever cut to nothing, so it is made anew. */
    if (!kept)
        unlink(file->temporary.text);
    if (kept && file_size(file->temporary.text) < kept)
        return fail(error, SAMEPIX_IO_ERROR,
                    "%.300s: the rows of an earlier run are gone; start again with --overwrite", path);
    return take_descriptor(file, create_file(file->temporary.text, O_WRONLY, error)) &&
           (!kept || (!ftruncate(file->descriptor, kept) && lseek(file->descriptor, kept, SEEK_SET) >= 0) ||
            output_file_fail(file, "cannot write", error));
}

bool partial_open_scratch(struct output_file *file, const char *path, samepix_error *error) {
    *file = (struct output_file){.path = path_of("%s", path)};
    return take_descriptor(file, create_scratch_file(error));
}

bool partial_rewrite_start(struct output_file *file, struct bytes bytes, samepix_error *error) {
    const int64_t size = MAX(file->size, (int64_t)bytes.size);
    const bool done =
        !bytes.size || (lseek(file->descriptor, 0, SEEK_SET) ? output_file_fail(file, "cannot write", error)
                                                             : output_file_write(file, bytes, error));
    file->size = size;
    return done;
}

int partial_reopen(const struct output_file *file, samepix_error *error) {
    const int descriptor =
        *file->temporary.text ? open(file->temporary.text, O_RDONLY | O_CLOEXEC) : dup(file->descriptor);
    if (descriptor < 0)
        output_file_fail(file, "cannot read its unfinished file", error);
    return descriptor;
}

/* The joined file grows under another hidden name than the spool. */
bool partial_join(struct output_file *spool, struct output_file *joined,
                  bool (*join)(const void *context, int spool, int64_t size, int output,
                               samepix_error *error),
                  const void *context, samepix_error *error) {
    const char *path = spool->path.text;
    const bool is_stream = !*spool->temporary.text;
    if (!is_stream && !output_file_end(spool, error))
        return false;
    const int reader = partial_reopen(spool, error);
    bool done =
        reader >= 0 && partial_open(joined, is_stream ? path : hidden_beside(path, "joined").text, 0, error);
    joined->path = spool->path;
    done = done &&
           (join(context, reader, spool->size, joined->descriptor, error) ||
            fail_in(error, output_name(path))) &&
           output_file_end(joined, error);
    if (reader >= 0)
        close(reader);
    joined->size = file_size(joined->temporary.text);
    return done;
}

static bool fill(const char *path, struct source *source, const char *from, samepix_error *error) {
    struct output_file file;
    name_file(&file, path);
    file.skips_sync = true;
    bool done = take_descriptor(&file, create_file(file.temporary.text, O_WRONLY | O_TRUNC, error));
    for (size_t count = 1; done && count; source_skip(source, count)) {
        done = source_fill(source, 1, error) || fail_in(error, from);
        count = done ? source->available : 0;
        done = done && output_file_write(&file, (struct bytes){source->next, count}, error);
    }
    done = done && output_file_end(&file, error);
    output_file_abandon(&file, done);
    return done;
}

bool partial_write(const char *path, struct bytes content, samepix_error *error) {
    struct source source = {0};
    source_open_memory(&source, content.size ? content.data : (const void *)"", content.size);
    return fill(path, &source, path, error);
}

bool partial_copy(const char *path, const char *from, samepix_error *error) {
    struct source source = {0};
    const bool done =
        (source_open(&source, from, error) || fail_in(error, from)) && fill(path, &source, from, error);
    source_free(&source);
    return done;
}

bool partial_publish(const char *path, samepix_error *error) {
    struct output_file file;
    name_file(&file, path);
    const bool done = output_file_publish(&file, error);
    const int cause = errno;
    output_file_abandon(&file, false);
    errno = cause;
    return done;
}

bool replace_file(const char *path, struct bytes content, samepix_error *error) {
    return partial_write(path, content, error) && partial_publish(path, error);
}

void partial_reclaim(const char *path) {
    samepix_error unread;
    output_file_publish(&(struct output_file){.path = partial_path(path), .temporary = path_of("%s", path)},
                        &unread);
}
