#include "dataset/inputs/file_kinds.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/output_file.h"
#include "dataset/containers/tar.h"
#include "dataset/containers/tfrecord.h"

enum format sniff_bytes(const uint8_t *bytes, size_t size) {
    uint64_t length;
    if (size >= TFRECORD_HEADER_BYTES && tfrecord_read_length(bytes, &length))
        return FORMAT_TFRECORD;
    const enum format format = format_of_content(bytes, size);
    return !format && tar_has_magic(bytes, size) ? FORMAT_TAR : format;
}

enum format sniff_file(const char *path) {
    const enum format named = format_of_path(path);
    if (format_is_picture(named))
        return named;
    struct stat status;
    uint8_t start[SNIFF_BYTES];
    const int descriptor =
        !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = 0;
    if (descriptor >= 0) {
        size = read(descriptor, start, sizeof start);
        close(descriptor);
    }
    const enum format found = sniff_bytes(start, (size_t)MAX(size, 0));
    return !found && (format_is_shard(named) || named == FORMAT_NPY) ? named : found;
}

static bool is_among(const char *extension, const char *const *list) {
    while (*list && strcasecmp(extension, *list) != 0)
        list++;
    return *list;
}

bool is_image_extension(const char *extension) {
    static const char *const unread[] = {".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic",
                                         ".heif", ".jxl", ".jp2", ".ppm", ".pgm",  NULL};
    return format_is_image(format_of_path(extension)) || is_among(extension, unread);
}

bool is_plainly_no_image(const char *name) {
    static const char *const texts[] = {".txt", ".json", ".jsonl", ".xml",  ".csv", ".tsv", ".md",
                                        ".cls", ".yaml", ".yml",   ".html", ".py",  NULL};
    static const char labels[] = ".labels.npy";
    const size_t length = strlen(name);
    return !strncmp(name, "._", 2) || !strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) ||
           is_among(extension_of(name), texts) ||
           (length >= strlen(labels) && !strcmp(name + length - strlen(labels), labels));
}
