/* The instructions on registers, with PTX's rules for NaN, saturation and shifts. */
#include <math.h>

#include "machine.h"

/* Sets each lane of `result` to an expression of that lane's a, b, c and d. */
#define FOR_LANES(TYPE, READ, WRITE, expression)                                                             \
    EACH_LANE {                                                                                              \
        __attribute__((unused)) const TYPE a = READ(in[0][lane]), b = READ(in[1][lane]),                     \
                                           c = READ(in[2][lane]), d = READ(in[3][lane]);                     \
        result[lane] = WRITE(expression);                                                                    \
    }                                                                                                        \
    return true
#define EXTENDED(value) extend(value, type)
#define BITS(expression) FOR_LANES(uint64_t, , , expression)
#define INTEGERS(expression) FOR_LANES(uint64_t, EXTENDED, , expression)
#define REALS(expression)                                                                                    \
    if (type.bits == 32) {                                                                                   \
        FOR_LANES(float, to_single, from_single, expression);                                                \
    }                                                                                                        \
    FOR_LANES(double, to_double, from_double, expression)
#define REAL_VALUE(bits) real_value(bits, type)

static float to_single(uint64_t bits) {
    return (union {
               uint32_t bits;
               float value;
           }){(uint32_t)bits}
        .value;
}

static double to_double(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){bits}
        .value;
}

/* A GPU has one NaN in binary32, and it is not the host's. */
static uint64_t from_single(float value) {
    return value != value ? 0x7fffffff
                          : (union {
                                float value;
                                uint32_t bits;
                            }){value}
                                .bits;
}

static uint64_t from_double(double value) {
    return (union {
               double value;
               uint64_t bits;
           }){value}
        .bits;
}

static double real_value(uint64_t bits, struct type type) {
    return type.bits == 32 ? to_single(bits) : to_double(bits);
}

static uint64_t real_bits(double value, struct type type) {
    return type.bits == 32 ? from_single((float)value) : from_double(value);
}

static bool is_less(uint64_t a, uint64_t b, struct type type) {
    return type.kind == 's' ? (int64_t)a < (int64_t)b : a < b;
}

/* Each hex digit of `choices` names one of eight bytes, and its top bit asks for that byte's sign. */
static uint64_t permute(uint64_t low, uint64_t high, uint64_t choices) {
    const uint64_t bytes = (uint32_t)low | high << 32;
    uint64_t result = 0;
    for (int place = 0; place < 4; place++, choices >>= 4) {
        const uint64_t byte = bytes >> 8 * (choices & 7) & 255;
        result |= (choices & 8 ? byte / 128 * 255 : byte) << 8 * place;
    }
    return result;
}

/* Fields of `a`, of `bits` bits each, times the low bytes of `b`. The arguments after those are sign bits, or
 * 0. */
ALWAYS_INLINE uint32_t dot(uint32_t a, uint32_t b, int bits, int32_t a_sign, int32_t b_sign) {
    int32_t sum = 0;
    for (int term = 0; term < 32 / bits; term++)
        sum += (((int32_t)(a >> bits * term & ((1U << bits) - 1)) ^ a_sign) - a_sign) *
               (((int32_t)(b >> 8 * term & 255) ^ b_sign) - b_sign);
    return (uint32_t)sum;
}

/* Of extended operands. A zero divisor has no defined result, and may stand in a lane that is not running. */
static uint64_t quotient(uint64_t a, uint64_t b, struct type type) {
    if (type.kind == 's' && b == UINT64_MAX)
        return -a;
    return !b ? UINT64_MAX : type.kind == 's' ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
}

static uint64_t high_product(uint64_t a, uint64_t b, struct type type) {
    return type.kind == 's' ? (uint64_t)((__int128)(int64_t)a * (int64_t)b >> type.bits)
                            : (uint64_t)((unsigned __int128)a * b >> type.bits);
}

static uint64_t shift_right(uint64_t value, uint32_t count, struct type type) {
    return type.kind == 's' ? (uint64_t)((int64_t)value >> MIN(count, 63)) : count < 64 ? value >> count : 0;
}

static uint64_t extract_field(uint64_t value, uint8_t start, uint8_t length, struct type type) {
    return length ? extend(shift_right(value, start, type), (struct type){type.kind, MIN(length, 64)}) : 0;
}

static uint64_t insert_field(uint64_t field, uint64_t into, uint8_t start, uint8_t length) {
    return start < 64 ? (into & ~(low_bits(length) << start)) | (field & low_bits(length)) << start : into;
}

