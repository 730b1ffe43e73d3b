/* The mean of a block of real samples, for one output or for a vector of outputs with blocks of one size.
 *   REAL                    the accumulator's type
 *   BLOCK_NAME              the function to define
 *   BLOCK_VALUE, BLOCK_ZERO REAL or a vector of it, and its zero
 *   BLOCK_SOURCE            the type of `source`
 *   BLOCK_AT(row, column)   a sample of the block, from `stage` and `source`
 *   BLOCK_TO_SINGLE(value)  rounds to binary32 */

SHARED_INLINE BLOCK_VALUE BLOCK_NAME(const struct stage *stage, const struct pass *pass, BLOCK_SOURCE source,
                                     int32_t width, int32_t height) {
    const REAL area = (REAL)((int64_t)width * height);
    const bool full = is_full_block(pass, width, height);
    BLOCK_VALUE sum = BLOCK_ZERO;
    if (full && pass->rule == RULE_BLOCK_SQUARE)
        return ((BLOCK_AT(0, 0) + BLOCK_AT(0, 1)) + (BLOCK_AT(1, 0) + BLOCK_AT(1, 1))) * (REAL)0.25;

    if (full && pass->rule == RULE_BLOCK_CELLS) {
        for (int32_t top = 0; top < height; top += 2) {
            for (int32_t left = 0; left < width; left += 2) {
                BLOCK_VALUE cell = BLOCK_ZERO;
                for (int32_t row = top; row < MIN(top + 2, height); row++) {
                    for (int32_t column = left; column < MIN(left + 2, width); column++) {
                        cell += BLOCK_AT(row, column);
                        if (stage->in.type == SAMEPIX_F32)
                            cell = BLOCK_TO_SINGLE(cell);
                    }
                }
                sum += cell;
            }
        }
        return sum * (1 / area);
    }

    const int64_t in_quads = full && pass->rule == RULE_BLOCK_QUADS ? (int64_t)width * height / 4 * 4 : 0;
    BLOCK_VALUE quad = BLOCK_ZERO;
    int64_t position = 0;
    for (int32_t row = 0; row < height; row++) {
        for (int32_t column = 0; column < width; column++, position++) {
            BLOCK_VALUE value = BLOCK_AT(row, column);
            if (position >= in_quads)
                sum += value;
            else if (position % 4 == 0)
                quad = value;
            else if (position % 4 < 3)
                quad += value;
            else
                sum += quad + value;
        }
    }
    if (pass->rule == RULE_BLOCK_READING)
        return sum / (REAL)height / (REAL)width;
    if (pass->rule == RULE_BLOCK_CELLS)
        return sum * (1 / area);
    if (!pass->block_width)
        return sum / area;
    /* With blocks of a set size, the reciprocal and the division are in binary32, whatever the sum is. */
    return full ? sum * (REAL)(1 / (float)area) : BLOCK_TO_SINGLE(BLOCK_TO_SINGLE(sum) / area);
}

#undef BLOCK_NAME
#undef BLOCK_VALUE
#undef BLOCK_SOURCE
#undef BLOCK_ZERO
#undef BLOCK_AT
#undef BLOCK_TO_SINGLE
