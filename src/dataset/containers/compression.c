/* libarchive's own gzip filter verifies no checksum, so these call the decompressors themselves. */
#include "dataset/containers/compression.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/io/path.h"
#include "dataset/containers/deflate64.h"
#include "dataset/containers/optional.h"

static bool is_gzip(struct bytes start) {
    return start.size >= 3 && !memcmp(start.data, "\37\213\10", 3);
}

/* The four headers that zlib writes with its default window. */
static bool is_zlib(struct bytes start) {
    static const uint8_t levels[] = {0x01, 0x5e, 0x9c, 0xda};
    return start.size >= 2 && start.data[0] == 0x78 && memchr(levels, start.data[1], sizeof levels);
}

static void *create_zeros(size_t size, samepix_error *error) {
    void *state = calloc(1, size);
    if (!state)
        (void)fail_memory(error);
    return state;
}

static void *create_deflate(uint32_t wrapper, samepix_error *error) {
    struct inflate_state *state = create_zeros(sizeof *state, error);
    if (!state)
        return NULL;
    isal_inflate_init(state);
    state->crc_flag = wrapper;
    return state;
}

static void *create_gzip(samepix_error *error) {
    return create_deflate(ISAL_GZIP, error);
}

static void *create_zlib(samepix_error *error) {
    return create_deflate(ISAL_ZLIB, error);
}

static void *create_bare_deflate(samepix_error *error) {
    return create_deflate(ISAL_DEFLATE, error);
}

static enum inflation inflate_deflate(void *context, struct bytes *input, struct buffer *output) {
    struct inflate_state *state = context;
    if (state->block_state == ISAL_BLOCK_FINISH) {
        const uint32_t wrapper = state->crc_flag;
        isal_inflate_init(state);
        state->crc_flag = wrapper;
    }
    state->next_in = (uint8_t *)input->data;
    state->avail_in = (uint32_t)input->size;
    state->next_out = output->data + output->size;
    state->avail_out = (uint32_t)MIN(output->capacity - output->size, INT32_MAX);
    const int status = isal_inflate(state);
    *input = (struct bytes){state->next_in, state->avail_in};
    output->size = (size_t)(state->next_out - output->data);
    return status < 0 || status == ISAL_NEED_DICT    ? INFLATION_DAMAGED
           : state->block_state == ISAL_BLOCK_FINISH ? INFLATION_ENDED
                                                     : INFLATION_GOES_ON;
}

/* pzstd begins with a frame that readers skip. */
static bool is_zstd(struct bytes start) {
    return start.size >= 4 && (!memcmp(start.data, "\x28\xb5\x2f\xfd", 4) ||
                               (start.data[0] >> 4 == 5 && !memcmp(start.data + 1, "\x2a\x4d\x18", 3)));
}

#ifdef HAVE_ZSTD
static void *create_zstd(samepix_error *error) {
    if (!libzstd_load(error))
        return NULL;
    void *state = libzstd.ZSTD_createDStream();
    if (!state)
        (void)fail_memory(error);
    return state;
}

static void destroy_zstd(void *state) {
    libzstd.ZSTD_freeDStream(state);
}

static enum inflation inflate_zstd(void *state, struct bytes *input, struct buffer *output) {
    ZSTD_inBuffer in = {input->data, input->size, 0};
    ZSTD_outBuffer out = {output->data + output->size, output->capacity - output->size, 0};
    const size_t status = libzstd.ZSTD_decompressStream(state, &out, &in);
    *input = (struct bytes){input->data + in.pos, input->size - in.pos};
    output->size += out.pos;
    switch (libzstd.ZSTD_getErrorCode(status)) {
    case ZSTD_error_no_error: return status ? INFLATION_GOES_ON : INFLATION_ENDED;
    case ZSTD_error_memory_allocation: return INFLATION_NO_MEMORY;
    case ZSTD_error_frameParameter_windowTooLarge: return INFLATION_TOO_LARGE;
    default: return INFLATION_DAMAGED;
    }
}

static const struct compression zstd = {"zstd",      {".zst", ".zstd"}, is_zstd,
                                        create_zstd, destroy_zstd,      inflate_zstd};
#else
static void *create_zstd(samepix_error *error) {
    (void)fail_not_built(error, "a zstd file", "libzstd");
    return NULL;
}

static const struct compression zstd = {"zstd", {".zst", ".zstd"}, is_zstd, create_zstd};
#endif

static bool is_xz(struct bytes start) {
    return start.size >= 6 && !memcmp(start.data, "\3757zXZ", 6);
}

#ifdef HAVE_XZ
/* A window of 128 MiB, and the decoder's own tables. */
enum { XZ_MEMORY_BYTES = 130 << 20 };

struct xz {
    lzma_stream stream;
    bool has_begun;
};

static void *create_xz(samepix_error *error) {
    return liblzma_load(error) ? create_zeros(sizeof(struct xz), error) : NULL;
}

static void destroy_xz(void *state) {
    liblzma.lzma_end(&((struct xz *)state)->stream);
    free(state);
}

static enum inflation run_lzma(struct xz *xz, lzma_ret status, struct bytes *input, struct buffer *output) {
    lzma_stream *stream = &xz->stream;
    stream->next_in = input->data;
    stream->avail_in = input->size;
    stream->next_out = output->data + output->size;
    stream->avail_out = output->capacity - output->size;
    status = status ? status : liblzma.lzma_code(stream, LZMA_RUN);
    *input = (struct bytes){stream->next_in, stream->avail_in};
    output->size = output->capacity - stream->avail_out;
    xz->has_begun = status != LZMA_STREAM_END;
    switch (status) {
    case LZMA_OK:
    case LZMA_BUF_ERROR: return INFLATION_GOES_ON;
    case LZMA_STREAM_END: return INFLATION_ENDED;
    case LZMA_MEM_ERROR: return INFLATION_NO_MEMORY;
    case LZMA_MEMLIMIT_ERROR: return INFLATION_TOO_LARGE;
    default: return INFLATION_DAMAGED;
    }
}