static bool on_integers(const struct instruction *instruction, const uint64_t *const in[4],
                        uint64_t *restrict result) {
    const struct type type = instruction->type;
    const int32_t a_sign = type.kind == 's' ? 128 : 0,
                  b_sign = instruction->source_type.kind == 's' ? 128 : 0;
    switch (instruction->opcode) {
    case OP_add: BITS(a + b);
    case OP_sub: BITS(a - b);
    case OP_neg: BITS(-a);
    case OP_and: BITS(a & b);
    case OP_or: BITS(a | b);
    case OP_xor: BITS(a ^ b);
    case OP_not: BITS(~a);
    case OP_shl: BITS((uint32_t)b < 64 ? a << (uint32_t)b : 0);
    case OP_shr: BITS(shift_right(EXTENDED(a), (uint32_t)b, type));
    case OP_bfe: BITS(extract_field(EXTENDED(a), (uint8_t)b, (uint8_t)c, type));
    case OP_bfi: BITS(insert_field(a, b, (uint8_t)c, (uint8_t)d));
    case OP_prmt: BITS(permute(a, b, c));
    case OP_dp4a: BITS(c + dot((uint32_t)a, (uint32_t)b, 8, a_sign, b_sign));
    case OP_dp2a:
        BITS(c + dot((uint32_t)a, (uint32_t)b >> (HAS(instruction, hi) ? 16 : 0), 16, a_sign << 8, b_sign));
    case OP_abs: INTEGERS((int64_t)a < 0 ? -a : a);
    case OP_min: INTEGERS(is_less(a, b, type) ? a : b);
    case OP_max: INTEGERS(is_less(a, b, type) ? b : a);
    case OP_div: INTEGERS(quotient(a, b, type));
    case OP_rem: INTEGERS(a - quotient(a, b, type) * b);
    case OP_mul:
    case OP_mad: {
        const uint64_t addend = instruction->opcode == OP_mad ? UINT64_MAX : 0;
        if (HAS(instruction, hi)) {
            BITS(high_product(EXTENDED(a), EXTENDED(b), type) + (c & addend));
        }
        BITS(EXTENDED(a) * EXTENDED(b) + (c & addend));
    }
    default: return false;
    }
}

/* A NaN loses to any number, and -0 is less than +0. */
static double least(double a, double b) {
    return a == b ? (signbit(a) ? a : b) : fmin(a, b);
}

static bool on_reals(const struct instruction *instruction, const uint64_t *const in[4],
                     uint64_t *restrict result) {
    const struct type type = instruction->type;
    const uint64_t sign = UINT64_C(1) << (type.bits - 1);
    switch (instruction->opcode) {
    case OP_abs: BITS(a & ~sign);
    case OP_neg: BITS(a ^ sign);
    case OP_min: BITS(real_bits(least(REAL_VALUE(a), REAL_VALUE(b)), type));
    case OP_max: BITS(real_bits(-least(-REAL_VALUE(a), -REAL_VALUE(b)), type));
    default: break;
    }
    /* Without this modifier the assembler would be free to fuse, so no one result is right. */
    if (!HAS(instruction, rn))
        return false;
    switch (instruction->opcode) {
    case OP_add: REALS(a + b);
    case OP_sub: REALS(a - b);
    case OP_mul: REALS(a * b);
    case OP_div: REALS(a / b);
    case OP_rcp: REALS(1 / a);
    case OP_fma: REALS(_Generic(a, float : fmaf, double : fma)(a, b, c));
    default: return false;
    }
}

static bool compare(const struct instruction *instruction, const uint64_t *const in[4],
                    uint64_t *restrict result) {
    enum { LESS = 1, EQUAL = 2, MORE = 4, UNORDERED = 8 };
    /* In the order of MODIFIERS: the outcomes for which each test is true. */
    static const uint8_t outcomes[] = {EQUAL,
                                       LESS | MORE,
                                       LESS,
                                       LESS | EQUAL,
                                       MORE,
                                       MORE | EQUAL,
                                       UNORDERED | EQUAL,
                                       UNORDERED | LESS | MORE,
                                       UNORDERED | LESS,
                                       UNORDERED | LESS | EQUAL,
                                       UNORDERED | MORE,
                                       UNORDERED | MORE | EQUAL,
                                       UNORDERED,
                                       LESS | EQUAL | MORE};
    const struct type type = instruction->type;
    const size_t test = (size_t)__builtin_ctzll(instruction->modifiers);
    if (test >= COUNT_OF(outcomes))
        return false;
    const int wanted = outcomes[test];
    if (type.kind == 'f') {
        FOR_LANES(double, REAL_VALUE, ,
                  !!(wanted & (a < b    ? LESS
                               : a == b ? EQUAL
                               : a > b  ? MORE
                                        : UNORDERED)));
    }
    INTEGERS(!!(wanted & (a == b ? EQUAL : is_less(a, b, type) ? LESS : MORE)));
}

