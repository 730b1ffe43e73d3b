/* AVIF and HEIC share one container, and differ in the brands that it starts with. */
#ifndef CODECS_BRANDS_H
#define CODECS_BRANDS_H

#include "codecs/codec.h"

static inline bool has_main_brand(const uint8_t *bytes, size_t size, const char *brand) {
    return has_magic(bytes, size, 4, "ftyp") && has_magic(bytes, size, 8, brand);
}

/* These two name no codec, and leave that to the further brands. */
static inline bool has_general_brand(const uint8_t *bytes, size_t size) {
    return has_main_brand(bytes, size, "mif1") || has_main_brand(bytes, size, "msf1");
}

static inline bool is_avif(const uint8_t *bytes, size_t size) {
    for (size_t at = 16; has_general_brand(bytes, size) && at < MIN(bytes[3], FORMAT_MAGIC_BYTES); at += 4)
        if (has_magic(bytes, size, at, "avi"))
            return true;
    return has_main_brand(bytes, size, "avif") || has_main_brand(bytes, size, "avis");
}

static inline bool is_heic(const uint8_t *bytes, size_t size) {
    return has_main_brand(bytes, size, "hei") || has_main_brand(bytes, size, "hev") ||
           (has_general_brand(bytes, size) && !is_avif(bytes, size));
}

#endif
