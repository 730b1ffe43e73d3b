#include "dataset/containers/optional.h"

#include <archive.h>
#include <stdio.h>

#ifdef HAVE_ZIP
DEFINE_LIBRARY(libarchive, EACH_LIBARCHIVE_CALL, "libarchive.so.13")
#endif
#ifdef HAVE_ZSTD
DEFINE_LIBRARY(libzstd, EACH_LIBZSTD_CALL, "libzstd.so.1")
#endif

struct container_libraries containers_describe_libraries(void) {
    const char *zip = "not built in", *zstd = "not built in";
    __attribute__((unused)) samepix_error unread;
#ifdef HAVE_ZIP
    zip = libarchive_load(&unread) ? libarchive.archive_version_string() : "not found";
#endif
#ifdef HAVE_ZSTD
    zstd = libzstd_load(&unread) ? libzstd.ZSTD_versionString() : "not found";
#endif
    struct container_libraries list;
    snprintf(list.text, sizeof list.text, "tar %s, gzip ISA-L, zip %s, zstd %s", ARCHIVE_VERSION_STRING, zip,
             zstd);
    return list;
}
