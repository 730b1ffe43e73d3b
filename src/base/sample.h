/* Reading, rounding and writing one sample of any type, at any alignment. */
#ifndef BASE_SAMPLE_H
#define BASE_SAMPLE_H

#include <math.h>
#include <string.h>

#include "base/common.h"

/* How a real number becomes an integer sample. All of them clamp, and turn NaN into 0. */
enum rounding { ROUND_HALF_EVEN, ROUND_HALF_AWAY, ROUND_TOWARD_ZERO, ROUND_HALF_UP };

#define QUIET_NAN_F32 0x7fc00000U
#define QUIET_NAN_F64 0x7ff8000000000000ULL

/* A GPU reads memcpy's source byte by byte, and its buffers are always aligned. */
#ifdef __CUDA_ARCH__
#define UNALIGNED(type) type
#else
#define UNALIGNED(type) unaligned_##type
typedef int16_t unaligned_int16_t __attribute__((aligned(1), may_alias));
typedef uint16_t unaligned_uint16_t __attribute__((aligned(1), may_alias));
typedef int32_t unaligned_int32_t __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_uint32_t __attribute__((aligned(1), may_alias));
typedef int64_t unaligned_int64_t __attribute__((aligned(1), may_alias));
typedef uint64_t unaligned_uint64_t __attribute__((aligned(1), may_alias));
typedef float unaligned_float __attribute__((aligned(1), may_alias));
typedef double unaligned_double __attribute__((aligned(1), may_alias));
#endif
#define READ_AS(type, address) (*(const UNALIGNED(type) *)(address))
#define WRITE_AS(type, address, value) (*(UNALIGNED(type) *)(address) = (type)(value))

SHARED_INLINE size_t type_size(samepix_type type) {
    switch (type) {
    case SAMEPIX_BOOL:
    case SAMEPIX_I8:
    case SAMEPIX_U8: return 1;
    case SAMEPIX_U32:
    case SAMEPIX_I32:
    case SAMEPIX_F32: return 4;
    case SAMEPIX_I64:
    case SAMEPIX_F64: return 8;
    default: return 2;
    }
}

SHARED_INLINE bool type_is_unsigned(samepix_type type) {
    return type == SAMEPIX_U8 || type == SAMEPIX_U16 || type == SAMEPIX_U32 || type == SAMEPIX_BOOL;
}

SHARED_INLINE bool type_is_integer(samepix_type type) {
    return type_is_unsigned(type) || type == SAMEPIX_I8 || type == SAMEPIX_I16 || type == SAMEPIX_I32 ||
           type == SAMEPIX_I64;
}

/* Of an integer type. */
SHARED_INLINE int64_t type_highest(samepix_type type) {
    return type == SAMEPIX_BOOL
               ? 1
               : (int64_t)(UINT64_MAX >> (64 - 8 * type_size(type) + !type_is_unsigned(type)));
}

SHARED_INLINE int64_t type_lowest(samepix_type type) {
    return type_is_unsigned(type) ? 0 : -type_highest(type) - 1;
}

SHARED_INLINE size_t pixel_bytes(samepix_shape shape) {
    return (size_t)shape.channels * type_size(shape.type);
}

SHARED_INLINE size_t row_samples(samepix_shape shape) {
    return (size_t)shape.width * (size_t)shape.channels;
}

SHARED_INLINE size_t row_bytes(samepix_shape shape) {
    return (size_t)shape.width * pixel_bytes(shape);
}

SHARED_INLINE size_t image_bytes(samepix_shape shape) {
    return (size_t)shape.height * row_bytes(shape);
}

SHARED_INLINE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED_INLINE uint32_t float_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED_INLINE float half_to_float(uint16_t half) {
    uint32_t magnitude = (uint32_t)(half & 0x7fff) << 13;
    /* The product moves the exponent's bias from 15 to 127, and normalises subnormals on the way. */
    uint32_t bits = (half & 0x7c00) == 0x7c00 ? magnitude | 0x7f800000U
                                              : float_to_bits(float_from_bits(magnitude) * 0x1p112F);
    return float_from_bits(bits | (uint32_t)(half & 0x8000) << 16);
}

