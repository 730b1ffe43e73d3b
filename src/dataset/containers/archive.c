#include "dataset/containers/archive.h"

#include "base/io/output_file.h"
#include "base/io/path.h"
#include "dataset/common/files.h"
#include "dataset/containers/kinds.h"
#include "dataset/containers/zip.h"

/* Archives may lie that deep inside an input. Together they may be that many times its size, or else that
 * small. */
enum { MAX_NESTING = 3, MAX_EXPANSION = 100, FREE_BYTES = 64 << 20, PIECE_BYTES = 1 << 20 };

static struct stream spool_of(const struct contents *contents) {
    return (struct stream){.descriptor = contents->spool, .size = contents->spool_size};
}

/* A member's bytes, from first to last. */
struct reader {
    struct stream *stream, spool;
    int64_t offset, left;
    bool is_zip;
    struct zip_reader zip;
};

static bool open_reader(struct reader *reader, struct stream *stream, const struct contents *contents,
                        const struct entry *entry, samepix_error *error) {
    const bool is_spooled = entry->offset >= SPOOL_OFFSET;
    struct zip_packing packing;
    *reader = (struct reader){is_spooled ? &reader->spool : stream, spool_of(contents),
                              entry->offset - (is_spooled ? SPOOL_OFFSET : 0), entry->size,
                              entry->kind != ENTRY_MEMBERS && entry->number};
    if (!reader->is_zip)
        return true;
    memcpy(&packing, contents_text(contents, (size_t)entry->number), sizeof packing);
    return zip_open_member(reader->stream, reader->offset, entry->size, packing, &reader->zip, error);
}

/* In pieces, so that a size which lies costs no memory. A tar member that is cut short just ends. */
static bool read_piece(struct reader *reader, struct buffer *output, samepix_error *error) {
    const size_t start = output->size, size = (size_t)MIN(reader->left, (int64_t)MAX(start, 8 * PIECE_BYTES));
    const bool done = reader->is_zip ? zip_read(&reader->zip, size, output, error)
                                     : stream_read(reader->stream, reader->offset, size, output, error);
    reader->offset += (int64_t)size;
    reader->left = output->size == start + size ? reader->left - (int64_t)size : 0;
    return done;
}

static bool load_ranges(struct reader *reader, const char *list, struct buffer *output,
                        samepix_error *error) {
    for (struct range range; memcpy(&range, list, sizeof range), range.size; list += sizeof range)
        if (!stream_read(reader->stream, range.offset, (size_t)range.size, output, error))
            return false;
    return true;
}

bool archive_load(struct stream *stream, const struct contents *contents, const struct entry *entry,
                  struct buffer *output, samepix_error *error) {
    struct reader reader;
    bool done = open_reader(&reader, stream, contents, entry, error);
    if (entry->kind == ENTRY_MEMBERS && entry->number)
        return load_ranges(&reader, contents_text(contents, (size_t)entry->number), output, error);
    do
        done = done && read_piece(&reader, output, error);
    while (done && reader.left);
    stream_free(&reader.zip.data);
    return done;
}

static int64_t room_for(const struct stream *stream) {
    return MAX(MIN(stream->size, INT64_MAX / 4 / MAX_EXPANSION) * MAX_EXPANSION, FREE_BYTES);
}

static bool take_room(int64_t *room, int64_t size, samepix_error *error) {
    if (size > *room)
        return fail(error, SAMEPIX_TOO_LARGE, "it unpacks past the limit of %d times the input's size",
                    MAX_EXPANSION);
    *room -= size;
    return true;
}

static bool add_to_spool(struct contents *contents, struct buffer *piece, samepix_error *error) {
    if (!contents->has_spool && (contents->spool = create_scratch_file(error)) < 0)
        return false;
    contents->has_spool = true;
    contents->spool_size += (int64_t)piece->size;
    const bool done = write_all(contents->spool, piece->data, piece->size, error) ||
                      fail_in(error, "the copy of an archive in $TMPDIR");
    piece->size = 0;
    return done;
}

static bool spool_inflated(struct stream *stream, struct contents *contents, int64_t *room,
                           samepix_error *error) {
    struct buffer piece = {0};
    bool done = true;
    for (int64_t offset = 0, size = 1; done && size; offset += size) {
        done = stream_read(stream, offset, PIECE_BYTES, &piece, error);
        size = (int64_t)piece.size;
        done = done && take_room(room, size, error) && add_to_spool(contents, &piece, error);
    }
    buffer_free(&piece);
    return done;
}

bool archive_spool(struct stream *stream, struct contents *contents, samepix_error *error) {
    return spool_inflated(stream, contents, &(int64_t){room_for(stream)}, error);
}

struct nesting {
    struct stream *stream;
    const struct shard_options *options;
    struct contents *contents;
    int64_t room;
};

/* An archive's bytes, and the offset that entries call their first. */
struct place {
    struct stream stream;
    int64_t offset;
};

static struct place place_in_spool(const struct contents *contents, int64_t start) {
    const struct stream spool = spool_of(contents);
    return (struct place){stream_range(&spool, start, INT64_MAX), SPOOL_OFFSET + start};
}

