#include "dataset/containers/kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "base/io/path.h"

#define EXTENSIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Files that samepix does not open, and that datasets come in. */
static const struct {
    const char *text;
    const char *const *extensions;
    size_t magic_offset;
    const char *magic;
} holders[] = {
    {"an LZMA file", EXTENSIONS(".lzma")},
    {"an LZ4 file", EXTENSIONS(".lz4"), 0, "\4\"M\30"},
    {"a 7z archive", EXTENSIONS(".7z"), 0, "7z\274\257\47\34"},
    {"a RAR archive", EXTENSIONS(".rar"), 0, "Rar!\32\7"},
    {PARQUET_TABLE, EXTENSIONS(".parquet"), 0, "PAR1\25"},
    {"an Arrow table", EXTENSIONS(".arrow", ".feather"), 0, "ARROW1"},
    {"an HDF5 file", EXTENSIONS(".h5", ".hdf5"), 0, "\211HDF\r\n"},
    {"an LMDB database", EXTENSIONS(".mdb", ".lmdb")},
    {"a file of records", EXTENSIONS(".rec", ".mds", ".beton", ".array_record", ".idx3-ubyte")},
    {"a file of arrays", EXTENSIONS(".npz", ".pt", ".pth", ".pkl", ".pickle", ".mat", ".safetensors")},
    {"a medical volume", EXTENSIONS(".nii", ".nrrd", ".mha")},
    {"a video", EXTENSIONS(".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg")},
    {"a PDF document", EXTENSIONS(".pdf"), 0, "%PDF-"},
    {"a vector drawing", EXTENSIONS(".svg", ".eps")},
};

bool is_image_extension(const char *extension) {
    return format_is_image(format_of_path(extension)) || unread_image_of_path(extension);
}

bool names_archive(const char *name) {
    const struct container *container = container_of_path(base_name(name));
    return container && container->list_files;
}

bool is_litter(const char *name) {
    name = base_name(name);
    return !strncmp(name, "._", 2) || !strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX));
}

bool is_plainly_no_image(const char *name) {
    /* The last ones are zip files inside. */
    const char *const *texts =
        EXTENSIONS(".txt", ".json", ".jsonl", ".xml", ".csv", ".tsv", ".md", ".cls", ".yaml", ".yml", ".html",
                   ".py", ".xlsx", ".docx", ".pptx", ".ods", ".odt", ".whl", ".jar", ".keras");
    static const char labels[] = ".labels.npy";
    const size_t length = strlen(name);
    if (compression_of_path(name))
        return is_plainly_no_image(path_of("%.*s", (int)(extension_of(name) - name), name).text);
    return is_litter(name) || has_extension_among(name, texts) ||
           (length >= strlen(labels) && !strcmp(name + length - strlen(labels), labels));
}

bool needs_sniffing(const char *name) {
    return !is_plainly_no_image(name) && !format_is_picture(format_of_path(base_name(name)));
}

const char *may_hold_images(const char *name, struct bytes start) {
    if (is_plainly_no_image(name))
        return NULL;
    for (size_t row = 0; row < COUNT_OF(holders); row++)
        if (has_extension_among(name, holders[row].extensions) ||
            (holders[row].magic &&
             has_magic(start.data, start.size, holders[row].magic_offset, holders[row].magic)))
            return holders[row].text;
    const char *unread = unread_image_of_content(start.data, start.size);
    if (unread || (unread = unread_image_of_path(base_name(name))))
        return unread;
    if (format_of_content(start.data, start.size) || is_image_extension(extension_of(name)))
        return "an image";
    if (container_of_path(name) || container_of_content(start))
        return "an archive or a shard";
    const struct compression *compression = compression_of_content(start);
    return compression_of_path(name) || (compression && !compression->has_weak_magic) ? "a compressed file"
                                                                                      : NULL;
}

/* .npz, .pt and .docx files are zip files, but no folders of images. */
static bool is_disguised_zip(const char *name) {
    for (size_t row = 0; row < COUNT_OF(holders); row++)
        if (has_extension_among(name, holders[row].extensions))
            return true;
    return is_plainly_no_image(name);
}

struct file_kind kind_of_stream(const char *name, struct stream *stream) {
    struct buffer start = {0};
    struct file_kind kind = {0};
    kind.container = container_of_stream(stream, &start, &kind.fault);
    const enum format found = format_of_content(start.data, start.size),
                      named = format_of_path(base_name(name));
    /* A record's checksum outweighs an image's magic, and that outweighs a tar's. */
    if (kind.container &&
        (found ? !kind.container->verifies_samples : !kind.container->list_samples && is_disguised_zip(name)))
        kind.container = NULL;
    else if (!kind.container && !found)
        kind.container = container_of_path(name);
    if (kind.container)
        kind.compression = kind.container->may_be_compressed ? stream->compression : kind.container->pieces;
    else
        kind.format = found ? found : format_is_image(named) ? named : FORMAT_UNKNOWN;
    if (!kind.container && !kind.format)
        kind.unread = may_hold_images(name, bytes_of_buffer(&start));
    buffer_free(&start);
    stream_free(stream);
    return kind;
}

struct file_kind kind_of_file(const char *path, int *cause) {
    const enum format named = format_of_path(path);
    *cause = 0;
    if (format_is_picture(named))
        return (struct file_kind){named};
    struct stat status;
    struct stream stream = {.descriptor = -1};
    if (stat(path, &status) ||
        (S_ISREG(status.st_mode) && (stream.descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0))
        *cause = errno;
    stream.size = stream.descriptor < 0 ? 0 : status.st_size;
    const struct file_kind kind = kind_of_stream(path, &stream);
    *cause = *cause ? *cause : kind.fault;
    if (stream.descriptor >= 0)
        close(stream.descriptor);
    return kind;
}

size_t stem_length(const char *name) {
    const char *extension = extension_of(name);
    if (extension == base_name(name))
        return strlen(name);
    const size_t length = (size_t)(extension - name);
    if (container_of_path(name))
        return compression_of_path(name) ? stem_length(path_of("%.*s", (int)length, name).text) : length;
    return format_of_path(extension) || is_image_extension(extension) ? length : strlen(name);
}

bool contents_add_file(struct contents *contents, struct entry entry, const char *name, struct bytes start,
                       const char *obstacle, samepix_error *error) {
    const enum format named = format_of_path(base_name(name)),
                      found = format_of_content(start.data, start.size);
    entry.format = found && !format_is_picture(named) ? found
                   : format_is_image(named)           ? named
                                                      : FORMAT_UNKNOWN;
    const bool is_image = !is_plainly_no_image(name) && (found || is_image_extension(extension_of(name)));
    entry.kind = is_image ? ENTRY_FILE : ENTRY_LEFTOVER;
    return contents_add(contents, entry, name, is_image ? obstacle : may_hold_images(name, start), error);
}