static enum inflation inflate_xz(void *state, struct bytes *input, struct buffer *output) {
    struct xz *xz = state;
    return run_lzma(xz,
                    xz->has_begun ? LZMA_OK : liblzma.lzma_stream_decoder(&xz->stream, XZ_MEMORY_BYTES, 0),
                    input, output);
}

/* In a zip file, a version and a length come before the properties. A .lzma file has a size after them. */
static enum inflation inflate_lzma(void *state, struct bytes *input, struct buffer *output) {
    enum { LEAD_BYTES = 4, PROPERTY_BYTES = 5 };
    struct xz *xz = state;
    if (!xz->has_begun) {
        uint8_t header[PROPERTY_BYTES + sizeof(uint64_t)];
        if (input->size < LEAD_BYTES + PROPERTY_BYTES)
            return INFLATION_DAMAGED;
        memcpy(memset(header, 0xff, sizeof header), input->data + LEAD_BYTES, PROPERTY_BYTES);
        *input = (struct bytes){input->data + LEAD_BYTES + PROPERTY_BYTES,
                                input->size - LEAD_BYTES - PROPERTY_BYTES};
        const enum inflation status = run_lzma(xz, liblzma.lzma_alone_decoder(&xz->stream, XZ_MEMORY_BYTES),
                                               &(struct bytes){header, sizeof header}, output);
        if (status != INFLATION_GOES_ON)
            return status;
    }
    return run_lzma(xz, LZMA_OK, input, output);
}

static const struct compression xz = {"xz", {".xz"}, is_xz, create_xz, destroy_xz, inflate_xz};
static const struct compression lzma = {"LZMA", {NULL}, NULL, create_xz, destroy_xz, inflate_lzma};
#else
static void *create_xz(samepix_error *error) {
    (void)fail_not_built(error, "xz or LZMA", "liblzma");
    return NULL;
}

static const struct compression xz = {"xz", {".xz"}, is_xz, create_xz}, lzma = {"LZMA", .create = create_xz};
#endif

/* The magic of a first block, or that of the end. */
static bool is_bzip2(struct bytes start) {
    return start.size >= 10 && !memcmp(start.data, "BZh", 3) &&
           (!memcmp(start.data + 4, "1AY&SY", 6) || !memcmp(start.data + 4, "\27rE8P\220", 6));
}

#ifdef HAVE_BZIP2
static void *create_bzip2(samepix_error *error) {
    return libbz2_load(error) ? create_zeros(sizeof(bz_stream), error) : NULL;
}

static void destroy_bzip2(void *state) {
    libbz2.BZ2_bzDecompressEnd(state);
    free(state);
}

static enum inflation inflate_bzip2(void *state, struct bytes *input, struct buffer *output) {
    bz_stream *stream = state;
    int status = stream->state ? BZ_OK : libbz2.BZ2_bzDecompressInit(stream, 0, 0);
    stream->next_in = (char *)input->data;
    stream->avail_in = (unsigned)input->size;
    stream->next_out = (char *)output->data + output->size;
    stream->avail_out = (unsigned)MIN(output->capacity - output->size, INT32_MAX);
    status = status ? status : libbz2.BZ2_bzDecompress(stream);
    *input = (struct bytes){(const uint8_t *)stream->next_in, stream->avail_in};
    output->size = (size_t)((uint8_t *)stream->next_out - output->data);
    switch (status) {
    case BZ_OK: return INFLATION_GOES_ON;
    case BZ_STREAM_END: libbz2.BZ2_bzDecompressEnd(stream); return INFLATION_ENDED;
    case BZ_MEM_ERROR: return INFLATION_NO_MEMORY;
    default: return INFLATION_DAMAGED;
    }
}

static const struct compression bzip2 = {"bzip2",      {".bz2"},      is_bzip2,
                                         create_bzip2, destroy_bzip2, inflate_bzip2};
#else
static void *create_bzip2(samepix_error *error) {
    (void)fail_not_built(error, "bzip2", "libbz2");
    return NULL;
}

static const struct compression bzip2 = {"bzip2", {".bz2"}, is_bzip2, create_bzip2};
#endif

static const struct compression deflate = {"Deflate",           {NULL}, NULL,
                                           create_bare_deflate, free,   inflate_deflate};
static const struct compression deflate64 = {"Deflate64",      {NULL}, NULL,
                                             deflate64_create, free,   deflate64_inflate};
static const struct compression gzip = {"gzip", {".gz"}, is_gzip, create_gzip, free, inflate_deflate};
static const struct compression zlib = {"zlib",          {".zlib", ".zz"},      is_zlib, create_zlib, free,
                                        inflate_deflate, .has_weak_magic = true};
static const struct compression *const compressions[] = {&gzip, &zlib, &zstd, &xz, &bzip2, NULL};

const struct compression *compression_of_content(struct bytes start) {
    const struct compression *const *row = compressions;
    while (*row && !(*row)->probe(start))
        row++;
    return *row;
}

const struct compression *compression_of_path(const char *path) {
    const struct compression *const *row = compressions;
    while (*row && !has_extension_among(path, (*row)->extensions))
        row++;
    return *row;
}

const struct compression *compression_of_zip_method(int method) {
    static const struct compression *const methods[] = {
        [8] = &deflate, [9] = &deflate64, [12] = &bzip2, [14] = &lzma, [93] = &zstd, [95] = &xz};
    return (size_t)method < COUNT_OF(methods) ? methods[method] : NULL;
}
