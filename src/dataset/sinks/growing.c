#include "dataset/sinks/growing.h"

#include <fcntl.h>
#include <unistd.h>

static bool fail_writing(const struct growing *file, samepix_error *error) {
    return fail_file(error, output_name(file->path.text), "cannot write");
}

static bool open_stream(struct growing *file, samepix_error *error) {
    struct output_file stream;
    file->is_open =
        output_file_open(&stream, file->path.text, error) || fail_in(error, output_name(file->path.text));
    file->descriptor = stream.descriptor;
    return file->is_open;
}

bool growing_open(struct growing *file, const char *path, int64_t kept, samepix_error *error) {
    *file = (struct growing){path_of("%s", path), .is_stream = is_stream(path), .size = kept};
    if (file->is_stream)
        return open_stream(file, error);
    file->partial = hidden_beside(path, "partial");
    /* ext4 flushes a file at its closing if it was ever cut to nothing, so it is made anew. */
    if (!kept)
        unlink(file->partial.text);
    if (kept && file_size(file->partial.text) < kept)
        return fail(error, SAMEPIX_IO_ERROR,
                    "%.300s: the rows of an earlier run are gone; start again with --overwrite", path);
    file->is_open = (file->descriptor = create_file(file->partial.text, O_WRONLY, error)) >= 0;
    return file->is_open &&
           (!kept || (!ftruncate(file->descriptor, kept) && lseek(file->descriptor, kept, SEEK_SET) >= 0) ||
            fail_writing(file, error));
}

bool growing_open_scratch(struct growing *file, const char *path, samepix_error *error) {
    *file =
        (struct growing){path_of("%s", path), .descriptor = create_scratch_file(error), .is_stream = true};
    return file->is_open = file->descriptor >= 0;
}

bool growing_write(struct growing *file, struct bytes bytes, samepix_error *error) {
    file->size += (int64_t)bytes.size;
    return write_all(file->descriptor, bytes.data, bytes.size, error) ||
           fail_in(error, output_name(file->path.text));
}

bool growing_rewrite_start(struct growing *file, struct bytes bytes, samepix_error *error) {
    file->size = MAX(file->size, (int64_t)bytes.size);
    return !bytes.size ||
           (!lseek(file->descriptor, 0, SEEK_SET) &&
            write_all(file->descriptor, bytes.data, bytes.size, error)) ||
           fail_writing(file, error);
}

bool growing_end(struct growing *file, samepix_error *error) {
    const bool is_synced = file->is_stream || file_sync(file->descriptor) || fail_writing(file, error);
    file->is_open = false;
    return (!close(file->descriptor) || fail_writing(file, error)) && is_synced;
}

bool growing_publish(struct growing *file, samepix_error *error) {
    if (!file->is_stream && !file_publish(file->partial.text, file->path.text))
        return fail_writing(file, error);
    *file->partial.text = '\0';
    return true;
}

int growing_reopen(const struct growing *file, samepix_error *error) {
    const int descriptor =
        file->is_stream ? dup(file->descriptor) : open(file->partial.text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail_file(error, output_name(file->path.text), "cannot read its unfinished file");
    return descriptor;
}

/* The joined file grows under another hidden name than the spool. */
bool growing_join(struct growing *spool, struct growing *joined,
                  bool (*join)(const void *context, int spool, int64_t size, int output,
                               samepix_error *error),
                  const void *context, samepix_error *error) {
    const char *path = spool->path.text;
    if (!spool->is_stream && !growing_end(spool, error))
        return false;
    const int reader = growing_reopen(spool, error);
    const bool done =
        reader >= 0 &&
        growing_open(joined, spool->is_stream ? path : hidden_beside(path, "joined").text, 0, error) &&
        (join(context, reader, spool->size, joined->descriptor, error) ||
         fail_in(error, output_name(path))) &&
        growing_end(joined, error);
    if (reader >= 0)
        close(reader);
    joined->path = spool->path;
    joined->size = file_size(joined->partial.text);
    return done;
}

void growing_abandon(struct growing *file, bool keeps_partial) {
    if (file->is_open)
        close(file->descriptor);
    if (*file->partial.text && !keeps_partial)
        unlink(file->partial.text);
    file->is_open = false;
    *file->partial.text = '\0';
}
