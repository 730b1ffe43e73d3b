#include "codecs/jpeg/block_writer.h"

#include <string.h>

void prefixes_build(struct prefixes *prefixes, const uint8_t *codes) {
    const uint8_t *symbol = codes + LONGEST_CODE;
    for (unsigned length = 1, code = 0; length <= LONGEST_CODE; length++, code *= 2) {
        for (int left = codes[length - 1]; left; left--, code++, symbol++) {
            const unsigned size = *symbol & 15U, index = 2 * KIND_BY_SIZE * size + (*symbol >> 4U);
            prefixes->bits[index] = code << size;
            /* A negative value is stored with its bits inverted. */
            prefixes->bits[index + 2 * KIND_NEGATIVE] = ((code + 1) << size) - 1;
            prefixes->lengths[index] = prefixes->lengths[index + 2 * KIND_NEGATIVE] =
                (uint8_t)(length + size);
        }
    }
}

ALWAYS_INLINE void put(struct bit_writer *writer, const struct prefixes *prefixes, size_t index,
                       int64_t value) {
    const size_t length = prefixes->lengths[index];
    writer->bits = (writer->bits << length) + (prefixes->bits[index] + (uint64_t)value);
    writer->count += length;
}

/* Leaves room for two symbols. */
ALWAYS_INLINE void flush(struct bit_writer *writer) {
    const uint64_t word = __builtin_bswap64(writer->bits << (-writer->count & 63));
    memcpy(writer->next, &word, sizeof word);
    writer->next += writer->count / 8;
    writer->count %= 8;
}

/* The code for sixteen zeros is that of a zero after fifteen others. So such zeros only need to be marked. */
ALWAYS_INLINE uint64_t mark_long_runs(uint64_t marks) {
    const uint64_t up_to_last = UINT64_MAX >> __builtin_clzll(marks);
    for (;;) {
        uint64_t starts = ~marks & up_to_last;
        UNROLLED
        for (int length = 1; length < LONGEST_RUN; length *= 2)
            starts &= starts >> length;
        if (__builtin_expect(!starts, 1))
            return marks;
        marks |= (starts & -starts) << (LONGEST_RUN - 1);
    }
}

ALWAYS_INLINE void put_next(struct bit_writer *writer, const struct prefixes *ac,
                            const struct coded_block *block, uint64_t *marks, size_t *last) {
    const size_t place = (size_t)__builtin_ctzll(*marks);
    put(writer, ac, 2 * (size_t)block->kinds[place] + (place - *last) - 1, block->values[place]);
    *marks &= *marks - 1;
    *last = place;
}

ALWAYS_INLINE void write_block(struct bit_writer *writer, const struct coded_block *block,
                               struct component_coder *coder) {
    const struct prefixes *ac = coder->ac;
    const int32_t difference = block ? block->values[0] - coder->last_dc : 0;
    coder->last_dc += difference;
    put(writer, coder->dc, 2 * (size_t)kind_of(difference), difference);
    size_t last = 0;
    for (uint64_t marks = block ? mark_long_runs(block->nonzeros | 1) - 1 : 0; marks;) {
        put_next(writer, ac, block, &marks, &last);
        flush(writer);
        if (!marks)
            break;
        put_next(writer, ac, block, &marks, &last);
    }
    const size_t end_length = last == BLOCK_SIZE - 1 ? 0 : ac->lengths[0];
    writer->bits = writer->bits << end_length | (end_length ? ac->bits[0] : 0);
    writer->count += end_length;
    flush(writer);
}

ALWAYS_INLINE void write_blocks(struct bit_writer *given, const struct block_turn *turns, size_t count) {
    struct bit_writer writer = *given;
    for (size_t index = 0; index < count; index++)
        write_block(&writer, turns[index].block, turns[index].coder);
    *given = writer;
}

void blocks_write(struct bit_writer *writer, const struct block_turn *turns, size_t count) {
    write_blocks(writer, turns, count);
}

#ifdef __x86_64__
__attribute__((target("bmi,bmi2,lzcnt,movbe"))) void
blocks_write_avx2(struct bit_writer *writer, const struct block_turn *turns, size_t count) {
    write_blocks(writer, turns, count);
}
#endif
