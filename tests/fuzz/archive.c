/* A zip or tar file, with the archives inside it; and bare Deflate64, which must give the same bytes however
 * it is cut into pieces. */
#include "dataset/containers/deflate64.h"
#include "dataset/containers/kinds.h"
#include "target.h"

enum { MOST_BYTES = 1 << 17, MOST_ENTRIES = 8 };

static size_t inflate_in_pieces(struct bytes input, size_t step, uint8_t *bytes) {
    samepix_error error;
    void *state = deflate64_create(&error);
    struct buffer output = {bytes};
    for (size_t before = SIZE_MAX; before != output.size + (MOST_BYTES - input.size);) {
        struct bytes piece = {input.data, MIN(input.size, step)};
        before = output.size + (MOST_BYTES - input.size);
        output.capacity = MIN(output.size + 7 * step, MOST_BYTES);
        const enum inflation status = deflate64_inflate(state, &piece, &output);
        input = (struct bytes){piece.data, input.size - (size_t)(piece.data - input.data)};
        if (status != INFLATION_GOES_ON)
            break;
    }
    free(state);
    return output.size;
}

static void try_deflate64(struct bytes input) {
    static uint8_t whole[MOST_BYTES], pieces[MOST_BYTES];
    const size_t size = inflate_in_pieces(input, MOST_BYTES, whole);
    require(size == inflate_in_pieces(input, 3, pieces) && !memcmp(whole, pieces, size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct shard_options options = {.zip_encoding = size % 4 ? NULL : "cp949"};
    struct stream stream = {data, .size = (int64_t)size};
    struct contents contents = {0};
    struct buffer member = {0};
    samepix_error error;
    size_t count;
    if (!size)
        return 0;
    try_deflate64((struct bytes){data, size});
    const struct file_kind kind = kind_of_stream("input", &stream);
    if (kind.container && kind.container->list_files &&
        container_list(kind.container, &stream, &options, &contents, &error)) {
        const struct entry *entries = contents_entries(&contents, &count);
        for (size_t index = 0; index < MIN(count, MOST_ENTRIES); index++, member.size = 0)
            if (entries[index].kind != ENTRY_DAMAGE && entries[index].size < MOST_BYTES &&
                container_load(kind.container, &stream, &contents, &entries[index], &member, &error))
                require(member.size <= (size_t)entries[index].size);
    }
    stream_free(&stream);
    contents_free(&contents);
    buffer_free(&member);
    return 0;
}
