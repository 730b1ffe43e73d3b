#include "dataset/containers/container.h"

#include <errno.h>

#include "base/io/path.h"
#include "dataset/containers/archive.h"

#define CONTAINER_OF_ROW(id, row, name) &(row),
static const struct container *const containers[] = {EACH_CONTAINER(CONTAINER_OF_ROW, NO_SYNONYM) NULL};

const struct container *container_of_id(int id) {
    return id > BELOW_CONTAINERS ? containers[id - BELOW_CONTAINERS - 1] : NULL;
}

static const struct container *container_of_compressed_extension(const char *path) {
    const struct container *const *row = containers;
    while (*row && !has_extension_among(path, (*row)->compressed_extensions))
        row++;
    return *row;
}

static const struct container *container_of_extension(const char *path) {
    static const struct name names[] = {NAMES_OF(EACH_CONTAINER){NULL, 0}};
    const char *extension = extension_of(path);
    int id;
    return *extension && name_find(names, extension + 1, &id) ? container_of_id(id)
                                                              : container_of_compressed_extension(path);
}

bool names_compressed(const char *path) {
    return compression_of_path(path) || container_of_compressed_extension(path);
}

const struct container *container_of_path(const char *path) {
    if (!compression_of_path(path))
        return container_of_extension(path);
    const struct container *inner =
        container_of_extension(path_of("%.*s", (int)(extension_of(path) - path), path).text);
    return inner && inner->may_be_compressed ? inner : NULL;
}

const struct container *container_of_content(struct bytes start) {
    const struct container *const *row = containers;
    while (*row && !(*row)->probe(start))
        row++;
    return *row;
}

bool is_fault_of_system(const samepix_error *error) {
    return error->status == SAMEPIX_NO_MEMORY || error->status == SAMEPIX_IO_ERROR;
}

static void read_start(struct stream *stream, struct buffer *start, int *fault) {
    samepix_error error;
    if (!stream_read(stream, 0, PROBE_BYTES, start, &error) && is_fault_of_system(&error))
        *fault = error.status == SAMEPIX_NO_MEMORY ? ENOMEM : EIO;
}

const struct container *container_of_stream(struct stream *stream, struct buffer *start, int *fault) {
    start->size = 0;
    read_start(stream, start, fault);
    const struct container *container = container_of_content(bytes_of_buffer(start));
    if (container || !(stream->compression = compression_of_content(bytes_of_buffer(start))))
        return container;
    const size_t stored = start->size;
    read_start(stream, start, fault);
    container = container_of_content((struct bytes){start->data + stored, start->size - stored});
    start->size = stored;
    return container && container->may_be_compressed ? container : NULL;
}

/* A compressed file's checksum comes at its end. */
static bool check_rest(const struct container *container, struct stream *stream, struct contents *contents,
                       samepix_error *error) {
    int64_t end = INT64_MAX;
    if (container->pieces)
        return true;
    if (!stream_reach(stream, &end, error))
        return false;
    if (!stream->damage)
        return true;
    const bool spoils_all = stream->is_corrupt && !container->verifies_samples;
    if (spoils_all)
        contents->entries.size = 0;
    return fail(error, SAMEPIX_BAD_INPUT, "%s%s", stream->damage,
                spoils_all ? "; any of its members may be wrong, so none is used" : "");
}

bool container_list(const struct container *container, struct stream *stream,
                    const struct shard_options *options, struct contents *contents, samepix_error *error) {
    bool is_sound = container_is_folder(container, options)
                        ? container->list_files(stream, options, contents, error)
                        : container->list_samples(stream, options, contents, error);
    if (is_sound || !is_fault_of_system(error))
        is_sound &= check_rest(container, stream, contents, error);
    if (!is_sound && (is_fault_of_system(error) || error->status == SAMEPIX_BAD_REQUEST ||
                      !contents_add_damage(contents, error)))
        return false;
    return !(container_is_folder(container, options) || contents_is_folder(contents)) ||
           archive_open_nested(stream, options, contents, error);
}

bool container_load(const struct container *container, struct stream *stream, const struct contents *contents,
                    const struct entry *entry, struct buffer *output, samepix_error *error) {
    if (entry->size > MAX_SAMPLE_BYTES)
        return fail(error, SAMEPIX_TOO_LARGE, "the sample is larger than the limit of %d MiB",
                    MAX_SAMPLE_BYTES >> 20);
    return container && container->load
               ? container->load(stream, contents, entry, output, error)
               : stream_read(stream, entry->offset, (size_t)entry->size, output, error);
}
