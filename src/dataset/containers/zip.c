/* A zip file as a folder. Its directory is read once; each member is then inflated from its own header, so
 * that any thread can read any member. libarchive cannot do that, and neither it nor libzip reads Deflate64.
 */
#include "dataset/containers/zip.h"

#include <errno.h>
#include <iconv.h>
#include <isa-l/crc.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/io/json.h"
#include "base/io/path.h"
#include "base/sample.h"
#include "dataset/containers/archive.h"
#include "dataset/containers/kinds.h"

enum { HEADER_BYTES = 30, RECORD_BYTES = 46, END_BYTES = 22, LOCATOR_BYTES = 20, WIDE_END_BYTES = 56 };
enum { IS_ENCRYPTED = 1, HAS_UTF8_NAME = 1 << 11, MADE_ON_UNIX = 3, METHOD_LZMA = 14 };
enum { ENCRYPTED = -1, NO_PLAIN_FILE = -2 }; /* in the place of a method */
enum { WIDE_SIZES = 1, UNICODE_NAME = 0x7075, BLOCK_BYTES = 1 << 20 };

static bool probe(struct bytes start) {
    return has_magic(start.data, start.size, 0, "PK\3\4") || has_magic(start.data, start.size, 0, "PK\5\6");
}

static bool fail_damaged(samepix_error *error, const char *cause) {
    return fail(error, SAMEPIX_BAD_INPUT, "the zip file is damaged or cut short: %s", cause);
}

static int64_t read_wide(const uint8_t *at) {
    return (int64_t)MIN(READ_AS(uint64_t, at), INT64_MAX / 16);
}

static const char *obstacle_of(int32_t method) {
    return method == NO_PLAIN_FILE ? "it is a link or no plain file"
           : method == ENCRYPTED   ? "it is encrypted"
           : method && !compression_of_zip_method(method)
               ? "it is packed by a method that samepix lacks; unpack it, or use Deflate"
               : NULL;
}

bool zip_open_member(struct stream *archive, int64_t offset, int64_t size, struct zip_packing packing,
                     struct zip_reader *reader, samepix_error *error) {
    struct buffer header = {0};
    *reader = (struct zip_reader){.packing = packing, .size = size};
    if (obstacle_of(packing.method))
        return fail(error, SAMEPIX_UNAVAILABLE, "%s", obstacle_of(packing.method));
    const bool done = stream_read(archive, offset, HEADER_BYTES, &header, error) &&
                      ((header.size == HEADER_BYTES && !memcmp(header.data, "PK\3\4", 4)) ||
                       fail_damaged(error, "a member has no header"));
    if (done) {
        offset += HEADER_BYTES + READ_AS(uint16_t, header.data + 26) + READ_AS(uint16_t, header.data + 28);
        reader->data = stream_range(archive, offset, packing.packed_size);
        reader->data.compression = compression_of_zip_method(packing.method);
    }
    buffer_free(&header);
    return done;
}

bool zip_read(struct zip_reader *reader, size_t size, struct buffer *output, samepix_error *error) {
    const size_t start = output->size;
    const bool is_last = reader->position + (int64_t)size == reader->size;
    /* LZMA need not mark its end. */
    const size_t wanted = size + (is_last && reader->packing.method != METHOD_LZMA);
    if (!stream_read(&reader->data, reader->position, wanted, output, error))
        return false;
    if (output->size > start + size)
        return fail(error, SAMEPIX_BAD_INPUT, "it inflates past the size that the zip file gives it");
    if (output->size < start + size)
        return reader->data.damage ? fail_damaged(error, reader->data.damage)
                                   : fail(error, SAMEPIX_BAD_INPUT, "it is shorter than the zip file says");
    reader->position += (int64_t)size;
    reader->checksum =
        size ? crc32_gzip_refl(reader->checksum, output->data + start, size) : reader->checksum;
    return !is_last || reader->checksum == reader->packing.checksum ||
           fail_damaged(error, "a member fails its checksum");
}

struct lister {
    struct stream *stream;
    struct contents *contents;
    const char *encoding;
    iconv_t converter;
    int64_t at, end; /* in the directory */
    int64_t shift;   /* of its offsets, by what stands before the first member */
    struct buffer block, name, start;
    size_t taken; /* of the block */
    samepix_error *error;
};

