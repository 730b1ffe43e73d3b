/* A zip file as a folder, through libarchive. Its directory is read once; each member is then inflated from
 * its own header, so that any thread can read any member. */
#include "dataset/containers/kinds.h"
#include "dataset/containers/optional.h"

static bool probe(struct bytes start) {
    return has_magic(start.data, start.size, 0, "PK\3\4") || has_magic(start.data, start.size, 0, "PK\5\6");
}

#ifdef HAVE_ZIP
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>

#include "base/sample.h"

enum { READ_BYTES = 1 << 16, HEADER_READ_BYTES = 4096, HEADER_BYTES = 30, LONGEST_HEADER_BYTES = 1 << 18 };

struct reader {
    struct block_reader blocks;
    struct archive *archive;
    locale_t locale_before;
};

static la_ssize_t read_block(struct archive *archive, void *context, const void **block) {
    return block_reader_next(&((struct reader *)context)->blocks, block);
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence) {
    struct reader *reader = context;
    const int64_t size = reader->blocks.stream->size;
    const int64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? reader->blocks.position : size;
    return reader->blocks.position = CLAMP(from + CLAMP(offset, -size, size), 0, size);
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t count) {
    const int64_t before = ((struct reader *)context)->blocks.position;
    return seek(archive, context, count, SEEK_CUR) - before;
}

