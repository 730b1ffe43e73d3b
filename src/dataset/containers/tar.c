#include "dataset/containers/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>

enum { MAGIC_OFFSET = 257, READ_BYTES = 4096 };

bool tar_probe(struct bytes start) {
    return start.size >= TAR_BLOCK_BYTES && !memcmp(start.data + MAGIC_OFFSET, "ustar", 5);
}

static la_ssize_t read_block(struct archive *archive, void *context, const void **block) {
    return block_reader_next(context, block);
}

static la_int64_t skip_bytes(struct archive *archive, void *context, la_int64_t count) {
    struct block_reader *reader = context;
    const int64_t before = reader->position;
    reader->position += MIN(count, INT64_MAX / 2 - before);
    reader->has_failed |= !stream_reach(reader->stream, &reader->position, reader->error);
    return reader->has_failed ? 0 : reader->position - before;
}

/* `end` is that of the last member. */
static bool explain_failure(struct archive *archive, const struct block_reader *reader, int64_t end) {
    /* While it looks for the format, libarchive forgets the cause. */
    if (archive_errno(archive) == ENOMEM || (!end && errno == ENOMEM))
        return fail_memory(reader->error);
    if (!end)
        return fail(reader->error, SAMEPIX_BAD_INPUT, "not a tar file");
    return reader->position - end < TAR_BLOCK_BYTES
               ? fail(reader->error, SAMEPIX_BAD_INPUT, "the tar file is truncated")
               : fail(reader->error, SAMEPIX_BAD_INPUT, "the tar header at byte %" PRId64 " is damaged", end);
}

static bool visit_members(struct archive *archive, struct archive_entry *entry,
                          const struct block_reader *reader, struct tar_visitor *visitor) {
    uint8_t start[TAR_BLOCK_BYTES];
    int64_t end = 0;
    errno = 0;
    int status = archive_read_open1(archive);
    /* A name outside the C locale draws a warning, and keeps its bytes. */
    while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) &&
           ((status = archive_read_next_header2(archive, entry)) == ARCHIVE_OK || status == ARCHIVE_WARN)) {
        const char *name = archive_entry_pathname(entry);
        const bool is_plain = !archive_entry_hardlink(entry) && !archive_entry_sparse_count(entry);
        struct tar_member member = {
            .name = name ? name : "",
            .hard_link = archive_entry_hardlink(entry),
            .is_folder = archive_entry_filetype(entry) == AE_IFDIR,
            .is_file = archive_entry_filetype(entry) == AE_IFREG && is_plain,
            .start = archive_read_header_position(archive),
            .data_start = archive_filter_bytes(archive, 0),
            .size = CLAMP(archive_entry_size(entry), 0, INT64_MAX / 4),
        };
        if (member.is_file && visitor->wants_start && visitor->wants_start(member.name)) {
            const la_ssize_t count = archive_read_data(archive, start, sizeof start);
            member.first_bytes = (struct bytes){start, (size_t)MAX(count, 0)};
        }
        status = archive_read_data_skip(archive);
        end = status == ARCHIVE_OK ? archive_filter_bytes(archive, 0) : reader->position;
        member.end = member.is_file ? MAX(end, member.data_start + member.size) : end;
        if (reader->has_failed || !visitor->visit(visitor->context, &member, reader->error))
            return false;
    }
    visitor->lacks_end = end && reader->position - end < TAR_BLOCK_BYTES;
    return !reader->has_failed && (status == ARCHIVE_EOF || explain_failure(archive, reader, end));
}

bool tar_list(struct stream *stream, struct tar_visitor *visitor, samepix_error *error) {
    struct block_reader reader = {stream, READ_BYTES, error};
    struct archive *archive = archive_read_new();
    /* libarchive does not check that it got its own. */
    struct archive_entry *entry = archive ? archive_entry_new2(archive) : NULL;
    bool done = entry && !archive_read_support_format_tar(archive) &&
                !archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1") &&
                !archive_read_set_read_callback(archive, read_block) &&
                !archive_read_set_skip_callback(archive, skip_bytes) &&
                !archive_read_set_callback_data(archive, &reader);
    done = done ? visit_members(archive, entry, &reader, visitor) : fail_memory(error);
    archive_entry_free(entry);
    archive_read_free(archive);
    buffer_free(&reader.block);
    return done;
}

static la_ssize_t append_block(struct archive *archive, void *output, const void *bytes, size_t size) {
    samepix_error unread;
    return buffer_append(output, bytes, size, &unread) ? (la_ssize_t)size : -1;
}

/* The GNU form takes names of any length and any bytes, with no conversion. */
bool tar_append(struct buffer *output, const char *name, struct bytes data, samepix_error *error) {
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    if (entry) {
        archive_entry_copy_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)data.size);
    }
    const bool done =
        archive && entry && !archive_write_set_format_gnutar(archive) &&
        !archive_write_set_bytes_per_block(archive, 0) &&
        !archive_write_open(archive, output, NULL, append_block, NULL) &&
        !archive_write_header(archive, entry) &&
        (!data.size || archive_write_data(archive, data.data, data.size) == (la_ssize_t)data.size) &&
        !archive_write_finish_entry(archive);
    /* Closing adds the end of an archive, and more members are to come. */
    const size_t end = output->size;
    /* After a fatal error, freeing alone would leak. */
    if (archive)
        archive_write_close(archive);
    archive_write_free(archive);
    archive_entry_free(entry);
    output->size = end;
    return done || fail_memory(error);
}