static double round_as_asked(const struct instruction *instruction, double value) {
    return HAS(instruction, rni)   ? rint(value)
           : HAS(instruction, rzi) ? trunc(value)
           : HAS(instruction, rmi) ? floor(value)
           : HAS(instruction, rpi) ? ceil(value)
                                   : value;
}

/* A NaN becomes 0 only from binary32 to fewer than 64 bits. */
static uint64_t saturate(double value, struct type from, struct type to) {
    const uint64_t top_bit = UINT64_C(1) << (to.bits - 1);
    const double half = (double)top_bit;
    if (value != value)
        return from.bits == 32 && to.bits < 64 ? 0 : top_bit;
    if (to.kind == 's')
        return value >= half ? top_bit - 1 : (uint64_t)(int64_t)MAX(value, -half);
    return value >= 2 * half ? low_bits(to.bits) : (uint64_t)MAX(value, 0);
}

static bool convert(const struct instruction *instruction, const uint64_t *const in[4],
                    uint64_t *restrict result) {
    const struct type type = instruction->source_type, to = instruction->type;
    if (type.kind == 'f' && to.kind == 'f') {
        BITS(real_bits(round_as_asked(instruction, REAL_VALUE(a)), to));
    }
    if (type.kind == 'f') {
        BITS(saturate(round_as_asked(instruction, REAL_VALUE(a)), type, to));
    }
    if (to.kind != 'f') {
        INTEGERS(extend(a, to));
    }
    if (to.bits == 32) {
        INTEGERS(from_single(type.kind == 's' ? (float)(int64_t)a : (float)a));
    }
    INTEGERS(from_double(type.kind == 's' ? (double)(int64_t)a : (double)a));
}

static bool compute(const struct instruction *instruction, const uint64_t *const in[4],
                    uint64_t *restrict result) {
    const int half = instruction->type.bits / 2;
    switch (instruction->opcode) {
    case OP_mov:
        if (instruction->operand_count == 2) {
            BITS(a);
        }
        REQUIRE(instruction->operand_count == 3);
        BITS((a & low_bits((uint64_t)half)) | b << half);
    case OP_cvta: BITS(HAS(instruction, to) ? a - window_of(instruction) : a + window_of(instruction));
    case OP_selp: BITS(c & 1 ? a : b);
    case OP_setp: return compare(instruction, in, result);
    case OP_cvt: return convert(instruction, in, result);
    default: return (instruction->type.kind == 'f' ? on_reals : on_integers)(instruction, in, result);
    }
}

static void write_lanes(uint64_t *restrict target, const uint64_t *restrict values, uint32_t mask) {
    if (mask == ALL_LANES)
        memcpy(target, values, sizeof(lanes));
    else
        for (; mask; mask &= mask - 1)
            target[__builtin_ctz(mask)] = values[__builtin_ctz(mask)];
}

/* A move to a vector, which cuts a value into equal parts. */
static void split(const struct instruction *instruction, lanes *registers, uint32_t mask) {
    const uint32_t parts = instruction->operand_count - 1;
    REQUIRE(instruction->opcode == OP_mov);
    for (uint32_t part = 0; part < parts; part++) {
        lanes result;
        EACH_LANE
        result[lane] = registers[instruction->operands[parts]][lane] >> instruction->type.bits / parts * part;
        write_lanes(registers[instruction->operands[part]], result, mask);
    }
}

void execute_arithmetic(const struct instruction *instruction, lanes *registers, uint32_t mask) {
    const uint32_t *operands = instruction->operands;
    const uint64_t *const in[] = {registers[operands[1]], registers[operands[2]], registers[operands[3]],
                                  registers[operands[4]]};
    lanes result;
    if (instruction->has_vector_result)
        split(instruction, registers, mask);
    else if (compute(instruction, in, result))
        write_lanes(registers[operands[0]], result, mask);
    else
        emulator_abort("this PTX is not known: %s", instruction->text);
}
