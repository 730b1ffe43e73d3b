/* Little CMS stretches a printer's darkest colour to sRGB's black. Release 2.19, which Pillow bundles, takes
 * that colour as it is, where 2.14 makes it grey first, which moves dark colours by several levels. So the
 * stretch is made here, by the newer rule. */
#include <math.h>

#include "codecs/icc/lcms.h"

#ifdef HAVE_LCMS
static bool find_darkest(cmsContext context, cmsHPROFILE profile, uint32_t format, cmsCIEXYZ *darkest) {
    const uint16_t level = format == TYPE_CMYK_16 ? UINT16_MAX : 0, values[4] = {level, level, level, level};
    cmsHPROFILE lab = lcms.cmsCreateLab2ProfileTHR(context, NULL);
    if (!lab)
        return false;
    cmsHTRANSFORM transform = lcms.cmsCreateTransformTHR(context, profile, format, lab, TYPE_Lab_DBL,
                                                         INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE);
    lcms.cmsCloseProfile(lab);
    if (!transform)
        return false;
    cmsCIELab color;
    lcms.cmsDoTransform(transform, values, &color, 1);
    lcms.cmsDeleteTransform(transform);
    /* Inks that are nearly white belong to a profile for negatives. */
    color.L = color.L > 95 ? 0 : CLAMP(color.L, 0, 50);
    lcms.cmsLab2XYZ(NULL, darkest, &color);
    return true;
}

/* Each axis is scaled about the white point. A pipeline has XYZ divided by the largest value that it encodes.
 */
static cmsStage *stretch(cmsContext context, cmsCIEXYZ darkest, cmsCIEXYZ black) {
    const double white[3] = {cmsD50X, cmsD50Y, cmsD50Z}, from[3] = {darkest.X, darkest.Y, darkest.Z},
                 to[3] = {black.X, black.Y, black.Z};
    double matrix[9] = {0}, offset[3], change = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        matrix[4 * axis] = (to[axis] - white[axis]) / (from[axis] - white[axis]);
        offset[axis] =
            white[axis] * (from[axis] - to[axis]) / (from[axis] - white[axis]) / (1 + 32767.0 / 32768);
        change += fabs(matrix[4 * axis] - 1) + fabs(offset[axis]);
    }
    /* The library leaves out a stretch this slight. */
    return change < 2e-3
               ? lcms.cmsStageAllocMatrix(context, 3, 3, (const double[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, NULL)
               : lcms.cmsStageAllocMatrix(context, 3, 3, matrix, offset);
}

cmsHPROFILE black_point_profile(cmsContext context, cmsHPROFILE inks, cmsHPROFILE srgb) {
    /* Version 4 fixes the darkest colour. sRGB's differs from 0 by rounding, which is enough to tip a few
     * results. */
    cmsCIEXYZ darkest = {cmsPERCEPTUAL_BLACK_X, cmsPERCEPTUAL_BLACK_Y, cmsPERCEPTUAL_BLACK_Z}, black;
    const bool found =
        (lcms.cmsGetProfileVersion(inks) >= 4 || find_darkest(context, inks, TYPE_CMYK_16, &darkest)) &&
        find_darkest(context, srgb, TYPE_RGB_16, &black);
    cmsHPROFILE profile = found ? lcms.cmsCreateProfilePlaceholder(context) : NULL;
    if (!profile)
        return NULL;
    lcms.cmsSetProfileVersion(profile, 2.1);
    lcms.cmsSetDeviceClass(profile, cmsSigAbstractClass);
    lcms.cmsSetColorSpace(profile, cmsSigXYZData);
    lcms.cmsSetPCS(profile, cmsSigXYZData);
    cmsPipeline *pipeline = lcms.cmsPipelineAlloc(context, 3, 3);
    const bool done = pipeline &&
                      lcms.cmsPipelineInsertStage(pipeline, cmsAT_END, stretch(context, darkest, black)) &&
                      lcms.cmsWriteTag(profile, cmsSigAToB0Tag, pipeline);
    lcms.cmsPipelineFree(pipeline);
    if (!done)
        lcms.cmsCloseProfile(profile);
    return done ? profile : NULL;
}
#endif
