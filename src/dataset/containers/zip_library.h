/* The shared libarchive, loaded when a zip file is first met. Its zip reader needs a dozen other libraries,
 * which would double the start-up of every run. */
#ifndef DATASET_CONTAINERS_ZIP_LIBRARY_H
#define DATASET_CONTAINERS_ZIP_LIBRARY_H

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#define LIBARCHIVE_SONAME "libarchive.so.13"

/* clang-format off */
#define EACH_LIBARCHIVE_CALL(CALL) \
    CALL(archive_version_string) CALL(archive_errno) CALL(archive_error_string) CALL(archive_filter_bytes) \
    CALL(archive_read_new) CALL(archive_read_free) CALL(archive_read_open2) CALL(archive_read_set_seek_callback) \
    CALL(archive_read_support_format_zip_seekable) CALL(archive_read_support_format_zip_streamable) \
    CALL(archive_read_set_format_option) CALL(archive_read_next_header) CALL(archive_read_data) \
    CALL(archive_entry_pathname) CALL(archive_entry_filetype) CALL(archive_entry_size) \
    CALL(archive_entry_is_encrypted)
/* clang-format on */

#define DECLARE_CALL(name) __typeof__(name) *(name);

struct libarchive {
    EACH_LIBARCHIVE_CALL(DECLARE_CALL)
    locale_t utf8; /* 0 where the system has no such locale */
};

/* NULL if it is not installed. */
const struct libarchive *libarchive_load(void);

#endif
