#include "codecs/icc/transform.h"

#include "codecs/icc/lcms.h"

#ifdef HAVE_LCMS
#include <lcms2_plugin.h>
#include <stdio.h>
#include <stdlib.h>

DEFINE_LIBRARY(lcms, EACH_LCMS_CALL, "liblcms2.so.2")

enum { KEPT_TRANSFORMS = 32, MAX_KEPT_PROFILE_BYTES = 4 << 20 };

struct transform {
    cmsContext context; /* of its own, so that a host program's handlers and plug-ins play no part */
    cmsHTRANSFORM handle;
    bool is_kept, lacked_memory;
    uint32_t format;
    size_t profile_size;
    uint8_t profile[];
};

/* Each is filled once and stays, so that no lock is needed, which fork() could leave held. */
static _Atomic(struct transform *) kept[KEPT_TRANSFORMS];

/* The library does not say whether the profile or a lack of memory made it fail, and may even carry on with
 * other arithmetic. A request past its usual limit comes from a damaged profile. */
static void *reallocate(cmsContext context, void *block, cmsUInt32Number size) {
    enum { MOST_BYTES = 512 << 20 };
    if (!size || size > MOST_BYTES)
        return NULL;
    block = realloc(block, size);
    if (!block)
        ((struct transform *)lcms.cmsGetContextUserData(context))->lacked_memory = true;
    return block;
}

static void *allocate(cmsContext context, cmsUInt32Number size) {
    return reallocate(context, NULL, size);
}

static void release(cmsContext context, void *block) {
    free(block);
}

static uint32_t input_format(enum color_model model, samepix_type type) {
    const uint32_t space = model_is_gray(model)  ? PT_GRAY
                           : model == MODEL_CMYK ? PT_CMYK
                           : model == MODEL_LAB  ? PT_LabV2
                                                 : PT_RGB;
    const uint32_t colors = space == PT_GRAY ? 1 : space == PT_CMYK ? 4 : 3;
    const uint32_t alpha = model_has_alpha(model) || model == MODEL_PALETTE;
    return COLORSPACE_SH(space) | CHANNELS_SH(colors) | EXTRA_SH(alpha) | BYTES_SH((uint32_t)type_size(type));
}

static void make_handle(struct transform *transform) {
    cmsContext context = transform->context;
    cmsHPROFILE source =
        transform->profile_size
            ? lcms.cmsOpenProfileFromMemTHR(context, transform->profile, (uint32_t)transform->profile_size)
            : lcms.cmsCreateLab2ProfileTHR(context, NULL);
    cmsHPROFILE target = lcms.cmsCreate_sRGBProfileTHR(context);
    const uint32_t alpha = T_EXTRA(transform->format);
    const uint32_t output =
        COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | EXTRA_SH(alpha) | BYTES_SH(T_BYTES(transform->format));
    cmsHPROFILE profiles[3] = {source, target};
    uint32_t count = 2;
    if (source && target && T_COLORSPACE(transform->format) == PT_CMYK) {
        /* Only a target of version 4 has the library make a stretch of its own. */
        lcms.cmsSetProfileVersion(target, 2.1);
        profiles[1] = black_point_profile(context, source, target);
        profiles[count++] = target;
    }
    if (profiles[0] && profiles[1])
        transform->handle =
            lcms.cmsCreateMultiprofileTransformTHR(context, profiles, count, transform->format, output,
                                                   INTENT_PERCEPTUAL, alpha ? cmsFLAGS_COPY_ALPHA : 0);
    for (uint32_t index = 0; index < count; index++)
        if (profiles[index])
            lcms.cmsCloseProfile(profiles[index]);
}

/* Copies of one profile often differ in their header's time and maker, which change nothing. */
static bool is_same(const struct transform *transform, uint32_t format, const uint8_t *profile, size_t size) {
    enum { TIME_OFFSET = 24, TAGS_OFFSET = 128 };
    return transform->format == format && transform->profile_size == size &&
           (!size || (!memcmp(transform->profile, profile, TIME_OFFSET) &&
                      !memcmp(transform->profile + TAGS_OFFSET, profile + TAGS_OFFSET, size - TAGS_OFFSET)));
}

static void keep(struct transform *transform) {
    transform->is_kept = true;
    for (int index = 0; index < KEPT_TRANSFORMS && transform->profile_size <= MAX_KEPT_PROFILE_BYTES;
         index++) {
        struct transform *there = NULL;
        if (atomic_compare_exchange_strong(&kept[index], &there, transform))
            return;
        /* Another thread made the same one meanwhile. */
        if (is_same(there, transform->format, transform->profile, transform->profile_size))
            break;
    }
    transform->is_kept = false;
}

bool transform_find(const struct picture *picture, samepix_type type, struct transform **result,
                    samepix_error *error) {
    const uint32_t format = input_format(picture->model, type);
    const size_t size = picture->model == MODEL_LAB ? 0 : picture->icc_size;
    for (int index = 0; index < KEPT_TRANSFORMS; index++)
        if ((*result = kept[index]) && is_same(*result, format, picture->icc, size))
            return true;
    *result = NULL;
    if (!lcms_load(error))
        return false;
    struct transform *transform = calloc(1, sizeof *transform + size);
    cmsPluginMemHandler allocator = {
        {cmsPluginMagicNumber, 2060, cmsPluginMemHandlerSig}, allocate, release, reallocate};
    if (!transform || !(transform->context = lcms.cmsCreateContext(&allocator, transform))) {
        free(transform);
        return fail_memory(error);
    }
    transform->format = format;
    transform->profile_size = size;
    if (size)
        memcpy(transform->profile, picture->icc, size);
    make_handle(transform);
    const bool lacks_memory = transform->lacked_memory;
    if (transform->handle && !lacks_memory)
        keep(*result = transform);
    else
        transform_release(transform);
    return !lacks_memory || fail_memory(error);
}

void transform_run(const struct transform *transform, const void *input, void *output, size_t count) {
    lcms.cmsDoTransform(transform->handle, input, output, (uint32_t)count);
}

void transform_release(struct transform *transform) {
    if (!transform || transform->is_kept)
        return;
    if (transform->handle)
        lcms.cmsDeleteTransform(transform->handle);
    lcms.cmsDeleteContext(transform->context);
    free(transform);
}

static bool find_release(char *text, size_t capacity) {
    samepix_error unread;
    const int number = lcms_load(&unread) ? lcms.cmsGetEncodedCMMversion() : 0;
    return number && snprintf(text, capacity, "%d.%d", number / 1000, number % 1000 / 10) > 0;
}

bool (*const transform_find_release)(char *text, size_t capacity) = find_release;
#else
bool transform_find(const struct picture *picture, samepix_type type, struct transform **result,
                    samepix_error *error) {
    return fail_not_built(error, picture->model == MODEL_LAB ? "L*a*b* colour" : "--to-srgb", "Little CMS");
}

void transform_run(const struct transform *transform, const void *input, void *output, size_t count) {
}

void transform_release(struct transform *transform) {
}

bool (*const transform_find_release)(char *text, size_t capacity) = NULL;
#endif
