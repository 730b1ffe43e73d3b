#include "dataset/containers/deflate64.h"

#include <stdlib.h>

enum { LONGEST_CODE = 15, QUICK_BITS = 10, END_OF_BLOCK = 256 };
enum { LITERALS = 288, DISTANCES = 32, CODE_LENGTHS = 19, WINDOW_BYTES = 1 << 16 };

/* A canonical Huffman code. */
struct code {
    uint16_t quick[1 << QUICK_BITS]; /* a short code's symbol times 16, plus its length; else 0 */
    uint16_t counts[LONGEST_CODE + 1], symbols[LITERALS];
};

/* Each phase takes all of its bits or none, so the input may end anywhere. */
enum phase { BLOCK, STORED_LENGTH, STORED, COUNTS, LENGTH_CODE, LENGTHS, SYMBOL, DISTANCE, MATCH, END };
enum result { GOES_ON, WAITS, DAMAGED };

struct inflater {
    enum phase phase;
    bool is_last;
    uint64_t bits;
    unsigned bit_count;
    unsigned literal_count, distance_count, length_count, filled;
    uint8_t lengths[LITERALS + DISTANCES];
    struct code literals, distances;
    uint32_t left, distance; /* of a stored block or a match */
    uint64_t written;
    uint8_t window[WINDOW_BYTES];
};

void *deflate64_create(samepix_error *error) {
    void *state = calloc(1, sizeof(struct inflater));
    if (!state)
        (void)fail_memory(error);
    return state;
}

/* False if it has more codes than their lengths allow. */
static bool build_code(struct code *code, const uint8_t *lengths, unsigned count) {
    unsigned places[LONGEST_CODE + 1] = {0}, next[LONGEST_CODE + 1] = {0};
    memset(code, 0, sizeof *code);
    for (unsigned symbol = 0; symbol < count; symbol++)
        code->counts[lengths[symbol]]++;
    code->counts[0] = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        places[length] = places[length - 1] + code->counts[length - 1];
        next[length] = 2 * (next[length - 1] + code->counts[length - 1]);
        if (next[length] + code->counts[length] > 1U << length)
            return false;
    }
    for (unsigned symbol = 0; symbol < count; symbol++) {
        const unsigned length = lengths[symbol], word = next[length]++;
        unsigned reversed = 0;
        if (length)
            code->symbols[places[length]++] = (uint16_t)symbol;
        for (unsigned bit = 0; bit < length; bit++)
            reversed |= (word >> bit & 1) << (length - 1 - bit);
        for (; length && length <= QUICK_BITS && reversed < COUNT_OF(code->quick); reversed += 1U << length)
            code->quick[reversed] = (uint16_t)(symbol << 4 | length);
    }
    return true;
}

/* As an entry of `quick`; 0 if no code starts these bits. */
static inline unsigned find_symbol(const struct code *code, uint64_t bits) {
    const unsigned quick = code->quick[bits % COUNT_OF(code->quick)];
    for (unsigned length = 1, word = 0, first = 0, place = 0; !quick && length <= LONGEST_CODE;
         length++, bits >>= 1) {
        word = 2 * word + (bits & 1);
        if (word - first < code->counts[length])
            return (unsigned)code->symbols[place + word - first] << 4 | length;
        place += code->counts[length];
        first = 2 * (first + code->counts[length]);
    }
    return quick;
}

static inline uint32_t take_bits(struct inflater *state, unsigned count) {
    const uint32_t value = (uint32_t)(state->bits & ((UINT64_C(1) << count) - 1));
    state->bits >>= count;
    state->bit_count -= count;
    return value;
}

/* Takes the code that was found, if its extra bits have come too. */
static inline enum result take_symbol(struct inflater *state, unsigned found, unsigned extra_bits) {
    if (state->bit_count < (found ? (found & 15) + extra_bits : LONGEST_CODE))
        return WAITS;
    take_bits(state, found & 15);
    return found ? GOES_ON : DAMAGED;
}

static enum result go_to(struct inflater *state, enum phase phase) {
    state->phase = phase == BLOCK && state->is_last ? END : phase;
    return GOES_ON;
}

static enum result begin_symbols(struct inflater *state) {
    return build_code(&state->literals, state->lengths, state->literal_count) &&
                   build_code(&state->distances, state->lengths + state->literal_count, state->distance_count)
               ? go_to(state, SYMBOL)
               : DAMAGED;
}

static enum result read_block(struct inflater *state) {
    if (state->bit_count < 3)
        return WAITS;
    state->is_last = take_bits(state, 1);
    switch (take_bits(state, 2)) {
    case 0: take_bits(state, state->bit_count % 8); return go_to(state, STORED_LENGTH);
    case 1:
        for (unsigned at = 0; at < COUNT_OF(state->lengths); at++)
            state->lengths[at] = at >= LITERALS ? 5 : at < 144 || at >= 280 ? 8 : at < END_OF_BLOCK ? 9 : 7;
        state->literal_count = LITERALS;
        state->distance_count = DISTANCES;
        return begin_symbols(state);
    case 2: return go_to(state, COUNTS);
    default: return DAMAGED;
    }
}

static enum result read_stored_length(struct inflater *state) {
    if (state->bit_count < 32)
        return WAITS;
    state->left = take_bits(state, 16);
    return (state->left ^ take_bits(state, 16)) == 0xffff ? go_to(state, STORED) : DAMAGED;
}

