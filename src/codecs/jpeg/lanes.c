#include "codecs/jpeg/lanes.h"

#include <string.h>

/* A turn is three steps of each lane and a refill. A block takes at least two steps, and with its share of
 * the spare slots has at most two slots. */
enum { STEPS_PER_TURN = 3, MAX_TURN_PLACES = STEPS_PER_TURN * BLOCK_SIZE, USUAL_TURN_BITS = 32 };
enum { FEWEST_TURNS = 4, MOST_TURNS = 64 };
/* Most lanes are in step by this mark. */
enum { LIKELY_MARK = 0 };

_Static_assert(MOST_TURNS *STEPS_PER_TURN *(FENCE_BYTES + 1) +
                       2 * MAX_MCU_BLOCKS * BLOCK_SIZE * (LONGEST_CODE + LONGEST_DC_VALUE) / 8 + 64 <=
                   WINDOW_MARGIN,
               "a lane stays within the window's margin");

/* The first bit is the highest of `word`. Its lowest set bit is no data, and tells how many have been taken
 * since it was loaded from `next`. */
struct reader {
    uint64_t word;
    size_t place;
};

ALWAYS_INLINE uint64_t load_word(const uint8_t *next, size_t taken) {
    uint64_t word;
    memcpy(&word, next, sizeof word);
    return (__builtin_bswap64(word) | 1) << taken;
}

ALWAYS_INLINE void refill(struct reader *reader, const uint8_t **next) {
    const size_t taken = (size_t)__builtin_ctzll(reader->word);
    *next += taken / 8;
    reader->word = load_word(*next, taken % 8);
}

ALWAYS_INLINE struct reader reader_at(const struct track *track, struct position at, const uint8_t **next) {
    *next = track->bytes->window + at.bit / 8;
    return (struct reader){load_word(*next, at.bit % 8), at.place};
}

ALWAYS_INLINE struct position position_of(const struct track *track, struct reader reader,
                                          const uint8_t *next) {
    return (struct position){8 * (size_t)(next - track->bytes->window) + (size_t)__builtin_ctzll(reader.word),
                             reader.place};
}

static bool ends_mcu(const struct track *track, size_t place) {
    const struct mcu_layout *layout = &track->tables->layout;
    return (place & (layout->size - 1)) == layout->last_place;
}

/* Between MCUs, passes a fence that has nothing but padding before it. */
static bool pass_fence(struct track *track, struct position *at) {
    const struct mcu_layout *layout = &track->tables->layout;
    if (load_word(track->bytes->window + at->bit / 8, at->bit % 8) >> (64 - LONGEST_CODE) != UINT16_MAX)
        return false;
    const size_t fence = scan_bytes_next_fence(track->bytes, at->bit);
    if (at->bit + 8 <= fence)
        return false;
    int16_t *mcu = track->coefficients + at->place - layout->last_place;
    mcu[marker_flag_place(layout)] = 1;
    if (at->bit > fence)
        mcu[0] = 0;
    at->bit = fence + 8 * FENCE_BYTES;
    return true;
}

/* A lane that is not in step yet must go on, so a block with a bad code only loses its tag. */
__attribute__((cold, noinline)) static struct position pass_bad_code(struct track *track,
                                                                     struct position at) {
    const struct slot *slot = &track->tables->slots[at.place / BLOCK_SIZE % MAX_SLOTS];
    if (ends_mcu(track, at.place) && pass_fence(track, &at))
        return at;
    if (!slot->ac)
        at.place = at.place / BLOCK_SIZE * BLOCK_SIZE - 1;
    else if (at.place % BLOCK_SIZE == LAST_PLACE)
        at.place += slot->next_step;
    else
        at.place |= LAST_PLACE;
    track->coefficients[at.place / BLOCK_SIZE * BLOCK_SIZE] = 0;
    at.bit++;
    return at;
}

