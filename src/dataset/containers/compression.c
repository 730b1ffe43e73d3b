/* libarchive's own gzip filter verifies no checksum, so these call the decompressors themselves. */
#include "dataset/containers/compression.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/io/path.h"
#include "dataset/containers/optional.h"

static bool is_gzip(struct bytes start) {
    return start.size >= 3 && !memcmp(start.data, "\37\213\10", 3);
}

/* The four headers that zlib writes with its default window. */
static bool is_zlib(struct bytes start) {
    static const uint8_t levels[] = {0x01, 0x5e, 0x9c, 0xda};
    return start.size >= 2 && start.data[0] == 0x78 && memchr(levels, start.data[1], sizeof levels);
}

static void *create_deflate(uint32_t wrapper, samepix_error *error) {
    struct inflate_state *state = calloc(1, sizeof *state);
    if (!state) {
        (void)fail_memory(error);
        return NULL;
    }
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

static const struct compression gzip = {"gzip", {".gz"}, is_gzip, create_gzip, free, inflate_deflate};
static const struct compression zlib = {"zlib",          {".zlib", ".zz"},      is_zlib, create_zlib, free,
                                        inflate_deflate, .has_weak_magic = true};
static const struct compression *const compressions[] = {&gzip, &zlib, &zstd, NULL};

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