static bool fail_reading(const struct reader *reader) {
    if (reader->blocks.has_failed)
        return false;
    if (!reader->archive || libarchive.archive_errno(reader->archive) == ENOMEM)
        return fail_memory(reader->blocks.error);
    const char *cause = libarchive.archive_error_string(reader->archive);
    return fail(reader->blocks.error, SAMEPIX_BAD_INPUT, "the zip file is damaged or cut short: %.*s",
                cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

static locale_t utf8;

static void make_locale(void) {
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* libarchive gives names in the thread's encoding, and none at all where that cannot hold them. */
static bool open_reader(struct reader *reader, bool has_directory) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!libarchive_load(reader->blocks.error))
        return false;
    pthread_once(&once, make_locale);
    reader->locale_before = uselocale(utf8);
    struct archive *archive = reader->archive = libarchive.archive_read_new();
    return (archive &&
            !(has_directory ? libarchive.archive_read_support_format_zip_seekable
                            : libarchive.archive_read_support_format_zip_streamable)(archive) &&
            !libarchive.archive_read_set_format_option(archive, "zip", "mac-ext", NULL) &&
            (!has_directory || !libarchive.archive_read_set_seek_callback(archive, seek)) &&
            !libarchive.archive_read_open2(archive, reader, NULL, read_block, skip, NULL)) ||
           fail_reading(reader);
}

static void close_reader(struct reader *reader) {
    if (reader->locale_before) {
        libarchive.archive_read_free(reader->archive);
        uselocale(reader->locale_before);
    }
    buffer_free(&reader->blocks.block);
}

/* libarchive tells where a member's data start. Its header is the one whose lengths lead there. */
static bool find_header(struct reader *reader, int64_t data_start, struct buffer *before, int64_t *offset) {
    for (int64_t reach = HEADER_READ_BYTES / 8; reach <= LONGEST_HEADER_BYTES; reach *= 8) {
        before->size = 0;
        if (!stream_read(reader->blocks.stream, MAX(data_start - reach, 0), (size_t)MIN(reach, data_start),
                         before, reader->blocks.error))
            return false;
        for (size_t length = HEADER_BYTES; length <= before->size; length++) {
            const uint8_t *header = before->data + before->size - length;
            *offset = data_start - (int64_t)length;
            if (!memcmp(header, "PK\3\4", 4) &&
                (size_t)HEADER_BYTES + READ_AS(uint16_t, header + 26) + READ_AS(uint16_t, header + 28) ==
                    length)
                return true;
        }
    }
    return fail(reader->blocks.error, SAMEPIX_BAD_INPUT, "the zip file is damaged: a member has no header");
}

static bool add_member(struct reader *reader, struct archive_entry *member, struct buffer *scratch,
                       struct contents *contents) {
    const char *name = libarchive.archive_entry_pathname(member);
    const unsigned type = libarchive.archive_entry_filetype(member);
    if (!name)
        return contents_add(contents, (struct entry){ENTRY_LEFTOVER}, "?",
                            "a member whose name is not valid UTF-8", reader->blocks.error);
    if (type == AE_IFDIR)
        return contents_add(contents, (struct entry){ENTRY_FOLDER}, name, NULL, reader->blocks.error);
    const char *obstacle = type != AE_IFREG                                ? "it is a link or no plain file"
                           : libarchive.archive_entry_is_encrypted(member) ? "it is encrypted"
                                                                           : NULL;
    struct entry entry = {.size = CLAMP(libarchive.archive_entry_size(member), 0, INT64_MAX / 4)};
    if (!obstacle &&
        !find_header(reader, libarchive.archive_filter_bytes(reader->archive, 0), scratch, &entry.offset))
        return false;
    uint8_t start[PROBE_BYTES];
    const la_ssize_t count = !obstacle && needs_sniffing(name)
                                 ? libarchive.archive_read_data(reader->archive, start, sizeof start)
                                 : 0;
    return contents_add_file(contents, entry, name, (struct bytes){start, (size_t)MAX(count, 0)}, obstacle,
                             reader->blocks.error);
}

static bool list(struct stream *stream, struct contents *contents, samepix_error *error) {
    struct reader reader = {{stream, HEADER_READ_BYTES, error}};
    struct buffer scratch = {0};
    struct archive_entry *member;
    bool done = open_reader(&reader, true);
    for (int status;
         done && (status = libarchive.archive_read_next_header(reader.archive, &member)) != ARCHIVE_EOF;)
        done =
            status >= ARCHIVE_WARN ? add_member(&reader, member, &scratch, contents) : fail_reading(&reader);
    buffer_free(&scratch);
    close_reader(&reader);
    return done;
}

/* The last read finds the end, and verifies the checksum. */
static bool inflate_member(struct reader *reader, size_t size, struct buffer *output) {
    const size_t end = output->size + size;
    for (la_ssize_t count = 1; count; output->size += (size_t)count) {
        if (output->size > end)
            return fail(reader->blocks.error, SAMEPIX_BAD_INPUT,
                        "it inflates past the size that the zip file gives it");
        const size_t room = MIN(end + 1 - output->size, MAX(output->size, (size_t)1 << 20));
        if (!buffer_reserve(output, output->size + room, reader->blocks.error))
            return false;
        if ((count = libarchive.archive_read_data(reader->archive, output->data + output->size, room)) < 0)
            return fail_reading(reader);
    }
    return output->size == end ||
           fail(reader->blocks.error, SAMEPIX_BAD_INPUT, "it is shorter than the zip file says");
}

static bool load(struct stream *stream, const struct contents *contents, const struct entry *entry,
                 struct buffer *output, samepix_error *error) {
    struct reader reader = {
        {stream, (size_t)MIN(entry->size + HEADER_READ_BYTES, READ_BYTES), error, entry->offset}};
    struct archive_entry *member;
    const bool done = open_reader(&reader, false) &&
                      (libarchive.archive_read_next_header(reader.archive, &member) >= ARCHIVE_WARN ||
                       fail_reading(&reader)) &&
                      inflate_member(&reader, (size_t)entry->size, output);
    close_reader(&reader);
    return done;
}

const struct container zip_container = {.name = "zip", .probe = probe, .list_files = list, .load = load};
#else
static bool list(struct stream *stream, struct contents *contents, samepix_error *error) {
    return fail_not_built(error, "a zip file", "the shared libarchive");
}

const struct container zip_container = {.name = "zip", .probe = probe, .list_files = list};
#endif
