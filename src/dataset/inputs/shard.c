#include "dataset/inputs/shard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "dataset/common/hash_map.h"

enum { SPOOL_BYTES = 1 << 20 };

static struct shard *add_shard(struct shelf *shelf, const char *path, samepix_error *error) {
    struct shard *shard = malloc(sizeof *shard + strlen(path) + 1);
    if (!shard) {
        (void)fail_memory(error);
        return NULL;
    }
    *shard = (struct shard){.spooled.descriptor = -1, .next = shelf->first};
    memcpy(shard->path, path, strlen(path) + 1);
    return shelf->first = shard;
}

struct shard *shelf_add_file(struct shelf *shelf, const char *path, struct file_kind kind,
                             samepix_error *error) {
    struct shard *shard = add_shard(shelf, path, error);
    if (shard) {
        shard->kind = kind;
        shard->state = file_state_of(path);
    }
    return shard;
}

/* A pipe can be read only once and in order, and a job must know its samples before it writes any. */
static bool spool(struct shelf *shelf, struct shard *shard, struct source *source, samepix_error *error) {
    if (!shelf->has_spool && (shelf->spool = create_scratch_file(error)) < 0)
        return false;
    shelf->has_spool = true;
    struct stream *copy = &shard->spooled;
    *copy = (struct stream){.descriptor = shelf->spool, .start = lseek(shelf->spool, 0, SEEK_END)};
    for (size_t count = 1; count; copy->size += (int64_t)count) {
        if (!source_fill(source, SPOOL_BYTES, error))
            return fail_in(error, shard->path);
        count = MIN(source->available, SPOOL_BYTES);
        if (!write_all(shelf->spool, source->next, count, error))
            return fail_in(error, "the copy of a pipe in $TMPDIR");
        shard->state.size = (int64_t)hash_bytes(source->next, count, (uint64_t)shard->state.size);
        source_skip(source, count);
    }
    shard->kind = kind_of_stream(shard->path, copy);
    errno = shard->kind.fault;
    return !errno || fail_file(error, shard->path, "cannot read its copy");
}

struct shard *shelf_add_pipe(struct shelf *shelf, const char *path, struct source *opened,
                             samepix_error *error) {
    struct source source = {0};
    struct shard *shard = add_shard(shelf, path, error);
    const bool done = shard && (opened || source_open(&source, path, error) || fail_in(error, path)) &&
                      spool(shelf, shard, opened ? opened : &source, error);
    source_free(&source);
    return done ? shard : NULL;
}

void shelf_free(struct shelf *shelf) {
    for (struct shard *shard; (shard = shelf->first); free(shard)) {
        shelf->first = shard->next;
        contents_free(&shard->contents);
    }
    if (shelf->has_spool)
        close(shelf->spool);
    *shelf = (struct shelf){0};
}

bool shard_open(const struct shard *shard, struct stream *stream, samepix_error *error) {
    *stream = shard_is_spooled(shard)
                  ? shard->spooled
                  : (struct stream){NULL, open(shard->path, O_RDONLY | O_CLOEXEC), 0, shard->state.size};
    stream->compression = shard->kind.compression;
    return stream->descriptor >= 0 || fail_errno(error, "cannot open");
}

void shard_close(const struct shard *shard, struct stream *stream) {
    stream_free(stream);
    if (!shard_is_spooled(shard) && stream->descriptor >= 0)
        close(stream->descriptor);
}

bool shard_list(struct shard *shard, const struct shard_options *options, samepix_error *error) {
    struct stream stream;
    if (shard_open(shard, &stream, error))
        shard->is_listed = container_list(shard->kind.container, &stream, options, &shard->contents, error);
    else
        shard->is_listed = is_lasting_fault(errno) && contents_add_damage(&shard->contents, error);
    shard_close(shard, &stream);
    return shard->is_listed || fail_in(error, input_name(shard->path));
}

bool shard_load(const struct shard *shard, struct stream *stream, const struct entry *entry,
                struct buffer *output, samepix_error *error) {
    const bool done = container_load(shard->kind.container, stream, &shard->contents, entry, output, error);
    return shard_is_spooled(shard) || file_is_unchanged(stream->descriptor, &shard->state)
               ? done
               : fail(error, SAMEPIX_IO_ERROR, "the file has changed since the run began");
}