/* The directory's end has a comment of up to 64 KiB, and may follow one with wider numbers. */
static bool find_directory(struct lister *lister) {
    struct buffer *tail = &lister->block;
    const int64_t from =
        MAX(lister->stream->size - (WIDE_END_BYTES + LOCATOR_BYTES + END_BYTES + UINT16_MAX), 0);
    if (!stream_read(lister->stream, from, (size_t)(lister->stream->size - from), tail, lister->error))
        return false;
    for (size_t at = tail->size >= END_BYTES ? tail->size - END_BYTES + 1 : 0; at--;) {
        const uint8_t *end = tail->data + at;
        if (memcmp(end, "PK\5\6", 4) != 0)
            continue;
        const bool is_wide = at >= WIDE_END_BYTES + LOCATOR_BYTES &&
                             !memcmp(end - LOCATOR_BYTES, "PK\6\7", 4) &&
                             !memcmp(end - LOCATOR_BYTES - WIDE_END_BYTES, "PK\6\6", 4);
        end -= is_wide ? LOCATOR_BYTES + WIDE_END_BYTES : 0;
        lister->end = from + (end - tail->data);
        lister->at = lister->end - (is_wide ? read_wide(end + 40) : READ_AS(uint32_t, end + 12));
        lister->shift = lister->at - (is_wide ? read_wide(end + 48) : READ_AS(uint32_t, end + 16));
        const bool is_in_parts = is_wide ? READ_AS(uint32_t, end + 16) : READ_AS(uint16_t, end + 4);
        if (lister->at < 0 || lister->shift < 0 || is_in_parts)
            continue;
        tail->size = 0;
        return true;
    }
    return fail_damaged(lister->error,
                        "it has no directory at its end. If it is in parts, join them with zip -s 0");
}

/* Valid until the next call. */
static const uint8_t *take_bytes(struct lister *lister, size_t size) {
    struct buffer *block = &lister->block;
    if (block->size - lister->taken < size) {
        block->size = lister->taken = 0;
        if (!stream_read(lister->stream, lister->at, (size_t)MIN(lister->end - lister->at, BLOCK_BYTES),
                         block, lister->error))
            return NULL;
    }
    if (block->size < size) {
        (void)fail_damaged(lister->error, "its directory ends too soon");
        return NULL;
    }
    lister->at += (int64_t)size;
    lister->taken += size;
    return block->data + lister->taken - size;
}

static struct bytes find_extra(struct bytes extras, uint16_t id) {
    for (size_t at = 0, size; at + 4 <= extras.size; at += 4 + size)
        if ((size = READ_AS(uint16_t, extras.data + at + 2)) <= extras.size - at - 4 &&
            READ_AS(uint16_t, extras.data + at) == id)
            return (struct bytes){extras.data + at + 4, size};
    return (struct bytes){0};
}

static bool convert_name(struct lister *lister, struct bytes stored) {
    struct buffer *name = &lister->name;
    size_t room = 4 * stored.size;
    if (!buffer_reserve(name, room + 1, lister->error))
        return false;
    char *from = (char *)stored.data, *to = (char *)name->data;
    size_t left = stored.size;
    if (iconv(lister->converter, &from, &left, &to, &room) == (size_t)-1)
        return fail(lister->error, SAMEPIX_BAD_INPUT,
                    "the name '%.*s' is not in %.40s, which --zip-encoding gives", (int)MIN(stored.size, 100),
                    stored.data, lister->encoding);
    name->size = (size_t)((uint8_t *)to - name->data);
    return true;
}

/* A name keeps its bytes, unless its code page is known. */
static bool read_name(struct lister *lister, struct bytes stored, struct bytes extras, bool is_marked) {
    const struct bytes unicode = find_extra(extras, UNICODE_NAME);
    struct buffer *name = &lister->name;
    if (unicode.size > 5 &&
        READ_AS(uint32_t, unicode.data + 1) == crc32_gzip_refl(0, stored.data, stored.size)) {
        stored = (struct bytes){unicode.data + 5, unicode.size - 5};
        is_marked = true;
    }
    name->size = 0;
    if (!(lister->encoding && !is_marked ? convert_name(lister, stored)
                                         : buffer_append(name, stored.data, stored.size, lister->error)) ||
        !buffer_append(name, "", 1, lister->error))
        return false;
    /* In some code pages, that byte is also half of a letter. */
    char *text = (char *)name->data;
    if (strchr(text, '\\') && !strchr(text, '/') && is_utf8(text, strlen(text)))
        while ((text = strchr(text, '\\')))
            *text = '/';
    return true;
}