static enum result read_counts(struct inflater *state) {
    if (state->bit_count < 14)
        return WAITS;
    state->literal_count = take_bits(state, 5) + 257;
    state->distance_count = take_bits(state, 5) + 1;
    state->length_count = take_bits(state, 4) + 4;
    return go_to(state, LENGTH_CODE);
}

/* The code of the lengths is kept in `distances` for now. */
static enum result read_length_code(struct inflater *state) {
    static const uint8_t order[CODE_LENGTHS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[CODE_LENGTHS] = {0};
    if (state->bit_count < 3 * state->length_count)
        return WAITS;
    for (unsigned index = 0; index < state->length_count; index++)
        lengths[order[index]] = (uint8_t)take_bits(state, 3);
    state->filled = 0;
    return build_code(&state->distances, lengths, CODE_LENGTHS) ? go_to(state, LENGTHS) : DAMAGED;
}

/* Below 16, a symbol is a length. 16 repeats the last one, and 17 and 18 give runs of zeros. */
static enum result read_lengths(struct inflater *state) {
    const unsigned found = find_symbol(&state->distances, state->bits), symbol = found >> 4;
    const unsigned extra_bits = symbol < 16    ? 0
                                : symbol == 18 ? 7
                                               : symbol - 14,
                   total = state->literal_count + state->distance_count;
    const enum result result = take_symbol(state, found, extra_bits);
    if (result)
        return result;
    const unsigned count = take_bits(state, extra_bits) + (symbol < 16 ? 1 : symbol == 18 ? 11 : 3);
    if (state->filled + count > total || (symbol == 16 && !state->filled))
        return DAMAGED;
    memset(state->lengths + state->filled,
           symbol < 16    ? (int)symbol
           : symbol == 16 ? state->lengths[state->filled - 1]
                          : 0,
           count);
    state->filled += count;
    return state->filled == total ? begin_symbols(state) : GOES_ON;
}

static inline void put_byte(struct inflater *state, struct buffer *output, uint8_t byte) {
    output->data[output->size++] = state->window[state->written++ % WINDOW_BYTES] = byte;
}

/* The last length has 16 extra bits, where Deflate's has none. */
static inline enum result read_symbol(struct inflater *state, struct buffer *output) {
    enum { LAST_LENGTH = 28 };
    const unsigned found = find_symbol(&state->literals, state->bits), symbol = found >> 4;
    const unsigned rank = symbol > END_OF_BLOCK ? symbol - END_OF_BLOCK - 1 : 0,
                   extra_bits = rank == LAST_LENGTH ? 16
                                : rank < 8          ? 0
                                                    : rank / 4 - 1;
    const enum result result =
        output->size == output->capacity ? WAITS : take_symbol(state, found, extra_bits);
    if (result || rank > LAST_LENGTH)
        return result ? result : DAMAGED;
    if (symbol < END_OF_BLOCK) {
        put_byte(state, output, (uint8_t)symbol);
        return GOES_ON;
    }
    state->left = 3 + take_bits(state, extra_bits) +
                  (rank == LAST_LENGTH ? 0
                   : rank < 8          ? rank
                                       : (4 + rank % 4) << extra_bits);
    return go_to(state, symbol == END_OF_BLOCK ? BLOCK : DISTANCE);
}

static enum result read_distance(struct inflater *state) {
    const unsigned found = find_symbol(&state->distances, state->bits), rank = found >> 4,
                   extra_bits = rank < 4 ? 0 : rank / 2 - 1;
    const enum result result = take_symbol(state, found, extra_bits);
    if (result)
        return result;
    state->distance = 1 + take_bits(state, extra_bits) + (rank < 4 ? rank : (2 + rank % 2) << extra_bits);
    return state->distance <= state->written ? go_to(state, MATCH) : DAMAGED;
}

static enum result copy_match(struct inflater *state, struct buffer *output) {
    for (; state->left && output->size < output->capacity; state->left--)
        put_byte(state, output, state->window[(state->written - state->distance) % WINDOW_BYTES]);
    return state->left ? WAITS : go_to(state, SYMBOL);
}

static enum result copy_stored(struct inflater *state, struct bytes *input, struct buffer *output) {
    for (; state->left && (state->bit_count || input->size) && output->size < output->capacity;
         state->left--) {
        input->size -= !state->bit_count;
        put_byte(state, output, state->bit_count ? (uint8_t)take_bits(state, 8) : *input->data++);
    }
    return state->left ? WAITS : go_to(state, BLOCK);
}

enum inflation deflate64_inflate(void *context, struct bytes *input, struct buffer *output) {
    struct inflater *state = context;
    struct bytes rest = *input;
    struct buffer room = *output;
    enum result result = GOES_ON;
    while (!result && state->phase != END) {
        /* The longest phase takes 57 bits. */
        for (; state->bit_count <= 56 && rest.size; state->bit_count += 8, rest.size--)
            state->bits |= (uint64_t)*rest.data++ << state->bit_count;
        switch (state->phase) {
        case SYMBOL: result = read_symbol(state, &room); break;
        case DISTANCE: result = read_distance(state); break;
        case MATCH: result = copy_match(state, &room); break;
        case STORED: result = copy_stored(state, &rest, &room); break;
        case STORED_LENGTH: result = read_stored_length(state); break;
        case COUNTS: result = read_counts(state); break;
        case LENGTH_CODE: result = read_length_code(state); break;
        case LENGTHS: result = read_lengths(state); break;
        default: result = read_block(state);
        }
    }
    *input = rest;
    *output = room;
    return result == DAMAGED ? INFLATION_DAMAGED : result ? INFLATION_GOES_ON : INFLATION_ENDED;
}