SHARED_INLINE uint16_t half_from_double(double value) {
    if (value != value)
        return 0x7e00;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int sign = (int)(bits >> 48) & 0x8000;
    if (fabs(value) >= 65520)
        return (uint16_t)(sign | 0x7c00);
    int exponent = MAX((int)(bits >> 52 & 0x7ff) - 1023, -14);
    /* Adding 2^(exponent + 42) rounds to 11 bits and leaves them at the bottom of the sum. */
    uint64_t magic_bits = (uint64_t)(exponent + 42 + 1023) << 52;
    double sum;
    memcpy(&sum, &magic_bits, sizeof sum);
    sum += fabs(value);
    memcpy(&bits, &sum, sizeof bits);
    return (uint16_t)(sign | (((exponent + 14) << 10) + (int)(bits - magic_bits)));
}

SHARED_INLINE uint16_t bfloat_from_float(float value) {
    uint32_t bits = float_to_bits(value);
    return value != value ? 0x7fc0 : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Exact: binary64 holds every value of every sample type, but for int64 past 2^53. */
SHARED_INLINE double load_sample(samepix_type type, const void *address) {
    switch (type) {
    case SAMEPIX_BOOL:
    case SAMEPIX_U8: return *(const uint8_t *)address;
    case SAMEPIX_U16: return READ_AS(uint16_t, address);
    case SAMEPIX_U32: return READ_AS(uint32_t, address);
    case SAMEPIX_I8: return *(const int8_t *)address;
    case SAMEPIX_I16: return READ_AS(int16_t, address);
    case SAMEPIX_I32: return READ_AS(int32_t, address);
    case SAMEPIX_I64: return (double)READ_AS(int64_t, address);
    case SAMEPIX_F16: return half_to_float(READ_AS(uint16_t, address));
    case SAMEPIX_BF16: return float_from_bits((uint32_t)READ_AS(uint16_t, address) << 16);
    case SAMEPIX_F32: return READ_AS(float, address);
    default: return READ_AS(double, address);
    }
}

/* For a value that is within the range of its type. The conversion to that type drops the fraction. */
SHARED_INLINE double before_truncation(double value, enum rounding rounding) {
    switch (rounding) {
    case ROUND_HALF_EVEN: return rint(value);
    case ROUND_HALF_AWAY: return value + (value < 0 ? -0.5 : 0.5);
    case ROUND_HALF_UP: return floor(value + 0.5);
    default: return value;
    }
}

SHARED_INLINE int32_t round_into(double value, enum rounding rounding, double low, double high) {
    return value != value ? 0 : (int32_t)before_truncation(CLAMP(value, low, high), rounding);
}

SHARED_INLINE int64_t round_into_64_bits(double value, enum rounding rounding) {
    return value != value    ? 0
           : value >= 0x1p63 ? INT64_MAX
                             : (int64_t)before_truncation(MAX(value, -0x1p63), rounding);
}

/* NaNs are made uniform because their sign and payload vary with the processor and with operand order. */
SHARED_INLINE void store_sample(samepix_type type, void *address, double value, enum rounding rounding) {
    switch (type) {
    case SAMEPIX_U8: *(uint8_t *)address = (uint8_t)round_into(value, rounding, 0, 255); break;
    case SAMEPIX_U16: WRITE_AS(uint16_t, address, round_into(value, rounding, 0, 65535)); break;
    case SAMEPIX_I32: WRITE_AS(int32_t, address, round_into(value, rounding, INT32_MIN, INT32_MAX)); break;
    case SAMEPIX_I64: WRITE_AS(int64_t, address, round_into_64_bits(value, rounding)); break;
    case SAMEPIX_I8: *(int8_t *)address = (int8_t)round_into(value, rounding, INT8_MIN, INT8_MAX); break;
    case SAMEPIX_I16: WRITE_AS(int16_t, address, round_into(value, rounding, INT16_MIN, INT16_MAX)); break;
    case SAMEPIX_U32:
        WRITE_AS(uint32_t, address, round_into_64_bits(value > 0 ? MIN(value, UINT32_MAX) : 0, rounding));
        break;
    case SAMEPIX_BOOL: *(uint8_t *)address = value != 0; break;
    case SAMEPIX_F16: WRITE_AS(uint16_t, address, half_from_double(value)); break;
    case SAMEPIX_BF16: WRITE_AS(uint16_t, address, bfloat_from_float((float)value)); break;
    case SAMEPIX_F32:
        WRITE_AS(uint32_t, address, value != value ? QUIET_NAN_F32 : float_to_bits((float)value));
        break;
    default:
        if (value != value)
            WRITE_AS(uint64_t, address, QUIET_NAN_F64);
        else
            WRITE_AS(double, address, value);
    }
}

#endif
