#include "dataset/containers/optional.h"

#include <archive.h>
#include <stdio.h>
#include <string.h>

#ifdef HAVE_XZ
DEFINE_LIBRARY(liblzma, EACH_LIBLZMA_CALL, "liblzma.so.5")
#endif
#ifdef HAVE_BZIP2
DEFINE_LIBRARY(libbz2, EACH_LIBBZ2_CALL, "libbz2.so.1")
#endif
#ifdef HAVE_ZSTD
DEFINE_LIBRARY(libzstd, EACH_LIBZSTD_CALL, "libzstd.so.1")
#endif

struct container_libraries containers_describe_libraries(void) {
    const char *xz = "not built in", *bzip2 = "not built in", *zstd = "not built in";
    __attribute__((unused)) samepix_error unread;
#ifdef HAVE_XZ
    xz = liblzma_load(&unread) ? liblzma.lzma_version_string() : "not found";
#endif
#ifdef HAVE_BZIP2
    bzip2 = libbz2_load(&unread) ? libbz2.BZ2_bzlibVersion() : "not found";
#endif
#ifdef HAVE_ZSTD
    zstd = libzstd_load(&unread) ? libzstd.ZSTD_versionString() : "not found";
#endif
    struct container_libraries list;
    snprintf(list.text, sizeof list.text, "tar %s, gzip ISA-L, zstd %s, xz %s, bzip2 %.*s",
             ARCHIVE_VERSION_STRING, zstd, xz, (int)strcspn(bzip2, ","), bzip2);
    return list;
}