/* Returns false if there is no sound symbol. */
ALWAYS_INLINE bool take_long_symbol(struct track *track, struct reader *reader) {
    const struct slot *slot = &track->tables->slots[reader->place / BLOCK_SIZE % MAX_SLOTS];
    const bool is_dc = reader->place % BLOCK_SIZE == LAST_PLACE;
    const struct code_list *list = is_dc ? slot->next_dc : slot->ac;
    const uint16_t top = (uint16_t)(reader->word >> (64 - LONGEST_CODE));
    if (!list || top >= list->limits[LONGEST_CODE - 1])
        return false;
    uint16_t length = 1;
    _Pragma("GCC unroll 1") for (int index = 0; index < LONGEST_CODE; index++) length =
        (uint16_t)(length + (top >= list->limits[index]));
    const int symbol = list->symbols[(top >> (LONGEST_CODE - length)) + list->offsets[length]],
              size = symbol & 15;
    if (!symbol_is_sound(symbol, is_dc))
        return false;
    const uint64_t rest = reader->word << length;
    const int value = (int)(rest >> 1 >> (63 - size)) - (int)(~rest >> 63) * ((1 << size) - 1);
    reader->word = rest << size;
    reader->place += is_dc ? slot->next_step : (size_t)(symbol >> 4) + 1;
    track->coefficients[reader->place] = (int16_t)(value + (is_dc ? DC_TAG : 0));
    reader->place |= is_dc || symbol ? 0 : LAST_PLACE;
    return true;
}

ALWAYS_INLINE void step_slowly(struct track *track, struct reader *reader, const uint8_t **next) {
    refill(reader, next);
    if (__builtin_expect(take_long_symbol(track, reader), 1))
        refill(reader, next);
    else
        *reader = reader_at(track, pass_bad_code(track, position_of(track, *reader, *next)), next);
}

ALWAYS_INLINE const struct entry *look_up(const struct track *track, struct reader reader) {
    const size_t state = reader.place % STATES;
    const struct entry *entry = track->choice.tables[state] + (reader.word >> track->choice.shifts[state]);
    /* Else the compiler keeps both parts of the address. */
    __asm__("" : "+r"(entry));
    return entry;
}

ALWAYS_INLINE void step(struct track *track, struct reader *reader, const uint8_t **next,
                        const struct entry *entry) {
    const size_t bits = entry->bits;
    if (__builtin_expect(!bits, 0)) {
        step_slowly(track, reader, next);
        return;
    }
    const int16_t value = (int16_t)((reader->word >> entry->other_bits) + (uint16_t)entry->offset);
    const size_t first_place = reader->place + entry->first_step, place = reader->place + entry->step,
                 end_mask = entry->end_mask;
    reader->word <<= bits;
    track->coefficients[first_place] = (int16_t)entry->first_value;
    track->coefficients[place] = value;
    reader->place = place | end_mask;
}

/* Zeros the blocks up to this place, and those of the MCU after it. */
ALWAYS_INLINE void wipe(struct track *track, struct lane *lane, size_t place) {
    typedef int16_t piece __attribute__((vector_size(32), may_alias));
    const struct mcu_layout layout = track->tables->layout;
    const bool has_restarts = track->bytes->has_restarts;
    size_t wiped = lane->wiped;
    for (; wiped <= place + layout.size; wiped += layout.size) {
        int16_t *mcu = track->coefficients + wiped;
        for (int block = -layout.chroma_blocks; block < layout.luma_blocks; block++) {
            /* Volatile, or it becomes a slow string instruction. */
            volatile piece *pieces =
                (piece *)(mcu + (block < 0 ? (ptrdiff_t)layout.last_place + 1 : 0) + block * BLOCK_SIZE);
            pieces[0] = (piece){0};
            pieces[1] = (piece){0};
            pieces[2] = (piece){0};
            pieces[3] = (piece){0};
        }
        if (has_restarts)
            mcu[marker_flag_place(&layout)] = 0;
    }
    lane->wiped = wiped;
}

ALWAYS_INLINE void take_turns(struct track *track, struct lane *const *lanes, int count, size_t turns) {
    struct reader readers[LANES];
    const uint8_t *nexts[LANES];
    const struct entry *entries[LANES];
    UNROLLED
    for (int lane = 0; lane < count; lane++) {
        readers[lane] = reader_at(track, lanes[lane]->at, &nexts[lane]);
        entries[lane] = look_up(track, readers[lane]);
    }
    do {
        UNROLLED
        for (int number = 1; number <= STEPS_PER_TURN; number++) {
            UNROLLED
            for (int lane = 0; lane < count; lane++) {
                step(track, &readers[lane], &nexts[lane], entries[lane]);
                if (number == STEPS_PER_TURN) {
                    /* The pointers stay in memory, to leave the registers to what each step needs. */
                    __asm__("" : "+m"(nexts[lane]));
                    refill(&readers[lane], &nexts[lane]);
                    __asm__("" : "+m"(nexts[lane]));
                }
                entries[lane] = look_up(track, readers[lane]);
            }
        }
    } while (--turns);
    UNROLLED
    for (int lane = 0; lane < count; lane++)
        lanes[lane]->at = position_of(track, readers[lane], nexts[lane]);
}