/* One that is stored plainly is read where it lies. */
static bool place_member(struct nesting *nesting, const struct entry *entry, struct place *place,
                         samepix_error *error) {
    struct contents *contents = nesting->contents;
    const int64_t start = contents->spool_size;
    struct reader reader;
    struct buffer piece = {0};
    if (!take_room(&nesting->room, entry->size, error))
        return false;
    bool done = open_reader(&reader, nesting->stream, contents, entry, error);
    if (done && !reader.stream->compression && !reader.zip.data.compression) {
        place->stream =
            reader.is_zip ? reader.zip.data : stream_range(reader.stream, reader.offset, entry->size);
        place->stream.size = MIN(place->stream.size, entry->size);
        place->offset = entry->offset - reader.offset + place->stream.start - reader.stream->start;
        return true;
    }
    while (done && reader.left)
        done = read_piece(&reader, &piece, error) && add_to_spool(contents, &piece, error);
    *place = place_in_spool(contents, start);
    stream_free(&reader.zip.data);
    buffer_free(&piece);
    return done;
}

static const struct container *open_archive(struct nesting *nesting, const struct entry *entry,
                                            struct place *place, samepix_error *error) {
    if (!place_member(nesting, entry, place, error))
        return NULL;
    const struct file_kind kind =
        kind_of_stream(contents_text(nesting->contents, entry->name), &place->stream);
    const int64_t start = nesting->contents->spool_size;
    struct stream packed = place->stream;
    bool done = !kind.fault ||
                fail(error, SAMEPIX_IO_ERROR, "cannot read an archive inside it: %s", strerror(kind.fault));
    done = done && ((kind.container && kind.container->list_files) ||
                    fail(error, SAMEPIX_BAD_INPUT, "it is no tar or zip file"));
    place->stream.compression = NULL;
    if (done && kind.compression) {
        done = spool_inflated(&packed, nesting->contents, &nesting->room, error) &&
               (!packed.damage || fail(error, SAMEPIX_BAD_INPUT, "%s", packed.damage));
        *place = place_in_spool(nesting->contents, start);
        stream_free(&packed);
    }
    return done ? kind.container : NULL;
}

static bool add_entry(struct nesting *nesting, struct entry entry, int depth, samepix_error *error);

static bool adopt(struct nesting *nesting, const char *folder, const struct contents *inner,
                  struct entry entry, int64_t offset, int depth, samepix_error *error) {
    struct contents *contents = nesting->contents;
    const char *name = contents_text(inner, entry.name), *text = contents_text(inner, entry.text);
    size_t packing = 0;
    while (*name == '/' || !strncmp(name, "./", 2))
        name++;
    if (entry.number &&
        !contents_keep(contents,
                       (struct bytes){(const uint8_t *)contents_text(inner, (size_t)entry.number),
                                      sizeof(struct zip_packing)},
                       &packing, error))
        return false;
    entry.offset += offset;
    entry.number = (int64_t)packing;
    return contents_keep(contents,
                         bytes_of_text(path_of("%s/%s", folder, strcmp(name, ".") ? name : "").text),
                         &entry.name, error) &&
           (!text || contents_keep(contents, bytes_of_text(text), &entry.text, error)) &&
           add_entry(nesting, entry, depth, error);
}

static bool add_archive(struct nesting *nesting, const struct entry *entry, int depth, samepix_error *error) {
    const char *name = contents_text(nesting->contents, entry->name);
    const struct path folder = path_of("%.*s", (int)stem_length(name), name);
    struct place place;
    struct contents inner = {0};
    samepix_error damage;
    if (depth > MAX_NESTING)
        return fail(error, SAMEPIX_TOO_LARGE, "it is nested past the limit of %d archives inside each other",
                    MAX_NESTING);
    const struct container *container = open_archive(nesting, entry, &place, error);
    if (!container)
        return false;
    const bool is_sound = container->list_files(&place.stream, nesting->options, &inner, &damage);
    size_t count;
    bool done = true;
    for (const struct entry *member = contents_entries(&inner, &count); done && count--; member++) {
        struct entry own = *member;
        /* A member that is cut short must not run on into what follows its archive. */
        own.size = own.number ? own.size : CLAMP(place.stream.size - own.offset, 0, own.size);
        done = adopt(nesting, folder.text, &inner, own, place.offset, depth, error);
    }
    contents_free(&inner);
    if (done && !is_sound)
        *error = damage;
    return done && is_sound;
}

static bool is_archive(const struct contents *contents, const struct entry *entry) {
    return entry->kind == ENTRY_LEFTOVER && entry->text &&
           names_archive(contents_text(contents, entry->name));
}

static bool add_entry(struct nesting *nesting, struct entry entry, int depth, samepix_error *error) {
    struct contents *contents = nesting->contents;
    if (!is_archive(contents, &entry))
        return contents_add(contents, entry, NULL, NULL, error);
    if (add_archive(nesting, &entry, depth + 1, error))
        return true;
    const samepix_error cause = *error;
    return !is_fault_of_system(&cause) && cause.status != SAMEPIX_BAD_REQUEST &&
           contents_add(contents, entry, NULL, path_of("an archive (%s)", cause.message).text, error);
}

bool archive_open_nested(struct stream *stream, const struct shard_options *options,
                         struct contents *contents, samepix_error *error) {
    struct nesting nesting = {stream, options, contents, room_for(stream)};
    struct buffer listed = contents->entries;
    size_t count;
    bool done = true;
    const struct entry *entries = contents_entries(contents, &count);
    contents->entries = (struct buffer){0};
    for (size_t index = 0; done && index < count; index++)
        done = add_entry(&nesting, entries[index], 0, error);
    buffer_free(&listed);
    return done;
}
