/* The libraries for zip and zstd, which a build may lack. As a codec's, each is loaded when it is first
 * needed. The static libarchive that reads tar cannot read zip, which takes five more libraries. */
#ifndef DATASET_CONTAINERS_OPTIONAL_H
#define DATASET_CONTAINERS_OPTIONAL_H

#include "codecs/optional.h"

#ifndef WITHOUT_ZIP
#define HAVE_ZIP
#include <archive.h>
#include <archive_entry.h>

/* clang-format off */
#define EACH_LIBARCHIVE_CALL(CALL) \
    CALL(archive_version_string) CALL(archive_errno) CALL(archive_error_string) CALL(archive_filter_bytes) \
    CALL(archive_read_new) CALL(archive_read_free) CALL(archive_read_open2) CALL(archive_read_data) \
    CALL(archive_read_support_format_zip_seekable) CALL(archive_read_support_format_zip_streamable) \
    CALL(archive_read_set_seek_callback) CALL(archive_read_set_format_option) CALL(archive_read_next_header) \
    CALL(archive_entry_pathname) CALL(archive_entry_filetype) CALL(archive_entry_size) \
    CALL(archive_entry_is_encrypted)
extern struct libarchive { EACH_LIBARCHIVE_CALL(POINTER_TO) } libarchive;
/* clang-format on */
bool libarchive_load(samepix_error *error);
#endif

#if !defined(WITHOUT_ZSTD) && __has_include(<zstd.h>)
#define HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>

/* clang-format off */
#define EACH_LIBZSTD_CALL(CALL) \
    CALL(ZSTD_versionString) CALL(ZSTD_createDStream) CALL(ZSTD_freeDStream) CALL(ZSTD_decompressStream) \
    CALL(ZSTD_getErrorCode)
extern struct libzstd { EACH_LIBZSTD_CALL(POINTER_TO) } libzstd;
/* clang-format on */
bool libzstd_load(samepix_error *error);
#endif

struct container_libraries {
    char text[160];
};

/* For --version. */
struct container_libraries containers_describe_libraries(void);

#endif
