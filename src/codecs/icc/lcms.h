/* The calls of Little CMS. */
#ifndef CODECS_ICC_LCMS_H
#define CODECS_ICC_LCMS_H

#include "codecs/optional.h"

#ifdef HAVE_LCMS
#include <lcms2.h>

/* clang-format off */
#define EACH_LCMS_CALL(CALL) \
    CALL(cmsGetEncodedCMMversion) CALL(cmsCreateContext) CALL(cmsDeleteContext) CALL(cmsOpenProfileFromMemTHR) \
    CALL(cmsCreateLab2ProfileTHR) CALL(cmsCreate_sRGBProfileTHR) CALL(cmsCloseProfile) CALL(cmsCreateTransformTHR) \
    CALL(cmsCreateMultiprofileTransformTHR) CALL(cmsDeleteTransform) CALL(cmsDoTransform) CALL(cmsLab2XYZ) \
    CALL(cmsGetProfileVersion) CALL(cmsSetProfileVersion) CALL(cmsCreateProfilePlaceholder) CALL(cmsSetDeviceClass) \
    CALL(cmsSetColorSpace) CALL(cmsSetPCS) CALL(cmsWriteTag) CALL(cmsPipelineAlloc) CALL(cmsPipelineFree) \
    CALL(cmsPipelineInsertStage) CALL(cmsStageAllocMatrix) CALL(cmsGetContextUserData)
/* clang-format on */

extern struct lcms { EACH_LCMS_CALL(POINTER_TO) } lcms;
bool lcms_load(samepix_error *error);

/* A profile from XYZ to XYZ that takes the darkest colour of a CMYK profile to sRGB's black, or NULL. */
cmsHPROFILE black_point_profile(cmsContext context, cmsHPROFILE inks, cmsHPROFILE srgb);
#endif

#endif