/* A member that cannot be read is reported in its turn. */
static bool read_start(struct lister *lister, const struct entry *entry, struct zip_packing packing) {
    struct zip_reader reader;
    samepix_error fault;
    const bool done = zip_open_member(lister->stream, entry->offset, entry->size, packing, &reader, &fault) &&
                      stream_read(&reader.data, 0, PROBE_BYTES, &lister->start, &fault);
    stream_free(&reader.data);
    if (!done && is_fault_of_system(&fault))
        *lister->error = fault;
    return done || !is_fault_of_system(&fault);
}

static bool add_member(struct lister *lister, const uint8_t record[RECORD_BYTES], struct bytes extras) {
    const char *name = (const char *)lister->name.data;
    const unsigned type = record[5] == MADE_ON_UNIX ? READ_AS(uint16_t, record + 40) & S_IFMT : 0;
    if (!*base_name(name) || type == S_IFDIR)
        return contents_add(lister->contents, (struct entry){ENTRY_FOLDER}, name, NULL, lister->error);
    int64_t numbers[] = {READ_AS(uint32_t, record + 24), READ_AS(uint32_t, record + 20),
                         READ_AS(uint32_t, record + 42)};
    const struct bytes wide = find_extra(extras, WIDE_SIZES);
    for (size_t index = 0, at = 0; index < COUNT_OF(numbers); index++) {
        if (numbers[index] == UINT32_MAX && at + sizeof(uint64_t) <= wide.size) {
            numbers[index] = read_wide(wide.data + at);
            at += sizeof(uint64_t);
        }
    }
    const struct zip_packing packing = {numbers[1], READ_AS(uint32_t, record + 16),
                                        type && type != S_IFREG ? NO_PLAIN_FILE
                                        : READ_AS(uint16_t, record + 8) & IS_ENCRYPTED
                                            ? ENCRYPTED
                                            : READ_AS(uint16_t, record + 10)};
    const char *obstacle = obstacle_of(packing.method);
    struct entry entry = {.offset = MIN(numbers[2] + lister->shift, lister->stream->size),
                          .size = numbers[0]};
    size_t place;
    lister->start.size = 0;
    if (!contents_keep(lister->contents, (struct bytes){(const uint8_t *)&packing, sizeof packing}, &place,
                       lister->error) ||
        (!obstacle && needs_sniffing(name) && !read_start(lister, &entry, packing)))
        return false;
    entry.number = (int64_t)place;
    return contents_add_file(lister->contents, entry, name, bytes_of_buffer(&lister->start), obstacle,
                             lister->error);
}

static bool read_record(struct lister *lister) {
    uint8_t record[RECORD_BYTES];
    const uint8_t *fixed = take_bytes(lister, RECORD_BYTES);
    if (!fixed)
        return false;
    if (memcmp(memcpy(record, fixed, sizeof record), "PK\1\2", 4) != 0)
        return fail_damaged(lister->error, "its directory is broken");
    const size_t name_size = READ_AS(uint16_t, record + 28), extra_size = READ_AS(uint16_t, record + 30);
    const uint8_t *rest = take_bytes(lister, name_size + extra_size + READ_AS(uint16_t, record + 32));
    return rest &&
           read_name(lister, (struct bytes){rest, name_size}, (struct bytes){rest + name_size, extra_size},
                     READ_AS(uint16_t, record + 8) & HAS_UTF8_NAME) &&
           add_member(lister, record, (struct bytes){rest + name_size, extra_size});
}

static bool open_converter(const char *encoding, iconv_t *converter, samepix_error *error) {
    return (intptr_t)(*converter = iconv_open("UTF-8", encoding)) != -1 ||
           (errno == ENOMEM ? fail_memory(error)
                            : fail(error, SAMEPIX_BAD_REQUEST,
                                   "--zip-encoding: '%.40s' is no code page that iconv knows, as cp949, "
                                   "cp932, gbk and cp437 are",
                                   encoding));
}

static bool list(struct stream *stream, const struct shard_options *options, struct contents *contents,
                 samepix_error *error) {
    struct lister lister = {stream, contents, options->zip_encoding, .error = error};
    if (lister.encoding && !open_converter(lister.encoding, &lister.converter, error))
        return false;
    bool done = find_directory(&lister);
    while (done && lister.at < lister.end)
        done = read_record(&lister);
    if (lister.encoding)
        iconv_close(lister.converter);
    buffer_free(&lister.block);
    buffer_free(&lister.name);
    buffer_free(&lister.start);
    return done;
}

const struct container zip_container = {
    .name = "zip", .probe = probe, .list_files = list, .load = archive_load};
