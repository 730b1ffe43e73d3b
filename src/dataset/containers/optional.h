/* The libraries for zstd, xz and bzip2, which a build may lack. As a codec's, each is loaded when it is first
 * needed. */
#ifndef DATASET_CONTAINERS_OPTIONAL_H
#define DATASET_CONTAINERS_OPTIONAL_H

#include "codecs/optional.h"

#if !defined(WITHOUT_XZ) && __has_include(<lzma.h>)
#define HAVE_XZ
#include <lzma.h>

/* clang-format off */
#define EACH_LIBLZMA_CALL(CALL) \
    CALL(lzma_version_string) CALL(lzma_stream_decoder) CALL(lzma_alone_decoder) CALL(lzma_code) CALL(lzma_end)
extern struct liblzma { EACH_LIBLZMA_CALL(POINTER_TO) } liblzma;
/* clang-format on */
bool liblzma_load(samepix_error *error);
#endif

#if !defined(WITHOUT_BZIP2) && __has_include(<bzlib.h>)
#define HAVE_BZIP2
#include <bzlib.h>

/* clang-format off */
#define EACH_LIBBZ2_CALL(CALL) \
    CALL(BZ2_bzlibVersion) CALL(BZ2_bzDecompressInit) CALL(BZ2_bzDecompress) CALL(BZ2_bzDecompressEnd)
extern struct libbz2 { EACH_LIBBZ2_CALL(POINTER_TO) } libbz2;
/* clang-format on */
bool libbz2_load(samepix_error *error);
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