static size_t turns_left(const struct lane *lane) {
    if (lane->at.bit >= lane->end_bit || lane->at.place >= lane->end_place)
        return 0;
    return MIN((lane->end_bit - lane->at.bit) / USUAL_TURN_BITS,
               (lane->end_place - lane->at.place) / MAX_TURN_PLACES);
}

typedef void turn_taker(struct track *track, struct lane *const *lanes, size_t turns);

ALWAYS_INLINE void run(struct track *track, struct lane *lanes, int count, turn_taker *const *takers) {
    for (;;) {
        struct lane *running[LANES];
        int running_count = 0;
        size_t turns = MOST_TURNS;
        for (struct lane *lane = lanes; lane < lanes + count; lane++) {
            const size_t left = turns_left(lane);
            if (left >= FEWEST_TURNS) {
                running[running_count++] = lane;
                turns = MIN(turns, left);
            }
        }
        if (!running_count)
            return;
        for (int index = 0; index < running_count; index++)
            wipe(track, running[index], running[index]->at.place + turns * MAX_TURN_PLACES);
        takers[running_count - 1](track, running, turns);
        for (int index = 0; index < running_count; index++) {
            struct lane *lane = running[index];
            if (lane->mark_count == LIKELY_MARK && lane > lanes)
                lane[-1].end_bit = MIN(lane->at.bit, lane->end_bit);
            if (lane->mark_count < MAX_MARKS)
                lane->marks[lane->mark_count++] = lane->at;
        }
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): attributes take none */
#define TURN_TAKER(name, count, attributes)                                                                  \
    attributes static void name##_##count(struct track *track, struct lane *const *lanes, size_t turns) {    \
        take_turns(track, lanes, count, turns);                                                              \
    }
#define LANES_RUNNER(name, attributes)                                                                       \
    TURN_TAKER(name, 1, attributes)                                                                          \
    TURN_TAKER(name, 2, attributes)                                                                          \
    TURN_TAKER(name, 3, attributes)                                                                          \
    TURN_TAKER(name, 4, attributes)                                                                          \
    attributes void name(struct track *track, struct lane *lanes, int count) {                               \
        static turn_taker *const takers[LANES] = {name##_1, name##_2, name##_3, name##_4};                   \
        run(track, lanes, count, takers);                                                                    \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

LANES_RUNNER(lanes_run, )
#ifdef __x86_64__
/* BMI2's shifts take their count in any register, and leave their source alone. */
LANES_RUNNER(lanes_run_avx2, __attribute__((target("avx2,bmi,bmi2"))))
#endif

/* Single steps, to the end of an MCU or to the first position from `bit` on. */
static void step_on(struct track *track, struct lane *lane, size_t bit) {
    const uint8_t *next;
    struct reader reader = reader_at(track, lane->at, &next);
    wipe(track, lane, reader.place);
    do {
        step(track, &reader, &next, look_up(track, reader));
        refill(&reader, &next);
        lane->at = position_of(track, reader, next);
    } while (lane->at.bit < bit && !ends_mcu(track, reader.place));
}

size_t lane_join(struct track *track, struct lane *lane, const struct lane *next) {
    for (const struct position *mark = next->marks; mark < next->marks + next->mark_count; mark++) {
        while (lane->at.bit < mark->bit && lane->at.place < lane->end_place)
            step_on(track, lane, mark->bit);
        if (lane->at.bit == mark->bit && !((lane->at.place ^ mark->place) & (track->tables->layout.size - 1)))
            return mark->place;
    }
    return 0;
}

void lane_finish(struct track *track, struct lane *lane, size_t bit) {
    while (!ends_mcu(track, lane->at.place) || (lane->at.bit < bit && lane->at.place < lane->end_place))
        step_on(track, lane, SIZE_MAX);
    pass_fence(track, &lane->at);
}

void lane_start(const struct track *track, struct lane *lane, int number, size_t bit, size_t end_bit) {
    const size_t start = (size_t)number * LANE_ROOM;
    lane->at = (struct position){bit, start + track->tables->layout.last_place};
    lane->end_bit = end_bit;
    lane->end_place = start + LANE_PLACES;
    lane->wiped = start + track->tables->layout.size;
    lane->mark_count = 0;
}

void track_init(struct track *track, const struct huffman_tables *tables, const struct scan_bytes *bytes) {
    track->choice = tables->choice;
    track->tables = tables;
    track->bytes = bytes;
}
