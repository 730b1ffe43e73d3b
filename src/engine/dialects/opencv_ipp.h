/* The resizes that OpenCV's x86-64 wheel hands to Intel IPP. Its source is closed, so these rules come from
 * its outputs. */
#ifndef ENGINE_DIALECTS_OPENCV_IPP_H
#define ENGINE_DIALECTS_OPENCV_IPP_H

#include "engine/dialects/opencv_tables.h"

bool ipp_takes(const samepix_spec *spec);
/* The result is binary32. */
bool ipp_build(const samepix_spec *spec, struct chain *chain, samepix_error *error);

#endif
