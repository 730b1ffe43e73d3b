/* Options that several commands take. */
#ifndef TOOLS_COMMON_SHARED_OPTIONS_H
#define TOOLS_COMMON_SHARED_OPTIONS_H

#include "base/parallel.h"
#include "dataset/options.h"
#include "diagnose/option_set.h"
#include "pipeline/devices.h"

#endif
