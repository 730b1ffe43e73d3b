/* load_sample() and store_sample() for vectors. */

static inline bool loads_f32(samepix_type type) {
    return type == SAMEPIX_U8 || type == SAMEPIX_U16 || type == SAMEPIX_I16 || type == SAMEPIX_I32 ||
           type == SAMEPIX_F32;
}

ALWAYS_INLINE ints load_integers(samepix_type type, const uint8_t *address) {
    return type == SAMEPIX_U8    ? load_u8(address)
           : type == SAMEPIX_U16 ? load_u16(address)
           : type == SAMEPIX_I16 ? (load_u16(address) ^ 0x8000) - 0x8000
                                 : load_ints(address);
}

ALWAYS_INLINE floats load_f32(samepix_type type, const uint8_t *address) {
    if (type == SAMEPIX_F32)
        return (floats)load_ints(address);
    return __builtin_convertvector(load_integers(type, address), floats);
}

static inline bool stores_f32(samepix_type type, enum rounding rounding) {
    return type == SAMEPIX_F32 ||
           ((type == SAMEPIX_U8 || type == SAMEPIX_U16) &&
            (rounding == ROUND_HALF_EVEN || rounding == ROUND_TOWARD_ZERO)) ||
           (type == SAMEPIX_I16 && rounding == ROUND_HALF_EVEN);
}

ALWAYS_INLINE ints nan_lanes(floats values) {
    return values != values; // NOLINT(misc-redundant-expression)
}

ALWAYS_INLINE floats with_uniform_nans(floats values) {
    return SELECT(nan_lanes(values), SPLAT(unsigneds, QUIET_NAN_F32), values);
}

ALWAYS_INLINE void store_f32(samepix_type type, uint8_t *address, floats values, enum rounding rounding) {
    if (type == SAMEPIX_F32) {
        values = with_uniform_nans(values);
        memcpy(address, &values, sizeof values);
        return;
    }
    if (type == SAMEPIX_I16) {
        values = SELECT(nan_lanes(values), (floats){0}, values);
        values = SELECT(values < INT16_MIN, SPLAT(floats, (float)INT16_MIN), values);
        values = SELECT(values > INT16_MAX, SPLAT(floats, (float)INT16_MAX), values);
        store_u16(address, round_half_even(values) & 0xffff);
        return;
    }
    values = SELECT(values > 0, values, (floats){0});
    values = SELECT(values > 65535, SPLAT(floats, 65535.0F), values);
    ints whole =
        rounding == ROUND_HALF_EVEN ? round_half_even(values) : __builtin_convertvector(values, ints);
    if (type == SAMEPIX_U8)
        store_u8(address, whole);
    else
        store_u16(address, whole);
}

static inline bool loads_f64(samepix_type type) {
    return loads_f32(type) || type == SAMEPIX_F64;
}

ALWAYS_INLINE doubles load_f64(samepix_type type, const uint8_t *address) {
    if (type == SAMEPIX_F64)
        return (doubles)load_ints(address);
    if (type == SAMEPIX_F32)
        return floats_to_doubles((floats)load_ints(address));
    return ints_to_doubles(load_integers(type, address));
}

static inline bool stores_f64(samepix_type type, enum rounding rounding) {
    return type == SAMEPIX_F64 || type == SAMEPIX_F32 ||
           ((type == SAMEPIX_U16 || type == SAMEPIX_I32) && rounding == ROUND_HALF_AWAY);
}

ALWAYS_INLINE void store_f64(samepix_type type, uint8_t *address, doubles values, enum rounding rounding) {
    if (type == SAMEPIX_F64) {
        values = SELECT(values != values, SPLAT(longs, (int64_t)QUIET_NAN_F64), values);
        memcpy(address, &values, sizeof values);
    } else if (type == SAMEPIX_F32) {
        floats singles = with_uniform_nans(doubles_to_floats(values));
        memcpy(address, &singles, sizeof singles / 2);
    } else if (type == SAMEPIX_U16) {
        uint8_t narrow[VECTOR_BYTES / 2];
        values = SELECT(values > 0, values, (doubles){0});
        store_u16(narrow, doubles_to_ints(SELECT(values > 65535, SPLAT(doubles, 65535.0), values) + 0.5));
        memcpy(address, narrow, sizeof narrow / 2);
    } else {
        values = SELECT(values != values, (doubles){0}, values);
        values = SELECT(values < INT32_MIN, SPLAT(doubles, (double)INT32_MIN), values);
        values = SELECT(values > INT32_MAX, SPLAT(doubles, (double)INT32_MAX), values);
        ints whole = doubles_to_ints(values + SELECT(values < 0, SPLAT(doubles, -0.5), SPLAT(doubles, 0.5)));
        memcpy(address, &whole, sizeof whole / 2);
    }
}
